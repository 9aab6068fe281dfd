"""Keeping a child process from outliving the process that started it."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

POLL_SECONDS = 0.5


def when_gone(pid: int, end: Callable[[], object]) -> None:
    """Call `end` from a thread once the process with this id is gone, however it went."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(POLL_SECONDS)
        end()

    threading.Thread(target=watch, daemon=True).start()
