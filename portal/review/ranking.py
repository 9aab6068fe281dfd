"""The ranked list of a scene's alarms."""

from django.db.models import Count, Q, QuerySet

from portal.review.models import Alarm, Decision
from portal.scenes.models import Purpose, Scene

UNJUDGED = "none"
VERDICT_FILTERS = {UNJUDGED: "To review", **dict(Decision.choices)}


def ranked(scene: Scene, *, video: int | None = None, verdict: str | None = None) -> QuerySet[Alarm]:
    """The current reference's, highest first."""
    alarms = Alarm.objects.filter(reference=scene.current_id, video__purpose=Purpose.TEST)
    if video is not None:
        alarms = alarms.filter(video=video)
    if verdict:
        alarms = alarms.filter(verdict="" if verdict == UNJUDGED else verdict)
    return alarms


def verdict_counts(scene: Scene) -> dict[str, int]:
    counts = ranked(scene).order_by().values_list("verdict").annotate(Count("pk"))
    return {verdict or UNJUDGED: count for verdict, count in counts}


def neighbours(alarm: Alarm) -> tuple[int | None, int | None]:
    """The ids ranked just above and just below it, among its reference's alarms."""
    peers = Alarm.objects.filter(reference=alarm.reference_id, video__purpose=Purpose.TEST)
    above = (
        Q(score__gt=alarm.score)
        | Q(score=alarm.score, duration__gt=alarm.duration)
        | Q(score=alarm.score, duration=alarm.duration, pk__lt=alarm.pk)
    )
    # The bounds on the score say nothing new, but let the index start at this alarm.
    before = peers.filter(above, score__gte=alarm.score).values_list("pk", flat=True).last()
    after = (
        peers.filter(~above, score__lte=alarm.score).exclude(pk=alarm.pk).values_list("pk", flat=True).first()
    )
    return before, after
