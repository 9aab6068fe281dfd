"""Counts of how jobs ended, which outlast the jobs' own rows."""

from bisect import bisect_left

from django.db.models import F

from portal.jobs.models import Tally

BOUNDS = 1, 3, 10, 30, 100, 300, 1000, 3600, 14400  # seconds
RETRIED = "retried"  # an attempt that crashed, and was not the last
OUTCOMES = "succeeded", "cancelled", "failed_input", "failed_crash", RETRIED


def count(kind: str, outcome: str, seconds: float = 0) -> None:
    tally, _ = Tally.objects.get_or_create(kind=kind, outcome=outcome, bucket=bisect_left(BOUNDS, seconds))
    Tally.objects.filter(pk=tally.pk).update(count=F("count") + 1, seconds=F("seconds") + seconds)
