"""Which cells have a wall, or anything else, within a body's radius."""

import numpy as np

from ..numerics.arrays import Bools, Flat, Floats, Ints, flat, ragged_ranges
from ..numerics.groups import batches
from ..work import Work
from ..world.geometry import Geometry
from .floor import WalkableFloor
from .grid import BATCH, MAX_INDEX, sort_keys
from .heightfield import HEIGHT_SLACK

# A body may touch a wall: a cell exactly one radius away stays, whatever float32 made of it.
TOUCH_SLACK = 1e-5
# A body of radius 0 still cannot stand in the plane of a wall.
LEAST_RADIUS = 1e-3


def obstructed(floor: WalkableFloor, geometry: Geometry, knees: Floats) -> Work[Bools]:
    """Whether `geometry` enters the body on each cell, between `knees` (n,) and its head."""
    blocked = np.zeros(len(floor), dtype=bool)
    radius = max(floor.body.radius - TOUCH_SLACK, LEAST_RADIUS)
    reach = radius / floor.grid.spacing
    heads = floor.centres[:, 2] + floor.body.height - HEIGHT_SLACK
    places = flat(floor.centres)
    lows, highs = geometry.boxes
    near = np.flatnonzero(
        (highs[:, 2] >= knees.min(initial=np.inf)) & (lows[:, 2] <= heads.max(initial=-np.inf))
    )
    # Each triangle is followed row by row of the grid, so a long slanting wall meets few cells.
    south_rows = _floored(np.ceil(floor.grid.coordinates(lows[near])[:, 1] - reach))
    row_counts = _floored(floor.grid.coordinates(highs[near])[:, 1] + reach) - south_rows + 1
    for batch in batches(row_counts + 1, BATCH // 4):
        faces, rows = ragged_ranges(south_rows[batch], row_counts[batch])
        faces = near[batch][faces]
        corners = floor.grid.coordinates(geometry.triangles[faces])
        # Cut by y instead of by height, the outline gives its extent in x near each row.
        spans = _between_levels(
            corners[..., 0].astype(np.complex128), corners[..., 1], rows - reach, rows + reach
        ).real
        west, east = (
            _floored(np.ceil(spans.min(axis=0) - reach)),
            _floored(spans.max(axis=0) + reach),
        )
        starts = np.searchsorted(floor.keys, sort_keys(west, rows, -np.inf))
        counts = np.searchsorted(floor.keys, sort_keys(east + 1, rows, -np.inf)) - starts
        for part in batches(counts, BATCH // 2):
            row, cells = ragged_ranges(starts[part], counts[part])
            face = faces[part][row]
            level = (highs[face, 2] >= knees[cells]) & (lows[face, 2] <= heads[cells])
            level &= ~blocked[cells]
            cells, corners = cells[level], geometry.triangles[face[level]]
            plans = flat(corners) - places[cells, None]
            outlines = _between_levels(plans, corners[..., 2], knees[cells], heads[cells])
            blocked[cells[_near_origin(outlines, radius)]] = True
            yield (batch.start + (batch.stop - batch.start) * part.stop / len(counts)) / len(near)
    return blocked


def knee_heights(floor: WalkableFloor) -> Floats:
    """The height (n,) under which nothing is in the way.

    A body rests on the highest floor under it, so the stairs ahead are not an obstacle.
    """
    body = floor.body
    heights = rest = floor.centres[:, 2]
    if len(floor) and np.ptp(heights) > 0:
        # Each round spreads the highest floor by one cell.
        for _ in range(max(round(body.radius / floor.grid.spacing), 1)):
            padded = np.append(rest, -np.inf)
            for neighbours in floor.neighbours.T:
                rest = np.maximum(rest, padded[neighbours])
    knees: Floats = np.minimum(rest + body.step_height, heights + 0.75 * body.height)
    return knees + 2 * HEIGHT_SLACK


def _floored(values: Floats) -> Ints:
    return np.floor(values.clip(-MAX_INDEX, MAX_INDEX)).astype(np.int64)


def _between_levels(places: Flat, levels: Floats, low: Floats, high: Floats) -> Flat:
    """Outlines (5, n) of the part of n triangles, `places` (n, 3), between two `levels`."""
    order = np.argsort(levels)
    corners = np.take_along_axis(places, order, axis=1).T
    heights = np.take_along_axis(levels, order, axis=1).T

    def along(start: int, end: int, level: Floats, if_level: float) -> Flat:
        rise = heights[end] - heights[start]
        share = np.divide(
            np.clip(level - heights[start], 0.0, rise),
            rise,
            out=np.full(len(rise), if_level),
            where=rise > 0,
        )
        point: Flat = corners[start] + share * (corners[end] - corners[start])
        return point

    above_low, below_high = heights[1] >= low, heights[1] <= high
    bottom = np.where(above_low, along(0, 1, low, 0.0), along(1, 2, low, 0.0))
    top = np.where(below_high, along(1, 2, high, 1.0), along(0, 1, high, 1.0))
    middle = np.where(above_low & below_high, corners[1], bottom)
    return np.stack([along(0, 2, low, 0.0), bottom, middle, top, along(0, 2, high, 1.0)])


def _near_origin(outlines: Flat, radius: float) -> Bools:
    """Whether each convex outline (corners, n) comes within `radius` of the origin."""
    edges = np.roll(outlines, -1, axis=0) - outlines
    # Of each edge and the way to the origin: real is the dot product and imag the cross product.
    products = -outlines * edges.conj()
    squares = edges.real**2 + edges.imag**2
    shares = products.real.clip(0.0, squares) / np.where(squares > 0, squares, 1.0)
    touching = (np.abs(outlines + shares * edges) < radius).any(axis=0)
    turning = products.imag.sum(axis=0)
    # The outline of an upright wall has no area, and rounding alone would decide its inside.
    around = (np.abs(turning) > LEAST_RADIUS**2) & (products.imag * turning >= 0).all(axis=0)
    within: Bools = touching | around
    return within
