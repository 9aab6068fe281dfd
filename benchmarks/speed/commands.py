"""The command line, as whole processes."""

import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import psutil

from benchmarks.common import SHARED, XVAD, Row, fit_and_score, timed
from benchmarks.recordings import BUSY, CODECS, QUIET, SECONDS, TRAINING, Recorder

DECODE = """
import av, sys
with av.open(sys.argv[1]) as file:
    file.streams.video[0].thread_type = "AUTO"
    for frame in file.decode(video=0):
        pass
"""
FILES = {"busy": (BUSY * 5, "3×"), "quiet": (QUIET * 3, "1.3×")}


@dataclass(frozen=True)
class Cost:
    seconds: float
    core_seconds: float
    gigabytes: float  # at the peak, with its helpers


def cost(*command: object) -> Cost:
    before, began = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    process, peak = psutil.Popen([*map(str, command)], stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))
            process.wait(0.25)
    assert not process.returncode
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return Cost(time.perf_counter() - began, used, peak / 1e9)


def ped2(folder: Path, recorder: Recorder) -> Iterator[Row]:
    scene, script = SHARED / "footage" / "ped2", SHARED / "baseline.py"
    fit_and_score(scene, folder, "paper", "--no-reports")  # compiles the kernels
    baseline, _ = timed(sys.executable, script, scene / "train", scene / "test", folder / "base")
    for method, target in (("paper", "5×"), ("full", "2×")):
        took = sum(fit_and_score(scene, folder, method, "--no-reports"))
        work = f"Ped2 fit and score, `{method}`, against `baseline.py`"
        yield work, f"{target} as fast", f"{baseline / took:.1f}×", f"{took:.1f} s and {baseline:.1f} s"
    yield "`xvad --help`", "0.3 s", f"{sorted(timed(*XVAD, '--help')[0] for _ in range(9))[4]:.2f} s", ""


def score(folder: Path, video: Path) -> Cost:
    return cost(*XVAD, "score", folder / "scene.xvad", video, "-o", folder / "out", "--no-reports")


def fit(folder: Path, videos: list[Path]) -> Cost:
    return cost(*XVAD, "fit", *videos, "-o", folder / "scene.xvad")


def footage(folder: Path, recorder: Recorder) -> Iterator[Row]:
    little, much = (
        [recorder.record(f"normal-{n}-{times}", pieces * times) for n, pieces in enumerate(TRAINING)]
        for times in (1, 10)
    )
    large = fit(folder, much)
    yield _scaling("Fit 10 busy minutes, against 1", fit(folder, little), large)
    for (name, (pieces, target)), codec in product(FILES.items(), CODECS):
        video, length = recorder.record(name, pieces, codec), len(pieces) * SECONDS
        decoding, scoring = timed(sys.executable, "-c", DECODE, video)[0], score(folder, video)
        cameras = length / scoring.core_seconds
        times = f"{scoring.seconds:.1f} s and {decoding:.1f} s; {cameras:.1f} cameras a core"
        work = f"Score {length // 60} {name} minutes of {codec}, against decoding"
        yield work, target, f"{scoring.seconds / decoding:.2f}×", times
    mixed = BUSY + QUIET[-12:] + QUIET[:18]  # six minutes
    small, large = (score(folder, recorder.record(f"mixed-{n}", mixed * n)) for n in (1, 10))
    yield _scaling("Score an hour, against 6 minutes", small, large)


def _scaling(work: str, small: Cost, large: Cost) -> Row:
    ratios = f"{large.seconds / small.seconds:.1f}×, {large.gigabytes / small.gigabytes:.2f}×"
    return (
        work,
        "11× the time, 1.3× the memory",
        ratios,
        f"{large.seconds:.0f} s and {large.gigabytes:.2f} GB",
    )
