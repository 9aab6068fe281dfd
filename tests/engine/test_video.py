import shutil
import zipfile
from fractions import Fraction

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.footage import Recorder, decode, encode, number_of, numbered
from xvad_engine import InputError
from xvad_engine.observer import Observer
from xvad_engine.video.clock import Clock
from xvad_engine.video.encode import write_h264
from xvad_engine.video.file import VideoFile
from xvad_engine.video.find import find_footage, name_stems, one_video
from xvad_engine.video.probe import probe_apart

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
    return list(VideoFile.at(path, fps).frames(observer or Observer()))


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
    found = VideoFile.at(path).frames_at([frames[index].moment for index in reversed(wanted)])
    assert [number_of(frame.image) for frame in found] == wanted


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


def test_rotation_and_wide_pixels_are_undone(tmp_path):
    sideways = [np.rot90(image, -1) for image in numbered(5)]
    turned = encode(tmp_path / "turned.mp4", sideways, setup=lambda stream: stream.set_display_rotation(90))

    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    squeezed = encode(tmp_path / "squeezed.mp4", numbered(5, width=64), setup=widen)
    for path in (turned, squeezed):
        info = VideoFile.at(path).probe()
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
        f"cut.mp4: the file is damaged or cut short; {len(frames)} frames ({frames[-1].moment.time:.1f} s) "
        "could be read. Export it again if it should be longer."
    ]


def test_what_is_not_a_video_is_refused_here_and_in_the_probe(street, tmp_path):
    shutil.copy(street.test, tmp_path / "secret.mp4")
    contents = {
        "empty.mp4": b"",
        "text.mp4": b"Dear all,\n" * 500,
        "noise.avi": np.random.default_rng(0).bytes(50_000),
        "picture.mp4": cv2.imencode(".jpg", numbered(1)[0].copy())[1].tobytes(),
        "playlist.mp4": b"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\nsecret.mp4\n#EXT-X-ENDLIST\n",
        "concat.mp4": b"ffconcat version 1.0\nfile secret.mp4\n",
        "single.mp4": encode(tmp_path / "single.mp4", numbered(1)).read_bytes(),
        "tiny.mp4": encode(tmp_path / "tiny.mp4", numbered(3, 16, 16)).read_bytes(),
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
        with pytest.raises(InputError, match=f"^{name}: ") as here:
            VideoFile.at(tmp_path / name).probe()
        with pytest.raises(InputError) as apart:
            probe_apart(tmp_path / name, name, None)
        assert str(apart.value) == str(here.value)


def test_a_copy_maps_frame_for_frame(tmp_path):
    stamps = [7, 8, 9, 12, 13, 60, 61]
    source = encode(tmp_path / "v.mkv", numbered(7, height=63), stamps=stamps, codec="ffv1", pix_fmt="bgr0")
    write_h264(read(source), tmp_path / "copy.mp4")
    assert [number_of(image) for image in decode(tmp_path / "copy.mp4")] == [*range(7)]
    times = [frame.moment.time for frame in read(tmp_path / "copy.mp4")]
    assert times == pytest.approx((np.array(stamps) - 7) / 12, abs=1e-3)
    assert [VideoFile.at(p).probe().browser_type for p in (source, tmp_path / "copy.mp4")] == [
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


def test_a_folder_of_images_is_one_video_in_natural_order(tmp_path):
    for index, image in enumerate(numbered(12)):
        cv2.imwrite(str(tmp_path / f"frame{index}.png"), image.copy())
    frames = list(one_video(tmp_path, 4).frames(Observer()))
    assert [(number_of(f.image), f.moment.time) for f in frames] == [(n, n / 4) for n in range(12)]
    with pytest.raises(InputError, match=r"has no frame rate\. State the rate with --fps"):
        one_video(tmp_path, None).probe()


def test_ucsd_frames_as_shipped(shared, tmp_path):
    zipfile.ZipFile(shared / "formats" / "ucsd_frames.zip").extractall(tmp_path)
    shutil.copytree(tmp_path / "Test004", tmp_path / "Test004_gt")
    footage = one_video(tmp_path, 10)
    assert footage.name == "Test004"
    assert [frame.image.shape for frame in footage.frames(Observer())] == [(240, 360, 3)] * 12
