"""An alarm's page, inspector and exports show its own subject and its own figures."""

import base64
import html
import json
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from importlib import import_module

import numpy as np
import pytest
from django.apps import apps

from portal.jobs.requests import request_score
from portal.morning.expected import expected
from portal.review.models import Alarm
from portal.scenes.manage import create_scene
from portal.scenes.models import Reference, Result, Video
from portal.scenes.stored import model_of, trace_of
from tests.portal.helpers import add, run_jobs
from xvad_engine.reference.sensitivity import Tail


def source(person, alarm, name):
    """The address from which the alarm's page fetches this."""
    return html.unescape(re.search(f'data-{name}="([^"]+)"', person.page(alarm.get_absolute_url()))[1])


def as_released(alarms):
    for alarm in alarms:
        alarm.details.pop("own_scores", None)
        alarm.save()


def check_inspector(person, alarm):
    why = alarm.explanation
    address = source(person, alarm, "cell")
    for cell in why.top_cells[:2]:
        page = html.unescape(person.page(address.replace("/0/cells/0", f"/{why.frame}/cells/{cell}")))
        assert why.sentence in page
        assert f"it scores {why.score:.1f} " in page
        for deviation in why.descriptors:
            assert all(figure in page for figure in re.findall(r"[\d.]+(?:%| s\b(?! at))", deviation.reading))


def check_player(person, alarm):
    why = alarm.explanation
    overlay = person.browser.get(source(person, alarm, "overlay")).json()
    row = overlay["frames"].index(alarm.peak_frame)
    levels = np.frombuffer(base64.b64decode(overlay["levels"]), np.uint8).reshape(-1, len(why.heat))
    assert overlay["top"][row] == list(why.top_cells)
    assert why.heat[levels[row].argmax()] == pytest.approx(alarm.score, rel=0.03)
    assert (overlay["subject"]["id"], overlay["subject"]["label"]) == (alarm.pk, why.label)
    for frame, cells in zip(overlay["frames"], overlay["top"], strict=True):
        assert cells[0] < 0 or alarm.start_frame <= frame <= alarm.end_frame

    own = person.browser.get(source(person, alarm, "trace")).json()["own"]
    known = {frame: score for frame, score in zip(*own.values(), strict=True) if score is not None}
    assert known[alarm.peak_frame] == max(known.values()) == alarm.score
    assert len(known) > (alarm.end_frame - alarm.start_frame) / 2


def check_exported_page(person, alarm):
    page = person.browser.get(f"/alarms/{alarm.pk}/export.html").getvalue().decode()
    runs = re.findall(r'class="own" points="([^"]+)"', page)
    highest = min(float(point.split(",")[1]) for run in runs for point in run.split())
    assert highest == float(re.search(r'class="peak" d="M\S+ (\S+)h0', page)[1])
    assert alarm.explanation.label in page


def test_each_of_the_alarms_at_once_in_ped2_shows_its_own_subject(team, people, shared):
    scene = create_scene(team, None, "Ped2")
    for number in range(1, 7):
        add(scene, shared / f"footage/ped2/train/Train00{number}.mp4", "train")
    add(scene, shared / "footage/ped2/test/Test006.mp4", "test")
    request_score(scene, None)
    run_jobs()
    walker = Alarm.objects.get(cause="direction")
    assert trace_of(walker.result).scores[walker.peak_frame] > 5 * walker.score  # a cyclist's
    assert Alarm.objects.first().score == trace_of(walker.result).scores.max()

    for _ in ("as stored now", "as stored by 0.1.0"):
        for alarm in Alarm.objects.all():
            check_player(people.viewer, alarm)
            check_inspector(people.viewer, alarm)
            check_exported_page(people.viewer, alarm)
        as_released(Alarm.objects.all())

    why = walker.explanation
    heated = [why.cell_box(cell) for cell, level in enumerate(why.levels) if level]
    assert min(left for left, *_ in heated) > 0.75  # the cyclists are in the left half


def test_the_inspector_gives_each_alarms_own_figures(jogged, people):
    for alarm in Alarm.objects.all():
        check_inspector(people.viewer, alarm)


def test_a_thumbnail_boxes_the_whole_thing_and_its_close_up_holds_the_box(jogged):
    for alarm in Alarm.objects.filter(cause="speed"):
        why = alarm.explanation
        size = re.search(r'<rect class="[^>]* width="(\S+)" height="(\S+)"', alarm.thumbnail()).groups()
        width, height = np.array(size, float) / why.picture
        assert height > 1.5 * why.grid[3] / why.shape[1]
        assert max(width, height) < alarm.zoom


def test_a_released_alarm_with_no_maps_plots_only_its_peak(jogged, people):
    as_released(Alarm.objects.all())
    Result.objects.update(chunks=0)
    alarm = Alarm.objects.first()
    own = people.viewer.browser.get(source(people.viewer, alarm, "trace")).json()["own"]
    assert own == {"frames": [alarm.peak_frame], "scores": [alarm.score]}


def test_another_videos_alarm_is_no_subject(jogged, people):
    alarm = Alarm.objects.first()
    other = Alarm.objects.exclude(result=alarm.result).first()
    address = f"/results/{alarm.result_id}/overlays/0.json"
    assert people.viewer.browser.get(address, {"alarm": other.pk}).status_code == 404
    assert people.viewer.browser.get(address, {"alarm": "x"}).json()["subject"] is None


@pytest.mark.parametrize("often", ["less than once a year in", "about once in 12 days of"])
def test_a_released_alarms_rarity_claims_no_more_than_its_footage(jogged, people, often):
    alarm = Alarm.objects.first()
    alarm.details["rarity"]["text"] = f"{often} normal footage, estimated from only 80 seconds"
    alarm.save()
    for shown in (
        people.viewer.page(alarm.get_absolute_url()),
        people.viewer.page("/inbox?flat=1").lower(),
        people.viewer.get(f"/alarms/{alarm.pk}").text,
        people.viewer.browser.get("/alarms.json").getvalue().decode(),
    ):
        assert "too rare to measure in 80 seconds of normal footage" in shown
        assert "estimated from" not in shown


def test_the_inspector_prices_a_faint_score_only_if_the_footage_has_measured_it(jogged, people, monkeypatch):
    alarm = Alarm.objects.first()
    faint = np.abs(np.array(alarm.explanation.heat) - 1.2).argmin()
    address = f"/results/{alarm.result_id}/frames/{alarm.peak_frame}/cells/{faint}"
    assert "false alarms an hour" not in people.viewer.page(address)

    busy = Tail(tuple(np.linspace(2, 1.01, 300).tolist()), 10, 0)
    model = replace(model_of(alarm.reference), tail=busy)
    monkeypatch.setattr("portal.review.cells.model_of", lambda reference, zone: model)
    assert re.search(r"would cost about \d\d false alarms an hour", people.viewer.page(address))


def test_released_references_withdraw_the_rates_that_they_had_guessed(jogged):
    guess = "Expect about 30 false alarms an hour. That is a guess: 92 seconds of footage is too short"
    night = {"summary": f"Learnt from 92 seconds. {guess} to support a figure under 97.", "false_alarms": 30}
    day = {"summary": "Learnt from 1 hour. Expect about 3.6 false alarms an hour.", "false_alarms": 3.6}

    def migrated(*periods):
        summary = "Over its periods, expect about 86 false alarms a day."
        Reference.objects.update(summary=summary, periods=periods, false_alarms_a_day=86)
        import_module("portal.scenes.migrations.0008_measured_rates").reword(apps, None)
        return Reference.objects.get()

    assert migrated(day).false_alarms_a_day == 86
    reference = migrated(day, night)
    assert reference.summary.startswith("Not every period has enough normal footage")
    assert reference.false_alarms_a_day is None
    assert [period["false_alarms"] for period in reference.periods] == [3.6, None]
    assert reference.periods[1]["summary"].startswith(
        "Learnt from 92 seconds. The rate of false alarms is not"
    )


def test_the_slider_promises_no_rate_that_its_footage_cannot_measure(jogged, people):
    page = people.viewer.page(f"/scenes/{jogged.pk}/teach")
    stops = json.loads(html.unescape(re.search(r'data-stops="([^"]+)"', page)[1]))
    assert all("is not known: 40 seconds" in stop["words"] for stop in stops if stop["rate"] < 200)
    assert sum(stop["words"].startswith("The default") for stop in stops) == 1


def test_the_morning_page_makes_no_daily_figure_of_too_little_footage(jogged):
    now = datetime(2026, 10, 20, tzinfo=UTC)
    assert expected([jogged], now)[jogged.pk] == (None, "Too little has been scored to tell")

    bag = Video.objects.filter(name="bag.mp4")
    bag.update(started_at=now - timedelta(days=2), duration=7200)
    assert expected([jogged], now)[jogged.pk][0] is None  # one alarm in two hours is no rate
    bag.update(duration=86400)
    assert expected([jogged], now)[jogged.pk] == (1, "Counted in 24 hours of footage")
