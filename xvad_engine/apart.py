"""Reading files that nobody has vouched for, in a helper process that can hang or crash without us.

A task is a module's function, with annotations, whose first argument is an observer. Its other arguments and
what it gives travel as JSON, and arrays as their bytes. Helpers are kept, as starting one takes longer than
most tasks.
"""

import atexit
import json
import os
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from typing import Any, Concatenate, ParamSpec, TypeVar, get_args, get_type_hints

import numpy as np

from xvad_engine.errors import InputError, NoRateError
from xvad_engine.limits import LIMITS, TooLargeError
from xvad_engine.observer import Observer

P = ParamSpec("P")
T = TypeVar("T")

STALL_SECONDS = 120  # with no word from a task
KEPT = 3
KILL = 9  # Windows has no name for it
ERRORS = {kind.__name__: kind for kind in (InputError, NoRateError, TooLargeError, OSError)}


class StoppedError(InputError):
    """The helper hung or crashed."""


class KilledError(StoppedError):
    """Something else ended the helper, so the file may be sound."""


def stream(
    subject: object,
    task: Callable[Concatenate[Observer, P], Iterator[T]],
    observer: Observer,
    *args: P.args,
    **_: P.kwargs,
) -> Generator[T, None, None]:
    """What the task yields. `subject` is the file to blame if it hangs or crashes."""
    return _run(subject, task, observer, args, get_args(get_type_hints(task)["return"])[0])


def ask(
    subject: object,
    task: Callable[Concatenate[Observer, P], T],
    observer: Observer,
    *args: P.args,
    **_: P.kwargs,
) -> T:
    (answer,) = _run(subject, task, observer, args, get_type_hints(task)["return"])
    return answer


def warm_up() -> None:
    """Have a helper start now, beside whatever else is slow to."""
    if not _idle:
        _idle.append(_Helper())


class _Helper:
    def __init__(self) -> None:
        command = [sys.executable, "-P", "-m", "xvad_engine.helper", str(os.getpid())]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, pipesize=1 << 20
        )
        assert self.process.stdin and self.process.stdout
        self._requests, self._answers = self.process.stdin, self.process.stdout
        self.silence: int | None = None  # seconds, while we wait for it

    def send(self, request: object) -> None:
        with suppress(OSError):  # if it has died, `receive` finds out
            self._requests.write(json.dumps(request).encode() + b"\n")
            self._requests.flush()

    def receive(self, kind: Any) -> tuple[str, Any]:
        import msgspec  # not above, so that frames can be pushed where only the numerical libraries are

        self.silence = 0
        if not (line := self._answers.readline()).endswith(b"\n"):
            raise EOFError
        word, content, arrays = json.loads(line)
        read = [self._array(*layout) for layout in arrays]
        self.silence = None
        return word, msgspec.convert(
            content, kind, dec_hook=lambda _, n: read[n]
        ) if word == "item" else content

    def watch(self, over: threading.Event) -> None:
        # Counted, not timed, so that a suspended process isn't taken for a hung one.
        while not over.wait(1):
            if (silence := self.silence) is not None:
                self.silence = silence + 1
                if silence >= STALL_SECONDS:
                    self.process.kill()

    def fate(self, subject: object) -> InputError:
        hung = (self.silence or 0) > STALL_SECONDS
        if not hung and -self.process.wait() in (signal.SIGINT, signal.SIGTERM, KILL):
            return KilledError(subject, "its decoder was killed, perhaps for lack of memory", "Try again")
        cause = f"the decoder {'hung' if hung else 'crashed'} on this file"
        return StoppedError(subject, cause, "Check that it opens elsewhere, and export it again")

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in (self._requests, self._answers):
            with suppress(OSError):
                pipe.close()

    def _array(self, dtype: str, shape: list[int]) -> np.ndarray:
        array = np.empty(shape, dtype)
        if self._answers.readinto(array) != array.nbytes:  # type: ignore[attr-defined]
            raise EOFError
        return array


_idle: deque[_Helper] = deque()


def _take() -> _Helper:
    with suppress(IndexError):
        while (helper := _idle.pop()).process.poll() is not None:
            helper.end()
        return helper
    return _Helper()


def _run(
    subject: object, task: Callable[..., Any], observer: Observer, args: object, kind: Any
) -> Generator[Any, None, None]:
    import msgspec

    helper, over, word = _take(), threading.Event(), ""
    threading.Thread(target=helper.watch, args=[over], daemon=True).start()
    try:
        limits = {limit.variable: os.environ.get(limit.variable, "") for limit in LIMITS}
        helper.send([task.__module__, task.__name__, msgspec.to_builtins(args), limits])
        while word != "end":
            try:
                word, content = helper.receive(kind)
            except EOFError:
                raise helper.fate(subject) from None
            if word == "item":
                yield content
            elif word == "progress":
                observer.progress(content)
            elif word == "note":
                observer.note(content)
            elif word == "skip":
                observer.skip(InputError(*content))
            elif word == "end" and content:
                raise ERRORS.get(content[0], RuntimeError)(*content[1:])
    finally:
        over.set()
        if word == "end" and len(_idle) < KEPT:
            _idle.append(helper)
        else:
            helper.end()


@atexit.register
def _end_idle() -> None:
    while _idle:
        _idle.pop().end()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)
