"""Videos and scenes go to the bin with everything that they hold, and only from there for good."""

from collections.abc import Collection, Sequence

from django.db.models import Q, QuerySet
from django.http import Http404
from django.template.defaultfilters import pluralize
from django.utils import timezone

from portal.jobs import lifecycle
from portal.jobs.requests import score_with_current
from portal.keeping.strays import doom
from portal.review import joins
from portal.review.models import Alarm, Annotation, Comment, Decision, Verdict
from portal.scenes.models import Reference, Scene, Video, changing, record
from portal.teams.models import Team, User
from portal.uploads.models import Upload

Thing = Scene | Video


def contents(team: Team) -> tuple[QuerySet[Scene], QuerySet[Video]]:
    """A binned scene stands for its videos."""
    scenes = Scene.everything.filter(team=team).exclude(binned_at=None)
    videos = Video.everything.filter(scene__team=team, scene__binned_at=None).exclude(binned_at=None)
    order = "-binned_at", "-pk"
    return scenes.select_related("binned_by").order_by(*order), videos.select_related(
        "binned_by", "scene"
    ).order_by(*order)


def listed(team: Team) -> list[Thing]:
    """Return the team's binned scenes, and then its binned videos."""
    scenes, videos = contents(team)
    return [*scenes, *videos]


def receipt(thing: Thing) -> str:
    """Return a name for this stay in the bin. A thing that is restored and binned again gets another."""
    assert thing.binned_at is not None
    return f"{type(thing).__name__.lower()}/{thing.pk}/{thing.binned_at.timestamp():.6f}"


def learnt_from(reference: Reference) -> set[str]:
    """The hashes of its training footage, and of that of its lessons."""
    fitted = [] if reference.is_scan else reference.footage
    return {video["sha256"] for video in fitted} | {lesson.sha256 for lesson in reference.recipe.lessons}


def human_work(*things: Thing) -> dict[str, int]:
    own = {"video__in": _videos(*things)}
    return {
        "verdict": Verdict.objects.filter(**own).count(),
        "comment": Comment.objects.filter(**own).exclude(text="").count(),
        "annotation": Annotation.objects.filter(**own).count(),
    }


def losses(things: Sequence[Thing]) -> list[str]:
    """Return the amounts of footage and of people's work that erasing all these things would remove."""
    return _amounts({"video": _videos(*things).count(), **human_work(*things)})


def _amounts(counts: dict[str, int]) -> list[str]:
    return [f"{count:,} {name}{pluralize(count)}" for name, count in counts.items() if count]


def dependants(thing: Thing) -> list[str]:
    """What goes with it, and what will miss it."""
    scene, videos = _scene(thing), _videos(thing)
    alarms = Alarm.objects.filter(video__in=videos, reference=scene.current_id, listed=True)
    references = scene.references.exclude(number=None)
    counts = {"video": videos.count(), "reference": references.count()} if thing is scene else {}
    counts |= {"alarm": alarms.count(), "confirmed alarm": alarms.filter(verdict=Decision.CONFIRMED).count()}
    counts |= human_work(thing) | {"labelled video": videos.filter(labels__isnull=False).count()}
    said = _amounts(counts)
    if thing.jobs.active().exists():
        said.append("Work on it that is under way, which is cancelled")
    if isinstance(thing, Video):
        said += (
            f"{reference} learnt from it, and will go on scoring, but can't show its normal examples"
            for reference in references
            if thing.sha256 in learnt_from(reference)
        )
    return said + lessons_at_stake([thing])


def lessons_at_stake(things: Sequence[Thing]) -> list[str]:
    """Return a warning for each of these videos from which its scene's current reference has a lesson."""
    videos = [thing for thing in things if isinstance(thing, Video)]
    current = Reference.objects.filter(pk__in={video.scene.current_id or 0 for video in videos})
    taught = {(each.scene_id, lesson.sha256) for each in current for lesson in each.recipe.lessons}
    return [
        f"What was taught from {video} is lost at the next fit, once it is deleted for good"
        for video in videos
        if (video.scene_id, video.sha256) in taught
    ]


def put(thing: Thing, user: User | None, why: str = "") -> None:
    """With no user, and no other reason why, it is by retention."""
    with changing(_scene(thing).pk):
        if not type(thing).objects.filter(pk=thing.pk).update(binned_at=timezone.now(), binned_by=user):
            return
        for job in thing.jobs.active():
            lifecycle.cancel(job)
        if isinstance(thing, Video):
            for job in thing.jobs.filter(needed_by__isnull=False):
                job.needed_by.clear()  # a fit or a score goes on without it
            if user or why:  # what retention takes was seen in its day, and its later parts are no news
                joins.moved(_videos(thing))
        else:
            Upload.objects.filter(scene=thing).delete()
        reason = "" if user else f", {why or 'by retention'}"
        record(_scene(thing).pk, user, f"moved {_title(thing)} to the bin{reason}")


def restore(thing: Thing, user: User) -> None:
    """Take it out of the bin. Raises `Http404` if it has just been erased."""
    scene = _scene(thing)
    with changing(scene.pk):
        row = type(thing).everything.filter(pk=thing.pk)
        if not row.exists():
            raise Http404
        if not row.exclude(binned_at=None).update(binned_at=None, binned_by=None):
            return
        if isinstance(thing, Video):
            _videos(thing).update(restored_at=timezone.now(), awaits_score=scene.folders.exists())
            joins.moved(_videos(thing))
        score_with_current(scene.pk, _videos(thing))
        record(scene.pk, user, f"restored {_title(thing)} from the bin")


def erase(thing: Thing, user: User | None) -> bool:
    """Delete it for good, and return True; or return False if it has left the bin since it was fetched."""
    scene = _scene(thing)
    with changing(scene.pk):
        stay = type(thing).everything.filter(pk=thing.pk, binned_at=thing.binned_at).exclude(binned_at=None)
        if not stay.exists():
            return False
        record(scene.pk, user, f"deleted {_title(thing)} for good")
        purge(thing)
    return True


def empty(team: Team, user: User, receipts: Collection[str] | None = None) -> int:
    """Erase the things with these receipts, or else all that is in the bin now, and return how many."""
    chosen = [thing for thing in listed(team) if receipts is None or receipt(thing) in receipts]
    return sum(erase(thing, user) for thing in chosen)


def purge(thing: Thing) -> None:
    with changing(_scene(thing).pk):
        for work in (Verdict, Comment, Annotation):
            work.objects.filter(video__in=_videos(thing)).delete()
        doom(thing.folder)
        _videos(thing).delete()
        type(thing).everything.filter(pk=thing.pk).delete()


def _scene(thing: Thing) -> Scene:
    return thing if isinstance(thing, Scene) else thing.scene


def _videos(*things: Thing) -> QuerySet[Video]:
    scenes = [thing.pk for thing in things if isinstance(thing, Scene)]
    videos = [thing.pk for thing in things if isinstance(thing, Video)]
    return Video.everything.filter(Q(scene__in=scenes) | Q(pk__in=videos))


def _title(thing: Thing) -> str:
    return "the scene" if isinstance(thing, Scene) else thing.name
