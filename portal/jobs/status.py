"""Where a scene stands, and what to do next."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from portal.jobs.failures import unresolved
from portal.jobs.models import Job, Kind, State
from portal.jobs.requests import starts_of
from portal.jobs.workers import blocker
from portal.scenes.listing import unscored
from portal.scenes.models import Purpose, Scene
from xvad_engine.reference.training import MIN_VIDEOS
from xvad_engine.schedule import Hours, Schedule


@dataclass(frozen=True)
class Status:
    training: int  # videos
    needed: int  # by the scene's method
    test: int
    unscored: int
    searching: int  # on their way, whether or not anybody asked
    fitted: bool
    has_learnt: bool  # from normal footage, which a scan has not
    fit_is_stale: bool  # the normal footage or the settings are not what the current reference had
    active: list[tuple[Job, str]]  # each with the reason, if no worker can take it
    stopped: list[Job]  # failed or cancelled, for a reason that still holds
    notes: list[str]  # from the fit behind the current reference

    @property
    def situation(self) -> str:
        """All that decides whether Fit, Scan or Score is refused. A refusal is shown until this changes."""
        return f"{self.training}-{self.needed}-{self.test}-{self.fitted:d}"

    @property
    def can_fit(self) -> bool:
        return self.training >= self.needed

    @property
    def fit_is_next(self) -> bool:
        return not self.active and self.can_fit and (self.fit_is_stale or not self.fitted)

    @property
    def can_scan(self) -> bool:
        return self.test > 0 and not self.training

    @property
    def scan_is_next(self) -> bool:
        return not self.active and self.can_scan and not self.fitted

    @property
    def score_is_next(self) -> bool:
        return not self.active and self.fitted and not self.fit_is_next and self.unscored > self.searching


def scene_status(scene: Scene) -> Status:
    training = sorted(scene.videos.filter(purpose=Purpose.TRAIN).values_list("pk", flat=True))
    fitted = scene.jobs.filter(kind=Kind.FIT, state=State.SUCCEEDED).last()
    if (
        fitted
        and scene.current
        and (scene.current.is_import or scene.current.offered != fitted.params["videos"])
    ):
        fitted = None
    active = sorted(scene.jobs.active().asked(), key=lambda job: job.kind == Kind.SCORE)
    if any(job.is_scan for job in active):  # its score is part of it
        active = [job for job in active if job.kind != Kind.SCORE]
    return Status(
        training=len(training),
        needed=MIN_VIDEOS[scene.method],
        test=scene.videos.filter(purpose=Purpose.TEST).count(),
        unscored=unscored(scene).count(),
        searching=scene.jobs.active()
        .filter(kind=Kind.SEARCH, params__reference=scene.current_id or 0)
        .count(),
        fitted=scene.current is not None,
        has_learnt=scene.current is not None and not scene.current.is_scan,
        fit_is_stale=_is_stale(scene, training) or _starts_moved(scene, fitted),
        active=[(job, blocker(job)) for job in active],
        stopped=unresolved(scene),
        notes=fitted.notes if fitted else [],
    )


def _is_stale(scene: Scene, training: list[int]) -> bool:
    if (current := scene.current) is None:
        return False
    if current.is_scan:
        return bool(training)
    retuned = scene.method == "full" and current.recipe_json.get("false_alarms") != scene.false_alarms
    return (
        current.offered != training
        or current.method != scene.method
        or retuned
        or _hours(current.recipe.schedule) != _hours(scene.schedule)
    )


def _hours(schedule: Schedule | None) -> tuple[Hours, ...]:
    """Periods follow a corrected time zone with no new fit, so only their hours are compared."""
    return schedule.hours if schedule else ()


def _starts_moved(scene: Scene, fit: Job | None) -> bool:
    """Return whether the normal footage lies at other times of the wall clock than when it was fitted."""
    if fit is None or "starts" not in fit.params:
        return False
    then = _on_the_wall(fit.params["starts"], ZoneInfo(fit.params["recipe"]["schedule"]["zone"]))
    starts = starts_of(scene.videos.filter(purpose=Purpose.TRAIN).only("started_at"))
    return then != _on_the_wall(starts, scene.zone)


def _on_the_wall(starts: list[float | None], zone: ZoneInfo) -> list[datetime | None]:
    return [None if at is None else datetime.fromtimestamp(at, zone).replace(tzinfo=None) for at in starts]
