"""Which cells are one step apart: over stairs and ramps, but through no wall."""

import math

import numpy as np

from ...movement.trials import can_walk
from ...numerics.arrays import UP, Bools, Ints, Points
from ...numerics.groups import chunks
from ...numerics.tolerances import HEIGHT_SLACK
from ...work import PAUSE, Work
from ..floor import NO_CELL, WalkableFloor
from ..grid import BATCH, DIRECTIONS

# A climb of more than one step between two cells is felt for treads at this many places.
TREAD_PROBES = 5


def link(floor: WalkableFloor) -> Work[None]:
    """Fills in the neighbours that differ in height by a step, or by stairs or a ramp."""
    body, heights = floor.body, floor.centres[:, 2]
    step = body.step_height + HEIGHT_SLACK
    for direction, offset in enumerate(DIRECTIONS[:4]):
        run = floor.grid.spacing * math.hypot(*offset)
        most = step + run * math.tan(min(body.max_slope, math.radians(80)))
        others = floor.under(floor.squares + offset, heights + most)
        rises = np.abs(heights[others] - heights)
        linked = (others != NO_CELL) & (rises <= most)
        climbs = np.flatnonzero(linked & (rises > step))
        for batch in chunks(len(climbs), BATCH // 200):
            cells = climbs[batch]
            ends = floor.centres[cells], floor.centres[others[cells]]
            linked[cells] = _has_treads(floor, *ends, step)
            yield PAUSE
        cells = np.flatnonzero(linked)
        floor.neighbours[others[cells], direction + 4] = cells
        # Two cells of one square can claim the same neighbour; only one is its way back.
        cells = cells[floor.neighbours[others[cells], direction + 4] == cells]
        floor.neighbours[cells, direction] = others[cells]
        yield PAUSE


def _has_treads(floor: WalkableFloor, starts: Points, ends: Points, step: float) -> Bools:
    """Whether the floor from each start to its end rises by no more than a step at a time."""
    shares = np.linspace(0.0, 1.0, TREAD_PROBES + 2)[:, None, None]
    line = starts + shares * (ends - starts)
    reach = (np.abs(ends - starts)[:, 2:] + step) * UP
    tops, bottoms = line[1:-1] + reach / 2, line[1:-1] - reach
    hits = floor.geometry.solid_blockers.first_hit(tops.reshape(-1, 3), bottoms.reshape(-1, 3))
    fractions = np.minimum(hits.fractions, 2.0).reshape(TREAD_PROBES, -1)
    heights = line[..., 2]
    heights[1:-1] = tops[..., 2] + fractions * (bottoms - tops)[..., 2]
    # A steep face is no tread, so it counts as the one before it.
    steep = np.abs(hits.normals[:, 2]).reshape(TREAD_PROBES, -1) < math.cos(floor.body.max_slope)
    for probe, skipped in enumerate(steep & (fractions <= 1), start=1):
        heights[probe, skipped] = heights[probe - 1, skipped]
    treads: Bools = (np.abs(np.diff(heights, axis=0)) <= step).all(axis=0)
    return treads


def cut_at_ledges(floor: WalkableFloor) -> Ints:
    """Removes the diagonal steps that cut a corner through the air.

    Returns them (k, 4): each one's cell, direction and other cell, and 1 if it was the only way.
    """
    neighbours, removed = floor.neighbours, []
    # A diagonal stays only if both pairs of straight steps lead to the same cell.
    for direction in (1, 3):
        others, ways = neighbours[:, direction].copy(), np.zeros(len(floor), dtype=np.intp)
        for first, second in ((direction - 1, direction + 1), (direction + 1, direction - 1)):
            corners = neighbours[:, first]
            ways += (corners != NO_CELL) & (neighbours[corners, second] == others)
        cut = np.flatnonzero((ways < 2) & (others != NO_CELL))
        removed.append(np.column_stack([cut, 0 * cut + direction, others[cut], ways[cut] == 0]))
        _unlink(floor, cut, direction)
    return np.concatenate(removed)


def restore(floor: WalkableFloor, steps: Ints) -> None:
    """Puts back some of what `cut_at_ledges` removed."""
    cells, directions, others, _ = steps.T
    floor.neighbours[cells, directions], floor.neighbours[others, directions + 4] = others, cells


def cut_at_thin_walls(floor: WalkableFloor) -> Work[None]:
    """Removes the steps that pass through something which touches the body at neither end."""
    body, blockers = floor.body, floor.geometry.solid_blockers
    for direction, offset in enumerate(DIRECTIONS[:4]):
        if floor.grid.spacing * math.hypot(*offset) < 2 * body.radius - HEIGHT_SLACK:
            continue
        others = floor.neighbours[:, direction]
        linked = np.flatnonzero(others != NO_CELL)
        for batch in chunks(len(linked), BATCH // 40):
            cells = linked[batch]
            for height in body.feeler_heights:
                ends = floor.centres[cells], floor.centres[others[cells]]
                cut = blockers.blocked(ends[0] + height * UP, ends[1] + height * UP)
                _unlink(floor, cells[cut], direction)
                cells = cells[~cut]
            yield PAUSE


def cut_where_stuck(floor: WalkableFloor) -> Work[None]:
    """Keeps only those steps of the cramped cells that the controller takes both ways."""
    others, cramped = floor.neighbours[:, :4], floor.cramped
    cells, directions = np.nonzero((others != NO_CELL) & (cramped[:, None] | cramped[others]))
    ends = floor.centres[cells], floor.centres[others[cells, directions]]
    tries = can_walk(floor.ground, np.concatenate(ends), np.concatenate(ends[::-1]))
    stuck = ~(yield from tries).reshape(2, -1).all(axis=0)
    _unlink(floor, cells[stuck], directions[stuck])


def _unlink(floor: WalkableFloor, cells: Ints, direction: Ints | int) -> None:
    """Removes the step from each of `cells` in one of the first four directions, and back."""
    floor.neighbours[floor.neighbours[cells, direction], direction + 4] = NO_CELL
    floor.neighbours[cells, direction] = NO_CELL
