"""Pairs of cells that face each other, from one part of the floor to another, in plain sight."""

import math

import numpy as np

from ...numerics.arrays import Bools, Floats, Ints, Points, length
from ...numerics.groups import chunks
from ...work import PAUSE, Work
from ..floor import NO_CELL, WalkableFloor
from ..grid import BATCH, KEY_RANGE, offsets_within

BEARINGS = np.exp(2j * np.pi * np.arange(16) / 16)
MOST_SQUARES = 64  # looked at along one bearing
RUN_ON = 1.0  # metres for which a cell's slope is taken to go on past it


def facing_pairs(
    floor: WalkableFloor, here: Bools, there: Bools, metres: float, up: float, down: float
) -> Work[tuple[Ints, Ints]]:
    """Cells of `here` (n,), and of `there` (n,) within `metres`, `up` above or `down` below.

    On a slope, they may differ by their `climbs` more.
    """
    ones, others = yield from _seen_from_rims(floor, here, there, metres, up, down)
    back = yield from _seen_from_rims(floor, there, here, metres, down, up)
    pairs = np.append(ones, back[1]).astype(np.int64) * len(floor) + np.append(others, back[0])
    sources, targets = np.divmod(np.unique(pairs), len(floor))
    return sources, targets


def climbs(floor: WalkableFloor, cells: Ints) -> Floats:
    """The height (m,) that a body may gain or lose by walking on from each of `cells`."""
    return RUN_ON * length(floor.slopes[cells])


def open_between(floor: WalkableFloor, starts: Points, ends: Points, levels: Floats) -> Work[Bools]:
    """Whether the way is open up from each start to its level, across, and down to its end."""
    clear, blockers = np.zeros(len(starts), dtype=bool), floor.geometry.solid_blockers
    for batch in chunks(len(starts), BATCH // 100):
        corners = np.stack([starts[batch], starts[batch], ends[batch], ends[batch]])
        corners[1:3, :, 2] = levels[batch]
        corners[[0, 3], :, 2] += floor.body.step_height / 2
        rows = np.flatnonzero(~blockers.blocked(corners[1], corners[2]))
        hit = blockers.blocked(
            *(corners[legs][:, rows].reshape(-1, 3) for legs in ([0, 3], [1, 2]))
        )
        clear[batch.start + rows] = ~hit.reshape(2, -1).any(axis=0)
        yield PAUSE
    return clear


def _seen_from_rims(
    floor: WalkableFloor, here: Bools, there: Bools, metres: float, up: float, down: float
) -> Work[tuple[Ints, Ints]]:
    """From the rims of `here`, the first cell of `there` along each outward bearing."""
    count, heights = math.ceil(metres / floor.grid.spacing), floor.centres[:, 2]
    rims = np.flatnonzero(here)
    rims = rims[(floor.neighbours[rims] == NO_CELL).any(axis=1)]
    rims = rims[_near(floor.squares[rims], floor.squares[there], count)]
    yield PAUSE
    rows, bearings = np.nonzero(floor.neighbours[rims].repeat(2, axis=1) == NO_CELL)
    places = np.outer(BEARINGS, np.linspace(1, count, min(count, MOST_SQUARES)))
    offsets = np.rint(np.stack([places.real, places.imag], axis=-1)).astype(np.int64)
    found = [np.zeros((2, 0), np.intp)]
    for batch in chunks(len(rows), BATCH // 3 // offsets.shape[1]):
        cells = rims[rows[batch]]
        squares = floor.squares[cells, None] + offsets[bearings[batch]]
        spare = climbs(floor, cells)[:, None]
        beyond = floor.under(squares, heights[cells, None] + up + spare)
        wanted = (beyond != NO_CELL) & there[beyond]
        wanted &= heights[beyond] >= heights[cells, None] - down - spare
        firsts = beyond[np.arange(len(cells)), wanted.argmax(axis=1)]
        found.append(np.array([cells, firsts])[:, wanted.any(axis=1)])
        yield PAUSE
    ones, others = np.concatenate(found, axis=1)
    return ones, others


def _near(squares: Ints, others: Ints, count: int) -> Bools:
    """Which `squares` (m, 2) may be within `count` of any of the `others`."""
    weights = np.array([1, KEY_RANGE], dtype=np.int64)
    around = offsets_within(1) @ weights
    blocks = others // count @ weights
    blocks = np.unique(blocks[np.diff(blocks, prepend=blocks[:1] - 1) != 0])
    return np.isin(squares // count @ weights, blocks[:, None] + around)
