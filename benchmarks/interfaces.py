"""What has no speed target: Python, scans, reports, start-up and the workbench's slower tools.

.venv/bin/python -m benchmarks.interfaces

Needs the test tools (`./run test --version` installs them), and uses the embedded set-up.
"""

import os
import statistics
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from benchmarks.common import XVAD, machine, seconds, signed_in, timed
from benchmarks.recordings import BUSY, Recorder
from benchmarks.speed.jobs import run
from tests.support.server import installation
from xvad_engine import Reference
from xvad_engine.observer import Observer
from xvad_engine.video.find import one_video


def engine(folder: Path, train: list[Path], video: Path) -> None:
    reference, out = folder / "scene.xvad", ("-o", folder / "out")
    for label, arguments in (
        ("fit", (*train, "-o", reference)),
        ("score", (reference, video, *out, "--no-reports")),
        ("score, with a report and DETR's labels", (reference, video, *out, "--labeller", "detr")),
        ("scan", (video, *out, "--no-reports")),
    ):
        print(f"xvad {label}: {timed(*XVAD, label.split(',')[0], *arguments)[0]:.1f} s")
    loaded = Reference.load(reference)
    loaded.score(train[0])
    print(f"Reference.score: {seconds(loaded.score, video):.1f} s")
    stream, frames = loaded.stream(), islice(one_video(video).frames(Observer()), 250)
    pushes = [seconds(stream.push, frame.image, frame.moment.time) for frame in frames]
    print(f"stream().push: {1000 * statistics.mean(pushes):.0f} ms a frame")


def workbench(page: Page, alarm: dict) -> None:
    for label, paths in {
        "A loop": [f"/videos/4/frames/{n}/loop.json?x=0.5&y=0.8&zoom=0.4" for n in range(90, 1400, 197)],
        "256 frames of overlay": [f"/results/1/overlays/{chunk}.json" for chunk in range(4)],
        **{
            f"An alarm as {form}": [f"/alarms/{alarm['id']}/export.{form}"] * 3
            for form in ("html", "png", "mp4")
        },
    }.items():
        times = [seconds(page.request.get, path, fail_on_status_code=True) for path in paths]
        print(f"{label}: {statistics.median(times):.2f} s")
    page.goto(alarm["url"])
    took = seconds(lambda: (page.click("#teach"), page.wait_for_selector("#effect")))
    print(f"From This is normal to its preview: {took:.1f} s")


def main(folder: Path) -> None:
    recorder = Recorder(folder)
    train, video = recorder.training(), recorder.record("busy", BUSY)
    print(machine())
    engine(folder, train, video)
    os.environ["DATABASE_URL"] = os.environ["REDIS_URL"] = ""
    with installation(folder) as server, sync_playwright() as playwright:
        print(f"xvad serve, first start: {seconds(server.start):.1f} s")
        api = server.add_user("owner@example.org")
        run(api, scene := api.scene_with(train, [video], method="full"), "score")
        workbench(signed_in(playwright, server.url), api.get(f"/scenes/{scene}/alarms")["items"][0])


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
