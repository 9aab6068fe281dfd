"""Noticing new and changed files. Nothing in a watched folder is ever written to."""

import logging
import os
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from fnmatch import fnmatchcase
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from portal.clock.names import read_name
from portal.clock.reading import zone_of
from portal.clock.zones import instants
from portal.scenes.models import Scene, StartSource, changing
from portal.scenes.originals import encode_path, stamp
from portal.scenes.sequence import USUAL_SECONDS, dated
from portal.watch.models import Arrival, Folder, Stage
from xvad_engine.errors import printable
from xvad_engine.video.suffixes import VIDEO_SUFFIXES

REST, LONGEST_REST_SECONDS = 50, 60  # times as long as a look took, before the next
NOTED_EVERY = timedelta(seconds=30)
# The fields that begin afresh when a file changes.
RENEWED = "folder", "size", "written_at", "starts_at", "stage", "steady_since", "due_at", "error", "attempts"
NOT_FOOTAGE = (
    ".",
    "@",
    "#",
    "$",
    "lost+found",
    "System Volume Information",
)  # a file server's own, as they begin

logger = logging.getLogger(__name__)

_next_look: dict[int, float] = {}


def look_at_all() -> None:
    for folder in Folder.objects.filter(scene__binned_at=None).select_related("scene"):
        if (began := time.monotonic()) >= _next_look.get(folder.pk, 0):
            try:
                look(folder)
            except Exception as error:
                logger.exception("%s could not be looked at", folder)
                _note_error(folder, f"X-VAD failed on it ({type(error).__name__}). See the worker's log.")
            _next_look[folder.pk] = time.monotonic() + min(
                REST * (time.monotonic() - began), LONGEST_REST_SECONDS
            )


def look(folder: Folder) -> None:
    faults, row, now = list[OSError](), Folder.objects.filter(pk=folder.pk), timezone.now()
    rows = Arrival.objects.filter(scene=folder.scene_id).values_list(
        "path", "size", "written_at", "folder", "stage"
    )
    # One that another watch of the scene gave up on is this one's to try.
    known = {path: (size, written) for path, size, written, own, stage in rows if own or stage == Stage.TAKEN}
    changed = []
    for path, name in videos_in(folder, faults):
        if (seen := stamp(path)) and seen != known.get(key := encode_path(path)):
            changed.append(_arrival(folder, key, printable(name)[-255:], *seen))
    if changed:
        with changing(folder.scene_id):
            Arrival.objects.bulk_create(
                changed if row.exists() else [],
                500,
                update_conflicts=True,
                unique_fields=["scene", "path"],
                update_fields=RENEWED,
            )
    if faults:
        _note_error(folder, _without_path(folder, faults[0]))
    elif now - folder.looked_at > NOTED_EVERY:
        row.update(looked_at=now, error="")


def _without_path(folder: Folder, fault: OSError) -> str:
    """Return words that any member may read, which name only what is within the folder."""
    within = Path(fault.filename or folder.root).relative_to(folder.root)
    subject = f"The subfolder {within.as_posix()}" if within.parts else "The folder"
    return printable(f"{subject} can't be read: {fault.strerror}. Check its mount and permissions.")


def _note_error(folder: Folder, text: str) -> None:
    Folder.objects.filter(pk=folder.pk).exclude(error=text).update(error=text)


def videos_in(folder: Folder, faults: list[OSError]) -> Iterator[tuple[Path, str]]:
    """Each with its path within the folder."""
    match, top = folder.match.casefold(), folder.root
    for parent, folders, files in os.walk(top, onerror=faults.append):
        here = Path(parent)
        folders[:] = [
            f
            for f in folders
            if not f.startswith(NOT_FOOTAGE) and (here / f).resolve() != settings.DATA.resolve()
        ]
        within = "" if here == top else f"{here.relative_to(top).as_posix()}/"
        for file in files:
            is_video = file[file.rfind(".") :].lower() in VIDEO_SUFFIXES and not file.startswith(".")
            if is_video and any(fnmatchcase(name.casefold(), match) for name in (file, within + file)):
                yield here / file, within + file


def _arrival(folder: Folder, path: str, name: str, size: int, written: datetime) -> Arrival:
    now = timezone.now()
    return Arrival(
        scene=folder.scene,
        folder=folder,
        path=path,
        name=name,
        size=size,
        written_at=written,
        starts_at=likely_start(folder.scene, name, written),
        steady_since=now,
        due_at=now + timedelta(seconds=folder.settle_seconds),
    )


def likely_start(scene: Scene, name: str, written: datetime) -> datetime | None:
    """Good enough to take files in order, and to show where one is awaited. It is no video's start."""
    wall = read_name(scene.name_pattern, name) if scene.name_pattern else None
    found = instants(wall, zone_of(scene, StartSource.NAME)) if wall else []
    if not found[1:]:
        return next(iter(found), None)
    # The first hour's file is closed as the second begins, so its time of writing is often just after that.
    usual = dated(scene.pk).values_list("duration", flat=True).last() or USUAL_SECONDS
    return found[written > found[1] + timedelta(seconds=usual / 2)]


def read_names_again(scene: Scene) -> None:
    arrivals = list(scene.arrivals.all())
    for arrival in arrivals:
        arrival.starts_at = likely_start(scene, arrival.name, arrival.written_at)
    Arrival.objects.bulk_update(arrivals, ["starts_at"], batch_size=200)
