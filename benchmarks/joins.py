"""Real footage cut into short files: are its alarms those of the uncut videos?

.venv/bin/python -m benchmarks.joins [SCENE]...
"""

import sys
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import av

from benchmarks.common import SHARED
from benchmarks.speed.jobs import run, training
from tests.support.footage import decode, lossless
from tests.support.recorder import PATTERN, name_at
from tests.support.server import Api, installation

START, APART = "2026-10-20 00:00", 1200  # seconds between videos, which don't follow each other
PIECE = 5  # seconds
# Seconds by which each file runs on into the next, and whether the scene reads their starts
CUTS = {
    "Uncut": None,
    "Cut, with no starts": (0, False),
    "Cut": (0, True),
    "Cut, and overlapping by 2 s": (2, True),
}


def write_pieces(name: str, folder: Path, overlap: int | None) -> list[Path]:
    folder.mkdir()
    for number, path in enumerate(sorted((SHARED / "footage" / name / "test").iterdir())):
        with av.open(str(path)) as container:
            rate = round(container.streams.video[0].guessed_rate)
        frames = decode(path)
        for second in [0] if overlap is None else range(0, len(frames) // rate, PIECE):
            last = len(frames) if overlap is None else rate * (second + PIECE + overlap)
            target = folder / name_at(START, number * APART + second, suffix=".mkv")
            lossless(target, frames[rate * second : last], rate=rate)
    return sorted(folder.iterdir())


def alarms(api: Api, scene: int, files: list[Path], dated: bool) -> list[tuple[float, float]]:
    """Each one's start and end."""
    clock = {"time_zone": "UTC", "name_pattern": PATTERN * dated}
    api.send("PATCH", f"/scenes/{scene}/clock", json=clock).raise_for_status()
    starts = {
        api.upload(scene, path, "test")["id"]: datetime.strptime(path.stem[4:], PATTERN) for path in files
    }
    run(api, scene, "score")
    spans = []
    for alarm in api.get(f"/scenes/{scene}/alarms", limit=1000)["items"]:
        zero = starts[alarm["video"]].timestamp()
        start, end = (alarm[f"{edge}_time"] + zero for edge in ("start", "end"))
        if dated:
            start, end = (
                datetime.fromisoformat(alarm[key]).replace(tzinfo=None).timestamp()
                for key in ("started_at", "ended_at")
            )
        spans.append((start, end))
    for video in starts:
        api.send("DELETE", f"/videos/{video}").raise_for_status()
    return spans


def main() -> None:
    print("| Scene | Footage | Files | Alarms | Of the uncut ones, those still covered |")
    with (
        TemporaryDirectory() as scratch,
        installation(Path(scratch, "server"), DATABASE_URL="", REDIS_URL="") as server,
    ):
        api = server.start().add_user("owner@example.org")
        for name in sys.argv[1:] or ("ped2", "avenue"):
            scene, whole = api.scene_with(training(name), [], method="full"), []
            for number, (label, cut) in enumerate(CUTS.items()):
                files = write_pieces(name, Path(scratch, f"{name}-{number}"), cut and cut[0])
                found = alarms(api, scene, files, bool(cut and cut[1]))
                whole = whole or found
                covered = sum(any(a <= end and start <= b for a, b in found) for start, end in whole)
                print(
                    f"| {name} | {label} | {len(files)} | {len(found)} | {covered} of {len(whole)} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
