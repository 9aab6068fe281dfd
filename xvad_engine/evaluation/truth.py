"""One video's ground truth, and how it lines up with the video's frames."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from xvad_engine.durations import clock
from xvad_engine.errors import InputError
from xvad_engine.evaluation.figures import Span, flags_of, spans_of

OVERRUN_SECONDS = 1.0  # people round a video's end up
OWN_LABELS = "Use the labels made for this very video, uncut"
SPREADSHEET_TIMES = "A spreadsheet takes 1:02 for 1:02:00, so type 0:01:02 there"


@dataclass(frozen=True)
class Truth:
    source: str  # the file
    spans: tuple[Span, ...] = ()  # zero-based and inclusive
    frames: int | None = None  # if the file has a flag for each
    seconds: tuple[tuple[float, float], ...] = ()
    overruns: bool = False  # by its format's rules, a span may end after the video does
    from_masks: bool = False
    # Where 1,234 was read as just over a second: the end that the other reading gives, and the cell.
    doubt: tuple[float, str] | None = None

    @classmethod
    def of_flags(cls, source: str, flags: np.ndarray, *, from_masks: bool) -> "Truth":
        return cls(source, tuple(spans_of(flags)), len(flags), from_masks=from_masks)

    def per_frame(self, video: str, times: np.ndarray, *, black_lead: bool) -> np.ndarray:
        """A flag for each of the frames that have these times (Algorithm A1, lines 14 to 18)."""
        count = len(times)
        if black_lead and self.frames == count - 1:
            return np.append(False, flags_of(self.spans, count - 1))
        if self.frames not in (None, count):
            raise InputError(
                self.source, f"it labels {self.frames} frames, but {video} has {count}", OWN_LABELS
            )
        for first, last in self.spans:
            if (first if self.overruns else last) >= count:
                cause = f"a label for {video} ends at frame {last}, but its last frame is {count - 1}"
                raise InputError(self.source, cause, OWN_LABELS)
        return flags_of([*self.spans, *(self._in_frames(video, times) if self.seconds else [])], count)

    def _in_frames(self, video: str, times: np.ndarray) -> list[Span]:
        """Each end goes to the nearest frame, but never across a gap in the recording."""
        if self.doubt and self.doubt[0] <= times[-1] + OVERRUN_SECONDS:
            cause = f"{self.doubt[1]} could be seconds with a fraction, or thousands of them"
            raise InputError(self.source, cause, "Write it with four decimals, or with no separator")
        steps = np.diff(times)
        usual = float(np.median(steps[steps > 0])) if steps.any() else 0.0
        reach = np.minimum(steps, usual) / 2
        opens, closes = times - np.append(usual, reach), times + np.append(reach, usual)
        spans = []
        for start, end in self.seconds:
            first, last = int(np.searchsorted(closes, start)), int(np.searchsorted(opens, end, "right")) - 1
            if first == len(times) or end > closes[-1] + OVERRUN_SECONDS:
                cause = f"a label for {video} ends at {clock(end)}, but the video ends at {clock(times[-1])}"
                remedy = "Count time from the video's first frame, as h:mm:ss"
                raise InputError(
                    self.source, cause, f"{remedy}. {SPREADSHEET_TIMES}" if end % 60 == 0 else remedy
                )
            if first > last and times[first] - times[last] > 4 * usual:
                cause = f"{clock(start)} to {clock(end)} lies in a gap in {video}'s recording"
                raise InputError(self.source, cause, "Give times as the player shows them, gaps included")
            spans.append((min(first, last), last))
        return spans


def agreed(truths: Sequence[Truth], video: str, times: np.ndarray, black_lead: bool) -> np.ndarray:
    """Each frame's flag, if every file that labels the video says the same."""
    flags, *others = (truth.per_frame(video, times, black_lead=black_lead) for truth in truths)
    for truth, other in zip(truths[1:], others, strict=True):
        if not np.array_equal(flags, other):
            cause = f"it disagrees with {truths[0].source} about {video}"
            raise InputError(truth.source, cause, "Give just one of them")
    return flags


def told(spans: Sequence[Span], times: np.ndarray, most: int = 6) -> str:
    """The spans, for a person to check."""
    said = [f"{clock(times[a])}–{clock(times[b])} (frames {a}–{b})" for a, b in spans[:most]]
    return ", ".join(said) + (f" and {len(spans) - most} more" if spans[most:] else "") or "Nothing happens"
