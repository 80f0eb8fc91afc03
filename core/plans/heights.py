"""Where a storey's floor changes height: its stairs and ramps, its drops, and the floor below."""

from dataclasses import dataclass

import numpy as np

from ..movement.body import Body
from ..numerics.arrays import UP, Bools, Floats, Ints, Points, length, ragged_ranges, unit
from ..numerics.triangles import steeper_than
from ..world.geometry import Geometry
from .floor_fills import borders_of
from .sections import over_ground

# In metres.
PIECE = 0.5  # of an edge, which is judged as one
BESIDE = 0.04  # from an edge, where its two sides are measured
LEAST_RISE = 0.04
INLAND = 1.0  # from an edge, where a crate is told from a terrace
DEEPEST = 1000.0
MOST_PIECES, MOST_SQUARES = 100_000, 200  # the latter to a side
OFF_ROUND = 0.137  # of a square, so that none has its centre in the face of a blockout
LEAST_RAMP = np.radians(10)


@dataclass(frozen=True, eq=False)
class Edges:
    """Short pieces of the floor's rim, those in the middle of long edges first."""

    ends: Points  # (n, 2, 3)
    outwards: Points  # (n, 3), level and of length 1, towards the lower side
    depths: Floats  # (n,)

    def __getitem__(self, chosen: Bools | list[int]) -> "Edges":
        return Edges(self.ends[chosen], self.outwards[chosen], self.depths[chosen])

    @property
    def middles(self) -> Points:
        middles: Points = self.ends.mean(axis=1)
        return middles


@dataclass(frozen=True, eq=False)
class Relief:
    geometry: Geometry
    body: Body
    cells: Points  # (n, 3), of one storey
    cell_size: float
    height: float

    def steps_and_drops(self) -> tuple[Edges, Edges]:
        """The edges that can be walked down, and those that are too high for that."""
        edges = self._edges()
        is_step = edges.depths <= self.body.step_height
        inland = over_ground(edges.middles - edges.outwards * INLAND, self.cells, self.height)
        # What stands on the floor is drawn as an obstacle.
        return edges[is_step], edges[~is_step & (inland <= self.body.step_height)]

    def ramps(self, spacing: float) -> tuple[Points, Points]:
        """Places (k, 3) on sloping floor, about `spacing` apart, and the way up at each."""
        squares = _keys((self.cells - self.cells[0]) * (1, 1, 0) // (spacing / 3))
        places = self.cells[np.unique(squares, return_index=True)[1]]
        lift = UP * self.body.step_height
        hits = self.geometry.solid_blockers.first_hit(places + lift, places - lift)
        tilts = np.arccos(hits.normals[:, 2].clip(0.0, 1.0))
        sloping = (tilts > LEAST_RAMP) & (tilts <= self.body.max_slope)
        return places[sloping], unit(-hits.normals[sloping] * (1, 1, 0))

    def floor_below(self, low: Floats, high: Floats, under: float) -> tuple[Points, float]:
        """The squares (k, 3) from `low` to `high` (2,) in which one looks down from the storey on
        floor that is lower than `under`, and their size."""
        size = max(self.cell_size, float((high - low).max()) / MOST_SQUARES)
        low = low - OFF_ROUND * size
        grid = np.meshgrid(*(np.arange(a, b + size, size) for a, b in zip(low, high, strict=True)))
        points = np.column_stack([*(axis.ravel() for axis in grid), np.zeros(grid[0].size)])
        points[:, 2] = -over_ground(points, self.cells, self.height)
        waists = (points + UP * self.body.height / 2).reshape(*grid[0].shape, 3)
        east, north = (
            ~self.geometry.solid_blockers.blocked(a.reshape(-1, 3), b.reshape(-1, 3)).reshape(
                a.shape[:2]
            )
            for a, b in ((waists[:, :-1], waists[:, 1:]), (waists[:-1], waists[1:]))
        )
        points[:, 2] -= self._depths(points)
        floored = np.isfinite(points[:, 2]).reshape(grid[0].shape)
        seeds = np.zeros_like(floored)
        seeds[tuple(np.rint((self.cells[:, :2] - low) / size).astype(np.intp).T[::-1])] = True
        east, north = east & floored[:, 1:] & floored[:, :-1], north & floored[1:] & floored[:-1]
        in_view = _flooded(seeds, east, north) & floored
        return points[in_view.ravel() & (points[:, 2] <= under)], size

    def _edges(self) -> Edges:
        flat = ~steeper_than(self.geometry.triangles, self.body.max_slope)
        lows, highs = self.geometry.boxes
        reach = self.body.radius + 2 * self.cell_size
        near = (highs >= self.cells.min(axis=0) - reach) & (lows <= self.cells.max(axis=0) + reach)
        ends = _in_pieces(borders_of(self.geometry.triangles[flat & near.all(axis=1)]))
        ends = ends[self._is_by_cells(ends.mean(axis=1), reach)]
        across = unit(np.cross(ends[:, 1] - ends[:, 0], UP))
        ends, outwards = ends.repeat(2, axis=0), np.stack([across, -across], 1).reshape(-1, 3)
        middles, knee = ends.mean(axis=1), UP * self.body.step_height
        inside, outside = (middles + outwards * BESIDE * side for side in (-1, 1))
        depths = self._depths(outside)
        is_rim = np.abs(self._depths(inside)) <= BESIDE * np.tan(self.body.max_slope) + 1e-3
        is_rim &= np.isfinite(depths) & (depths - self._depths(inside, missing=0.0) > LEAST_RISE)
        # Not a rim against a wall, a skirting board, or a crack between boards.
        beyond, behind = (middles + outwards * self.body.radius * far for far in (0.5, -1.5))
        blocked, waist = self.geometry.solid_blockers.blocked, UP * self.body.height / 2
        is_rim &= ~blocked(inside + knee, beyond + knee) & ~blocked(inside + waist, behind + waist)
        is_rim &= self._depths(beyond) > LEAST_RISE
        return Edges(ends, outwards, depths)[is_rim]

    def _depths(self, points: Points, missing: float = np.inf) -> Floats:
        """How far under each point (n, 3) the first surface is, from a step above it."""
        step = self.body.step_height
        hits = self.geometry.solid_blockers.first_hit(points + UP * step, points - UP * DEEPEST)
        return np.where(hits.found, hits.fractions * (DEEPEST + step) - step, missing)

    def _is_by_cells(self, points: Points, reach: float) -> Bools:
        """Whether a cell is in or next to each point's box, `reach` wide and a step tall."""
        box = np.array([reach, reach, max(self.body.step_height, LEAST_RISE)])
        around = np.mgrid[-1:2, -1:2, -1:2].reshape(3, -1).T
        origin = self.cells[0]
        held = np.unique(_keys((self.cells - origin) // box))[:, None] + _keys(around)
        return np.isin(_keys((points - origin) // box), held)


def _keys(boxes: Floats | Ints) -> Ints:
    """One number for each row of three small whole numbers. Keys add as their rows do."""
    keys: Ints = boxes.astype(np.int64) @ np.array([1 << 42, 1 << 21, 1], dtype=np.int64)
    return keys


def spread_out(points: Points, spacing: float) -> list[int]:
    """Some of `points` (n, 3), the earlier first, of which no two are nearer than `spacing`."""
    left, chosen = np.arange(len(points)), []
    while len(left):
        chosen.append(int(left[0]))
        left = left[length(points[left, :2] - points[left[0], :2]) >= spacing]
    return chosen


def _in_pieces(edges: Points) -> Points:
    spans = edges[:, 1] - edges[:, 0]
    lengths = length(spans[:, :2])
    counts = np.ceil(lengths / max(PIECE, float(lengths.sum()) / MOST_PIECES)).astype(np.intp)
    rows, places = ragged_ranges(np.zeros_like(counts), counts)
    shares = (places[:, None] + np.arange(2)) / counts[rows, None]
    pieces: Points = edges[rows, :1] + shares[..., None] * spans[rows, None]
    from_ends = (0.5 - np.abs(shares.mean(axis=1) - 0.5)) * lengths[rows]
    return pieces.take(np.argsort(-from_ends, kind="stable"), axis=0)


def _flooded(seeds: Bools, east: Bools, north: Bools) -> Bools:
    """The squares (y, x) joined to `seeds`, given which are open to the next along each axis."""
    reached, count = seeds.copy(), 0
    while count < (count := int(reached.sum())):
        for squares, joined in ((reached, east), (reached.T, north.T)):
            squares[:, 1:] |= squares[:, :-1] & joined
            squares[:, :-1] |= squares[:, 1:] & joined
    return reached
