"""Files and rows can't change in one transaction, so a row names each file that may lack an owner."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from portal.keeping.models import Stray
from portal.storage import storage

PATIENCE_SECONDS, SLOWEST = 30, 1e6  # and bytes a second, for a file to be written


@contextmanager
def unclaimed(name: str, size: int = 0) -> Iterator[Callable[[], None]]:
    """Write the file in here, and call what this gives in the transaction that saves its owner."""
    due = Now() + timedelta(seconds=PATIENCE_SECONDS + size / SLOWEST)
    row, claimed = Stray.objects.filter(pk=Stray.objects.create(name=name, due=due).pk), []

    def claim() -> None:
        if not row.filter(due__isnull=False).delete()[0]:
            raise TimeoutError(f"{name} took so long to store that it was given up")
        claimed.append(True)

    try:
        yield claim
    finally:
        if not claimed:
            row.update(due=None)
            storage.remove(name)
            row.delete()


def doom(*names: str) -> None:
    """Remove these once the transaction has committed, or later if that fails."""
    rows = Stray.objects.bulk_create(Stray(name=name) for name in names)
    transaction.on_commit(lambda: _remove(Stray.objects.filter(pk__in=[row.pk for row in rows])), robust=True)


def sweep() -> None:
    if (overdue := Stray.objects.filter(due__lt=Now())).exists():
        overdue.update(due=None)
    _remove(Stray.objects.filter(due=None))


def _remove(strays: QuerySet[Stray]) -> None:
    for stray in strays:
        storage.remove(stray.name)
        stray.delete()
