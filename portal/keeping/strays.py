"""Files and rows can't change in one transaction, so a row names each file that may lack an owner."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from portal.keeping.models import Stray
from portal.storage import storage
from portal.teams.models import Team

PATIENCE_SECONDS, SLOWEST = 30, 1e6  # and bytes a second, for a file to be written
RETRY_AFTER = timedelta(minutes=1)  # a removal that failed

logger = logging.getLogger(__name__)


@contextmanager
def unclaimed(name: str, size: int = 0) -> Iterator[Callable[[], None]]:
    """Write the file in here, and call what this gives in the transaction that saves its owner."""
    due = Now() + timedelta(seconds=PATIENCE_SECONDS + size / SLOWEST)
    stray = Stray.objects.create(name=name, due=due)
    row = Stray.objects.filter(pk=stray.pk)
    claimed = []

    def claim() -> None:
        if not row.filter(due__isnull=False).delete()[0]:
            raise TimeoutError(f"{name} took so long to store that it was given up")
        claimed.append(True)

    try:
        yield claim
    finally:
        if not claimed:
            row.update(due=None)
            _remove(stray)


def doom(*names: str) -> None:
    """Remove these once the transaction has committed, or later if that fails."""
    strays = Stray.objects.bulk_create(Stray(name=name) for name in names)

    def remove_all() -> None:
        for stray in strays:
            _remove(stray)

    transaction.on_commit(remove_all, robust=True)


def sweep() -> None:
    """Remove what can no longer be claimed, and try again what could not be removed a while ago."""
    if (overdue := Stray.objects.filter(due__lt=Now())).exists():
        overdue.update(due=None)
    is_ready = Q(failed_at=None) | Q(failed_at__lt=timezone.now() - RETRY_AFTER)
    for stray in Stray.objects.filter(is_ready, due=None):
        _remove(stray)


def failed_removals(team: Team | None = None) -> QuerySet[Stray]:
    """Return the files and folders that should be gone and could not be removed: a team's, or all."""
    failed = Stray.objects.exclude(failed_at=None).order_by("pk")
    return failed.filter(name__startswith=f"teams/{team.pk}/") if team else failed


def _remove(stray: Stray) -> None:
    """A failure is noted on its row and not raised, so that it holds up no other file."""
    try:
        storage.remove(stray.name)
    except Exception as error:
        logger.error("%s could not be removed, and will be tried again: %s", stray.name, error)
        stray.error = getattr(error, "strerror", None) or "The store refused, or didn't answer"
        stray.failed_at = timezone.now()
        stray.due = None
        stray.save()  # anew, if a sweep removed the row while the file was still being written
    else:
        Stray.objects.filter(pk=stray.pk).delete()
