"""The process that runs the tasks of `xvad_engine.apart`, one after another."""

import inspect
import json
import os
import signal
import sys
import time
import traceback
from importlib import import_module
from typing import IO, get_type_hints

import msgspec
import numpy as np

from xvad_engine.errors import InputError
from xvad_engine.observer import Observer
from xvad_engine.parent import when_gone

REPORT_SECONDS = 0.1


class Relay(Observer):
    def __init__(self, answers: IO[bytes]) -> None:
        self._answers, self._reported_at = answers, 0.0

    def send(self, word: str, content: object) -> None:
        arrays: list[np.ndarray] = []

        def set_aside(array: np.ndarray) -> int:
            arrays.append(np.ascontiguousarray(array))
            return len(arrays) - 1

        plain = msgspec.to_builtins(content, enc_hook=set_aside)
        line = json.dumps([word, plain, [(array.dtype.str, array.shape) for array in arrays]])
        try:
            self._answers.writelines([line.encode(), b"\n", *(array.data for array in arrays)])
            self._answers.flush()
        except BrokenPipeError:
            os._exit(0)

    def progress(self, fraction: float) -> None:
        if time.monotonic() - self._reported_at > REPORT_SECONDS:
            self._reported_at = time.monotonic()
            self.send("progress", fraction)

    def note(self, message: str) -> None:
        self.send("note", message)

    def skip(self, error: InputError) -> None:
        self.send("skip", error.args)


def _perform(relay: Relay, module: str, name: str, args: list[object], limits: dict[str, str]) -> None:
    os.environ.update(limits)
    task = getattr(import_module(module), name)
    _, *kinds, _ = get_type_hints(task).values()
    given = task(relay, *map(msgspec.convert, args, kinds))
    for item in given if inspect.isgeneratorfunction(task) else [given]:
        relay.send("item", item)


def main(parent_pid: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # the parent says what Ctrl-C did
    relay = Relay(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)  # whatever a library prints must not be read as an answer
    when_gone(int(parent_pid), lambda: os._exit(0))  # even from a task that hangs
    import_module("xvad_engine.video.file")  # most tasks need it, and there may be time before the first
    # Requests are read only between tasks. On Windows, a native library can hang as it loads while another
    # thread waits on standard input: https://github.com/numpy/numpy/issues/24290
    for request in sys.stdin.buffer:
        fault = None
        try:
            _perform(relay, *json.loads(request))
        except InputError as error:
            fault = [type(error).__name__, *error.args]
        except Exception as error:
            if isinstance(error, OSError) and error.strerror:
                fault = ["OSError", error.errno, error.strerror, error.filename]
            else:
                fault = ["", traceback.format_exc()]
        relay.send("end", fault)
    os._exit(0)  # without waiting for any thread that a library left


if __name__ == "__main__":
    main(*sys.argv[1:])
