"""Footage to search that a scene keeps only for so many days."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from portal.keeping import bin
from portal.review.models import Alarm, Annotation, Decision
from portal.scenes.models import Purpose, Scene, Video, changing, record
from portal.teams.models import User
from xvad_engine.errors import InputError

GRACE = timedelta(days=7)  # in the bin
MOST_DAYS = 36_500


def form_values(scene: Scene) -> dict[str, str]:
    """Return the scene's retention as its form writes it."""
    return {"days": str(scene.retention_days or "")}


def set_retention(scene: Scene, user: User, days: int | None) -> None:
    if days is not None and not 1 <= days <= MOST_DAYS:
        raise InputError("Retention", f"{days} days can't be used", f"Give from 1 to {MOST_DAYS:,}, or none")
    with changing(scene.pk):
        Scene.objects.filter(pk=scene.pk).update(retention_days=days)
        record(scene.pk, user, f"set footage to be kept {f'for {days} days' if days else 'for ever'}")
    scene.retention_days = days


def expired(scene: Scene) -> QuerySet[Video]:
    if scene.retention_days is None:
        return Video.objects.none()
    own = {"video": OuterRef("pk")}
    return (
        scene.videos.filter(purpose=Purpose.TEST)
        .alias(since=Coalesce("restored_at", "created_at"))
        .filter(since__lt=timezone.now() - timedelta(days=scene.retention_days))
        .exclude(
            sha256__in={each for reference in scene.references.all() for each in bin.learnt_from(reference)}
        )
        .exclude(Exists(Alarm.objects.filter(verdict=Decision.CONFIRMED, **own)))
        .exclude(Exists(Annotation.objects.filter(**own)))
    )


def enforce() -> None:
    for scene in Scene.objects.exclude(retention_days=None):
        for video in expired(scene):
            with changing(scene.pk):
                scene.refresh_from_db(fields=["retention_days"])
                if expired(scene).filter(pk=video.pk).exists():  # nobody has confirmed anything meanwhile
                    bin.put(video, None)
    overdue = Video.everything.filter(binned_by=None, binned_at__lt=timezone.now() - GRACE)
    for video in overdue.filter(scene__retention_days__isnull=False).select_related("scene"):
        bin.erase(video, None)
