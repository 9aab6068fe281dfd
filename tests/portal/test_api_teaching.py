"""Teaching and measuring, with no page."""

import io

from tests.portal.helpers import run_jobs


def test_a_lesson_is_previewed_applied_and_taken_back(scored, alarm, people):
    editor, first = people.editor, scored.current_id
    editor.judge(alarm, "confirmed")
    draft = editor.post("/lessons", alarms=[alarm.pk]).json()
    assert (draft["number"], draft["effect"], draft["job"]["kind"]) == (None, None, "trial")
    run_jobs()
    effect = editor.get(f"/references/{draft['id']}").json()["effect"]
    assert effect["confirmed"] == [alarm.pk]
    assert editor.post(f"/references/{draft['id']}/apply", accepted=[]).status_code == 400
    applied = editor.post(f"/references/{draft['id']}/apply", accepted=[alarm.pk]).json()
    assert (applied["number"], applied["current"], len(applied["lessons"])) == (2, True, 1)
    assert editor.get("/alarms").json()["count"] == len(effect["staying"]) + effect["new"]
    assert editor.post(f"/references/{first}/current").json()["current"]
    assert editor.get("/alarms").json()["items"][0]["id"] == alarm.pk
    assert editor.get(f"/references/{first}/learnt").json()["cells"]


def test_labels_are_shown_applied_and_measured_against(scored, alarm, people):
    table = io.BytesIO(
        f"video,start_frame,end_frame\nsaturday,{alarm.start_frame},{alarm.end_frame}\n".encode()
    )
    table.name = "labels.csv"
    draft = people.editor.api.post(f"/api/v1/scenes/{scored.pk}/labels", {"files": table}).json()
    assert [(row["video"], row["error"]) for row in draft["rows"]] == [(alarm.video_id, "")]
    assert people.viewer.get(f"/references/{scored.current_id}/figures").json()["figures"] is None
    assert people.editor.post(f"/labels/{draft['id']}/apply").json() == {"videos": 1}
    found = people.viewer.get(f"/references/{scored.current_id}/figures").json()
    assert (found["figures"]["happenings_caught"], found["roc"][-1]) == (1, [1, 1])
    cell = alarm.explanation.top_cells[0]
    assert (
        len(
            people.viewer.get(f"/videos/{alarm.video_id}/frames/{alarm.peak_frame}/cells/{cell}").json()[
                "rows"
            ]
        )
        == 13
    )
