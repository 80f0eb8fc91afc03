"""A timed walk, and making one that was planned on the grid straight and brisk."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..navigation.floor import NO_CELL
from ..navigation.grid import DIRECTIONS
from ..numerics.arrays import Floats, Ints, Points, length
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
    best, good, bad = leg[:2], 1, len(leg.times)
    steps = bad - 1
    # Bisection, after a first try at the whole leg.
    while steps > good:
        zigzag, until = leg[: steps + 1], leg.times[steps]
        line = _line(zigzag, course)
        if line is not None and (not (cost := harm(line, until)) or cost <= harm(zigzag, until)):
            best, good = line, steps
        else:
            bad = steps
        steps = (good + bad) // 2
    return best, good


def _line(zigzag: Walk, course: Course) -> Walk | None:
    """The straight walk with the same ends and times, if there is room and time for it."""
    floor = course.floor
    start, end = zigzag.points[[0, -1]]
    count = math.ceil(float(length((end - start)[:2])) / floor.grid.spacing * 1.05)
    if count < 2:
        return None
    shares = np.arange(1, count) / count
    points = start + shares[:, None] * (end - start)
    guesses = np.interp(shares, np.linspace(0, 1, len(zigzag.times)), zigzag.points[:, 2])
    cells = floor.under(floor.grid.squares(points), guesses + 2 * floor.body.step_height)

    # All four cells around each point must be there, so that it is as clear of walls as they are.
    # Their bilinear weights (count - 1, 8) also give its height.
    offsets = floor.grid.coordinates(points) - floor.squares[cells]
    weights = (np.abs(offsets)[:, None] * np.abs(DIRECTIONS)).clip(0.0, 1.0)
    weights = np.where(DIRECTIONS == 0, 1 - np.abs(offsets)[:, None], weights)
    weights = (weights * (offsets[:, None] * DIRECTIONS >= 0)).prod(axis=2)
    around = floor.neighbours[cells]
    chain = np.concatenate([zigzag.cells[:1], cells, zigzag.cells[-1:]])
    unbroken = floor.joins(chain[:-1], chain[1:]).all()
    if not unbroken or (weights[around == NO_CELL] > ROUNDING).any():
        return None
    heights = floor.centres[:, 2]
    rises = np.where(around == NO_CELL, 0.0, heights[around] - heights[cells, None])
    points[:, 2] = heights[cells] + (weights * rises).sum(axis=1)

    points = np.vstack([start, points, end])
    needed, allowed = total_along(points, course.pace[chain]), zigzag.times[-1] - zigzag.times[0]
    if needed[-1] > allowed + ROUNDING:
        return None
    return Walk(points, zigzag.times[0] + needed * allowed / needed[-1], chain)
