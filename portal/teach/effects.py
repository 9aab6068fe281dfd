"""What a draft would do to the scene's alarms."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from portal.jobs.models import Fault, Kind, State
from portal.review.anchors import fit
from portal.review.models import Alarm, Decision
from portal.scenes.listing import scored_by, unscored
from portal.scenes.models import Purpose, Reference, Video
from xvad_engine.reference.training import Segment

LATEST = 48  # files from watched folders, which never stop coming


@dataclass(frozen=True)
class Effect:
    gone: list[Alarm]  # of the reference that it is based on
    staying: list[Alarm]  # likewise
    new: list[Alarm]  # of the draft
    stubborn: list[Alarm]  # taught as normal, and alarming still
    lost_lessons: list[Segment]  # that its base has, and it lacks
    untried: int  # videos that neither has scored, so that more alarms may come

    @property
    def confirmed(self) -> list[Alarm]:
        return [alarm for alarm in self.gone if alarm.verdict == Decision.CONFIRMED]

    @property
    def open(self) -> list[Alarm]:
        return [alarm for alarm in self.gone if alarm.verdict in ("", Decision.UNSURE)]

    @property
    def dismissed(self) -> list[Alarm]:
        return [alarm for alarm in self.gone if alarm.verdict == Decision.NORMAL]

    @property
    def before(self) -> int:
        return len(self.gone) + len(self.staying)


def tried_on(draft: Reference) -> QuerySet[Video]:
    """Return the footage that the draft's base has scored, or with no base, all that can be read.

    A lesson is there to remove alarms, so it needs only the videos that have some.
    """
    videos = draft.scene.videos.filter(purpose=Purpose.TEST)
    if draft.based_on_id is None:
        searches = draft.scene.jobs.filter(kind=Kind.SEARCH, params__reference=draft.pk)
        videos = videos.exclude(jobs__in=searches.filter(state=State.FAILED, fault=Fault.INPUT))
    else:
        alarming = Exists(Alarm.objects.filter(video=OuterRef("pk"), reference=draft.based_on_id))
        videos = videos.filter(alarming if draft.taught else alarming | scored_by(draft.based_on_id))
    if trial := draft.scene.jobs.filter(kind=Kind.TRIAL, params__reference=draft.pk).first():
        latest = trial.params["search"]
    else:
        watched = videos.exclude(written_at=None).order_by(F("started_at").desc(nulls_last=True), "-pk")
        latest = list(watched.values_list("pk", flat=True)[:LATEST])
    at_stake = Alarm.objects.filter(
        Q(verdict=Decision.CONFIRMED) | Q(pk__in=draft.taught), video=OuterRef("pk")
    )
    return videos.filter(Q(written_at=None) | Q(pk__in=latest) | Exists(at_stake))


def effect_of(draft: Reference) -> Effect | None:
    """None until it has been built, and tried on everything."""
    videos = tried_on(draft)
    if not draft.frames or videos.filter(~scored_by(draft.pk)).exists():
        return None
    old, new = (
        list(
            Alarm.objects.filter(reference=reference, video__in=videos, listed=True).select_related(
                "video__scene", "assignee"
            )
        )
        for reference in (draft.based_on_id, draft.pk)
    )
    gone = _unmatched(old, new)
    staying = sorted(set(old) - set(gone), key=lambda alarm: -alarm.score)
    return Effect(
        gone=gone,
        staying=staying,
        new=_unmatched(new, old),
        stubborn=[alarm for alarm in staying if alarm.pk in draft.taught],
        lost_lessons=lost_lessons(draft),
        untried=unscored(draft.scene).filter(~scored_by(draft.pk)).count(),
    )


def lost_lessons(draft: Reference) -> list[Segment]:
    """Return the lessons of the draft's base that the draft, once built, does not have."""
    before = draft.based_on.recipe.lessons if draft.based_on else ()
    kept = set(draft.recipe.lessons)
    return [lesson for lesson in before if lesson not in kept]


def _unmatched(alarms: list[Alarm], others: list[Alarm]) -> list[Alarm]:
    by_video = defaultdict(list)
    for other in others:
        by_video[other.video_id].append(other)
    return [alarm for alarm in alarms if not any(fit(alarm, other) for other in by_video[alarm.video_id])]
