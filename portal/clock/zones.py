"""Times on a wall clock, and the instants that they stand for."""

from datetime import UTC, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from xvad_engine.errors import InputError
from xvad_engine.limits import CLOCK_YEARS


@cache
def zone_names() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def clean_zone(name: str) -> str:
    wanted = name.strip().replace(" ", "_").lower()
    if found := next((each for each in zone_names() if each.lower() == wanted), None):
        return found
    raise InputError("The time zone", f"“{name[:64]}” is none", "Give one such as Europe/Berlin")


def instants(wall: datetime, zone: ZoneInfo) -> list[datetime]:
    """In UTC: two in the hour that daylight saving repeats, and none in the one that it skips."""
    if wall.tzinfo:
        return [wall.astimezone(UTC)]
    both = {wall.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1)}
    return sorted(each for each in both if each.astimezone(zone).replace(tzinfo=None) == wall)


def instant(wall: datetime, zone: ZoneInfo) -> datetime:
    """For the edge of a span: the first time that the clock reaches it, or would have."""
    return (wall if wall.tzinfo else wall.replace(tzinfo=zone)).astimezone(UTC)


def parse(label: str, text: str) -> datetime:
    """With an offset only if it has one."""
    try:
        if (when := datetime.fromisoformat(text.strip())).year in CLOCK_YEARS:
            return when
    except ValueError:
        pass
    raise InputError(label, "this is not a date and time", "Give one such as 2027-01-31 18:30:00")


def written(local: datetime, form: str = "%H:%M:%S") -> str:
    """The zone's letters tell apart the two hours that daylight saving gives one name."""
    return f"{local:%a} {local.day} {local:%b %Y}, {local:{form} %Z}"


def iso(local: datetime | None) -> str | None:
    return local.isoformat(timespec="milliseconds") if local else None
