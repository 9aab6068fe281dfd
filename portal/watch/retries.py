"""What becomes of a watched file that could not be taken: what people are told, and when it is tried next."""

import errno
import logging
from datetime import timedelta

from django.utils import timezone

from portal.watch.models import Arrival, Stage
from xvad_engine.apart import KilledError
from xvad_engine.errors import InputError
from xvad_engine.s3 import StoreError

FIRST_WAIT = timedelta(minutes=1)  # each wait is twice the last
LONGEST_WAIT = timedelta(hours=1)
FAILED_AFTER = 3  # attempts, so that a store which is being restarted fails no file
MAX_ATTEMPTS = 30  # which take about a day
GIVEN_UP_AFTER = timedelta(days=1)  # for a file that can't be read, from its last change

logger = logging.getLogger(__name__)


def after_failure(arrival: Arrival, error: Exception) -> dict[str, object]:
    """Return the fields to save for a file whose taking has raised this error."""
    if isinstance(error, InputError) and not isinstance(error, KilledError):
        return _after_bad_file(arrival, error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        logger.warning("%s can't be taken just now: %s", arrival, error)
        text = f"{arrival}: it can't be taken just now ({error.strerror})."
        return {"due_at": timezone.now() + FIRST_WAIT, "error": text}
    logger.error("%s could not be taken", arrival, exc_info=error, extra={"scene": arrival.scene_id})
    return _after_server_fault(arrival, error)


def _after_bad_file(arrival: Arrival, error: InputError) -> dict[str, object]:
    """It is tried again for a while, because a network disk's hiccup looks like damage."""
    again = timezone.now() + LONGEST_WAIT
    is_given_up = again - arrival.steady_since >= GIVEN_UP_AFTER
    return {"stage": Stage.FAILED, "error": str(error), "due_at": None if is_given_up else again}


def _after_server_fault(arrival: Arrival, error: Exception) -> dict[str, object]:
    attempts = arrival.attempts + 1
    again = timezone.now() + min(FIRST_WAIT * 2**arrival.attempts, LONGEST_WAIT)
    is_given_up = attempts >= MAX_ATTEMPTS
    remedy = "Try it again from the scene's Clock tab" if is_given_up else "It will be tried again"
    return {
        "attempts": attempts,
        "stage": Stage.FAILED if attempts >= FAILED_AFTER else arrival.stage,
        "due_at": None if is_given_up else again,
        "error": f"{arrival}: it could not be taken ({_cause(error)}). {remedy}. The worker's log says more.",
    }


def _cause(error: Exception) -> str:
    """Return words that any member may read. The error's own text can name a path on the server."""
    if isinstance(error, KilledError):
        return "its decoder was killed"
    if isinstance(error, StoreError):
        return "the S3 store refused it, or didn't answer"
    return getattr(error, "strerror", None) or type(error).__name__
