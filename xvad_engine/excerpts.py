"""A still, a loop or a clip of a video, cut in a process that can hang or crash without its caller."""

import json
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from xvad_engine.errors import InputError
from xvad_engine.parallel import cores
from xvad_engine.video.footage import Moment

TIMEOUT_SECONDS = {"still": 60, "loop": 60, "clip": 300}

_turns = threading.Semaphore(2 * cores())


def cut(kind: str, name: str, video: IO[bytes], moments: Sequence[Moment], *options: float) -> IO[bytes]:
    """A JPEG `still`, an MP4 `clip`, or the JSON of a `loop`, whose options `loop_json` takes."""
    question, answer = json.dumps([kind, name, moments, options]), TemporaryFile()  # noqa: SIM115
    with _turns, TemporaryDirectory() as scratch:
        Path(scratch, "question").write_text(question)
        command = [sys.executable, "-P", "-m", __name__, scratch]
        try:
            subprocess.run(command, stdin=video, stdout=answer, timeout=TIMEOUT_SECONDS[kind], check=True)
        except subprocess.SubprocessError:
            answer.close()
            raise InputError(
                name, "these frames could not be read in time", "Download the original"
            ) from None
    answer.seek(0)
    return answer


def _main(scratch: Path) -> None:
    from xvad_engine.loops import loop_json
    from xvad_engine.video.encode import jpeg, write_h264
    from xvad_engine.video.file import VideoFile

    def reopen() -> IO[bytes]:
        return os.fdopen(os.dup(0), "rb")

    kind, name, moments, options = json.loads((scratch / "question").read_text())
    frames = VideoFile(name, reopen).frames_at(Moment(*moment) for moment in moments)
    if kind == "clip":
        write_h264(frames, scratch / "clip.mp4", quality=20)
        with (scratch / "clip.mp4").open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)
    else:
        sys.stdout.buffer.write(jpeg(next(frames)) if kind == "still" else loop_json(frames, *options))


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
