"""Trouble with the picture itself. While it lasts, the other channels neither score nor learn."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from xvad_engine.channels.views import Match, Matcher, Views, changes_colour, colourfulness, gradients
from xvad_engine.features.chunk import Sample
from xvad_engine.video.frames import Moment

SETTLE_SECONDS = 1.0  # of the usual view, after which trouble is over
BRIEF_SECONDS = 1.5
ANNOUNCE_SECONDS = 2.0  # for which footage that never showed the scene alarms
FLAT, COVERED = 0.15, 0.4  # an edge with this much of its strength is gone, and this share gone is a cover
LIGHT_STEP = 1.15


@dataclass(frozen=True)
class Sight:
    moment: Moment
    match: Match
    home: bool
    brightness: float
    colour: float
    covered: bool


@dataclass
class Trouble:
    first: Sight
    before: Sight | None  # None if the footage began like this
    latest: Sight
    shown: Sight  # of the first few, the one that differs most
    end: Moment
    away: dict[str, int] = field(default_factory=dict)  # glances, by what they seemed to be
    brightest: float = 0.0
    away_until: float = 0.0
    alarming: bool = True

    @property
    def never_home(self) -> bool:
        return self.before is None and not self.latest.home

    @property
    def cause(self) -> str:
        before, after = self.before, self.latest
        brief = after.home and self.away_until - self.first.moment.time < BRIEF_SECONDS
        if before and after.home:
            if brief and self.brightest > LIGHT_STEP * max(before.brightness, after.brightness):
                if not self.away or self.shown.covered or self.shown.brightness > 200:
                    return "flash"
            elif brief and changes_colour(before.colour, after.colour):
                return "infrared" if after.colour < before.colour else "colour"
        if self.away:
            if before and after.home and self.away_until == self.first.moment.time:
                return "cut"  # one stray frame
            commonest = max(self.away, key=lambda name: self.away[name])
            return "wrong camera" if commonest == "cut" and self.never_home else commonest
        if self.shown.covered:
            return "covered"
        ratio = after.brightness / before.brightness if before else 1
        return "cut" if 1 / LIGHT_STEP < ratio < LIGHT_STEP else "light"


class CameraWatch:
    def __init__(self, views: Views) -> None:
        self._views, self._matcher = views, Matcher(list(views.images))
        self._strengths = [_strength(image) for image in views.images]
        self._settled_from = 0.0
        self.sight: Sight | None = None
        self.trouble: Trouble | None = None

    def step(self, sample: Sample) -> Trouble | None:
        """Gives trouble once it is over."""
        if sample.glance is not None:
            self._look(sample, sample.glance)
        trouble, time = self.trouble, sample.moment.time
        if trouble is None:
            return None
        if trouble.latest.home and sample.glance is not None and time - self._settled_from >= SETTLE_SECONDS:
            self.trouble = None
            return trouble
        # Footage that never showed the scene is named once, and is not hours of anomaly.
        trouble.alarming &= trouble.before is not None or time - trouble.first.moment.time <= ANNOUNCE_SECONDS
        self.extend(sample.moment)
        return None

    def extend(self, moment: Moment) -> None:
        if self.trouble and self.trouble.alarming:
            self.trouble.end = moment

    def _look(self, sample: Sample, glance: np.ndarray) -> None:
        match, before = self._matcher.match(glance), self.sight
        home = match.is_home or not self._views.recognisable
        brightness, colour = float(glance.mean()) + 8, colourfulness(glance)
        recoloured = before is not None and not sample.opens_run and changes_colour(before.colour, colour)
        troubled = sample.upset or recoloured or not home
        covered = troubled and self._is_covered(glance, match, home)
        sight = self.sight = Sight(sample.moment, match, home, brightness, colour, covered)
        if troubled:
            self._settled_from = sample.moment.time
            self.trouble = self.trouble or Trouble(sight, before, sight, sight, sample.moment)
        if trouble := self.trouble:
            trouble.latest, trouble.brightest = sight, max(trouble.brightest, brightness)
            worse = (covered, -match.here) > (trouble.shown.covered, -trouble.shown.match.here)
            soon = sample.moment.time - trouble.first.moment.time <= ANNOUNCE_SECONDS
            if troubled and worse and soon:
                trouble.shown = sight
            if not home:
                seems = "moved" if match.is_shifted else "covered" if covered else "cut"
                trouble.away[seems] = trouble.away.get(seems, 0) + 1
                trouble.away_until = sample.moment.time

    def _is_covered(self, glance: np.ndarray, match: Match, home: bool) -> bool:
        usual, now = self._strengths[match.view], _strength(glance)
        textured = usual >= max(np.median(usual), 0.5)
        if not textured.any():
            return False
        kept = now[textured] / usual[textured]
        if home:  # part of the view is left, and shows how strong edges are in this light
            return bool(np.mean(kept < FLAT * np.quantile(kept, 0.9)) > COVERED)
        return bool(np.mean(kept < FLAT) > COVERED and now.mean() < 0.4 * usual.mean())


def _strength(glance: np.ndarray) -> np.ndarray:
    return cv2.blur(np.abs(gradients(glance)), (7, 7))
