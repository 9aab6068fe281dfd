import html
import re
from datetime import UTC, datetime

from portal.review.models import Alarm
from portal.review.views import inbox
from portal.scenes.manage import create_scene
from portal.scenes.models import Scene, Video
from tests.portal.helpers import add, listed


def test_joggers_are_grouped_and_the_bag_stands_apart(jogged, people):
    bag = Alarm.objects.get(cause="stay")
    assert Alarm.objects.filter(group=bag.group).count() == 1
    assert len(set(Alarm.objects.filter(cause="speed").values_list("group", flat=True))) <= 4
    page = people.viewer.page("/inbox")
    assert sorted(listed(page)) == sorted(Alarm.objects.values_list("pk", flat=True))
    assert "like this" in page


def test_every_filter(jogged, people):
    def shown(query):
        return set(listed(people.editor.page(f"/inbox?{query}")))

    everything, bag = {alarm.pk for alarm in Alarm.objects.all()}, Alarm.objects.get(cause="stay")
    people.reviewer.judge(bag, "confirmed")
    people.reviewer.post(f"/alarms/{bag.pk}/assignee", assignee="editor@example.org")
    Alarm.objects.filter(pk=bag.pk).update(subject="suitcase")
    Video.objects.filter(pk=bag.video_id).update(created_at=datetime(2020, 5, 17, 23, 59, tzinfo=UTC))
    for query in (
        *(
            "verdict=confirmed",
            "assignee=me",
            f"assignee={people.editor.user.pk}",
            "cause=stay",
            "object=suitcase",
        ),
        *(f"video={bag.video_id}", f"group={bag.group}", "since=2020-05-17&until=2020-05-17"),
    ):
        assert shown(query) == {bag.pk}, query
    for query in ("verdict=none", "assignee=none", "cause=speed", "since=2020-05-18"):
        assert shown(query) == everything - {bag.pk}, query
    other = create_scene(jogged.team, None, "Gate")
    assert [shown(query) for query in (f"scene={jogged.pk}", f"scene={other.pk}", "cause=camera")] == [
        everything,
        set(),
        set(),
    ]
    assert (
        shown("start=0:08&end=0:00:09")
        == {a.pk for a in Alarm.objects.all() if a.end_time >= 8 and a.start_time <= 9}
        != set()
    )
    for bad in ("start=soon", "since=yesterday", f"video={10**30}", "assignee=x", "object=%00"):
        page = people.editor.page(f"/inbox?{bad}")
        assert (listed(page), 'role="alert">' in page) == ([], True), bad


def test_a_bad_filter_is_not_taken_for_an_empty_list(scored, people):
    unfitted = create_scene(scored.team, None, "Gate")
    for path in ("/inbox", f"/scenes/{scored.pk}", f"/scenes/{unfitted.pk}"):
        page = people.viewer.page(f"{path}?since=yesterday")
        assert "No alarm" not in page
        assert "A filter was not understood" in page
        assert "From day: Enter a valid date" in page


def test_an_empty_list_is_no_all_clear_while_footage_is_unscored(scored, people, clip, tmp_path):
    Alarm.objects.update(verdict="normal")
    assert "Every alarm has a verdict" in people.viewer.page("/inbox?verdict=none")
    (tmp_path / "late.mp4").write_bytes(clip())
    add(scored, tmp_path / "late.mp4", "test")
    for path in ("/inbox?verdict=none", f"/scenes/{scored.pk}?verdict=none", "/inbox?cause=camera"):
        page = people.viewer.page(path)
        assert not re.search("No alarm|Every alarm", page), path
        assert "1 video in Street" in page
    scored_video = Alarm.objects.first().video_id
    assert "No alarm fits" in people.viewer.page(f"/inbox?verdict=none&video={scored_video}")
    Alarm.objects.all().delete()
    for path in ("/inbox?verdict=", f"/scenes/{scored.pk}"):
        assert "No alarm" not in people.viewer.page(path), path


def test_across_scenes_the_rarest_leads(jogged, people):
    ranked = list(Alarm.objects.all())
    Alarm.objects.filter(pk=ranked[-1].pk).update(rarity=1e9)
    assert listed(people.viewer.page("/inbox?flat=1")) == [alarm.pk for alarm in ranked]
    create_scene(Scene.objects.get().team, None, "Gate")
    assert listed(people.viewer.page("/inbox?flat=1"))[0] == ranked[-1].pk


def test_judging_a_page_skips_nothing_on_the_next(scored, people, monkeypatch):
    monkeypatch.setattr(inbox, "PER_PAGE", 2)
    seen, query = [], "?verdict=none&flat=1"
    while query:
        page = people.reviewer.page(f"/inbox{query}")
        for alarm in Alarm.objects.filter(pk__in=listed(page)):
            people.reviewer.judge(alarm, "normal")
        seen += listed(page)
        query = html.unescape("".join(re.findall(r'rel="next" href="([^"]+)"', page)))
    assert seen == [alarm.pk for alarm in Alarm.objects.all()]


def test_an_alarms_next_is_the_next_of_the_filtered_list(scored, people):
    first, second, third, *_ = Alarm.objects.all()
    people.reviewer.judge(first, "normal")
    people.reviewer.judge(second, "normal")
    assert f'href="/alarms/{third.pk}?verdict=none&amp;inbox=1">Next' in people.reviewer.page(
        f"/alarms/{first.pk}?verdict=none&inbox=1"
    )
    assert f'href="/alarms/{second.pk}">Next' in people.reviewer.page(f"/alarms/{first.pk}")


def test_a_page_of_large_groups_ends_early_and_the_next_goes_on(jogged, people, monkeypatch):
    monkeypatch.setattr(inbox, "THUMBNAILS", 1)
    pages, query = [], "?verdict="
    while query:
        pages.append(listed(page := people.viewer.page(f"/inbox{query}")))
        query = html.unescape("".join(re.findall(r'rel="next" href="([^"]+)"', page)))
    assert len(pages) == len({alarm.group for alarm in Alarm.objects.all()})
    assert sorted(pk for page in pages for pk in page) == sorted(alarm.pk for alarm in Alarm.objects.all())
