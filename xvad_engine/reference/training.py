"""Training footage as a fit sees it: ordered segments, and a way to read their features."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import IO, TypeVar

from xvad_engine.errors import InputError
from xvad_engine.features.chunk import CHUNK_FRAMES, Features, read_chunks
from xvad_engine.observer import Observer
from xvad_engine.trail import Trail

MIN_VIDEOS = {"full": 1, "paper": 2}  # §4.3.2 calibrates each video against the others
HARMLESS_TROUBLES = (
    "cut",
    "flash",
    "light",
    "infrared",
    "colour",
)  # after the others, nothing can be searched

T = TypeVar("T")
F = TypeVar("F", bound=Features)


@dataclass(frozen=True)
class Segment:
    """A span of a video that stands for normal. It names the footage and holds none of it."""

    name: str
    sha256: str
    path: str | None = None
    fps: float | None = None  # only if the user stated it
    first_frame: int = 0
    last_frame: int | None = None  # inclusive; None is the video's end
    # A lesson, which is an alarm taught as normal, has these too.
    trail: Trail = ()
    causes: tuple[str, ...] = ()

    @property
    def is_lesson(self) -> bool:
        return bool(self.trail)

    @property
    def is_trouble(self) -> bool:
        return any(cause in HARMLESS_TROUBLES for cause in self.causes)


@dataclass(frozen=True)
class Training:
    segment: Segment
    read: Callable[[slice], Iterable[Features]]  # these of the video's chunks; may be called many times
    start: float | None = None  # the instant of the video's first frame, if known

    @classmethod
    def stored(
        cls,
        segment: Segment,
        files: Sequence[T],
        open_file: Callable[[T], IO[bytes]],
        start: float | None = None,
    ) -> "Training":
        return cls(segment, lambda wanted: read_chunks(files[wanted], open_file), start)

    def cut(self, first: int, last: int | None) -> "Training":
        return replace(self, segment=replace(self.segment, first_frame=first, last_frame=last))

    def chunks(self, kind: type[F]) -> Iterator[F]:
        first, last = self.segment.first_frame, self.segment.last_frame
        for chunk in self.read(
            slice(first // CHUNK_FRAMES, None if last is None else last // CHUNK_FRAMES + 1)
        ):
            assert isinstance(chunk, kind)
            yield chunk.between(first, last)


def in_order(training: Iterable[Training], method: str, observer: Observer) -> list[Training]:
    """By name and then hash, so the order given changes nothing, and without repeats."""
    kept: dict[tuple[str, int, int | None], Training] = {}
    for item in sorted(training, key=lambda t: (t.segment.name, t.segment.sha256, t.segment.first_frame)):
        segment = item.segment
        first = kept.setdefault((segment.sha256, segment.first_frame, segment.last_frame), item)
        if first is not item:
            # A copy in another fold would be its twin's neighbour at distance 0, and everything would alarm.
            observer.note(f"{segment.name}: the same footage as {first.segment.name}, so it counts once.")
    require_enough({key[0]: item.segment.name for key, item in kept.items()}.values(), method)
    return list(kept.values())


def require_enough(names: Iterable[str], method: str) -> None:
    """`names` has one entry for each different training video."""
    names = list(names)
    if not names:
        raise InputError(
            "No training footage",
            "there is nothing to learn normal from",
            f"Add {'at least 2 videos' if method == 'paper' else 'a video'} of an ordinary day",
        )
    if len(names) < MIN_VIDEOS[method]:
        raise InputError(
            names[0],
            "this is the only usable training video, and the paper's method needs two different ones",
            "Add another video of an ordinary day, or use the full method",
        )


def list_names(training: Sequence[Training]) -> str:
    names = list(dict.fromkeys(item.segment.name for item in training))
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
