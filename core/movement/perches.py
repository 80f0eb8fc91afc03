"""Perches: slivers of floor on a hillside that is too steep, which give a body no hold."""

import math

import numpy as np

from ..numerics.arrays import Bools, Floats, Points
from ..world.nearby import Pairs
from .body import Body
from .contacts import floor_weights
from .footing import SEAM, relative

SHEER = math.radians(75)  # a steeper face is a wall, which the body meets with its side
_BEARINGS = np.radians(np.arange(15, 360, 30))  # the second half is opposite the first
RING = np.column_stack([np.cos(_BEARINGS), np.sin(_BEARINGS)])
UNMOVED = np.zeros((1, 2))


def felt_height(body: Body) -> float:
    """How far above and below its feet a body feels the hillside."""
    return body.step + body.radius


def perched(pairs: Pairs, feet: Points, body: Body, shifts: Floats = UNMOVED) -> Bools:
    """Who (n,) is on a perch at its `feet` (n, 3), moved by any of `shifts` (k, 2).

    Two opposite sides of the body are then over steep faces, and the line between them is too
    steep as well. A face no taller than a step, such as a slanted riser, does not count.
    """
    count, upright = len(feet), np.abs(pairs.normals[:, 2])
    sloping = upright >= math.cos(SHEER)
    steep = sloping & (upright < math.cos(body.max_slope))
    if steep.any():
        steep &= np.ptp(pairs.corners[..., 2], axis=1) > body.step
    if not steep.any():
        return np.zeros(count, dtype=bool)
    chosen = sloping & (np.bincount(pairs.rows[steep], minlength=count) > 0)[pairs.rows]
    pairs, steep = pairs[chosen], steep[chosen]
    looks = (body.radius * RING[:, None] + shifts).reshape(-1, 2)
    rises = _rises_at(relative(pairs, feet), looks)
    faces, at = np.nonzero(np.abs(rises) <= felt_height(body))
    # A steep face may go on under the floor.
    tops = np.full((2, count, len(looks)), -np.inf)
    np.maximum.at(tops, (steep[faces].astype(np.intp), pairs.rows[faces], at), rises[faces, at])
    sides = np.where(tops[1] > tops[0], tops[1], np.nan).reshape(count, 2, -1)
    most = 2 * body.radius * math.tan(body.max_slope)
    return np.asarray((np.abs(sides[:, 0] - sides[:, 1]) > most).any(axis=1))


def _rises_at(corners: Floats, places: Floats) -> Floats:
    """The height (p, k) of each triangle (p, 3, 3) at each of `places` (k, 2); inf beside it."""
    here, east, north = (floor_weights(corners - at) for at in np.eye(3, k=-1))
    weights = np.stack([east - here, north - here], axis=2) @ places.T + here[..., None]
    rises = (corners[:, None, :, 2] @ weights)[:, 0]
    return np.where((weights >= -SEAM).all(axis=1), rises, np.inf)
