"""Floor that the cells' centres miss: the gaps between boards, and planks narrower than a cell."""

from dataclasses import dataclass

import numpy as np

from ...movement.footing import OVER_GAP, WIDEST_GAP
from ...numerics.arrays import Bools, Floats, Ints, Points, length, ragged_ranges, unit
from ...numerics.groups import batches, chunks, greatest_of_each, run_starts
from ...numerics.tolerances import HEIGHT_SLACK
from ...numerics.triangles import ground_areas, steeper_than
from ...work import PAUSE, Work
from ..floor import NO_CELL, WalkableFloor
from ..grid import BATCH, DIRECTIONS, KEY_HEIGHT, KEY_RANGE, keys_of

SAMPLES = 3  # along a rim, to a cell
AXES = DIRECTIONS[::2]
# No two corners of a level, however regular, mix to the same number with these.
MIX = np.array([1.0, np.e, np.pi]), np.sqrt(2) * np.pi


@dataclass(frozen=True, eq=False)
class Rims:
    """k points along the open edges of the floors."""

    points: Points
    inwards: Floats  # (k, 2)
    insides: Points  # a cell's width in from each, and from the ends of its edge
    upward: Bools  # its face looks up

    @classmethod
    def of(cls, floor: WalkableFloor, window: Ints) -> Work["Rims"]:
        """Those from the first square (i, j) of the `window` (2, 2) to its last."""
        triangles, spacing = floor.geometry.triangles, floor.grid.spacing
        areas = ground_areas(triangles)
        chosen = np.flatnonzero((areas != 0) & ~steeper_than(triangles, floor.body.max_slope))
        yield PAUSE
        starts = triangles[chosen].reshape(-1, 3)
        ends = triangles[chosen][:, [1, 2, 0]].reshape(-1, 3)
        signs = np.sign(areas[chosen]).repeat(3)
        first, second = (points * MIX[0] for points in (starts, ends))
        first, second = first.sum(axis=1), second.sum(axis=1)
        # An edge is shared where a floor that faces the same way has it the other way round.
        rim = ~np.isin(signs * (first + MIX[1] * second), signs * (second + MIX[1] * first))
        starts, edges, signs = starts[rim], (ends - starts)[rim], signs[rim]
        lengths = length(edges[:, :2])
        inwards = unit(edges[:, 1::-1]) * (-1, 1) * signs[:, None]
        counts = np.ceil(lengths / spacing * SAMPLES).astype(np.int64)
        rows, along = [np.zeros(0, np.intp)], [np.zeros(0)]
        for batch in batches(counts, BATCH):
            yield PAUSE
            edge, number = ragged_ranges(np.zeros_like(counts[batch]), counts[batch])
            edge += batch.start
            shares = (number + 0.5) / counts[edge]
            squares = floor.grid.squares(starts[edge] + shares[:, None] * edges[edge])
            inside = ((squares >= window[0]) & (squares <= window[1])).all(axis=1)
            rows.append(edge[inside])
            along.append(shares[inside])
        edge, shares = np.concatenate(rows), np.concatenate(along)
        margins = np.minimum(spacing / lengths[edge], 0.5)
        insides = starts[edge] + shares.clip(margins, 1 - margins)[:, None] * edges[edge]
        insides[:, :2] += inwards[edge] * spacing
        points = starts[edge] + shares[:, None] * edges[edge]
        return cls(points, inwards[edge], insides, signs[edge] > 0)


def missed_floor(floor: WalkableFloor, rims: Rims) -> Work[Points]:
    """Where (m, 3) a body stands in the squares that a rim runs through, and that lack a cell."""
    grid, step = floor.grid, floor.body.step_height + HEIGHT_SLACK
    squares, heights = grid.squares(rims.points), rims.points[:, 2]
    rows = np.flatnonzero(floor.level_with(squares, heights) == NO_CELL)
    yield PAUSE
    on_planks = rows[rims.upward[rows]]
    insides = rims.insides[on_planks]
    on_planks = on_planks[floor.level_with(grid.squares(insides), insides[:, 2]) == NO_CELL]
    yield PAUSE
    planks = _one_to_a_place(floor, rims.points[on_planks])
    yield PAUSE

    bare = _one_to_a_place(floor, grid.centres(squares[rows], heights[rows]))
    yield PAUSE
    around, heights = grid.squares(bare)[:, None] + AXES, bare[:, 2:]
    cells = floor.level_with(around, heights) != NO_CELL
    keys = keys_of(grid.squares(bare), bare[:, 2])
    low, high = (keys_of(around, heights + off) for off in (-step, step))
    bordered = cells | (keys.searchsorted(high, side="right") > keys.searchsorted(low))
    gaps = bare[(cells[:, :2] & cells[:, 2:]).any(axis=1) | bordered.all(axis=1)]
    found = [planks[:0]]
    for batch in chunks(len(gaps), BATCH // 200):
        yield PAUSE
        footing = floor.ground.footing(gaps[batch])
        found.append(footing.places[footing.kinds >= OVER_GAP])
    yield PAUSE
    places = _one_to_a_place(floor, np.concatenate([*found, planks]))
    return np.asarray(places[floor.level_with(grid.squares(places), places[:, 2]) == NO_CELL])


def beside_cracks(floor: WalkableFloor, rims: Rims) -> Bools:
    """The cells (n,) from which a step may cross a gap that is too wide for so thin a body."""
    beside = np.zeros(len(floor), dtype=bool)
    if WIDEST_GAP * floor.body.radius < floor.grid.spacing:
        cells = floor.level_with(floor.grid.squares(rims.points), rims.points[:, 2])
        facing = np.zeros((len(floor) + 1, len(AXES)), dtype=bool)  # the last row is NO_CELL's
        rows, axes = np.nonzero((rims.inwards @ AXES.T > 0.3) & (cells != NO_CELL)[:, None])
        facing[cells[rows], axes] = True
        for axis in range(len(AXES)):
            beyond = facing[:-1, axis] | facing[floor.neighbours[:, 2 * axis], axis]
            beside |= facing[:-1, axis - 2] & beyond
    return beside


def _one_to_a_place(floor: WalkableFloor, points: Points) -> Points:
    """Of the `points` that share a square and a storey, the one nearest to its centre."""
    squares = floor.grid.squares(points)
    keys = keys_of(squares, points[:, 2])
    order = keys.argsort(kind="stable")
    points, keys = points[order], keys[order]
    fresh = run_starts(keys // KEY_RANGE)
    fresh[1:] |= np.diff(keys) * KEY_HEIGHT > floor.body.step_height
    offsets = length(floor.grid.coordinates(points) - squares[order])
    # The slight lean decides ties, which must not hang on the order of the triangles.
    lean = 1e-6 * (points[:, 0] + np.e * points[:, 1])
    return points[greatest_of_each(np.cumsum(fresh), points[:, 2] - 100 * offsets + lean)]
