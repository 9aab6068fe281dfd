import csv
import io
import json
import re

import cv2
import numpy as np
import pytest

import xvad_engine
from portal.review.models import Alarm
from portal.scenes.models import Video
from portal.scenes.stored import trace_of
from tests.support.footage import decode

NASTY = '=HYPERLINK("x") $\\frac$ <script>é, 門\n.mp4'


def fetched(person, path):
    response = person.browser.get(path)
    assert (response.status_code, response["Content-Disposition"].startswith("attachment")) == (200, True)
    return response.getvalue()


def test_an_alarm_as_a_page_a_figure_and_a_clip(scored, alarm, people, street, tmp_path):
    Video.objects.filter(pk=alarm.video_id).update(name=NASTY.replace("\n", ""))
    people.reviewer.post(f"/alarms/{alarm.pk}/comments", text="<b>Mind</b> this")
    page = fetched(people.viewer, f"/alarms/{alarm.pk}/export.html").decode()
    assert [url[:10] for url in re.findall(r'(?:src|href)="([^"]*)', page)] == ["data:image"] * 2
    assert (page.count("data-panel="), "&lt;b&gt;Mind" in page, "<script" in page) == (4, True, False)

    png = np.frombuffer(fetched(people.viewer, f"/alarms/{alarm.pk}/export.png"), np.uint8)
    figure = cv2.imdecode(png, cv2.IMREAD_GRAYSCALE)
    assert all((panel < 250).mean() > 0.03 for row in np.vsplit(figure, 2) for panel in np.hsplit(row, 2))

    (tmp_path / "clip.mp4").write_bytes(fetched(people.viewer, f"/alarms/{alarm.pk}/export.mp4"))
    clip, whole = decode(tmp_path / "clip.mp4"), np.array(decode(street.test), int)
    first, last = (np.abs(whole - clip[end]).mean((1, 2, 3)).argmin() for end in (0, -1))
    assert (first, last) == pytest.approx(
        (max(alarm.start_frame - 24, 0), min(alarm.end_frame + 24, len(whole) - 1)), abs=1
    )
    assert len(clip) == last - first + 1


def test_tables_hold_users_text_as_text(scored, alarm, people):
    Video.objects.filter(pk=alarm.video_id).update(name=NASTY)
    people.reviewer.judge(alarm, "confirmed")
    people.reviewer.post(
        f"/videos/{alarm.video_id}/annotations", start_frame=12, end_frame=24, category="+1", note="@A1"
    )
    for path, expected in (
        ("/alarms.{}?verdict=confirmed", {"video": NASTY, "verdict": "confirmed", "score": alarm.score}),
        (
            f"/scenes/{scored.pk}/annotations.{{}}",
            {"video": NASTY, "category": "+1", "note": "@A1", "end_time": 2.0},
        ),
    ):
        (record,) = json.loads(fetched(people.viewer, path.format("json")))
        (row,) = csv.DictReader(io.StringIO(fetched(people.viewer, path.format("csv")).decode("utf-8-sig")))
        assert {name: record[name] for name in expected} == expected
        assert {name: row[name] for name in expected} == {
            n: f"'{v}" if str(v)[0] in "=+@" else str(v) for n, v in expected.items()
        }
    assert json.loads(fetched(people.viewer, "/alarms.json?verdict=unsure")) == []


def test_exported_annotations_are_labels_for_the_command_line(scored, alarm, people, tmp_path):
    people.reviewer.post(
        f"/videos/{alarm.video_id}/annotations", start_frame=62, end_frame=95, category="Runner"
    )
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "saturday.csv").write_bytes(
        fetched(people.viewer, f"/results/{alarm.result_id}/scores.csv")
    )
    (tmp_path / "labels.csv").write_bytes(fetched(people.viewer, f"/scenes/{scored.pk}/annotations.csv"))
    assert xvad_engine.evaluate(tmp_path / "out", tmp_path / "labels.csv")["anomalous_frames"] == 34


@pytest.mark.parametrize("scene", ["scored", "jogged"])
def test_every_cells_scores_make_up_the_frames(request, scene):
    request.getfixturevalue(scene)
    viewer, alarm = request.getfixturevalue("people").viewer, Alarm.objects.first()
    trace, why = trace_of(alarm.result), alarm.explanation
    assert (
        json.loads(fetched(viewer, f"/results/{alarm.result_id}/scores.json"))["scores"]
        == trace.scores[1:].tolist()
    )
    cells = np.load(io.BytesIO(fetched(viewer, f"/results/{alarm.result_id}/scores.npz")))
    scores = np.sort(cells["scores"].reshape(len(cells["frames"]), -1))
    assert cells["descriptors"].shape == (len(scores), *why.shape[::-1], len(cells["names"]))
    assert scores[:, -4 if why.percentiles else -1 :].mean(1) == pytest.approx(
        trace.scores[cells["frames"]], rel=2e-3, abs=1e-4
    )
    if why.percentiles:
        at_peak = cells["descriptors"][cells["frames"] == alarm.peak_frame].reshape(64, 13)[why.top_cells[0]]
        assert at_peak[:7] == pytest.approx([d.value for d in why.descriptors[:7]])
    else:
        assert alarm.peak_frame in cells["motion"]["frame"]
