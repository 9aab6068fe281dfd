"""From a container's timestamps to seconds since the first frame."""

from fractions import Fraction

from xvad_engine.video.frames import NO_STAMP, Moment

FRESH_START_SECONDS = 11  # a new file's timestamps begin soon after zero, and before this
LONG_PAUSE_SECONDS = 60  # a pause this long is most unlikely to end just after a wrap by chance


class Clock:
    """Numbers frames as they are decoded. Time never runs backwards.

    `wrap` is the value at which the container's timestamps go back to zero, if they do.
    """

    def __init__(
        self,
        tick: Fraction,
        rate: Fraction,
        *,
        wrap: int | None = None,
        seekable: bool = True,
        trust_stamps: bool = True,
    ) -> None:
        self._tick = tick
        self._rate = rate
        self._wrap = wrap
        self._seekable = seekable
        self._trust_stamps = trust_stamps
        self._count = 0
        self._time = -1 / rate
        self._origin: Fraction | None = None
        self._last_stamp: int | None = None

    def next(self, stamp: int | None) -> Moment:
        restarted = stamp is not None and self._restarts(stamp)
        if stamp is None or restarted or stamp == self._last_stamp:
            self._seekable = False  # from here on a stamp may name two frames

        expected = self._time + 1 / self._rate
        if stamp is None or not self._trust_stamps:
            self._time = expected
        else:
            if self._origin is None or restarted:
                self._origin = stamp * self._tick - expected
            self._time = max(self._time, self._on_grid(stamp * self._tick - self._origin))

        if stamp is not None:
            self._last_stamp = stamp
        self._count += 1
        return Moment(
            self._count - 1, float(self._time), stamp if self._seekable and stamp is not None else NO_STAMP
        )

    def _restarts(self, stamp: int) -> bool:
        """Return whether the timestamps start again at this one, as they do where two files were joined."""
        if self._last_stamp is None:
            return False
        step = stamp - self._last_stamp
        if self._wrap is None or stamp // self._wrap <= self._last_stamp // self._wrap:
            return step < 0
        # FFmpeg takes any long step back for a wrap, and hands it over as a step forward across that wrap.
        back_is_shorter = step > self._wrap / 2
        starts_afresh = stamp % self._wrap * self._tick < FRESH_START_SECONDS
        return back_is_shorter or (starts_afresh and step * self._tick > LONG_PAUSE_SECONDS)

    def _on_grid(self, time: Fraction) -> Fraction:
        # Matroska stores 30 fps as steps of 33, 34 and 33 ms. That would be a 3% flutter in every speed.
        nearest = round(time * self._rate) / self._rate
        return nearest if abs(nearest - time) < min(self._tick, Fraction(1, 1000)) else time
