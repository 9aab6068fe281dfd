"""What each kind of job does. Only a worker's child process imports this."""

import logging
from collections.abc import Callable
from contextlib import suppress

from portal.jobs import lifecycle
from portal.jobs.models import Fault, Job, Kind
from portal.jobs.work import copy, demo, features, fit, index, label, score, search, study, trial
from portal.jobs.work.attempt import Attempt
from portal.logs import for_job
from xvad_engine.apart import KilledError
from xvad_engine.errors import InputError

logger = logging.getLogger(__name__)

HANDLERS: dict[str, Callable[[Attempt], None]] = {
    Kind.FIT: fit.fit,
    Kind.SCORE: score.score,
    Kind.TRIAL: trial.trial,
    Kind.STUDY: study.study,
    Kind.INDEX: index.index,
    Kind.DEMO: demo.demo,
    Kind.EXTRACT: features.extract,
    Kind.SEARCH: search.search,
    Kind.COPY: copy.copy,
    Kind.LABEL: label.label,
}


def perform(job: Job, report: Callable[[float], None]) -> None:
    """Take a claimed job to its end, or to the point where it waits for others."""
    with suppress(lifecycle.LeaseLostError), for_job(job.pk):
        logger.info("Started", extra={"kind": job.kind, "scene": job.scene_id, "attempt": job.attempts})
        try:
            HANDLERS[job.kind](Attempt(job, report))
        except lifecycle.LeaseLostError:
            raise
        except KilledError:
            lifecycle.crashed(job, "its decoder was killed")
        except InputError as error:
            lifecycle.fail(job, str(error), Fault.INPUT)
        except Exception as error:
            if lifecycle.holds(job):  # or else its files were deleted under it, which is no fault
                logger.exception("It crashed")
            lifecycle.crashed(job, getattr(error, "strerror", None) or type(error).__name__)
