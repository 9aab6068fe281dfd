"""A backup, into an installation that has nothing to lose."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from portal.boot import migrate, require_known
from portal.encryption import stored
from portal.encryption.keys import WrongKeyError
from portal.keeping import bin, rows
from portal.keeping.backup import FORMAT, KEY, MANIFEST
from portal.scenes.models import Reference, Scene, Video
from portal.storage import storage
from portal.teach.drafts import discard
from xvad_engine.errors import InputError
from xvad_engine.observer import Observer


def restore(source: Path, observer: Observer) -> dict[str, int]:
    """How many rows each model has. One that fails leaves no rows, and can be run again."""
    try:
        with zipfile.ZipFile(source) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            migrations = [(app, name) for app, name in manifest["migrations"]]
            require_known(migrations if manifest["format"] <= FORMAT else [("", "")], str(source))
            _clear_database()
            _copy_files(archive, observer)
            _load_rows(archive, migrations)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, json.JSONDecodeError):
        raise InputError(
            source, "this is no backup, or it is damaged", "Use a file from `xvad backup`"
        ) from None
    migrate()
    _settle(manifest["gone"])
    try:
        stored.checked_key()
    except WrongKeyError as error:  # the backup was made on a machine that lacked the key
        observer.skip(error)
    return manifest["rows"]


def _clear_database() -> None:
    """Starting the portal once makes tables, which may be newer than the backup's."""
    recorder = MigrationRecorder(connection)
    if not (applied := recorder.applied_migrations()):
        return
    require_known(applied, "The database")
    apps = rows.models_at(applied)
    models: dict[str, Any] = {model._meta.label_lower: model for model in apps.get_models()}
    if any(models[label].objects.exists() for label in ("teams.user", "scenes.scene") if label in models):
        remedy = "Restore into an empty data folder, and an empty database"
        raise InputError("This installation", "it already has accounts or scenes", remedy)
    with connection.schema_editor() as editor:
        for model in (*models.values(), recorder.Migration):
            editor.delete_model(model)


def _copy_files(archive: zipfile.ZipFile, observer: Observer) -> None:
    entries = [entry for entry in archive.infolist() if entry.filename.startswith("media/teams/")]
    done, total = 0, sum(entry.file_size for entry in entries) or 1
    for entry in entries:
        with archive.open(entry) as content:
            file = File(content)
            file.size = entry.file_size
            storage.save(entry.filename.removeprefix("media/"), file)
        observer.progress((done := done + entry.file_size) / total)


def _load_rows(archive: zipfile.ZipFile, migrations: list[rows.Migration]) -> None:
    latest = dict(sorted(migrations))  # each app's are numbered
    MigrationExecutor(connection).migrate(list(latest.items()))
    models = rows.carried(rows.models_at(migrations))
    with transaction.atomic():
        for label, model in models.items():
            with archive.open(f"rows/{label}.jsonl") as lines:
                rows.load(model, lines)
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            connection.cursor().execute(statement)
        if KEY in archive.namelist():
            stored.adopt(archive.read(KEY).decode())


def _settle(gone: dict[str, Any]) -> None:
    for draft in Reference.objects.filter(pk__in=gone["references"]):
        discard(draft)
    for video in Video.everything.filter(pk__in=gone["videos"]):
        bin.purge(video)
    for scene in Scene.everything.filter(pk__in=gone["scenes"]):
        bin.purge(scene)
    Video.everything.update(stored_bytes=None)
    connection.cursor().execute("ANALYZE")
