"""The triangles beside the bodies on many cells, and how far off each is as seen from above."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...numerics.arrays import Bools, Flat, Floats, Ints, flat, ragged_ranges
from ...numerics.groups import batches
from ...world.geometry import Geometry
from ..floor import WalkableFloor
from ..grid import BATCH, MAX_INDEX, sort_keys

LEAST_RADIUS = 1e-3  # a body of radius 0 still cannot stand in the plane of a wall
NARROW = 4  # cells; the bounds of a narrower triangle hold few cells that it is far from


@dataclass(frozen=True, eq=False)
class Beside:
    """k pairs of a cell and a triangle."""

    cells: Ints
    faces: Ints
    centres: Flat
    least: Floats  # the distance to the triangle's bounds

    def __getitem__(self, chosen: Bools | Ints) -> "Beside":
        return Beside(*(column[chosen] for column in vars(self).values()))


@dataclass(frozen=True, eq=False)
class BodySpaces:
    """What there is of `geometry` over each of n cells, from `lows` (n,) to `highs` (n,)."""

    floor: WalkableFloor
    geometry: Geometry
    lows: Floats
    highs: Floats

    def within(self, radius: float, cells: Ints) -> Iterator[Beside]:
        """Batches of the pairs of ascending `cells` that may be so near."""
        if not len(cells):
            return
        floor, (lows, highs) = self.floor, self.geometry.boxes
        keys, centres = floor.keys[cells], flat(floor.centres[cells])
        bottoms, tops, reach = self.lows[cells], self.highs[cells], radius / floor.grid.spacing
        near = np.flatnonzero((highs[:, 2] >= bottoms.min()) & (lows[:, 2] <= tops.max()))
        south_rows = _floored(np.ceil(floor.grid.coordinates(lows[near])[:, 1] - reach))
        row_counts = _floored(floor.grid.coordinates(highs[near])[:, 1] + reach) - south_rows + 1
        for batch in batches(row_counts + 1, BATCH // 5):
            faces, rows = ragged_ranges(south_rows[batch], row_counts[batch])
            faces = near[batch][faces]
            west, east = self._columns(faces, rows, reach)
            starts = np.searchsorted(keys, sort_keys(west, rows, -np.inf))
            counts = np.searchsorted(keys, sort_keys(east + 1, rows, -np.inf)) - starts
            for part in batches(counts, BATCH // 5):
                row, found = ragged_ranges(starts[part], counts[part])
                face, centre = faces[part][row], centres[found]
                low, high = lows.take(face, axis=0).T, highs.take(face, axis=0).T
                x = np.maximum(np.maximum(low[0] - centre.real, centre.real - high[0]), 0.0)
                y = np.maximum(np.maximum(low[1] - centre.imag, centre.imag - high[1]), 0.0)
                least = np.sqrt(x * x + y * y)
                kept = (least < radius) & (high[2] >= bottoms[found]) & (low[2] <= tops[found])
                pairs = Beside(cells[found], face, centre, least)
                yield pairs[np.flatnonzero(kept)]

    def corners(self, pairs: Beside) -> tuple[Flat, Floats]:
        """Of each triangle: the way (3, k) to them from its cell, and their heights (3, k)."""
        x, y, z = self.geometry.triangles.take(pairs.faces, axis=0).T
        return np.ascontiguousarray(x + 1j * y) - pairs.centres, np.ascontiguousarray(z)

    def offsets(self, pairs: Beside) -> Flat:
        """From each cell to its triangle, between the cell's heights; inf if it is not between."""
        (plans, heights), found = self.corners(pairs), np.full(len(pairs.cells), np.inf, complex)
        lows, highs = self.lows[pairs.cells], self.highs[pairs.cells]
        bottoms, tops = heights.min(axis=0), heights.max(axis=0)
        whole = (bottoms >= lows) & (tops <= highs)
        found[whole] = _nearest_to_origin(plans[:, whole])
        cut = np.flatnonzero(~whole & (tops >= lows) & (bottoms <= highs))
        outlines = _between_levels(plans[:, cut], heights[:, cut], lows[cut], highs[cut])
        found[cut] = _nearest_to_origin(outlines)
        return found

    def _columns(self, faces: Ints, rows: Ints, reach: float) -> tuple[Ints, Ints]:
        """The first and the last square of each row that may be within `reach` of its face."""
        grid = self.floor.grid
        west, east = (grid.coordinates(side[faces, :1])[:, 0] for side in self.geometry.boxes)
        # Cut by y instead of by height, a long slanting wall gives its extent in x near each row.
        wide = np.flatnonzero(east - west > NARROW)
        x, y = grid.coordinates(self.geometry.triangles[faces[wide]]).T
        spans = _between_levels(x + 0j, y, rows[wide] - reach, rows[wide] + reach).real
        west[wide], east[wide] = spans.min(axis=0), spans.max(axis=0)
        return _floored(np.ceil(west - reach)), _floored(east + reach)


def _floored(values: Floats) -> Ints:
    return np.floor(values.clip(-MAX_INDEX, MAX_INDEX)).astype(np.int64)


def _between_levels(places: Flat, levels: Floats, low: Floats, high: Floats) -> Flat:
    """Outlines (5, n) of the part of n triangles, `places` (3, n), between two `levels`."""
    corners, heights = list(places), list(levels)
    for a, b in ((0, 1), (1, 2), (0, 1)):  # sorts them upwards
        swap = heights[a] > heights[b]
        for side in (corners, heights):
            side[a], side[b] = np.where(swap, side[b], side[a]), np.where(swap, side[a], side[b])

    def along(start: int, end: int, level: Floats, if_level: float) -> Flat:
        rise = heights[end] - heights[start]
        climbed = np.minimum(np.maximum(level - heights[start], 0.0), rise)
        share = np.divide(climbed, rise, out=np.full(len(rise), if_level), where=rise > 0)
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
