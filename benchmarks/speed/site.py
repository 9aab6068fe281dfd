"""A recorder's folder and the morning page, on Postgres."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx

from benchmarks.common import Row, seconds
from benchmarks.recordings import BUSY, Recorder
from benchmarks.speed import jobs
from benchmarks.speed.pages import REPEATS, p95
from portal.boot import start_django
from tests.support.recorder import PATTERN, name_at
from tests.support.rows import copies
from tests.support.server import Api, installation, sign_in, wait_until

CAMERAS, HOURS = 12, 90 * 24
DAYTIME = {"name": "Day", "days": [*range(7)], "start": "08:00", "end": "18:00"}
PAGES = (
    "/teams/1/morning",
    "/teams/1/morning?span=latest",
    "/scenes/5/clock",
    "/scenes/5/footage",
    "/scenes/5",
)


def scored(api: Api, scene: int, count: int) -> bool:
    videos = api.get(f"/scenes/{scene}/videos", purpose="test")["items"]
    time.sleep(0.4)
    return len(videos) == count and api.send("GET", f"/videos/{videos[-1]['id']}/scores.csv").is_success


def measure(folder: Path, recorder: Recorder) -> Iterator[Row]:
    (exports := folder / "exports").mkdir()
    with installation(folder) as server:
        api = server.start().add_user("owner@example.org")
        scene = api.scene_with(jobs.training("ped2"), [], method="full")
        jobs.run(api, scene, "fit")
        plain = jobs.run(api, scene, "fit")
        api.send("PATCH", f"/scenes/{scene}/clock", json={"time_zone": "UTC", "periods": [DAYTIME]})
        for hour, video in enumerate(api.get(f"/scenes/{scene}/videos")["items"]):
            api.send("PATCH", f"/videos/{video['id']}", json={"started_at": f"2026-10-20 {hour:02}:00"})
        took = jobs.run(api, scene, "fit")
        yield (
            "Refit Ped2 with two periods, against none",
            "",
            f"{took / plain:.1f}×",
            f"{took:.1f} s and {plain:.1f} s",
        )

        video, times = recorder.record("busy", BUSY * 5), []
        scene = api.scene_with(recorder.training(), [], method="full", name="Gate")
        jobs.run(api, scene, "fit")
        clock = "--time-zone", "UTC", "--name-pattern", PATTERN
        server.run("import", "--watch", exports, "--scene", "Gate", "--settle", "0", *clock, check=True)
        for n in range(2):
            Path(shutil.copy(video, folder / "whole")).rename(exports / name_at("2026-10-20 12:00", 300 * n))
            times.append(seconds(wait_until, lambda: scored(api, scene, n + 1)))  # noqa: B023
        work = "5 busy minutes, from a watched folder to their scores; the next five, which follow on"
        yield work, "", f"{times[0]:.1f} s; {times[1]:.1f} s", ""

        filling = [sys.executable, "-m", __name__, exports]
        look = subprocess.run(filling, env=server.env, check=True, stdout=subprocess.PIPE, text=True).stdout
        yield f"One look at a folder of {HOURS:,} files", "", f"{1000 * float(look):.0f} ms", ""
        with httpx.Client(base_url=server.url, trust_env=False) as browser:
            sign_in(browser, "owner@example.org")
            for path in (*PAGES, f"/inbox?verdict=none&since={datetime.now(UTC).date()}"):
                taken = p95(
                    [browser.get(path).raise_for_status().elapsed.total_seconds() for _ in range(REPEATS)]
                )
                yield (
                    f"`{path}`, with {CAMERAS} cameras of {HOURS // 24} days",
                    "150 ms",
                    f"{taken:.0f} ms",
                    "",
                )


def fill(exports: Path) -> float:
    """Copies of the last scene, with a file and two alarms for each hour. Gives the seconds of one look."""
    from django.db import connection

    from portal.review.models import Alarm
    from portal.scenes.originals import encode_path
    from portal.watch.looking import look

    alarm, now = Alarm.objects.first(), datetime.now(UTC).replace(minute=0, second=0, microsecond=0)
    starts, first = [now - timedelta(hours=n + 1) for n in range(HOURS)], alarm.video.scene
    for number in range(CAMERAS):
        (scene,) = copies(first, {"name": f"Camera {number}"})
        (scene.current,) = copies(alarm.reference, own := {"scene_id": scene.pk})
        scene.save()
        (root := exports.with_name(scene.name)).mkdir()
        paths = [root / f"{start:{PATTERN}}.mp4" for start in starts]
        for path, start in zip(paths, starts, strict=True):
            path.touch()
            os.utime(path, (start.timestamp() + 3600,) * 2)
        videos = copies(
            alarm.video,
            *(own | {"started_at": at, "duration": 3600, "name": f"{at:{PATTERN}}.mp4"} for at in starts),
        )
        (watched,) = copies(first.folders.get(), own | {"path": encode_path(root), "settle_seconds": 86400})
        files = (
            {"path": encode_path(p), "written_at": at + timedelta(hours=1), "starts_at": at}
            for p, at in zip(paths, starts, strict=True)
        )
        copies(first.arrivals.first(), *(own | {"folder_id": watched.pk, "size": 0} | file for file in files))
        copies(alarm.video.jobs.first(), *(own | {"video_id": v.pk} for v in videos))
        results = copies(
            alarm.result, *({"video_id": v.pk, "reference_id": scene.current.pk} for v in videos)
        )
        changes = (
            {
                "result_id": r.pk,
                "video_id": v.pk,
                "reference_id": r.reference_id,
                "slot": slot,
                "group": 10**9 + r.pk % 50,
            }
            | {
                "clock": v.start + 600 * slot,
                "score": 3 + r.pk % 97,
                "verdict": "normal" * ((now - v.started_at).days > 1),
            }
            for r, v in zip(results, videos, strict=True)
            for slot in range(2)
        )
        copies(alarm, *changes)
    connection.cursor().execute("VACUUM ANALYZE")
    return seconds(look, watched)


if __name__ == "__main__":
    start_django()
    print(fill(Path(sys.argv[1])))
