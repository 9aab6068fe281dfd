import csv
import json
import re
import shutil
from urllib.parse import unquote

import numpy as np
import pytest

import xvad_engine
from tests.support.commands import XVAD, xvad
from tests.support.footage import decode, encode


def test_fit_score_and_evaluate(street, result, tmp_path):
    fitted = xvad("fit", street.train[0].parent, "-o", tmp_path / "s.xvad", "--method", "paper", check=True)
    assert "paper method, dis flow, 256×144; 3 videos" in fitted.stdout
    out = tmp_path / "out"
    scored = xvad("score", tmp_path / "s.xvad", street.test, "-o", out, "--no-reports", check=True)
    assert fitted.stderr == scored.stderr == ""
    assert sorted(path.name for path in out.iterdir()) == ["events.json", "saturday.csv", "videos.json"]

    header, *rows = csv.reader((out / "saturday.csv").read_text().splitlines())
    assert header == ["frame", "time", "score", "alarm"]
    frames, times, scores, alarms = np.array(rows, float).T
    assert (frames.tolist(), scores.tolist()) == (result.frames.tolist(), result.scores.tolist())
    assert times == pytest.approx(result.times, abs=1e-6)
    assert alarms.tolist() == (scores >= 0.85).tolist()

    events = json.loads((out / "events.json").read_text())
    found = [(e["video"], e["start_frame"], e["end_frame"], e["explanation"]["sentence"]) for e in events]
    ranked = sorted(result.events, key=lambda event: event.rank)
    assert found == [("saturday", e.start_frame, e.end_frame, e.explanation.sentence) for e in ranked]

    (tmp_path / "labels.csv").write_text("video,start_frame,end_frame\nsaturday,62,95\nsaturday,184,294\n")
    printed = json.loads(
        xvad("evaluate", out, "--labels", tmp_path / "labels.csv", "--json", check=True).stdout
    )
    assert printed == xvad_engine.evaluate(out, tmp_path / "labels.csv")
    assert printed["micro_auroc"] > 0.9
    table = xvad("evaluate", out, "--labels", tmp_path / "labels.csv", check=True).stdout
    assert re.search(rf"micro\) +{printed['micro_auroc']:.2%}", table)


def test_the_report_shows_four_panels_and_keeps_names_as_text(reference_file, street, result, tmp_path):
    video = shutil.copy(street.test, tmp_path / "<img src=x> #1 é?.mp4")
    xvad("score", reference_file, video, "-o", tmp_path / "out", "--labeller", "none", check=True)
    index, page = tmp_path / "out" / "report.html", tmp_path / "out" / "report" / f"{video.stem}.html"
    for panel in ("frame", "nearest", "bars", "trace"):
        assert page.read_text().count(f'data-panel="{panel}"') == len(result.events)
    assert page.read_text().count("<img ") == 2 * len(result.events)
    for html in (index, page):
        assert "<img src=x>" not in html.read_text()
        links = re.findall(r'(?:src|href)="([^"#]+)', html.read_text())
        assert links
        assert all((html.parent / unquote(link)).is_file() for link in links)


def test_without_its_footage_a_reference_scores_and_names_what_it_lacks(street, result, tmp_path):
    shutil.copytree(street.train[0].parent, tmp_path / "train")
    xvad_engine.fit(tmp_path / "train", method="paper").save(tmp_path / "s.xvad")
    (tmp_path / "train" / street.train[0].name).unlink()
    for path in street.train[1:]:
        shutil.copy(street.test, tmp_path / "train" / path.name)  # the same name, but other footage
    xvad("score", tmp_path / "s.xvad", street.test, "-o", tmp_path / "out", "--labeller", "none", check=True)
    page = (tmp_path / "out" / "report" / "saturday.html").read_text()
    nearest = result.events[0].explanation.nearest_normal
    assert f"{nearest.video}, frame {nearest.frame}" in page
    assert page.count("That footage is not here") == len(result.events)


def test_bad_videos_get_a_line_each_and_the_others_are_done(reference_file, street, tmp_path):
    (tmp_path / "letter.mp4").write_text("Dear all")
    encode(tmp_path / "square.mp4", [image[:, :144] for image in decode(street.test, 5)])
    bad = tmp_path / "letter.mp4", tmp_path / "square.mp4", tmp_path / "absent.mp4"
    fitted = xvad("fit", *bad, *street.train[:2], "--method", "paper", "-o", tmp_path / "s.xvad")
    scored = xvad("score", reference_file, *bad, street.test, "-o", tmp_path / "out", "--no-reports")
    for done in (fitted, scored):
        assert done.returncode == 1
        absent, letter, square = done.stderr.splitlines()
        assert "absent.mp4: there is no such file" in absent
        assert "letter.mp4: this is not a video" in letter
        assert "square.mp4: its aspect ratio" in square
    assert len(xvad_engine.Reference.load(tmp_path / "s.xvad").model.segments) == 2
    assert [path.name for path in (tmp_path / "out").glob("*.csv")] == ["saturday.csv"]


def test_a_failed_fit_overwrites_nothing(reference_file, street, tmp_path):
    kept, video = (
        shutil.copy(reference_file, tmp_path / "kept.xvad"),
        shutil.copy(street.test, tmp_path / "v.mp4"),
    )
    (tmp_path / "empty").mkdir()
    assert "No training footage" in xvad("fit", tmp_path / "empty", "-o", kept).stderr
    assert "v.mp4: this file exists and is not a .xvad" in xvad("fit", "-o", video, *street.train).stderr
    assert (kept.read_bytes(), video.read_bytes()) == (reference_file.read_bytes(), street.test.read_bytes())


def test_a_damaged_reference_or_output_is_one_line(reference_file, street, tmp_path):
    (tmp_path / "bad.xvad").write_bytes(reference_file.read_bytes()[:5000])
    for reference, out, words in (
        (tmp_path / "bad.xvad", tmp_path / "out", "bad.xvad: this is not a reference file, or it is damaged"),
        (reference_file, tmp_path / "bad.xvad" / "out", "out: Not a directory"),
    ):
        done = xvad("score", reference, street.test, "-o", out)
        assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
        assert words in done.stderr


def test_a_second_run_adds_to_the_folder_and_fitted_footage_is_not_evaluated(
    reference_file, street, tmp_path
):
    out = tmp_path / "out"
    xvad("score", reference_file, street.test, "-o", out, "--no-reports", check=True)
    first = json.loads((out / "events.json").read_text())
    second = xvad("score", reference_file, street.train[0], "-o", out, "--no-reports", check=True)
    assert "was fitted on this footage" in second.stderr
    assert [e for e in json.loads((out / "events.json").read_text()) if e["video"] == "saturday"] == first
    (tmp_path / "labels.csv").write_text("video,start_frame,end_frame\nsaturday,62,95\n")
    assert xvad_engine.evaluate(out, tmp_path / "labels.csv")["videos"]["ordinary-day-1"]["frames"] == 0


def test_help_loads_nothing_heavy():
    done = xvad("--help", command=(XVAD[0], "-X", "importtime", *XVAD[1:]), check=True)
    imported = set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))
    assert "click" in imported
    assert not imported & {"numpy", "av", "cv2", "numba", "django", "celery"}
