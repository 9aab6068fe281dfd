"""The same work through each interface, on generated 1080p footage, and the time of each page.

.venv/bin/python -m benchmarks.interfaces

Needs the test tools (`./run test --version` installs them), and uses the embedded set-up.
"""

import os
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import httpx
import psutil

from benchmarks.common import XVAD, machine, timed
from tests.support.footage import encode
from tests.support.server import PASSWORD, Server, installation
from xvad_engine import Reference
from xvad_engine.demo.clips import FPS, TEST, TRAINING, Clip
from xvad_engine.observer import Observer
from xvad_engine.results.folder import ResultFolder
from xvad_engine.video.find import one_video


class FullHd:
    """A clip's frames at 1920×1080, made one at a time."""

    def __init__(self, clip: Clip) -> None:
        self._clip = clip

    def __iter__(self):
        return (cv2.resize(frame.image, (1920, 1080)) for frame in self._clip.frames(1024))

    def __getitem__(self, index: int):
        return next(iter(self))


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def peak_megabytes(*command: object) -> float:
    process, peak = psutil.Popen([*map(str, command)], stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.05)
    return peak / 1e6


def pages(server: Server, paths: list[str]) -> None:
    with httpx.Client(base_url=server.url, trust_env=False) as browser:
        browser.get("/accounts/login/")
        form = {"login": "owner@example.org", "password": PASSWORD}
        browser.post("/accounts/login/", data=form | {"csrfmiddlewaretoken": browser.cookies["xvad_csrf"]})
        for path in paths:
            times = [browser.get(path).raise_for_status().elapsed.total_seconds() for _ in range(20)]
            print(f"GET {path}: {1000 * statistics.median(times):.0f} ms")


def main(folder: Path) -> None:
    quick = {"preset": "veryfast"}
    train = [encode(folder / clip.name, FullHd(clip), options=quick) for clip in TRAINING[:2]]
    short, long = (
        encode(folder / f"{s}.mp4", FullHd(replace(TEST, seconds=s)), options=quick) for s in (10, 100)
    )
    frames, reference = 100 * FPS, folder / "scene.xvad"
    print(machine())
    print(f"xvad --help: {min(timed(*XVAD, '--help')[0] for _ in range(5)):.2f} s")
    print(f"xvad fit, {40 * FPS} frames: {timed(*XVAD, 'fit', *train, '-o', reference)[0]:.1f} s")
    for video in (short, long):
        command, megabytes = (*XVAD, "score", reference, video, "-o", folder / "out", "--no-reports"), []
        took = seconds(lambda: megabytes.append(peak_megabytes(*command)))  # noqa: B023
        print(f"xvad score, {int(video.stem) * FPS} frames: {took:.1f} s, {megabytes[0]:.0f} MB")

    took = timed(*XVAD, "scan", long, "-o", folder / "scan", "--no-reports")[0]
    print(f"xvad scan, {frames} frames: {took:.1f} s")
    took = timed(*XVAD, "score", reference, long, "-o", folder / "out", "--labeller", "detr")[0]
    alarms = [alarm for alarm in ResultFolder(folder / "out").alarms if alarm.video == long.stem]
    print(f"xvad score, {frames} frames, with a report and labels on {len(alarms)} alarms: {took:.1f} s")

    loaded = Reference.load(reference)
    loaded.score(short)
    print(f"Reference.score, {frames} frames: {seconds(lambda: loaded.score(long)):.1f} s")
    stream, decoded = loaded.stream(), one_video(short).frames(Observer())
    pushes = [seconds(lambda: stream.push(frame.image, frame.moment.time)) for frame in decoded]  # noqa: B023
    print(f"stream().push: {1000 * statistics.median(pushes):.0f} ms a frame")

    os.environ["DATABASE_URL"] = os.environ["REDIS_URL"] = ""
    with installation(folder) as server:
        print(f"xvad serve, first start: {seconds(server.start):.1f} s")
        api = server.add_user("owner@example.org")
        scene = api.scene_with(train, [long], method="full")
        for label, actions in (
            ("fit", ["fit"]),
            ("score", ["score"]),
            ("refit and rescore", ["fit", "score"]),
        ):
            took = seconds(lambda: api.finish([api.post(f"/scenes/{scene}/{a}") for a in actions][-1]))  # noqa: B023
            print(f"Portal {label}: {took:.1f} s")
        pages(
            server, ["/", "/scenes/1", "/scenes/1/footage", "/videos/3", "/alarms/1", "/results/1/trace.json"]
        )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
