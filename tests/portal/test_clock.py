"""Where a video's start comes from, and where its time is shown."""

import csv
import io
import json
import time
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from portal.clock.manage import change_clock
from portal.clock.names import COMMON, clean_pattern, read_name
from portal.clock.reading import read_starts
from portal.clock.starts import read_metadata
from portal.hooks.models import Delivery, Event
from portal.scenes.models import Scene, Video
from tests.portal.helpers import add, listed, run_jobs
from tests.support.footage import encode, numbered
from tests.support.recorder import PATTERN, ZONE, local, put
from tests.support.variants import dav
from xvad_engine.errors import InputError

NAMES = [
    ("%Y%m%d%H%M%S", "ch01_20270102010000_20270102020000.mp4", "2027-01-02 01:00:00"),
    ("_*_*_%Y%m%d%H%M%S", "NVR_ch3_main_20270102010203_20270102020000.dav", "2027-01-02 01:02:03"),
    ("%Y-%m-%d/*/%H.%M.%S", "2027-01-02/001/dav/13/13.00.05-14.00.00[R][0@0][0].dav", "2027-01-02 13:00:05"),
    ("%Y-%m-%d/%H/*/%M.%S", "2027-01-02/13/door/59.50.mp4", "2027-01-02 13:59:50"),
    ("%m-%d-%Y %I.%M %p", "Gate 1-2-2027 12.05 am.avi", "2027-01-02 00:05:00"),
    ("%d%b%y_%H%M", "cam_02JAN27_1830.mkv", "2027-01-02 18:30:00"),
    ("%Y%m%dT%H%M%S%z", "20270102T010000Z.mp4", "2027-01-02 01:00:00+00:00"),
    ("%Y%m%d_%H%M%S.%f", "20270102_010000.25.mp4", "2027-01-02 01:00:00.250000"),
    ("-%s", "door-1798851600500.ts", "2027-01-02 01:00:00.500000+00:00"),
    ("100%%_%Y%m%d_%H", "100%_20270102_07.mp4", "2027-01-02 07:00:00"),
    ("%Y%m%d%H%M", "20270102010203.mp4", "None"),  # that would drop its seconds
    ("%Y%m%d_%H%M%S", "120270102_010000.mp4", "None"),
    ("%Y%m%d_%H%M%S", "20271302_010000.mp4", "None"),
    ("%Y%m%d_%H%M%S", "19700101_000012.mp4", "None"),  # its clock was never set
]


def test_names_as_recorders_write_them():
    assert [str(read_name(clean_pattern(pattern), name)) for pattern, name, _ in NAMES] == [
        read for *_, read in NAMES
    ]
    began = time.monotonic()
    assert read_name("*a" * 40 + "%Y%m%d%H", "a" * 255) is None
    assert time.monotonic() - began < 30  # and not years
    for pattern, cause in {
        "%Y%m%d": "no hour",
        "%H%M": "no year",
        "%Y%m%d%I": "no AM",
        "%Y%m%d%H%H": "twice",
        "%Q": "nothing",
        "%Y%m%d%H%": "nothing",
    }.items():
        with pytest.raises(InputError, match=cause):
            clean_pattern(pattern)


@given(
    st.datetimes(datetime(2000, 1, 1), datetime(2100, 1, 1), timezones=st.just(UTC)), st.sampled_from(COMMON)
)
def test_an_offered_pattern_reads_back_what_it_wrote(when, pattern):
    name = f"ch01_{when:{pattern.replace('*', 'cam')}}.mp4"
    assert f"{read_name(pattern, name):{pattern}}" == f"{when:{pattern}}"


def starts(*files, duration=3600):
    scene = Scene(time_zone=ZONE, name_pattern=PATTERN)
    videos = [Video(name=name, sha256=name, written_at=written, duration=duration) for name, written in files]
    return [start.started_at or start.start_problem for start in read_starts(scene, videos)]


def test_the_repeated_hour_is_told_apart_by_when_its_files_were_written_or_left_to_a_person():
    first, second = (local("2026-10-25 02:00", fold).astimezone(UTC) for fold in (0, 1))
    hour, one, other = timedelta(seconds=3603), "20261025_020000.mp4", "20261025_020000 (2).mp4"
    assert starts((one, first + hour)) == [first]
    assert starts((other, second + hour)) == [second]
    assert starts((other, second + 9 * hour), (one, first + 9 * hour)) == [second, first]
    copied_together = starts((other, second + 9 * hour), (one, second + 9 * hour + timedelta(seconds=40)))
    assert all("came twice" in each for each in [*copied_together, *starts((one, None))])
    assert starts(("20261025_015959.mp4", None), ("20261025_030000.mp4", None)) == [
        first - timedelta(seconds=1),
        second + timedelta(hours=1),
    ]


def test_the_skipped_hour_gives_no_start():
    before, skipped, after = starts(*((f"20260329_{hour}0000.mp4", None) for hour in ("01", "02", "03")))
    assert after - before == timedelta(hours=1)
    assert "skipped" in skipped


def test_a_person_settles_one_of_two_twins_and_outranks_the_name(scene, people, clip, tmp_path):
    change_clock(scene, None, time_zone=ZONE, name_pattern=PATTERN)
    one, other = (add(scene, put(tmp_path / f"20261025_020000-{n}.mp4", clip(n)), "test") for n in (1, 2))
    assert "came twice" in people.viewer.page(f"/scenes/{scene.pk}/footage")
    assert 'value="2026-10-25T02:00:00"' in people.editor.page(f"/videos/{one.pk}")
    refused = people.editor.submit(f"/videos/{one.pk}/start", start="2026-10-25T02:10")
    assert "Say which is meant" in refused
    assert 'value="2026-10-25T02:10"' in refused
    assert "02:00:00 CET, from a person" in people.editor.submit(
        f"/videos/{one.pk}/start", start="2026-10-25T02:00", which="second"
    )
    assert people.viewer.get(f"/videos/{other.pk}").json()["started_at"] == "2026-10-25T02:00:00+02:00"

    change_clock(scene, None, name_pattern="")
    assert [v.start_source for v in scene.videos.all()] == ["person", ""]
    for typed, status in {
        "2026-03-29T02:30": 400,
        "soon": 400,
        "0001-01-01": 400,
        "2026-03-29T02:30Z": 200,
    }.items():
        assert people.editor.patch(f"/videos/{one.pk}", started_at=typed).status_code == status
    assert people.editor.patch(f"/videos/{one.pk}", started_at=None).json()["started_at"] is None


def test_metadata_is_used_only_once_somebody_says_what_it_means(scene, people, tmp_path):
    def stamp(stream):
        stream.container.metadata["creation_time"] = "2027-01-02T03:04:05Z"

    for name, setup in {"a.mp4": stamp, "b.mkv": stamp, "c.mp4": None}.items():
        add(scene, encode(tmp_path / name, numbered(5), setup=setup), "test")
    add(scene, dav(tmp_path), "test", "d.dav")
    scene.videos.filter(name="b.mkv").update(stated_start=None)  # as an earlier release stored it

    def read(**settings):
        assert people.editor.patch(f"/scenes/{scene.pk}/clock", **settings).status_code == 200
        read_metadata()
        return [
            video["started_at"] for video in people.viewer.get(f"/scenes/{scene.pk}/videos").json()["items"]
        ]

    assert read(time_zone="europe/berlin") == [None] * 4
    for clock, at in {"utc": "2027-01-02T04:04:05+01:00", "local": "2027-01-02T03:04:05+01:00"}.items():
        assert read(metadata_clock=clock) == [at, at, None, at]
    assert "its metadata gives none" in scene.videos.get(name="c.mp4").start_problem


def test_the_preview_tries_real_names_and_saves_nothing(scene, people, clip, tmp_path):
    for n, name in enumerate(["ch1_20270102_010000.mp4", "<i>notes.mp4"]):
        add(scene, put(tmp_path / name, clip(n)), "test")
    url = f"/scenes/{scene.pk}/clock"
    assert f'data-pattern="{PATTERN}"' in people.viewer.page(url)
    shown = people.viewer.browser.get(f"{url}/preview", {"time_zone": ZONE, "name_pattern": PATTERN}).text
    assert all(
        text in shown for text in ("1 of 2", "Sat 2 Jan 2027, 01:00:00 CET", "&lt;i&gt;notes", "fit the")
    )
    assert "no time zone" in people.viewer.get(f"{url}/preview", name_pattern=PATTERN).json()["detail"]
    assert "../x” is none" in people.editor.submit(f"{url}/save", time_zone="../x", name_pattern=PATTERN)
    assert not scene.videos.exclude(started_at=None).exists()


def test_pages_filters_exports_and_webhooks_give_the_cameras_time(scored, people):
    change_clock(scored, None, time_zone="America/New_York")
    video, alarms = scored.videos.get(purpose="test"), list(scored.current.alarms.order_by("start_frame"))
    first, last, today = alarms[0], alarms[-1], datetime.now(UTC).date().isoformat()

    def found(**filters):
        ids = [each["id"] for each in people.viewer.get("/alarms", **filters).json()["items"]]
        assert sorted(ids) == sorted(listed(people.viewer.browser.get("/inbox", filters | {"flat": 1}).text))
        return set(ids)

    assert (found(since=today), found(earliest="2000-01-01T00:00")) == ({a.pk for a in alarms}, set())
    start = datetime.fromisoformat("2026-07-01T00:00:00-04:00") - timedelta(seconds=last.start_time - 0.01)
    people.editor.patch(f"/videos/{video.pk}", started_at=start.isoformat())
    assert found(since="2026-07-01") == found(earliest="2026-07-01T04:00Z") == {last.pk}
    assert found(until="2026-06-30") == found(latest="2026-07-01T00:00") == {a.pk for a in alarms[:-1]}
    assert found(since="0001-01-01", until="9999-12-31") == {a.pk for a in alarms}
    assert people.viewer.get(f"/scenes/{scored.pk}/alarms", earliest="2026-07-01").json()["count"] == 1
    assert people.viewer.get("/alarms", earliest="soon").status_code == 400

    for path in (f"/alarms/{last.pk}", f"/scenes/{scored.pk}?flat=1", f"/alarms/{last.pk}/export.html"):
        assert "Wed 1 Jul 2026, 00:00:00 EDT" in people.viewer.browser.get(path).getvalue().decode()
    table = people.viewer.browser.get("/alarms.csv?earliest=2026-07-01").getvalue().decode("utf-8-sig")
    scored.team.webhooks.create(url="http://127.0.0.1:9/", keeper=people.owner.user, events=[Event.VERDICT])
    told = (
        people.reviewer.post(f"/alarms/{last.pk}/verdict", verdict="unsure").json(),
        json.loads(Delivery.objects.get().body)["data"],
    )
    assert {row["started_at"] for row in (*csv.DictReader(io.StringIO(table)), *told)} == {
        "2026-07-01T00:00:00.010-04:00"
    }
    assert first != last


def test_periods_are_checked_fitted_and_kept_in_the_file(scored, people):
    url, rows = (
        f"/scenes/{scored.pk}/clock",
        [{"name": "Day", "days": [0, 1], "start": "08:00", "end": "18:00"}],
    )
    for cause, periods in {
        "time zone": rows,
        "days": [rows[0] | {"days": [7]}],
        "all its hours": [*rows, rows[0] | {"name": "Noon"}],
    }.items():
        assert cause in people.editor.patch(url, periods=periods).json()["detail"]
    change_clock(scored, None, time_zone=ZONE)
    form = {"name-0": "<Day>", "days-0": [0, 1], "start-0": "08:00", "end-0": "18:00", "name-1": ""}
    assert "fit again to use them" in people.editor.submit(f"{url}/save", **form)
    *days, night = scored.videos.filter(purpose="train")
    for video, start in zip(
        [*days, night], ["2026-10-19 09:00", "2026-10-20 09:00", "2026-10-20 23:00"], strict=True
    ):
        people.editor.patch(f"/videos/{video.pk}", started_at=start)
    people.editor.post(f"/scenes/{scored.pk}/fit")
    run_jobs()
    page = people.viewer.page(url)
    assert all(
        text in page for text in ("&lt;Day&gt;", "needs two different ones), so it is compared with all")
    )
    assert "fit again" not in page
    assert 'aria-current="true">&lt;Day' in people.viewer.page(f"/scenes/{scored.pk}/teach?period=<Day>")

    def periods():
        scored.refresh_from_db()
        return {alarm.explanation.period for alarm in scored.current.alarms.filter(listed=True)}

    assert periods() == {""}
    people.editor.patch(f"/videos/{scored.videos.get(purpose='test').pk}", started_at="2026-10-26 12:00")
    run_jobs()
    assert periods() == {"<Day>"}
    people.editor.patch(f"/videos/{night.pk}", started_at="2026-10-20 10:00")
    assert "fit again" in people.viewer.page(url)

    file = io.BytesIO(people.viewer.get(f"/references/{scored.current_id}/scene.xvad").getvalue())
    other = people.editor.post("/scenes", name="Copy").json()["id"]
    draft = people.editor.api.post(f"/api/v1/scenes/{other}/references", {"file": file}).json()["id"]
    run_jobs()
    assert [
        each["has_own_normal"] for each in people.editor.post(f"/references/{draft}/apply").json()["periods"]
    ] == [True, False]
    assert people.viewer.get(f"/scenes/{other}/clock").json() == people.viewer.get(url).json()
