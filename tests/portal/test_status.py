"""What the home page and a scene's progress bar say, as things change."""

import html
import re

import pytest

from portal.jobs.models import Job
from portal.jobs.requests import request_score
from portal.keeping import bin
from portal.review.models import Alarm
from portal.scenes.manage import create_scene
from tests.portal.helpers import add, run_jobs, run_next
from tests.support.footage import decode, encode, still


def test_the_home_page_gives_no_all_clear_over_footage_that_was_not_searched(scored, people, street):
    waiting = add(scored, street.test, "test", "sunday.mp4")
    assert re.search(r"1 not searched.*\d+ to review", people.viewer.page("/"), re.DOTALL)

    Alarm.objects.update(verdict="normal")
    home = people.viewer.page("/")
    assert "1 not searched" in home
    assert "Nothing to review" not in home

    bin.put(waiting, people.editor.user)
    assert "Nothing to review" in people.viewer.page("/")
    bin.put(scored.videos.get(purpose="test"), people.editor.user)
    assert "No footage to search" in people.viewer.page("/")


@pytest.mark.parametrize("kind", ["fit", "score"])
@pytest.mark.parametrize("steps", [0, 2])
def test_one_cancel_stops_a_scan(team, people, street, kind, steps):
    scene = create_scene(team, None, "Clip")
    add(scene, street.test, "test")
    people.editor.post(f"/scenes/{scene.pk}/scan")
    for asked in Job.objects.asked()[:steps]:
        run_next(pk=asked.pk)
    assert people.editor.page(f"/scenes/{scene.pk}").count(">Cancel<") == 1

    people.editor.post(f"/jobs/{Job.objects.get(kind=kind).pk}/cancel")
    assert not Job.objects.active().exists()
    page = people.editor.page(f"/scenes/{scene.pk}")
    assert re.findall(r"\w+ was cancelled", page) == ["Scanning was cancelled"]


def test_a_refusal_goes_when_the_footage_changes(scene, people, street):
    refused = people.editor.browser.post(f"/scenes/{scene.pk}/fit", headers={"HX-Request": "true"}).text
    assert "No training footage" in refused
    poll = html.unescape(re.search(r'hx-get="([^"]+)"', refused)[1])
    cleared = '<div id="refusal" hx-swap-oob="true" hidden></div>'

    people.editor.patch(f"/scenes/{scene.pk}", name="Gate")
    assert cleared not in people.editor.page(poll)
    add(scene, street.train[0], "train")
    assert cleared in people.editor.page(poll)


def test_a_failed_fit_is_shown_until_its_footage_changes(scene, people, street, tmp_path):
    for name, level in (("a.mp4", 90), ("b.mp4", 120)):
        add(scene, still(tmp_path / name, level), "train")
    add(scene, street.test, "test")
    request_score(scene, None)
    run_jobs()
    assert people.viewer.page(f"/scenes/{scene.pk}").count("too little motion") == 1

    add(scene, street.train[0], "train")
    assert "too little motion" not in people.viewer.page(f"/scenes/{scene.pk}")


def test_a_failed_score_names_only_the_videos_that_are_still_there(scored, people, street, tmp_path):
    square = encode(tmp_path / "square.mp4", [image[:, :144] for image in decode(street.test, 5)])
    first, second = (add(scored, square, "test", name) for name in ("first.mp4", "second.mp4"))
    request_score(scored, None)
    run_jobs()
    add(scored, street.test, "test", "later.mp4")

    def named():
        return re.findall(
            r"(\w+)\.mp4: its aspect ratio", people.viewer.page(f"/scenes/{scored.pk}/settings")
        )

    assert named() == ["first", "second"]
    bin.put(first, people.editor.user)
    assert named() == ["second"]
    bin.put(second, people.editor.user)
    assert "met a problem" not in people.viewer.page(f"/scenes/{scored.pk}")
