"""Probing a file that nobody has vouched for, in a process that can hang or crash without us."""

import json
import subprocess
import sys
from dataclasses import asdict, replace
from pathlib import Path

from xvad_engine.errors import InputError
from xvad_engine.video.footage import VideoInfo

TIMEOUT_SECONDS = 60


def probe_apart(path: Path, name: str, fps: float | None) -> VideoInfo:
    request = json.dumps([str(path), name, fps]).encode()
    remedy = "Check that it plays, or export it again as MP4"
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=request,
            stdout=subprocess.PIPE,
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise InputError(name, "the decoder hung on this file", remedy) from None
    if done.returncode:
        raise InputError(name, "the decoder crashed on this file", remedy)
    answer = json.loads(done.stdout)
    if "error" in answer:
        raise InputError(*answer["error"])
    return VideoInfo(**answer)


def _answer() -> None:
    from xvad_engine.video.file import VideoFile

    path, name, fps = json.load(sys.stdin)
    try:
        print(json.dumps(asdict(replace(VideoFile.at(Path(path), fps), name=name).probe())))
    except InputError as error:
        print(json.dumps({"error": error.args}))


if __name__ == "__main__":
    _answer()
