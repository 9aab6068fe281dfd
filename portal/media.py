"""Sending a file: a stored one, whole or by range, or text as it is made. Callers have checked access."""

import os
from collections.abc import Callable, Iterable
from typing import IO

from django.http import (
    FileResponse,
    Http404,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    StreamingHttpResponse,
)
from django.utils.http import content_disposition_header
from werkzeug.http import parse_range_header

from portal.storage import storage

# A paused player stops reading. Short answers keep it from holding a server thread; it asks again for more.
MAX_RANGE_BYTES = 4 << 20


def send_file(
    request: HttpRequest, name: str, content_type: str, *, download_as: str = ""
) -> HttpResponseBase:
    return send(request, lambda: storage.open_large(name), content_type, download_as=download_as)


def send(
    request: HttpRequest, open_file: Callable[[], IO[bytes]], content_type: str, *, download_as: str = ""
) -> HttpResponseBase:
    try:
        file = open_file()
    except FileNotFoundError:
        raise Http404 from None

    response: HttpResponseBase
    wanted = parse_range_header(request.headers.get("Range"))
    if wanted is None or wanted.units != "bytes" or len(wanted.ranges) != 1 or download_as:
        response = FileResponse(
            file, content_type=content_type, as_attachment=bool(download_as), filename=download_as
        )
    else:
        with file:
            size = file.seek(0, os.SEEK_END)
            start, stop = wanted.ranges[0]
            start = max(0, size + start) if start < 0 else start
            stop = min(stop or size, size, start + MAX_RANGE_BYTES)
            if start >= size:
                return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
            file.seek(start)
            response = HttpResponse(file.read(stop - start), content_type=content_type, status=206)
            response["Content-Range"] = f"bytes {start}-{stop - 1}/{size}"
    if not download_as:
        response["Accept-Ranges"] = "bytes"
    response["Cache-Control"] = "private, max-age=600"
    return response


def download(text: Iterable[str], name: str) -> StreamingHttpResponse:
    kind = "text/csv" if name.endswith(".csv") else "application/json"
    headers = {"Content-Disposition": content_disposition_header(True, name), "Cache-Control": "private"}
    return StreamingHttpResponse(text, content_type=f"{kind}; charset=utf-8", headers=headers)
