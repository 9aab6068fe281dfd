"""Child processes that start afresh (no fork) and never outlive their parent."""

import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psutil

from xvad_engine.parent import when_gone

PARENT = "XVAD_PARENT_PID"


def spawn(module: str, *args: str, **options: Any) -> subprocess.Popen[str]:
    """Out of reach of the terminal's Ctrl-C, so that the parent stops things in order."""
    if sys.platform == "win32":
        options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP
    else:
        options["start_new_session"] = True
    options.setdefault("stdin", subprocess.DEVNULL)
    # -P keeps a `tasks` or `portal` in the user's folder from being imported in place of ours.
    command = [sys.executable, "-P", "-m", module, *args]
    return subprocess.Popen(command, env={**os.environ, PARENT: str(os.getpid())}, text=True, **options)


def end_with_parent(end: Callable[[], object] = lambda: os._exit(1)) -> None:
    """In a child: call `end` once the process that spawned it is gone, however it went."""
    when_gone(int(os.environ[PARENT]), end)


def kill_tree(process: subprocess.Popen[str]) -> None:
    if process.poll() is None:
        children = []
        with suppress(psutil.NoSuchProcess):
            children = psutil.Process(process.pid).children(recursive=True)
        process.kill()  # first, or it would report the end of its helpers
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.kill()
    process.wait()
