"""A database's rows as lines of JSON, in the shape that its own migrations gave them."""

import base64
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.apps.registry import Apps
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from xvad_engine.parallel import batched

BATCH = 1000
# Django makes the first two itself. The rest belong to the machines, or to browsers that are signed in.
LEFT_OUT = "auth.", "contenttypes.", "sessions.", "jobs.worker", "keeping.stray", "uploads."

Migration = tuple[str, str]


def models_at(migrations: Iterable[Migration]) -> Apps:
    return MigrationLoader(None).project_state(list(migrations)).apps


def carried(apps: Apps) -> dict[str, Any]:
    every = {model._meta.label_lower: model for model in apps.get_models(include_auto_created=True)}
    return {label: model for label, model in every.items() if not label.startswith(LEFT_OUT)}


@contextmanager
def snapshot() -> Iterator[None]:
    """Reads in here see one moment, and hold up no writer."""
    strict = "ISOLATION LEVEL REPEATABLE READ READ ONLY" if connection.vendor == "postgresql" else "DEFERRED"
    connection.cursor().execute(f"BEGIN {strict}")
    try:
        yield
    finally:
        connection.cursor().execute("ROLLBACK")


def dump(model: Any) -> Iterator[bytes]:
    def plain(value: object) -> str:
        return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)

    for row in model._base_manager.order_by("pk").values().iterator(BATCH):
        yield json.dumps(row, default=plain).encode() + b"\n"


def load(model: Any, lines: Iterable[bytes]) -> None:
    """`model` must be from `models_at`, as its fields are changed to keep the times that they are given."""
    fields = {field.attname: field for field in model._meta.concrete_fields}
    for field in fields.values():
        field.auto_now = field.auto_now_add = False
    rows = (model(**{k: fields[k].to_python(v) for k, v in json.loads(line).items()}) for line in lines)
    for batch in batched(rows, BATCH):
        model._base_manager.bulk_create(batch)
