"""One happening in several files is one alarm, in whatever order they arrive."""

import json
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from portal.clock.manage import change_clock
from portal.hooks.models import Delivery, Event
from portal.jobs.requests import request_score
from portal.keeping import bin
from portal.review import joins
from portal.review.deciding import assign
from portal.review.models import Alarm
from portal.review.ranking import raised_by
from tests.portal.helpers import add, run_jobs
from tests.support.recorder import PATTERN, ZONE, local
from tests.support.rows import copies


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


def go_on(part, files):
    """The same again, in more files. Gives the last one's alarm, and the queries that joining it took."""
    for _ in range(files):
        start = part.video.started_at + timedelta(seconds=part.video.duration)
        (video,) = copies(part.video, {"started_at": start, "name": f"{start:%H%M%S}.mp4"})
        (result,) = copies(part.result, {"video_id": video.pk})
        fresh = {"continues_id": None, "listed": True, "verdict": "", "assignee_id": None, "comment_count": 0}
        (part,) = copies(part, {"video_id": video.pk, "result_id": result.pk} | fresh)
        joins.set_clocks(video)
        with CaptureQueriesContext(connection) as queries:
            joins.join(video, part.reference_id)
        part.refresh_from_db()
    return part, len(queries)


def test_a_happening_in_many_files_costs_no_more_queries_than_one_in_a_few(site, people, split_bag):
    third = arrive(site, *split_bag)[2]
    bag, last, counts = listed(site)[0]["stay"], third.alarms.get(cause="stay"), []
    people.reviewer.judge(bag, "unsure")
    people.viewer.page(bag.get_absolute_url())  # the first visit is noted in the audit log
    for files, was, verdict in (2, "unsure", "normal"), (25, "normal", "confirmed"):
        last, joining = go_on(last, files)
        assert last.verdict == was
        with CaptureQueriesContext(connection) as queries:
            assert not people.reviewer.judge(bag, verdict, was)
            page = people.viewer.page(bag.get_absolute_url())
        counts.append((joining, len(queries)))
    assert counts[0] == counts[1]
    assert all(text in page for text in ("in 30 files", "; 26 more;", f'"{last.get_absolute_url()}"'))
    assert (listed(site)[0]["stay"].ended_at, listed(site)[1]) == (last.ended_at, 2)
    assert list(Alarm.objects.filter(cause="stay").values_list("verdict", flat=True)) == ["confirmed"] * 30


def test_an_assignment_and_its_end_hold_for_every_part(site, people, split_bag):
    third = arrive(site, *split_bag)[2]
    last = third.alarms.get(cause="stay")
    for assignee in people.reviewer.user, people.editor.user, None:
        assign([listed(site)[0]["stay"]], people.owner.user, assignee)
        last, _ = go_on(last, 1)
        assert {part.assignee for part in Alarm.objects.filter(cause="stay")} == {assignee}


def test_taking_back_an_agreement_in_a_later_part_leaves_the_verdict_on_every_part(site, people, split_bag):
    third = arrive(site, *split_bag)[2]
    bag = listed(site)[0]["stay"]
    people.reviewer.judge(bag, "confirmed")
    people.editor.judge(bag, "confirmed", was="confirmed")
    last, _ = go_on(third.alarms.get(cause="stay"), 1)
    people.editor.judge(last, "", was="confirmed")
    for part in Alarm.objects.filter(cause="stay"):
        assert part.verdict == "confirmed"
        page = people.viewer.page(part.get_absolute_url())
        assert page.count("marked it confirmed") == 2
