import gc
import re

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from portal.jobs import broker
from portal.review.annotations import annotate
from portal.review.discussion import add_comment
from portal.review.models import Alarm
from portal.scenes.manage import create_scene
from portal.scenes.models import Scene, Video
from portal.teams.models import Team, User
from tests.portal.helpers import add

MARKUP = '"><script>alert(1)</script>'


def pages(scene, alarm):
    tabs = [
        f"/scenes/{scene.pk}{tab}" for tab in ("", "/footage", "/teach", "/measure", "/history", "/settings")
    ]
    return [
        "/",
        "/account",
        "/inbox?verdict=",
        "/notifications",
        *(f"/teams/{scene.team_id}{tab}" for tab in ("", "/bin", "/audit", "/webhooks")),
        f"/videos/{alarm.video_id}/delete",
        *tabs,
        f"/videos/{alarm.video_id}",
        f"/alarms/{alarm.pk}",
    ]


def test_users_text_stays_text_and_nothing_is_inline(scored, alarm, people):
    for model in (Scene, Video, User):
        model.objects.update(name=MARKUP)
    Team.objects.filter(pk=scored.team_id).update(name=MARKUP)
    alarm.details["nearest_normal"]["video"] = MARKUP
    alarm.save()
    add_comment(
        Alarm.objects.get(pk=alarm.pk), people.editor.user, f"@owner {MARKUP}", frame=1, box=(0, 0, 1, 1)
    )
    annotate(alarm.video, people.owner.user, 1, 2, None, MARKUP, MARKUP)
    for path in pages(scored, alarm):
        response = people.owner.browser.get(path)
        assert "&lt;script&gt;alert(1)" in response.text
        assert not re.search(r"<script(?![^>]* src=)|<style| style=| on\w+=\"", response.text)
        assert "default-src 'self'" in response["Content-Security-Policy"]
        assert "unsafe" not in response["Content-Security-Policy"]


def test_a_download_keeps_its_name_out_of_the_headers_syntax(scored, alarm, people):
    Video.objects.update(name='é "a";.mp4')
    for path, suffix in (
        (f"/videos/{alarm.video_id}/original", "mp4"),
        (f"/results/{alarm.result_id}/scores.csv", "csv"),
    ):
        disposition = people.viewer.browser.get(path)["Content-Disposition"]
        assert disposition == f"attachment; filename*=utf-8''%C3%A9%20%22a%22%3B.{suffix}"


def test_more_rows_cost_no_more_queries(scored, alarm, people):
    def counts():
        found = {}
        for path in [
            *(page for page in pages(scored, alarm) if "measure" not in page),
            "/api/v1/scenes",
            *(f"/api/v1/scenes/{scored.pk}/{s}" for s in ("alarms", "videos")),
        ]:
            with CaptureQueriesContext(connection) as queries:
                assert (people.owner.api if "/api/" in path else people.owner.browser).get(
                    path
                ).status_code == 200
            found[path] = len(queries)
        return found

    counts()  # the first sight of a video is noted in the audit log
    add_comment(alarm, people.editor.user, "@owner First")
    annotate(alarm.video, people.editor.user, 1, 2, None, "Bag", "")
    before = counts()
    for number in range(5):
        create_scene(scored.team, people.editor.user, f"Scene {number}")
        add_comment(alarm, people.editor.user, "@owner Another")
        annotate(alarm.video, people.editor.user, 1, 2, None, "Bag", "")
        video, twin = Video.objects.get(pk=alarm.video_id), Alarm.objects.get(pk=alarm.pk)
        video.pk, twin.pk, twin.start_frame, twin.end_frame = None, None, 1000 + number, 1000 + number
        video.save()
        twin.save()
    assert counts() == before


def test_each_empty_state_says_what_to_do_next(people, team, street):
    assert "Create your first scene" in people.editor.page("/")
    assert "Ask an editor" in people.viewer.page("/")
    assert "Drop videos, folders or zips here" in people.editor.submit(
        f"/teams/{team.pk}/scenes", name="Gate"
    )
    scene = Scene.objects.get()
    assert "Upload footage in which nothing unusual happens" in people.editor.page(f"/scenes/{scene.pk}")
    assert "press Fit" in people.editor.page(f"/scenes/{scene.pk}/history")
    videos = [add(scene, path, "train") for path in street.train[:2]]
    assert "Add footage to search" in people.editor.page(f"/scenes/{scene.pk}")
    assert "This is normal footage" in people.editor.page(videos[0].get_absolute_url())
    assert "Press Score" in people.editor.page(add(scene, street.test, "test").get_absolute_url())
    assert "Press Score to look through 1 video" in people.editor.page(f"/scenes/{scene.pk}")


def test_polling_is_answered_only_when_something_changed(scored, alarm, people):
    url = f"/scenes/{scored.pk}/status?revision={scored.revision}"
    assert people.viewer.browser.get(url).status_code == 204
    add_comment(alarm, people.owner.user, "News")
    assert "scene-changed" in people.viewer.browser.get(url)["HX-Trigger-After-Swap"]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({}, 422),
        ({"name": " "}, 400),
        ({"name": "A", "method": "magic"}, 400),
        ({"name": "A", "team": "Elsewhere"}, 404),
    ],
)
def test_a_bad_scene_is_refused_in_one_sentence(people, body, status):
    response = people.editor.post("/scenes", **body)
    assert (response.status_code, type(response.json()["detail"])) == (status, str)
    assert not Scene.objects.exists()


def test_the_team_must_be_named_when_there_is_a_choice(people):
    assert people.owner.post("/scenes", name="Gate").json()["team"] == "Site"
    people.owner.submit("/teams", name="Depot")
    assert "Name one of Depot, Site" in people.owner.post("/scenes", name="Gate").json()["detail"]
    assert people.owner.post("/scenes", name="Gate", team="depot").json()["team"] == "Depot"


def test_health_needs_no_token_and_reports_a_lost_broker(settings):
    assert Client().get("/healthz").status_code == 200
    settings.BROKER_URL = "sqla+sqlite:////no/such/folder/broker.sqlite3"
    broker._client.cache_clear()
    try:
        response = Client().get("/healthz")
    finally:
        broker._client.cache_clear()
    assert (response.status_code, response.json()) == (503, {"database": True, "broker": False})


def test_health_can_be_asked_again_and_again_with_no_garbage_collected():
    gc.disable()
    try:
        assert {Client().get("/healthz").status_code for _ in range(20)} == {200}
    finally:
        gc.enable()
