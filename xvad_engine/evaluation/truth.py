"""One video's ground truth, and how it lines up with the video's frames."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import numpy as np

from xvad_engine.errors import InputError
from xvad_engine.video.suffixes import VIDEO_SUFFIXES


@dataclass(frozen=True)
class Truth:
    source: Path
    flags: np.ndarray | None = None  # one for each frame; or else
    spans: tuple[tuple[int, int], ...] = ()  # zero-based and inclusive

    def per_frame(self, video: str, count: int, *, black_lead: bool) -> np.ndarray:
        """A flag for each of the video's `count` frames (Algorithm A1, lines 14 to 18)."""
        remedy = "Use the labels made for this very video, uncut"
        if self.flags is None:
            flags = np.zeros(count, bool)
            for first, last in self.spans:
                if last >= count:
                    cause = f"a label for {video} ends at frame {last}, but its last frame is {count - 1}"
                    raise InputError(self.source, cause, remedy)
                flags[first : last + 1] = True
            return flags
        if black_lead and len(self.flags) == count - 1:
            return np.append(False, self.flags)
        if len(self.flags) != count:
            raise InputError(
                self.source, f"it labels {len(self.flags)} frames, but {video} has {count}", remedy
            )
        return self.flags


def agreed(truths: Sequence[Truth], video: str, count: int, black_lead: bool) -> np.ndarray:
    """Each frame's flag, if every file that labels the video says the same."""
    flags, *others = (truth.per_frame(video, count, black_lead=black_lead) for truth in truths)
    for truth, other in zip(truths[1:], others, strict=True):
        if not np.array_equal(flags, other):
            cause = f"it disagrees with {truths[0].source.name} about {video}"
            raise InputError(truth.source, cause, "Name just one of them")
    return flags


def match_name(name: str, stems: list[str]) -> str | None:
    """The scored video that a label's name means, if exactly one fits."""
    if name in stems:
        return name
    path = PureWindowsPath(name)  # reads either kind of slash
    wanted = _plain(path.stem if path.suffix.lower() in VIDEO_SUFFIXES else path.name)
    matches = [stem for stem in stems if _plain(stem) == wanted]
    return matches[0] if len(matches) == 1 else None


def _plain(name: str) -> str:
    name = unicodedata.normalize("NFKC", name).casefold().strip()
    return name.lstrip("0") if name.isdecimal() else name  # Avenue labels 01.avi in 1_label.mat
