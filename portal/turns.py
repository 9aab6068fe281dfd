"""Taking turns to write. SQLite has one writer at a time, and the others poll, so one may starve."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.db import connection, transaction

_queue = threading.RLock()


@contextmanager
def writing() -> Iterator[None]:
    """A transaction, for which this process's threads queue. One that is already writing must not wait."""
    queues = connection.vendor == "sqlite" and not connection.in_atomic_block
    with _queue if queues else nullcontext(), transaction.atomic():
        yield
