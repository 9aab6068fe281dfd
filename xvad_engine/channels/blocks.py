"""Blocks of time, dealt into folds, so that footage can be scored by the rest of itself."""

from collections.abc import Sequence
from dataclasses import dataclass

from xvad_engine.channels import FOLDS

LONGEST_SECONDS = 60.0
GAP_SECONDS, LOOKS_GAP_SECONDS = 5.0, 10.0  # a thing looks the same for longer than it stays in one place


@dataclass(frozen=True)
class Blocks:
    """Those of one segment. They are all one length."""

    start: float
    length: float
    count: int
    first_fold: int

    def fold(self, time: float) -> int:
        return (self.first_fold + self._block(time)) % FOLDS

    def barred(self, time: float, *, looks: bool = False) -> int:
        """A moment's own fold, and any whose block is near enough to show the same happening."""
        gap = min(LOOKS_GAP_SECONDS, 2 * self.length) if looks else min(GAP_SECONDS, self.length / 2)
        near = range(self._block(time - gap), self._block(time + gap) + 1)
        return sum(1 << (self.first_fold + block) % FOLDS for block in near)

    def _block(self, time: float) -> int:
        return min(max(int((time - self.start) // self.length), 0), self.count - 1)


def deal(spans: Sequence[tuple[float, float]]) -> tuple[Blocks, ...]:
    """From each segment's first and last time."""
    wanted = min(LONGEST_SECONDS, sum(last - first for first, last in spans) / FOLDS) or 1.0
    dealt, blocks = 0, []
    for first, last in spans:
        count = max(1, round((last - first) / wanted))
        blocks.append(Blocks(float(first), float(last - first) / count or 1.0, count, dealt % FOLDS))
        dealt += count
    return tuple(blocks)
