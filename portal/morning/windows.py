"""Which hours a summary covers. A night or a day is by each camera's own clock."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from portal.clock.zones import instant, written

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
EVENING, MORNING = time(18), time(8)
LATEST_HOURS = 26  # so that an hour that was still on its way for one email is in the next
KINDS = "night", "day", "latest"


@dataclass(frozen=True)
class Window:
    kind: str
    day: date  # on which it ends
    until: datetime  # the end of the latest hours

    @classmethod
    def around(cls, now: datetime, zone: ZoneInfo, kind: str = "night") -> "Window":
        """The one under way, or else the last."""
        local = now.astimezone(zone)
        return cls(kind, local.date() + DAY * (kind == "night" and local.time() >= EVENING), now)

    def walls(self, zone: ZoneInfo) -> tuple[datetime, datetime]:
        """Its start and end. They have an offset only if that is the same instant for every camera."""
        if self.kind == "night":
            return datetime.combine(self.day - DAY, EVENING), datetime.combine(self.day, MORNING)
        if self.kind == "day":
            return datetime.combine(self.day, time()), datetime.combine(self.day + DAY, time())
        end = self.until.astimezone(zone).replace(second=0, microsecond=0)
        whole = end.replace(minute=0).astimezone(UTC) + HOUR * bool(end.minute)
        return (whole - LATEST_HOURS * HOUR).astimezone(zone), whole.astimezone(zone)

    def hours(self, zone: ZoneInfo) -> list[tuple[datetime, datetime]]:
        """In UTC. Daylight saving makes them one more, or one fewer."""
        start, end = (instant(wall, zone) for wall in self.walls(zone))
        return [(start + n * HOUR, min(start + (n + 1) * HOUR, end)) for n in range(-((start - end) // HOUR))]

    def title(self, zone: ZoneInfo) -> str:
        start, end = (instant(wall, zone).astimezone(zone) for wall in self.walls(zone))
        return f"{written(start, '%H:%M')} to {written(end, '%H:%M')}"
