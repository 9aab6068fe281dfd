"""An alarm's subject in each frame: its cells, heat and score, apart from whatever else is odd."""

from collections.abc import Iterable, Iterator

import numpy as np

from xvad_engine.explain.records import CAUSES, Alarm
from xvad_engine.features.settings import Size
from xvad_engine.maps import TOP_CELLS, Maps, heat_levels
from xvad_engine.trace import Trace
from xvad_engine.trail import ScoreKeeper, Scores, Trail, boxes_at

PADDING = 0.5  # cells; a trail follows a thing's oddest part, and would cut off its head and feet
DIMMED = 0.3  # of its level, that heat keeps if it is not the subject's


def padded_trail(trail: Trail, shape: Size) -> list[list[float]]:
    """Return the trail's steps with boxes that hold the whole thing, for cells of this `shape`."""
    margins = PADDING * np.array([-1, -1, 1, 1]) / (shape * 2)
    boxes = np.clip(np.array(trail)[:, 1:] + margins, 0, 1).round(6)
    return [[step[0], *box] for step, box in zip(trail, boxes.tolist(), strict=True)]


def cells_of(alarm: Alarm, frame: int) -> np.ndarray:
    """Return a flag for each cell that the alarm's subject covers in this frame."""
    why = alarm.explanation
    if frame == alarm.peak_frame:
        return why.subject.ravel()
    if not (why.heat and alarm.start_frame <= frame <= alarm.end_frame):
        return np.zeros(why.shape, bool).ravel()
    box = boxes_at(alarm.trail or ((frame, *alarm.box),), np.array(frame))
    left, top, right, bottom = box / (why.grid[2:] * 2) * (why.shape * 2)
    rows, columns = np.ogrid[: why.shape[1], : why.shape[0]]
    return ((rows + 1 > top) & (rows < bottom) & (columns + 1 > left) & (columns < right)).ravel()


def alarm_at(alarms: Iterable[Alarm], frame: int, cell: int) -> Alarm | None:
    """Return the first of the alarms whose subject covers this cell."""
    return next((alarm for alarm in alarms if cells_of(alarm, frame)[cell]), None)


def point_at(alarm: Alarm, maps: Maps, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the maps' heat levels and top cells as this alarm's page shows them.

    The subject's heat is on a scale of its own, the rest is dimmed, and every top cell is the subject's.
    """
    levels = DIMMED * levels
    top_cells = np.full_like(maps.top_cells, -1)
    for row, cells, highest in _follow(alarm, maps):
        levels[row, cells] = heat_levels(
            maps.scores[row].sum(0, np.float32)[cells], alarm.explanation.threshold
        )
        top_cells[row, : len(highest)] = highest
    return levels, top_cells


def scores_in_maps(alarm: Alarm, chunks: Iterable[Maps]) -> Scores:
    """Read an alarm's own scores off the maps along its trail, for an alarm that has kept none."""
    keeper = ScoreKeeper()
    for maps in chunks:
        for row, _, highest in _follow(alarm, maps):
            score = maps.scores[row][:, highest].sum(0, np.float32).max(initial=0)
            keeper.add(round(float(score), 2), int(maps.frames[row]))
    return keeper.finish(alarm.end_frame, alarm.peak_frame, alarm.score)


def own_scores(alarm: Alarm, trace: Trace, points: int) -> tuple[np.ndarray, np.ndarray]:
    """Return frames, and the alarm's own score in each or NaN. The highest is the alarm's score."""
    if kept := alarm.explanation.own_scores:
        frames, scores = np.array(kept, float).T
        return frames.astype(int), scores
    # The paper's alarms and trouble with the camera are of whole frames, so the video's score is theirs.
    frames = np.union1d(trace.outline(points, alarm.start_frame, alarm.end_frame), [alarm.peak_frame])
    scores = np.where(frames == alarm.peak_frame, alarm.score, trace.scores[frames])
    return frames, np.where(scores <= alarm.score, scores, np.nan)


def _follow(alarm: Alarm, maps: Maps) -> Iterator[tuple[int, np.ndarray, list[int]]]:
    """Yield each row that holds the subject, its cells, and those that score highest by its own causes."""
    why = alarm.explanation
    causes = [name in (why.cause, *why.causes) for name in CAUSES]
    for row, frame in enumerate(maps.frames.tolist()):
        if (cells := cells_of(alarm, frame)).any():
            scores = maps.scores[row, causes].sum(0, np.float32) * cells
            highest = [cell for cell in np.argsort(-scores)[:TOP_CELLS].tolist() if scores[cell] > 0]
            yield row, cells, list(why.top_cells) if frame == alarm.peak_frame else highest
