"""The helper process: when it reads its requests, and when it ends."""

import os
import select
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from xvad_engine import apart
from xvad_engine.observer import Observer

ROOT = Path(__file__).parents[2]


def leaves_input_unread(observer: Observer) -> bool:
    """Write to this process's own standard input, and return whether the bytes stay there."""
    Path("/proc/self/fd/0").write_bytes(b"?")
    time.sleep(0.3)
    return bool(select.select([0], [], [], 0)[0]) and os.read(0, 1) == b"?"


def hangs(observer: Observer) -> Iterator[int]:
    yield os.getpid()
    time.sleep(600)


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /proc")
def test_no_thread_waits_on_standard_input_during_a_task(monkeypatch):
    """On Windows, such a thread makes a task hang as it loads a native library."""
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setattr(apart, "_take", apart._Helper)
    monkeypatch.setattr(apart, "KEPT", 0)
    assert apart.ask("The task", leaves_input_unread, Observer())


def test_a_hung_helper_ends_with_its_parent():
    script = (
        "from tests.engine.test_helper import Observer, apart, hangs\n"
        "for pid in apart.stream('The task', hangs, Observer()): print(pid, flush=True)"
    )
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, env=env) as parent:
        helper = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    deadline = time.monotonic() + 30
    with suppress(psutil.NoSuchProcess):
        while helper.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                helper.kill()
                pytest.fail("the helper outlived its parent")
            time.sleep(0.05)
