"""Which cells are one step apart: over stairs, ramps and cracks, but through no wall."""

import math
from dataclasses import fields, replace

import numpy as np

from ..numerics.arrays import UP, Bools, Floats, Ints, Points
from ..numerics.groups import chunks
from ..work import Work
from ..world.geometry import Geometry
from .floor import NO_CELL, WalkableFloor
from .grid import BATCH, DIRECTIONS, KEY_HEIGHT, sort_keys
from .heightfield import HEIGHT_SLACK, Heightfield

# A climb of more than one step between two cells is felt for treads at this many places.
TREAD_PROBES = 5
# The cells on each side of a stair's bevel can be two treads apart: a little over one step.
BEVEL_STEPS = 1.25
# A gap between two floors is walked over where one of them is this near to the cell, in metres.
CRACK = 0.05


def over_cracks(floor: WalkableFloor, holds: Heightfield) -> Heightfield:
    """`holds`, which are the cells of `floor`, and those that fell down a narrow gap."""
    step, heights = floor.body.step_height + HEIGHT_SLACK, holds.heights

    def found(offset: Ints) -> Bools:
        cells = floor.under(holds.squares + offset, heights + step)
        near: Bools = (cells != NO_CELL) & (heights[cells] >= heights - step)
        return near

    sources, squares = [np.arange(len(floor))], [holds.squares]
    for offset in DIRECTIONS[[0, 2]]:
        cells = np.flatnonzero(~found(offset) & found(2 * offset) & ~holds.steep)
        gaps = floor.grid.centres(holds.squares[cells] + offset, heights[cells])
        narrow = np.zeros(len(cells), dtype=bool)
        for side in (-CRACK, CRACK):
            rims = gaps + side * np.append(offset, 0)
            narrow |= floor.geometry.solid_blockers.blocked(rims + step * UP, rims - step * UP)
        sources.append(cells[narrow])
        squares.append(holds.squares[cells[narrow]] + offset)
    rows, places = np.concatenate(sources), np.concatenate(squares)
    keys = sort_keys(places[:, 0], places[:, 1], heights[rows])
    order = keys.argsort(kind="stable")
    # A slanting crack is found along both axes.
    added = order >= len(floor)
    twice = added[:-1] & added[1:] & (np.diff(keys[order]) * KEY_HEIGHT <= 2 * step)
    order = order[np.append(True, ~twice)]
    copied = Heightfield(*(getattr(holds, column.name)[rows[order]] for column in fields(holds)))
    return replace(copied, squares=places[order])


def link(floor: WalkableFloor, steep: Bools) -> Work[None]:
    """Fills in the neighbours that differ in height by a step, or by stairs or a ramp."""
    body, heights = floor.body, floor.centres[:, 2]
    step = body.step_height + HEIGHT_SLACK
    for direction, offset in enumerate(DIRECTIONS[:4]):
        run = floor.grid.spacing * math.hypot(*offset)
        most = step + run * math.tan(min(body.max_slope, math.radians(80)))
        others = floor.under(floor.squares + offset, heights + most)
        rises = np.abs(heights[others] - heights)
        linked = (others != NO_CELL) & (rises <= most) & ~(steep & steep[others])
        climbs = np.flatnonzero(linked & (rises > step))
        for batch in chunks(len(climbs), BATCH // 10):
            cells = climbs[batch]
            ends = floor.centres[cells], floor.centres[others[cells]]
            linked[cells] = _has_treads(floor.geometry, *ends, step)
            yield direction / 4
        cells = np.flatnonzero(linked)
        floor.neighbours[others[cells], direction + 4] = cells
        # Two cells of one square can claim the same neighbour; only one is its way back.
        cells = cells[floor.neighbours[others[cells], direction + 4] == cells]
        floor.neighbours[cells, direction] = others[cells]
        yield (direction + 1) / 4


def _has_treads(geometry: Geometry, starts: Points, ends: Points, step: float) -> Bools:
    """Whether the floor from each start to its end rises by no more than a step at a time."""
    shares = np.linspace(0.0, 1.0, TREAD_PROBES + 2)[:, None, None]
    line = starts + shares * (ends - starts)
    reach = (np.abs(ends - starts)[:, 2:] + step) * UP
    tops, bottoms = line[1:-1] + reach / 2, line[1:-1] - reach
    hits = geometry.solid_blockers.first_hit(tops.reshape(-1, 3), bottoms.reshape(-1, 3))
    fractions = np.minimum(hits.fractions, 2.0).reshape(TREAD_PROBES, -1)
    heights = line[..., 2]
    heights[1:-1] = tops[..., 2] + fractions * (bottoms - tops)[..., 2]
    treads: Bools = (np.abs(np.diff(heights, axis=0)) <= step).all(axis=0)
    return treads


def bevels(floor: WalkableFloor, steep: Bools) -> Bools:
    """The steep cells that are only the edge of a step, with good floor on both sides."""
    around = floor.neighbours[steep]
    good, heights = np.append(~steep, False)[around], floor.centres[around, 2]
    rise = heights.max(axis=1, where=good, initial=-np.inf)
    rise -= heights.min(axis=1, where=good, initial=np.inf)
    edges = steep.copy()
    edges[steep] = (good[:, :4] & good[:, 4:]).any(axis=1) & (
        rise <= BEVEL_STEPS * floor.body.step_height
    )
    return edges


def cut_at_ledges(floor: WalkableFloor) -> None:
    """Removes the diagonal steps that cut a corner through the air."""
    neighbours = floor.neighbours
    # A diagonal stays only if both pairs of straight steps lead to the same cell.
    for direction in (1, 3):
        others = neighbours[:, direction]
        cut = np.zeros(len(floor), dtype=bool)
        for first, second in ((direction - 1, direction + 1), (direction + 1, direction - 1)):
            corners = neighbours[:, first]
            cut |= (corners == NO_CELL) | (neighbours[corners, second] != others)
        _unlink(floor, np.flatnonzero(cut & (others != NO_CELL)), direction)


def cut_at_walls(floor: WalkableFloor, knees: Floats) -> Work[None]:
    """Removes the steps that pass through something which touches the body at neither end."""
    body, blockers = floor.body, floor.geometry.solid_blockers
    lowest = body.step_height + 2 * HEIGHT_SLACK
    raised = knees > floor.centres[:, 2] + lowest + HEIGHT_SLACK
    for direction, offset in enumerate(DIRECTIONS[:4]):
        others = floor.neighbours[:, direction]
        gap = floor.grid.spacing * math.hypot(*offset) >= 2 * body.radius - HEIGHT_SLACK
        uneven = raised | raised[others]
        doubtful = np.flatnonzero((others != NO_CELL) & (gap | uneven))
        for batch in chunks(len(doubtful), BATCH // 10):
            cells = doubtful[batch]
            for height in np.linspace(lowest, max(0.95 * body.height, lowest), 4 if gap else 1):
                ends = floor.centres[cells], floor.centres[others[cells]]
                cut = blockers.blocked(ends[0] + height * UP, ends[1] + height * UP)
                _unlink(floor, cells[cut], direction)
                cells = cells[~cut]
            yield (direction + batch.start / len(doubtful)) / 4


def _unlink(floor: WalkableFloor, cells: Ints, direction: int) -> None:
    """Removes the step from each of `cells` in one of the first four directions, and back."""
    floor.neighbours[floor.neighbours[cells, direction], direction + 4] = NO_CELL
    floor.neighbours[cells, direction] = NO_CELL
