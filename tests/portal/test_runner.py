import os
import signal

import pytest
from django.db import connection

from portal.jobs import runner
from portal.jobs.models import Job
from portal.jobs.requests import request_fit
from portal.scenes.models import Scene
from tests.portal.helpers import run_jobs, run_next
from tests.support.faults import next_helper_gets


@pytest.mark.django_db(transaction=True)
def test_a_hung_child_is_killed_and_its_job_is_tried_again(stocked, monkeypatch):
    if url := os.environ["DATABASE_URL"]:  # the child must find the tests' database
        monkeypatch.setenv("DATABASE_URL", f"{url.rsplit('/', 1)[0]}/{connection.settings_dict['NAME']}")
    request_fit(stocked, None)
    run_next()
    hung, sound, _ = Job.objects.ready()

    worker = runner.Runner("analysis")
    try:
        worker.run_one(sound.pk)
        child = worker.warm_up()
        child.process.send_signal(signal.SIGSTOP)
        monkeypatch.setattr(runner, "STALL_SECONDS", 1)
        worker.run_one(hung.pk)
        assert child.process.poll() is not None
    finally:
        worker.stop()
    hung.refresh_from_db()
    assert (hung.state, hung.attempts) == ("queued", 1)
    assert Job.objects.get(pk=sound.pk).state == "succeeded"


@pytest.mark.parametrize(
    ("sign", "state", "error"),
    [(signal.SIGSEGV, "failed", "the decoder crashed"), (signal.SIGKILL, "queued", "")],
)
def test_a_decoder_that_crashes_fails_one_video_and_one_that_is_killed_none(
    stocked, monkeypatch, sign, state, error
):
    fit = request_fit(stocked, None)
    run_next()
    with next_helper_gets(monkeypatch, sign):
        job = run_next()
    assert (job.state, error in job.error) == (state, True)
    run_jobs()
    fit.refresh_from_db()
    assert (fit.state, len(Scene.objects.get().current.footage)) == ("succeeded", 2 if error else 3)
