"""From the paths a user names to the videos they stand for."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from xvad_engine import apart
from xvad_engine.errors import InputError, printable
from xvad_engine.files import fitting_stem
from xvad_engine.observer import Observer
from xvad_engine.trees import Tree, is_zip, tree_of, zip_around
from xvad_engine.video.footage import Footage
from xvad_engine.video.suffixes import IMAGE_SUFFIXES, MASKS, VIDEO_SUFFIXES, ZIP_SUFFIX

PathLike = str | os.PathLike[str]


def find_footage(
    paths: PathLike | Iterable[PathLike], fps: float | None, observer: Observer
) -> list[Footage]:
    """A file stands for itself, and a folder or a zip for the videos in and below it. Each is listed once."""
    found: dict[str, Footage] = {}
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        try:
            if not path.exists() and not zip_around(path):
                raise InputError(path, "there is no such file or folder", "Check the path")
            footage = apart.ask(path, _find, observer, absolute(path), None if fps is None else float(fps))
            if not footage:
                raise no_videos(path)
        except InputError as error:
            observer.skip(error)
        else:
            found |= {item.path: item for item in footage}
    return list(found.values())


def absolute(path: Path) -> str:
    """Links keep their own names."""
    return str(path.resolve() if ".." in path.parts else path.absolute())


def no_videos(subject: object) -> InputError:
    remedy = f"Give videos, or folders of numbered pictures; a folder that ends in {MASKS} holds labels"
    return InputError(subject, "it holds no videos", remedy)


def one_video(path: PathLike, fps: float | None = None) -> Footage:
    found = find_footage(path, fps, Observer())
    if len(found) > 1:
        raise InputError(path, f"it holds {len(found)} videos", "Name one of them")
    return found[0]


def _find(observer: Observer, whole: str, fps: float | None) -> list[Footage]:
    path = Path(whole)
    with tree_of(path) as tree:
        if not tree.is_folder(path):
            return [Footage(printable(path.name), whole, fps)]
        found = list(footage_in(tree, path, fps, observer))
    folders = {
        part.lower() for item in found for part in Path(item.path).parent.relative_to(path.parent).parts[1:]
    }
    if all(any(folder.startswith(word) for folder in folders) for word in ("train", "test")):
        observer.note(
            f"{printable(path.name)}: it has both training and test footage, and all of it is taken. "
            "Give just one of those folders if that is wrong."
        )
    return found


def footage_in(tree: Tree, top: Path, fps: float | None, observer: Observer) -> Iterator[Footage]:
    for folder, names in tree.walk(top, observer):
        videos = [name for name in names if _suffix(name) in VIDEO_SUFFIXES]
        # Pictures beside videos are thumbnails, not footage.
        if not videos and len(pictures_among(names)) > 1 and not folder.name.lower().endswith(MASKS):
            name = folder.stem if is_zip(folder) else folder.name
            yield Footage(printable(name), str(folder), fps, is_images=True)
        yield from (Footage(printable(name), str(folder / name), fps) for name in videos)
        for path in (folder / name for name in names if _suffix(name) == ZIP_SUFFIX):
            if not is_zip(path):
                observer.note(f"{printable(path.name)}: a zip within a zip is not opened. Add it by itself.")
            elif not path.with_suffix("").is_dir():  # or else it has been unpacked there
                try:
                    with tree_of(path) as inner:
                        yield from footage_in(inner, path, fps, observer)
                except InputError as error:
                    observer.skip(error)


def pictures_among(names: Iterable[str]) -> list[str]:
    """Beside numbered pictures, one such as `cover.jpg` is no frame."""
    pictures = [name for name in names if _suffix(name) in IMAGE_SUFFIXES]
    numbered = [name for name in pictures if any(map(str.isdecimal, name))]
    return numbered if 2 * len(numbered) > len(pictures) else pictures


def _suffix(name: str) -> str:
    return os.path.splitext(name)[1].lower()  # noqa: PTH122 (a tenth of the time, for folders of frames)


def name_stems(footage: Iterable[Footage]) -> dict[str, Footage]:
    """Return each video by the name that its outputs take, which is short enough for its file of scores.

    Repeats gain -2, -3 and so on. Letter case doesn't tell names apart.
    """

    def key(stem: str) -> str:
        return unicodedata.normalize("NFC", stem).casefold()

    footage = list(footage)
    reserved = {key(item.stem) for item in footage}
    taken: set[str] = set()
    named = {}
    for item in footage:
        unique = fitting_stem(item.stem, ".csv")
        count = 1
        while key(unique) in taken or (count > 1 and key(unique) in reserved):
            count += 1
            unique = fitting_stem(f"{item.stem}-{count}", ".csv")
        taken.add(key(unique))
        named[unique] = item
    return named
