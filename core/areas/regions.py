"""Rectangles of ground, and the triangles over each as lines and planes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..numerics.arrays import Bools, Flat, Floats, Ints, flat
from .polygons import value_at

# Metres. Above the float32 rounding of a level a kilometre wide, below any deliberate step.
COPLANAR = 1e-4
# Of a region's size: a corner this near to a line is on it, give or take float64 rounding.
ON_LINE = 1e-12


@dataclass(frozen=True, eq=False)
class Regions:
    """Rectangles, each measured from an origin of its own nearby, and the triangles there."""

    rectangles: Flat  # (2, r), the low and the high corners
    bands: Floats  # (2, r), the lowest and highest level from which each is looked down on
    triangles: Floats  # (n, 3, 3), none upright; x and y from the region's origin
    homes: Ints  # (n,), ascending: the region of each

    @classmethod
    def one(cls, rectangle: Floats, band: Floats, triangles: Floats) -> "Regions":
        homes = np.zeros(len(triangles), dtype=np.intp)
        return cls(flat(rectangle)[:, None], band[:, None], triangles, homes)

    @cached_property
    def tolerances(self) -> Floats:
        """For each region (r,), how near to a line is on it."""
        return np.asarray(ON_LINE * np.abs(self.rectangles[1]))

    @cached_property
    def corners(self) -> Flat:
        """The triangles' plans (3, n)."""
        return np.ascontiguousarray(flat(self.triangles).T)

    @cached_property
    def functions(self) -> Floats:
        """Four functions (3, 4, n) of each triangle, as `value_at` takes them.

        The first three are the distances inside its edges, and the last is its height.
        """
        corners, heights = self.corners, self.triangles[..., 2].T
        ahead = corners[[1, 2, 0]]
        first, second = corners[1:] - corners[0]
        doubled_area = (first.conj() * second).imag
        # A needle that rounding has flattened gets no inside, and so is in no cell.
        inward = 1j * np.sign(doubled_area) * (ahead - corners)
        inward /= np.where(doubled_area != 0, np.abs(ahead - corners), 1.0)
        rises = heights[1:] - heights[0]
        slope = (
            1j * (rises[1] * first - rises[0] * second) / np.where(doubled_area, doubled_area, 1)
        )
        gradients = np.vstack([inward, slope])
        # From the middle of an edge, both of its triangles get the very same line.
        anchors = np.vstack([(corners + ahead) / 2, corners[0]])
        constants = -(gradients.real * anchors.real + gradients.imag * anchors.imag)
        constants[3] += heights[0]
        return np.stack([gradients.real, gradients.imag, constants])

    @property
    def planes(self) -> Floats:
        """Each triangle's height as a function (3, n)."""
        return self.functions[:, 3]

    def coplanar(self, first: Ints, second: Ints) -> Bools:
        """Whether either triangle of each pair lies in the plane of the other."""

        def lies_in(chosen: Ints, others: Ints) -> Bools:
            heights = value_at(self.planes[:, others], self.corners[:, chosen])
            gaps = np.abs(heights - self.triangles[chosen, :, 2].T)
            return np.asarray(gaps.max(axis=0) <= COPLANAR)

        return lies_in(first, second) | lies_in(second, first)
