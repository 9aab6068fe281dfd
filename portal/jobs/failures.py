"""Which failed or cancelled jobs still need somebody's attention."""

from collections.abc import Sequence

from portal.jobs.models import Job, Kind, State
from portal.scenes.listing import unscored
from portal.scenes.models import Purpose, Scene

ERRORS_SHOWN = 3
STOPPED = State.FAILED, State.CANCELLED


def describe_failed_searches(failed: Sequence[Job]) -> str:
    """Return one message for a job whose searches of some videos failed."""
    error = " ".join(search.error for search in failed[:ERRORS_SHOWN])
    if len(failed) > ERRORS_SHOWN:
        error += f" {len(failed) - ERRORS_SHOWN} more failed too; the footage list says why."
    return f"{error} Any other videos were scored."


def unresolved(scene: Scene) -> list[Job]:
    """Return the latest demo, fit and score jobs that stopped, less any whose cause has since gone."""
    demo = _latest_if_stopped(scene, Kind.DEMO)
    fit = _latest_if_stopped(scene, Kind.FIT)
    score = _latest_if_stopped(scene, Kind.SCORE)
    found = [demo] if demo and scene.current is None else []
    fit_stands = fit is not None and _fit_stands(scene, fit)
    if fit and score and score.error == fit.error:
        # The score stopped because the fit did. Retrying a score, or a scan, retries both.
        retries_both = scene.current is None and not fit.is_scan and unscored(scene).exists()
        return [*found, score if retries_both else fit] if fit_stands else found
    if fit and fit_stands:
        found.append(fit)
    if score and _score_stands(scene, score):
        found.append(score)
    return found


def _latest_if_stopped(scene: Scene, kind: Kind) -> Job | None:
    job = scene.jobs.filter(kind=kind).last()
    return job if job and job.state in STOPPED else None


def _fit_stands(scene: Scene, fit: Job) -> bool:
    """Return whether a fit asked for now would be of the same footage, and no reference has come since."""
    if scene.current and fit.finished_at and scene.current.created_at > fit.finished_at:
        return False
    if not fit.is_scan and fit.params["settings"]["method"] != scene.method:
        return False
    videos = scene.videos.filter(purpose=Purpose.TEST if fit.is_scan else Purpose.TRAIN)
    return sorted(videos.values_list("pk", flat=True)) == fit.params["videos"]


def _score_stands(scene: Scene, score: Job) -> bool:
    """Return whether this job left footage that is still unscored, and cut its error down to that footage."""
    waiting = unscored(scene)
    failed = scene.jobs.filter(kind=Kind.SEARCH, state=State.FAILED, finished_at__gte=score.created_at)
    if score.state == State.CANCELLED or not failed.exists():
        return waiting.exists()
    remaining = failed.filter(video__in=waiting, params__reference=scene.current_id or 0)
    latest_of_each = {search.video_id: search for search in remaining}
    score.error = describe_failed_searches(list(latest_of_each.values()))
    return bool(latest_of_each)
