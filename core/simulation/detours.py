"""Where a chaser heads when the straight line to its goal is shut."""

import math
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from ..movement.timestep import STEPS_PER_SECOND
from ..movement.walking import Ground
from ..navigation.building.cropping import surroundings
from ..navigation.floor import NO_CELL, WalkableFloor
from ..navigation.graph import Navigator
from ..navigation.grid import FINE_SPACING, walking_cell_size
from ..navigation.links.arcs import Gait
from ..navigation.links.lifts import Lift
from ..navigation.links.off_mesh import Edges, OffMeshLinks
from ..navigation.query.movers import shut_cells, shut_links
from ..navigation.query.wavefront import Wavefront
from ..numerics.arrays import UP, Bools, Floats, Ints, Points, dot, length
from ..work import Work, finish
from .rides import Ride

REVIEW_STEPS = 12  # everyone looks for a way on the same step, so that they can share a search
LOOK_AHEAD = 2.5  # cells; heading this far along the way rounds off the grid's zigzag
STALE_SHARE = 0.3  # a way serves until its goal has moved by this share of what is left of it
BUMPED = 0.9  # a chaser that makes less than this share of its move has met something
STUCK = 0.2  # the same for one that follows a way, and is expected to brush its corners
DROP_COST = 10.0  # metres on the level that count as far as one metre past a step down
# Metres that a cell counts as while a moving part is on it. With no way round, it waits there.
SHUT_COST = 100.0
AT_LINK = 1e-3  # metres from the start of a link at which it takes it
SLOWEST_DROP = 1.0  # m/s; a slower chaser steps off a ledge at this speed, to get clear of it
NO_LINK = -1
GRID_EXCESS = 1.09  # the most by which a way over eight-linked cells exceeds a straight line

# Kept for as long as the ground, so that a playtest that starts again need not find it again.
_floors: WeakKeyDictionary[Ground, WalkableFloor] = WeakKeyDictionary()
_lifts: WeakKeyDictionary[Ground, list[Lift]] = WeakKeyDictionary()


class Detours:
    """The ways of m chasers over the walkable floor, which is surveyed once one needs it."""

    def __init__(self, ground: Ground, homes: Points, speed: float) -> None:
        """`homes` (m, 3) is where each starts, which is therefore known to be floor.

        They take the drops that a body can at `speed`, links and lifts, but they do not jump.
        """
        count = len(homes)
        self._ground, self._homes = ground, homes
        self._gait = Gait(replace(ground.body, jump_height=0.0), max(speed, SLOWEST_DROP))
        self._off_mesh = np.full(count, NO_LINK)  # the one at which its way ends
        self._shut = np.zeros(count, dtype=bool)  # its straight line was found blocked
        self._led = np.zeros(count, dtype=bool)  # it follows a way
        # Last point first, each with whether it is cramped.
        self._ways: list[list[tuple[list[float], bool]]] = [[] for _ in range(count)]
        self._aims = np.zeros((count, 3))
        self._planned_goals = np.zeros((count, 3))

    @property
    def needs_survey(self) -> bool:
        return self._ground not in _floors and bool(self._shut.any())

    def find_floor(self) -> Work[WalkableFloor]:
        if self._ground not in _floors:
            links = self._ground.links
            level = surroundings(self._ground.level, self._homes, self._homes[:0], links)
            spacing = walking_cell_size(level.fixed)
            graph = yield from Navigator().graph(level, [self._gait], links, spacing, self._homes)
            _floors[self._ground] = yield from graph.whole()
            _lifts[self._ground] = graph.lifts
        return _floors[self._ground]

    def aims(self, rows: Ints, feet: Points, goals: Points, time: float) -> tuple[Points, Bools]:
        """The point (k, 3) that each of `rows` heads for, and whether (k,) that is its goal."""
        phase = round(time * STEPS_PER_SECOND) % REVIEW_STEPS
        # A step apart, so that a caller can find the floor in between, with progress.
        if phase == 0:
            self._look(rows, feet, goals, time)
        elif phase == 1:
            self._review(rows, feet, goals, time)
        if self._ground not in _floors or not self._led[rows].any():
            return goals, np.ones(len(rows), dtype=bool)

        spacing = _floors[self._ground].grid.spacing
        close = length(self._aims[rows] - feet) < LOOK_AHEAD * spacing
        for index in np.flatnonzero(self._led[rows] & close).tolist():
            self._advance(int(rows[index]), feet[index].tolist(), spacing)
        led = self._led[rows]
        return np.where(led[:, None], self._aims[rows], goals), ~led

    def links_due(self, rows: Ints, feet: Points) -> tuple[Ints, OffMeshLinks] | None:
        """Which of `rows` have come to the link on their way, and those links. Their ways end."""
        off_mesh = self._off_mesh[rows]
        if (off_mesh == NO_LINK).all():
            return None
        every = _floors[self._ground].off_mesh
        left = every.paths[off_mesh, 0] - feet
        near = (length(left[:, :2]) <= AT_LINK) & (np.abs(left[:, 2]) <= self._ground.body.step)
        due = np.flatnonzero(near & (off_mesh != NO_LINK))
        self.forget(rows[due])
        self._shut[rows[due]] = True
        return due, every[off_mesh[due]]

    def ride(self, path: Points, speed: float) -> Ride:
        """For the link that has this `path`."""
        return Ride.between(_lifts[self._ground], path[0], path[-1], speed)

    def report(self, rows: Ints, wanted: Floats, made: Floats, time: float) -> None:
        """Takes note of how much of their moves (k, 2) the chasers made."""
        if round(time * STEPS_PER_SECOND) % REVIEW_STEPS == 0:
            least = np.where(self._led[rows], STUCK, BUMPED) * dot(wanted, wanted)
            self._shut[rows] |= dot(wanted, made) < least

    def forget(self, rows: Ints) -> None:
        self._led[rows] = self._shut[rows] = False
        self._off_mesh[rows] = NO_LINK

    def _advance(self, row: int, here: list[float], spacing: float) -> None:
        way, step = self._ways[row], self._ground.body.step_height
        kept = self._off_mesh[row] != NO_LINK  # it must get to the very start of a link
        while len(way) > kept and math.dist(way[-1][0], here) < LOOK_AHEAD * spacing:
            # No corner is cut in a narrow place, or up or down, over the side of a staircase.
            careful = len(way) > 1 and (way[-2][1] or abs(way[-2][0][2] - here[2]) > step)
            if (careful or way[-1][1]) and math.dist(way[-1][0][:2], here[:2]) > spacing / 2:
                break
            way.pop()
        self._led[row] = bool(way)
        self._aims[row] = way[-1][0] if way else here

    def _look(self, rows: Ints, feet: Points, goals: Points, time: float) -> None:
        step = self._ground.body.step_height
        free = ~self._led[rows]
        rows, feet, goals = rows[free], feet[free], goals[free]
        shut = np.abs(goals[:, 2] - feet[:, 2]) > step
        knees, level = UP * step * 1.01, self._ground.level
        for part in (level.fixed, level.at(time)):
            shut |= part.solid_blockers.blocked(feet + knees, goals + knees)
        self._shut[rows] = shut

    def _review(self, rows: Ints, feet: Points, goals: Points, time: float) -> None:
        shut, led = self._shut[rows], self._led[rows]
        drift = length(goals - self._planned_goals[rows])
        ways_left = FINE_SPACING * np.array([len(self._ways[row]) for row in rows.tolist()])
        due = shut | (led & (drift > STALE_SHARE * ways_left))
        if not due.any():
            return
        floor = finish(self.find_floor())
        self.forget(rows[due])
        if not len(floor):
            return
        starts, ends = _cells_at(floor, np.concatenate([feet, goals])).reshape(2, -1)
        linked = (starts != NO_CELL) & (ends != NO_CELL) & (due | led)
        steps, edges = self._costs(floor, time)
        for end in np.unique(ends[linked & due]).tolist():
            wave = Wavefront(floor.neighbours, steps, end, edges.backwards)
            waiting = starts[linked & due & (ends == end)]
            waiting = waiting[floor.leading(waiting, end)]
            while _may_improve(wave, waiting).any() and wave.spread():
                pass
            # Whoever else the search has reached gets a fresh way too, and so asks again later.
            group = np.flatnonzero(linked & (ends == end) & ~_may_improve(wave, starts))
            who, lengths = rows[group], wave.totals[starts[group]]
            bent = lengths > GRID_EXCESS * length(floor.centres[starts[group]] - floor.centres[end])
            self._aims[who], self._planned_goals[who] = feet[group], goals[group]
            for row, cells in zip(who, _traced(wave, starts[group]), strict=True):
                self._follow(int(row), floor, cells, edges)
            self._led[who] = shut[group] | bent | (self._off_mesh[who] != NO_LINK)

    def _costs(self, floor: WalkableFloor, time: float) -> tuple[Floats, Edges]:
        """In metres: of the steps (n, 8), and of the links."""
        level, off_mesh, steps = self._ground.level, floor.off_mesh, floor.step_lengths
        costs = off_mesh.metres(floor.centres) + off_mesh.seconds * self._gait.speed
        # Steps come first between two cells that have one.
        costs[floor.joins(off_mesh.sources, off_mesh.targets)] = np.inf
        if level.has_movers:
            pose = level.pose_at([time])
            (shut,) = finish(shut_cells(floor, level, pose))
            halves = SHUT_COST / 2 * shut
            steps = steps + halves[:, None] + halves[floor.neighbours]
            costs += SHUT_COST * finish(shut_links(floor, level, pose))[0]
        return steps, Edges(off_mesh.sources, off_mesh.targets, costs)

    def _follow(self, row: int, floor: WalkableFloor, cells: Ints, edges: Edges) -> None:
        """Makes `cells` its way, as far as their first link."""
        points, self._off_mesh[row] = floor.centres[cells], NO_LINK
        if len(edges):
            taken = edges.between(cells[:-1], cells[1:])
            if len(places := np.flatnonzero((taken >= 0) & np.isfinite(edges.costs[taken]))):
                self._off_mesh[row] = taken[places[0]]
                points = np.vstack(
                    [points[: places[0] + 1], floor.off_mesh.paths[self._off_mesh[row], 0]]
                )
        cramped = np.append(floor.cramped[cells], True)[: len(points)]
        self._ways[row] = list(zip(points.tolist(), cramped.tolist(), strict=True))[::-1]


def _cells_at(floor: WalkableFloor, feet: Points) -> Ints:
    """The cell of each body. At the rim of a ledge, that is not the one straight below."""
    cells, distances = floor.around(feet)
    drops = feet[:, 2:] - floor.centres[cells, 2] - floor.body.step_height
    best = (distances + DROP_COST * drops.clip(0.0)).argmin(axis=1)
    return np.asarray(cells[np.arange(len(feet)), best])


def _may_improve(wave: Wavefront, starts: Ints) -> Bools:
    """Whether it has yet to reach each of `starts`, or may still find a way round a moving part."""
    return np.asarray(wave.totals[starts] >= wave.nearest_open + SHUT_COST)


def _traced(wave: Wavefront, starts: Ints) -> list[Ints]:
    """The cells from each of `starts` to the source of `wave`."""
    trail = [starts]
    while (trail[-1] != wave.source).any():
        trail.append(wave.towards_source(trail[-1]))
    return [cells[: (cells == wave.source).argmax() + 1] for cells in np.array(trail).T]
