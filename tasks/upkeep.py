"""What a worker does beside its jobs: recover lost ones, send email, and stop when told."""

import logging
import os
import threading

from django.conf import settings
from django.db import close_old_connections

from portal.jobs import broker, reconciler
from portal.jobs.runner import Runner
from portal.review.notifications import send_due
from portal.uploads.receiving import sweep

INTERVAL_SECONDS = 3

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
                sweep()
        except Exception as error:
            logger.warning("Lost jobs can't be recovered just now: %s", error)
        was_idle = idle
    try:
        runner.stop()
    finally:
        os._exit(0)


def keep_mailing(stop: threading.Event) -> None:
    """In a thread of its own, as a mail server may be slow."""
    while settings.SENDS_EMAIL and not stop.wait(INTERVAL_SECONDS):
        try:
            close_old_connections()
            send_due()
        except Exception as error:
            logger.warning("Email can't be sent just now: %s", error)
