"""Which floor a drawn sector lies on, along each slice."""

import numpy as np

from ..arrays import Bools, Floats, Ints, ragged_ranges
from .groups import keep_least
from .slices import CRUMB, PITCH, Lines, stretches

# Floors whose slopes differ by less than this are one plane, rounded to float32.
SAME_SLOPE = 1e-3


def ground_along(floors: Lines, count: int, eye_level: float, step: float, void: float) -> Lines:
    """One unbroken profile for each of `count` slices, in order.

    It is the highest of `floors` that is below `eye_level`, or that leads up from there in rises of
    at most `step`. Where there is none, it runs level at the height `void`.
    """
    floors = floors[_within_reach(floors, eye_level, step)]
    whole = np.array([np.zeros(count), np.ones(count)])
    voids = Lines(np.arange(count), whole, np.full((2, count), void), np.zeros(count, np.intp))
    choices = Lines.joined(voids, floors)
    slices, reach = stretches(choices.keys.ravel())

    middles = reach.mean(axis=0) + PITCH * slices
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
    return ground.merged(
        (ground.slices[1:] == ground.slices[:-1])
        & (np.abs(ground.height[0, 1:] - ground.height[1, :-1]) < CRUMB)
        & (np.abs(np.diff(ground.slope)) < SAME_SLOPE)
    )


def _highest(otherwise: Ints, stretch: Ints, heights: Floats, choices: Ints) -> Ints:
    chosen = otherwise.copy()
    keep_least(np.full(len(chosen), np.inf), chosen, stretch, -heights, choices)
    return chosen


def _within_reach(floors: Lines, eye_level: float, step: float) -> Bools:
    """Which floors start below `eye_level`, or are stairs and ramps that go on up from those."""
    reached: Bools = floors.height[0] <= eye_level
    high = (floors.height.max(axis=0) > eye_level - step).nonzero()[0]
    if reached[high].all() or not reached[high].any():
        return reached
    high = high[floors.keys[0, high].argsort()]
    treads = floors[high]
    starts, ends = treads.keys
    following = np.arange(1, len(high) + 1)
    lower, upper = ragged_ranges(
        following, np.searchsorted(starts, ends + min(step, 0.5)) - following
    )
    rise = (
        treads[upper].height_at(np.maximum(treads.reach[1, lower], treads.reach[0, upper]))
        - treads.height[1, lower]
    )
    leads_on = (np.abs(rise) <= step) & (ends[upper] > ends[lower])
    lower, upper = high[lower[leads_on]], high[upper[leads_on]]
    while len(onward := upper[reached[lower] & ~reached[upper]]):
        reached[onward] = True
    return reached
