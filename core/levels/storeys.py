"""The storeys of a floor, and the walls of one as a plan shows them."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Points, length
from ..geometry import Geometry
from .grid import ground_areas

BIN = 0.25  # metres of height that count as one level
# A level with less than this share of the largest one's floor is a landing, a crate or a ramp.
LEAST_SHARE = 0.06
# Ends of a cut that are this close, in metres, are one corner.
WELD = 1e-3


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


def wall_cuts(geometry: Geometry, height: float, max_slope: float) -> list[Floats]:
    """Where a level plane cuts what is too steep to walk on, as lines (k, 2).

    A line keeps the solid on its left, and ends on its first point where it is closed.
    """
    lows, highs = geometry.boxes
    chosen = np.flatnonzero((lows[:, 2] <= height) & (highs[:, 2] > height))
    corners = geometry.triangles[chosen]
    areas = length(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])) / 2
    steep = np.abs(ground_areas(corners)) < np.cos(max_slope) * areas
    corners, pieces = corners[steep], geometry.pieces[chosen[steep]]
    following = np.roll(corners, -1, axis=1)
    above, next_above = corners[..., 2] > height, following[..., 2] > height

    def crossing(edges: Bools) -> Points:
        start, end = corners[edges], following[edges]
        share = (height - start[:, 2:]) / (end - start)[:, 2:]
        points: Points = (start + share * (end - start))[:, :2]
        return points

    starts, ends = crossing(above & ~next_above), crossing(~above & next_above)
    return _chained(starts, ends, pieces.tolist())


def _chained(starts: Floats, ends: Floats, pieces: list[int]) -> list[Floats]:
    def corners(points: Floats) -> list[tuple[int, ...]]:
        welded = np.rint(points / WELD).astype(np.int64).tolist()
        return [(piece, *corner) for piece, corner in zip(pieces, welded, strict=True)]

    leaving: dict[tuple[int, ...], list[int]] = {}
    for cut, corner in enumerate(corners(starts)):
        leaving.setdefault(corner, []).append(cut)
    arrivals, lines = corners(ends), []
    for first, waiting in leaving.items():
        while waiting:
            cuts = [waiting.pop()]
            while arrivals[cuts[-1]] != first and leaving.get(arrivals[cuts[-1]]):
                cuts.append(leaving[arrivals[cuts[-1]]].pop())
            last = starts[cuts[0]] if arrivals[cuts[-1]] == first else ends[cuts[-1]]
            lines.append(np.vstack([starts[cuts], last]))
    return lines
