"""What each kind of job does. Only a worker's child process imports this."""

import logging
from collections.abc import Callable
from contextlib import suppress

from portal.jobs import lifecycle
from portal.jobs.models import Fault, Job, Kind
from portal.jobs.work.attempt import Attempt
from portal.jobs.work.copy import copy
from portal.jobs.work.demo import demo
from portal.jobs.work.features import extract
from portal.jobs.work.fit import fit
from portal.jobs.work.score import score
from portal.jobs.work.search import search
from xvad_engine.errors import InputError

logger = logging.getLogger(__name__)

HANDLERS: dict[str, Callable[[Attempt], None]] = {
    Kind.FIT: fit,
    Kind.SCORE: score,
    Kind.DEMO: demo,
    Kind.EXTRACT: extract,
    Kind.SEARCH: search,
    Kind.COPY: copy,
}


def perform(job: Job, report: Callable[[float], None]) -> None:
    """Take a claimed job to its end, or to the point where it waits for others."""
    with suppress(lifecycle.LeaseLostError):
        try:
            HANDLERS[job.kind](Attempt(job, report))
        except lifecycle.LeaseLostError:
            raise
        except InputError as error:
            lifecycle.fail(job, str(error), Fault.INPUT)
        except Exception as error:
            if lifecycle.holds(job):  # or else its files were deleted under it, which is no fault
                logger.exception("%s crashed", job)
            lifecycle.crashed(job, getattr(error, "strerror", None) or type(error).__name__)
