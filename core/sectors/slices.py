"""The level as seen on vertical half-planes that stand round an eye like the pages of a book.

On one slice a triangle is a line, and what hides what is a question of intervals. Lengths here are
in sector radii from the eye, so that every slice runs from 0 to 1.
"""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints, ragged_ranges
from ..numerics.tolerances import TINY

TURN = 2 * np.pi
# Slices are laid end to end this far apart, so that one sort or search serves them all.
SLICE_STRIDE = 2.0
# A shorter stretch is rounding between two triangles that meet.
CRUMB = 1e-5
# Slopes that differ by less than this are those of one plane, rounded to float32.
SAME_SLOPE = 1e-3


@dataclass(frozen=True, eq=False)
class Lines:
    """k straight lines, each on one slice and running away from the eye."""

    slices: Ints  # (k,)
    reach: Floats  # (2, k), the ground distance of the near and the far end
    height: Floats  # (2, k)
    labels: Ints  # (k,), what each is: the triangle that was cut, or who is seen there

    @classmethod
    def joined(cls, *parts: Self) -> Self:
        columns = ([getattr(part, column.name) for part in parts] for column in fields(cls))
        return cls(*(np.concatenate(column, axis=-1) for column in columns))

    def __len__(self) -> int:
        return len(self.slices)

    def __getitem__(self, chosen: Ints | Bools) -> "Lines":
        rows = chosen.nonzero()[0] if chosen.dtype == bool else chosen
        return Lines(
            self.slices[rows],
            self.reach.take(rows, 1),
            self.height.take(rows, 1),
            self.labels[rows],
        )

    @property
    def keys(self) -> Floats:
        """Where both ends (2, k) are when the slices are laid end to end."""
        keys: Floats = self.reach + SLICE_STRIDE * self.slices
        return keys

    @property
    def slope(self) -> Floats:
        slope: Floats = (self.height[1] - self.height[0]) / (self.reach[1] - self.reach[0] + TINY)
        return slope

    @property
    def run_on(self) -> Bools:
        """Whether each line but the first (k - 1,) goes straight on from the one before."""
        starts, ends = self.keys
        straight: Bools = (
            (starts[1:] - ends[:-1] < CRUMB)
            & (np.abs(self.height[0, 1:] - self.height[1, :-1]) < CRUMB)
            & (np.abs(np.diff(self.slope)) < SAME_SLOPE)
        )
        return straight

    def equations(self) -> tuple[Floats, Floats]:
        """Each line's slope (k,), and the height (k,) that it would have at the eye."""
        slope = self.slope
        return slope, self.height[0] - slope * self.reach[0]

    def height_at(self, reach: Floats) -> Floats:
        heights: Floats = self.height[0] + self.slope * (reach - self.reach[0])
        return heights

    def between(self, reach: Floats) -> "Lines":
        """The same lines, with their ends at `reach` (2, k)."""
        return Lines(self.slices, reach, self.height_at(reach), self.labels)

    def _covering(self, keys: Floats) -> Ints:
        """Which of these lines, in order and apart, covers each key; -1 for none."""
        starts, ends = self.keys
        rows = np.searchsorted(starts, keys) - 1
        return np.where(np.append(ends, -1.0)[rows] > keys, rows, -1)

    def overlaid(self, others: "Lines") -> tuple["Lines", "Lines", Bools]:
        """All that these or `others` cover, cut at every end.

        Gives it with these on top, with `others` on top, and whether only one of the two is there.
        """
        both = Lines.joined(self, others)
        slices, reach = stretches(both.keys.ravel())
        middles = reach.mean(axis=0) + SLICE_STRIDE * slices
        mine, theirs = self._covering(middles), others._covering(middles)
        covered = (mine >= 0) | (theirs >= 0)
        mine, theirs, reach = mine[covered], theirs[covered], reach[:, covered]
        rows = (
            np.where(mine >= 0, mine, theirs + len(self)),
            np.where(theirs >= 0, theirs + len(self), mine),
        )
        return both[rows[0]].between(reach), both[rows[1]].between(reach), (mine < 0) | (theirs < 0)

    def merged(self, continues: Bools) -> "Lines":
        """Each line that `continues` (k - 1,) its predecessor, made one with it."""
        if not len(self):
            return self
        breaks = (~continues).nonzero()[0]
        first, last = np.concatenate([[0], breaks + 1]), np.concatenate([breaks, [len(self) - 1]])
        return Lines(
            self.slices[first],
            np.array([self.reach[0, first], self.reach[1, last]]),
            np.array([self.height[0, first], self.height[1, last]]),
            self.labels[first],
        )


def stretches(keys: Floats) -> tuple[Ints, Floats]:
    """The slices (k,) and ends (2, k) of the stretches between neighbouring `keys`."""
    keys = np.sort(keys)
    keys = keys[np.diff(keys, prepend=-1.0) > CRUMB]
    slices = (keys / SLICE_STRIDE + CRUMB).astype(np.intp)
    reach = keys - SLICE_STRIDE * slices
    starts = (slices[1:] == slices[:-1]).nonzero()[0]
    return slices[starts], np.array([reach[starts], reach[starts + 1]])


class Slicer:
    """Cuts `corners` (axis, corner, n) along any bearings, measured from +X towards +Y."""

    def __init__(self, corners: Floats) -> None:
        self.corners = corners
        x, y, _ = corners
        self.bearings: Floats = np.arctan2(y, x)  # (3, n)
        # A triangle across the bearing π is counted on past it, so `_ranges` goes round twice.
        wraps = self.bearings.max(axis=0) - self.bearings.min(axis=0) > np.pi
        around = self.bearings + TURN * (wraps & (self.bearings < 0))
        self._from, self._to = around.min(axis=0), around.max(axis=0)
        over_eye = (self._to - self._from > np.pi - CRUMB) | ((x == 0) & (y == 0)).any(axis=0)
        self._from[over_eye], self._to[over_eye] = -np.pi, np.pi

    def _ranges(self, bearings: Floats) -> tuple[Ints, Ints]:
        twice = np.concatenate([bearings, bearings + TURN])
        first = np.searchsorted(twice, self._from)
        return first, np.searchsorted(twice, self._to) - first

    def cost(self, bearings: Floats) -> int:
        """How many lines `cut` would have to look at."""
        return int(self._ranges(bearings)[1].sum())

    def cut(self, bearings: Floats) -> Lines:
        """Where the triangles meet each of the ascending `bearings`, all between -π and π."""
        triangles, slices = ragged_ranges(*self._ranges(bearings))
        slices -= len(bearings) * (slices >= len(bearings))
        x, y, z = self.corners.take(triangles, axis=2)
        cos, sin = np.cos(bearings)[slices], np.sin(bearings)[slices]
        reach, side = x * cos + y * sin, y * cos - x * sin
        left = side > 0
        # The corner that is alone on its side has both of the edges that cross.
        lone = (left[0] == left[1]) * 2 + ((left[0] == left[2]) & (left[0] != left[1]))
        rows = ((left[0] != left[1]) | (left[0] != left[2])).nonzero()[0]
        lone = lone[rows]
        # Flat indices into (3, k): of the lone corner, and (2, ...) of the other two.
        apex = lone * len(slices) + rows
        others = np.array([lone == 0, 2 - (lone == 2)]) * len(slices) + rows
        share = side.take(apex) / (side.take(apex) - side.take(others))
        reach, height = (v.take(apex) + share * (v.take(others) - v.take(apex)) for v in (reach, z))
        backwards = reach[0] > reach[1]
        reach, height = (np.where(backwards, ends[::-1], ends) for ends in (reach, height))

        lines = Lines(slices[rows], reach, height, triangles[rows])
        lines = lines[(reach[1] > 0) & (reach[0] < 1)]
        inside = lines.reach.clip(0.0, 1.0)
        height = lines.height + lines.slope * (inside - lines.reach)
        return Lines(lines.slices, inside, height, lines.labels)
