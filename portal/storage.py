"""Stored files, on a disk or in a bucket. Everything goes through Django's storage API, and a little more."""

import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage

from xvad_engine.limits import require_room

PARTS = ".parts"
ABANDONED_SECONDS = 30


class DiskStorage(FileSystemStorage):
    """Saving a name replaces its file in one step, as an object store does."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: File) -> str:
        part, target = f"{PARTS}/{uuid.uuid4().hex}", Path(self.path(name))
        if not hasattr(content, "temporary_file_path"):
            require_room(self.path(""), name, content.size)
        try:
            super()._save(part, content)  # type: ignore[misc]
            with Path(self.path(part)).open("rb+") as file:
                os.fsync(file.fileno())  # or a power cut could leave its row with an empty file
            target.parent.mkdir(parents=True, exist_ok=True)
            Path(self.path(part)).replace(target)
        finally:
            self.delete(part)
        return name

    def address(self, name: str) -> str:
        """For a decoder."""
        return self.path(name)

    def open_large(self, name: str) -> IO[bytes]:
        return Path(self.path(name)).open("rb")

    def sizes(self, folder: str) -> Iterator[tuple[str, int]]:
        """Each file in and below it."""
        for parent, _, files in os.walk(self.path(folder)):
            for path in map(Path(parent).joinpath, files):
                with suppress(FileNotFoundError):
                    yield path.relative_to(self.location).as_posix(), path.stat().st_size

    def remove(self, name: str) -> None:
        """Remove a file or a whole folder. If some of it can't be removed, remove the rest and then raise."""
        path = Path(self.path(name))
        with suppress(FileNotFoundError):
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
                shutil.rmtree(path)  # which says why anything is left
            else:
                path.unlink()

    def sweep(self) -> None:
        for part in Path(self.path(PARTS)).glob("*"):
            with suppress(FileNotFoundError):
                if time.time() - part.stat().st_ctime > ABANDONED_SECONDS:
                    part.unlink()


storage = cast("DiskStorage", default_storage)  # `BucketStorage` has the same methods


def open_stored(name: str) -> IO[bytes]:
    return storage.open(name, "rb")
