"""Which floor a drawn sector lies on, along each slice."""

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints, ragged_ranges
from ..numerics.groups import keep_least
from .slices import CRUMB, SLICE_STRIDE, Lines, stretches

# More floors than this above the eye are a hillside, and count without a check that they adjoin.
MOST_TREADS = 500


def ground_along(floors: Lines, count: int, void: float) -> Lines:
    """One unbroken profile for each of `count` slices, in order: the highest of `floors`.

    Where there is none, it runs level at the height `void`.
    """
    whole = np.array([np.zeros(count), np.ones(count)])
    voids = Lines(np.arange(count), whole, np.full((2, count), void), np.zeros(count, np.intp))
    choices = Lines.joined(voids, floors)
    slices, reach = stretches(choices.keys.ravel())

    middles = reach.mean(axis=0) + SLICE_STRIDE * slices
    first, last = np.searchsorted(middles, floors.keys)
    rows, covered = ragged_ranges(first, last - first)
    heights = floors[rows].height_at(reach.take(covered, axis=1))
    near, far = (choices[_highest(slices, covered, end, rows + count)] for end in heights)

    # Where a ramp comes up through a floor, one is on top at the near end and the other at the far.
    lead = near.height_at(reach) - far.height_at(reach)
    crossed = (lead[0] > CRUMB) & (lead[1] < -CRUMB)
    share = np.where(crossed, lead[0] / np.where(crossed, lead[0] - lead[1], 1.0), lead[0] > CRUMB)
    split = reach[0] + share * (reach[1] - reach[0])
    halves = Lines.joined(
        near.between(np.array([reach[0], split])), far.between(np.array([split, reach[1]]))
    )
    order = np.arange(len(halves)).reshape(2, -1).T.ravel()
    ground = halves[order[(halves.reach[1] - halves.reach[0])[order] > CRUMB / 4]]
    return ground.merged(ground.run_on)


def _highest(otherwise: Ints, stretch: Ints, heights: Floats, choices: Ints) -> Ints:
    """For each stretch, the highest of the `choices` on it, or its one of `otherwise`."""
    chosen = otherwise.copy()
    keep_least(np.full(len(chosen), np.inf), chosen, stretch, -heights, choices)
    return chosen


def within_reach(lows: Floats, highs: Floats, eye_level: float, step: float) -> Ints:
    """Which floors, given by their bounds (3, n), start below the eye or lead up from there."""
    rows: Ints = lows[2].argsort()
    climbed = np.maximum.accumulate(np.append(-np.inf, highs[2, rows]))
    unreachable = lows[2, rows] > np.maximum(climbed[:-1] + step, eye_level)
    rows = rows[: np.append(unreachable, True).argmax()]
    reached = lows[2, rows] <= eye_level
    high = (highs[2, rows] > eye_level - step).nonzero()[0]
    if reached.all() or len(high) > MOST_TREADS:
        return rows
    # Heights alone would let a staircase vouch for the top of every wall.
    near = (lows.take(rows[high], 1)[:, None] <= highs.take(rows[high], 1)[..., None] + step).all(0)
    near &= near.T
    front = reached[high]
    while front.any():
        front = near[front].any(axis=0) & ~reached[high]
        reached[high] |= front
    return rows.compress(reached)


def undersides(flat: Bools, facing_up: Bools, heights: Floats, pieces: Ints) -> Bools:
    """What faces down in a mesh whose top faces up, and which is therefore not inside out."""
    count, rows = pieces.max(initial=0) + 1, flat.nonzero()[0]
    top = np.zeros(count, dtype=np.intp)
    keep_least(np.full(count, np.inf), top, pieces[rows], -heights[rows], rows)
    facing_down: Bools = ~facing_up & facing_up[top[pieces]]
    return facing_down
