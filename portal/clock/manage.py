"""A scene's clock: its zone, how starts are read, and the periods of its week."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

import msgspec

from portal.clock.names import clean_pattern
from portal.clock.starts import place
from portal.clock.zones import clean_zone
from portal.scenes.models import MetadataClock, Scene, changing, record
from portal.teams.models import User
from portal.text import clean_name
from portal.watch.looking import read_names_again
from xvad_engine.errors import InputError
from xvad_engine.schedule import OTHER, Hours, Schedule

FIELDS = "time_zone", "name_pattern", "metadata_clock", "periods"
MOST_HOURS, MOST_PERIODS = 30, 6


def with_clock(
    scene: Scene,
    *,
    time_zone: str | None = None,
    name_pattern: str | None = None,
    metadata_clock: str | None = None,
    periods: Sequence[Hours] | None = None,
) -> Scene:
    """A copy that is not saved. None leaves a setting alone."""
    scene = copy(scene)
    if time_zone is not None:
        scene.time_zone = time_zone.strip() and clean_zone(time_zone)
    if name_pattern is not None:
        scene.name_pattern = clean_pattern(name_pattern)
    if metadata_clock is not None:
        if metadata_clock not in MetadataClock.values:
            raise InputError("The metadata's clock", "there is no such choice", "Give utc, local or nothing")
        scene.metadata_clock = metadata_clock
    if periods is not None:
        scene.periods = msgspec.json.decode(msgspec.json.encode(_clean_hours(periods)))
    if not scene.time_zone and (scene.name_pattern or scene.metadata_clock or scene.periods):
        raise InputError(scene.name, "it has no time zone", "Give the camera's, such as Europe/Berlin")
    return scene


def change_clock(scene: Scene, user: User | None, **settings: object) -> None:
    """Takes what `with_clock` does. If any is refused, none is changed."""
    with changing(scene.pk):
        scene.refresh_from_db(fields=FIELDS)
        wanted = with_clock(scene, **settings)  # type: ignore[arg-type]
        changed = {f: getattr(wanted, f) for f in FIELDS if getattr(wanted, f) != getattr(scene, f)}
        if changed:
            Scene.objects.filter(pk=scene.pk).update(**changed)
            scene.refresh_from_db(fields=FIELDS)
            record(scene.pk, user, f"changed the scene's {', '.join(changed).replace('_', ' ')}")
            if changed.keys() - {"periods"}:
                place(scene)
                read_names_again(scene)


def _clean_hours(periods: Sequence[Hours]) -> list[Hours]:
    if len(periods) > MOST_HOURS:
        raise InputError("Periods", f"they have {len(periods)} rows", f"Keep them to {MOST_HOURS}")
    names, cleaned = {OTHER.casefold(): OTHER}, []
    for hours in periods:
        name = clean_name("A period's name", hours.name)
        if not hours.days or not set(hours.days) <= set(range(7)):
            raise InputError(name, "it needs days of the week", "Choose at least one")
        if any(each.tzinfo or each.second or each.microsecond for each in (hours.start, hours.end)):
            raise InputError(name, "its times are not plain hours and minutes", "Give some such as 08:00")
        name = names.setdefault(name.casefold(), name)
        cleaned.append(replace(hours, name=name, days=tuple(sorted(set(hours.days)))))
    held = Schedule("UTC", tuple(cleaned)).hours_a_week()
    for name in (hours.name for hours in cleaned if hours.name not in held):
        raise InputError(name, "the rows above it take all its hours", "Put it before them")
    if len(held) > MOST_PERIODS:
        raise InputError("Periods", f"there are {len(held)}, with “{OTHER}”", f"Keep them to {MOST_PERIODS}")
    return cleaned
