"""Paths measured by distance, so that a missile can keep an even speed along them."""

from dataclasses import dataclass

import numpy as np

from ...numerics.arrays import Floats, Ints, Points, length, unit
from ...numerics.polylines import running_total
from .frames import headings_of
from .splines import hermite


@dataclass(frozen=True, eq=False)
class Runs:
    """n paths of m samples each, with a cubic from one sample to the next."""

    points: Points  # (n, m, 3)
    headings: Points  # (n, m, 3), unit
    bends: Floats  # (n, m - 1), radians by which the heading turns in each step
    steps: Floats  # (n, m - 1), metres
    distances: Floats  # (n, m), metres from the start

    @classmethod
    def of(cls, points: Points) -> "Runs":
        headings = headings_of(points)
        bends = length(np.diff(headings, axis=1))
        # An arc is longer than its chord by this factor.
        steps = length(np.diff(points, axis=1)) * (1.0 + bends**2 / 24.0)
        return cls(points, headings, bends, steps, running_total(steps))

    @property
    def lengths(self) -> Floats:
        return self.distances[:, -1]

    def places(self, rows: Ints, distances: Floats) -> "Places":
        """Where `distances` (k,) fall along the paths `rows` (k,)."""
        count, samples = self.distances.shape
        # Laid end to end with a gap between them, all paths are searched in one call.
        starts = running_total(self.lengths + 1.0)[:-1]
        joined = (self.distances + starts[:, None]).ravel()
        found = np.interp(distances + starts[rows], joined, np.arange(count * samples))
        found = np.where(distances >= self.lengths[rows], (rows + 1) * samples - 1, found)
        before = np.minimum(found.astype(np.intp), (rows + 1) * samples - 2)
        return Places(self, before, found - before)


@dataclass(frozen=True, eq=False)
class Places:
    """k places on `runs`, each between two samples."""

    runs: Runs
    before: Ints  # (k,), into all samples end to end
    shares: Floats  # (k,), of the way to the next sample

    def around(self, table: Floats) -> tuple[Floats, Floats]:
        """The entries of `table` (n, m, ...) before and after each place."""
        flat = table.reshape(-1, *table.shape[2:])
        return flat.take(self.before, axis=0), flat.take(self.before + 1, axis=0)

    def blend(self, table: Floats) -> Floats:
        before, after = self.around(table)
        shares = self.shares if before.ndim == 1 else self.shares[:, None]
        return before + shares * (after - before)

    def points(self) -> Points:
        start, end = self.around(self.runs.points)
        leaving, arriving = self.around(self.runs.headings)
        near, far = self.around(self.runs.distances)
        steps = (far - near)[:, None]
        return hermite(start, leaving * steps, end, arriving * steps, self.shares[:, None])

    def headings(self) -> Points:
        return unit(self.blend(self.runs.headings), (0.0, 1.0, 0.0))
