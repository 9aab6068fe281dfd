"""One video, whatever it is stored as. It is decoded in a helper process."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePath

from xvad_engine import apart
from xvad_engine.limits import check_rate
from xvad_engine.observer import Observer
from xvad_engine.video.frames import Frame, Moment, Reader, VideoInfo


@dataclass(frozen=True)
class Footage:
    name: str
    path: str  # absolute; it may lead on into a zip, as into a folder
    fps: float | None = None  # replaces the footage's own timing
    is_images: bool = False  # the pictures in a folder, or at the top of a zip

    @property
    def stem(self) -> str:
        return self.name if self.is_images else PurePath(self.name).stem

    def reader(self) -> Reader:
        """For tasks, which already run in a helper."""
        check_rate(self.name, self.fps)
        if self.is_images:
            from xvad_engine.video.images import ImageSequence

            return ImageSequence(self.name, self.path, self.fps)
        from xvad_engine.video.file import VideoFile

        return VideoFile(self.name, self.path, self.fps)

    def probe(self, observer: Observer | None = None) -> VideoInfo:
        return apart.ask(self.name, _probe, observer or Observer(), self)

    def digest(self, observer: Observer | None = None) -> str:
        return apart.ask(self.name, _digest, observer or Observer(), self)

    def frames(self, observer: Observer) -> Iterator[Frame]:
        return apart.stream(self.name, _frames, observer, self)

    def moments(self, observer: Observer) -> Iterator[Moment]:
        return apart.stream(self.name, _moments, observer, self)

    def frames_at(self, moments: Iterable[Moment], observer: Observer | None = None) -> Iterator[Frame]:
        return apart.stream(self.name, _frames_at, observer or Observer(), self, list(moments))


def _probe(observer: Observer, footage: Footage) -> VideoInfo:
    return footage.reader().probe(observer)


def _digest(observer: Observer, footage: Footage) -> str:
    return footage.reader().digest(observer)


def _frames(observer: Observer, footage: Footage) -> Iterator[Frame]:
    yield from (Frame(frame.moment, frame.image) for frame in footage.reader().frames(observer))


def _moments(observer: Observer, footage: Footage) -> Iterator[Moment]:
    yield from footage.reader().moments(observer)


def _frames_at(observer: Observer, footage: Footage, moments: list[Moment]) -> Iterator[Frame]:
    yield from footage.reader().frames_at(observer, moments)
