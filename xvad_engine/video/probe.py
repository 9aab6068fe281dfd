"""Probing a file that nobody has vouched for, in a process that can hang or crash without us."""

from dataclasses import replace
from pathlib import Path
from subprocess import SubprocessError

from xvad_engine.apart import answer, ask
from xvad_engine.errors import InputError
from xvad_engine.video.footage import VideoInfo

TIMEOUT_SECONDS = 60


def probe_apart(path: Path, name: str, fps: float | None) -> VideoInfo:
    try:
        return VideoInfo(**ask(__name__, str(path), name, fps, timeout=TIMEOUT_SECONDS))
    except SubprocessError:
        remedy = "Check that it plays, or export it again as MP4"
        raise InputError(name, "the decoder hung or crashed on this file", remedy) from None


def _probe(path: str, name: str, fps: float | None) -> VideoInfo:
    from xvad_engine.video.file import VideoFile

    return replace(VideoFile.at(Path(path), fps), name=name).probe()


if __name__ == "__main__":
    answer(_probe)
