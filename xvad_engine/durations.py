"""Lengths of time, as people say and write them."""

UNITS = (("year", 365 * 86400), ("month", 30 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60))


def spoken(seconds: float) -> str:
    """`90 seconds`, `4 minutes`, `6 hours`."""
    name, size = next(((name, size) for name, size in UNITS if seconds >= 2 * size), ("second", 1))
    count = max(1, round(seconds / size))
    return f"{count} {name}{'s' * (count > 1)}"


def clock(seconds: float) -> str:
    """0:07.3, or 1:02:07.3 past the hour."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return (f"{hours}:{minutes:02}" if hours else str(minutes)) + f":{tenths / 10:04.1f}"
