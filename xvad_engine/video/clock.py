"""From a container's timestamps to seconds since the first frame."""

from fractions import Fraction

from xvad_engine.video.frames import NO_STAMP, Moment


class Clock:
    """Numbers frames as they are decoded. Time never runs backwards."""

    def __init__(self, tick: Fraction, rate: Fraction, *, trust_stamps: bool = True) -> None:
        self._tick, self._rate, self._trust_stamps = tick, rate, trust_stamps
        self._count = 0
        self._time = -1 / rate
        self._origin: Fraction | None = None
        self._last_stamp: int | None = None
        self._seekable = True

    def next(self, stamp: int | None) -> Moment:
        restarted = False
        if stamp is None:
            self._seekable = False
        elif self._last_stamp is not None and stamp <= self._last_stamp:
            # From here on a stamp may name two frames.
            self._seekable = False
            restarted = stamp < self._last_stamp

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

    def _on_grid(self, time: Fraction) -> Fraction:
        # Matroska stores 30 fps as steps of 33, 34 and 33 ms. That would be a 3% flutter in every speed.
        nearest = round(time * self._rate) / self._rate
        return nearest if abs(nearest - time) < min(self._tick, Fraction(1, 1000)) else time
