"""Recovering jobs whose worker or message was lost. Every worker runs this; doing it twice is harmless."""

from datetime import timedelta

from django.db.models.functions import Now

from portal.jobs import lifecycle
from portal.jobs.models import Job, JobQuerySet, State
from portal.scenes.models import changing

MESSAGE_LOST_AFTER = timedelta(seconds=5)


def expire_leases() -> None:
    expired = Job.objects.filter(state=State.RUNNING, lease_expires_at__lt=Now())
    for job in expired:
        with changing(job.scene_id):
            if expired.filter(pk=job.pk).exists():  # not renewed meanwhile
                lifecycle.crashed(job, "its worker stopped answering")


def resend_lost(jobs: JobQuerySet) -> None:
    """For jobs that an idle worker could take. To a busy one, a lost message looks like a long queue."""
    lifecycle.nudge(jobs.filter(nudged_at__lt=Now() - MESSAGE_LOST_AFTER))
