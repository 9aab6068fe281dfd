"""Sending a watched scene's new footage to be searched."""

from datetime import timedelta

from django.db.models import Max
from django.utils import timezone

from portal.jobs.models import Kind
from portal.jobs.requests import request_search
from portal.scenes.listing import unscored
from portal.scenes.models import Scene, Video, changing
from portal.scenes.sequence import dated
from portal.watch.models import Stage
from xvad_engine.features.lead import FULL_SECONDS

AT_ONCE = 100
PATIENCE, LONGEST_FILE = timedelta(minutes=15), timedelta(days=1)


def score_new() -> None:
    """What arrives before the scene's first fit, or during one, waits for it."""
    new = Video.objects.filter(awaits_score=True)
    for scene in Scene.objects.filter(pk__in=new.values("scene")).exclude(current=None):
        if scene.jobs.active().filter(kind=Kind.FIT).exists():
            continue
        newest = new.filter(scene=scene).order_by("-started_at", "-pk")[:AT_ONCE]
        if ready := [video.pk for video in newest if not _follows_a_waiting_file(video)]:
            with changing(scene.pk):
                scene.refresh_from_db(fields=["current"])
                assert scene.current is not None
                for video in unscored(scene).filter(pk__in=ready, awaits_score=True).order_by("-written_at"):
                    request_search(video, scene.current)
                new.filter(pk__in=ready).update(awaits_score=False)


def _follows_a_waiting_file(video: Video) -> bool:
    """Its search begins with the end of that one, and would have to be run again."""
    if (start := video.started_at) is None or timezone.now() - video.created_at > PATIENCE:
        return False
    waiting = video.scene.arrivals.filter(
        stage=Stage.WAITING, starts_at__gt=start - LONGEST_FILE, starts_at__lt=start
    )
    if (latest := waiting.aggregate(at=Max("starts_at"))["at"]) is None:
        return False
    return (
        not dated(video.scene_id)
        .filter(started_at__range=(latest, start - timedelta(seconds=FULL_SECONDS)))
        .exists()
    )
