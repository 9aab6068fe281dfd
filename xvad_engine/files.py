"""Writing files: whole or not at all, and under names that a file system accepts."""

import hashlib
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

NAME_BYTES = 255  # the longest name of a file or a folder, on Linux; macOS and Windows allow at least this
HASH_DIGITS = 8


def fitting_stem(stem: str, suffix: str) -> str:
    """Return the stem, shortened if it leaves no room for the suffix. A hash keeps shortened stems apart."""
    whole = stem.encode()
    room = NAME_BYTES - len(suffix.encode())
    if len(whole) <= room:
        return stem
    mark = "~" + hashlib.sha256(whole).hexdigest()[:HASH_DIGITS]
    return whole[: room - len(mark)].decode(errors="ignore") + mark


def fitting_name(stem: str, suffix: str) -> str:
    return fitting_stem(stem, suffix) + suffix


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a scratch path to write, and move it over `path` if all went well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
