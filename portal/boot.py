"""Bringing Django up in a process of ours."""

import gc
import os
from collections.abc import Iterable

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from filelock import FileLock

from xvad_engine.errors import InputError

MIGRATION_LOCK = int.from_bytes(b"xvad")


def start_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "portal.settings"
    gc.set_threshold(50_000)  # at the default, a long page stops for a fifth of a second to look for cycles
    django.setup()


def require_known(migrations: Iterable[tuple[str, str]], subject: str) -> None:
    if set(migrations) - MigrationLoader(None).graph.nodes.keys():
        raise InputError(subject, "a later release of X-VAD has written it", "Upgrade this one")


def migrate() -> None:
    """Safe when several commands start at once, on one machine or many."""
    with FileLock(settings.DATA / "db" / "migrate.lock"):
        try:
            if connection.vendor == "postgresql":
                connection.cursor().execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
            executor = MigrationExecutor(connection)
            require_known(executor.loader.applied_migrations, "The database")
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", verbosity=0, interactive=False)
        finally:
            connection.close()  # releases the advisory lock
