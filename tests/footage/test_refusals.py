"""What can't be used gets a message that names the file and the cause, and spoils nothing else."""

import os
import shutil
import signal
import zipfile

import av
import cv2
import numpy as np
import pytest

import xvad_engine
from tests.support.faults import next_helper_gets
from tests.support.footage import Recorder, encode, numbered
from tests.support.variants import at, save, steady
from xvad_engine import InputError, apart
from xvad_engine.observer import Observer
from xvad_engine.results.batch import Batch
from xvad_engine.video.find import find_footage, one_video


def packed(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def png(width=64, height=64):
    return cv2.imencode(".png", np.zeros((height, width), np.uint8))[1].tobytes()


def without_a_rate(path):
    """Raw H.265 may leave out its timing, as many cameras' does."""
    return save(
        path,
        numbered(9),
        codec="libx265",
        form="hevc",
        options={"x265-params": "log-level=none:vui-timing-info=0"},
    )


def test_what_is_no_usable_video_is_refused_with_its_cause(street, tmp_path):
    shutil.copy(street.test, tmp_path / "secret.mp4")
    whole = encode(tmp_path / "whole.mp4", numbered(50)).read_bytes()
    for name, (content, cause) in {
        "empty.mp4": (b"", "the file is empty"),
        "text.mp4": (b"Dear all,\n" * 500, "not a video"),
        "noise.avi": (np.random.default_rng(0).bytes(50_000), "not a video"),
        "picture.mp4": (png(), "not a video"),
        "playlist.mp4": (
            b"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\nsecret.mp4\n#EXT-X-ENDLIST\n",
            "playlists",
        ),
        "concat.mp4": (b"ffconcat version 1.0\nfile secret.mp4\n", "playlists and scripts"),
        "unfinished.mp4": (whole[: whole.index(b"moov") - 4], "its recording was never finished"),
        "single.mp4": (encode(tmp_path / "single.mp4", numbered(1)).read_bytes(), "fewer than two frames"),
        "tiny.mp4": (encode(tmp_path / "tiny.mp4", numbered(3, 16, 16)).read_bytes(), "only 16×16"),
        "bare.h265": (without_a_rate(tmp_path / "bare.h265").read_bytes(), "doesn't say its frame rate"),
        "cut.zip": (packed(tmp_path / "cut.zip", {"1.png": png()}).read_bytes()[:-30], "cut short"),
        "climbing.zip": (
            packed(tmp_path / "climbing.zip", {"../secret.mp4": whole}).read_bytes(),
            "no videos",
        ),
        "masks.zip": (
            packed(tmp_path / "m.zip", {f"a_gt/{n}.png": png() for n in "12"}).read_bytes(),
            "labels",
        ),
    }.items():
        (tmp_path / name).write_bytes(content)
        with pytest.raises(InputError, match=f"{name}: .*{cause}"):
            one_video(tmp_path / name).probe()
    os.mkfifo(tmp_path / "pipe.mp4")
    with pytest.raises(InputError, match="not an ordinary file"):
        one_video(tmp_path / "pipe.mp4").probe()


@pytest.mark.parametrize(
    ("limit", "value", "name", "message"),
    [
        ("FILE_GB", "0.000001", "a.mp4", "the file has .* GB, and the limit is 1e-06 GB"),
        ("MEGAPIXELS", "0.008", "a.mp4", "0.008192 megapixels, and the limit is 0.008"),
        ("MEGAPIXELS", "0.004", "a.zip", "0.004096 megapixels"),
        ("HOURS", "0.001", "a.mp4", "it lasts"),
        ("HOURS", "0.001", "a.h264", "it lasts"),
        ("ZIP_ENTRIES", "2", "a.zip", "the zip has 3 entries, and the limit is 2"),
        ("UNPACKED_GB", "0.005", "a.zip", "the zip unpacks to 0.01"),
    ],
)
def test_limits_can_be_set_and_name_themselves(tmp_path, monkeypatch, limit, value, name, message):
    if name == "a.zip":
        packed(tmp_path / name, {"1.png": png(), "2.png": png(), "zeros": bytes(10**7)})
    else:
        encode(tmp_path / name, numbered(60))

    def read():
        footage = one_video(tmp_path / name, 10 if name == "a.zip" else None)
        return footage.probe() and list(footage.frames(Observer()))

    assert read()
    monkeypatch.setenv(f"XVAD_MAX_{limit}", value)
    with pytest.raises(InputError, match=f"{message}.*XVAD_MAX_{limit}"):
        read()
    monkeypatch.setenv(f"XVAD_MAX_{limit}", "lots")
    with pytest.raises(InputError, match="“lots” is no limit"):
        read()


@pytest.mark.parametrize(("sign", "fate"), [(signal.SIGSEGV, "crashed"), (signal.SIGSTOP, "hung")])
def test_a_decoder_that_hangs_or_crashes_fails_that_one_video(
    reference, street, tmp_path, monkeypatch, sign, fate
):
    seen = Recorder()
    videos = find_footage(street.train[:2], None, seen)
    monkeypatch.setattr(apart, "STALL_SECONDS", 2 if fate == "hung" else 120)
    with next_helper_gets(monkeypatch, sign):
        scored = [stem for stem, _ in Batch(tmp_path, seen).score(reference, videos)]
    assert scored == [videos[1].stem]
    assert [line.split(". ")[0] for line in seen.skipped] == [
        f"{videos[0].name}: the decoder {fate} on this file"
    ]


def test_a_portrait_camera_works_and_is_no_part_of_a_landscape_scene(town, tmp_path):
    def upright(name, images):
        sideways = [cv2.flip(image, 0) for image in images]  # so that the street runs from top to bottom
        return save(tmp_path / name, sideways, after=lambda stream: stream.set_display_rotation(90))

    clip = upright("clip.mp4", at(steady()))
    with pytest.raises(InputError, match=r"clip\.mp4: its aspect ratio \(234×416\) is not the scene's"):
        town.reference.score(clip)
    with av.open(str(town.train)) as container:
        train = upright(
            "train.mp4", [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)][:300]
        )
    (alarm,) = xvad_engine.fit(train).score(clip).events
    assert (alarm.explanation.cause, alarm.start_time) == ("speed", pytest.approx(2.1, abs=0.2))


def test_the_papers_method_names_training_footage_from_another_camera(street, gravel, tmp_path):
    seen = Recorder()
    xvad_engine.fit([*street.train[:2], gravel.film(tmp_path / "b.mp4", 1, 2)], method="paper", observer=seen)
    assert seen.notes == [
        "b.mp4: it seems to come from another camera than the rest. Fit each camera by itself."
    ]


def test_twins_are_named_and_their_labels_are_told_apart(reference, tmp_path):
    for day in ("one", "two"):
        (tmp_path / day).mkdir()
        encode(tmp_path / day / "門 é.mp4", numbered(9, 256, 144))
    seen = Recorder()
    videos = find_footage(tmp_path, None, seen)
    assert [stem for stem, _ in Batch(tmp_path / "out", seen).score(reference, videos)] == ["門 é", "門 é-2"]
    assert ["the same footage as 門 é" in seen.notes[0], "is called 門 é-2" in seen.notes[1]] == [True, True]
    (tmp_path / "a.csv").write_text(
        "video,start_frame,end_frame\ntwo/門 e\u0301.mp4,1,2\none\\門 é.mp4,1,5\n"
    )
    figures = xvad_engine.evaluate(tmp_path / "out", tmp_path / "a.csv")["videos"]
    assert {stem: own["anomalous_frames"] for stem, own in figures.items()} == {"門 é": 5, "門 é-2": 2}
