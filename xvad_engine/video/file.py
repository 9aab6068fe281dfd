"""Footage in a video file."""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import IO

import av

from xvad_engine.errors import InputError, NoRateError
from xvad_engine.limits import DURATION, check_size, require_room
from xvad_engine.observer import Observer
from xvad_engine.trees import ZipTree, tree_of
from xvad_engine.video.clock import Clock
from xvad_engine.video.container import BARE, Decoder, open_decoder, recordings
from xvad_engine.video.frames import NO_STAMP, Decoded, Frame, Moment, VideoInfo, too_short
from xvad_engine.video.upright import Upright

SEEK_BEYOND = (
    250  # frames; x264's default distance between keyframes, so nearer ones are quicker to decode to
)
USUAL_RATE = Fraction(25)  # for the odd frame without a stamp, in a file that states no rate


@dataclass(frozen=True)
class VideoFile:
    name: str
    path: str
    fps: float | None = None  # replaces the file's own timing

    def probe(self, observer: Observer) -> VideoInfo:
        with self._open(observer) as file, self._decoder(file, observer) as decoder:
            first = [frame for _, frame in islice(self._timed(decoder), 2)]
            if len(first) < 2:
                raise too_short(self.name)
            upright = Upright(self.name, decoder.stream)
            width, height = upright.size(first[0])
            check_size(self.name, width, height)
            if self.fps:
                return VideoInfo(width, height, stated_start=decoder.stated_start)
            DURATION.check(self.name, decoder.promised)
            return VideoInfo(
                width, height, decoder.duration, decoder.browser_type(first[0]), decoder.stated_start
            )

    def digest(self, observer: Observer) -> str:
        digest = hashlib.sha256()
        for block in self._blocks(observer):
            digest.update(block)
        return digest.hexdigest()

    def frames(self, observer: Observer) -> Iterator[Decoded]:
        with self._open(observer) as file, self._decoder(file, observer) as decoder:
            upright, last, shown = Upright(self.name, decoder.stream), Moment(-1, 0.0), 0.0
            for last, frame in self._timed(decoder):
                shown = float((frame.duration or 0) * decoder.tick)
                yield upright.decoded(last, frame)
            if last.frame < 1:
                raise too_short(self.name)
            for remark in self._remarks(decoder, last, shown):
                observer.note(f"{self.name}: {remark}")

    def moments(self, observer: Observer) -> Iterator[Moment]:
        with self._open(observer) as file, self._decoder(file, observer) as decoder:
            yield from (moment for moment, _ in self._timed(decoder))

    def frames_at(self, observer: Observer, moments: Iterable[Moment]) -> Iterator[Frame]:
        wanted = sorted(set(moments), reverse=True)
        with self._open(observer) as file:
            with self._decoder(file, observer) as decoder:
                frames, reached, upright = decoder.decode(), 0, Upright(self.name, decoder.stream)
                while wanted and decoder.seekable and wanted[-1].stamp != NO_STAMP:
                    moment = wanted[-1]
                    if moment.frame - reached > SEEK_BEYOND:
                        with suppress(av.FFmpegError):
                            decoder.container.seek(moment.stamp, stream=decoder.stream)
                            frames = decoder.decode()
                    frame = next((f for f in frames if f.pts is None or f.pts >= moment.stamp), None)
                    if frame is None or frame.pts != moment.stamp:
                        break
                    reached = moment.frame
                    yield Frame(wanted.pop(), upright.image(frame))
            if not wanted:
                return
            # No usable stamps, or a container whose seeks overshoot: count from the start.
            with self._decoder(file, observer) as decoder:
                upright = Upright(self.name, decoder.stream)
                for index, frame in enumerate(decoder.decode()):
                    while wanted and index == wanted[-1].frame:
                        yield Frame(wanted.pop(), upright.image(frame))
                    if not wanted:
                        return

    def _timed(self, decoder: Decoder) -> Iterator[tuple[Moment, av.VideoFrame]]:
        rate = Fraction(self.fps).limit_denominator(100_000) if self.fps else decoder.rate
        clock = Clock(
            decoder.tick,
            rate or USUAL_RATE,
            wrap=decoder.wrap,
            seekable=decoder.seekable,
            trust_stamps=not self.fps,
        )
        for index, frame in enumerate(decoder.decode()):
            if (
                index == 1 and not rate and (decoder.format in BARE or frame.pts is None)
            ):  # a lone picture lacks more than a rate
                raise NoRateError.of(self.name, "the file doesn't say its frame rate")
            moment = clock.next(frame.pts)
            DURATION.check(self.name, moment.time)
            yield moment, frame

    def _remarks(self, decoder: Decoder, last: Moment, shown: float) -> Iterator[str]:
        if (count := len(recordings(decoder.container))) > 1:
            yield f"the file holds {count} recordings, and only the first is read. Export the others apart."
        if decoder.early:
            yield "it was cut between keyframes, so frames and time count from the first whole picture."
        promised = 0 if self.fps or decoder.early else decoder.promised
        # The sound may go on for a while after the picture.
        slack = 1 + 0.1 * promised * bool(decoder.container.streams.audio and not decoder.stream.duration)
        cut_short = promised - last.time - shown > slack
        if cut_short or (decoder.faults and not decoder.early):
            yield (
                f"the file is damaged or cut short; {last.frame + 1} frames ({last.time:.1f} s"
                f"{f' of {promised:.1f} s' * cut_short}) could be read. "
                "Export it again if it should be longer."
            )

    def _blocks(self, observer: Observer) -> Iterator[bytes]:
        path, done = Path(self.path), 0
        with tree_of(path) as tree:
            for block in tree.blocks(path, self.name):
                observer.progress(done / (tree.size(path) or 1))
                done += len(block)
                yield block

    @contextmanager
    def _open(self, observer: Observer) -> Iterator[IO[bytes]]:
        path = Path(self.path)
        with tree_of(path) as tree:
            if not isinstance(tree, ZipTree):
                with tree.open(path, self.name) as file:
                    yield file
                return
            # Demuxers seek, and each step back in a zip unpacks it from the start again.
            require_room(tempfile.gettempdir(), self.name, tree.size(path))
            with tempfile.TemporaryFile() as file:
                file.writelines(self._blocks(observer))
                yield file

    @contextmanager
    def _decoder(self, file: IO[bytes], observer: Observer) -> Iterator[Decoder]:
        size = file.seek(0, os.SEEK_END)
        if not size:
            raise InputError(self.name, "the file is empty", "Copy or export it again")
        file.seek(0)
        with open_decoder(
            self.name, file, lambda place: observer.progress(min(1.0, place / size))
        ) as decoder:
            yield decoder
