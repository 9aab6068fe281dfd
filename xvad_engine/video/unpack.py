"""Each video as one file of its own, to be stored: a zip's videos unpacked, and pictures packed."""

import uuid
import zipfile
from pathlib import Path

from xvad_engine import apart
from xvad_engine.limits import require_room
from xvad_engine.observer import Observer
from xvad_engine.trees import tree_of
from xvad_engine.video.find import pictures_among
from xvad_engine.video.footage import Footage
from xvad_engine.video.suffixes import VIDEO_SUFFIXES, ZIP_SUFFIX


def stored_suffix(footage: Footage) -> str:
    suffix = Path(footage.name).suffix.lower()
    return ZIP_SUFFIX if footage.is_images else suffix if suffix in VIDEO_SUFFIXES else ""


def as_one_file(footage: Footage, scratch: Path, observer: Observer) -> Footage:
    """The same footage, with the same bytes in its video or pictures, in a new file in `scratch`."""
    path = scratch / f"{uuid.uuid4().hex}{stored_suffix(footage)}"
    return apart.ask(footage.name, _write, observer, footage, str(path))


def _write(observer: Observer, footage: Footage, target: str) -> Footage:
    source, path = Path(footage.path), Path(target)
    with tree_of(source) as tree:
        if footage.is_images:
            from xvad_engine.video.images import picture_bytes

            pictures = [source / name for name in pictures_among(tree.files(source))]
            require_room(path.parent, footage.name, sum(map(tree.size, pictures)))
            with zipfile.ZipFile(path, "w") as packed:
                for picture in pictures:
                    observer.progress(0)
                    name = picture.name.encode(errors="replace").decode()
                    with packed.open(name, "w", force_zip64=True) as file:
                        file.writelines(picture_bytes(tree, picture))
        else:
            require_room(path.parent, footage.name, tree.size(source))
            with path.open("wb") as file:
                for block in tree.blocks(source, footage.name):
                    observer.progress(0)
                    file.write(block)
    return Footage(footage.name, target, footage.fps, footage.is_images)
