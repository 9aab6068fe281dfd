"""Progress, notes and errors, on stderr."""

import sys
from types import TracebackType

from tqdm import tqdm

from xvad_engine.errors import InputError, printable
from xvad_engine.observer import Observer


class Console(Observer):
    """Lets the other videos carry on after a bad one, and exits with 1 at the end if there was one."""

    def __init__(self) -> None:
        self._bar: tqdm | None = None
        self._said: set[str] = set()
        self._failed = False

    def begin(self, task: str) -> None:
        self.clear()
        layout = "{desc} {bar} {percentage:3.0f}% {remaining} left"
        self._bar = tqdm(total=1, desc=printable(task), bar_format=layout, leave=False, disable=None)

    def progress(self, fraction: float) -> None:
        if self._bar is not None:
            self._bar.update(fraction - self._bar.n)

    def note(self, message: str) -> None:
        self._say(f"Note: {message}")

    def skip(self, error: InputError) -> None:
        self._failed = True
        self._say(f"Error: {error}")

    def clear(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None

    def _say(self, line: str) -> None:
        if line not in self._said:  # a fit may read a video twice
            self._said.add(line)
            tqdm.write(printable(line), file=sys.stderr)

    def __enter__(self) -> "Console":
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.clear()
        if self._failed and error is None:
            sys.exit(1)
