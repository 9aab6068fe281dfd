"""Taking in a file's bytes, and making videos of it once it is whole."""

import shutil
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import PurePath

from django.conf import settings
from django.utils import timezone
from filelock import FileLock, Timeout

from portal.jobs.requests import request_scan
from portal.keeping.bin import purge
from portal.scenes import manage
from portal.scenes.adding import Added, add_upload
from portal.scenes.models import Purpose
from portal.text import NAME_LIMIT
from portal.uploads.models import KEPT_FOR, Stage, Upload
from xvad_engine.apart import KilledError
from xvad_engine.errors import InputError, NoRateError
from xvad_engine.limits import FILE_SIZE, check_rate, require_room

BLOCK_BYTES = 1 << 20
NOTES_SHOWN = 5
ORPHAN_SECONDS = 30


class OvertakenError(Exception):
    """The upload is no longer where this request took it to be."""


class TooLongError(Exception):
    """The request holds more bytes than the upload still lacks."""


def begin(upload: Upload) -> None:
    """Save a new upload, or refuse it now if it could only be refused later."""
    check_rate(upload.name, upload.fps)
    if not upload.length:
        raise InputError(upload.name, "the file is empty", "Copy or export it again")
    FILE_SIZE.check(upload.name, upload.length)
    require_room(settings.UPLOADS, upload.name, upload.length)
    upload.save()


def append(upload: Upload, offset: int, read: Callable[[int], bytes]) -> None:
    """The lock is never held while reading: a dropped connection may stay silent for long after its retry."""
    if offset != upload.offset:
        raise OvertakenError
    require_room(settings.UPLOADS, upload.name, upload.length - offset)
    Upload.objects.filter(pk=upload.pk).update(touched_at=timezone.now())
    while block := _next_block(read, upload.length - offset):
        with _lock(upload):
            if offset != upload.offset or not (offset or _is_open(upload)):
                raise OvertakenError
            upload.folder.mkdir(exist_ok=True)
            with upload.path.open("ab") as file:
                offset += file.write(block)


def finish(upload: Upload, fps: float | None = None) -> None:
    """If it is whole, and no other request is seeing to it. `fps` is for footage that has no rate."""
    check_rate(upload.name, fps)
    awaited = (Stage.RECEIVING, Stage.NEEDS_RATE) if fps else (Stage.RECEIVING,)
    with suppress(Timeout, Upload.DoesNotExist), _lock(upload).acquire(timeout=0.5):
        upload.refresh_from_db()
        if upload.stage not in awaited or upload.offset < upload.length:
            return
        try:
            added = _add(upload, fps)
        except KilledError:  # it stays whole, and the next look at it tries again
            return
        except InputError as error:
            upload.stage = Stage.NEEDS_RATE if isinstance(error, NoRateError) else Stage.REFUSED
            upload.detail = str(error)
        else:
            more = (
                [f"There are {len(added.notes) - NOTES_SHOWN} more such notes."]
                if added.notes[NOTES_SHOWN:]
                else []
            )
            upload.stage, upload.detail = Stage.DONE, " ".join(added.notes[:NOTES_SHOWN] + more)
            upload.videos = [video.pk for video in added.videos]
        upload.save(update_fields=["stage", "detail", "videos", "scene"])
        if upload.stage != Stage.NEEDS_RATE:
            shutil.rmtree(upload.folder, ignore_errors=True)


def discard(upload: Upload) -> None:
    with _lock(upload):
        Upload.objects.filter(pk=upload.pk).delete()
        shutil.rmtree(upload.folder, ignore_errors=True)


def sweep() -> None:
    """Forget uploads that have expired, and remove files that no upload needs."""
    Upload.objects.filter(touched_at__lt=timezone.now() - KEPT_FOR).delete()
    unfinished = Upload.objects.filter(stage__in=(Stage.RECEIVING, Stage.NEEDS_RATE))
    needed = {token.hex for token in unfinished.values_list("token", flat=True)}
    for path in settings.UPLOADS.iterdir():
        with suppress(FileNotFoundError):
            if path.stem not in needed and time.time() - path.stat().st_mtime > ORPHAN_SECONDS:
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def _next_block(read: Callable[[int], bytes], lacking: int) -> bytes:
    """Look past the last byte before handing it over, since a file that is whole becomes a video."""
    block = read(min(BLOCK_BYTES, lacking)) if lacking else b""
    if len(block) == lacking and read(1):
        raise TooLongError
    return block


def _lock(upload: Upload) -> FileLock:
    return FileLock(upload.folder.with_suffix(".lock"))


def _is_open(upload: Upload) -> bool:
    return Upload.objects.filter(pk=upload.pk, stage=Stage.RECEIVING).exists()


def _add(upload: Upload, spare_fps: float | None) -> Added:
    given = upload.user, upload.path, upload.name, Purpose(upload.purpose), upload.fps, spare_fps
    if upload.scene:
        return add_upload(upload.scene, *given)
    name = PurePath(upload.name).stem[:NAME_LIMIT].strip() or "Clip"
    scene = manage.create_scene(upload.team, upload.user, name)
    with ExitStack() as undo:
        undo.callback(purge, scene)
        added = add_upload(scene, *given)
        undo.pop_all()
    upload.scene = scene
    request_scan(scene, upload.user)
    return added
