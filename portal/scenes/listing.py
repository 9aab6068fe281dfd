"""A scene's videos with where each one stands, in a fixed number of queries."""

from django.db.models import Count, Exists, F, OuterRef, QuerySet, Subquery

from portal.jobs.models import Job, Kind
from portal.review.models import Alarm
from portal.scenes.models import Purpose, Result, Scene, Video

CURRENT = OuterRef("scene__current")  # of each video


def with_standing(videos: QuerySet[Video]) -> QuerySet[Video]:
    """Adds `scored`, `alarm_count`, and the `job_state` and `job_error` of its latest job."""
    latest = Job.objects.filter(video=OuterRef("pk"), kind__in=(Kind.EXTRACT, Kind.SEARCH))
    latest = latest.order_by(F("finished_at").desc(nulls_first=True), "-state", "-pk")
    alarms = (
        Alarm.objects.filter(video=OuterRef("pk"), reference=CURRENT, listed=True).order_by().values("video")
    )
    return videos.annotate(
        scored=scored_by(CURRENT),
        alarm_count=Subquery(alarms.annotate(count=Count("pk")).values("count")),
        **{f"job_{field}": Subquery(latest.values(field)[:1]) for field in ("state", "error")},
    )


def unscored(scene: Scene) -> QuerySet[Video]:
    """The test videos that the current reference has not finished."""
    return scene.videos.filter(~scored_by(scene.current_id), purpose=Purpose.TEST)


def scored_by(reference_id: int | OuterRef | None) -> Exists:
    return Exists(Result.objects.filter(video=OuterRef("pk"), reference=reference_id, partial=False))
