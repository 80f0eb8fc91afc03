"""The nearest triangle to each of many points, by branch and bound in a tree of boxes."""

import math

import numpy as np

from ..numerics.arrays import Floats, Ints, Points, dot, length, ragged_ranges
from ..numerics.groups import chunks, keep_least
from ..numerics.triangles import corner_bounds, offsets_from
from .blockers import NO_HIT
from .bvh import median_order

CHILDREN = 4
POINTS_A_BATCH = 2048


class NearestTriangles:
    """The work for a point grows with the logarithm of the number of `triangles` (n, 3, 3)."""

    def __init__(self, triangles: Floats) -> None:
        self._triangles = triangles
        middles = triangles.mean(axis=1)
        halvings = max(math.ceil(math.log2(len(triangles))) - 2, 0)
        self._order = median_order(middles.T - middles.min(axis=0)[:, None], halvings)
        lows, highs = (bounds[self._order] for bounds in corner_bounds(triangles))
        # Each tier, from the root down: its boxes, a point of the surface in each, and how many
        # of them share a parent.
        self._tiers: list[tuple[Points, Points, Points, int]] = []
        marks, width = middles[self._order], len(self._order) >> halvings
        while len(lows) > 1 or not self._tiers:
            self._tiers.insert(0, (lows, highs, marks, width))
            lows = lows.reshape(-1, width, 3).min(axis=1)
            highs = highs.reshape(-1, width, 3).max(axis=1)
            marks, width = marks[width // 2 :: width], min(CHILDREN, len(lows))

    def within(self, points: Points, reach: float) -> tuple[Ints, Floats]:
        """Each point's (p, 3) triangle and distance; NO_HIT and `reach` where none is nearer."""
        found, distances = np.full(len(points), NO_HIT), np.full(len(points), reach)
        for batch in chunks(len(points), POINTS_A_BATCH):
            rows, triangles = self._candidates(points[batch], reach)
            gaps = length(offsets_from(self._triangles[triangles], points[batch][rows]))
            keep_least(distances[batch], found[batch], rows, gaps, triangles)
        return found, distances

    def _candidates(self, points: Points, reach: float) -> tuple[Ints, Ints]:
        rows: Ints = np.arange(len(points))
        nodes: Ints = np.zeros(len(points), dtype=np.intp)
        bounds = np.full(len(points), reach**2)  # squared, as are the distances
        for lows, highs, marks, width in self._tiers:
            pairs, nodes = ragged_ranges(nodes * width, np.full(len(nodes), width))
            rows = rows[pairs]
            places = points.take(rows, axis=0)
            to_marks = marks.take(nodes, axis=0) - places
            keep_least(bounds, np.empty(len(points), np.intp), rows, dot(to_marks, to_marks), nodes)
            outside = np.maximum(
                lows.take(nodes, axis=0) - places, places - highs.take(nodes, axis=0)
            )
            outside = np.maximum(outside, 0.0)
            close = np.flatnonzero(dot(outside, outside) <= bounds[rows] * (1.0 + 1e-9))
            rows, nodes = rows[close], nodes[close]
        return rows, self._order[nodes]
