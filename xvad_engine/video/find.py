"""From the paths a user names to the videos they stand for."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from natsort import natsorted, ns

from xvad_engine.errors import InputError
from xvad_engine.observer import Observer
from xvad_engine.video.file import VideoFile
from xvad_engine.video.footage import Footage
from xvad_engine.video.images import ImageFolder
from xvad_engine.video.suffixes import IMAGE_SUFFIXES, VIDEO_SUFFIXES

PathLike = str | os.PathLike[str]


def find_footage(
    paths: PathLike | Iterable[PathLike], fps: float | None, observer: Observer
) -> list[Footage]:
    """A file stands for itself, and a folder for the videos in and below it. Each is listed once."""
    found: dict[str, Footage] = {}
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        if not path.exists():
            observer.skip(InputError(path, "there is no such file or folder", "Check the path"))
            continue
        footage = list(_walk(path, fps, observer)) if path.is_dir() else [VideoFile.at(path, fps)]
        if not footage:
            observer.skip(InputError(path, "the folder holds no videos", "Name a video, or a folder of them"))
        for item in footage:
            found.setdefault(os.path.abspath(item.path or item.name), item)  # noqa: PTH100 (keeps links apart)
    return list(found.values())


def one_video(path: PathLike, fps: float | None) -> Footage:
    found = find_footage(path, fps, Observer())
    if len(found) > 1:
        raise InputError(path, f"the folder holds {len(found)} videos", "Name one of them")
    return found[0]


def _walk(
    folder: Path, fps: float | None, observer: Observer, above: tuple[Path, ...] = ()
) -> Iterator[Footage]:
    if folder.resolve() in above:  # a link back up the tree
        return
    try:
        listed = [p for p in folder.iterdir() if not p.name.startswith(".") and p.name != "__MACOSX"]
    except OSError as error:
        observer.skip(
            InputError(folder, f"the folder can't be read ({error.strerror})", "Check its permissions")
        )
        return
    entries = natsorted(listed, key=lambda p: p.name, alg=ns.IGNORECASE)
    videos = [p for p in entries if p.suffix.lower() in VIDEO_SUFFIXES and not p.is_dir()]
    images = tuple(p for p in entries if p.suffix.lower() in IMAGE_SUFFIXES and not p.is_dir())
    # Pictures beside videos are thumbnails, not footage.
    if len(images) > 1 and not videos:
        yield ImageFolder(folder, images, fps)
    yield from (VideoFile.at(path, fps) for path in videos)
    for entry in entries:
        # UCSD keeps each clip's masks beside it, in a folder of the same name with `_gt`.
        masks = entry.name.endswith("_gt") and (folder / entry.name.removesuffix("_gt")).is_dir()
        if entry.is_dir() and not masks:
            yield from _walk(entry, fps, observer, (*above, folder.resolve()))


def name_stems(footage: Iterable[Footage]) -> dict[str, Footage]:
    """Each video by the name its outputs take. Repeats gain -2, -3; letter case doesn't tell names apart."""
    plain = [(item.name if isinstance(item, ImageFolder) else Path(item.name).stem, item) for item in footage]
    reserved = {stem.casefold() for stem, _ in plain}
    taken: set[str] = set()
    named = {}
    for stem, item in plain:
        unique, count = stem, 1
        while unique.casefold() in taken or (count > 1 and unique.casefold() in reserved):
            count += 1
            unique = f"{stem}-{count}"
        taken.add(unique.casefold())
        named[unique] = item
    return named
