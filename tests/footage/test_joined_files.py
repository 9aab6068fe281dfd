"""Files that were joined end to end, whose timestamps step back, and files whose timestamps wrap."""

import av
import numpy as np
import pytest

from tests.support.footage import decode, encode, number_of, numbered
from xvad_engine.excerpts import cut
from xvad_engine.observer import Observer
from xvad_engine.video.encode import write_h264
from xvad_engine.video.find import one_video
from xvad_engine.video.frames import Moment

RATE = 25
WRAP_SECONDS = 2**33 / 90_000
CODECS = {"ts": "libx264", "mpg": "mpeg2video"}


def write(path, images, seconds):
    stamps = np.round(np.multiply(seconds, RATE)).astype(int).tolist()
    options = {"g": "25", "bf": "0", "sc_threshold": "0"}  # as a camera encodes
    return encode(path, images, rate=RATE, stamps=stamps, codec=CODECS[path.suffix[1:]], options=options)


def joined(path, starts, lengths):
    """Join one file for each start, in seconds. Each frame shows its number in the whole."""
    images = numbered(sum(lengths))
    parts = []
    for start, length in zip(starts, lengths, strict=True):
        parts.append(write(path, images[:length], start + np.arange(length) / RATE).read_bytes())
        images = images[length:]
    path.write_bytes(b"".join(parts))
    return one_video(path)


def times_of(footage):
    return [moment.time for moment in footage.moments(Observer())]


@pytest.mark.parametrize("suffix", CODECS)
@pytest.mark.parametrize("starts", [(3600, 0), (3600, 1800), (90_000, 1), (95_300, 0), (7200, 3600, 0)])
def test_time_carries_on_where_timestamps_step_back(tmp_path, suffix, starts):
    footage = joined(tmp_path / f"a.{suffix}", starts, [30] * len(starts))
    assert times_of(footage) == pytest.approx(np.arange(30 * len(starts)) / RATE, abs=1e-3)
    assert (footage.probe().duration or 0) < 5


@pytest.mark.parametrize(("before_wrap", "gap"), [(0.5, 0), (20, 30), (600, 1800)])
def test_a_real_wrap_keeps_its_times_even_within_a_gap(tmp_path, before_wrap, gap):
    seconds = np.arange(60) / RATE + gap * (np.arange(60) >= 30)
    footage = one_video(write(tmp_path / "a.ts", numbered(60), WRAP_SECONDS - before_wrap + seconds))
    moments = list(footage.moments(Observer()))
    assert [moment.time for moment in moments] == pytest.approx(seconds, abs=1e-3)
    assert [number_of(frame.image) for frame in footage.frames_at(moments[45:47])] == [45, 46]


@pytest.mark.parametrize("starts", [(3600, 0), (1, 1)])
def test_stills_clips_and_the_copy_show_the_frames_that_were_asked_for(tmp_path, starts):
    footage = joined(tmp_path / "a.ts", starts, [400, 900])
    moments = list(footage.moments(Observer()))
    for number in (0, 300, 399, 400, 700, 1299):
        (frame,) = footage.frames_at([moments[number]])
        assert number_of(frame.image) == number

    (tmp_path / "clip.mp4").write_bytes(cut("clip", footage, moments[390:410]))
    write_h264(footage.frames(Observer()), tmp_path / "copy.mp4")
    for name, numbers in {"clip.mp4": range(390, 410), "copy.mp4": range(1300)}.items():
        assert [number_of(image) for image in decode(tmp_path / name)] == list(numbers)
        assert times_of(one_video(tmp_path / name)) == pytest.approx(np.arange(len(numbers)) / RATE, abs=1e-3)


def test_a_stamp_that_the_first_release_stored_finds_its_own_frame(tmp_path):
    footage = joined(tmp_path / "a.ts", [1, 1], [400, 900])
    with av.open(footage.path) as container:
        stamps = [frame.pts for frame in container.decode(video=0)]
    (frame,) = footage.frames_at([Moment(300, 12.0, stamps[300])])
    assert number_of(frame.image) == 300
