"""The one folder that holds an installation's files."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from xvad_engine.files import replacing


def open_data_folder() -> Path:
    folder = Path(os.environ.get("XVAD_DATA") or user_data_path("xvad", appauthor=False)).absolute()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    # The folder may be one that other people can read, so what is in it is closed to them too.
    for name in ("db", "media", "tmp", "uploads"):
        (folder / name).mkdir(mode=0o700, exist_ok=True)
    return folder


def keep_key(path: Path, new_key: str | None = None) -> str:
    """Return the key in a file. If there is no such file, store `new_key`, or a random one, there first."""
    if not path.exists():
        with FileLock(f"{path}.lock"):
            if not path.exists():
                with replacing(path) as scratch:
                    scratch.touch(mode=0o600)
                    scratch.write_text(new_key or secrets.token_urlsafe(50))
    return path.read_text()
