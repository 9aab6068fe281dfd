"""When frames are labelled, and what pages say. The real labellers have tests of their own."""

import pytest

from portal.jobs import workers
from portal.jobs.models import Job
from portal.jobs.requests import request_fit, request_score
from portal.jobs.work import label
from portal.review.models import FrameObjects
from tests.portal.helpers import run_jobs, run_next
from xvad_engine.objects import labelling
from xvad_engine.objects.prompts import PAPER_PROMPTS
from xvad_engine.objects.records import Detection


@pytest.fixture
def seen(monkeypatch):
    """What a stand-in labeller was asked. It finds its first prompt, filling the picture."""
    calls = []

    class Labeller:
        def __init__(self, name, prompts):
            self.asked = name, prompts

        def detect(self, image):
            calls.append(self.asked)
            return [Detection(self.asked[1][0], 0.8, (0, 0, 1, 1))]

    for module in (labelling, label):
        monkeypatch.setattr(module, "load_labeller", Labeller)
    monkeypatch.setattr(label, "settle_labeller", lambda name: "detr" if name == "auto" else name)
    return calls


def test_peaks_are_labelled_after_the_scores_are_out_highest_first_and_once(
    scored, alarm, people, seen, monkeypatch
):
    workers.report_in("0" * 32, "cpu", "CPU", [])
    assert Job.objects.get(kind="score").state == "succeeded"
    assert "Labelling objects" in people.viewer.page(alarm.get_absolute_url())
    before = people.viewer.get(f"/scenes/{scored.pk}/alarms").json()["items"]

    monkeypatch.setattr(label, "TURN", 1)
    assert (run_next(kind="label").state, FrameObjects.objects.get().frame) == ("queued", alarm.peak_frame)
    run_jobs(kind="label")
    after = people.viewer.get(f"/scenes/{scored.pk}/alarms").json()["items"]
    assert [item | {"candidate": None} for item in after] == before
    assert {item["candidate"]["label"] for item in after} == {"person"}
    assert people.viewer.get(f"/alarms/{alarm.pk}").json()["objects"]["labeller"].startswith("DETR")
    assert "Candidate: <b>person 0.80</b>" in people.viewer.page(alarm.get_absolute_url())

    request_fit(scored, None)
    run_jobs()
    run_jobs(kind="label")
    assert seen == [("detr", PAPER_PROMPTS)] * len(after)


def test_a_scenes_prompts_reach_the_labeller_and_replace_its_labels(scored, alarm, people, seen):
    run_next(kind="label")
    url, prompts = f"/scenes/{scored.pk}/settings/save", "<fox>\r\n\r\nbadger"
    assert "&lt;fox&gt;\nbadger</textarea>" in people.editor.submit(
        url, name="A", method="paper", flow="auto", labeller="yolo-world", prompts=prompts
    )
    assert Job.objects.active().get().model == "yolo-world"
    run_jobs(kind="label")
    assert seen[-1] == ("yolo-world", ("<fox>", "badger"))
    assert "Candidate: <b>&lt;fox&gt; 0.80</b>" in people.viewer.page(alarm.get_absolute_url())

    refused = people.editor.submit(
        url, name="B", method="paper", flow="auto", labeller="none", prompts="x" * 101
    )
    assert ("one is too long" in refused, "x" * 101 in refused) == (True, True)
    assert people.viewer.get(f"/scenes/{scored.pk}").json()["name"] == "A"


def test_turning_labels_off_stops_them(scored, alarm, people):
    people.editor.api.patch(
        f"/api/v1/scenes/{scored.pk}", {"labeller": "none"}, content_type="application/json"
    )
    assert not Job.objects.active().exists()
    assert "data-objects" not in people.viewer.page(alarm.get_absolute_url())
    assert "turned off" in people.editor.post(f"/videos/{alarm.video_id}/frames/5/objects").json()["detail"]


def test_any_frame_of_any_video_on_request(scored, people, seen):
    video = scored.videos.filter(purpose="train").first()
    path = f"/videos/{video.pk}/frames/5/objects"
    assert people.viewer.get(path).status_code == 409
    assert "hx-get" in people.reviewer.submit(f"/videos/{video.pk}/objects", frame=5)
    assert run_next(video=video, kind="label").state == "succeeded"
    assert people.viewer.get(path).json()["detections"] == [
        {"label": "person", "confidence": 0.8, "box": [0, 0, 1, 1]}
    ]
    assert "In the frame: person" in people.viewer.page(path)
    assert people.viewer.browser.get(f"/videos/{video.pk}/frames/5.jpg").status_code == 200

    people.reviewer.post(f"/videos/{video.pk}/frames/9999/objects")
    assert "it has no frame 9999" in run_next(video=video, kind="label").error


def test_a_labeller_that_fails_leaves_the_alarm_standing_and_score_tries_again(
    scored, alarm, people, monkeypatch
):
    monkeypatch.setenv("XVAD_DETR_WEIGHTS", "/no/such/folder")
    monkeypatch.setattr(label, "settle_labeller", lambda name: "detr")
    labelling.load_labeller.cache_clear()
    run_jobs(kind="label")
    page = people.viewer.page(alarm.get_absolute_url())
    assert "Objects could not be labelled" in page
    assert "xvad models fetch detr" in page
    assert page.count("data-panel=") == 4
    assert "problem" not in people.viewer.page(scored.get_absolute_url())
    request_score(scored, None)
    run_jobs()
    assert Job.objects.active().get().kind == "label"


def test_a_label_that_an_alarm_has_is_offered_as_a_filter(scored, alarm, people, seen):
    run_jobs(kind="label")
    alarm.refresh_from_db()
    assert alarm.subject
    assert f"<option>{alarm.subject}</option>" in people.viewer.page("/inbox")
