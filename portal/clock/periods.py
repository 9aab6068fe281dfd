"""Checking a scene's periods, and keeping its reference's periods true when its clock is corrected."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from portal.jobs.models import Kind
from portal.jobs.requests import request_fit, search_again
from portal.scenes.models import Purpose, Scene
from portal.teams.models import User
from portal.text import clean_name
from xvad_engine.errors import InputError
from xvad_engine.schedule import OTHER, Hours, Schedule

MOST_HOURS = 30
MOST_PERIODS = 6

WallTimes = dict[int, datetime | None]  # by each video's id, with no offset


def clean_hours(periods: Sequence[Hours]) -> list[Hours]:
    if len(periods) > MOST_HOURS:
        raise InputError("Periods", f"they have {len(periods)} rows", f"Keep them to {MOST_HOURS}")
    names = {OTHER.casefold(): OTHER}
    cleaned = []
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


def fitted_wall_times(scene: Scene) -> WallTimes:
    """Return the starts, on the camera's wall, of the normal footage that its periods were learnt from."""
    if scene.current is None or not scene.current.periods:
        return {}
    hashes = [video["sha256"] for video in scene.current.footage]
    starts = {
        video.pk: video.local() for video in scene.videos.filter(purpose=Purpose.TRAIN, sha256__in=hashes)
    }
    return {pk: start and start.replace(tzinfo=None) for pk, start in starts.items()}


def follow_clock_change(scene: Scene, user: User | None, before: WallTimes) -> bool:
    """Bring the scene's scores up to date, and return whether that begins with a new fit.

    If the normal footage now lies at other hours, the reference's "night" is no longer the night, and
    searching with it would withdraw real alarms. A fit that is under way has read the old clock too.
    """
    fits = scene.jobs.active().filter(kind=Kind.FIT)
    if fitted_wall_times(scene) != before or any("starts" in fit.params for fit in fits):
        with suppress(InputError):  # too little normal footage is left to fit
            request_fit(scene, user)
            return True
    search_again(scene.pk)
    return False
