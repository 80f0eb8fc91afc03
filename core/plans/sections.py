"""The outlines of walls, cut at a height over the ground as on an architect's plan."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..numerics.arrays import UP, Bools, Floats, Points, flat
from ..world.geometry import Geometry

# The lie of the ground is kept in squares this wide, in metres, and this many past the last cell.
GROUND_SPACING, GROUND_REACH = 1.0, 4
MOST_GROUND_SQUARES = 500  # to a side
# Ends of a cut that are this close, in metres, are one corner.
WELD = 1e-3
MOST_FLOOR_SAMPLES = 500


def over_ground(points: Points, cells: Points, usual: float) -> Floats:
    """The height of `points` (..., 3) over the lie of a storey's `cells` (n, 3).

    That follows ramps and wide stairs, but not crates. Far from any cell it is at `usual`.
    """
    spacing = max(GROUND_SPACING, float(np.ptp(cells[:, :2], axis=0).max()) / MOST_GROUND_SQUARES)
    corner = cells[:, :2].min(axis=0) - (GROUND_REACH + 2) * spacing
    squares = ((cells[:, :2] - corner) / spacing).astype(np.intp)
    ground: Floats = np.full(squares.max(axis=0) + GROUND_REACH + 3, np.inf)
    np.minimum.at(ground, tuple(squares.T), cells[:, 2])

    def lowest_around(heights: Floats) -> Floats:
        padded = np.pad(heights, 1, constant_values=np.inf)
        lowest: Floats = sliding_window_view(padded, (3, 3)).min(axis=(2, 3))
        return lowest

    for _ in range(GROUND_REACH):
        ground = np.where(np.isinf(ground), lowest_around(ground), ground)
    # The highest of the lowest around levels whatever is under three squares wide.
    ground = np.where(np.isinf(ground), usual, -lowest_around(-lowest_around(ground)))
    places = ((points[..., :2] - corner) / spacing).clip(0, np.array(ground.shape) - 1)
    heights: Floats = points[..., 2] - ground[tuple(np.moveaxis(places.astype(np.intp), -1, 0))]
    return heights


def cuts(geometry: Geometry, levels: Floats) -> list[Floats]:
    """The lines (k, 2) along which `levels` (n, 3), given at each corner, pass through 0.

    A line keeps the solid on its left, and ends on its first point where it is closed.
    """
    chosen = np.flatnonzero((levels.min(axis=1) <= 0) & (levels.max(axis=1) > 0))
    corners = geometry.triangles[chosen]
    corners[..., 2] = levels[chosen]
    return chained(*_crossings(corners), geometry.pieces[chosen].tolist())


def section(geometry: Geometry, height: float) -> Points:
    """The segments (n, 2, 3) in which the level meets a level plane."""
    lows, highs = geometry.boxes
    corners = geometry.triangles[(lows[:, 2] <= height) & (highs[:, 2] > height)] - UP * height
    return np.insert(np.stack(_crossings(corners), axis=1), 2, height, axis=2)


def _crossings(corners: Floats) -> tuple[Floats, Floats]:
    """Where (n, 2) the line at height 0 enters and leaves each triangle that spans it."""
    following = np.roll(corners, -1, axis=1)
    above, next_above = corners[..., 2] > 0, following[..., 2] > 0

    def crossing(edges: Bools) -> Floats:
        start, end = corners[edges], following[edges]
        points: Floats = (start - start[:, 2:] / (end - start)[:, 2:] * (end - start))[:, :2]
        return points

    return crossing(above & ~next_above), crossing(~above & next_above)


def chained(starts: Floats, ends: Floats, pieces: list[int]) -> list[Floats]:
    def corners(points: Floats) -> list[tuple[int, ...]]:
        welded = np.rint(points / WELD).astype(np.int64).tolist()
        return [(piece, *corner) for piece, corner in zip(pieces, welded, strict=True)]

    leaving: dict[tuple[int, ...], list[int]] = {}
    for cut, corner in enumerate(corners(starts)):
        leaving.setdefault(corner, []).append(cut)
    arrivals, lines = corners(ends), []
    for first, waiting in leaving.items():
        while waiting:
            chain = [waiting.pop()]
            while arrivals[chain[-1]] != first and leaving.get(arrivals[chain[-1]]):
                chain.append(leaving[arrivals[chain[-1]]].pop())
            last = starts[chain[0]] if arrivals[chain[-1]] == first else ends[chain[-1]]
            lines.append(np.vstack([starts[chain], last]))
    return lines


def solids_among(lines: list[Floats], floor: Points) -> list[Floats]:
    """The closed `lines`, less those of a mesh that is a room: with `floor` (n, 3) inside it."""
    closed = [line for line in lines if (line[0] == line[-1]).all()]
    places = flat(floor[:: len(floor) // MOST_FLOOR_SAMPLES + 1])
    windings = np.zeros((len(closed), len(places)), dtype=np.intp)
    for row, line in zip(windings, closed, strict=True):
        corners, (west, south), (east, north) = flat(line), line.min(axis=0), line.max(axis=0)
        boxed = (west < places.real) & (places.real < east)
        boxed &= (south < places.imag) & (places.imag < north)
        spokes = corners - places[boxed, None]
        turned = np.angle(spokes[:, 1:] * spokes[:, :-1].conj()).sum(axis=1)
        row[boxed] = np.rint(turned / (2 * np.pi))
    # The two faces of a wall round a room cancel. Of what is left over, the innermost is the room.
    kept = np.ones(len(closed), dtype=bool)
    sizes = np.array([np.ptp(line, axis=0).prod() for line in closed])
    for around in windings.T:
        while total := around[kept].sum():
            kept[np.where(kept & (around * total > 0), sizes, np.inf).argmin()] = False
    return [line for line, is_solid in zip(closed, kept, strict=True) if is_solid]
