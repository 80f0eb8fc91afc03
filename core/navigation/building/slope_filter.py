"""Cells on hillsides that are too steep for the controller, though the floor under them is not."""

import math

import numpy as np

from ...movement.slope_filter import felt_height, on_slivers
from ...movement.trials import AT_ONCE
from ...numerics.arrays import Bools, Floats, Ints
from ...numerics.groups import chunks
from ...work import PAUSE, Work
from ...world.nearby import triangles_around
from ..floor import NO_CELL, WalkableFloor
from ..grid import BATCH, offsets_within

OVER_SQUARE = offsets_within(2) / 4  # in sides of a square, from edge to edge


def with_slivers(floor: WalkableFloor, squares: Ints, heights: Floats) -> Work[Bools]:
    """The cells (n,) with a sliver in their square. Steep ground is at `heights` in `squares`."""
    body, spacing, found = floor.body, floor.grid.spacing, np.zeros(len(floor), dtype=bool)
    reach, felt = body.radius + spacing / 2, felt_height(body)
    cells = yield from _between(floor, squares, heights, math.ceil(reach / spacing))
    for batch in chunks(len(cells), AT_ONCE):
        feet = floor.centres[cells[batch]]
        pairs = triangles_around(floor.ground.level, feet, reach, felt, felt)
        found[cells[batch]] = on_slivers(pairs, feet, body, OVER_SQUARE * spacing)
        yield PAUSE
    return found


def _between(floor: WalkableFloor, squares: Ints, heights: Floats, reach: int) -> Work[Ints]:
    """The cells that have one of those places above them and one below, within `reach` squares."""
    window = offsets_within(reach)
    felt, (above, below) = felt_height(floor.body), np.zeros((2, len(floor)), dtype=bool)
    for batch in chunks(len(squares), max(BATCH // len(window), 1)):
        cells = floor.under(squares[batch, None] + window, heights[batch, None] + felt)
        rises = np.where(cells == NO_CELL, np.inf, heights[batch, None] - floor.centres[cells, 2])
        above[cells[(rises > 0) & (rises <= felt)]] = below[cells[rises < 0]] = True
        yield PAUSE
    return np.flatnonzero(above & below)
