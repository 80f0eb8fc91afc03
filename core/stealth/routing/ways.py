"""Ways through: the floor along the clean routes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...navigation.grid import keys_of
from ...navigation.query.wavefront import Wavefront
from ...numerics.arrays import Bools, Ints, Points
from ...numerics.equality import ByIdentity
from ...work import PAUSE, Work
from ..search.walks import Walk
from .course import NO_NODES, Course

HALF_WIDTH = 0.9  # metres
SAME_FLOOR = 0.3  # metres up or down
# The centre of a larger cell is on the corner of four of these, and must take one whatever float32
# has made of it.
OFF_THE_CORNER = 0.01


@dataclass(frozen=True, eq=False)
class Ways(ByIdentity):
    centres: Points  # (n, 3), of squares of one grid
    size: float

    @property
    def area(self) -> float:
        return len(self.centres) * self.size**2

    def squares(self, points: Points) -> Ints:
        offsets = (points[:, :2] - self.centres[0, :2]) / self.size
        return np.asarray(np.rint(offsets + OFF_THE_CORNER).astype(np.int64))

    def holds(self, points: Points) -> Bools:
        """Whether each of `points` (m, 3), on the floor, is on a way through."""
        if not len(self.centres):
            return np.zeros(len(points), dtype=bool)
        squares, heights = self.squares(points), points[:, 2]
        low, high = (keys_of(squares, heights + way * SAME_FLOOR) for way in (-1, 1))
        return self._keys.searchsorted(high, side="right") > self._keys.searchsorted(low)

    @cached_property
    def _keys(self) -> Ints:
        return np.sort(keys_of(self.squares(self.centres), self.centres[:, 2]))


def ways_along(course: Course, walks: Sequence[Walk]) -> Work[Ways]:
    on_the_way = np.concatenate([NO_NODES, *(course.cells[walk.cells] for walk in walks)])
    metres = course.durations / course.pace[:, None]
    wave = Wavefront(course.neighbours, metres, np.unique(on_the_way))
    while wave.nearest_open <= HALF_WIDTH and wave.spread():
        yield PAUSE
    cells = np.flatnonzero(wave.totals <= HALF_WIDTH)
    floors = [layer.floor for layer in course.layers]
    _, firsts = np.unique(
        np.concatenate([floor.keys for floor in floors])[cells], return_index=True
    )
    centres, grid = np.vstack([floor.centres for floor in floors])[cells[firsts]], floors[0].grid
    return Ways(grid.centres(grid.squares(centres), centres[:, 2]), grid.spacing)
