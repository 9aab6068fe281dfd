"""A scratch folder for each process, which lasts for as long as the process holds its lock."""

import shutil
import uuid
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from filelock import BaseFileLock, FileLock, Timeout

_held: list[BaseFileLock] = []


def claim() -> Path:
    sweep()
    folder = settings.SCRATCH / uuid.uuid4().hex
    _held.append(FileLock(folder.with_suffix(".lock"), thread_local=False))
    _held[-1].acquire()
    folder.mkdir()
    settings.FILE_UPLOAD_TEMP_DIR = folder
    return folder


def sweep() -> None:
    """Remove those of processes that are gone, however they went."""
    for lock in settings.SCRATCH.glob("*.lock"):
        with suppress(Timeout, OSError), FileLock(lock, blocking=False):
            shutil.rmtree(lock.with_suffix(""), ignore_errors=True)
            lock.unlink()
