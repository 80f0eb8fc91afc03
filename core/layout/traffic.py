"""The share of all quickest walks that pass through each cell: its betweenness."""

from dataclasses import replace

import numpy as np

from ..navigation.floor import NO_CELL
from ..numerics.arrays import Bools, Floats, Ints
from ..numerics.groups import chunks
from ..work import PAUSE, Work, part
from ..world.bvh import median_order
from .walks import Walks

STRIDES = 16  # the steps and the knight's moves
# Many zigzags are equally long. Among those, small tolls at random pick a fairly straight one.
TOLL = 1e-5  # seconds
STREAKS = 0.02  # the share of all walks up to which the sampling shows
CELLS_AT_ONCE = 600_000  # of all the searches in hand


def traffic_on(walks: Walks, halvings: int) -> Work[Floats]:
    """(n,), from the walks to every cell from 2 ** `halvings` cells, which are evenly spread."""
    count, random, centres = len(walks.floor), np.random.default_rng(0), walks.floor.centres
    neighbours = walks.neighbours[:, :STRIDES].copy()
    walks = replace(walks, neighbours=neighbours, seconds=walks.seconds[:, :STRIDES].copy())
    parts = median_order((centres - centres[0]).T, halvings).reshape(1 << halvings, -1)
    sources = np.array([random.choice(cells) for cells in parts])
    passing, walked = np.zeros(count), 0
    for batch in chunks(len(sources), max(CELLS_AT_ONCE // count, 1)):
        times = np.where(np.arange(count) == sources[batch, None], 0.0, np.inf)
        work = walks.spread(times, TOLL * random.random(times.shape))
        trees = yield from part(work, batch.start / len(sources), batch.stop / len(sources))
        for parents, reached in zip(trees, np.isfinite(times), strict=True):
            passing += _passing(parents, reached, neighbours)
            walked += int(reached.sum())
            yield PAUSE
    return _smoothed(passing / walked, walks.floor.neighbours)


def _passing(tree: Ints, reached: Bools, neighbours: Ints) -> Floats:
    """How many (n,) of the walks from one cell pass through each, which comes from its `tree`."""
    count, cells = len(tree), np.flatnonzero(tree != NO_CELL)
    parents = tree[cells]

    # Each round doubles the generations that a cell has counted. The last row is no cell.
    beyond, ancestors = np.append(reached * 1.0, 0.0), np.full(count + 1, count)
    ancestors[cells] = parents
    for _ in range(count.bit_length()):
        beyond[:count] += np.bincount(ancestors, beyond, count + 1)[:count]
        if (ancestors := ancestors[ancestors]).min() == count:
            break

    # A knight's move goes between two cells, which get half each.
    moves, strides = np.nonzero(neighbours[parents, 8:] == cells[:, None])
    sides = neighbours[parents[moves], [strides, (strides + 1) % 8]]
    halves = np.tile(beyond[cells[moves]] / 2, 2)
    passing: Floats = beyond[:count] + np.bincount(sides.ravel(), halves, count)
    return passing


def _smoothed(shares: Floats, neighbours: Ints) -> Floats:
    """Cells trade a little with those around, which takes out streaks and leaves the peaks."""
    traded = np.minimum(shares, STREAKS)
    gains = np.where(neighbours == NO_CELL, 0.0, traded[neighbours] - traded[:, None])
    smoothed: Floats = shares + gains.sum(axis=1) / 9
    return smoothed
