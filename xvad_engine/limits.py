"""How much input is too much. docs/footage.md lists these."""

import errno
import math
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from xvad_engine.errors import InputError

PREFIX = "XVAD_MAX_"
MIN_SIDE = 32  # Equation 5 samples 16 pixels from each of 8 × 8 cells
MIN_FPS, MAX_FPS = 0.1, 1000.0
CLOCK_YEARS = range(1971, 2200)  # a clock that was never set says 1904 or 1970
SPARE_BYTES = 200_000_000  # that footage leaves free, so that the database can still be written


@dataclass(frozen=True)
class Limit:
    name: str
    default: float
    unit: str
    scale: float  # what one unit is worth
    cause: str
    remedy: str

    @property
    def variable(self) -> str:
        return PREFIX + self.name

    @property
    def most(self) -> float:
        text = os.environ.get(self.variable) or self.default
        try:
            if 0 < float(text) < math.inf:
                return float(text) * self.scale
        except ValueError:
            pass
        raise InputError(self.variable, f"“{text}” is no limit", f"Give a number of {self.unit}, above 0")

    def check(self, subject: object, amount: float) -> None:
        if amount > self.most:
            found, most = (f"{value / self.scale:,.6g} {self.unit}" for value in (amount, self.most))
            cause = f"{self.cause} {found}, and the limit is {most}"
            raise TooLargeError(subject, cause, f"{self.remedy}, or have {self.variable} raised")


class TooLargeError(InputError):
    pass


FILE_SIZE = Limit("FILE_GB", 200, "GB", 1e9, "the file has", "Export it in parts")
PIXELS = Limit("MEGAPIXELS", 64, "megapixels", 1e6, "the picture has", "Export it smaller")
DURATION = Limit("HOURS", 240, "hours", 3600, "it lasts", "Export it in parts")
ZIP_ENTRIES = Limit("ZIP_ENTRIES", 500_000, "entries", 1, "the zip has", "Pack it in parts")
UNPACKED_SIZE = Limit("UNPACKED_GB", 200, "GB", 1e9, "the zip unpacks to", "Pack it in parts")
TABLE_SIZE = Limit("TABLE_MB", 100, "MB", 1e6, "the table has", "Leave out what isn't labels")
ARRAY_SIZE = Limit("ARRAY_GB", 4, "GB", 1e9, "the array has", "Save one number for each frame")
LIMITS = FILE_SIZE, PIXELS, DURATION, ZIP_ENTRIES, UNPACKED_SIZE, TABLE_SIZE, ARRAY_SIZE


def check_size(name: str, width: int, height: int) -> None:
    if min(width, height) < MIN_SIDE:
        cause = f"the picture is only {width}×{height} pixels"
        raise InputError(name, cause, f"Use footage of at least {MIN_SIDE}×{MIN_SIDE}")
    PIXELS.check(name, width * height)


def check_rate(name: str, fps: float | None) -> None:
    if fps is not None and not MIN_FPS <= fps <= MAX_FPS:
        remedy = f"Give one from {MIN_FPS:g} to {MAX_FPS:g} frames a second"
        raise InputError(name, f"{fps:g} is not a usable frame rate", remedy)


def require_room(folder: Path | str, name: str, size: int) -> None:
    """Fail now, as writing this much would later."""
    free = max(0, shutil.disk_usage(folder).free - SPARE_BYTES)
    if size > free:
        cause = (
            f"The disk is too full: this needs {math.ceil(size / 1e6):,} MB, and {free // 10**6:,} MB is free"
        )
        raise OSError(errno.ENOSPC, cause, name)
