"""Trails, zones and spans of training footage."""

import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.support.footage import features
from xvad_engine.features.chunk import CHUNK_FRAMES, PaperFeatures
from xvad_engine.reference.recipe import gaps, without
from xvad_engine.reference.training import Segment, Training
from xvad_engine.trail import MOST_STEPS, TrailMaker, boxes_at
from xvad_engine.zones import ignored_cells

FRAMES = 700
WHOLE = features(np.zeros((FRAMES - 1, 64, 13), np.float32), np.ones((FRAMES - 1, 64, 13), bool))
CHUNKS = [WHOLE.between(first, first + CHUNK_FRAMES - 1) for first in range(0, FRAMES, CHUNK_FRAMES)]
spans = st.tuples(st.integers(0, FRAMES), st.none() | st.integers(0, 300))


@given(st.lists(spans, max_size=4))
def test_excluded_spans_leave_exactly_the_other_frames_and_can_be_read_back(drawn):
    def frames(excluded):
        kept = without([Training(Segment(name, name), CHUNKS.__getitem__) for name in "ab"], excluded)
        left = [
            (t.segment.name, f)
            for t in kept
            for chunk in t.chunks(PaperFeatures)
            for f in chunk.moments["frame"]
        ]
        return left, [item.segment for item in kept]

    excluded = [
        Segment("a", "a", None, None, first, length and first + length)
        for first, length in drawn
        if length != 0
    ]
    gone = {
        ("a", f)
        for s in excluded
        for f in range(s.first_frame, FRAMES if s.last_frame is None else s.last_frame + 1)
    }
    left, segments = frames(excluded)
    assert left == [(name, f) for name in "ab" for f in range(1, FRAMES) if (name, f) not in gone]
    if segments[0].name == "a":
        assert frames(gaps(segments))[0] == left


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1)), min_size=3, max_size=3))
def test_a_zone_takes_the_cells_that_it_covers_and_always_one(corners):
    ignored = ignored_cells([tuple(corners)], (0, 0, 1, 1), (12, 8))
    painted = cv2.fillPoly(np.zeros((800, 1200), np.uint8), [np.int32(np.multiply(corners, (1199, 799)))], 1)
    cover = painted.reshape(8, 100, 12, 100).mean((1, 3))
    assert ignored.any() and ignored[cover > 0.45].all()
    assert not ignored[cv2.dilate(cover, np.ones((2, 2))) + cv2.dilate(cover, np.ones((3, 3))) == 0].any()


def test_a_trail_of_hours_stays_short_and_on_its_thing():
    maker, frames = TrailMaker(), np.arange(0, 100_000, 7)
    for frame in frames.tolist():
        maker.add(frame / 10, frame, (frame / 2e5, 0.1, frame / 2e5 + 0.1, 0.3))
    trail = maker.finish()
    assert MOST_STEPS / 2 <= len(trail) <= MOST_STEPS
    assert np.abs(boxes_at(trail, frames)[:, 0] - frames / 2e5).max() < 0.01
