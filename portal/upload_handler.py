"""Receiving the files of a form."""

from typing import Any

from django.core.files.uploadhandler import TemporaryFileUploadHandler


class AnyNameUploadHandler(TemporaryFileUploadHandler):
    """Writes each file to disk under a short name. Django's has the upload's suffix, however long."""

    def new_file(self, field_name: str, file_name: str, *args: Any, **options: Any) -> None:
        super().new_file(field_name, "upload", *args, **options)
        self.file_name = file_name
        self.file.name = file_name
