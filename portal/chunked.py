"""Requests with chunked bodies, which Django would take for empty ones."""

import io
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings

STREAMED = "application/offset+octet-stream", "multipart/form-data"  # files, which must not be held in memory


def reading_chunked_bodies(application: WSGIApplication) -> WSGIApplication:
    """Wrap the application, so that it is given the length of any body that is not a file."""

    def wrapper(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        is_chunked = "HTTP_TRANSFER_ENCODING" in environ and not environ.get("CONTENT_LENGTH")
        if is_chunked and not environ.get("CONTENT_TYPE", "").startswith(STREAMED):
            body = environ["wsgi.input"].read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)  # Django refuses that
            environ["wsgi.input"] = io.BytesIO(body)
            environ["CONTENT_LENGTH"] = str(len(body))
        return application(environ, start_response)

    return wrapper
