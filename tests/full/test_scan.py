import json

import pytest

import xvad_engine
from tests.support import nuisances
from tests.support.commands import xvad
from tests.support.planted import Street, write


def test_scan_writes_the_files_of_score_with_the_oddest_moment_first(lone_clip, tmp_path):
    xvad("scan", lone_clip, "-o", tmp_path, "--labeller", "none", check=True)
    first = json.loads((tmp_path / "events.json").read_text())[0]
    assert (first["video"], first["explanation"]["cause"], 14 < first["peak_time"] < 18.5) == (
        "lone",
        "speed",
        True,
    )
    assert abs(first["explanation"]["nearest_normal"]["time"] - first["peak_time"]) > 1.5
    rows = (tmp_path / "lone.csv").read_text().splitlines()
    assert (rows[0], len(rows)) == ("frame,time,score,alarm", 300)
    assert (tmp_path / "report" / "lone.html").read_text().count("<img") >= 2

    (tmp_path / "labels").mkdir()
    (tmp_path / "labels/truth.csv").write_text("video,start_frame,end_frame\nlone,143,178\n")
    assert xvad_engine.evaluate(tmp_path, tmp_path / "labels/truth.csv")["micro_auroc"] > 0.95


@pytest.mark.parametrize(("cause", "enters"), [("stay", 8), ("direction", 12), ("place", 12), ("kind", 12)])
def test_a_long_happening_does_not_vouch_for_itself(cause, enters, tmp_path):
    world = Street()
    clip = world.film(tmp_path / "a.mp4", 4, 36, world.plant(cause, 3, enters=enters))
    assert max(xvad_engine.scan(clip).events, key=lambda event: event.score).explanation.cause == cause


def test_a_moving_camera_gets_one_plain_line(tmp_path):
    clip = write(tmp_path / "phone.mp4", nuisances.handheld(list(Street().frames(1, 8))))
    done = xvad("scan", clip, "-o", tmp_path / "out")
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "phone.mp4: the camera is moving, and X-VAD needs a fixed one" in done.stderr
