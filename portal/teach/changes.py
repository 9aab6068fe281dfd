"""The changes that an editor can propose."""

from collections.abc import Sequence
from dataclasses import replace

from django.template.defaultfilters import pluralize

from portal.review.models import Alarm
from portal.scenes.models import Reference, Scene, changing
from portal.scenes.stored import model_of
from portal.teach.drafts import discard, drafts_of, propose
from portal.teams.models import User
from xvad_engine.errors import InputError
from xvad_engine.explain.records import lesson_of
from xvad_engine.options import check_false_alarms
from xvad_engine.reference.training import Segment
from xvad_engine.zones import Zone, check_zones


def current_of(scene: Scene) -> Reference:
    if scene.current is None:
        raise InputError(scene.name, "the scene has no reference", "Fit it first")
    return scene.current


def teach(alarms: Sequence[Alarm], user: User) -> Reference:
    if len({alarm.video.scene_id for alarm in alarms}) > 1:
        raise InputError("These alarms", "they are from several scenes", "Teach one scene at a time")
    base = current_of(alarms[0].video.scene)
    asked = (lesson_of(a.record, a.video.name, a.video.sha256, a.video.fps) for a in alarms)
    if not (lessons := [lesson for lesson in dict.fromkeys(asked) if lesson not in base.recipe.lessons]):
        raise InputError(base, "it has already been taught this", "Try a zone, or fewer false alarms an hour")
    what = f"{len(alarms)} alarms" if alarms[1:] else alarms[0].title
    recipe = replace(base.recipe, lessons=(*base.recipe.lessons, *lessons))
    return propose(base, user, f"taught {what} as normal", recipe, taught=[alarm.pk for alarm in alarms])


def forget(base: Reference, user: User, index: int) -> Reference:
    lesson, others = _pick(base.recipe.lessons, index)
    return propose(
        base, user, f"took back the lesson of {_title(lesson)}", replace(base.recipe, lessons=others)
    )


def exclude(base: Reference, user: User, index: int, period: str = "") -> Reference:
    """One of its oddest moments. Those of an exclusion still under way go with it, so quick clicks add up."""
    model = model_of(base).during(period)
    if index >= len(model.oddest):
        raise InputError(base, "it has no such odd moment", "Reload the page")
    odd = model.oddest[index]
    span = replace(
        model.segments[odd.segment], path=None, first_frame=odd.first_frame, last_frame=odd.last_frame
    )
    with changing(base.scene_id):
        excluded = [*base.recipe.excluded]
        for earlier in drafts_of(base.scene).filter(automatic=True, based_on=base):
            excluded += earlier.recipe.excluded
            discard(earlier)
        spans = tuple(dict.fromkeys([*excluded, span]))
        added = spans[len(base.recipe.excluded) :]
        change = (
            f"excluded {_title(span) if len(added) == 1 else f'{len(added)} moments'} from the normal footage"
        )
        return propose(base, user, change, replace(base.recipe, excluded=spans), automatic=True)


def restore(base: Reference, user: User, index: int) -> Reference:
    span, others = _pick(base.recipe.excluded, index)
    return propose(base, user, f"put back {_title(span)}", replace(base.recipe, excluded=others))


def set_zones(base: Reference, user: User, zones: tuple[Zone, ...]) -> Reference:
    check_zones(zones)
    if zones == base.recipe.zones:
        raise InputError("Zones", "they are as they were", "Draw or remove one first")
    change = f"set {len(zones) or 'no'} zone{pluralize(len(zones))} to ignore"
    return propose(base, user, change, replace(base.recipe, zones=zones))


def set_sensitivity(base: Reference, user: User, false_alarms: float | None) -> Reference:
    check_false_alarms(1 if false_alarms is None else false_alarms, base.method)
    rate = "the default" if false_alarms is None else f"{false_alarms:g} false alarms an hour"
    return propose(
        base, user, f"set the sensitivity to {rate}", replace(base.recipe, false_alarms=false_alarms)
    )


def _pick(segments: tuple[Segment, ...], index: int) -> tuple[Segment, tuple[Segment, ...]]:
    if index >= len(segments):
        raise InputError("The list", "it has changed", "Reload the page")
    return segments[index], segments[:index] + segments[index + 1 :]


def _title(segment: Segment) -> str:
    return f"frames {segment.first_frame}–{segment.last_frame or 'end'} of {segment.name}"
