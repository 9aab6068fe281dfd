from datetime import timedelta

import pytest
from django.db.models.functions import Now

from portal.jobs import broker, lifecycle, reconciler, work, workers
from portal.jobs.models import Job, Kind
from portal.jobs.requests import request_fit, request_score
from portal.scenes.models import Extraction
from tests.portal.helpers import run_jobs, run_next, stored_files

LONG_AGO = Now() - timedelta(minutes=1)


@pytest.fixture
def extraction(stocked):
    request_fit(stocked, None)
    run_next()
    return Job.objects.ready().first()


def states():
    return sorted(Job.objects.values_list("kind", "state").order_by().distinct())


def test_a_job_is_claimed_once_and_only_when_it_is_ready(extraction):
    assert lifecycle.claim(Job.objects.get(kind="fit").pk) is None
    assert lifecycle.claim(extraction.pk).state == "running"
    assert lifecycle.claim(extraction.pk) is None


def test_a_worker_that_lost_its_lease_publishes_nothing(extraction):
    stale, before = lifecycle.claim(extraction.pk), stored_files()
    reconciler.expire_leases()
    assert lifecycle.renew(stale, 0.1)
    Job.objects.filter(pk=stale.pk).update(lease_expires_at=LONG_AGO)
    reconciler.expire_leases()
    fresh = lifecycle.claim(extraction.pk)

    assert not lifecycle.renew(stale, 0.2)
    work.perform(stale, lambda fraction: None)
    assert (stored_files(), Extraction.objects.count()) == (before, 0)
    work.perform(fresh, lambda fraction: None)
    assert Job.objects.get(pk=fresh.pk).state == "succeeded"


def test_a_crash_is_tried_three_times_and_shown_as_ours(extraction, stocked, people, monkeypatch):
    monkeypatch.setitem(work.HANDLERS, Kind.EXTRACT, lambda attempt: 1 / 0)
    run_jobs()
    extraction.refresh_from_db()
    assert (extraction.state, extraction.attempts) == ("failed", 3)
    fit = people.viewer.get(f"/jobs/{Job.objects.get(kind='fit').pk}").json()
    assert (fit["state"], fit["fault"]) == ("failed", "crash")
    assert "ordinary-day-1.mp4: X-VAD failed 3 times (ZeroDivisionError)" in fit["error"]
    assert "through no fault of the footage" in people.viewer.page(f"/scenes/{stocked.pk}")


def test_stopping_a_worker_costs_no_attempt(extraction):
    lifecycle.release(lifecycle.claim(extraction.pk))
    extraction.refresh_from_db()
    assert (extraction.state, extraction.attempts) == ("queued", 0)


def test_cancelling_a_fit_stops_what_serves_it_and_what_waits_for_it(extraction, stocked, people):
    fit, score = Job.objects.get(kind="fit"), request_score(stocked, None)
    run_next(pk=score.pk)
    run_next(pk=extraction.pk)
    assert people.editor.post(f"/jobs/{fit.pk}/retry").status_code == 400
    assert people.editor.post(f"/jobs/{fit.pk}/cancel").json()["state"] == "cancelled"
    run_jobs()
    assert states() == [
        ("extract", "cancelled"),
        ("extract", "succeeded"),
        ("fit", "cancelled"),
        ("score", "cancelled"),
    ]

    retried = people.editor.post(f"/jobs/{score.pk}/retry").json()
    run_jobs()
    assert people.editor.get(f"/jobs/{retried['id']}").json()["state"] == "succeeded"
    assert Job.objects.filter(kind="extract", video=extraction.video).count() == 1  # finished work is kept


def test_messages_go_out_on_commit_and_again_if_lost(
    stocked, monkeypatch, django_capture_on_commit_callbacks
):
    sent = []
    monkeypatch.setattr(broker, "nudge", sent.extend)
    with django_capture_on_commit_callbacks(execute=True):
        fit = request_fit(stocked, None)
        reconciler.resend_lost(Job.objects.all())
        assert sent == []
    assert sent == [(fit.pk, "analysis")]
    Job.objects.update(nudged_at=LONG_AGO)
    with django_capture_on_commit_callbacks(execute=True):
        reconciler.resend_lost(Job.objects.all())
    assert sent == [(fit.pk, "analysis")] * 2


def test_the_time_left_follows_the_pace_of_the_jobs_waited_for(extraction, people):
    fit = Job.objects.get(kind="fit")
    assert people.viewer.get(f"/jobs/{fit.pk}").json()["seconds_left"] is None
    workers.report_in("0" * 32, "cpu", "CPU", [])
    lifecycle.claim(extraction.pk)
    fit.needs.update(progress=0.25)
    fit.needs.filter(pk=extraction.pk).update(started_at=LONG_AGO)
    # A quarter of the extraction, which is four fifths of the fit, has taken a minute.
    assert people.viewer.get(f"/jobs/{fit.pk}").json()["seconds_left"] == pytest.approx(240, rel=0.1)
    assert "20%, about 4 minutes left" in people.viewer.page(f"/scenes/{fit.scene_id}")
