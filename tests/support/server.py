"""A real `xvad serve`, with its real workers, on whichever set-up the tests run on."""

import os
import re
import shutil
import signal
import socket
import subprocess
import time
import uuid
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx
import psutil
import psycopg

from tests.support.commands import XVAD, xvad
from tests.support.once import made_once

PASSWORD = "a long enough password"
ASKING = 0.25  # seconds between requests, which take from the job that they wait for


def wait_until(condition, seconds=120, every=0.05):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting for {condition}"
        time.sleep(every)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Server:
    def __init__(self, folder, env, command):
        self.folder, self.command = folder, command
        self.data, self.log = folder / "data", folder / "serve.log"
        self.env = {**env, "XVAD_DATA": str(self.data)}
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None

    def hurry(self):
        """For a test of neither the first start nor object labels, which each take seconds."""
        self.env["XVAD_DETR_WEIGHTS"] = str(self.folder / "absent")
        if not self.env["DATABASE_URL"]:
            migrated = made_once("migrated", lambda folder: self.run("watched", "--data", folder, check=True))
            (self.data / "db").mkdir(parents=True)
            shutil.copy(migrated / "db" / "xvad.sqlite3", self.data / "db")
        return self

    def start(self, *args):
        with self.log.open("w") as log:
            command = [*self.command, "serve", "--port", str(self.port), *args]
            self.process = subprocess.Popen(command, env=self.env, cwd=self.folder, stdout=log, stderr=log)
        wait_until(lambda: "is running at" in self.log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        return self

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
            self.process.wait(30)

    def descendants(self, containing=""):
        children = psutil.Process(self.process.pid).children(recursive=True)
        return [child for child in children if is_alive(child) and containing in " ".join(child.cmdline())]

    def with_torch(self):
        return [
            p for p in self.descendants() if any("/libtorch" in mapped.path for mapped in p.memory_maps())
        ]

    def first_link(self):
        return wait_until(lambda: re.search(r"http://\S+/join/\w+", self.log.read_text()), 10)[0]

    def run(self, *args, **options):
        return xvad(*args, command=self.command, env=self.env, cwd=self.folder, **options)

    def add_user(self, email, team="Site", role="owner"):
        args = "adduser", email, "--team", team, "--role", role, "--password-stdin", "--token"
        return Api(self.url, self.run(*args, input=PASSWORD + "\n", check=True).stdout.splitlines()[-1])


def sign_in(browser, email):
    """With an httpx client, as a form would."""
    browser.get("/accounts/login/")
    browser.headers["Origin"] = str(browser.base_url).rstrip("/")
    form = {"login": email, "password": PASSWORD, "csrfmiddlewaretoken": browser.cookies["xvad_csrf"]}
    answer = browser.post("/accounts/login/", data=form)
    assert answer.status_code == 302
    browser.headers["X-CSRFToken"] = browser.cookies["xvad_csrf"]
    return answer


class Api:
    def __init__(self, url, token):
        self.token, headers = token, {"Authorization": f"Bearer {token}", "Connection": "close"}
        self.send = httpx.Client(
            base_url=f"{url}/api/v1", headers=headers, timeout=60, trust_env=False
        ).request

    def get(self, path, **params):
        return self.send("GET", path, params=params).raise_for_status().json()

    def post(self, path, **body):
        return self.send("POST", path, json=body or None).raise_for_status().json()

    def upload(self, scene, path, purpose):
        with path.open("rb") as file:
            response = self.send(
                "POST", f"/scenes/{scene}/videos", files={"file": file}, data={"purpose": purpose}
            )
        return response.raise_for_status().json()

    def scene_with(self, train, test, **settings):
        scene = self.post("/scenes", **{"name": "Street", "method": "paper", "labeller": "none"} | settings)[
            "id"
        ]
        for purpose, paths in (("train", train), ("test", test)):
            for path in paths:
                self.upload(scene, path, purpose)
        return scene

    def finish(self, job):
        wait_until(lambda: self.get(f"/jobs/{job['id']}")["state"] not in ("queued", "running"), 240, ASKING)
        return self.get(f"/jobs/{job['id']}")

    def scores(self, scene):
        """Each test video's scores file, by its stem."""
        videos = self.get(f"/scenes/{scene}/videos", purpose="test")["items"]
        return {
            v["name"].rsplit(".")[0]: self.send("GET", f"/videos/{v['id']}/scores.csv").text for v in videos
        }


@contextmanager
def installation(folder, command=XVAD, **variables):
    """A server that is yet to be started, with an empty database of its own."""
    env = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"} | variables
    folder.mkdir(exist_ok=True)
    admin, database = env["DATABASE_URL"], f"xvad_{uuid.uuid4().hex}"
    if admin:
        with psycopg.connect(admin, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {database}")
        env["DATABASE_URL"] = urlsplit(admin)._replace(path=f"/{database}").geturl()
    server = Server(folder, env, command)
    try:
        yield server
    finally:
        server.stop()
        if server.log.exists():
            print(server.log.read_text())
        if admin:
            with psycopg.connect(admin, autocommit=True) as connection:
                connection.execute(f"DROP DATABASE {database} WITH (FORCE)")
