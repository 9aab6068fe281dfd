"""How often normal footage reaches a score, and so where the threshold goes."""

import math
from dataclasses import dataclass

import numpy as np

from xvad_engine.durations import spoken

KEPT_PEAKS = 2000
TAIL_PEAKS = 12  # at least this many of the highest give the tail its slope
SLOPES = 2.5, 8.0
PRIOR_SLOPE, PRIOR_PEAKS = 4.0, 4  # what is assumed when there are few, and how many it counts as
PAUSE_SECONDS = 2  # a score must stay under half a peak this long for the next rise to be another alarm
DEFAULT_HOURS, DEFAULT_RATES = (1 / 6, 3), (30, 1)  # of training footage, and false alarms an hour
SUPPORT = 2.5  # alarms that the held-out footage must hold, for a rate to count as measured
MIN_THRESHOLD = 1.0
SCAN_MOMENTS = 3


@dataclass(frozen=True)
class Tail:
    """The peaks of the held-out scores, highest first."""

    peaks: tuple[float, ...]
    hours: float
    troubles: int  # with the camera, in the same footage

    def per_hour(self, score: float) -> float:
        scores, counts, slope = self._curve()
        if score >= scores[0]:
            return counts[0] * (score / scores[0]) ** -slope / self.hours
        return float(np.interp(-score, -scores, counts)) / self.hours

    def score_at(self, per_hour: float) -> float:
        (scores, counts, slope), wanted = self._curve(), per_hour * self.hours
        if wanted <= counts[0]:
            return float(scores[0] * (wanted / counts[0]) ** (-1 / slope))
        return float(np.interp(wanted, counts, scores))

    def _curve(self) -> tuple[np.ndarray, np.ndarray, float]:
        """Counted where peaks are many. Above that it is a power law, fitted by the median so that one
        real happening in the training footage doesn't move it.
        """
        peaks = np.array([*(peak for peak in self.peaks if peak > MIN_THRESHOLD), MIN_THRESHOLD])
        top = min(max(TAIL_PEAKS, round(4 * self.hours)), len(peaks) - 1)
        excess = float(np.median(np.log(peaks[:top] / peaks[top]))) if top else 0.0
        slope = (top + PRIOR_PEAKS) / (top * excess / math.log(2) + PRIOR_PEAKS / PRIOR_SLOPE)
        return peaks[top:], np.arange(top, len(peaks)) + 0.5, float(np.clip(slope, *SLOPES))

    def threshold(self, per_hour: float | None, floor: float = 0, *, scan: bool = False) -> float:
        """For the false alarms an hour that were asked for, or else the default: at least `floor`."""
        if per_hour is not None:
            return round(max(self.score_at(per_hour), MIN_THRESHOLD), 3)
        if scan:
            shown = SCAN_MOMENTS + round(self.hours)
            between = np.mean([*self.peaks, *[0] * (shown + 1)][shown - 1 : shown + 1])
            return round(max(float(between), MIN_THRESHOLD), 3)
        default = math.exp(np.interp(math.log(self.hours), np.log(DEFAULT_HOURS), np.log(DEFAULT_RATES)))
        return round(max(self.score_at(default), floor, MIN_THRESHOLD), 3)

    @property
    def lowest_measurable(self) -> float:
        """The lowest rate an hour that this much footage can measure."""
        return SUPPORT / self.hours

    def measured_per_hour(self, score: float) -> float | None:
        """Return how often the score is reached, or None if the footage is too short to tell."""
        rate = float(self.per_hour(score))
        return rate if rate >= self.lowest_measurable else None

    def promise(self, threshold: float) -> str:
        """Say how many false alarms to expect at this threshold, as far as the footage shows."""
        if (rate := self.measured_per_hour(threshold)) is not None:
            return f"Expect about {count_false_alarms(rate)} an hour."
        if self.lowest_measurable <= 1:
            return "Expect fewer than 1 false alarm an hour."
        return (
            f"The rate of false alarms is not known: {spoken(3600 * self.hours)} of normal footage is "
            f"too short to measure one under {_rounded(self.lowest_measurable)} an hour."
        )


def count_false_alarms(count: float) -> str:
    """Word a number of false alarms, to two significant figures."""
    figure = _rounded(count)
    return f"{figure} false alarm" if figure == "1" else f"{figure} false alarms"


def _rounded(rate: float) -> str:
    return f"{float(f'{rate:.2g}'):,g}"


def find_peaks(times: np.ndarray, scores: np.ndarray) -> list[float]:
    """Of one video: the top of each stretch that would be one alarm."""
    if not len(times):
        return []
    seconds = np.unique(times.astype(int), return_inverse=True)[1]
    highest = np.zeros(seconds[-1] + 1)
    np.maximum.at(highest, seconds, scores)
    claimed, peaks = np.zeros(len(highest), bool), []
    for second in np.argsort(-highest, kind="stable")[: np.count_nonzero(highest > MIN_THRESHOLD)].tolist():
        if claimed[second]:
            continue
        ends = [_stretch_end(highest, claimed, second, step) for step in (-1, 1)]
        if not claimed[ends].any():
            peaks.append(round(float(highest[second]), 4))
        claimed[ends[0] : ends[1] + 1] = True
    return peaks


def _stretch_end(highest: np.ndarray, claimed: np.ndarray, start: int, step: int) -> int:
    end, at = start, start + step
    while 0 <= at < len(highest) and abs(at - end) <= PAUSE_SECONDS and not claimed[end]:
        if highest[at] >= highest[start] / 2:
            end = at
        at += step
    return end
