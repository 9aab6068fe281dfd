"""Starting, stopping and killing real processes."""

import os
import re
import stat

import httpx
import psutil
import pytest

from tests.support.footage import decode, encode
from tests.support.server import is_alive, wait_until


@pytest.fixture(scope="module")
def long_video(street, tmp_path_factory):
    return encode(tmp_path_factory.mktemp("long") / "long.mp4", decode(street.test) * 3)


@pytest.fixture(scope="module")
def undisturbed(reference, long_video):
    return {"long": "".join(reference.score(long_video).trace.csv())}


def start_scoring(server, street, long_video):
    """Returns once a worker is in the middle of the long video."""
    api = server.add_user("owner@example.org")
    scene = api.scene_with(street.train, [long_video])
    assert api.finish(api.post(f"/scenes/{scene}/fit"))["state"] == "succeeded"
    job = api.post(f"/scenes/{scene}/score")
    wait_until(lambda: api.get(f"/jobs/{job['id']}")["progress"] > 0)
    assert api.get(f"/jobs/{job['id']}")["state"] == "running"
    return api, scene, job


def test_ctrl_c_stops_everything_and_the_job_resumes_at_the_next_start(
    server, street, long_video, undisturbed
):
    api, scene, job = start_scoring(server, street, long_video)
    children, secret = server.descendants(), (server.data / "db" / "secret-key").read_text()
    server.stop()
    assert server.process.returncode == 0
    wait_until(lambda: not any(map(is_alive, children)), 5)
    assert not re.search("Traceback|panic", server.log.read_text())
    assert not list((server.data / "tmp").iterdir())

    server.start()
    assert "/join/" not in server.log.read_text()
    assert (server.data / "db" / "secret-key").read_text() == secret
    assert api.finish(job)["state"] == "succeeded"
    assert api.scores(scene) == undisturbed


def test_cancel_frees_even_a_hung_worker_and_retry_finishes(server, street, long_video, undisturbed):
    api, scene, job = start_scoring(server, street, long_video)
    (child,) = server.descendants("portal.jobs.child analysis")
    child.suspend()
    assert api.post(f"/jobs/{job['id']}/cancel")["state"] == "cancelled"
    wait_until(lambda: not is_alive(child), 30)
    assert api.finish(api.post(f"/jobs/{job['id']}/retry"))["state"] == "succeeded"
    assert api.scores(scene) == undisturbed


def test_nothing_outlives_a_killed_server(server):
    children = wait_until(lambda: server.descendants("portal.jobs.child") and server.descendants())
    server.process.kill()
    wait_until(lambda: not any(map(is_alive, children)), 20)


def test_the_defaults_are_private(stopped):
    server = stopped.start()
    (web,) = server.descendants("spawn_main")
    assert {c.laddr.ip for c in web.net_connections() if c.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    assert httpx.get(server.url, headers={"Host": "elsewhere.example"}, trust_env=False).status_code == 400
    assert {stat.S_IMODE(folder.stat().st_mode) for folder in server.data.iterdir()} == {0o700}
    assert (server.data / "db" / "xvad.sqlite3").exists() != bool(os.environ["DATABASE_URL"])
    assert (server.data / "db" / "broker.sqlite3").exists() != bool(os.environ["REDIS_URL"])


def test_a_misconfiguration_is_one_line(server):
    port = str(server.port)
    second = server.run("serve", "--port", port)
    server.stop()
    open_to_all = server.run("serve", "--port", port, "--host", "0.0.0.0")
    server.env["REDIS_URL"] = f"redis://127.0.0.1:{port}/0"  # where nothing listens now
    no_redis = server.run("worker")
    server.env["DATABASE_URL"] = f"postgres://xvad:hidden@127.0.0.1:{port}/xvad"
    no_postgres = server.run("worker")
    server.env["XVAD_ENCRYPTION_KEY"] = "hidden"
    short_key = server.run("worker")
    for done, words in (
        (second, "--port"),
        (open_to_all, "XVAD_URL"),
        (no_redis, "REDIS_URL"),
        (no_postgres, "DATABASE_URL"),
        (short_key, "XVAD_ENCRYPTION_KEY"),
    ):
        assert (done.returncode, len(done.stderr.splitlines())) == (1, 1), done.stderr
        assert words in done.stderr
        assert "hidden" not in done.stderr
