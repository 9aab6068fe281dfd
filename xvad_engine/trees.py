"""Folders and zips, read alike. A path may lead on into a zip: `set.zip/Test/001.tif`."""

import os
import stat
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from typing import IO

from natsort import natsorted, ns

from xvad_engine import s3
from xvad_engine.errors import InputError
from xvad_engine.limits import FILE_SIZE, UNPACKED_SIZE, ZIP_ENTRIES
from xvad_engine.observer import Observer

BLOCK_BYTES = 1 << 20
Listing = Iterator[tuple[Path, list[str]]]  # folders with their files' names, all in natural order
DAMAGED = (zipfile.BadZipFile, zlib.error, LZMAError, EOFError, OSError, ValueError)


def _is_remote(path: Path) -> bool:
    return path.parts[:1] == (s3.SCHEME,)


def _holder(path: Path) -> "Tree":
    return BucketTree() if _is_remote(path) else Tree()


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and (_is_remote(path) or path.is_file())


def zip_around(path: Path) -> Path | None:
    return next(filter(is_zip, (path, *path.parents)), None)


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


class Tree:
    """The files on disk."""

    def walk(self, top: Path, observer: Observer, above: tuple[Path, ...] = ()) -> Listing:
        if top.resolve() in above:  # a link back up the tree
            return
        try:
            with os.scandir(top) as listed:
                is_folder = {entry.name: entry.is_dir() for entry in listed if not _is_hidden(entry.name)}
        except OSError as error:
            cause = f"the folder can't be read ({error.strerror})"
            return observer.skip(InputError(top, cause, "Check its permissions"))
        observer.progress(0)
        names = natsorted(sorted(is_folder), alg=ns.IGNORECASE)
        yield top, [name for name in names if not is_folder[name]]
        for name in filter(is_folder.get, names):
            yield from self.walk(top / name, observer, (*above, top.resolve()))

    def files(self, folder: Path) -> list[str]:
        return next(self.walk(folder, Observer()), (folder, []))[1]

    def is_folder(self, path: Path) -> bool:
        return path.is_dir()

    def size(self, path: Path) -> int:
        return path.stat().st_size

    def open(self, path: Path, name: str) -> IO[bytes]:
        try:
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
                raise InputError(name, "this is not an ordinary file", "Save the recording as one first")
            FILE_SIZE.check(name, status.st_size)
            return path.open("rb")
        except OSError as error:
            cause = f"the file can't be opened ({error.strerror})"
            raise InputError(name, cause, "Check that it is there and readable") from None

    def blocks(self, path: Path, name: str) -> Iterator[bytes]:
        try:
            with self.open(path, name) as file:
                while block := file.read(BLOCK_BYTES):
                    yield block
        except DAMAGED:
            raise InputError(name, "the file can't be read to its end", "Copy it again") from None


class BucketTree(Tree):
    """Single objects, of which a zip is one."""

    def size(self, path: Path) -> int:
        with self.open(path, path.name) as file:
            return file.seek(0, os.SEEK_END)

    def open(self, path: Path, name: str) -> IO[bytes]:
        try:
            return s3.open_object(path.parts[1], "/".join(path.parts[2:]))
        except FileNotFoundError:
            raise InputError(name, "the file is not in the bucket", "Upload it again") from None


class ZipTree(Tree):
    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self._path, self._archive = path, archive

    @cached_property
    def _folders(self) -> dict[Path, dict[str, zipfile.ZipInfo]]:
        found: dict[str, dict[str, zipfile.ZipInfo]] = defaultdict(dict)
        for entry in self._archive.infolist():
            folder, _, name = entry.filename.replace("\\", "/").rpartition("/")
            if name and not _is_hidden(name):
                found[folder][name] = entry
        folders: dict[Path, dict[str, zipfile.ZipInfo]] = defaultdict(dict)
        for folder, entries in found.items():
            parts = PurePosixPath(folder.lstrip("/")).parts
            if not any(map(_is_hidden, parts)):  # which `..` is too
                folders[self._path.joinpath(*parts)] |= entries
        return dict(folders)

    def walk(self, top: Path, observer: Observer, above: tuple[Path, ...] = ()) -> Listing:
        for folder in natsorted(self._folders, key=lambda path: path.parts, alg=ns.IGNORECASE):
            if folder.is_relative_to(top):
                yield folder, self.files(folder)

    def files(self, folder: Path) -> list[str]:
        return natsorted(sorted(self._folders.get(folder, ())), alg=ns.IGNORECASE)

    def is_folder(self, path: Path) -> bool:
        return path.name not in self._folders.get(path.parent, ())

    def size(self, path: Path) -> int:
        return self._entry(path).file_size

    def open(self, path: Path, name: str) -> IO[bytes]:
        FILE_SIZE.check(name, self.size(path))
        try:
            return self._archive.open(self._entry(path))
        except NotImplementedError:
            cause = "the zip packs it in a way that can't be read here"
            raise InputError(name, cause, "Unpack it, and use the folder") from None

    def _entry(self, path: Path) -> zipfile.ZipInfo:
        if (entry := self._folders.get(path.parent, {}).get(path.name)) is None:
            raise InputError(path, "the zip holds no such file", "Check the path")
        return entry


@contextmanager
def open_zip(path: Path, name: str) -> Iterator[zipfile.ZipFile]:
    """Within the limits. An entry never gives more bytes than the zip's index says."""
    with _holder(path).open(path, name) as file:
        try:
            # The last record counts the entries, and reading millions of them would take minutes.
            if record := zipfile._EndRecData(file):  # type: ignore[attr-defined]
                ZIP_ENTRIES.check(name, record[zipfile._ECD_ENTRIES_TOTAL])  # type: ignore[attr-defined]
            archive = zipfile.ZipFile(file)
        except (*DAMAGED, NotImplementedError):
            raise InputError(name, "this is not a zip, or it is cut short", "Copy or pack it again") from None
        entries = archive.infolist()
        ZIP_ENTRIES.check(name, len(entries))
        UNPACKED_SIZE.check(name, sum(entry.file_size for entry in entries))
        if any(entry.flag_bits & 1 for entry in entries):
            raise InputError(name, "the zip is locked with a password", "Unpack it, and use the folder")
        yield archive


@contextmanager
def tree_of(path: Path, name: str = "") -> Iterator[Tree]:
    """The one that holds this path. `name` is what to call a zip."""
    if (outer := zip_around(path)) is None:
        yield _holder(path)
    else:
        with open_zip(outer, name or outer.name) as archive:
            yield ZipTree(outer, archive)
