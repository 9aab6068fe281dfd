"""An alarm as the paper's four-panel figure, in one picture."""

import io
import textwrap
import threading
import warnings

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import imread
from matplotlib.patches import Rectangle

from xvad_engine.durations import clock
from xvad_engine.explain.figure import TRACE_POINTS, heat_colour
from xvad_engine.explain.records import Alarm, Explanation
from xvad_engine.explain.subject import own_scores
from xvad_engine.features.settings import Box
from xvad_engine.objects.records import Objects
from xvad_engine.trace import Trace

TOP, NEXT, NORMAL, OBJECT, LINE, PLAIN = "#ff2d1a", "#ffa500", "#19c8ff", "#2ee66b", "#2456d6", "#8791a1"
VEIL = "#00000066"

_drawing = threading.Lock()  # Matplotlib's font caches are shared


def figure_png(
    title: str,
    alarm: Alarm,
    trace: Trace,
    frame: bytes | None,
    nearest: bytes | None,
    objects: Objects | None,
) -> bytes:
    """`frame` and `nearest` are JPEG stills, where they are at hand."""
    why, file = alarm.explanation, io.BytesIO()
    with _drawing, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a name in a script that the font lacks shows as boxes
        figure = Figure((12, 8.4), dpi=130, layout="constrained")
        figure.suptitle(f"{textwrap.fill(why.sentence, 110)}\n{title}", parse_math=False)
        where, when, bars, normal = (
            panel.subplots() for panel in figure.subfigures(2, 2, squeeze=False).flat
        )
        _where(where, why, frame, objects)
        _when(when, alarm, trace)
        _bars(bars, why)
        _nearest(normal, why, nearest)
        figure.savefig(file, format="png", metadata={"Software": "X-VAD"})
    return file.getvalue()


def _picture(axes: Axes, title: str, why: Explanation, jpeg: bytes | None) -> None:
    image = imread(io.BytesIO(jpeg), "jpeg") if jpeg else np.full((1, 1, 3), 0.15)
    axes.imshow(image, extent=(0, 1, 1, 0), aspect=why.picture[1] / why.picture[0])
    axes.set_title(title, loc="left", fontsize=10, parse_math=False)
    axes.set_axis_off()


def _outline(axes: Axes, box: Box, **style: object) -> None:
    axes.add_patch(Rectangle(box[:2], box[2] - box[0], box[3] - box[1], **{"fill": False} | style))  # type: ignore[arg-type]


def _point_out(axes: Axes, why: Explanation) -> None:
    """Box and label the subject, and dim the rest of the picture."""
    left, top, right, bottom = why.subject_box
    for side in ((0, 0, 1, top), (0, bottom, 1, 1), (0, top, left, bottom), (right, top, 1, bottom)):
        _outline(axes, side, fill=True, facecolor=VEIL, linewidth=0, antialiased=False)
    _outline(axes, why.subject_box, color="white", linewidth=2)
    corner = (left if left < 0.5 else right, max(top - 0.02, 0.05))
    axes.text(*corner, why.label, color="white", fontweight="bold", ha="left" if left < 0.5 else "right")


def _where(axes: Axes, why: Explanation, jpeg: bytes | None, objects: Objects | None) -> None:
    candidate = why.candidate(objects)
    named = f"; {candidate.label}, model-labelled" if candidate else ""
    _picture(axes, f"(a) Frame {why.frame} at {clock(why.time)}{named}", why, jpeg)
    if why.heat:
        _point_out(axes, why)
    for cell, level in enumerate(why.levels):
        _outline(axes, why.cell_box(cell), fill=True, facecolor=heat_colour(level), linewidth=0)
    for rank, cell in reversed(list(enumerate(why.top_cells))):
        _outline(
            axes,
            why.cell_box(cell),
            color=NEXT if rank else TOP,
            linestyle="--" if rank else "-",
            linewidth=2,
        )
    for detection in objects.detections if objects else ():
        _outline(axes, detection.box, color=OBJECT, linewidth=2 if detection == candidate else 0.6)


def _when(axes: Axes, alarm: Alarm, trace: Trace) -> None:
    frames = trace.outline(TRACE_POINTS)
    axes.plot(trace.timeline["time"][frames], trace.scores[frames], color=PLAIN, linewidth=0.7)
    frames, scores = own_scores(alarm, trace, TRACE_POINTS)
    axes.plot(trace.timeline["time"][frames], scores, color=LINE, linewidth=1.6)
    for start, end, level in trace.levels:
        axes.hlines(level, start, end, color=PLAIN, linestyle=":")
    axes.axvspan(alarm.start_time, alarm.end_time, color=TOP, alpha=0.15)
    axes.plot(alarm.peak_time, alarm.score, "o", color=TOP)
    axes.set(xlabel="Seconds", ylim=(0, 1.04 * trace.top_for(alarm.score)), xmargin=0)
    title = f"(b) Its score, up to {alarm.score:.3f}; grey, the whole picture's; dotted, the threshold"
    axes.set_title(title, loc="left", fontsize=10)


def _bars(axes: Axes, why: Explanation) -> None:
    names = [
        f"{d.meaning}\n{textwrap.fill(d.reading, 34)}" if why.parts else d.meaning for d in why.descriptors
    ]
    colours = [TOP if d.name in why.departures else PLAIN for d in why.descriptors]
    axes.barh(range(len(names)), [d.z for d in why.descriptors], 0.6, color=colours)
    axes.set_yticks(range(len(names)), names, fontsize=8)
    axes.set_ylim(max(len(names), 3) - 0.5, -0.5)
    title = "The parts of the score" if why.parts else "The top cell, in spreads from its normal"
    axes.set_title(f"(c) {title}", loc="left", fontsize=10)


def _nearest(axes: Axes, why: Explanation, jpeg: bytes | None) -> None:
    found = why.nearest_normal
    source = f"{found.video[:50]}, frame {found.frame}" if found else "none"
    _picture(axes, f"(d) Nearest normal: {source}{' (not at hand)' if found and not jpeg else ''}", why, jpeg)
    if found and why.nearest_box:
        _outline(axes, why.nearest_box, color=NORMAL, linewidth=2)
