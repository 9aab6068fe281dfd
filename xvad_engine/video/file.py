"""Footage in a video file."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import IO

import av
from av.video.reformatter import VideoReformatter

from xvad_engine.errors import InputError, printable
from xvad_engine.observer import Observer
from xvad_engine.video.clock import Clock
from xvad_engine.video.container import Decoder, open_decoder
from xvad_engine.video.footage import (
    NO_STAMP,
    Frame,
    Moment,
    VideoInfo,
    check_rate,
    check_size,
    too_short,
)

SEEK_BEYOND = (
    250  # frames; x264's default distance between keyframes, so nearer ones are quicker to decode to
)


@dataclass(frozen=True)
class VideoFile:
    name: str
    open: Callable[[], IO[bytes]]
    fps: float | None = None  # replaces the file's own timing
    path: str | None = None

    @classmethod
    def at(cls, path: Path, fps: float | None = None) -> "VideoFile":
        return cls(printable(path.name), lambda: path.open("rb"), fps, str(path.absolute()))

    def probe(self) -> VideoInfo:
        with self._decoder() as (decoder, _):
            first = [frame for _, frame in islice(self._timed(decoder), 2)]
            if len(first) < 2:
                raise too_short(self.name)
            width, height = _square_size(decoder, first[0])
            if _quarter_turns(first[0]) % 2:
                width, height = height, width
            check_size(self.name, width, height)
            if self.fps:
                return VideoInfo(width, height)
            return VideoInfo(width, height, decoder.duration, decoder.browser_type(first[0]))

    def digest(self) -> str:
        with self._open() as file:
            return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]

    def frames(self, observer: Observer) -> Iterator[Frame]:
        with self._decoder() as (decoder, size):
            reformatter = VideoReformatter()
            last = Moment(-1, 0.0)
            for last, frame in self._timed(decoder):
                observer.progress(min(1.0, decoder.position / size))
                yield _upright(decoder, reformatter, last, frame)
            if last.frame < 1:
                raise too_short(self.name)
            cut_short = not self.fps and last.time < 0.9 * (decoder.duration or 0) - 1
            if decoder.faults or cut_short:
                observer.note(
                    f"{self.name}: the file is damaged or cut short; {last.frame + 1} frames "
                    f"({last.time:.1f} s) could be read. Export it again if it should be longer."
                )

    def moments(self, observer: Observer) -> Iterator[Moment]:
        """Those of `frames`, without the cost of the pictures."""
        with self._decoder() as (decoder, size):
            for moment, _ in self._timed(decoder):
                observer.progress(min(1.0, decoder.position / size))
                yield moment

    def frames_at(self, moments: Iterable[Moment]) -> Iterator[Frame]:
        wanted = sorted(set(moments), reverse=True)
        reformatter = VideoReformatter()
        with self._decoder() as (decoder, _):
            frames, reached = decoder.decode(), 0
            while wanted and wanted[-1].stamp != NO_STAMP:
                moment = wanted[-1]
                if moment.frame - reached > SEEK_BEYOND:
                    with suppress(av.FFmpegError):
                        decoder.container.seek(moment.stamp, stream=decoder.stream)
                        frames = decoder.decode()
                frame = next((f for f in frames if f.pts is None or f.pts >= moment.stamp), None)
                if frame is None or frame.pts != moment.stamp:
                    break
                reached = moment.frame
                yield _upright(decoder, reformatter, wanted.pop(), frame)
        if not wanted:
            return
        # No usable stamps, or a container whose seeks overshoot: count from the start.
        with self._decoder() as (decoder, _):
            for index, frame in enumerate(decoder.decode()):
                while wanted and index == wanted[-1].frame:
                    yield _upright(decoder, reformatter, wanted.pop(), frame)
                if not wanted:
                    return

    def _timed(self, decoder: Decoder) -> Iterator[tuple[Moment, av.VideoFrame]]:
        check_rate(self.name, self.fps)
        rate = Fraction(self.fps).limit_denominator(100_000) if self.fps else decoder.stream.guessed_rate
        # FFmpeg calls bare JPEG streams 25 fps, whatever they were.
        if not rate or (decoder.format == "mjpeg" and not self.fps):
            raise InputError(self.name, "the file doesn't say its frame rate", "State the rate (fps)")
        clock = Clock(decoder.tick, rate, trust_stamps=not self.fps)
        for frame in decoder.decode():
            yield clock.next(frame.pts), frame

    def _open(self) -> IO[bytes]:
        try:
            return self.open()
        except OSError as error:
            cause = f"the file can't be opened ({error.strerror})"
            raise InputError(self.name, cause, "Check that it is there and readable") from None

    @contextmanager
    def _decoder(self) -> Iterator[tuple[Decoder, int]]:
        with self._open() as file:
            size = file.seek(0, os.SEEK_END)
            if not size:
                raise InputError(self.name, "the file is empty", "Copy or export it again")
            file.seek(0)
            with open_decoder(self.name, file) as decoder:
                yield decoder, size


def _square_size(decoder: Decoder, frame: av.VideoFrame) -> tuple[int, int]:
    return round(frame.width * (decoder.stream.sample_aspect_ratio or 1)), frame.height


def _quarter_turns(frame: av.VideoFrame) -> int:
    return round(frame.rotation / 90) % 4


def _upright(decoder: Decoder, reformatter: VideoReformatter, moment: Moment, frame: av.VideoFrame) -> Frame:
    import numpy as np  # probing an upload needs no pixels, and starts twice as fast without NumPy

    width, height = _square_size(decoder, frame)
    image = reformatter.reformat(frame, width, height, "rgb24", threads=1).to_ndarray()
    return Frame(moment, np.rot90(image, _quarter_turns(frame)))
