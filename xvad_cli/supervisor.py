"""Keeping the server's processes running, and stopping them together."""

import logging
import os
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from types import TracebackType

import click

from portal import scratch
from portal.processes import kill_tree, spawn

STOP_SECONDS = 6
RESTART_SECONDS = 2

logger = logging.getLogger(__name__)


class Supervisor:
    """Ctrl-C, SIGTERM or a closed terminal ends the `with` block, and everything in it."""

    def __init__(self, commands: Sequence[tuple[str, ...]]) -> None:
        self._commands = commands
        self._running: dict[tuple[str, ...], subprocess.Popen[str]] = {}

    def __enter__(self) -> "Supervisor":
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            click.echo("Warning: X-VAD decodes whatever is uploaded, so don't run it as root.", err=True)
        self._on_signals(signal.default_int_handler)
        for command in self._commands:
            self._running[command] = spawn(*command)
        return self

    def all_running(self) -> bool:
        return all(process.poll() is None for process in self._running.values())

    def watch(self, each_round: Callable[[], None] | None) -> None:
        while True:
            time.sleep(RESTART_SECONDS)
            if each_round:
                each_round()
            for command, process in self._running.items():
                if process.poll() is not None:
                    logger.warning("%s ended with %d; restarting it.", " ".join(command), process.returncode)
                    self._running[command] = spawn(*command)

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> bool:
        self._on_signals(signal.SIG_IGN)
        deadline = time.monotonic() + STOP_SECONDS
        for process in self._running.values():
            process.terminate()
        for process in self._running.values():
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(0, deadline - time.monotonic()))
            kill_tree(process)
        scratch.sweep()
        return kind is KeyboardInterrupt

    @staticmethod
    def _on_signals(handler: "signal._HANDLER") -> None:
        signal.signal(signal.SIGINT, handler)
        signal.signal(signal.SIGTERM, handler)
        if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # respects nohup
            signal.signal(signal.SIGHUP, handler)
