"""What a reviewer waits for: on 1080p footage, and then among many alarms.

.venv/bin/python -m benchmarks.workbench

It uses the embedded set-up, or the throwaway Postgres and Redis that the tests' variables name.
"""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from benchmarks.common import machine
from benchmarks.interfaces import FullHd, seconds
from tests.support.browser import find_chromium
from tests.support.footage import encode
from tests.support.server import PASSWORD, installation
from xvad_engine.demo.clips import TEST, TRAINING

SCENES, VIDEOS, ALARMS = 100, 100, 20  # videos in each scene, and alarms in each video


def multiply() -> None:
    """In a process of its own: copies of the first scene's rows, which share its files."""
    from portal.boot import start_django

    start_django()
    import random

    from django.db import connection

    from portal.review.models import Alarm

    def copies(row, *changes: dict) -> list:
        values = {f.attname: getattr(row, f.attname) for f in row._meta.fields if f.name != "id"}
        return type(row).objects.bulk_create([type(row)(**values | change) for change in changes], 500)

    alarm, chance = Alarm.objects.filter(reference__number=1).first(), random.Random(0)
    for number in range(SCENES):
        (scene,) = copies(alarm.video.scene, {"name": f"Camera {number}"})
        (scene.current,) = copies(alarm.reference, {"scene_id": scene.pk})
        scene.save()
        videos = copies(alarm.video, *[{"scene_id": scene.pk}] * VIDEOS)
        results = copies(
            alarm.result, *({"video_id": v.pk, "reference_id": scene.current.pk} for v in videos)
        )
        changes = (
            {"result_id": r.pk, "video_id": r.video_id, "reference_id": r.reference_id, "slot": slot}
            | {"score": (score := 3 + chance.expovariate(0.3)), "rarity": score**2 / 50}
            | {"group": 10**9 + 1000 * number + int(chance.expovariate(0.02))}
            | {"verdict": chance.choice(["", "normal", "normal", "confirmed"])}
            for r in results
            for slot in range(ALARMS)
        )
        copies(alarm, *changes)
    connection.cursor().execute("ANALYZE")


def get(page: Page, label: str, *paths: str) -> None:
    times = [seconds(lambda: page.request.get(path, fail_on_status_code=True).body()) for path in paths]  # noqa: B023
    print(f"{label}: {1000 * statistics.median(times):.0f} ms, at worst {1000 * max(times):.0f}", flush=True)


def one_scene(page: Page, alarms: list[dict]) -> None:
    first = alarms[0]
    frames = range(first["start_frame"], 1190, 97)
    get(page, "A cell of a new frame", *(f"/results/1/frames/{frame}/cells/270" for frame in frames))
    get(page, "A loop", *(f"/videos/3/frames/{frame}/loop.json?x=0.5&y=0.8&zoom=0.4" for frame in frames))
    get(page, "256 frames of overlay", *(f"/results/1/overlays/{chunk}.json" for chunk in range(4)))
    for form in ("html", "png", "mp4"):
        get(page, f"An alarm as {form}", *[f"/alarms/{first['id']}/export.{form}"] * 3)
    get(page, "Every cell as npz", "/results/1/scores.npz")

    page.goto(first["url"])
    times = []
    for alarm in alarms[1:]:
        time.sleep(5)  # to judge this one
        began = time.perf_counter()
        page.keyboard.press("u")
        page.wait_for_url(alarm["url"], wait_until="commit")
        page.wait_for_function("() => document.querySelectorAll('x-loop[data-time]').length === 2")
        times.append(time.perf_counter() - began)
    print(f"From a verdict's key to the next alarm's loops: {1000 * statistics.median(times):.0f} ms")
    took = seconds(lambda: (page.click("#teach"), page.wait_for_selector("#effect")))
    print(f"From This is normal to its preview: {took:.1f} s")


def main(folder: Path) -> None:
    quick = {"preset": "veryfast"}
    train = [encode(folder / clip.name, FullHd(clip), options=quick) for clip in TRAINING[:2]]
    test = encode(folder / "long.mp4", FullHd(replace(TEST, seconds=100)), options=quick)
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ[name] = os.environ.get(f"XVAD_TEST_{name}", "")
    print(f"{machine()}, {'Postgres' if os.environ['DATABASE_URL'] else 'SQLite'}")
    with installation(folder) as server, sync_playwright() as playwright:
        api = server.start().add_user("owner@example.org")
        api.finish(api.post(f"/scenes/{api.scene_with(train, [test], method='full')}/score"))
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page(base_url=server.url)
        page.goto("/")
        page.get_by_label("Email").fill("owner@example.org")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        one_scene(page, api.get("/scenes/1/alarms")["items"])

        page.goto("about:blank")
        subprocess.run([sys.executable, "-m", __spec__.name, "multiply"], env=server.env, check=True)
        print(f"With {SCENES} scenes, {SCENES * VIDEOS:,} videos and {SCENES * VIDEOS * ALARMS:,} alarms:")
        for path in (
            *("/inbox?verdict=none", "/inbox?verdict=none&flat=1", "/inbox?assignee=me", "/scenes/50"),
            *("/alarms/5000?inbox=1&verdict=none", "/scenes/50/teach", "/", "/pulse"),
        ):
            get(page, path, *[path] * 7)


if __name__ == "__main__":
    if sys.argv[1:] == ["multiply"]:
        multiply()
    else:
        with TemporaryDirectory() as scratch:
            main(Path(scratch))
