"""Stored files in an S3 bucket. boto3 takes the server and the keys from its usual variables."""

import base64
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from boto3.exceptions import Boto3Error
from botocore.awsrequest import AWSRequest
from botocore.exceptions import BotoCoreError, ClientError
from django.conf import settings
from django.core.files import File
from storages.backends.s3 import S3Storage

from xvad_engine import s3
from xvad_engine.parallel import batched

KEYS_PER_DELETE = 1000  # the most that S3 takes


@contextmanager
def _store_errors() -> Iterator[None]:
    """Raise a `StoreError` for whatever boto3 raises."""
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError) as error:
        raise s3.StoreError(error) from error


def _add_content_md5(request: AWSRequest, **_: object) -> None:
    """boto3 sends only a newer checksum, and many stores refuse a batch delete without this one."""
    digest = hashlib.md5(request.body, usedforsecurity=False).digest()
    del request.headers["Content-MD5"]  # setting a header adds one more, and does not replace
    request.headers["Content-MD5"] = base64.b64encode(digest).decode()


class BucketStorage(S3Storage):
    """With `DiskStorage`'s methods."""

    def __init__(self) -> None:
        super().__init__(bucket_name=settings.BUCKET, client_config=s3.config())

    @property
    def _client(self) -> Any:
        return self.connection.meta.client

    def _save(self, name: str, content: File) -> str:
        with _store_errors():
            return super()._save(name, content)

    def address(self, name: str) -> str:
        return f"{s3.SCHEME}/{self.bucket_name}/{name}"

    def open_large(self, name: str) -> IO[bytes]:
        return s3.open_object(self.bucket_name, name)

    def sizes(self, folder: str) -> Iterator[tuple[str, int]]:
        pages = self._client.get_paginator("list_objects_v2").paginate(
            Bucket=self.bucket_name, Prefix=f"{folder}/"
        )
        return ((each["Key"], each["Size"]) for page in pages for each in page.get("Contents", ()))

    def remove(self, name: str) -> None:
        """Remove a file or a whole folder. If the store keeps some of it, remove the rest and then raise."""
        self._client.meta.events.register("before-sign.s3.DeleteObjects", _add_content_md5, unique_id="md5")
        refused = []
        with _store_errors():
            for keys in batched([name, *dict(self.sizes(name))], KEYS_PER_DELETE):
                asked = {"Objects": [{"Key": key} for key in keys], "Quiet": True}
                answer = self._client.delete_objects(Bucket=self.bucket_name, Delete=asked)
                refused += answer.get("Errors", [])
        if refused:
            raise s3.StoreError(f"{refused[0]['Key']} was not removed: {refused[0].get('Message')}")

    def sweep(self) -> None:
        """The bucket's own lifecycle rule removes unfinished writes."""
