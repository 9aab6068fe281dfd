"""What a worker does beside its jobs: recover lost ones, watch folders, tidy, send messages, and stop."""

import logging
import os
import threading
from collections.abc import Callable

from django.conf import settings
from django.db import close_old_connections

from portal import scratch
from portal.clock import starts
from portal.hooks import sending
from portal.jobs import broker, reconciler
from portal.jobs.runner import Runner
from portal.keeping import retention, strays, tidying
from portal.morning import mailing
from portal.review import notifications
from portal.storage import storage
from portal.uploads import receiving
from portal.watch import looking, scoring, taking

INTERVAL_SECONDS, RETENTION_SECONDS = 3, 600

logger = logging.getLogger(__name__)


def keep_up(runner: Runner, stop: threading.Event) -> None:
    """Runs until `stop` is set, then hands back the running job and ends the process."""
    was_idle = False
    while not stop.wait(INTERVAL_SECONDS):
        idle = runner.job is None
        try:
            close_old_connections()
            reconciler.expire_leases()
            if idle and was_idle:
                reconciler.resend_lost(runner.may_take())
            elif idle:
                broker.prune()
        except Exception as error:
            logger.warning("Lost jobs can't be recovered just now: %s", error)
        was_idle = idle
    try:
        runner.stop()
    finally:
        os._exit(0)


def do_chores(stop: threading.Event) -> None:
    """Each list in a thread of its own, as another server may be slow. Workers can share them."""
    scratch.claim()
    lists: list[tuple[float, list[Callable[[], None]]]] = [
        (INTERVAL_SECONDS, [scratch.sweep, storage.sweep, receiving.sweep, strays.sweep, tidying.tidy]),
        (RETENTION_SECONDS, [retention.enforce, sending.prune]),
        (1, [sending.send_due]),
        (1, [looking.look_at_all]),
        (1, [taking.take_due, starts.read_metadata]),
        (1, [scoring.score_new]),
    ]
    if settings.SENDS_EMAIL:
        lists += [(INTERVAL_SECONDS, [notifications.send_due]), (INTERVAL_SECONDS, [mailing.send_due])]
    for seconds, chores in lists:
        threading.Thread(target=_repeat, args=(stop, seconds, chores), daemon=True).start()


def _repeat(stop: threading.Event, seconds: float, chores: list[Callable[[], None]]) -> None:
    while True:
        for chore in chores:
            try:
                close_old_connections()
                chore()
            except Exception as error:
                logger.warning(
                    "%s.%s failed, and will be tried again: %s", chore.__module__, chore.__name__, error
                )
        if stop.wait(seconds):
            return
