"""Measures of triangles (n, 3, 3)."""

import numpy as np

from .arrays import Bools, Floats, Points, Vec3, dot, length, unit
from .groups import chunks

BATCH = 1 << 13  # triangles that stay in the processor's cache


def area_normals(triangles: Floats) -> Points:
    """Normals (n, 3) on the side from which the corners run anticlockwise, twice the area long."""
    normals = np.empty((len(triangles), 3))
    for batch in chunks(len(triangles), BATCH):
        first, second, third = triangles[batch].transpose(1, 0, 2)
        normals[batch] = np.cross(second - first, third - first)
    return normals


def ground_areas(triangles: Floats) -> Floats:
    """Each triangle's area seen from above, negative where it faces down."""
    first, second = (triangles[:, corner, :2] - triangles[:, 0, :2] for corner in (1, 2))
    areas: Floats = (first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]) / 2
    return areas


def steeper_than(triangles: Floats, slope: float) -> Bools:
    """Whether each is tilted by more than the angle `slope`, whichever way it faces."""
    normals = area_normals(triangles)
    steep: Bools = np.abs(normals[:, 2]) < np.cos(slope) * length(normals)
    return steep


def corner_bounds(triangles: Floats) -> tuple[Points, Points]:
    """The low and high corners (n, 3) of each triangle's bounds."""
    # Several times quicker than min and max along so short an axis.
    first, second, third = triangles.transpose(1, 0, 2)
    return (
        np.minimum(np.minimum(first, second), third),
        np.maximum(np.maximum(first, second), third),
    )


def offsets_from(triangles: Floats, points: Points) -> Points:
    """From the nearest point of each triangle (n, 3, 3) to its point (n, 3)."""
    spokes = points[:, None] - triangles
    edges = triangles[:, [1, 2, 0]] - triangles
    along = np.clip(dot(spokes, edges) / np.maximum(dot(edges, edges), 1e-300), 0.0, 1.0)
    from_edges = spokes - along[..., None] * edges
    from_rim = from_edges[np.arange(len(points)), dot(from_edges, from_edges).argmin(axis=1)]
    normals = unit(np.cross(edges[:, 0], edges[:, 1]))
    over_face = (dot(np.cross(edges, spokes), normals[:, None]) > 0).all(axis=1)
    return np.where(over_face[:, None], normals * dot(spokes[:, 0], normals)[:, None], from_rim)


def winding_number(triangles: Floats, point: Vec3) -> float:
    """The share of all directions that they cover from `point`: ±1 inside a solid, 0 outside."""
    a, b, c = unit(triangles - point).transpose(1, 0, 2)
    halves = np.arctan2(dot(a, np.cross(b, c)), 1 + dot(a, b) + dot(b, c) + dot(c, a))
    return float(halves.sum()) / (2 * np.pi)
