"""The view from one cell of a map, by a ray to every other."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..numerics.arrays import UP, Bools, Floats, Points, Vec3, length
from ..stealth.maps.cells import Cells
from ..world.blockers import Blockers

NEAR = 0.6  # metres; the cells stop short of a wall, and pointing there must not go through it
SAME_STOREY = 1.0  # metres


@dataclass(frozen=True, eq=False)
class Viewpoints:
    cells: Cells
    heights: Floats  # (n,), of the eye over each
    blockers: Blockers

    @cached_property
    def eyes(self) -> Points:
        return self.cells.centres + np.outer(self.heights, UP)

    def view_from(self, cell: int) -> tuple[Bools, int]:
        """Which cells (n,) are seen from `cell`, and the farthest of them."""
        seen = ~self.blockers.blocked(self.eyes[cell], self.eyes)
        return seen, int((length(self.eyes - self.eyes[cell]) * seen).argmax())

    def cell_along(self, start: Vec3, end: Vec3) -> int | None:
        """The first that a line from above comes to."""
        centres, way = self.cells.centres, end - start
        if way[2] >= 0:
            return None
        shares = (centres[:, 2] - start[2]) / way[2]
        misses = length(start + np.outer(shares, way) - centres)
        if not len(near := np.flatnonzero((shares > 0) & (misses <= max(NEAR, self.cells.size)))):
            return None
        near = near[centres[near, 2] > centres[near, 2].max() - SAME_STOREY]
        return int(near[misses[near].argmin()])
