"""Files as a recorder exports them."""

import os
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from tests.support.planted import FPS, write

ZONE, PATTERN = "Europe/Berlin", "%Y%m%d_%H%M%S"


def local(text, fold=0):
    return datetime.fromisoformat(text).replace(tzinfo=ZoneInfo(ZONE), fold=fold)


def name_at(start, seconds=0, camera="ch1", suffix=".mp4"):
    return f"{camera}_{datetime.fromisoformat(start) + timedelta(seconds=seconds):{PATTERN}}{suffix}"


def export(folder, frames, start, spans, **naming):
    """A file for each span of seconds in `frames`, which begin at the wall time `start`."""
    folder.mkdir(exist_ok=True)
    return [
        write(folder / name_at(start, first, **naming), frames[FPS * first : FPS * last])
        for first, last in spans
    ]


def put(path, content, written=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    if written:
        os.utime(path, (written.timestamp(),) * 2)
    return path
