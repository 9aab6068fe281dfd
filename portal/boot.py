"""Bringing Django up in a process of ours."""

import gc
import os

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

MIGRATION_LOCK = int.from_bytes(b"xvad")


def start_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "portal.settings"
    gc.set_threshold(50_000)  # at the default, a long page stops for a fifth of a second to look for cycles
    django.setup()


def migrate() -> None:
    """Safe when several commands start at once, on one machine or many."""
    with FileLock(settings.DATA / "db" / "migrate.lock"):
        try:
            if connection.vendor == "postgresql":
                connection.cursor().execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", verbosity=0, interactive=False)
        finally:
            connection.close()  # releases the advisory lock
