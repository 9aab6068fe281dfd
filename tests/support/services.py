"""Servers that a test starts for itself, on loopback, and may stop and start again."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.support.server import free_port, wait_until


def require(*programs):
    if missing := [name for name in programs if not shutil.which(name)]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{', '.join(missing)} is not on the PATH")


def answers(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
        return True


class Service:
    def __init__(self, port, *command, ready=None, **options):
        self.port, self._command, self._options = port, [*map(str, command)], options
        self._ready = ready or (lambda: answers(port))

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(self._command, **quiet | self._options)
        wait_until(lambda: self._ready() or self.process.poll() is not None, 60)
        assert self.process.poll() is None, self._command
        return self

    def stop(self, sign=9):
        self.process.send_signal(sign)
        self.process.wait(30)

    __enter__ = start

    def __exit__(self, *_):
        self.stop(getattr(self, "ending", 9))


def redis():
    return Service(port := free_port(), "redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "")


@contextmanager
def postgres():
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), default=Path())
    require(str(programs / "initdb"))
    with tempfile.TemporaryDirectory() as folder:
        owner, port = {"user": "postgres", "cwd": folder} if os.geteuid() == 0 else {}, str(free_port())
        shutil.chown(folder, owner.get("user", os.geteuid()))
        making = [
            programs / "initdb",
            folder,
            "--username=postgres",
            "--encoding=UTF8",
            "--no-locale",
            "--no-sync",
        ]
        subprocess.run(making, check=True, capture_output=True, **owner)
        command = programs / "postgres", "-D", folder, "-h", "127.0.0.1", "-p", port, "-k", folder, "-F"
        asking = [programs / "pg_isready", "--quiet", "-h", "127.0.0.1", "-p", port]
        with Service(port, *command, ready=lambda: not subprocess.call(asking), **owner) as service:
            service.ending = 3  # at once, with its children, as in a crash
            yield service
