import shutil
import zipfile
from fractions import Fraction

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.footage import Recorder, decode, encode, number_of, numbered
from tests.support.variants import VARIANTS, at, save
from xvad_engine import InputError
from xvad_engine.demo.clips import TEST
from xvad_engine.observer import Observer
from xvad_engine.video.clock import Clock
from xvad_engine.video.encode import write_h264
from xvad_engine.video.find import find_footage, name_stems, one_video
from xvad_engine.video.frames import Moment

CONTAINERS = [
    ("mp4", "libx264"),
    ("mkv", "libx264"),
    ("avi", "libx264"),
    ("avi", "mpeg4"),
    ("ts", "libx264"),
    ("h264", "libx264"),
    ("webm", "libvpx"),
]


def read(path, fps=None, observer=None):
    return list(one_video(path, fps).frames(observer or Observer()))


@pytest.mark.parametrize(("suffix", "codec"), CONTAINERS)
def test_frames_come_in_order_on_time_and_can_be_found_again(tmp_path, suffix, codec):
    path = encode(tmp_path / f"v.{suffix}", numbered(900), rate=30, codec=codec)
    frames = read(path)
    assert (
        [number_of(frame.image) for frame in frames]
        == [frame.moment.frame for frame in frames]
        == [*range(900)]
    )
    assert [frame.moment.time for frame in frames] == pytest.approx(np.arange(900) / 30, abs=1e-9)
    wanted = [0, 3, 420, 421, 899]
    found = one_video(path).frames_at([frames[index].moment for index in reversed(wanted)])
    assert [number_of(frame.image) for frame in found] == wanted


@pytest.mark.parametrize("rate", [12, Fraction(25, 2), Fraction(30000, 1001)])
def test_raw_h264_has_its_own_rate(tmp_path, rate):
    assert read(encode(tmp_path / "v.h264", numbered(9), rate=rate))[8].moment.time == pytest.approx(8 / rate)


def test_time_starts_at_the_first_frame_and_follows_timestamps(tmp_path):
    path = encode(tmp_path / "v.mkv", numbered(6), rate=10, stamps=[50, 51, 52, 54, 55, 90])
    assert [frame.moment.time for frame in read(path)] == pytest.approx([0, 0.1, 0.2, 0.4, 0.5, 4])
    assert [frame.moment.time for frame in read(path, fps=4)] == [0, 0.25, 0.5, 0.75, 1, 1.25]


@given(st.lists(st.none() | st.integers(-1000, 100_000), min_size=1, max_size=30))
def test_time_never_runs_backwards(stamps):
    clock = Clock(Fraction(1, 1000), Fraction(25))
    times = [clock.next(stamp).time for stamp in stamps]
    assert times[0] == 0
    assert times == sorted(times)


@settings(max_examples=15)
@given(
    st.integers(0, 10**6),
    st.lists(st.sampled_from([1, 1, 1, 2, 3, 9000]), min_size=2, max_size=12),
    st.sampled_from(["mp4", "mkv", "ts"]),
    st.data(),
)
def test_any_timestamps_give_their_frames_and_times_back(tmp_path_factory, start, steps, suffix, data):
    stamps = (start + np.cumsum([0, *steps])).tolist()
    path = encode(tmp_path_factory.mktemp("v") / f"v.{suffix}", numbered(len(stamps)), rate=25, stamps=stamps)
    moments = list(one_video(path).moments(Observer()))
    assert [moment.frame for moment in moments] == [*range(len(stamps))]
    assert [moment.time for moment in moments] == pytest.approx((np.array(stamps) - start) / 25, abs=1e-6)
    wanted = sorted(data.draw(st.sets(st.sampled_from(moments))))
    found = one_video(path).frames_at(wanted)
    assert [(frame.moment, number_of(frame.image)) for frame in found] == [(m, m.frame) for m in wanted]


def test_a_cut_avi_is_sought_in_exactly(tmp_path):
    path = save(tmp_path / "v.avi", numbered(600), options={"g": "20"}, edit=lambda packets: packets[7:])
    frames = read(path, observer=Recorder())
    (found,) = one_video(path).frames_at([frames[500].moment])
    assert number_of(found.image) == number_of(frames[500].image) == 500 + number_of(frames[0].image)


def test_interlaced_footage_shows_one_field(tmp_path):
    woven = [
        np.where(np.arange(64)[:, None, None] % 2, 200, 40).astype(np.uint8) + np.zeros((1, 128, 3), np.uint8)
    ]
    (frame, _) = read(save(tmp_path / "v.ts", woven * 2, options={"x264-params": "tff=1"}))
    assert frame.image.shape == (64, 128, 3)
    assert np.abs(frame.image.astype(int) - 40).max() < 8


@pytest.mark.parametrize("name", ["full range", "10-bit H.265 in MKV", "MJPEG in AVI", "pictures in a zip"])
def test_colours_come_back_as_they_were(tmp_path, name):
    (first,) = one_video(VARIANTS[name].write(tmp_path), 10).frames_at([Moment(0, 0.0)])
    assert np.abs(first.image.astype(int) - at([0])[0]).mean() < 3


def test_sixteen_bit_pictures_keep_their_greys(tmp_path):
    for number in range(2):
        cv2.imwrite(str(tmp_path / f"{number}.png"), np.full((40, 40), 100 * 257, np.uint16))
    assert {frame.image.max() for frame in read(tmp_path, 10)} == {100}


def test_rotation_and_wide_pixels_are_undone(tmp_path):
    sideways = [np.rot90(image, -1) for image in numbered(5)]
    turned = encode(tmp_path / "turned.mp4", sideways, setup=lambda stream: stream.set_display_rotation(90))

    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    squeezed = encode(tmp_path / "squeezed.mp4", numbered(5, width=64), setup=widen)
    for path in (turned, squeezed):
        info = one_video(path).probe()
        assert (info.width, info.height) == (128, 64)
        assert [(f.image.shape, number_of(f.image)) for f in read(path)] == [
            ((64, 128, 3), n) for n in range(5)
        ]


def test_a_cut_off_file_gives_what_it_has_and_says_so(street, tmp_path):
    path, seen = tmp_path / "cut.mp4", Recorder()
    path.write_bytes(street.test.read_bytes()[: street.test.stat().st_size // 2])
    frames = read(path, observer=seen)
    assert 50 < len(frames) < 300
    assert seen.notes == [
        f"cut.mp4: the file is damaged or cut short; {len(frames)} frames ({frames[-1].moment.time:.1f} s "
        f"of {TEST.seconds:.1f} s) could be read. Export it again if it should be longer."
    ]


def test_a_copy_maps_frame_for_frame(tmp_path):
    stamps = [7, 8, 9, 12, 13, 60, 61]
    source = encode(tmp_path / "v.mkv", numbered(7, height=63), stamps=stamps, codec="ffv1", pix_fmt="bgr0")
    write_h264(read(source), tmp_path / "copy.mp4")
    assert [number_of(image) for image in decode(tmp_path / "copy.mp4")] == [*range(7)]
    times = [frame.moment.time for frame in read(tmp_path / "copy.mp4")]
    assert times == pytest.approx((np.array(stamps) - 7) / 12, abs=1e-3)
    assert [one_video(p).probe().browser_type for p in (source, tmp_path / "copy.mp4")] == [
        "",
        "video/mp4",
    ]


def test_a_folder_stands_for_the_videos_in_and_below_it(tmp_path):
    for name in (
        "a.mp4",
        "a-2.mp4",
        "x/a.MP4",
        "x/y/A.avi",
        "x/notes.txt",
        "x/._a.mp4",
        "x/1.jpg",
        "x/2.jpg",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "x" / "loop").symlink_to(tmp_path)
    stems = name_stems(find_footage([tmp_path, tmp_path / "a.mp4"], None, Observer()))
    found = {stem: footage.path.removeprefix(f"{tmp_path}/") for stem, footage in stems.items()}
    assert found == {"a": "a.mp4", "a-2": "a-2.mp4", "a-3": "x/a.MP4", "A-4": "x/y/A.avi"}


def test_a_whole_data_set_is_named_as_such(tmp_path):
    for folder in ("Train", "testing_videos"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "01.avi").touch()
    seen = Recorder()
    assert (len(find_footage(tmp_path / "Train", None, seen)), seen.notes) == (1, [])
    assert len(find_footage(tmp_path, None, seen)) == 2
    assert "both training and test footage" in seen.notes[0]


def test_a_folder_of_images_is_one_video_in_natural_order(tmp_path):
    for index, image in enumerate(numbered(12)):
        cv2.imwrite(str(tmp_path / f"frame{index}.png"), image.copy())
    frames = list(one_video(tmp_path, 4).frames(Observer()))
    assert [(number_of(f.image), f.moment.time) for f in frames] == [(n, n / 4) for n in range(12)]
    with pytest.raises(InputError, match=r"has no frame rate\. State .* \(--fps\)"):
        one_video(tmp_path, None).probe()


def test_ucsd_frames_as_shipped(shared, tmp_path):
    zipfile.ZipFile(shared / "formats" / "ucsd_frames.zip").extractall(tmp_path)
    shutil.copytree(tmp_path / "Test004", tmp_path / "Test004_gt")
    footage, packed = one_video(tmp_path, 10), one_video(shared / "formats" / "ucsd_frames.zip", 10)
    assert (footage.name, footage.digest()) == ("Test004", packed.digest())
    assert one_video(packed.path, 10) == packed
    assert [frame.image.shape for frame in footage.frames(Observer())] == [(240, 360, 3)] * 12
