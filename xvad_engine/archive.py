"""The one container for everything we store: an `.npz` of arrays, with a JSON header and a version."""

import json
import zipfile
import zlib
from collections.abc import Collection, Mapping
from tokenize import TokenError
from typing import IO, Any

import numpy as np

FORMAT_VERSION = 1

# What reading a cut-off, altered or foreign file can raise in zipfile, NumPy and json.
UNREADABLE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    KeyError,
    TypeError,
    ValueError,
    RuntimeError,
    SyntaxError,
    TokenError,
)


class NewerFormatError(Exception):
    """The file comes from a later release."""


def write_archive(
    file: IO[bytes],
    kind: str,
    arrays: Mapping[str, np.ndarray],
    meta: object = None,
    *,
    compress: bool = False,
) -> None:
    header = json.dumps({"kind": kind, "version": FORMAT_VERSION, "meta": meta}).encode()
    save = np.savez_compressed if compress else np.savez
    save(file, allow_pickle=False, header=np.frombuffer(header, np.uint8), **arrays)


def read_archive(file: IO[bytes], kind: str, only: Collection[str] = ()) -> tuple[dict[str, np.ndarray], Any]:
    with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        header = json.loads(bytes(archive["header"]))
        if header["kind"] != kind:
            raise ValueError(f"not a {kind} file")
        if header["version"] > FORMAT_VERSION:
            raise NewerFormatError
        return {name: archive[name] for name in only or archive.files if name != "header"}, header["meta"]
