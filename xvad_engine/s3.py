"""An S3 object as a file to seek in, so that one frame of a long video costs no download of the rest."""

import io
import os
from functools import cache, lru_cache
from typing import IO, Any

SCHEME = "s3:"  # begins a path, as in s3:/bucket/key; those that users give are made absolute
BLOCK_BYTES = 2 << 20


class StoreError(Exception):
    """The store refused, or didn't answer. This is no `OSError`, which readers take for a damaged file."""


def config() -> Any:
    from botocore.config import Config

    return Config(connect_timeout=5, read_timeout=30, retries={"mode": "standard"})


@cache
def _client() -> Any:
    import boto3

    return boto3.Session().client("s3", config=config())


def open_object(bucket: str, key: str) -> IO[bytes]:
    return io.BufferedReader(_Object({"Bucket": bucket, "Key": key}))


class _Object(io.RawIOBase):
    def __init__(self, names: dict[str, str]) -> None:
        try:
            self._size: int = _client().head_object(**names)["ContentLength"]
        except Exception as error:
            if getattr(error, "response", None) and error.response["Error"]["Code"] == "404":  # type: ignore[attr-defined]
                raise FileNotFoundError(2, "No such object", names["Key"]) from None
            raise StoreError(error) from error

        @lru_cache(maxsize=4)  # a demuxer goes to and fro between index, picture and sound
        def block(number: int) -> bytes:
            span = f"bytes={number * BLOCK_BYTES}-{(number + 1) * BLOCK_BYTES - 1}"
            try:
                return _client().get_object(**names, Range=span)["Body"].read()
            except Exception as error:
                raise StoreError(error) from error

        self._block, self._place = block, 0

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if (place := offset + (0, self._place, self._size)[whence]) < 0:
            raise OSError(22, "Invalid argument")
        self._place = place
        return place

    def readinto(self, buffer: Any) -> int:
        if self._place >= self._size:
            return 0
        number, start = divmod(self._place, BLOCK_BYTES)
        part = memoryview(self._block(number))[start : start + len(buffer)]
        buffer[: len(part)] = part
        self._place += len(part)
        return len(part)
