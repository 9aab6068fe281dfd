"""One happening in several files is one alarm, in whatever order they arrive."""

import json

import pytest

from portal.clock.manage import change_clock
from portal.hooks.models import Delivery, Event
from portal.jobs.requests import request_score
from portal.keeping import bin
from portal.review.models import Alarm
from portal.review.ranking import raised_by
from tests.portal.helpers import add, run_jobs
from tests.support.recorder import PATTERN, ZONE, local


@pytest.fixture
def site(jogged, people):
    for video in jogged.videos.filter(purpose="test"):
        bin.purge(video)
    change_clock(jogged, None, time_zone=ZONE, name_pattern=PATTERN)
    jogged.team.webhooks.create(url="http://127.0.0.1:9/", keeper=people.owner.user, events=[Event.ALARM])
    return jogged


def arrive(scene, *paths):
    videos = [add(scene, path, "test") for path in paths]
    request_score(scene, None)
    run_jobs()
    return videos


def listed(scene):
    return {alarm.cause: alarm for alarm in raised_by(scene.current_id)}, raised_by(scene.current_id).count()


def announced():
    return sorted(json.loads(each.body)["data"]["cause"] for each in Delivery.objects.all())


def test_a_backlog_gives_one_alarm_and_one_message_for_each_happening(site, people, split_bag):
    first, second, third = arrive(site, *split_bag)
    alarms, count = listed(site)
    bag, runner = alarms["stay"], alarms["speed"]
    assert (count, bag.video, runner.video, announced()) == (2, first, second, ["speed", "stay"])
    assert local("2026-10-20 01:59:48") < bag.started_at < local("2026-10-20 02:00:00")
    assert abs((bag.ended_at - local("2026-10-20 02:00:12")).total_seconds()) < 0.5
    assert bag.score > bag.explanation.score  # it is ranked by its highest, which came later
    assert site.jobs.filter(kind="search", video__started_at__isnull=False).count() == 3

    assert "One happening, in 3 files" in people.viewer.page(bag.get_absolute_url())
    people.reviewer.judge(bag, "confirmed")
    assert list(Alarm.objects.filter(cause="stay").values_list("verdict", flat=True)) == ["confirmed"] * 3

    bin.put(first, people.editor.user)
    assert (listed(site)[0]["stay"].video, listed(site)[1]) == (second, 2)
    bin.restore(first, people.editor.user)
    assert listed(site) == (alarms, 2)
    people.editor.patch(f"/videos/{third.pk}", started_at="2026-10-21 02:00")
    run_jobs()
    assert listed(site)[1] == 4
    assert listed(site)[0]["stay"].clock


def test_a_file_that_comes_late_keeps_the_work_done_on_the_one_after(site, people, split_bag):
    arrive(site, split_bag[1])
    early = listed(site)[0]["stay"]
    people.reviewer.judge(early, "confirmed")
    people.reviewer.post(f"/alarms/{early.pk}/comments", text="Whose is it?")
    (first,) = arrive(site, split_bag[0])
    alarms, count = listed(site)
    assert (count, alarms["stay"].video, alarms["stay"].verdict) == (2, first, "confirmed")
    assert "(1 comment)" in people.viewer.page(alarms["stay"].get_absolute_url())
    assert all(text in people.viewer.page(early.get_absolute_url()) for text in ("withdrawn", "Whose is it?"))
    assert announced() == ["speed", "stay"]
