"""A result as files: its scores, and every cell's."""

import json
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile
from typing import IO

from django.conf import settings
from django.http import FileResponse, HttpResponseBase

from portal.clock.zones import iso
from portal.media import download
from portal.scenes.models import Result
from portal.scenes.stored import trace_of
from portal.storage import open_stored
from portal.teams import audit
from portal.teams.models import User
from xvad_engine.errors import InputError
from xvad_engine.results.cells import write_cells


def export_result(result: Result, form: str, user: User) -> HttpResponseBase:
    """`form` is `csv`, `json` or `npz`."""
    if result.partial or (
        not result.chunks and form == "npz"
    ):  # a file that stops early would pass for a whole one
        raise InputError(result.video.name, "only part of it has been scored", "Let scoring finish")
    audit.exported(user, result.video.scene, f"the scores of {result.video}, as {form.upper()}")
    name, trace = f"{result.video.stem}.{form}", trace_of(result)
    if form == "csv":
        return download(trace.csv(), name)
    if form == "json":
        columns = {"frames": trace.timeline["frame"], "times": trace.timeline["time"], "scores": trace.scores}
        lists = {key: column[1:].tolist() for key, column in columns.items()}
        facts = {
            "threshold": trace.threshold,
            "threshold_changes": trace.changes,
            "started_at": iso(result.video.local()),
        }
        return download([json.dumps(facts | lists)], name)

    shaping, chunks = result.reference.feature_settings, range(result.chunks)
    file = TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR)  # noqa: SIM115 (the response closes it)
    write_cells(
        file,
        shaping,
        lambda: _opened(result.video.features_file(shaping.key, chunk) for chunk in chunks),
        lambda: _opened(map(result.maps_file, chunks)),
    )
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=name, headers={"Cache-Control": "private"})


def _opened(names: Iterable[str]) -> Iterator[IO[bytes]]:
    for name in names:
        with open_stored(name) as file:
            yield file
