"""Footage as numbered pictures, in a folder or a zip."""

import hashlib
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from xvad_engine.errors import InputError, NoRateError, printable
from xvad_engine.limits import DURATION, PIXELS, TooLargeError, check_size
from xvad_engine.observer import Observer
from xvad_engine.trees import Tree, tree_of
from xvad_engine.video.find import pictures_among
from xvad_engine.video.frames import Frame, Moment, VideoInfo, too_short

FORMATS = "JPEG", "PNG", "TIFF", "BMP", "PPM", "WEBP"
MOST_BYTES_A_PIXEL = 8  # four channels of 16 bits

Image.MAX_IMAGE_PIXELS = None  # our own limit applies


def read_picture(tree: Tree, path: Path) -> Image.Image | None:
    """Upright. None if it is damaged, or no picture."""
    name = printable(f"{path.parent.name}/{path.name}")
    most = MOST_BYTES_A_PIXEL * PIXELS.most + 1e6
    try:
        if tree.size(path) > most:
            return None
        picture = Image.open(io.BytesIO(b"".join(tree.blocks(path, name))), formats=FORMATS)
        PIXELS.check(name, picture.width * picture.height)
        ImageOps.exif_transpose(picture, in_place=True)  # which also decodes it
    except TooLargeError:
        raise
    except (InputError, OSError, SyntaxError, ValueError):
        return None
    return picture


def _rgb(picture: Image.Image) -> np.ndarray:
    if picture.mode.startswith("I"):  # 16 bits, which `convert` would clip
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    return np.asarray(picture if picture.mode == "RGB" else picture.convert("RGB"))


@dataclass(frozen=True)
class ImageSequence:
    """A picture that can't be read keeps its number, since labels count it, and shows the one before."""

    name: str
    path: str
    fps: float | None

    def probe(self, observer: Observer) -> VideoInfo:
        with self._listed() as (tree, paths):
            height, width = self._nearest(tree, paths, 0, observer).shape[:2]
            check_size(self.name, width, height)
            return VideoInfo(width, height, len(paths) / self._rate(paths))

    def digest(self, observer: Observer) -> str:
        digest = hashlib.sha256()
        with self._listed() as (tree, paths):
            for index, path in enumerate(paths):
                observer.progress(index / len(paths))
                for block in picture_bytes(tree, path):
                    digest.update(block)
        return digest.hexdigest()

    def frames(self, observer: Observer) -> Iterator[Frame]:
        with self._listed() as (tree, paths):
            rate, unread = self._rate(paths), []
            image = self._nearest(tree, paths, 0, observer)
            size = image.shape[1], image.shape[0]
            for index, path in enumerate(paths):
                observer.progress(index / len(paths))
                if picture := read_picture(tree, path):
                    image = _rgb(picture)
                    image = image if picture.size == size else np.asarray(Image.fromarray(image).resize(size))
                else:
                    unread.append(printable(path.name))
                yield Frame(Moment(index, index / rate), image)
            if len(paths) - len(unread) < 2:
                raise too_short(self.name)
            if unread:
                more = f" and {len(unread) - 1} more" if unread[1:] else ""
                observer.note(
                    f"{self.name}: {unread[0]}{more} of its {len(paths)} pictures can't be read, and "
                    f"{'were' if more else 'was'} passed over. The other frames keep their numbers."
                )

    def moments(self, observer: Observer) -> Iterator[Moment]:
        with self._listed() as (_, paths):
            rate = self._rate(paths)
            return (Moment(index, index / rate) for index in range(len(paths)))

    def frames_at(self, observer: Observer, moments: Iterable[Moment]) -> Iterator[Frame]:
        with self._listed() as (tree, paths):
            for moment in sorted({moment for moment in moments if moment.frame < len(paths)}):
                yield Frame(moment, self._nearest(tree, paths, moment.frame, observer))

    @contextmanager
    def _listed(self) -> Iterator[tuple[Tree, list[Path]]]:
        folder = Path(self.path)
        with tree_of(folder, self.name) as tree:
            paths = [folder / name for name in pictures_among(tree.files(folder))]
            if len(paths) < 2:
                raise too_short(self.name)
            yield tree, paths

    def _rate(self, paths: list[Path]) -> float:
        if self.fps is None:
            raise NoRateError.of(self.name, "a folder of images has no frame rate")
        DURATION.check(self.name, len(paths) / self.fps)
        return self.fps

    def _nearest(self, tree: Tree, paths: list[Path], index: int, observer: Observer) -> np.ndarray:
        for tried in chain(range(index, -1, -1), range(index + 1, len(paths))):
            observer.progress(tried / len(paths))
            if picture := read_picture(tree, paths[tried]):
                return _rgb(picture)
        raise too_short(self.name)


def picture_bytes(tree: Tree, path: Path) -> Iterator[bytes]:
    """As many as can be read."""
    try:
        yield from tree.blocks(path, path.name)
    except InputError:
        return
