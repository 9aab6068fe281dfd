"""Faults in what a user gave us, as opposed to faults of ours."""


class InputError(Exception):
    """One plain line that names the file, the cause and what to do."""

    def __init__(self, subject: object, cause: str, remedy: str) -> None:
        super().__init__(str(subject), cause, remedy)

    def __str__(self) -> str:
        return printable("{}: {}. {}.".format(*self.args))


class NoRateError(InputError):
    """Nothing is wrong with the footage that stating its frame rate wouldn't mend."""

    @classmethod
    def of(cls, name: str, cause: str) -> "NoRateError":
        return cls(name, cause, "State how many frames a second it was recorded at (--fps)")


def printable(text: str) -> str:
    """Text that stays on one line and can't steer a terminal, whatever a file was called."""
    return "".join(
        "\N{REPLACEMENT CHARACTER}" if c < " " or "\x7f" <= c <= "\x9f" or "\ud800" <= c <= "\udfff" else c
        for c in text
    )
