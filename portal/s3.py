"""Stored files in an S3 bucket. boto3 takes the server and the keys from its usual variables."""

from collections.abc import Iterator
from typing import IO, Any

from django.conf import settings
from storages.backends.s3 import S3Storage

from xvad_engine import s3
from xvad_engine.parallel import batched


class BucketStorage(S3Storage):
    """With `DiskStorage`'s methods."""

    def __init__(self) -> None:
        super().__init__(bucket_name=settings.BUCKET, client_config=s3.config())

    @property
    def _client(self) -> Any:
        return self.connection.meta.client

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
        for batch in batched([name, *dict(self.sizes(name))], 1000):
            asked = {"Objects": [{"Key": key} for key in batch], "Quiet": True}
            for refused in self._client.delete_objects(Bucket=self.bucket_name, Delete=asked).get(
                "Errors", ()
            ):
                raise s3.StoreError(f"{refused['Key']} was not removed: {refused['Message']}")

    def sweep(self) -> None:
        """The bucket's own lifecycle rule removes unfinished writes."""
