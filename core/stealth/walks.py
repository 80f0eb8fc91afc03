"""A timed walk, and making one that was planned on the grid straight and brisk."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..navigation.straightening import longest_shortcut, straight_line
from ..numerics.arrays import Floats, Ints, Points
from ..numerics.polylines import interpolated, segment_lengths, total_along
from ..work import Work
from .course import Course

# Frames and metres that differ by less than this are equal but for rounding.
ROUNDING = 1e-7


@dataclass(frozen=True, eq=False)
class Walk:
    """Straight from each point to the next. A wait is a point given twice."""

    points: Points  # (k, 3)
    times: Floats  # (k,), in frames, ascending
    cells: Ints  # (k,), the cell of each point

    @classmethod
    def through(cls, course: Course, cells: Ints, delays: Floats) -> "Walk":
        """From frame 0 along `cells` (k,), each step later by its one of `delays` (k - 1,)."""
        unhindered = course.times_along(cells)
        arrivals = unhindered + np.append(0.0, delays)
        departures = unhindered + np.append(delays, delays[-1])
        wanted = np.column_stack([np.full(len(cells), True), departures > arrivals + ROUNDING])
        cells = cells.repeat(wanted.sum(axis=1))
        return cls(course.points[cells], np.column_stack([arrivals, departures])[wanted], cells)

    def __getitem__(self, chosen: slice) -> "Walk":
        return Walk(self.points[chosen], self.times[chosen], self.cells[chosen])

    def then(self, other: "Walk") -> "Walk":
        return Walk(
            np.concatenate([self.points, other.points]),
            np.concatenate([self.times, other.times]),
            np.concatenate([self.cells, other.cells]),
        )

    @property
    def last_frame(self) -> int:
        """The first whole frame on which the walk is over."""
        return math.ceil(float(self.times[-1]) - ROUNDING)

    @property
    def waits(self) -> Ints:
        """The points that are repeated by the next."""
        return np.flatnonzero(segment_lengths(self.points) == 0)

    def at(self, frames: Ints) -> Points:
        return interpolated(frames, self.times, self.points)

    def cells_at(self, frames: Ints) -> Ints:
        nearest = np.rint(np.interp(frames, self.times, np.arange(len(self.times))))
        return self.cells[nearest.astype(np.intp)]


# How bad a walk is up to a frame: the frames on which it may be seen, or inf through a door.
Harm = Callable[[Walk, float], float]


def polished(walk: Walk, course: Course, harm: Harm) -> Work[Walk]:
    """`walk` without the grid's zigzag and at full speed, wherever that does no more harm."""
    done = walk[:0]
    for first, stop in pairwise([0, *(walk.waits + 1).tolist(), len(walk.times)]):
        leg = walk[first:stop]
        straight, anchor = leg[:1], 0
        while anchor < len(leg.times) - 1:
            piece, steps = _longest_shortcut(leg[anchor:], course, harm)
            straight, anchor = straight.then(piece[1:]), anchor + steps
            yield (first + anchor) / len(walk.times)
        times = leg.times[0] + total_along(straight.points, course.pace[straight.cells])
        brisk = Walk(straight.points, np.minimum(times, straight.times), straight.cells)
        if stop == len(walk.times):
            better = harm(brisk, brisk.last_frame) <= harm(straight, straight.last_frame)
        else:
            better = harm(brisk, leg.times[-1]) <= harm(straight, leg.times[-1])
        done = done.then(brisk if better else straight)
    return done


def _longest_shortcut(leg: Walk, course: Course, harm: Harm) -> tuple[Walk, int]:
    """A straight walk in place of the first steps of `leg`, and how many steps that is."""

    def shortcut(steps: int) -> Walk | None:
        zigzag, until = leg[: steps + 1], leg.times[steps]
        line = _line(zigzag, course)
        if line is not None and (not (cost := harm(line, until)) or cost <= harm(zigzag, until)):
            return line
        return None

    best, steps = longest_shortcut(len(leg.times) - 1, shortcut)
    return best or leg[:2], steps


def _line(zigzag: Walk, course: Course) -> Walk | None:
    """The straight walk with the same ends and times, if there is room and time for it."""
    if (line := straight_line(course.floor, zigzag.points, zigzag.cells[[0, -1]])) is None:
        return None
    points, chain = line
    needed, allowed = total_along(points, course.pace[chain]), zigzag.times[-1] - zigzag.times[0]
    if needed[-1] > allowed + ROUNDING:
        return None
    return Walk(points, zigzag.times[0] + needed * allowed / needed[-1], chain)
