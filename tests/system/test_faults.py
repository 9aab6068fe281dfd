"""Each fault, on real processes, ends in the scores of an undisturbed run or in a failure to retry."""

import base64
import hashlib
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import pytest
import redis

from tests.support import services
from tests.support.server import ASKING, installation, is_alive, wait_until

MINUTE = 60
ON_SERVICES = bool(os.environ["DATABASE_URL"])
on_services = pytest.mark.skipif(not ON_SERVICES, reason="the embedded set-up has no such server")


class Site:
    def __init__(self, server, street):
        self.server, self.street, self.traps = server, street, Path(server.env["TRAPS"])
        self.api = server.hurry().start().add_user("owner@example.org")
        self.scenes = []
        scene = self.scene()
        assert self.end_of(self.score(scene))["state"] == "succeeded"
        self.undisturbed, self.usual_files = self.outcome(scene), self.files(scene)
        assert self.undisturbed["alarms"]

    def scene(self, test=True):
        self.scenes.append(self.api.scene_with(self.street.train[:2], [self.street.test] * test))
        return self.scenes[-1]

    def score(self, scene):
        return self.api.post(f"/scenes/{scene}/score")

    def ask(self, path):
        """Nothing, while the portal or its database is away."""
        with suppress(httpx.TransportError):
            response = self.api.send("GET", path)
            return response.status_code != 503 and response.raise_for_status().json()

    def end_of(self, job):
        def ended():
            now = self.ask(f"/jobs/{job['id']}")
            return now and now["state"] not in ("queued", "running") and now

        return wait_until(ended, MINUTE, ASKING)

    def outcome(self, scene):
        alarms = [
            (a["start_frame"], a["end_frame"], a["score"])
            for a in self.api.get(f"/scenes/{scene}/alarms")["items"]
        ]
        references = self.api.get(f"/scenes/{scene}/references")["count"]
        return {"scores": self.api.scores(scene), "alarms": alarms, "references": references}

    def files(self, scene):
        folder = self.server.data / f"media/teams/1/scenes/{scene}"
        names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
        return sorted(re.sub(r"[0-9a-f]{32}|(?<=traces/)\d+|(?<=maps/)\d+", "*", name) for name in names)

    def recovers(self, scene, job):
        assert self.end_of(job)["state"] == "succeeded"
        assert self.outcome(scene) == self.undisturbed
        assert {job["state"] for job in self.api.get(f"/scenes/{scene}/jobs")["items"]} <= {
            "succeeded",
            "failed",
            "cancelled",
        }

    @contextmanager
    def held(self, point, scene):
        """Scores the scene. Gives the job, and the worker and its child once they are at the point."""
        (self.traps / point).touch()
        job, sprung = self.score(scene), self.traps / f"{point}.sprung"
        wait_until(sprung.exists, MINUTE)
        child = psutil.Process(int(sprung.read_text()))
        try:
            yield job, [child.parent(), child]
        finally:
            sprung.unlink()

    def leftovers(self):
        data = self.server.data
        strays = [*data.glob("media/.parts/*"), *data.glob("tmp/*/*"), *data.glob("uploads/*")]
        scenes = {
            int(folder.name) for folder in data.glob("media/teams/1/scenes/*") if self.files(folder.name)
        }
        return strays + [scene for scene in {*scenes, *self.scenes} if self.files(scene) != self.usual_files]


@pytest.fixture(scope="module")
def site(tmp_path_factory, street):
    folder, traps = tmp_path_factory.mktemp("faults"), Path(__file__).parents[1] / "support" / "traps"
    variables = {
        "TRAPS": str(tmp_path_factory.mktemp("traps")),
        "PYTHONPATH": str(traps),
        "XVAD_LEASE_SECONDS": "4",
    }
    with ExitStack() as stack:
        (folder / "data").mkdir()
        mounting = subprocess.run(["mount", "-t", "tmpfs", "-o", "size=300m", "tmpfs", folder / "data"])
        if not mounting.returncode:
            stack.callback(subprocess.run, ["umount", "--lazy", folder / "data"])
        if ON_SERVICES:
            database, broker = stack.enter_context(services.postgres()), stack.enter_context(services.redis())
            variables["DATABASE_URL"] = f"postgres://postgres@127.0.0.1:{database.port}/postgres"
            variables["REDIS_URL"] = f"redis://127.0.0.1:{broker.port}/0"
        site = Site(stack.enter_context(installation(folder, **variables)), street)
        site.postgres, site.redis = (database, broker) if ON_SERVICES else (None, None)
        yield site


@pytest.mark.parametrize("point", ["publishing-a-fit", "extracting", "fitting", "publishing-alarms"])
def test_a_worker_is_killed(site, point):
    with site.held(point, scene := site.scene()) as (job, processes):
        for process in processes:
            process.kill()
    site.recovers(scene, job)


def test_the_web_server_is_killed_during_an_upload(site):
    scene, content = site.scene(test=False), site.street.test.read_bytes()
    names = {"filename": site.street.test.name, "purpose": "test"}
    about = ",".join(f"{key} {base64.b64encode(value.encode()).decode()}" for key, value in names.items())
    tus = {"Tus-Resumable": "1.0.0", "Content-Type": "application/offset+octet-stream"}
    begun = site.api.send(
        "POST",
        f"/scenes/{scene}/uploads",
        headers=tus | {"Upload-Length": str(len(content)), "Upload-Metadata": about},
    )
    path, third = begun.headers["Location"].removeprefix("/api/v1"), len(content) // 3

    def send(offset, body, length):
        return site.api.send(
            "PATCH",
            path,
            content=body,
            headers=tus | {"Upload-Offset": str(offset), "Content-Length": str(length)},
        )

    def dying():
        yield content[third : 2 * third]
        (server,), (worker,) = site.server.descendants("portal.web"), site.server.descendants("spawn_main")
        server.kill()
        wait_until(lambda: not is_alive(worker), 10)
        yield content[2 * third :]

    send(0, content[:third], third).raise_for_status()
    with pytest.raises(httpx.TransportError):
        send(third, dying(), len(content) - third)
    offset = wait_until(lambda: site.ask(path), MINUTE)["offset"]
    assert offset >= third
    send(offset, content[offset:], len(content) - offset).raise_for_status()
    (video,) = site.api.get(f"/scenes/{scene}/videos", purpose="test")["items"]
    assert video["sha256"] == hashlib.sha256(content).hexdigest()
    site.recovers(scene, site.score(scene))


def test_a_worker_is_frozen_past_its_lease_and_wakes(site):
    env = site.server.env | {"XVAD_PARENT_PID": str(os.getpid())}
    with site.held("extracting", scene := site.scene()) as (job, (worker, child)), ExitStack() as stack:
        for process in (worker, child):
            process.suspend()
            stack.callback(process.resume)
        spare = stack.enter_context(
            subprocess.Popen([sys.executable, "-m", "tasks.worker", "analysis", "cpu"], env=env)
        )
        stack.callback(spare.terminate)
        site.recovers(scene, job)
        alarms = site.api.get(f"/scenes/{scene}/alarms")
    site.recovers(after := site.scene(), site.score(after))  # by the one that woke
    assert site.api.get(f"/scenes/{scene}/alarms") == alarms


def test_a_job_kills_its_worker_every_time(site):
    (trap := site.traps / "extracting").write_text("fatal")
    failed = site.end_of(site.score(scene := site.scene()))
    trap.unlink()
    assert (failed["state"], failed["fault"]) == ("failed", "crash")
    assert failed["error"].startswith("saturday.mp4: X-VAD failed 3 times")
    site.recovers(scene, site.api.post(f"/jobs/{failed['id']}/retry"))


def test_the_disk_fills(site):
    if not site.server.data.is_mount():
        pytest.skip("only root can mount a small disk")
    filler = site.server.data / "filler"
    try:
        with site.held("extracting", scene := site.scene()) as (job, _):
            with suppress(OSError), filler.open("wb", buffering=0) as file:
                while True:
                    file.write(bytes(1 << 20))
            with pytest.raises(httpx.HTTPStatusError, match="507"):
                site.api.upload(scene, site.street.test, "test")
        time.sleep(6)
    finally:
        filler.unlink()
    if (ended := site.end_of(job))["state"] == "failed":
        assert re.search("disk is too full|No space left", ended["error"])
        job = site.api.post(f"/jobs/{job['id']}/retry")
    site.recovers(scene, job)


def test_fit_is_pressed_twice(site):
    scene = site.scene()
    (site.traps / "fitting").touch()
    with ThreadPoolExecutor() as pool:
        jobs = list(pool.map(site.api.post, [f"/scenes/{scene}/fit"] * 4))
    assert len({job["id"] for job in jobs}) == 1
    wait_until((sprung := site.traps / "fitting.sprung").exists, MINUTE)
    assert site.api.post(f"/scenes/{scene}/fit")["id"] == jobs[0]["id"]
    sprung.unlink()
    site.recovers(scene, site.score(scene))


@pytest.mark.parametrize("kind", ["video", "scene"])
def test_what_a_job_works_on_is_deleted_for_good(site, kind):
    with site.held("extracting", scene := site.scene()) as (job, _):
        pk = (
            scene
            if kind == "scene"
            else site.api.get(f"/scenes/{scene}/videos", purpose="test")["items"][0]["id"]
        )
        for path in (f"/{kind}s/{pk}", "/teams/1/bin"):
            site.api.send("DELETE", path).raise_for_status()
    if kind == "scene":
        site.scenes.remove(scene)
        scene = site.scene(test=False)
    else:
        assert site.end_of(job)["state"] == "succeeded"
    site.api.upload(scene, site.street.test, "test")
    site.recovers(scene, site.score(scene))


@on_services
def test_redis_restarts(site):
    with site.held("fitting", scene := site.scene()) as (job, _):
        site.redis.stop()
        other = site.score(waiting := site.scene())
    site.redis.start()
    site.recovers(scene, job)
    site.recovers(waiting, other)


@on_services
def test_redis_is_flushed(site):
    scene, (worker,) = site.scene(), site.server.descendants("tasks.worker analysis")
    broker = redis.Redis("127.0.0.1", site.redis.port)
    worker.suspend()
    try:
        broker.client_kill_filter(_type="normal", skipme=True)  # so it is handed nothing
        job = site.score(scene)
        assert broker.llen("analysis")
        broker.flushall()
    finally:
        worker.resume()
    site.recovers(scene, job)


@on_services
def test_postgres_restarts(site):
    with site.held("publishing-alarms", scene := site.scene()) as (job, _):
        site.postgres.stop(site.postgres.ending)
        assert site.api.send("GET", "/scenes").status_code == 503
    time.sleep(2)
    site.postgres.start()
    site.recovers(scene, job)


def test_none_of_that_leaves_a_file_behind(site):
    with suppress(AssertionError):
        wait_until(lambda: not site.leftovers(), MINUTE)
    assert site.leftovers() == []
