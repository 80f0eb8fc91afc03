"""An upright body against single triangles. Corners (p, 3, 3) are relative to its feet."""

import numpy as np

from ..numerics.arrays import Floats, Points, dot
from ..numerics.tolerances import TINY

NEXT = np.array([1, 2, 0])
OPPOSITE = np.array([2, 0, 1])


def floor_weights(corners: Floats) -> Floats:
    """The share (p, 3) of each corner in the point straight above or below the feet.

    All three are 0 or more where that point is on the triangle, which must not be vertical.
    """
    second, third = corners.take(NEXT, axis=1), corners.take(OPPOSITE, axis=1)
    areas = second[..., 0] * third[..., 1] - second[..., 1] * third[..., 0]
    weights: Floats = areas / (areas[:, :1] + areas[:, 1:2] + areas[:, 2:])
    return weights


def nearest_rim_points(corners: Floats) -> Points:
    """The point (p, 3) of each triangle's outline that is nearest as seen from above."""
    edges = corners.take(NEXT, axis=1) - corners
    points = corners + _nearest_shares(corners[..., :2], edges[..., :2])[..., None] * edges
    return _shortest(points, points[..., :2])


def gaps_to_axis(corners: Floats, normals: Points, low: float, high: float) -> Points:
    """The shortest way (p, 3) from each triangle to the body's axis, from height `low` to `high`.

    A triangle that the axis passes through is measured as if it did not: a body is stopped by
    its rim long before.
    """
    edges = corners.take(NEXT, axis=1) - corners
    shares = _nearest_shares(corners[..., :2], edges[..., :2])
    starts = corners.copy()
    starts[..., 2] -= _clamped(corners[..., 2] + shares * edges[..., 2], low, high)
    gaps = np.empty((len(corners), 5, 3))
    gaps[:, :3] = corners + _nearest_shares(starts, edges)[..., None] * edges
    gaps[:, :3, 2] -= _clamped(gaps[:, :3, 2], low, high)

    # Each end of the axis against the face, where it lies over the face.
    ends = np.array([low, high])
    inwards = _cross(normals[:, None], edges)
    over = (inwards[..., 2, None] * ends > dot(inwards, corners)[..., None]).all(axis=1)
    distances = dot(normals, corners[:, 0])[:, None] - normals[:, 2:] * ends
    gaps[:, 3:] = np.where(over[..., None], distances[..., None] * normals[:, None], gaps[:, :1])
    return -_shortest(gaps, gaps)


def _nearest_shares(starts: Floats, edges: Floats) -> Floats:
    return _clamped(-dot(starts, edges) / (dot(edges, edges) + TINY), 0.0, 1.0)


def _shortest(options: Floats, measured: Floats) -> Points:
    chosen: Points = options[np.arange(len(options)), dot(measured, measured).argmin(axis=1)]
    return chosen


# On a few dozen rows, `np.clip` and `np.cross` spend most of their time checking arguments.
def _clamped(values: Floats, low: float, high: float) -> Floats:
    return np.minimum(np.maximum(values, low), high)


def _cross(a: Points, b: Points) -> Points:
    return a.take(NEXT, -1) * b.take(OPPOSITE, -1) - a.take(OPPOSITE, -1) * b.take(NEXT, -1)
