"""What the player is given."""

import base64
import io
import re

import cv2
import numpy as np
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from portal.review.models import Alarm
from portal.scenes.models import Result
from portal.scenes.stored import trace_of
from portal.storage import storage
from tests.portal.helpers import add, run_jobs
from tests.support.footage import encode, number_of, numbered
from xvad_engine.trace import Trace
from xvad_engine.video.frames import MOMENT_DTYPE


def answer(person, alarm, cell, frame=None):
    page = person.page(
        f"/results/{alarm.result_id}/frames/{alarm.peak_frame if frame is None else frame}/cells/{cell}"
    )
    return re.search(r'id="answer">(.*?)</p>', page)[1], page


def test_the_overlay_holds_each_frames_own_score(scored, alarm, people):
    trace = trace_of(alarm.result)
    for chunk in range(alarm.result.chunks):
        data = people.viewer.browser.get(f"/results/{alarm.result_id}/overlays/{chunk}.json").json()
        levels = np.frombuffer(base64.b64decode(data["levels"]), np.uint8).reshape(-1, 64) / 31
        assert np.sort(levels)[:, -4:].mean(1) == pytest.approx(trace.scores[data["frames"]], abs=1 / 62)
        assert data["frames"][0] == max(256 * chunk - 1, 0)
    assert data["frames"][-1] == len(trace.scores) - 1 > 256
    assert (
        people.viewer.browser.get(f"/results/{alarm.result_id}/overlays/{chunk + 1}.json").status_code == 404
    )


def test_the_papers_cells_say_why_and_why_not(scored, alarm, people):
    why = alarm.explanation
    said, page = answer(people.viewer, alarm, why.top_cells[0])
    assert said.startswith("It alarms") and f"{alarm.score:.3f}" in said
    assert all(f"<td>{d.value:.3g}</td>" in page for d in why.descriptors if d.value is not None)
    assert f"/frames/{why.nearest_normal.frame}/loop.json" in page
    assert "too little motion in this cell" in answer(people.viewer, alarm, 0)[0]
    assert "Nothing is measured" in answer(people.viewer, alarm, 0, frame=0)[0]
    assert "has no score" in answer(people.viewer, alarm, 64)[0]
    assert "has no score" in answer(people.viewer, alarm, 0, frame=10**30)[0]


def test_the_full_methods_cells_say_why_and_why_not(jogged, people):
    for alarm, words in (
        (Alarm.objects.filter(cause="speed")[0], "faster"),
        (Alarm.objects.get(cause="stay"), "stayed"),
    ):
        heat = np.array(alarm.explanation.heat)
        said, page = answer(people.viewer, alarm, heat.argmax())
        assert said.startswith("It alarms") and words in said
        assert float(re.search(r"scores ([\d.]+)", said)[1]) == pytest.approx(alarm.score, abs=0.06)
        assert page.count("loop.json") == 2
        faint = np.abs(heat - 1.5).argmin()
        assert re.fullmatch(
            r"No alarm: it scores 1\.\d against a threshold of [\d.]+", answer(people.viewer, alarm, faint)[0]
        )
        assert answer(people.viewer, alarm, 0)[0] == "No alarm: nothing moves or stays here."
    bag = {answer(people.viewer, alarm, cell, frame=30)[0][:30] for cell in range(8 * 26, 9 * 26)}
    assert "No alarm: what happens here is" in bag


def test_a_result_with_no_maps_gets_them_when_it_is_opened_and_keeps_its_alarms(scored, alarm, people):
    ids = list(Alarm.objects.values_list("pk", flat=True))
    storage.remove(alarm.result.maps_folder)
    Result.objects.update(chunks=0)
    assert "heat-map is being drawn" in people.viewer.page(alarm.get_absolute_url())
    run_jobs()
    assert answer(people.viewer, alarm, alarm.explanation.top_cells[0])[0].startswith("It alarms")
    assert list(Alarm.objects.values_list("pk", flat=True)) == ids


def test_a_long_trace_keeps_its_peaks_and_sharpens_on_zoom(scored, alarm, people):
    timeline, scores = np.zeros(720_000, MOMENT_DTYPE), np.random.default_rng(0).uniform(0, 0.5, 720_000)
    peaks = np.arange(777, 720_000, 9001)
    timeline["frame"], timeline["time"], scores[peaks] = range(720_000), np.arange(720_000) / 25, 0.99
    Trace(timeline, scores, 0.85).write(file := io.BytesIO())
    default_storage.save(alarm.result.file, ContentFile(file.getvalue()))
    Result.objects.update(partial=True)  # so that it is read anew
    whole = people.viewer.browser.get(f"/results/{alarm.result_id}/trace.json")
    assert set(peaks) <= set(whole.json()["frames"]) and len(whole.content) < 100_000
    near = people.viewer.browser.get(f"/results/{alarm.result_id}/trace.json?first=5000&last=6000").json()
    assert near["frames"] == list(range(5000, 6001))


@pytest.mark.parametrize("name", ["plain.mp4", "raw.h264"])
def test_loops_and_stills_show_the_frames_asked_for(scene, people, tmp_path, name):
    def picture(jpeg):
        return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)

    video = add(scene, encode(tmp_path / name, numbered(400, 320, 240), rate=25), "test")
    people.viewer.page(video.get_absolute_url())
    run_jobs()
    assert number_of(picture(people.viewer.browser.get(f"/videos/{video.pk}/frames/333.jpg").content)) == 333
    loop = people.viewer.browser.get(f"/videos/{video.pk}/frames/333/loop.json?x=0.5&y=0.5&zoom=1").json()
    tiles = picture(base64.b64decode(loop["strip"].partition(",")[2])).reshape(-1, 240, 320, 3)
    assert (
        [*map(number_of, tiles)]
        == [333 + round(25 * time) for time in loop["times"]]
        == [*range(303, 363, 2)]
    )
    for bad in ("400.jpg", "400/loop.json?x=0&y=0&zoom=1", "1/loop.json?x=nan&y=0&zoom=1", "1/loop.json"):
        assert people.viewer.browser.get(f"/videos/{video.pk}/frames/{bad}").status_code == 400


def test_a_loops_arrows_point_the_way_things_go(jogged, people):
    for alarm in Alarm.objects.filter(cause="speed")[:2]:
        loop = people.viewer.browser.get(alarm.loop_url).json()
        right = np.array([arrow[2] for arrows in loop["arrows"] for arrow in arrows])
        long = right[np.abs(right) > np.quantile(np.abs(right), 0.75)]
        assert np.mean(np.sign(long) == np.sign(alarm.trail[-1][1] - alarm.trail[0][1])) > 0.8
