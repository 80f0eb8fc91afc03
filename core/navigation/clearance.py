"""Which cells have a wall, or anything else, within a body's radius."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import UP, Bools, Flat, Floats, Ints, flat, ragged_ranges
from ..numerics.groups import batches
from ..numerics.triangles import ground_areas
from ..work import Work
from ..world.geometry import Geometry
from .floor import WalkableFloor
from .grid import BATCH, MAX_INDEX, sort_keys
from .heightfield import HEIGHT_SLACK

# A body may touch a wall: a cell exactly one radius away stays, whatever float32 made of it.
TOUCH_SLACK = 1e-5
# A body of radius 0 still cannot stand in the plane of a wall.
LEAST_RADIUS = 1e-3
HALF_DIAGONAL = 0.71  # of a cell
SLIM_LEGS = 0.25  # of the radius: so far above a step, the body is still much narrower


@dataclass(frozen=True, eq=False)
class Clearance:
    """Of n cells, with k things near them."""

    blocked: Bools  # (n,)
    tight: Bools  # (n,); it depends on the tread that the body is on whether it fits
    cells: Ints  # (k,)
    offsets: Flat  # (k,), from the cell to the nearest point of the thing
    sheer: Bools  # (k,), an upright face that is beside the body's waist


def clearance(floor: WalkableFloor) -> Work[Clearance]:
    """How the level comes near the body on each cell, or anywhere else in its square."""
    radius, geometry = _radius(floor), floor.geometry
    knees, heads, heights = knee_heights(floor), _heads(floor), floor.centres[:, 2]
    ankles = _knees_over(floor, heights)
    crowns, shins = heads + (knees - ankles), ankles + SLIM_LEGS * radius
    yield 0.0
    tight = np.zeros(len(floor), dtype=bool)
    found: list[Ints] = [np.zeros(0, np.intp)]
    offsets, sheer = [np.zeros(0, complex)], [tight[:0]]
    # If the middle of a door is in the square, its far side is within a diagonal of the near one.
    reach = radius + 2 * HALF_DIAGONAL * floor.grid.spacing
    for done, cells, corners in _nearby(floor, geometry, reach, ankles, crowns):
        widest = _offsets(floor, cells, corners, ankles, crowns)
        near = np.flatnonzero(np.abs(widest) < reach)
        cells, corners, widest = cells[near], corners[near], widest[near]
        tight[cells[np.abs(widest) < radius]] = True
        uneven = np.flatnonzero(knees[cells] > ankles[cells] + HEIGHT_SLACK)
        widest[uneven] = _offsets(floor, cells[uneven], corners[uneven], knees, heads)
        # On its way to the next tread, it comes nearer to what only that tread lifts it over.
        low = _offsets(floor, cells[uneven], corners[uneven], shins, heads)
        nearer = np.abs(low) < np.minimum(np.abs(widest[uneven]) - LEAST_RADIUS, reach)
        nearer &= ~tight[cells[uneven]]
        rows = uneven[nearer]
        tight[_met_from_below(floor, cells[rows], corners[rows], low[nearer])] = True
        near = np.flatnonzero(np.abs(widest) < reach)
        cells, corners = cells[near], corners[near]
        found.append(cells)
        offsets.append(widest[near])
        waists = heights[cells, None] + floor.body.height / 2
        spans = (corners[..., 2] > waists).any(axis=1) & (corners[..., 2] < waists).any(axis=1)
        sheer.append(spans & (np.abs(ground_areas(corners)) < LEAST_RADIUS**2))
        yield done
    cells, nearest = np.concatenate(found), np.concatenate(offsets)
    blocked = np.bincount(cells[np.abs(nearest) < radius], minlength=len(floor)) > 0
    return Clearance(blocked, tight & ~blocked, cells, nearest, np.concatenate(sheer))


def obstructed(floor: WalkableFloor, geometry: Geometry, knees: Floats) -> Work[Bools]:
    """Whether `geometry` enters the body on each cell, between `knees` (n,) and its head."""
    blocked, radius, heads = np.zeros(len(floor), dtype=bool), _radius(floor), _heads(floor)
    for done, cells, corners in _nearby(floor, geometry, radius, knees, heads):
        blocked[cells[np.abs(_offsets(floor, cells, corners, knees, heads)) < radius]] = True
        yield done
    return blocked


def _met_from_below(floor: WalkableFloor, cells: Ints, corners: Floats, offsets: Flat) -> Ints:
    """Those of `cells` from which a body touches its triangle before it steps up."""
    widths = floor.body.legs_at(corners[..., 2].max(axis=1) - floor.centres[cells, 2])
    moves = offsets * (1 - widths / np.abs(offsets))
    places = floor.centres[cells] + np.column_stack([moves.real, moves.imag, 0 * cells])
    tops, bottoms = (places + UP * share * floor.body.step_height for share in (1.0, 0.25))
    return cells[~floor.geometry.solid_blockers.blocked(tops, bottoms)]


def _radius(floor: WalkableFloor) -> float:
    return max(floor.body.radius - TOUCH_SLACK, LEAST_RADIUS)


def _heads(floor: WalkableFloor) -> Floats:
    return floor.centres[:, 2] + floor.body.height - HEIGHT_SLACK


def _offsets(
    floor: WalkableFloor, cells: Ints, corners: Floats, lows: Floats, highs: Floats
) -> Flat:
    """From each cell to its triangle, between the cell's heights; inf if it is not between."""
    lows, highs, heights = lows[cells], highs[cells], corners[..., 2]
    plans = flat(corners) - flat(floor.centres[cells])[:, None]
    nearest = _nearest_to_origin(_between_levels(plans, heights, lows, highs))
    return np.where((heights.max(axis=1) >= lows) & (heights.min(axis=1) <= highs), nearest, np.inf)


def _nearby(
    floor: WalkableFloor, geometry: Geometry, radius: float, knees: Floats, heads: Floats
) -> Iterator[tuple[float, Ints, Floats]]:
    """Batches of the share done, cells, and a triangle (k, 3, 3) that may be within `radius`."""
    reach = radius / floor.grid.spacing
    lows, highs = geometry.boxes
    near = np.flatnonzero(
        (highs[:, 2] >= knees.min(initial=np.inf)) & (lows[:, 2] <= heads.max(initial=-np.inf))
    )
    # Each triangle is followed row by row of the grid, so a long slanting wall meets few cells.
    south_rows = _floored(np.ceil(floor.grid.coordinates(lows[near])[:, 1] - reach))
    row_counts = _floored(floor.grid.coordinates(highs[near])[:, 1] + reach) - south_rows + 1
    for batch in batches(row_counts + 1, BATCH // 10):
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
        for part in batches(counts, BATCH // 10):
            row, cells = ragged_ranges(starts[part], counts[part])
            face = faces[part][row]
            level = (highs[face, 2] >= knees[cells]) & (lows[face, 2] <= heads[cells])
            done = batch.start + (batch.stop - batch.start) * part.stop / len(counts)
            yield done / len(near), cells[level], geometry.triangles[face[level]]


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
    return _knees_over(floor, rest)


def _knees_over(floor: WalkableFloor, rest: Floats) -> Floats:
    body = floor.body
    knees: Floats = np.minimum(rest + body.step_height, floor.centres[:, 2] + 0.75 * body.height)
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


def _nearest_to_origin(outlines: Flat) -> Flat:
    """The point (n,) of each convex shape, given by its outline (corners, n)."""
    edges = np.roll(outlines, -1, axis=0) - outlines
    # Of each edge and the way to the origin: real is the dot product and imag the cross product.
    products = -outlines * edges.conj()
    squares = edges.real**2 + edges.imag**2
    shares = products.real.clip(0.0, squares) / np.where(squares > 0, squares, 1.0)
    points = outlines + shares * edges
    nearest = points[(points.real**2 + points.imag**2).argmin(axis=0), np.arange(points.shape[1])]
    turning = products.imag.sum(axis=0)
    # The outline of an upright wall has no area, and rounding alone would decide its inside.
    # Corners that are repeated may also differ by rounding.
    inside = (products.imag * np.sign(turning) >= -(LEAST_RADIUS**3)).all(axis=0)
    around = (np.abs(turning) > LEAST_RADIUS**2) & inside
    return np.where(around, 0.0, nearest)
