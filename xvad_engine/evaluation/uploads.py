"""Reading label files that nobody has vouched for, in a process that can hang or crash without us."""

from dataclasses import dataclass
from pathlib import Path
from subprocess import SubprocessError

import msgspec

from xvad_engine.apart import answer, ask
from xvad_engine.errors import InputError
from xvad_engine.evaluation.figures import Span, flags_of, spans_of
from xvad_engine.evaluation.labels import label_videos
from xvad_engine.evaluation.truth import Truth
from xvad_engine.observer import Observer

TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class PlainTruth:
    """A `Truth` as JSON can hold it."""

    source: str
    spans: tuple[Span, ...]
    frames: int | None  # if the file has a flag for each

    @property
    def truth(self) -> Truth:
        flags = None if self.frames is None else flags_of(self.spans, self.frames)
        return Truth(Path(self.source), flags, self.spans)


@dataclass(frozen=True)
class Understood:
    by_video: dict[str, list[PlainTruth]]
    omitted: list[str]  # by a table, and so taken to hold nothing
    notes: list[str]


def read_apart(path: Path, stems: list[str]) -> Understood:
    try:
        return msgspec.convert(ask(__name__, str(path), stems, timeout=TIMEOUT_SECONDS), Understood)
    except SubprocessError:
        raise InputError(path, "reading it hung or crashed", "Save the labels again") from None


class _Notes(Observer):
    def __init__(self) -> None:
        self.notes: list[str] = []

    def note(self, message: str) -> None:
        self.notes.append(message)

    def skip(self, error: InputError) -> None:
        self.notes.append(str(error))


def _read(path: str, stems: list[str]) -> Understood:
    def plain(truth: Truth) -> PlainTruth:
        if truth.flags is None:
            return PlainTruth(truth.source.name, truth.spans, None)
        return PlainTruth(truth.source.name, tuple(spans_of(truth.flags)), len(truth.flags))

    known = label_videos(Path(path), stems, observer := _Notes())
    by_video = {stem: [*map(plain, truths)] for stem, truths in known.by_video.items()}
    return Understood(by_video, known.omitted, observer.notes)


if __name__ == "__main__":
    answer(_read)
