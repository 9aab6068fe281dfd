"""Footage as a folder of numbered pictures."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from xvad_engine.errors import InputError, printable
from xvad_engine.observer import Observer
from xvad_engine.video.footage import Frame, Moment, VideoInfo, check_rate, check_size, too_short


@dataclass(frozen=True)
class ImageFolder:
    folder: Path
    images: tuple[Path, ...]
    fps: float | None

    @property
    def name(self) -> str:
        return printable(self.folder.resolve().name)

    @property
    def path(self) -> str:
        return str(self.folder.absolute())

    def probe(self) -> VideoInfo:
        rate = self._rate()
        if len(self.images) < 2:
            raise too_short(self.name)
        height, width = self._read(0).shape[:2]
        check_size(self.name, width, height)
        return VideoInfo(width, height, len(self.images) / rate)

    def digest(self) -> str:
        digest = hashlib.sha256()
        for index in range(len(self.images)):
            digest.update(self._bytes(index))
        return digest.hexdigest()

    def frames(self, observer: Observer) -> Iterator[Frame]:
        rate = self._rate()
        for index in range(len(self.images)):
            observer.progress(index / len(self.images))
            yield Frame(Moment(index, index / rate), self._read(index))

    def frames_at(self, moments: Iterable[Moment]) -> Iterator[Frame]:
        present = sorted({moment for moment in moments if moment.frame < len(self.images)})
        return (Frame(moment, self._read(moment.frame)) for moment in present)

    def _rate(self) -> float:
        if self.fps is None:
            raise InputError(self.name, "a folder of images has no frame rate", "State the rate with --fps")
        check_rate(self.name, self.fps)
        return self.fps

    def _bytes(self, index: int) -> bytes:
        try:
            return self.images[index].read_bytes()
        except OSError:
            raise self._unreadable(index) from None

    def _read(self, index: int) -> np.ndarray:
        data = self._bytes(index)
        image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR) if data else None
        if image is None:
            raise self._unreadable(index)
        return cv2.cvtColor(image, cv2.COLOR_BGR2RGB)

    def _unreadable(self, index: int) -> InputError:
        return InputError(self.images[index], "this picture can't be read", "Replace or remove it")
