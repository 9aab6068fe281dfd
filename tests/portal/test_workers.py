import uuid
from datetime import timedelta

import pytest
from django.db.models.functions import Now

from portal.jobs import workers
from portal.jobs.models import Job, Worker
from portal.jobs.requests import request_fit
from tests.portal.helpers import run_next

WEIGHTS = "sea-raft:" + "a" * 64


def start(device="cpu", *models):
    worker_id = uuid.uuid4().hex
    workers.report_in(worker_id, device, "CPU" if device == "cpu" else "A big GPU", list(models))
    return worker_id


def test_auto_is_settled_once_from_the_living_workers(stocked, people):
    start("cpu", WEIGHTS)
    start("cuda:0")
    assert workers.settle_flow("auto", "paper").name == "dis"
    gpu = start("cuda:1", WEIGHTS)
    fit = request_fit(stocked, None)
    Worker.objects.filter(pk=gpu).update(seen_at=Now() - timedelta(minutes=1))
    assert workers.settle_flow("auto", "paper").name == "dis"
    run_next()
    assert set(fit.needs.values_list("lane", "model")) == {("gpu", WEIGHTS)}
    assert "on SEA-RAFT flow" in people.viewer.page(f"/scenes/{stocked.pk}")


def test_sea_raft_with_no_worker_that_has_it_is_refused_with_the_command(stocked, people):
    start()
    people.editor.submit(
        f"/scenes/{stocked.pk}/settings/save", name="Street", method="paper", flow="sea-raft", labeller="auto"
    )
    assert (
        "Run `xvad models fetch sea-raft`" in people.editor.post(f"/scenes/{stocked.pk}/fit").json()["detail"]
    )
    assert not Job.objects.exists()


@pytest.fixture
def on_gpu(stocked):
    worker = start("cuda:0", WEIGHTS)
    fit = request_fit(stocked, None)
    run_next()
    return fit, worker


def test_a_job_goes_only_to_a_worker_with_its_model_and_to_a_gpu_if_one_has_it(on_gpu):
    def offered(lane, *models, has_gpu):
        return workers.for_worker(lane, list(models), has_gpu=has_gpu).count()

    assert offered("gpu", WEIGHTS, has_gpu=True) == 3
    assert offered("gpu", "sea-raft:" + "b" * 64, "detr", has_gpu=True) == 0
    assert offered("analysis", WEIGHTS, has_gpu=True) == 0
    assert offered("gpu", WEIGHTS, has_gpu=False) == 0
    workers.sign_off(on_gpu[1])
    assert offered("gpu", WEIGHTS, has_gpu=False) == 3


def test_a_job_that_no_living_worker_can_take_says_so(on_gpu, people):
    fit, worker = on_gpu

    def told():
        job = people.viewer.get(f"/jobs/{fit.pk}").json()
        page = people.viewer.page(f"/scenes/{fit.scene_id}")
        assert ("<progress" in page, "No " in page.partition('class="job"')[2][:400]) == (
            not job["error"],
            bool(job["error"]),
        )
        return job["state"], (job["error"] or "")[:30]

    assert told() == ("running", "")
    workers.sign_off(worker)
    assert told() == ("queued", "No worker is running. Start on")
    start("cpu", "detr")
    assert told() == ("queued", "No running worker has sea-raft")
    start("cpu", WEIGHTS)
    assert told() == ("running", "")


def test_the_page_and_the_api_list_living_workers(people):
    assert "No worker is running" in people.viewer.page("/workers")
    start("cuda:0", WEIGHTS)
    page = people.viewer.page("/workers")
    assert ("A big GPU (cuda:0)" in page, "fetch sea-raft" in page, "fetch detr" in page) == (
        True,
        False,
        True,
    )
    (worker,) = people.viewer.get("/workers").json()["items"]
    assert (worker["device"], worker["models"]) == ("cuda:0", [WEIGHTS])
