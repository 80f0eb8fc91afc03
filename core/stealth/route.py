"""The earliest way from a start to a goal on which no guard sees the player.

A route is planned on cells, and then replayed on every frame from where the player really is.
What the replay finds between the cells goes back into the plan.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..errors import EncounterError
from ..navigation.floor import NO_CELL, WalkableFloor
from ..navigation.hops import NO_HOPS, Hops
from ..numerics.arrays import UP, Bools, Floats, Ints, Points, length
from ..numerics.groups import run_starts
from ..numerics.polylines import segment_lengths, without_repeats
from ..perception.watch import Watch
from ..work import Work, part
from .course import Course, blocked_by_movers, course_between
from .exposure import seen_by_frame
from .least_exposed import least_exposed_walk
from .sipp import earliest_walk, latest_walk
from .walks import ROUNDING, Walk, polished

# A route is unseen from 2 mm around too, so that keys rounded to float32 cannot graze a sight line.
MARGIN = 0.002 * np.array([(0, 0, 0), (1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)])
MOST_REPLANS = 30
# Once replans have failed this often, the steps around each failure are looked at closely.
PLAIN_REPLANS = 2
CLOSE_LOOK = 2.0  # metres
SHORTEST_WAIT = 0.15  # seconds; a shorter one is a check in the stride, not worth a mark


@dataclass(frozen=True)
class Totals:
    """A route in figures. Times are in seconds from the first frame."""

    arrival: float
    latest_start: float | None
    length: float
    seen: float  # for how long


@dataclass(frozen=True, eq=False)
class Route:
    """Times are in frames from the first."""

    positions: Points  # (f, 3), of the feet on each frame until the arrival
    path: Points  # (k, 3), its corners
    seen: Bools  # (f,)
    wait_points: Points  # (w, 3)
    wait_frames: Floats  # (w, 2), when each begins and ends
    latest_start: int | None  # how long the player may stay at the start; None if it is seen
    frame_time: float  # seconds
    hops: Hops = NO_HOPS  # the jumps, drops and links that it takes, in order

    @property
    def length(self) -> float:
        return float(segment_lengths(self.path).sum())

    @property
    def totals(self) -> Totals:
        step, latest = self.frame_time, self.latest_start
        arrival, seen = (len(self.seen) - 1) * step, float(self.seen.sum()) * step
        return Totals(arrival, None if latest is None else latest * step, self.length, seen)


def find_route(
    floor: WalkableFloor,
    watch: Watch,
    ends: Points,
    speed: float,
    sight_height: float,
    names: tuple[str, str] = ("The start", "the goal"),
    mapped_heights: Sequence[float] = (),
    draft: bool = False,
) -> Work[Route]:
    """The earliest unseen route between `ends` (2, 3), or failing that the least exposed.

    What the watch's cache knows of the floor at `mapped_heights` is not worked out again. A `draft`
    keeps to the cells' centres, is not replayed, and where it is seen takes the quickest way.
    """
    if not 0 < speed < math.inf:
        raise EncounterError("The walk speed must be more than 0")
    if len(watch) < 2:
        raise EncounterError("A route needs time to walk in: lengthen the scene's range")
    course = yield from part(course_between(floor, watch, ends, names, speed), 0.0, 0.1)
    work = _seen_on_course(floor, course, watch, sight_height, mapped_heights or [sight_height])
    unsafe = yield from part(work, 0.1, 0.6)
    for frame, pose in enumerate(course.poses if course.shut.any() else ()):
        unsafe[frame] |= course.shut[pose]
    planner, latest = _Planner(course, replace(watch, cache=None), sight_height, unsafe), None

    if draft:
        walk = (yield from part(earliest_walk(course, unsafe), 0.6, 1.0)) or planner.direct
    else:
        if (unseen := (yield from part(planner.unseen(earliest_walk), 0.6, 0.75))) is None:
            walk = yield from part(planner.least_exposed(names), 0.75, 0.9)
        else:
            walk, latest = unseen, (yield from part(planner.unseen(latest_walk), 0.75, 0.9))
        walk = yield from part(polished(walk, course, planner.harm), 0.9, 1.0)

    frames = np.arange(walk.last_frame + 1)
    positions = walk.at(frames)
    if draft:
        seen = unsafe[frames, walk.cells_at(frames)]
    else:
        seen = watch.sees(positions + sight_height * UP, frames)
    waits = walk.waits[np.diff(walk.times)[walk.waits] * watch.frame_time >= SHORTEST_WAIT]
    nodes = walk.cells[run_starts(walk.cells)] - len(course.floor)
    return Route(
        positions,
        _corners(walk.points),
        seen,
        walk.points[waits],
        np.column_stack([walk.times[waits], walk.times[waits + 1]]),
        None if seen.any() else max(_departure(one) for one in (walk, latest) if one is not None),
        watch.frame_time,
        course.floor.hops[nodes[nodes >= 0]],
    )


def _seen_on_course(
    floor: WalkableFloor, course: Course, watch: Watch, height: float, heights: Sequence[float]
) -> Work[Bools]:
    chosen = np.zeros(len(floor), dtype=bool)
    chosen[floor.keys.searchsorted(course.floor.keys)] = True
    points, layer = floor.centres[:, None] + np.multiply.outer(heights, UP), heights.index(height)
    seen = yield from seen_by_frame(watch, points, floor.grid.spacing, chosen, layer)
    always = np.arange(len(watch))
    for end in (course.start, course.goal):  # these two are off their cells' centres
        seen[:, end] = watch.sees(
            np.tile(course.points[end] + height * UP, (len(always), 1)), always
        )
    targets = course.floor.hops.targets
    return np.hstack([seen, seen[:, targets]]) if len(targets) else seen


@dataclass(frozen=True, eq=False)
class _Planner:
    course: Course
    watch: Watch
    sight_height: float
    unsafe: Bools  # (frames, nodes); grows with what replays find

    @cached_property
    def hops_looked_at(self) -> Bools:
        return np.zeros(len(self.course.floor.hops), dtype=bool)

    def unseen(self, plan: Callable[[Course, Bools], Work[Walk | None]]) -> Work[Walk | None]:
        looked_at = np.zeros(len(self.course.floor), dtype=bool)
        looked_at[[self.course.start, self.course.goal]] = True
        for attempt in range(MOST_REPLANS):
            # Nobody knows how many attempts it takes, so each gets half of the progress left.
            shares = 1 - 0.5**attempt, 1 - 0.5 ** (attempt + 1)
            walk = yield from part(plan(self.course, self.unsafe), *shares)
            if walk is None:
                return None
            frames = np.arange(walk.last_frame + 1)
            frames = frames[self._at_risk(walk.at(frames), frames)]
            if not len(frames):
                return walk
            aloft = walk.cells_at(frames) >= len(self.course.floor)
            if aloft.any():
                work = self._look_at_hops(walk, frames[aloft], CLOSE_LOOK * (attempt + 1))
                yield from part(work, shares[1], shares[1])
            if len(frames := frames[~aloft]):
                yield from part(self._learn(walk, frames), shares[1], shares[1])
            if attempt >= PLAIN_REPLANS and len(frames):
                work = self._look_closely(walk.at(frames), CLOSE_LOOK * (attempt - 1), looked_at)
                yield from part(work, shares[1], shares[1])
        return None

    @property
    def direct(self) -> Walk:
        cells = self.course.quickest
        return Walk.through(self.course, cells, np.zeros(len(cells) - 1))

    def least_exposed(self, names: tuple[str, str]) -> Work[Walk]:
        floor = self.course.floor
        if len(floor.hops):  # what is seen of the paths decides between them
            yield from part(self._see_hops(np.arange(len(floor.hops))), 0.0, 0.0)
        careful = yield from least_exposed_walk(self.course, self.unsafe)
        walks = [
            walk for walk in (self.direct, careful) if walk and walk.last_frame < len(self.watch)
        ]
        harms = []
        for walk in walks:
            yield 1.0
            harms.append(self.harm(walk, walk.last_frame))
        yield 1.0
        if min(harms, default=math.inf) == math.inf:
            raise blocked_by_movers(names)
        return walks[int(np.argmin(harms))]

    def harm(self, walk: Walk, until: float) -> float:
        """The frames up to `until` on which `walk` may be seen; inf if it meets a moving part."""
        frames = np.arange(math.ceil(walk.times[0] - ROUNDING), math.floor(until + ROUNDING) + 1)
        if self.course.shut[self.course.poses[frames], walk.cells_at(frames)].any():
            return math.inf
        return float(self._at_risk(walk.at(frames), frames).sum())

    def _at_risk(self, feet: Points, frames: Ints) -> Bools:
        points = (feet + self.sight_height * UP + MARGIN[:, None]).reshape(-1, 3)
        seen = self.watch.sees(points, np.tile(frames, len(MARGIN)))
        at_risk: Bools = seen.reshape(len(MARGIN), -1).any(axis=0)
        return at_risk

    def _learn(self, walk: Walk, frames: Ints) -> Work[None]:
        """Makes cells unsafe whenever the places where `walk` was seen, on `frames`, are seen."""
        after = np.searchsorted(walk.times, frames).clip(1, len(walk.times) - 1)
        cells = walk.cells_at(frames)
        # Either end of a step will stop it, and every route needs the start and the goal.
        needed = np.isin(cells, [self.course.start, self.course.goal])
        needed &= (walk.at(frames) != self.course.points[cells]).any(axis=1)
        cells = np.where(needed, walk.cells[after] + walk.cells[after - 1] - cells, cells)
        always = np.arange(len(self.watch))
        for cell, feet in dict(zip(cells, walk.at(frames), strict=True)).items():
            self.unsafe[:, cell] |= self._at_risk(np.tile(feet, (len(always), 1)), always)
            yield 0.0
        self.unsafe[frames, cells] = True
        self._share_with_hops()

    def _look_at_hops(self, walk: Walk, frames: Ints, radius: float) -> Work[None]:
        """Makes the hops near where `walk` was seen on one unsafe whenever their paths are seen."""
        count, hops = len(self.course.floor), self.course.floor.hops
        nodes, places = walk.cells_at(frames), walk.at(frames)
        self.unsafe[frames, nodes] = True
        near = np.isin(count + np.arange(len(hops)), nodes)
        for place in places[run_starts(nodes)]:
            near |= length(hops.paths[:, 0] - place) <= radius
        yield from self._see_hops(np.flatnonzero(near))
        always = np.arange(len(self.watch))
        for node, feet in dict(zip(nodes, places, strict=True)).items():
            self.unsafe[:, node] |= self._at_risk(np.tile(feet, (len(always), 1)), always)
            yield 1.0

    def _see_hops(self, rows: Ints) -> Work[None]:
        floor, rows = self.course.floor, rows[~self.hops_looked_at[rows]]
        self.hops_looked_at[rows] = True
        if len(rows):
            points = floor.hops.paths[rows, 2::4].reshape(-1, 3) + self.sight_height * UP
            seen = yield from seen_by_frame(self.watch, points, floor.grid.spacing)
            self.unsafe[:, len(floor) + rows] |= seen.reshape(len(seen), len(rows), -1).any(axis=2)

    def _share_with_hops(self) -> None:
        floor = self.course.floor
        self.unsafe[:, len(floor) :] |= self.unsafe[:, floor.hops.targets]

    def _look_closely(self, places: Points, radius: float, looked_at: Bools) -> Work[None]:
        """Makes the cells near `places` unsafe whenever a third of a step from them is seen."""
        course = self.course
        near = np.zeros(len(looked_at), dtype=bool)
        for place in places:
            near |= length(course.points[: len(near)] - place) <= radius
        cells = np.flatnonzero(near & ~looked_at)
        looked_at[cells] = True
        for others in course.floor.neighbours[cells].T if len(cells) else ():
            ends = course.points[np.where(others == NO_CELL, cells, others)]
            points = (2 * course.points[cells] + ends) / 3 + self.sight_height * UP
            seen = yield from seen_by_frame(self.watch, points, course.floor.grid.spacing)
            self.unsafe[:, cells] |= seen
        self._share_with_hops()


def _departure(walk: Walk) -> int:
    return math.floor(walk.times[1] + ROUNDING) if 0 in walk.waits else 0


def _corners(points: Points) -> Points:
    """`points` without the repeats, and without those that lie along a straight stretch."""
    points = without_repeats(points)
    steps = np.diff(points, axis=0)
    steps /= length(steps)[:, None]
    turns: Bools = length(np.diff(steps, axis=0)) > ROUNDING
    corners: Points = points[np.pad(turns, 1, constant_values=True)]
    return corners
