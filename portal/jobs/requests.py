"""What people can ask for."""

from collections.abc import Iterable
from dataclasses import asdict, replace

import msgspec
from django.db.models import Exists, OuterRef, Q, QuerySet

from portal.jobs import lifecycle, workers
from portal.jobs.models import Job, Kind, State
from portal.scenes import sequence
from portal.scenes.listing import unscored
from portal.scenes.manage import create_scene
from portal.scenes.models import Purpose, Reference, Result, Scene, Video, changing, record
from portal.teams.models import Team, User
from xvad_engine.errors import InputError
from xvad_engine.features.settings import choose_settings
from xvad_engine.reference.recipe import Recipe
from xvad_engine.reference.training import require_enough


def request_fit(scene: Scene, user: User | None) -> Job:
    """Fit on the training videos that the scene has now."""
    with changing(scene.pk):
        videos = list(scene.videos.filter(purpose=Purpose.TRAIN))
        require_enough({video.sha256: video.name for video in videos}.values(), scene.method)
        false_alarms = scene.false_alarms if scene.method == "full" else None
        recipe = replace(_recipe(scene), false_alarms=false_alarms, schedule=scene.schedule)
        return _fit(scene, user, videos, scene.method, recipe)


def request_scan(scene: Scene, user: User | None) -> Job:
    """Score the footage to search against itself, which needs no normal footage."""
    with changing(scene.pk):
        if not (videos := list(scene.videos.filter(purpose=Purpose.TEST))):
            raise InputError(scene.name, "there is no footage to scan", "Upload a video to search first")
        recipe = replace(_recipe(scene), excluded=(), schedule=None)
        if not (scene.current and scene.current.is_scan):  # a fit's sensitivity was chosen for other scores
            recipe = replace(recipe, false_alarms=None)
        _fit(scene, user, videos, "full", recipe, scan=True)
        return request_score(scene, user)


def _recipe(scene: Scene) -> Recipe:
    """What the team has taught lasts through every fit."""
    scene.refresh_from_db(fields=["current"])
    return scene.current.recipe if scene.current else Recipe()


def fit_params(scene: Scene, videos: list[Video], method: str) -> dict[str, object]:
    """Size and flow are settled here, once."""
    sizes = [(video.width, video.height) for video in videos]
    settings = choose_settings(sizes, workers.settle_flow(scene.flow, method), method=method)
    return {"videos": sorted(video.pk for video in videos), "settings": asdict(settings)}


def starts_of(videos: Iterable[Video]) -> list[float | None]:
    """To tell whether a fit by periods had them as they are now."""
    return [video.start for video in sorted(videos, key=lambda video: video.pk)]


def _fit(
    scene: Scene, user: User | None, videos: list[Video], method: str, recipe: Recipe, scan: bool = False
) -> Job:
    params = fit_params(scene, videos, method) | {"recipe": msgspec.to_builtins(recipe), "scan": scan}
    params |= {"starts": starts_of(videos)} if recipe.schedule else {}
    job, new = lifecycle.enqueue(scene.pk, Kind.FIT, params, user=user)
    if new:
        record(scene.pk, user, "started a scan" if scan else "started a fit")
    return job


def request_score(scene: Scene, user: User | None) -> Job:
    """Score every test video, after any fit under way. A scene that was never fitted is fitted first."""
    with changing(scene.pk):
        scene.refresh_from_db(fields=["current"])
        if scene.current_id is None and not scene.jobs.active().filter(kind=Kind.FIT).exists():
            request_fit(scene, user)
        if not scene.videos.filter(purpose=Purpose.TEST).exists():
            raise InputError(scene.name, "there is no footage to search", "Upload a test video first")
        job, new = lifecycle.enqueue(scene.pk, Kind.SCORE, user=user)
        if new:
            record(scene.pk, user, "started scoring")
        return job


def request_search(video: Video, reference: Reference) -> Job:
    """With its features stored, a video needs no model, and doesn't wait for a GPU."""
    settings = reference.feature_settings
    model = "" if video.extractions.filter(key=settings.key).exists() else settings.chosen_flow.model
    return lifecycle.enqueue(
        video.scene_id, Kind.SEARCH, {"reference": reference.pk}, video=video, model=model
    )[0]


def search_again(scene_id: int, near: Video | None = None) -> None:
    """Where a start has changed, or the footage before has arrived, since the current reference's search."""
    if reference := Scene.everything.select_related("current").get(pk=scene_id).current:
        for video in list(sequence.outdated(reference, near)):
            request_search(video, reference)


def score_with_current(scene_id: int, videos: QuerySet[Video]) -> None:
    """Ask for scores of videos that are back among the footage to search, if a refit has passed them by.

    Lists show only the current reference's alarms, so until then their verdicts would seem to be lost.
    """
    scene = Scene.objects.select_related("current").filter(pk=scene_id).first()
    if scene is None or scene.current is None:
        return
    was_scored = Exists(Result.objects.filter(video=OuterRef("pk"), reference__number__isnull=False))
    passed_by = list(unscored(scene).filter(was_scored, pk__in=videos)[:2])
    if len(passed_by) == 1:
        request_search(passed_by[0], scene.current)
    elif passed_by:
        request_score(scene, None)


def request_trial(reference: Reference, videos: Iterable[Video], user: User | None) -> Job:
    """Score these videos with a reference that isn't current, after building it if it is a draft."""
    params = {"reference": reference.pk, "search": sorted(video.pk for video in videos)}
    return lifecycle.enqueue(reference.scene_id, Kind.TRIAL, params, user=user)[0]


def request_copy(video: Video) -> Job:
    return lifecycle.enqueue(video.scene_id, Kind.COPY, video=video)[0]


def request_demo(team: Team, user: User | None) -> Scene:
    """The team's demo scene, made if it has none."""
    scene = team.scenes.filter(is_demo=True).first() or create_scene(team, user, "Demo street", is_demo=True)
    if not scene.videos.exists():
        lifecycle.enqueue(scene.pk, Kind.DEMO, user=user)
    return scene


def cancel(job: Job, user: User) -> None:
    with changing(job.scene_id):
        if Job.objects.active().filter(pk=job.pk).exists():
            for each in (job, *_cancelled_with(job)):
                lifecycle.cancel(each)
            record(job.scene_id, user, f"cancelled {job.title.lower()}")


def _cancelled_with(job: Job) -> QuerySet[Job]:
    """A scan is a fit and a score, and stops as a whole. A score stops with the fit that it is to follow."""
    others = job.scene.jobs.active().exclude(pk=job.pk)
    fits = others.filter(kind=Kind.FIT)
    scores = others.filter(kind=Kind.SCORE)
    if job.kind == Kind.SCORE:
        return fits.filter(params__scan=True)
    if job.kind != Kind.FIT or fits.filter(pk__gt=job.pk).exists():
        return others.none()
    return scores if job.is_scan else scores.filter(Q(needs=job) | Q(pk__gt=job.pk))


def retry(job: Job, user: User) -> Job:
    """Ask again, with today's footage. Work that was finished is not repeated."""
    if job.state not in (State.FAILED, State.CANCELLED):
        raise InputError(f"Job {job.pk}", f"it is {job.shown_state}", "Retry only a failed or cancelled job")
    fit = job if job.kind == Kind.FIT else job.scene.jobs.filter(kind=Kind.FIT).last()
    scan_stopped = fit is not None and fit.is_scan and fit.state != State.SUCCEEDED
    if scan_stopped and job.kind in (Kind.FIT, Kind.EXTRACT, Kind.SCORE):
        return request_scan(job.scene, user)
    if job.kind in (Kind.FIT, Kind.EXTRACT):
        return request_fit(job.scene, user)
    if job.kind in (Kind.SCORE, Kind.SEARCH):
        return request_score(job.scene, user)
    return lifecycle.enqueue(
        job.scene_id, Kind(job.kind), job.params, video=job.video, user=user, model=job.model
    )[0]
