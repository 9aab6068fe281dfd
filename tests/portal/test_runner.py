import os

import pytest
from django.conf import settings
from django.db import connection

from portal.jobs import runner
from portal.jobs.models import Job
from portal.jobs.requests import request_fit
from tests.portal.helpers import run_next


@pytest.mark.django_db(transaction=True)
def test_a_hung_decoder_is_killed_and_fails_only_its_video(stocked, monkeypatch):
    if url := os.environ["DATABASE_URL"]:  # the child must find the tests' database
        monkeypatch.setenv("DATABASE_URL", f"{url.rsplit('/', 1)[0]}/{connection.settings_dict['NAME']}")
    request_fit(stocked, None)
    run_next()
    hung, sound, _ = Job.objects.ready()
    original = settings.MEDIA_ROOT / hung.video.file
    original.unlink()
    os.mkfifo(original)  # opening it never returns

    worker = runner.Runner("analysis")
    try:
        worker.run_one(sound.pk)
        child = worker.warm_up()
        monkeypatch.setattr(runner, "STALL_SECONDS", 1)
        worker.run_one(hung.pk)
        assert child.process.poll() is not None
    finally:
        worker.stop()
    hung.refresh_from_db()
    assert (hung.state, hung.fault) == ("failed", "input")
    assert hung.error.startswith("ordinary-day-1.mp4: the decoder hung")
    assert Job.objects.get(pk=sound.pk).state == "succeeded"
