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
SUPPORT = 2.5  # alarms that the held-out footage must hold, for a rate to be more than a guess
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

    def promise(self, threshold: float) -> str:
        rate, least = self.per_hour(threshold), SUPPORT / self.hours
        figure = f"about {_rounded(rate)}" if rate >= 0.95 else "fewer than 1"
        said = f"Expect {figure} false alarm{'s' * (not figure.endswith(' 1'))} an hour."
        if max(rate, 1) < least:
            said += f" That is a guess: {spoken(3600 * self.hours)} of footage is too short"
            said += f" to support a figure under {_rounded(least)}."
        return said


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
