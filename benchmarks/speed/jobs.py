"""Jobs in the portal, on Postgres and Redis."""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.common import SHARED, XVAD, Row
from benchmarks.recordings import Recorder
from benchmarks.speed import commands
from tests.support.server import Api, Server, installation


def run(api: Api, scene: int, action: str) -> float:
    began, job = time.perf_counter(), api.post(f"/scenes/{scene}/{action}")
    while job["state"] in ("queued", "running"):
        time.sleep(0.1 + (time.perf_counter() - began) / 100)
        job = api.get(f"/jobs/{job['id']}")
    assert job["state"] == "succeeded", job
    return time.perf_counter() - began


def training(name: str) -> list[Path]:
    return sorted((SHARED / "footage" / name / "train").iterdir())


@contextmanager
def worker_on(server: Server, core: int) -> Iterator[None]:
    command = ["taskset", "--cpu-list", str(core), *XVAD, "worker"]
    with subprocess.Popen(
        command, env=server.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as worker:
        try:
            assert worker.stdout and worker.stdout.readline()
            yield
        finally:
            worker.terminate()


def measure(folder: Path, recorder: Recorder) -> Iterator[Row]:
    commands.fit(folder, recorder.training())
    with installation(folder) as server:
        api = server.start().add_user("owner@example.org")
        for name, (pieces, _) in commands.FILES.items():
            video, scene = (
                recorder.record(name, pieces),
                api.scene_with(recorder.training(), [], method="full"),
            )
            run(api, scene, "fit")
            alone = commands.score(folder, video).seconds
            api.upload(scene, video, "test")
            took = run(api, scene, "score")
            work = f"The {name} H.264 in the portal, against the command line"
            yield work, "1.3×", f"{took / alone:.2f}×", f"{took:.1f} s and {alone:.1f} s"
        for method in ("paper", "full"):
            scene = api.scene_with(training("ped2"), [], method=method)
            first, again = run(api, scene, "fit"), run(api, scene, "fit")
            work = f"Refit Ped2, `{method}`, against the first fit"
            yield work, "0.1×", f"{again / first:.2f}×", f"{again:.1f} s and {first:.1f} s"

        server.stop()
        server.start("--no-worker")

        def fit() -> float:
            run(api, api.scene_with(training("ped2")[:4], [], method="full"), "fit")  # loads the model
            return run(api, api.scene_with(training("ped1"), [], method="full"), "fit")

        first_core, second_core, *_ = sorted(os.sched_getaffinity(0))
        with worker_on(server, first_core):
            one = fit()
            with worker_on(server, second_core):
                two = fit()
        work = "Fit Ped1's 34 videos on two workers of one core, against one"
        yield work, "1.8× as fast", f"{one / two:.2f}×", f"{two:.1f} s and {one:.1f} s"
