"""A week divided into named periods, by the clock on the camera's wall."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, time
from zoneinfo import ZoneInfo

import numpy as np

OTHER = "Other times"
DAY_MINUTES = 24 * 60

Stretch = tuple[str, int, int]  # a period's name, and a first and last frame


@dataclass(frozen=True)
class Hours:
    """Several can share a name, and are then one period."""

    name: str
    days: tuple[int, ...]  # on which it begins; Monday is 0
    start: time
    end: time  # on the next day, unless it is after `start`

    def holds(self, day: int, minute: int) -> bool:
        start, end = (60 * each.hour + each.minute for each in (self.start, self.end))
        back, since = divmod(minute - start, DAY_MINUTES)
        return (day + back) % 7 in self.days and since <= (end - start - 1) % DAY_MINUTES


@dataclass(frozen=True)
class Schedule:
    zone: str
    hours: tuple[Hours, ...]  # where two overlap, the first holds

    def hours_a_week(self) -> dict[str, float]:
        minutes = Counter(self._name(*divmod(minute, DAY_MINUTES)) for minute in range(7 * DAY_MINUTES))
        names = [*(each.name for each in self.hours), OTHER]
        return {name: minutes[name] / 60 for name in names if minutes[name]}

    def name_at(self, instant: float) -> str:
        """An instant is in seconds since 1970."""
        local = datetime.fromtimestamp(instant, ZoneInfo(self.zone))
        return self._name(local.weekday(), 60 * local.hour + local.minute)

    def stretches(self, start: float, timeline: np.ndarray) -> list[Stretch]:
        """Of some frames of a video that began at the instant `start`."""
        minutes, firsts = np.unique((start + timeline["time"]) // 60, return_index=True)
        names = [self.name_at(60 * minute) for minute in minutes.tolist()]
        changes = [n for n, name in enumerate(names) if not n or name != names[n - 1]]
        frames, edges = timeline["frame"], [*firsts[changes], len(timeline)]
        return [
            (names[n], int(frames[edges[i]]), int(frames[edges[i + 1] - 1])) for i, n in enumerate(changes)
        ]

    def _name(self, day: int, minute: int) -> str:
        return next((each.name for each in self.hours if each.holds(day, minute)), OTHER)
