"""A still, a loop or a clip of a video."""

import threading
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from xvad_engine import apart
from xvad_engine.errors import InputError
from xvad_engine.observer import Observer
from xvad_engine.parallel import cores
from xvad_engine.video.footage import Footage
from xvad_engine.video.frames import Moment

_turns = threading.Semaphore(2 * cores())


def cut(kind: str, footage: Footage, moments: Sequence[Moment], *options: float) -> bytes:
    """A JPEG `still`, an MP4 `clip`, or the JSON of a `loop`, whose options `loop_json` takes."""
    with _turns:
        return apart.ask(footage.name, _cut, Observer(), kind, footage, list(moments), list(options))


def _cut(
    observer: Observer, kind: str, footage: Footage, moments: list[Moment], options: list[float]
) -> bytes:
    from xvad_engine.loops import loop_json
    from xvad_engine.video.encode import jpeg, write_h264

    frames = footage.reader().frames_at(observer, moments)
    if (first := next(frames, None)) is None:
        raise InputError(footage.name, "these frames can't be read", "Download the original")
    if kind != "clip":
        return jpeg(first) if kind == "still" else loop_json(chain([first], frames), *options)
    with TemporaryDirectory() as scratch:
        write_h264(chain([first], frames), path := Path(scratch, "clip.mp4"), quality=20)
        return path.read_bytes()
