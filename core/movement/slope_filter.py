"""Slivers of floor on a hillside that is too steep, which give a body no hold."""

import math

import numpy as np

from ..numerics.arrays import Bools, Floats, Points
from ..numerics.tolerances import ON_EDGE
from ..world.nearby import Pairs
from .body import Body
from .contacts import NEXT, OPPOSITE
from .footing import relative

SHEER = math.radians(75)  # a steeper face is a wall, which the body meets with its side
_BEARINGS = np.radians(np.arange(15, 360, 30))  # the second half is opposite the first
RING = np.column_stack([np.cos(_BEARINGS), np.sin(_BEARINGS)])
UNMOVED = np.zeros((1, 2))


def felt_height(body: Body) -> float:
    """How far above and below its feet a body feels the hillside."""
    return body.step + body.radius


def on_slivers(pairs: Pairs, feet: Points, body: Body, shifts: Floats = UNMOVED) -> Bools:
    """Who (n,) is on a sliver at its `feet` (n, 3), moved by any of `shifts` (k, 2).

    Two opposite sides of the body are then over steep faces, and the line between them is too
    steep as well. A face no taller than a step, such as a slanted riser, does not count.
    """
    count, upright = len(feet), np.abs(pairs.normals[:, 2])
    sloping = upright >= math.cos(SHEER)
    steep = sloping & (upright < math.cos(body.max_slope))
    if steep.any():
        one, other, third = pairs.corners[..., 2].T
        tops, bottoms = (
            np.maximum(np.maximum(one, other), third),
            np.minimum(np.minimum(one, other), third),
        )
        steep &= tops - bottoms > body.step
    if steep.any():
        steep &= _on_both_sides(pairs, steep, feet, body, float(np.abs(shifts).max()))[pairs.rows]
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


def _on_both_sides(pairs: Pairs, steep: Bools, feet: Points, body: Body, shift: float) -> Bools:
    """Who (n,) has `steep` faces whose bounds take in two opposite sides of the body."""
    rows, (x, y, _) = pairs.rows[steep], pairs.corners[steep].T
    lows, highs = np.full((2, len(feet)), np.inf), np.full((2, len(feet)), -np.inf)
    for axis, (one, other, third) in enumerate((x, y)):
        np.minimum.at(lows[axis], rows, np.minimum(np.minimum(one, other), third))
        np.maximum.at(highs[axis], rows, np.maximum(np.maximum(one, other), third))
    room = np.minimum(highs - feet.T[:2], feet.T[:2] - lows) + shift + ON_EDGE
    return np.asarray((body.radius * np.abs(RING)[:, :, None] <= room).all(axis=1).any(axis=0))


def _rises_at(corners: Floats, places: Floats) -> Floats:
    """The height (p, k) of each triangle (p, 3, 3) at each of `places` (k, 2); inf beside it."""
    x, y, z = np.ascontiguousarray(corners.T)
    (x1, x2), (y1, y2) = (x[NEXT], x[OPPOSITE]), (y[NEXT], y[OPPOSITE])
    areas = x1 * y2 - y1 * x2
    # Each corner's weight, as a function of the place: (3, p, 3).
    planes = np.stack([y1 - y2, x2 - x1, areas], axis=2) / areas.sum(axis=0)[:, None]
    looks = np.vstack([places.T, np.ones(len(places))])
    one, other, third = planes @ looks
    inside = np.minimum(np.minimum(one, other), third) >= -ON_EDGE
    return np.where(inside, np.einsum("cp,cpi->pi", z, planes) @ looks, np.inf)
