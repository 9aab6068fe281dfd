"""The paper's four panels as HTML and SVG, with no script and no inline style. `static/` styles them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from xvad_engine.durations import clock
from xvad_engine.explain.records import CHANNELS, Alarm, Explanation
from xvad_engine.explain.subject import own_scores
from xvad_engine.features.settings import Box
from xvad_engine.objects.records import Detection, Objects
from xvad_engine.trace import Trace

STATIC = Path(__file__).parent / "static"
TRACE_POINTS = 600
# Samples of the inferno colour map: its lightness rises steadily, so it reads with any colour vision.
HEAT = np.array([(66, 10, 104), (147, 38, 103), (221, 81, 58), (252, 165, 10), (246, 215, 70)])


def heat_colour(level: float, *, solid: bool = False) -> str:
    """As #rrggbbaa. Over a picture, the lowest levels are left clear."""
    stops = np.linspace(0, 1, len(HEAT))
    opacity = 1 if solid else (0.14 + 0.3 * level**2) * (level > 0.12)
    return "#" + "".join(
        f"{round(value):02x}" for value in (*(np.interp(level, stops, c) for c in HEAT.T), 255 * opacity)
    )


def _pixels(box: Box, size: tuple[int, int]) -> tuple[float, ...]:
    """x, y, width and height."""
    left, top, right, bottom = (fraction * side for fraction, side in zip(box, size * 2, strict=True))
    return tuple(round(value, 2) for value in (left, top, right - left, bottom - top))


templates = Environment(
    loader=PackageLoader("xvad_engine"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.globals["channels"] = CHANNELS
templates.filters |= {"clock": clock, "heat": heat_colour, "pixels": _pixels}


@dataclass(frozen=True)
class Figure:
    explanation: Explanation
    frame_url: str | None  # None draws the cells on a blank, and says that the footage is missing
    nearest_url: str | None = None
    objects: Objects | None = None
    objects_note: str = ""  # why there are none to show

    @property
    def candidate(self) -> Detection | None:
        return self.explanation.candidate(self.objects)

    def thumbnail(self) -> Markup:
        return _macro("thumbnail", self)

    def frame_panel(self) -> Markup:
        return _macro("frame_panel", self)

    def bars_panel(self) -> Markup:
        return _macro("parts_panel" if self.explanation.rarity else "bars_panel", self.explanation)

    def nearest_panel(self) -> Markup:
        return _macro("nearest_panel", self)


def trace_panel(trace: Trace, outline: np.ndarray, alarm: Alarm | None) -> Markup:
    """Draw the trace through the frames of `outline`, dimmed behind an alarm's own score if one is given."""
    duration = float(trace.timeline["time"][-1]) or 1.0
    top = trace.top_for(alarm.score) if alarm else trace.top

    def points(frames: np.ndarray, scores: np.ndarray) -> str:
        xs = 1000 * trace.timeline["time"][frames] / duration
        ys = 100 * (1 - scores / top)
        return " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs.tolist(), ys.tolist(), strict=True))

    whole = points(outline, trace.scores[outline])
    own = []
    if alarm:
        frames, scores = own_scores(alarm, trace, TRACE_POINTS)
        own = [points(frames[run], scores[run]) for run in np.ma.clump_unmasked(np.ma.masked_invalid(scores))]
    return _macro("trace_panel", whole, own, duration, trace.levels, top, alarm)


def page(template: str, **context: object) -> str:
    """A whole page, with its styles inside."""
    css = "".join((STATIC / "figure" / name).read_text("utf-8") for name in ("theme.css", "panels.css"))
    return templates.get_template(template).render(css=Markup(css), **context)


def ramp() -> Markup:
    """The heat-map's scale, for a legend."""
    return _macro("ramp")


def objects_picture(url: str, size: tuple[int, int], objects: Objects) -> Markup:
    """Any frame, with every object in it named."""
    return _macro("objects_picture", url, size, objects)


def _macro(name: str, *args: object) -> Markup:
    return getattr(templates.get_template("panels.html").module, name)(*args)
