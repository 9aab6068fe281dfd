"""A video's original: in our storage, or left where it lies in a watched folder."""

import os
from datetime import UTC, datetime
from pathlib import Path
from typing import IO
from urllib.parse import quote, unquote_to_bytes

from portal.scenes.models import Video
from portal.storage import storage
from xvad_engine.errors import InputError

GONE = (
    "its file is no longer in the watched folder as it was",
    "Put it back, or check that the folder is mounted",
)


def encode_path(path: Path) -> str:
    """As text that a database can hold, whatever bytes the name has."""
    return quote(os.fsencode(path), "/ ")


def decode_path(text: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(text)))


def stamp(path: Path) -> tuple[int, datetime] | None:
    """Its size, and when it was last written; None if it isn't there."""
    try:
        status = path.stat()
        return status.st_size, datetime.fromtimestamp(status.st_mtime, UTC)
    except (OSError, ValueError, OverflowError):
        return None


def absence(video: Video) -> InputError | None:
    """Recorders delete their old files, and some write new ones over them."""
    if video.lies_at and stamp(decode_path(video.lies_at)) != (video.size, video.written_at):
        return InputError(video.name, *GONE)
    return None


def address_of(video: Video) -> str:
    """For a decoder."""
    if error := absence(video):
        raise error
    return str(decode_path(video.lies_at)) if video.lies_at else storage.address(video.file)


def open_original(video: Video) -> IO[bytes]:
    if absence(video):
        raise FileNotFoundError(video.name)
    return decode_path(video.lies_at).open("rb") if video.lies_at else storage.open_large(video.file)
