"""Triangles prepared for ray tests, and the test itself."""

import numpy as np

from ..numerics.arrays import Floats, Ints
from ..numerics.groups import chunks
from ..numerics.tolerances import SEAM

# Far from the origin, float32 coordinates leave wider cracks than that.
FLOAT32_STEP = 1.2e-7
# Widening lengthens a sliver's tip, so it is limited to this share of the triangle's size.
MOST_WIDENING = 0.01
# A triangle thinner than this share of its length has no plane to speak of.
DEGENERATE = 1e-12
BATCH = 1 << 14  # triangles prepared at once, to stay in the processor's cache


class Facets:
    """Each triangle as three affine functions of a point: u, v, and the height over its plane.

    The triangle is where the height is 0, u >= 0, v >= 0 and u + v <= 1. Arrays keep the triangle
    on their last axis, on which numpy is fastest.
    """

    def __init__(self, triangles: Floats) -> None:
        count = len(triangles)
        self.planes = np.empty((4, count))  # unit normal, offset
        self.edges = np.empty((2, 4, count))  # u and v, each as gradient and offset
        self.lows, self.highs = np.empty((2, 3, count))
        sound = np.empty(count, dtype=bool)
        with np.errstate(all="ignore"):
            for batch in chunks(count, BATCH):
                corners = np.ascontiguousarray(triangles[batch].transpose(1, 2, 0), dtype=float)
                self._prepare(batch, corners)
                sound[batch] = np.isfinite(self.edges[:, 3, batch]).all(axis=0)
        self.sound = np.flatnonzero(sound)  # those with an area and finite corners
        # No comparison picks the rest.
        self.lows[:, ~sound] = self.highs[:, ~sound] = np.nan

    def _prepare(self, batch: slice, corners: Floats) -> None:
        margin = np.maximum(SEAM, FLOAT32_STEP * np.abs(corners).max(axis=(0, 1)))
        self.lows[:, batch] = corners.min(axis=0) - margin
        self.highs[:, batch] = corners.max(axis=0) + margin

        first, along, across = corners[0], corners[1] - corners[0], corners[2] - corners[0]
        normal = column_cross(along, across)
        area = np.sqrt(column_dot(normal, normal))
        area[area <= DEGENERATE * (column_dot(along, along) + column_dot(across, across))] = np.nan
        normal /= area
        self.planes[:3, batch], self.planes[3, batch] = normal, -column_dot(normal, first)

        u, v = column_cross(across, normal) / area, column_cross(normal, along) / area
        # The margin at each of the three edges, in units of u and v.
        slacks = [
            np.minimum(margin * np.sqrt(column_dot(gradient, gradient)), MOST_WIDENING)
            for gradient in (u, v, u + v)
        ]
        scale = 1 / (1 + sum(slacks))
        for row, gradient, slack in zip(self.edges, (u, v), slacks, strict=False):
            row[:3, batch] = gradient * scale
            row[3, batch] = (slack - column_dot(gradient, first)) * scale

    def crossings(self, triangles: Ints, origins: Floats, ends: Floats) -> tuple[Ints, Floats]:
        """Which of k segments, as columns (3, k), cross their triangle, and how far along.

        Touching counts at the end and not at the origin, so a chain of segments crosses once.
        """
        planes = self.planes.take(triangles, axis=1)
        before, after = _height(planes, origins), _height(planes, ends)
        pairs = ((before * after <= 0) & (before != 0)).nonzero()[0]
        before = before[pairs]
        fractions = before / (before - after[pairs])
        points = origins.take(pairs, axis=1)
        points += (ends.take(pairs, axis=1) - points) * fractions
        edges = self.edges.take(triangles[pairs], axis=2)
        u, v = _height(edges[0], points), _height(edges[1], points)
        inside = ((np.minimum(u, v) >= 0) & (u + v <= 1)).nonzero()[0]
        return pairs[inside], fractions[inside]

    def seen_from(self, eye: Floats, triangles: Ints) -> Floats:
        """Four vectors (4, 3, k) for each triangle, to dot with an offset from `eye`.

        `eye` is one point (3,), or a column (3, k) for each triangle.
        The ray goes through the triangle where the first three products are 0 or more, and the
        fourth is then 1 / the fraction of the offset at which it does.
        """
        planes, edges = self.planes.take(triangles, axis=1), self.edges.take(triangles, axis=2)
        heights = _height(planes, eye)
        edge_on = heights == 0
        heights[edge_on] = np.inf
        vectors = np.empty((4, 3, len(triangles)))
        np.divide(planes[:3], -heights, out=vectors[3])
        for row, edge in zip(vectors, edges, strict=False):
            np.multiply(vectors[3], _height(edge, eye), out=row)
            row += edge[:3]
        np.subtract(vectors[3], vectors[0] + vectors[1], out=vectors[2])
        return vectors


def column_dot(a: Floats, b: Floats) -> Floats:
    """Dot products of columns (3, ...)."""
    products: Floats = a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    return products


def _height(planes: Floats, points: Floats) -> Floats:
    heights: Floats = column_dot(planes, points) + planes[3]
    return heights


def column_cross(a: Floats, b: Floats) -> Floats:
    return np.array([a[i] * b[j] - a[j] * b[i] for i, j in ((1, 2), (2, 0), (0, 1))])
