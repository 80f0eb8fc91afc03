"""Boxes that are sheared to follow a sloping floor.

One is a column of 8: its centre, its half sizes, and its slopes along x and y.
"""

import numpy as np

from ..numerics.arrays import Floats

CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]).T
# Where in its box a probe ends: just off centre, as a level's edges often lie on a grid.
PROBE = np.array([0.0371, -0.0213, 0.0137])
RIDGE = 1e-3 * np.eye(2)  # gives points in a row a slope too


def box_round(points: Floats) -> Floats:
    """(8,), that holds `points` (3, n)."""
    mean = points.mean(axis=1)
    offsets = points - mean[:, None]
    slopes, low, high = np.zeros(2), offsets.min(axis=1), offsets.max(axis=1)
    if low[2] < high[2]:
        moments = offsets @ offsets.T
        fitted = np.linalg.solve(moments[:2, :2] + RIDGE, moments[:2, 2])
        heights = offsets[2] - fitted @ offsets[:2]
        if np.ptp(heights) < high[2] - low[2]:
            slopes, low[2], high[2] = fitted, heights.min(), heights.max()
    centre = (low + high) / 2
    centre[2] += slopes @ centre[:2]
    return np.concatenate([mean + centre, (high - low) / 2, slopes])


def reaches(boxes: Floats, axes: Floats) -> Floats:
    """How far `boxes` (8, ...) go from their centres along `axes` (3, ...)."""
    x, y, z = axes
    sideways = boxes[3] * np.abs(x + boxes[6] * z) + boxes[4] * np.abs(y + boxes[7] * z)
    return np.asarray(sideways + boxes[5] * np.abs(z))


def frames(boxes: Floats) -> Floats:
    """(4, 4, ...): the centre and the three half edges, in homogeneous coordinates."""
    rows = np.zeros((4, 4, *boxes.shape[1:]))
    rows[0, :3], rows[0, 3] = boxes[:3], 1
    rows[[1, 2, 3], [0, 1, 2]], rows[1:3, 2] = boxes[3:6], boxes[3:5] * boxes[6:]
    return rows


def probe_ends(boxes: Floats) -> Floats:
    """(3, ...)."""
    return _points_in(boxes, PROBE.reshape(3, *[1] * (boxes.ndim - 1)))


def corners_of(boxes: Floats) -> Floats:
    """(3, 8, ...)."""
    return _points_in(boxes[:, None], CORNERS.reshape(3, 8, *[1] * (boxes.ndim - 1)))


def _points_in(boxes: Floats, shares: Floats) -> Floats:
    offsets = boxes[3:6] * shares
    offsets[2] += boxes[6] * offsets[0] + boxes[7] * offsets[1]
    return np.asarray(boxes[:3] + offsets)
