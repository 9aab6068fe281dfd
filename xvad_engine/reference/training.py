"""Training footage as a fit sees it: ordered segments, and a way to read their features."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, TypeVar

from xvad_engine.errors import InputError
from xvad_engine.features.chunk import Features, read_chunks
from xvad_engine.observer import Observer

MIN_VIDEOS = {"full": 1, "paper": 2}  # §4.3.2 calibrates each video against the others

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


@dataclass(frozen=True)
class Training:
    segment: Segment
    read: Callable[[], Iterable[Features]]  # the whole video's; may be called many times

    @classmethod
    def stored(cls, segment: Segment, files: Sequence[T], open_file: Callable[[T], IO[bytes]]) -> "Training":
        return cls(segment, lambda: read_chunks(files, open_file))

    def chunks(self, kind: type[F]) -> Iterator[F]:
        for chunk in self.read():
            assert isinstance(chunk, kind)
            yield chunk.between(self.segment.first_frame, self.segment.last_frame)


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
