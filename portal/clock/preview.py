"""What settings that aren't saved yet would make of a scene's real names."""

from dataclasses import dataclass
from datetime import datetime

from portal.clock.names import COMMON, read_name
from portal.clock.reading import read_starts
from portal.scenes.models import Scene, Video
from portal.watch.models import Stage

SHOWN, TRIED = 8, 2000


@dataclass(frozen=True)
class Example:
    name: str
    started_at: datetime | None
    source: str
    problem: str
    stated: str  # by its metadata


@dataclass(frozen=True)
class Preview:
    tried: int
    placed: int
    examples: list[Example]  # the latest, and some of those that get no start
    suggestions: list[str]  # patterns that fit more of the names


def preview(scene: Scene) -> Preview:
    files = scene.arrivals.exclude(stage=Stage.TAKEN).order_by("-pk")[: TRIED // 2]
    videos = [Video(name=file.name, written_at=file.written_at) for file in files]
    videos += scene.videos.order_by("-pk")[: TRIED - len(videos)]
    examples = [
        Example(
            video.name,
            start.started_at and start.started_at.astimezone(scene.zone),
            start.start_source,
            start.start_problem,
            video.stated_start or "",
        )
        for video, start in zip(videos, read_starts(scene, videos), strict=True)
    ]
    placed, unplaced = ([each for each in examples if bool(each.started_at) == has] for has in (True, False))
    unplaced = unplaced[: max(SHOWN // 2, SHOWN - len(placed))]
    suggestions = [pattern for pattern in COMMON if any(read_name(pattern, each.name) for each in unplaced)]
    shown = placed[: SHOWN - len(unplaced)] + unplaced
    return Preview(
        len(examples), len(placed), shown, [each for each in suggestions if each != scene.name_pattern]
    )
