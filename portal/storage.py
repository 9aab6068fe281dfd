"""Stored files. Everything goes through Django's storage API."""

import uuid
from contextlib import suppress
from pathlib import Path
from typing import IO

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage


class ReplacingStorage(FileSystemStorage):
    """Saving a name replaces its file in one step, as an object store does."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: File) -> str:
        scratch = f"{name}.{uuid.uuid4().hex}.part"
        try:
            super()._save(scratch, content)  # type: ignore[misc]
            Path(self.path(scratch)).replace(self.path(name))
        finally:
            self.delete(scratch)
        return name


def open_stored(name: str) -> IO[bytes]:
    return default_storage.open(name, "rb")


def delete_folder(folder: str) -> None:
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        for name in files:
            default_storage.delete(f"{folder}/{name}")
        for name in folders:
            delete_folder(f"{folder}/{name}")
        default_storage.delete(folder)
