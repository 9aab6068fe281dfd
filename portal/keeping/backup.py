"""A whole installation as one zip: `manifest.json`, `encryption-key`, `rows/` and `media/`."""

import json
import shutil
import zipfile
from pathlib import Path

from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from portal.boot import require_known
from portal.encryption.keys import WrongKeyError
from portal.encryption.stored import checked_key
from portal.keeping import rows
from portal.storage import storage
from xvad_engine.errors import InputError
from xvad_engine.files import replacing
from xvad_engine.observer import Observer

FORMAT = 1
MANIFEST = "manifest.json"
KEY = "encryption-key"
VIDEO_DEPTH = 6  # teams/1/scenes/1/videos/x


def back_up(target: Path, observer: Observer) -> dict[str, int]:
    """How many rows each model has. Rows come first: every file is stored before a row names it."""
    if target.exists():
        raise InputError(target, "it is already there", "Choose a new name")
    if not (migrations := sorted(MigrationRecorder(connection).applied_migrations())):
        raise InputError("The database", "it holds no installation", "Check --data and DATABASE_URL")
    require_known(migrations, "The database")
    models = rows.carried(rows.models_at(migrations))
    scenes, videos, references = (
        models[f"scenes.{name}"].objects for name in ("scene", "video", "reference")
    )
    with replacing(target) as scratch:
        scratch.touch(0o600)
        with zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
            with rows.snapshot():
                counts = {label: model.objects.count() for label, model in models.items()}
                for label, model in models.items():
                    with archive.open(f"rows/{label}.jsonl", "w", force_zip64=True) as file:
                        file.writelines(rows.dump(model))
                _add_key(archive, observer)
                scene_ids = set(scenes.values_list("pk", flat=True))
                originals = {
                    video.pk: f"{video.folder}/original{video.suffix}" for video in videos.iterator()
                }
                in_place = {video.pk for video in videos.iterator() if getattr(video, "lies_at", "")}
                models_files = dict(references.values_list("pk", "file"))
                built = set(references.filter(frames__gt=0).values_list("pk", flat=True))

            copied = _copy(
                archive,
                {*(name.rpartition("/")[0] for name in originals.values()), *models_files.values()},
                observer,
            )
            # What was deleted for good meanwhile may have lost files, and isn't wanted back.
            gone = {
                name: sorted(set(ids) - set(manager.values_list("pk", flat=True)))
                for name, ids, manager in (
                    ("scenes", scene_ids, scenes),
                    ("videos", originals, videos),
                    ("references", models_files, references),
                )
            }
            needed = [originals[pk] for pk in originals.keys() - in_place - set(gone["videos"])]
            needed += (models_files[pk] for pk in built.difference(gone["references"]))
            for name in sorted(set(needed) - copied):
                observer.skip(
                    InputError(name, "this stored file is missing, so the backup lacks it", "Check the disk")
                )
            manifest = {"format": FORMAT, "made": timezone.now().isoformat(), "migrations": migrations}
            archive.writestr(MANIFEST, json.dumps(manifest | {"rows": counts, "gone": gone}, indent=1))
    return counts


def _add_key(archive: zipfile.ZipFile, observer: Observer) -> None:
    """Add the key, without which two-factor keys and webhook secrets would be useless on a new machine."""
    try:
        key = checked_key()
    except WrongKeyError as error:
        subject, cause, remedy = error.args
        observer.skip(InputError(subject, f"{cause}, so the backup lacks it", remedy))
    else:
        if key:
            archive.writestr(KEY, key)


def _copy(archive: zipfile.ZipFile, wanted: set[str], observer: Observer) -> set[str]:
    sizes = {n: size for n, size in storage.sizes("teams") if "/".join(n.split("/")[:VIDEO_DEPTH]) in wanted}
    copied, done, total = set(), 0, sum(sizes.values()) or 1
    for name, size in sizes.items():
        try:
            source = storage.open_large(name)
        except FileNotFoundError:
            continue
        with source, archive.open(zipfile.ZipInfo(f"media/{name}"), "w", force_zip64=True) as file:
            shutil.copyfileobj(source, file, 1 << 20)
        copied.add(name)
        observer.progress((done := done + size) / total)
    return copied
