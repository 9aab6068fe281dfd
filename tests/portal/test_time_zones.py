"""Correcting a scene's time zone, and file names that are in another one."""

import io
from datetime import datetime

import pytest

from portal.clock.manage import change_clock
from portal.clock.names import FRIGATE
from portal.jobs.requests import request_fit, request_score
from portal.scenes.manage import create_scene
from portal.watch.looking import look
from portal.watch.manage import watch
from tests.portal.helpers import add, do_rounds, run_jobs
from tests.support.recorder import PATTERN, ZONE, name_at, put

WRONG_ZONE = "America/Los_Angeles"
DAY = {"name": "Day", "days": [*range(7)], "start": "08:00", "end": "18:00"}


def fit_by_periods(scene, person, zone, normal, searched):
    """Name the scene's videos for these wall times, and fit it with a period for the day."""
    videos = [*scene.videos.filter(purpose="train"), scene.videos.get(purpose="test")]
    for video, time in zip(videos, [*normal, searched], strict=True):
        scene.videos.filter(pk=video.pk).update(name=name_at(f"2026-07-01 {time}"))
    person.patch(f"/scenes/{scene.pk}/clock", time_zone=zone, name_pattern=PATTERN, periods=[DAY])
    request_fit(type(scene).objects.get(pk=scene.pk), None)
    run_jobs()
    scene.refresh_from_db()
    assert periods_of(scene.current) == {"Day"}


def periods_of(reference):
    """Return the periods that the reference's listed alarms were compared with."""
    return {alarm.explanation.period for alarm in reference.alarms.filter(listed=True)}


def test_names_in_utc_are_read_as_such(scene, people, clip, tmp_path):
    url = f"/scenes/{scene.pk}/clock"
    change_clock(scene, None, time_zone=ZONE, name_pattern=FRIGATE, name_zone="utc")
    for number, hour in enumerate(("00", "01")):  # in Berlin, both are 02:30
        put(tmp_path / f"2026-10-25/{hour}/gate/30.00.mp4", clip(number))

    look(watch(scene, tmp_path, settle_seconds=0))
    awaited = [file.starts_at for file in scene.arrivals.order_by("name")]
    do_rounds()

    starts = [
        video["started_at"] for video in people.viewer.get(f"/scenes/{scene.pk}/videos").json()["items"]
    ]
    assert starts == ["2026-10-25T02:30:00+02:00", "2026-10-25T02:30:00+01:00"]
    assert awaited == [*map(datetime.fromisoformat, starts)]
    assert people.editor.patch(url, name_zone="Nowhere").status_code == 400
    people.editor.patch(url, name_pattern="", name_zone="")
    assert f'data-pattern="{FRIGATE}" data-name-zone="UTC"' in people.editor.page(url)


@pytest.mark.parametrize(
    ("typed", "corrected"),
    [("2026-07-01T23:00", "2026-07-01T23:00:00+02:00"), ("2026-07-01T12:00Z", "2026-07-01T14:00:00+02:00")],
)
def test_a_typed_start_still_means_what_was_typed(scene, people, clip, tmp_path, typed, corrected):
    video = add(scene, put(tmp_path / "a.mp4", clip()), "test")
    change_clock(scene, None, time_zone=WRONG_ZONE)
    people.editor.patch(f"/videos/{video.pk}", started_at=typed)

    change_clock(scene, None, time_zone=ZONE)

    assert people.viewer.get(f"/videos/{video.pk}").json()["started_at"] == corrected


def test_a_corrected_zone_keeps_each_alarm_in_its_period(scored, people):
    fit_by_periods(scored, people.editor, WRONG_ZONE, normal=["09:00", "10:00", "11:00"], searched="12:00")
    reference = scored.current
    alarms = dict(reference.alarms.filter(listed=True).values_list("pk", "score"))

    change_clock(scored, None, time_zone=ZONE)
    run_jobs()

    scored.refresh_from_db()
    assert scored.current == reference
    assert periods_of(reference) == {"Day"}
    assert dict(reference.alarms.filter(listed=True).values_list("pk", "score")) == alarms
    assert "fit again to use them" not in people.viewer.page(f"/scenes/{scored.pk}")


def test_imported_periods_hold_by_the_clock_of_their_new_scene(scored, people, street, team):
    fit_by_periods(scored, people.editor, WRONG_ZONE, normal=["09:00", "10:00", "11:00"], searched="12:00")
    file = io.BytesIO(people.viewer.get(f"/references/{scored.current_id}/scene.xvad").getvalue())
    other = create_scene(team, None, "Berlin")
    change_clock(other, None, time_zone=ZONE, name_pattern=PATTERN)

    draft = people.editor.api.post(f"/api/v1/scenes/{other.pk}/references", {"file": file}).json()["id"]
    run_jobs()
    people.editor.post(f"/references/{draft}/apply")
    add(other, street.test, "test", name_at("2026-07-01 12:00"))
    request_score(other, None)
    run_jobs()

    assert periods_of(other.references.get()) == {"Day"}


def test_normal_footage_that_moves_to_other_hours_is_refitted_before_any_search(scored, people):
    fit_by_periods(scored, people.editor, ZONE, normal=["16:30", "17:00", "17:30"], searched="17:45")
    before = scored.current

    said = people.editor.submit(f"/scenes/{scored.pk}/clock/save", name_zone="UTC")
    run_jobs()

    scored.refresh_from_db()
    assert "is being fitted again" in said
    assert periods_of(before) == {"Day"}
    assert periods_of(scored.current) == {"Other times"}


def test_a_fit_under_way_is_followed_by_one_in_the_corrected_zone(stocked, people):
    people.editor.patch(f"/scenes/{stocked.pk}/clock", time_zone=WRONG_ZONE, periods=[DAY])
    people.editor.post(f"/scenes/{stocked.pk}/fit")

    change_clock(stocked, None, time_zone=ZONE)

    assert stocked.jobs.filter(kind="fit").last().params["recipe"]["schedule"]["zone"] == ZONE
