"""Where a chaser heads when the straight line to its goal is shut."""

import math
from weakref import WeakKeyDictionary

import numpy as np

from ..movement.timestep import STEPS_PER_SECOND
from ..movement.walking import Ground
from ..navigation.floor import NO_CELL, WalkableFloor
from ..navigation.floor_search import walkable_floor
from ..navigation.grid import FINE_SPACING, walking_cell_size
from ..navigation.wavefront import Wavefront
from ..numerics.arrays import UP, Bools, Floats, Ints, Points, dot, length
from ..work import Work, finish

REVIEW_STEPS = 12  # everyone looks for a way on the same step, so that they can share a search
LOOK_AHEAD = 2.5  # cells; heading this far along the way rounds off the grid's zigzag
STALE_SHARE = 0.3  # a way serves until its goal has moved by this share of what is left of it
BUMPED = 0.9  # a chaser that makes less than this share of its move has met something
STUCK = 0.2  # the same for one that follows a way, and is expected to brush its corners
DROP_COST = 10.0  # metres on the level that count as far as one metre past a step down
GRID_EXCESS = 1.09  # the most by which a way over eight-linked cells exceeds a straight line

# Kept for as long as the ground, so that a playtest that starts again need not survey again.
_floors: WeakKeyDictionary[Ground, WalkableFloor] = WeakKeyDictionary()


class Detours:
    """The ways of m chasers over the walkable floor, which is surveyed once one needs it."""

    def __init__(self, ground: Ground, homes: Points) -> None:
        """`homes` (m, 3) is where each starts, which is therefore known to be floor."""
        count = len(homes)
        self._ground, self._homes = ground, homes
        self._shut = np.zeros(count, dtype=bool)  # its straight line was found blocked
        self._led = np.zeros(count, dtype=bool)  # it follows a way
        self._ways: list[list[list[float]]] = [[] for _ in range(count)]  # last point first
        self._aims = np.zeros((count, 3))
        self._planned_goals = np.zeros((count, 3))

    @property
    def needs_survey(self) -> bool:
        return self._ground not in _floors and bool(self._shut.any())

    def survey(self) -> Work[WalkableFloor]:
        if self._ground not in _floors:
            level = self._ground.level.fixed
            spacing = walking_cell_size(level)
            _floors[self._ground] = yield from walkable_floor(
                level, self._ground.body, spacing, self._homes
            )
        return _floors[self._ground]

    def aims(self, rows: Ints, feet: Points, goals: Points, time: float) -> tuple[Points, Bools]:
        """The point (k, 3) that each of `rows` heads for, and whether (k,) that is its goal."""
        phase = round(time * STEPS_PER_SECOND) % REVIEW_STEPS
        # A step apart, so that a caller can run the survey in between, with progress.
        if phase == 0:
            self._look(rows, feet, goals)
        elif phase == 1:
            self._review(rows, feet, goals)
        if self._ground not in _floors or not self._led[rows].any():
            return goals, np.ones(len(rows), dtype=bool)

        spacing = _floors[self._ground].grid.spacing
        close = length(self._aims[rows] - feet) < LOOK_AHEAD * spacing
        for index in np.flatnonzero(self._led[rows] & close).tolist():
            self._advance(int(rows[index]), feet[index].tolist(), spacing)
        led = self._led[rows]
        return np.where(led[:, None], self._aims[rows], goals), ~led

    def report(self, rows: Ints, wanted: Floats, made: Floats, time: float) -> None:
        """Takes note of how much of their moves (k, 2) the chasers made."""
        if round(time * STEPS_PER_SECOND) % REVIEW_STEPS == 0:
            least = np.where(self._led[rows], STUCK, BUMPED) * dot(wanted, wanted)
            self._shut[rows] |= dot(wanted, made) < least

    def forget(self, rows: Ints) -> None:
        self._led[rows] = self._shut[rows] = False

    def _advance(self, row: int, here: list[float], spacing: float) -> None:
        way, step = self._ways[row], self._ground.body.step_height
        while way and math.dist(way[-1], here) < LOOK_AHEAD * spacing:
            # No corner is cut up or down: that could be over the side of a staircase.
            climbs = len(way) > 1 and abs(way[-2][2] - here[2]) > step
            if climbs and math.dist(way[-1][:2], here[:2]) > spacing / 2:
                break
            way.pop()
        self._led[row] = bool(way)
        self._aims[row] = way[-1] if way else here

    def _look(self, rows: Ints, feet: Points, goals: Points) -> None:
        step = self._ground.body.step_height
        free = ~self._led[rows]
        rows, feet, goals = rows[free], feet[free], goals[free]
        shut = np.abs(goals[:, 2] - feet[:, 2]) > step
        knees = UP * step * 1.01
        blockers = self._ground.level.fixed.solid_blockers
        self._shut[rows] = shut | blockers.blocked(feet + knees, goals + knees)

    def _review(self, rows: Ints, feet: Points, goals: Points) -> None:
        shut, led = self._shut[rows], self._led[rows]
        drift = length(goals - self._planned_goals[rows])
        ways_left = FINE_SPACING * np.array([len(self._ways[row]) for row in rows.tolist()])
        due = shut | (led & (drift > STALE_SHARE * ways_left))
        if not due.any():
            return
        floor = finish(self.survey())
        self.forget(rows[due])
        if not len(floor):
            return
        starts, ends = _cells_at(floor, np.concatenate([feet, goals])).reshape(2, -1)
        linked = (starts != NO_CELL) & (ends != NO_CELL) & (due | led)
        linked &= floor.islands[starts] == floor.islands[ends]
        for end in np.unique(ends[linked & due]).tolist():
            wave = Wavefront(floor.neighbours, floor.step_lengths, end)
            waiting = starts[linked & due & (ends == end)]
            while np.isinf(wave.totals[waiting]).any() and wave.spread():
                pass
            # Whoever else the search has reached gets a fresh way too, and so asks again later.
            group = np.flatnonzero(linked & (ends == end) & np.isfinite(wave.totals[starts]))
            who, lengths = rows[group], wave.totals[starts[group]]
            bent = lengths > GRID_EXCESS * length(floor.centres[starts[group]] - floor.centres[end])
            self._led[who] = shut[group] | bent
            self._aims[who], self._planned_goals[who] = feet[group], goals[group]
            for row, cells in zip(who, _traced(wave, starts[group]), strict=True):
                self._ways[row] = floor.centres[cells[::-1]].tolist()


def _cells_at(floor: WalkableFloor, feet: Points) -> Ints:
    """The cell of each body. At the rim of a ledge, that is not the one straight below."""
    cells, distances = floor.around(feet)
    drops = feet[:, 2:] - floor.centres[cells, 2] - floor.body.step_height
    best = (distances + DROP_COST * drops.clip(0.0)).argmin(axis=1)
    return np.asarray(cells[np.arange(len(feet)), best])


def _traced(wave: Wavefront, starts: Ints) -> list[Ints]:
    """The cells from each of `starts` to the source of `wave`."""
    trail = [starts]
    while (trail[-1] != wave.source).any():
        trail.append(wave.towards_source(trail[-1]))
    return [cells[: (cells == wave.source).argmax() + 1] for cells in np.array(trail).T]
