"""What a scene's settings make of its videos' starts. Where that is in doubt, a video has none."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from portal.clock.names import read_name
from portal.clock.zones import instant, instants
from portal.scenes.models import MetadataClock, Scene, StartSource, Video

PROMPTLY = timedelta(minutes=5)  # from a recording's end, for its file to be closed


@dataclass(frozen=True)
class Start:
    started_at: datetime | None = None
    start_source: str = ""
    start_problem: str = ""


def wall_time(scene: Scene, video: Video) -> tuple[datetime, str] | None:
    """What its name says, or else its metadata, and which."""
    if scene.name_pattern and (named := read_name(scene.name_pattern, video.name)):
        return named, StartSource.NAME
    if scene.metadata_clock and video.stated_start:
        stated = datetime.fromisoformat(video.stated_start)
        return stated.replace(
            tzinfo=UTC if scene.metadata_clock == MetadataClock.UTC else None
        ), StartSource.METADATA
    return None


def zone_of(scene: Scene, source: str) -> ZoneInfo:
    """Return the time zone in which this source gives its times, where they have no offset."""
    return ZoneInfo(scene.name_zone) if source == StartSource.NAME and scene.name_zone else scene.zone


def read_starts(scene: Scene, videos: Sequence[Video]) -> list[Start]:
    """Two that give the same time in a repeated hour settle each other, if both are among these."""
    readings, alike = [wall_time(scene, video) for video in videos], defaultdict(list)
    for video, reading in zip(videos, readings, strict=True):
        alike[reading].append(video)
    return [
        _start(scene, video, reading, alike[reading]) for video, reading in zip(videos, readings, strict=True)
    ]


def _start(scene: Scene, video: Video, reading: tuple[datetime, str] | None, alike: list[Video]) -> Start:
    if video.start_source == StartSource.PERSON:
        return Start(_set_by_person(scene, video), StartSource.PERSON)
    if reading is None:
        lacks = ["its name doesn't fit the scene's pattern"] * bool(scene.name_pattern)
        lacks += ["its metadata gives none"] * bool(scene.metadata_clock and video.stated_start is not None)
        return Start(start_problem=f"It has no start: {', and '.join(lacks)}." if lacks else "")
    wall, source = reading
    zone = zone_of(scene, source)
    said = f"It has no start: {StartSource(source).label} says {wall:%H:%M on %Y-%m-%d}, which"
    if not (found := instants(wall, zone)):
        hint = "If the recorder ignores daylight saving, choose a zone that has none, such as Etc/GMT-1."
        return Start(start_problem=f"{said} the clocks of {zone.key} skipped. {hint}")
    twins = [other for other in alike if other.sha256 != video.sha256] if found[1:] else []
    if chosen := _choose(video, twins, *found) if found[1:] else found[0]:
        return Start(chosen, source)
    return Start(start_problem=f"{said} came twice in {zone.key}. Say on its page which is meant.")


def _set_by_person(scene: Scene, video: Video) -> datetime | None:
    """A time that was typed with no offset stays as it was typed when the scene's zone is corrected."""
    if not video.typed_start:
        return video.started_at
    wall = datetime.fromisoformat(video.typed_start)
    return video.started_at if video.started_at in instants(wall, scene.zone) else instant(wall, scene.zone)


def _choose(video: Video, twins: list[Video], first: datetime, second: datetime) -> datetime | None:
    half, written = (second - first) / 2, video.written_at
    for twin in twins if len(twins) == 1 else ():
        if twin.start_source == StartSource.PERSON and twin.started_at in (first, second):
            return first if twin.started_at == second else second
        # Files that were copied together were written in any order.
        if written and twin.written_at and abs(written - twin.written_at) > half:
            return first if written < twin.written_at else second
    length = timedelta(seconds=video.duration or 0)
    if written and written < second + length / 2:  # the second hadn't been recorded yet
        return first
    return second if written and length and abs(written - second - length) < PROMPTLY else None
