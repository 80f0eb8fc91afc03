"""Stretches of time for many rows at once, such as when each cell of a floor is seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .arrays import Bools, Ints, ragged_ranges

SAMPLE_BITS = 24
LAST_SAMPLE = (1 << SAMPLE_BITS) - 1


@dataclass(frozen=True, eq=False)
class Runs:
    """k runs of samples, each from its first up to its stop, in order of row and then of time.

    A row's runs do not touch. Row and sample share one number, so that one sort orders both.
    """

    begins: Ints  # (k,), int64
    ends: Ints

    @classmethod
    def of(cls, rows: Ints, firsts: Ints, stops: Ints) -> "Runs":
        """They may come in any order, and overlap."""
        return cls.union([cls(keys_of(rows, firsts), keys_of(rows, stops))])

    @classmethod
    def union(cls, parts: Sequence["Runs"]) -> "Runs":
        # A stable sort merges what is sorted already, and so is the quickest here.
        begins = np.sort(np.concatenate([NO_KEYS, *(one.begins for one in parts)]), kind="stable")
        ends = np.sort(np.concatenate([NO_KEYS, *(one.ends for one in parts)]), kind="stable")
        apart = np.ones(len(begins) + 1, dtype=bool)
        apart[1:-1] = begins[1:] > ends[:-1]
        return cls(begins[apart[:-1]], ends[apart[1:]])

    @classmethod
    def between(cls, changes: Sequence[Ints]) -> "Runs":
        """From the `keys_of` each sample on which a row turns on or off. All end off."""
        keys = np.sort(np.concatenate([NO_KEYS, *changes]))
        return cls(keys[::2], keys[1::2])

    @classmethod
    def where(cls, flags: Bools, rows: Ints, first: int = 0) -> "Runs":
        """Of `flags` (samples, n) from the sample `first` on, for the ascending `rows` (n,)."""
        padded = np.zeros((len(rows), len(flags) + 2), dtype=bool)
        padded[:, 1:-1] = flags.T
        changes = np.flatnonzero(padded[:, 1:] != padded[:, :-1])
        columns, samples = np.divmod(changes, len(flags) + 1)
        keys = keys_of(rows[columns], samples + first)
        return cls(keys[::2], keys[1::2])

    def __len__(self) -> int:
        return len(self.begins)

    def __getitem__(self, chosen: Bools | Ints) -> "Runs":
        return Runs(self.begins[chosen], self.ends[chosen])

    @property
    def rows(self) -> Ints:
        return self.begins >> SAMPLE_BITS

    @property
    def firsts(self) -> Ints:
        return self.begins & LAST_SAMPLE

    @property
    def stops(self) -> Ints:
        return self.ends & LAST_SAMPLE

    def counts(self, row_count: int) -> Ints:
        return np.bincount(self.rows, minlength=row_count)

    def taken(self, rows: Ints, new_rows: Ints | None = None) -> "Runs":
        """Those of each of `rows`, which are numbered from 0, or as the ascending `new_rows`."""
        bounds = np.append(0, np.cumsum(self.counts(int(rows.max(initial=0)) + 1)))
        which, runs = ragged_ranges(bounds[rows], bounds[rows + 1] - bounds[rows])
        shifts = keys_of((np.arange(len(rows)) if new_rows is None else new_rows) - rows, 0)[which]
        return Runs(self.begins[runs] + shifts, self.ends[runs] + shifts)

    def renumbered(self, first_row: int) -> "Runs":
        return Runs(
            self.begins + (first_row << SAMPLE_BITS), self.ends + (first_row << SAMPLE_BITS)
        )

    def gaps(self, row_count: int, length: int) -> "Runs":
        """All the other samples, of `length` in each row. No run may go past that."""
        rows = np.arange(row_count)
        begins = np.sort(np.concatenate([keys_of(rows, 0), self.ends]), kind="stable")
        ends = np.sort(np.concatenate([self.begins, keys_of(rows, length)]), kind="stable")
        return Runs(begins, ends)[begins < ends]

    def holds(self, rows: Ints, samples: Ints) -> Bools:
        keys = keys_of(rows, samples)
        return np.asarray(
            self.begins.searchsorted(keys, side="right") > self.ends.searchsorted(keys, "right")
        )


def keys_of(rows: Ints, samples: Ints | int) -> Ints:
    return (rows.astype(np.int64) << SAMPLE_BITS) + samples


NO_KEYS = np.zeros(0, dtype=np.int64)
