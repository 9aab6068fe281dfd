"""The full method's events: each follows one thing about the picture, however its score flickers."""

import math
from dataclasses import dataclass, field, replace
from itertools import combinations

import cv2
import numpy as np

from xvad_engine.channels.watch import CAUSES, STAY, Reading
from xvad_engine.features.sampling import GAP_SECONDS
from xvad_engine.trail import HIDDEN, ScoreKeeper, TrailMaker, box_around
from xvad_engine.video.frames import Moment

FAINT = 0.4  # of the threshold; a happening is followed for as long as it scores this
LOST_SECONDS, QUIET_SECONDS = 3.0, 10.0  # it ends when unseen, or under the threshold, for this long
REACH, DRIFT = 4.0, 2.0  # cells; and more for each second unseen
KINDRED = 0.3  # the least cosine between the causes of two things that are taken for one
ASTRAY, ALIKE, OVERLAP_SECONDS = 12, 0.7, 1.0  # cells, a cosine and a time, for one to carry on another
STEP_SECONDS = 0.1  # for which a thing is taken to have gone on unseen, at the least
WAKE = 0.2  # of a happening's peak, that something in its path may score and be part of it
TOGETHER_SECONDS = 2.0
CROWD = 4  # this many moving happenings at once are one

Cell = tuple[int, int]  # row and column


@dataclass(frozen=True)
class Peak:
    """One cell of one sample, which is enough to explain its score."""

    reading: Reading
    parts: np.ndarray
    cell: Cell
    score: float


@dataclass(eq=False)
class Happening:
    start: Moment
    end: Moment
    slot: int  # among those that start at this frame
    peak: Peak
    position: np.ndarray  # row and column
    causes: np.ndarray  # a unit vector
    seen_at: float
    area: np.ndarray  # the cells in which it has alarmed
    first_at: Cell  # where it first alarmed
    last_at: Cell
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(2))
    pace: float = 0.0  # cells a second, when it last alarmed
    earlier: float = 0.0  # its highest score before `forget_peaks`
    alarming: bool = True
    is_crowd: bool = False
    crossing: bool = False  # it shared its blob, in the last sample, with something unlike it
    strongest: np.ndarray = field(default_factory=lambda: np.zeros(len(CAUSES)))  # each cause's highest part
    trail: TrailMaker = field(default_factory=TrailMaker)
    scores: ScoreKeeper = field(default_factory=ScoreKeeper)
    # Its highest peak beside each other happening. That counts if the two turn out to be one.
    shared: dict["Happening", Peak] = field(default_factory=dict)


class Happenings:
    def __init__(self, threshold: float) -> None:
        self.threshold = threshold
        self._open: list[Happening] = []
        self._together: dict[tuple[Happening, ...], float] = {}

    def step(self, reading: Reading, parts: np.ndarray, scores: np.ndarray) -> list[Happening]:
        """Take the next sample, and give the happenings that can no longer grow."""
        time = reading.sample.moment.time
        ended = [h for h in self._open if time - h.seen_at > max(LOST_SECONDS, 1.5 * reading.sample.interval)]
        ended += [h for h in self._open if time - h.end.time > QUIET_SECONDS + 1e-6 and h not in ended]
        self._open = [h for h in self._open if h not in ended]
        for happening in self._open:
            happening.shared = {
                other: peak for other, peak in happening.shared.items() if other in self._open
            }
            self._follow(happening, reading, parts, scores)
            happening.scores.add(self._score_of(happening, parts, scores), reading.sample.moment.frame)
        if scores.max() >= self.threshold:
            _, labels = cv2.connectedComponents((scores >= FAINT * self.threshold).view(np.uint8))
            for label in np.unique(labels[scores >= self.threshold]).tolist():
                self._claim(labels == label, reading, parts, scores)
            self._merge(time)
        return ended

    def extend(self, moment: Moment) -> None:
        """A frame that wasn't analysed alarms if the one before did. Only what stays outlasts a gap."""
        for happening in self._open:
            if happening.alarming and moment.time - happening.seen_at > GAP_SECONDS:
                happening.alarming = bool(happening.causes.argmax() == STAY)
                happening.seen_at = moment.time if happening.alarming else happening.seen_at
            if happening.alarming:
                happening.end = moment

    def forget_peaks(self) -> None:
        for happening in self._open:
            happening.earlier, happening.peak = happening.peak.score, replace(happening.peak, score=0.0)
            happening.scores = ScoreKeeper()
            happening.shared = {}

    def finish(self) -> list[Happening]:
        ended, self._open, self._together = self._open, [], {}
        return ended

    def _follow(self, happening: Happening, reading: Reading, parts: np.ndarray, scores: np.ndarray) -> None:
        sample = reading.sample
        ahead = happening.position + happening.velocity * sample.interval
        happening.position, happening.alarming = np.clip(ahead, 0, np.array(scores.shape) - 1), False
        if happening.crossing:  # the evidence is mixed, and would lead it off after the other
            happening.crossing = False
            return
        apart = _distances(happening, scores.shape, sample.moment.time)
        likely = np.tensordot(happening.causes, parts, 1) * np.maximum(1 - apart**2 / 2, 0) * (apart <= 1)
        cell = highest_cell(likely)
        if likely[cell] > 0 and scores[cell] >= FAINT * self.threshold:
            happening.position, happening.seen_at = np.array(cell, float), sample.moment.time
            moves = 1 - happening.causes[STAY] ** 2
            happening.velocity += 0.5 * (moves * reading.velocity[cell][::-1] - happening.velocity)
            happening.causes = _unit(happening.causes + sample.interval * _unit(parts[:, *cell]))

    def _score_of(self, happening: Happening, parts: np.ndarray, scores: np.ndarray) -> float:
        """Return the score where the happening is, unless something unlike it hides its own."""
        cell = tuple(happening.position.astype(int))
        is_alike = happening.causes @ _unit(parts[:, *cell]) >= KINDRED
        return float(scores[cell]) if is_alike or scores[cell] < FAINT * self.threshold else HIDDEN

    def _claim(self, blob: np.ndarray, reading: Reading, parts: np.ndarray, scores: np.ndarray) -> None:
        moment, top = reading.sample.moment, highest_cell(scores * blob)
        near = [h for h in self._open if _distances(h, blob.shape, moment.time)[blob].min() <= 1]
        causes = _unit(parts[:, *top])
        velocity = reading.velocity[top][::-1]
        kindred = [h for h in near if h.causes @ causes >= KINDRED or _is_alongside(h.velocity, velocity)]
        # Something large and plain shows as its two ends, and the second follows in the path of the first.
        around = tuple(slice(max(index - 2, 0), index + 3) for index in top)
        faint = [
            h
            for h in self._open
            if scores[top] < WAKE * max(h.peak.score, h.earlier) and causes.argmax() != STAY
        ]
        leaders = [h for h in faint if h.area[around].any()]
        owner = min(kindred or leaders, key=lambda h: np.linalg.norm(h.position - top), default=None)
        peak = Peak(reading, parts, top, float(scores[top]))
        if owner is None:
            slot = sum(h.start == moment for h in self._open)
            position = np.array(top, float)
            owner = Happening(
                moment, moment, slot, peak, position, causes, moment.time, np.zeros_like(blob), top, top
            )
            self._open.append(owner)
        owner.scores.add(peak.score, moment.frame)
        others = [h for h in near if h is not owner]
        # Where two cross their scores add up, which says nothing about either.
        core = blob & (scores >= max(FAINT * self.threshold, peak.score / 2))
        if not others:
            owner.area |= core
            owner.strongest = np.maximum(owner.strongest, parts[:, core].max(1))
            owner.peak = max(owner.peak, peak, key=lambda p: p.score)
        elif len(others) == 1:
            owner.shared[others[0]] = max(owner.shared.get(others[0], peak), peak, key=lambda p: p.score)
        owner.area[top], owner.last_at = True, top
        owner.pace = max(0.8 * owner.pace, float(np.hypot(*velocity)))
        for happening in [owner, *others]:
            if happening is owner or scores[*happening.position.astype(int)] >= self.threshold:
                happening.end, happening.seen_at, happening.alarming = moment, moment.time, True
                own = core & (_distances(happening, core.shape, moment.time) <= 0.75) if others else core
                if own.any() or happening is owner:
                    happening.trail.add(moment.time, moment.frame, box_around(own if own.any() else core))
        for pair in combinations([h for h in self._open if h is owner or h in others], 2):
            self._together[pair] = self._together.get(pair, 0) + reading.sample.interval
            if pair[0].causes @ pair[1].causes < KINDRED and pair[0].velocity @ pair[1].velocity < 0:
                pair[0].crossing = pair[1].crossing = True

    def _merge(self, time: float) -> None:
        for (older, younger), seconds in self._together.items():
            age = time - younger.start.time
            alike = older.causes @ younger.causes >= KINDRED
            if seconds >= max(TOGETHER_SECONDS, age / 2) or (alike and seconds >= age / 2 and age < 1.5):
                self._absorb(older, younger)
        for older, younger in combinations(self._open, 2):
            if _carries_on(older, younger):
                older.position, older.velocity = younger.position, younger.velocity
                older.last_at, older.pace = younger.last_at, younger.pace
                self._absorb(older, younger)
                break
        moving = [h for h in self._open if h.alarming and h.causes.argmax() != STAY]
        if len(moving) >= CROWD:
            moving[0].is_crowd = True
            for other in moving[1:]:
                self._absorb(moving[0], other)
        self._together = {p: s for p, s in self._together.items() if all(h in self._open for h in p)}

    def _absorb(self, older: Happening, younger: Happening) -> None:
        if older in self._open and younger in self._open:
            self._open.remove(younger)
            peaks = older.peak, younger.peak, older.shared.get(younger), younger.shared.get(older)
            older.peak = max(filter(None, peaks), key=lambda p: p.score)
            older.end, older.seen_at = max(older.end, younger.end), max(older.seen_at, younger.seen_at)
            older.area |= younger.area
            older.strongest = np.maximum(older.strongest, younger.strongest)
            older.trail.absorb(younger.trail)
            older.scores.absorb(younger.scores)
            older.causes = _unit(older.causes + younger.causes)
            older.alarming |= younger.alarming
            older.is_crowd |= younger.is_crowd


def _is_alongside(one: np.ndarray, other: np.ndarray) -> bool:
    return bool(np.linalg.norm(one - other) < 0.6 * np.linalg.norm(other))


def _carries_on(older: Happening, younger: Happening) -> bool:
    """Whether one began when and where the other left off, as after hiding or crossing someone."""
    gap = younger.start.time - older.end.time
    return bool(
        younger.alarming
        and not older.alarming
        and gap > -OVERLAP_SECONDS
        and older.causes @ younger.causes >= ALIKE
        and math.dist(older.last_at, younger.first_at) <= ASTRAY + older.pace * max(gap, STEP_SECONDS)
    )


def _distances(happening: Happening, shape: tuple[int, ...], time: float) -> np.ndarray:
    """Of every cell, in units of how far the happening may have got."""
    reach = (
        max(shape) * 2 if happening.is_crowd else REACH + DRIFT * min(time - happening.seen_at, LOST_SECONDS)
    )
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    return np.hypot(rows - happening.position[0], columns - happening.position[1]) / reach


def highest_cell(values: np.ndarray) -> Cell:
    return divmod(int(values.argmax()), values.shape[1])


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) + 1e-12)
