"""The few triangles around each of many bodies, found without a pass over the level."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints, Points, unit
from ..numerics.triangles import area_normals
from .geometry import Geometry
from .level import AnimatedLevel

FIXED = -1


@dataclass(frozen=True, eq=False)
class Pairs:
    """p pairs of a body and a triangle near it."""

    rows: Ints  # (p,), the body
    corners: Floats  # (p, 3, 3)
    normals: Points  # (p, 3), unit, or 0 for a moving triangle without area
    movers: Ints  # (p,), the triangle's index among those that move, or FIXED
    triangles: Ints  # (p,), its index among those that move, or else among those that do not

    def __getitem__(self, chosen: Bools | Ints) -> "Pairs":
        rows = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        return Pairs(*[column.take(rows, axis=0) for column in vars(self).values()])


def triangles_around(
    level: AnimatedLevel,
    points: Points,
    reach: float,
    below: float,
    above: float,
    pose: int = 0,
    doors: Geometry | None = None,
) -> Pairs:
    """The triangles whose bounds touch the upright box about each of `points` (n, 3), n > 0."""
    lows, highs = points - np.array([reach, reach, below]), points + np.array([reach, reach, above])
    blockers = level.fixed.solid_blockers
    rows, found = blockers.near_each(lows, highs)
    normals = blockers.facets.planes[:3].take(found, axis=1).T
    corners = blockers.triangles.take(found, axis=0)
    pairs = Pairs(rows, corners, normals, np.full(len(rows), FIXED), found)
    if level.has_movers:
        pairs = _with(pairs, level.moving(pose), lows, highs, can_be_ridden=True)
    if doors is not None:
        pairs = _with(pairs, doors, lows, highs, can_be_ridden=False)
    return pairs


def _with(
    pairs: Pairs, more: Geometry, lows: Points, highs: Points, *, can_be_ridden: bool
) -> Pairs:
    # A pose may last for one step, which would not repay building its BVH.
    starts, ends = more.boxes
    close = np.flatnonzero(((starts <= highs.max(axis=0)) & (ends >= lows.min(axis=0))).all(axis=1))
    touching = (starts[close] <= highs[:, None]) & (ends[close] >= lows[:, None])
    rows, found = np.nonzero(touching.all(axis=2))
    if not len(rows):
        return pairs
    corners = more.triangles[close[found]]
    return Pairs(
        np.concatenate([pairs.rows, rows]),
        np.concatenate([pairs.corners, corners]),
        np.concatenate([pairs.normals, unit(area_normals(corners))]),
        np.concatenate([pairs.movers, np.where(can_be_ridden, close[found], FIXED)]),
        np.concatenate([pairs.triangles, close[found]]),
    )
