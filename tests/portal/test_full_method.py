import pytest

from portal.jobs.requests import request_score
from portal.scenes.manage import create_scene
from tests.portal.helpers import add, run_jobs
from tests.support import nuisances
from tests.support.planted import Street, write


@pytest.fixture
def scene(team):
    return create_scene(team, None, "Street")


def test_one_training_video_two_alarms_at_once_and_a_new_sensitivity(scene, people, town, tmp_path):
    both = town.plant("speed", 1, enters=-1), town.plant("speed", 0, enters=-1)
    clip = town.film(tmp_path / "two.mp4", 0, 1.5, *both, spacing=0)
    add(scene, town.train, "train")
    video = add(scene, clip, "test")
    request_score(scene, None)
    run_jobs()
    result = town.reference.score(clip)
    assert people.viewer.get(f"/videos/{video.pk}/scores.csv").getvalue().decode() == "".join(
        result.trace.csv()
    )
    first, second = people.viewer.get(f"/scenes/{scene.pk}/alarms").json()["items"]
    assert (first["start_frame"], first["cause"]) == (second["start_frame"], "speed")
    assert first["rarity"]["hours"] > second["rarity"]["hours"]
    page = people.viewer.page(first["url"])
    assert (first["rarity"]["text"] in page, page.count("/frames/") >= 2) == (True, True)
    assert "The rate of false alarms is not known" in people.viewer.page(f"/scenes/{scene.pk}")

    settings = {"name": "Street", "method": "full", "flow": "auto", "labeller": "none"}
    assert "not a number" in people.editor.submit(
        f"/scenes/{scene.pk}/settings/save", false_alarms="x", **settings
    )
    assert "fit again" in people.editor.submit(
        f"/scenes/{scene.pk}/settings/save", false_alarms="0.01", **settings
    )
    people.editor.post(f"/scenes/{scene.pk}/fit")
    run_jobs()
    scene.refresh_from_db()
    thresholds = {alarm.explanation.threshold for alarm in scene.current.alarms.all()}
    assert thresholds == {town.reference.with_false_alarms(0.01).model.threshold}


def test_settings_through_the_api(scene, people):
    def patch(**body):
        return people.editor.api.patch(f"/api/v1/scenes/{scene.pk}", body, content_type="application/json")

    assert (patch().json()["method"], patch(false_alarms=2).json()["false_alarms"]) == ("full", 2)
    assert (patch(name="Gate").json()["false_alarms"], patch(false_alarms=None).json()["false_alarms"]) == (
        2,
        None,
    )
    assert [
        patch(**b).status_code for b in ({"false_alarms": -1}, {"method": "paper", "false_alarms": 1})
    ] == [400] * 2
    assert patch(method="paper").json()["method"] == "paper"


def test_a_scan_of_a_moving_camera_fails_with_the_reason_and_is_retried_as_a_scan(scene, people, tmp_path):
    assert people.editor.post(f"/scenes/{scene.pk}/scan").status_code == 400
    add(scene, write(tmp_path / "phone.mp4", nuisances.handheld(list(Street().frames(1, 8)))), "test")
    assert "Ready to scan" in people.editor.page(f"/scenes/{scene.pk}")
    job = people.editor.post(f"/scenes/{scene.pk}/scan").json()
    for _ in ("first", "again"):
        run_jobs()
        assert (
            people.editor.get(f"/jobs/{job['id']}")
            .json()["error"]
            .startswith("phone.mp4: the camera is moving")
        )
        job = people.editor.post(f"/jobs/{job['id']}/retry").json()
