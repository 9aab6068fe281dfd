"""How long work reports back to whoever asked for it."""

import warnings

from xvad_engine.errors import InputError


class Observer:
    """The default suits a library: no progress, Python warnings, and the first bad file raises."""

    def begin(self, task: str) -> None:
        """A new step starts, such as reading one video."""

    def progress(self, fraction: float) -> None:
        """The step is this far along."""

    def note(self, message: str) -> None:
        """The work goes on, but the user should know this."""
        warnings.warn(message, stacklevel=2)

    def skip(self, error: InputError) -> None:
        """One of several videos is unusable. Returning lets the others carry on."""
        raise error


class Listener(Observer):
    """Keeps what it is told, and lets the work go on."""

    def __init__(self) -> None:
        self.notes: list[str] = []
        self.errors: list[InputError] = []

    def note(self, message: str) -> None:
        self.notes.append(message)

    def skip(self, error: InputError) -> None:
        self.errors.append(error)
