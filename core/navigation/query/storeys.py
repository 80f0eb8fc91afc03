"""The storeys of a floor, told apart by height."""

from dataclasses import dataclass

import numpy as np

from ...numerics.arrays import Bools, Floats

BIN = 0.25  # metres of height that count as one level
# A level with less than this share of the largest one's floor is a landing, a crate or a ramp.
LEAST_SHARE = 0.06


@dataclass(frozen=True)
class Storey:
    height: float
    low: float  # what stands between these heights belongs to it
    high: float
    number: int  # from 1, upwards
    count: int  # of all the storeys

    def holds(self, heights: Floats) -> Bools:
        return (heights > self.low) & (heights <= self.high)


def storeys_of(heights: Floats, headroom: float) -> list[Storey]:
    """The levels, at least `headroom` apart, on which most of the cells at `heights` (n,) lie."""
    bins = np.rint(heights / BIN)
    values, counts = np.unique(bins, return_counts=True)
    levels: list[float] = []
    for index in np.argsort(-counts, kind="stable"):
        if counts[index] < LEAST_SHARE * counts.max():
            break
        level = float(np.median(heights[bins == values[index]]))
        if all(abs(level - other) >= headroom for other in levels):
            levels.append(level)
    levels.sort()
    # What stands on a storey reaches most of the way up to the next.
    bounds = [-np.inf, *(np.array(levels[1:]) - np.minimum(np.diff(levels) / 2, 1.0)), np.inf]
    return [
        Storey(level, float(bounds[index]), float(bounds[index + 1]), index + 1, len(levels))
        for index, level in enumerate(levels)
    ]
