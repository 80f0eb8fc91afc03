"""Shortest walks over the floor, with no regard to who is watching."""

import numpy as np

from ..arrays import Bools, Floats, Ints, Points, Vec3, length, ragged_ranges
from ..work import Work
from .floor import NO_CELL, WalkableFloor

# A walker heads this many cells along its way, which rounds off the grid's zigzag.
LOOK_AHEAD = 2
# The way to an earlier goal serves while the goal has moved less than this share of its length.
STALE_SHARE = 0.3
# A way must be shorter by this much to count, or rounding would reopen every tie.
TIE = 1e-9


class Wavefront:
    """The cost of the cheapest walk between one cell and the others, spread as far as asked."""

    def __init__(self, neighbours: Ints, costs: Floats, source: int) -> None:
        """`costs` (n, 8) of the steps to `neighbours` (n, 8) are inf where there is no step."""
        self._neighbours, self._costs = neighbours, costs
        self.source = source
        self.totals = np.full(len(neighbours), np.inf)
        self.totals[source] = 0.0
        self._front: Ints = np.array([source])
        self._marks = np.empty(len(neighbours), dtype=np.intp)

    def spread(self) -> bool:
        """Goes one step further. False once there is nowhere left to go."""
        cells = self._neighbours[self._front].ravel()
        totals = (self.totals[self._front, None] + self._costs[self._front]).ravel()
        better = np.flatnonzero(totals < self.totals[cells] - TIE)
        cells = cells[better]
        np.minimum.at(self.totals, cells, totals[better])
        self._marks[cells] = better
        self._front = cells[self._marks[cells] == better]
        return len(cells) > 0

    def completed(self) -> Work["Wavefront"]:
        """Spreads over all that can be reached."""
        reached = 0
        while self.spread():
            reached += len(self._front)
            yield min(reached / len(self.totals), 1.0)
        return self

    def towards_source(self, cells: Ints) -> Ints:
        """The next cell on the way back from each of `cells`, which must have been reached."""
        around = self._neighbours[cells]
        best = (self.totals[around] + self._costs[cells]).argmin(axis=1)
        return np.where(cells == self.source, cells, around[np.arange(len(cells)), best])


class Guide:
    """Leads walkers around walls. It remembers its last search, so keep one for a whole run."""

    def __init__(self, floor: WalkableFloor) -> None:
        self.floor = floor
        self._wave: Wavefront | None = None

    def next_points(self, feet: Points, goal: Vec3) -> Points:
        """Where each walker at `feet` (m, 3) should head to reach `goal`.

        That is the goal itself where the way is straight, and also where there is no way.
        """
        floor = self.floor
        points = np.tile(goal.astype(float), (len(feet), 1))
        found = floor.nearest(np.vstack([feet, goal]))
        cells, end = found[:-1], int(found[-1])
        if end == NO_CELL:
            return points
        led = np.flatnonzero((cells != NO_CELL) & (floor.islands[cells] == floor.islands[end]))
        led = led[~self._straight(cells[led], end)]
        if len(led):
            cells = cells[led]
            wave = self._wave_to(end, cells)
            for _ in range(LOOK_AHEAD):
                cells = wave.towards_source(cells)
            points[led] = floor.centres[cells]
        return points

    def _straight(self, cells: Ints, end: int) -> Bools:
        """Whether linked cells lie all along the line from each of `cells` to `end`."""
        floor = self.floor
        steps = np.abs(floor.squares[end] - floor.squares[cells]).max(axis=1, initial=1)
        walker, step = ragged_ranges(np.zeros_like(steps), steps + 1)
        starts = floor.centres[cells[walker]]
        line = starts + (step / steps[walker])[:, None] * (floor.centres[end] - starts)
        passed = floor.under(floor.grid.squares(line), line[:, 2] + floor.body.step_height)
        broken = (step[1:] > 0) & ~floor.joins(passed[:-1], passed[1:])
        straight: Bools = np.bincount(walker[1:][broken], minlength=len(cells)) == 0
        return straight

    def _wave_to(self, end: int, cells: Ints) -> Wavefront:
        floor, wave = self.floor, self._wave
        if wave is None or not self._serves(wave, end, cells):
            wave = self._wave = Wavefront(floor.neighbours, floor.step_lengths, end)
        while np.isinf(wave.totals[cells]).any() and wave.spread():
            pass
        return wave

    def _serves(self, wave: Wavefront, end: int, cells: Ints) -> bool:
        if wave.source == end:
            return True
        centres = self.floor.centres
        ways = wave.totals[cells]
        ways = np.where(np.isinf(ways), length(centres[cells] - centres[wave.source]), ways)
        return bool(wave.totals[end] < STALE_SHARE * ways.min())
