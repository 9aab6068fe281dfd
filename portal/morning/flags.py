"""What is wrong just now, whichever hours are shown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

from django.db.models import Count, Exists, Min, OuterRef

from portal.jobs.models import Job, Kind, State
from portal.scenes.models import Purpose, Result, Scene, Video
from portal.watch.models import Arrival, Stage
from xvad_engine.durations import spoken

HOUR, LATE, RECENTLY = timedelta(hours=1), timedelta(minutes=30), timedelta(hours=3)
FILES = 200  # that show how often a recorder writes


@dataclass(frozen=True)
class Flag:
    kind: str  # silent, folder, unfitted, undated or backlog
    text: str
    scene_id: int | None = None


def flags(scenes: Sequence[Scene], now: datetime) -> Iterator[Flag]:
    """The scenes must have been fetched with their folders."""
    new = Video.objects.filter(
        scene__in=scenes, purpose=Purpose.TEST, started_at=None, created_at__gt=now - 24 * HOUR
    )
    undated = dict(new.order_by().values_list("scene").annotate(Count("pk")))
    for scene in scenes:
        if not (folders := [folder for folder in scene.folders.all() if folder.purpose == Purpose.TEST]):
            continue
        if problem := next(filter(None, (folder.problem for folder in folders)), None):
            yield Flag("folder", f"{scene}'s folder is out of reach. {problem}", scene.pk)
        elif silence := _silence(scene, min(folder.created_at for folder in folders), now):
            yield Flag(
                "silent",
                f"{scene} has gone silent: there is no footage of the last {spoken(silence)}.",
                scene.pk,
            )
        if scene.current_id is None:
            yield Flag("unfitted", f"{scene} has not been fitted, so its footage isn't scored.", scene.pk)
        if count := undated.get(scene.pk):
            text = f"{scene}: {count} of its new videos can't be placed on the clock, and show in no hour."
            yield Flag("undated", text, scene.pk)
    yield from _backlog([scene.pk for scene in scenes if scene.current_id], now)


def _silence(scene: Scene, watched_since: datetime, now: datetime) -> float | None:
    """Seconds, if half as long again as it usually is between files. One earlier outage is not usual."""
    files = list(scene.arrivals.order_by("-written_at").values_list("written_at", "stage")[:FILES])
    gaps = sorted(later[0] - earlier[0] for later, earlier in pairwise(files))
    usual, latest = max([HOUR, *gaps[-2:-1]]), files[0][0] if files else watched_since
    # A recorder that sends only old footage says nothing of now.
    last = (
        scene.videos.exclude(started_at=None)
        .only("scene", "started_at", "duration")
        .order_by("-started_at")
        .first()
    )
    if last and last.started_at and files and files[0][1] == Stage.TAKEN:
        length = HOUR if last.duration is None else timedelta(seconds=last.duration)
        usual, latest = max(usual, length), min(latest, last.started_at + length)
    return (now - latest).total_seconds() if now - latest > 1.5 * usual + LATE else None


def _backlog(scenes: Sequence[int], now: datetime) -> Iterator[Flag]:
    """It grows if more came than went, and isn't just one delivery that is being worked through."""
    since, searches = now - RECENTLY, Job.objects.filter(scene__in=scenes, kind=Kind.SEARCH)
    videos = Video.objects.filter(scene__in=scenes, purpose=Purpose.TEST)
    queued = videos.filter(pk__in=searches.active().values("video")).exclude(
        Exists(Result.objects.filter(video=OuterRef("pk"), partial=False))
    )
    files = Arrival.objects.filter(scene__in=scenes, stage=Stage.WAITING)
    firsts = [
        rows.aggregate(at=Min(field))["at"]
        for rows, field in ((queued, "created_at"), (files, "steady_since"))
    ]
    if (oldest := min(filter(None, firsts), default=now)) > now - HOUR:
        return
    came = videos.filter(created_at__gt=since).count() + files.filter(steady_since__gt=since).count()
    went = searches.filter(finished_at__gt=since, state__in=(State.SUCCEEDED, State.FAILED)).count()
    if came > went:
        stuck = files.exclude(error="").values_list("error", flat=True).first()
        yield Flag(
            "backlog",
            f"The backlog is growing: {queued.count() + files.count():,} files wait, the oldest for "
            f"{spoken((now - oldest).total_seconds())}. In {spoken(RECENTLY.total_seconds())}, "
            f"{came:,} arrived and {went:,} were scored. {stuck or 'Add a worker.'}",
        )
