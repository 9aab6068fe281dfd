"""A scene's clock: its zone, how starts are read, and the periods of its week."""

from collections.abc import Sequence
from copy import copy
from typing import Any

import msgspec

from portal.clock.names import clean_pattern
from portal.clock.periods import clean_hours, fitted_wall_times, follow_clock_change
from portal.clock.starts import place_all
from portal.clock.zones import clean_zone
from portal.scenes.models import MetadataClock, Scene, changing, record
from portal.teams.models import User
from portal.watch.looking import read_names_again
from xvad_engine.errors import InputError
from xvad_engine.schedule import Hours

FIELDS = "time_zone", "name_pattern", "name_zone", "metadata_clock", "periods"


def with_clock(
    scene: Scene,
    *,
    time_zone: str | None = None,
    name_pattern: str | None = None,
    name_zone: str | None = None,
    metadata_clock: str | None = None,
    periods: Sequence[Hours] | None = None,
) -> Scene:
    """A copy that is not saved. None leaves a setting alone."""
    scene = copy(scene)
    if time_zone is not None:
        scene.time_zone = time_zone.strip() and clean_zone(time_zone)
    if name_pattern is not None:
        scene.name_pattern = clean_pattern(name_pattern)
    if name_zone is not None:
        scene.name_zone = name_zone.strip() and clean_zone(name_zone)
    if metadata_clock is not None:
        if metadata_clock not in MetadataClock.values:
            raise InputError("The metadata's clock", "there is no such choice", "Give utc, local or nothing")
        scene.metadata_clock = metadata_clock
    if periods is not None:
        scene.periods = msgspec.json.decode(msgspec.json.encode(clean_hours(periods)))
    if not scene.time_zone and (scene.name_pattern or scene.metadata_clock or scene.periods):
        raise InputError(scene.name, "it has no time zone", "Give the camera's, such as Europe/Berlin")
    return scene


def change_clock(scene: Scene, user: User | None, **settings: Any) -> bool:
    """Save the settings that `with_clock` takes, all or none, and return whether that started a fit."""
    with changing(scene.pk):
        scene.refresh_from_db()
        wanted = with_clock(scene, **settings)
        changed = {f: getattr(wanted, f) for f in FIELDS if getattr(wanted, f) != getattr(scene, f)}
        if not changed:
            return False
        before = fitted_wall_times(scene)
        Scene.objects.filter(pk=scene.pk).update(**changed)
        scene.refresh_from_db(fields=FIELDS)
        record(scene.pk, user, f"changed the scene's {', '.join(changed).replace('_', ' ')}")
        if changed.keys() == {"periods"}:
            return False
        place_all(scene)
        read_names_again(scene)
        return follow_clock_change(scene, user, before)
