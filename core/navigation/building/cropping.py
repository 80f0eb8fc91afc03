"""The part of a large level that a walk can use, so that its cells stay small enough for doors."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...movement.links import Link
from ...numerics.arrays import UP, Floats, Points, Vec3
from ...world.geometry import Geometry
from ...world.level import AnimatedLevel
from ..floor import LONGEST_DROP
from ..grid import FINE_SPACING, smallest_cell_size, walking_cell_size

TILE = 8.0  # metres; a crop keeps its box while what it is about moves within one of these
WIDEST = 100.0  # metres around the places in question, within which a detour is looked for
MARGINS = WIDEST, 48.0, 32.0, 16.0  # of which the widest is taken that leaves few enough cells
WIDEST_JUMP = 32.0  # metres; geometry that is further than this from all the rest is a backdrop
SMALL_LEVEL = FINE_SPACING / 4  # its `smallest_cell_size`; leaving a backdrop out would gain little


def box_around(points: Points, margin: float) -> tuple[Vec3, Vec3]:
    """Whole tiles, of any height, that hold `points` (n, 3) and a `margin`."""
    low = np.floor((points.min(axis=0) - margin) / TILE) * TILE
    high = np.ceil((points.max(axis=0) + margin) / TILE) * TILE
    low[2], high[2] = -np.inf, np.inf
    return low, high


def connected_part(level: AnimatedLevel, points: Points, links: Sequence[Link]) -> AnimatedLevel:
    """`level` less a backdrop, such as a sky sphere, that is out of reach of `points` (n, 3)."""
    points, fixed = _with_ends(points, links), level.fixed
    if not len(points) or smallest_cell_size(fixed) <= SMALL_LEVEL:
        return level
    drops = fixed.solid_blockers.first_hit(points, points - UP * LONGEST_DROP)
    points = np.vstack(
        [points, points - np.outer(np.where(drops.found, drops.fractions, 0), UP) * LONGEST_DROP]
    )
    low, high, (lows, highs) = points.min(axis=0), points.max(axis=0), fixed.boxes
    apart = np.ones(len(fixed), dtype=bool)
    while (
        met := apart & ((lows <= high + WIDEST_JUMP) & (highs >= low - WIDEST_JUMP)).all(axis=1)
    ).any():
        low, high = np.minimum(low, lows[met].min(axis=0)), np.maximum(high, highs[met].max(axis=0))
        apart &= ~met
    return replace(level, fixed=fixed.only(~apart)) if 0 < apart.sum() < len(fixed) else level


def surroundings(
    level: AnimatedLevel, places: Points, others: Points, links: Sequence[Link]
) -> AnimatedLevel:
    """The `connected_part`; or if that is too large for fine cells, what is around `places`.

    That takes in those of the `others`, such as guards, that are near; with no places, all of them.
    """
    level = connected_part(level, np.vstack([places, others]), links)
    if len(places):
        low, high = places.min(axis=0) - WIDEST, places.max(axis=0) + WIDEST
        others = others[((others >= low) & (others <= high))[:, :2].all(axis=1)]
    points = _with_ends(np.vstack([places, others]), links)
    if not len(points) or walking_cell_size(level.fixed) <= FINE_SPACING:
        return level
    corners = level.fixed.triangles.reshape(-1, 3)
    beyond = np.maximum(points.min(axis=0) - corners, corners - points.max(axis=0))[:, :2].max(
        axis=1
    )
    # A building on bare ground is taken whole. Where the streets go on, a part must do.
    goes_on = bool(((beyond > WIDEST) & (beyond <= WIDEST + WIDEST_JUMP)).any())
    for margin in MARGINS:
        box = box_around(np.vstack([points, corners[beyond <= margin]]), TILE)
        if margin < WIDEST or goes_on:
            box = box_around(points, margin)
        part = cropped(level.fixed, *box)
        if smallest_cell_size(part) * 1.01 <= FINE_SPACING / (2 if goes_on else 1):
            break
    return replace(level, fixed=part)


def near_the_edge(points: Points, low: Vec3, high: Vec3) -> bool:
    """Whether any of `points` (n, 3) is so near a crop's side that its floor may go on past it."""
    return bool((np.minimum(points - low, high - points)[:, :2] < TILE / 4).any())


def _with_ends(points: Points, links: Sequence[Link]) -> Points:
    return np.vstack([points, *(end for link in links for end in (link.start, link.end))])


def cropped(geometry: Geometry, low: Vec3, high: Vec3) -> Geometry:
    """What is in the box, with the triangles that reach out of it cut back."""
    geometry = geometry.within(low, high)
    for axis in (0, 1):
        geometry = _cut(geometry, axis, 1.0, float(high[axis]))
        geometry = _cut(geometry, axis, -1.0, float(low[axis]))
    return geometry


def _cut(geometry: Geometry, axis: int, sign: float, limit: float) -> Geometry:
    beyond = sign * (geometry.triangles[..., axis] - limit)
    far = beyond.max(axis=1) > 0
    if not far.any():
        return geometry
    whole, crossing = np.flatnonzero(~far), np.flatnonzero(far & (beyond.min(axis=1) < 0))
    outside = beyond[crossing] > 0
    tipped = outside.sum(axis=1) == 1  # only its tip is cut off
    # Each is turned so that the corner which is alone on its side comes first.
    order = ((outside == tipped[:, None]).argmax(axis=1)[:, None] + np.arange(3)) % 3
    alone, second, third = geometry.triangles[crossing[:, None], order].transpose(1, 0, 2)

    def crossed(corner: Points) -> Floats:
        shares = (limit - alone[:, axis]) / (corner - alone)[:, axis]
        points: Floats = alone + shares[:, None] * (corner - alone)
        points[:, axis] = limit
        return points

    one, other = crossed(second), crossed(third)
    parts = [
        geometry.triangles[whole],
        np.stack([alone, one, other], axis=1)[~tipped],
        np.stack([one, second, third], axis=1)[tipped],
        np.stack([one, third, other], axis=1)[tipped],
    ]
    rows = np.concatenate([whole, crossing[~tipped], crossing[tipped], crossing[tipped]])
    return replace(geometry.only(rows), triangles=np.concatenate(parts))
