import json
import os
import re

import xvad_engine
from tests.support.commands import xvad


def offline(tmp_path):
    env = {name: value for name, value in os.environ.items() if not name.endswith("_WEIGHTS")}
    return env | {"HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}


def test_sea_raft_fits_and_scores_and_needs_its_own_weights_to_score(on_sea_raft, checkpoint, tmp_path):
    settings = xvad_engine.Reference.load(on_sea_raft.reference).model.settings
    assert (settings.flow, len(settings.flow_weights)) == ("sea-raft", 64)
    scores = [row.split(",")[2] for row in on_sea_raft.scores.splitlines()[1:]]
    assert (len(scores), len(set(scores)) > 1) == (11, True)

    done = xvad(
        "score",
        on_sea_raft.reference,
        on_sea_raft.test,
        *on_sea_raft.train,
        "-o",
        tmp_path / "o",
        env=offline(tmp_path),
    )
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "Run `xvad models fetch sea-raft`" in done.stderr
    assert not (tmp_path / "o").exists()


def test_ped2_reports_show_real_labels(ped2, shared, tmp_path):
    clips = [shared / "footage" / "ped2" / "test" / f"Test00{n}.mp4" for n in (4, 8)]
    xvad("score", ped2.parent / "ped2.xvad", *clips, "-o", tmp_path, "--labeller", "detr", check=True)
    events = json.loads((tmp_path / "events.json").read_text())
    assert {"person", "bicycle", "truck"} <= {d["label"] for e in events for d in e["objects"]["detections"]}
    assert {event["candidate"]["label"] for event in events} <= {"person", "bicycle", "truck"}
    page = (tmp_path / "report" / "Test004.html").read_text()
    assert re.search(r"In the frame: [^<]*truck", page)
    assert "Model-labelled by DETR" in page
    assert (tmp_path / "Test004.csv").read_text() == (
        ped2 / "Test004.csv"
    ).read_text()  # labels change no score


def test_a_missing_labeller_leaves_the_alarms_standing_and_says_so(reference_file, street, result, tmp_path):
    done = xvad("score", reference_file, street.test, "-o", tmp_path, env=offline(tmp_path))
    assert (done.returncode, len(done.stderr.splitlines())) == (0, 1)
    assert "Run `xvad models fetch detr`" in done.stderr
    assert (tmp_path / "report" / "saturday.html").read_text().count("could not label objects") == len(
        result.events
    )
    events = json.loads((tmp_path / "events.json").read_text())
    assert [bool(event["objects"]["error"]) for event in events] == [True] * len(result.events)


def test_any_frame_can_be_labelled(shared):
    clip = shared / "footage" / "ped2" / "test" / "Test004.mp4"
    found = json.loads(xvad("label", clip, "--frame", 120, "--labeller", "detr", check=True).stdout)
    assert "truck" in [detection["label"] for detection in found["detections"]]
    assert "Test004.mp4: it has no frame 180" in xvad("label", clip, "--frame", 180).stderr


def test_fetch_and_list(tmp_path):
    folder = xvad("models", "fetch", "detr", check=True).stdout.splitlines()[0].removeprefix("DETR: ")
    assert f"DETR: {folder}\n" in xvad("models", "list", env=os.environ | {"HF_HUB_OFFLINE": "1"}).stdout
    done = xvad("models", "fetch", "detr", "sea-raft", env=offline(tmp_path) | {"XVAD_DETR_WEIGHTS": folder})
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert (done.stdout.startswith("DETR: "), done.stderr.startswith("Error: SEA-RAFT")) == (True, True)
