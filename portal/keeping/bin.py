"""Videos and scenes go to the bin with everything that they hold, and only from there for good."""

from django.db.models import QuerySet
from django.template.defaultfilters import pluralize
from django.utils import timezone

from portal.jobs import lifecycle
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


def learnt_from(reference: Reference) -> set[str]:
    """The hashes of its training footage, and of that of its lessons."""
    fitted = [] if reference.is_scan else reference.footage
    return {video["sha256"] for video in fitted} | {lesson.sha256 for lesson in reference.recipe.lessons}


def human_work(thing: Thing) -> dict[str, int]:
    own = {"video__in": _videos(thing)}
    return {
        "verdict": Verdict.objects.filter(**own).count(),
        "comment": Comment.objects.filter(**own).exclude(text="").count(),
        "annotation": Annotation.objects.filter(**own).count(),
    }


def dependants(thing: Thing) -> list[str]:
    """What goes with it, and what will miss it."""
    scene, videos = _scene(thing), _videos(thing)
    alarms = Alarm.objects.filter(video__in=videos, reference=scene.current_id, listed=True)
    references = scene.references.exclude(number=None)
    counts = {"video": videos.count(), "reference": references.count()} if thing is scene else {}
    counts |= {"alarm": alarms.count(), "confirmed alarm": alarms.filter(verdict=Decision.CONFIRMED).count()}
    counts |= human_work(thing) | {"labelled video": videos.filter(labels__isnull=False).count()}
    said = [f"{count:,} {name}{pluralize(count)}" for name, count in counts.items() if count]
    if thing.jobs.active().exists():
        said.append("Work on it that is under way, which is cancelled")
    if isinstance(thing, Video):
        said += (
            f"{reference} learnt from it, and will go on scoring, but can't show its normal examples"
            for reference in references
            if thing.sha256 in learnt_from(reference)
        )
    return said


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
    watched = _scene(thing).folders.exists()
    afresh = {"restored_at": timezone.now(), "awaits_score": watched} if isinstance(thing, Video) else {}
    with changing(_scene(thing).pk):
        if _binned(thing).update(binned_at=None, binned_by=None, **afresh):
            joins.moved(_videos(thing) if isinstance(thing, Video) else [])
            record(_scene(thing).pk, user, f"restored {_title(thing)} from the bin")


def erase(thing: Thing, user: User | None) -> None:
    """Unless it has just been restored."""
    with changing(_scene(thing).pk):
        if _binned(thing).exists():
            record(_scene(thing).pk, user, f"deleted {_title(thing)} for good")
            purge(thing)


def empty(team: Team, user: User) -> None:
    scenes, videos = contents(team)
    things: list[Thing] = [*videos, *scenes]
    for thing in things:
        erase(thing, user)


def purge(thing: Thing) -> None:
    with changing(_scene(thing).pk):
        for work in (Verdict, Comment, Annotation):
            work.objects.filter(video__in=_videos(thing)).delete()
        doom(thing.folder)
        _videos(thing).delete()
        type(thing).everything.filter(pk=thing.pk).delete()


def _binned(thing: Thing) -> QuerySet[Scene] | QuerySet[Video]:
    return type(thing).everything.filter(pk=thing.pk).exclude(binned_at=None)


def _scene(thing: Thing) -> Scene:
    return thing if isinstance(thing, Scene) else thing.scene


def _videos(thing: Thing) -> QuerySet[Video]:
    return Video.everything.filter(**{"scene" if isinstance(thing, Scene) else "pk": thing.pk})


def _title(thing: Thing) -> str:
    return "the scene" if isinstance(thing, Scene) else thing.name
