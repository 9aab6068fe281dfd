"""Every change of a job's state."""

import hashlib
import json
import logging
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.models import F
from django.db.models.functions import Greatest, Now

from portal.hooks import events
from portal.jobs import broker, tallies
from portal.jobs.models import ASKED, Fault, Job, JobQuerySet, Kind, Lane, State
from portal.scenes.models import Video, changing
from portal.teams.models import User

LEASE = timedelta(seconds=settings.LEASE_SECONDS)  # by the database's clock, which all workers share
MAX_ATTEMPTS = 3
LANES = {Kind.COPY: Lane.COPIES, Kind.INDEX: Lane.COPIES, Kind.LABEL: Lane.GPU}

logger = logging.getLogger(__name__)


class LeaseLostError(Exception):
    """The job was cancelled, or given to another worker."""


def enqueue(
    scene_id: int,
    kind: Kind,
    params: dict[str, Any] | None = None,
    *,
    video: Video | None = None,
    user: User | None = None,
    model: str = "",
) -> tuple[Job, bool]:
    """The job, and whether it is new: the same request joins one that is still under way."""
    request = json.dumps([scene_id, kind, video and video.pk, params or {}], sort_keys=True)
    key = hashlib.sha256(request.encode()).hexdigest()
    with changing(scene_id):
        if job := Job.objects.active().filter(key=key).first():
            return job, False
        lane = Lane.GPU if model else LANES.get(kind, Lane.ANALYSIS)
        job = Job.objects.create(
            scene_id=scene_id,
            video=video,
            requested_by=user,
            kind=kind,
            lane=lane,
            model=model,
            params=params or {},
            key=key,
        )
        nudge(Job.objects.filter(pk=job.pk))
        return job, True


def nudge(jobs: JobQuerySet) -> None:
    """Tell workers about those that are ready, once the transaction has committed."""
    if ready := list(jobs.ready().values_list("pk", "lane")):
        Job.objects.filter(pk__in=[pk for pk, _ in ready]).update(nudged_at=Now())
        transaction.on_commit(lambda: broker.nudge(ready))


def claim(job_id: int) -> Job | None:
    """Take the job, unless it is waiting, taken or over."""
    job = Job.objects.ready().filter(pk=job_id).first()
    if job is None:
        return None
    with changing(job.scene_id):
        claimed = (
            Job.objects.ready()
            .filter(pk=job_id)
            .update(
                state=State.RUNNING,
                lease=uuid.uuid4(),
                lease_expires_at=Now() + LEASE,
                attempts=F("attempts") + 1,
                progress=F("progress") + F("share"),
                share=0,
                started_at=job.started_at or Now(),
            )
        )
        return Job.objects.get(pk=job_id) if claimed else None


def _held(job: Job) -> JobQuerySet:
    return Job.objects.filter(pk=job.pk, state=State.RUNNING, lease=job.lease)


def holds(job: Job) -> bool:
    return _held(job).exists()


def renew(job: Job, progress: float) -> bool:
    return bool(_held(job).update(lease_expires_at=Now() + LEASE, progress=Greatest("progress", progress)))


@contextmanager
def publishing(job: Job) -> Iterator[None]:
    """A transaction for a job's rows, entered only while it holds its lease."""
    with changing(job.scene_id):
        if not holds(job):
            raise LeaseLostError
        if connection.vendor == "postgresql":  # or a worker that freezes in here would lock its scene
            connection.cursor().execute(
                f"SET LOCAL idle_in_transaction_session_timeout = '{3 * LEASE.seconds}s'"
            )
        yield


def wait_for(job: Job, needs: Iterable[Job], share: float) -> None:
    """Step aside until these have ended. They stand for `share` of the work that is left."""
    with publishing(job):
        job.needs.set(needs)
        _requeue(job, attempts=0, share=share * (1 - F("progress")), params=job.params, notes=job.notes)


def succeed(job: Job) -> None:
    with publishing(job):
        _end(job, State.SUCCEEDED, progress=1, notes=job.notes)


def fail(job: Job, error: str, fault: Fault) -> None:
    with publishing(job):
        _end(job, State.FAILED, error=error, fault=fault, notes=job.notes)


def crashed(job: Job, cause: str) -> None:
    """The attempt died through no fault of the footage. Does nothing if it had already ended."""
    with suppress(LeaseLostError), publishing(job):
        logger.warning("Attempt %d failed: %s", job.attempts, cause, extra={"job": job.pk, "kind": job.kind})
        if job.attempts < MAX_ATTEMPTS:
            transaction.on_commit(lambda: tallies.count(job.kind, tallies.RETRIED), robust=True)
            _requeue(job)
        else:
            subject = job.video or job.scene
            error = f"{subject}: X-VAD failed {MAX_ATTEMPTS} times ({cause}). Retry, or see the worker's log."
            fail(job, error, Fault.CRASH)


def release(job: Job) -> None:
    """The worker is stopping. That is not the job's fault, so it doesn't count as an attempt."""
    with suppress(LeaseLostError), publishing(job):
        _requeue(job, attempts=F("attempts") - 1)


def cancel(job: Job) -> None:
    """Also cancels the per-video work that nothing else is waiting for."""
    with changing(job.scene_id):
        if Job.objects.active().filter(pk=job.pk).exists():
            _end(job, State.CANCELLED)
            # A search that waits for another's features didn't ask for that search.
            for need in job.needs.active().exclude(kind__in=ASKED if job.kind in ASKED else [Kind.SEARCH]):
                if not need.needed_by.active().exists():
                    cancel(need)


def _requeue(job: Job, **fields: Any) -> None:
    Job.objects.filter(pk=job.pk).update(state=State.QUEUED, lease=None, lease_expires_at=None, **fields)
    nudge(Job.objects.filter(pk=job.pk))


def _end(job: Job, state: State, **fields: Any) -> None:
    Job.objects.filter(pk=job.pk).update(
        state=state, lease=None, lease_expires_at=None, finished_at=Now(), **fields
    )
    nudge(Job.objects.filter(needs=job))
    if job.video_id:
        Video.everything.filter(pk=job.video_id).update(stored_bytes=None)
    _report(Job.objects.timed().get(pk=job.pk))


def _report(job: Any) -> None:
    """It has ended, and was fetched `timed`."""
    outcome, seconds = (
        "_".join(filter(None, [job.state, job.fault])),
        (job.spent or timedelta()).total_seconds(),
    )
    facts = {"job": job.pk, "kind": job.kind, "scene": job.scene_id, "outcome": outcome, "seconds": seconds}
    logger.info("Ended", extra=facts | {"error": job.error})
    # Afterwards, as scenes share these rows and must hold no lock but their own.
    transaction.on_commit(lambda: tallies.count(job.kind, outcome, seconds), robust=True)
    if job.kind in ASKED:
        events.job_finished(job)
