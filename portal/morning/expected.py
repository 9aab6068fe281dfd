"""The alarms a day to expect: as counted, once a day has been scored, or else as the fit promised."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db.models import Count, Sum

from portal.review.models import Alarm
from portal.scenes.models import Purpose, Result, Scene, Video
from xvad_engine.durations import spoken
from xvad_engine.reference.sensitivity import SUPPORT

WEEK = timedelta(days=7)
DAY_SECONDS, LEAST_SECONDS = 86400, 3600

Expected = tuple[float | None, str]  # with what it rests on


def expected(scenes: Sequence[Scene], until: datetime) -> dict[int, Expected]:
    week = Video.objects.filter(
        scene__in=scenes, purpose=Purpose.TEST, started_at__range=(until - WEEK, until)
    )
    own = {"video__in": week, "reference__in": [scene.current_id for scene in scenes]}
    results = Result.objects.filter(partial=False, **own).values_list("reference")
    alarms = Alarm.objects.filter(listed=True, **own).order_by().values_list("reference")
    seconds, counts = (
        dict(results.annotate(all=Sum("video__duration", default=0))),
        dict(alarms.annotate(Count("pk"))),
    )
    return {s.pk: _of(s, seconds.get(s.current_id, 0), counts.get(s.current_id, 0)) for s in scenes}


def _of(scene: Scene, seconds: float, alarms: int) -> Expected:
    promised = scene.current.false_alarms_a_day if scene.current else None
    # Less than a day stands for a whole one only if it holds enough alarms to measure their rate.
    is_measured = seconds >= LEAST_SECONDS and alarms >= SUPPORT
    if seconds >= 0.95 * DAY_SECONDS or (promised is None and is_measured):
        return alarms * DAY_SECONDS / seconds, f"Counted in {spoken(seconds)} of footage"
    if promised is None:
        return None, "Too little has been scored to tell"
    return promised, "The false alarms that its fit expects"
