"""An even sample of rows that arrive a few at a time, the same on every run."""

from typing import Any

import numpy as np


class Reservoir:
    def __init__(self, size: int, dtype: np.dtype) -> None:
        self._size, self._random = size, np.random.default_rng(0)
        self._rows, self._keys = [np.empty(0, dtype)], [np.empty(0)]
        self._dtype: np.dtype[np.void] = dtype
        self._count, self._bar = 0, 1.0

    def add(self, **columns: Any) -> None:
        """The first column says how many rows there are."""
        keys = self._random.random(len(next(iter(columns.values()))))
        if not (chosen := keys < self._bar).any():
            return
        rows = np.empty(len(keys), self._dtype)
        for name, values in columns.items():
            rows[name] = values
        self._rows.append(rows[chosen])
        self._keys.append(keys[chosen])
        self._count += len(self._keys[-1])
        if self._count > 2 * self._size:
            self.rows()

    def rows(self) -> np.ndarray:
        """In the order they came."""
        rows, keys = np.concatenate(self._rows), np.concatenate(self._keys)
        if len(keys) > self._size:
            self._bar = float(np.partition(keys, self._size)[self._size])
            rows, keys = rows[keys < self._bar], keys[keys < self._bar]
        self._rows, self._keys, self._count = [rows], [keys], len(keys)
        return rows
