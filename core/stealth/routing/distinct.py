"""The really different ways through a level, and the openings that decide them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...navigation.floor import NO_CELL
from ...navigation.query.openings import Opening, openings_of
from ...numerics.arrays import Ints
from ...numerics.groups import run_starts
from ...numerics.tolerances import TIE
from ...work import Work
from .course import Course
from .layers import namesakes
from .margins import widest_margin
from .route import Route
from .router import Router
from .sipp import SafeIntervals
from .walks import Walk

MOST_ROUTES = 6
NOVELTY = 0.05  # of its time, that a route may be slower for each opening in which it differs
MOST_TRIES = 40  # searches with some openings closed


@dataclass(frozen=True, eq=False)
class Alternative:
    route: Route
    best_margin: float  # in seconds, through its own openings alone, on the cells


@dataclass(frozen=True, eq=False)
class DistinctRoutes:
    routes: Sequence[Alternative] = ()  # the earliest first
    needed: Sequence[Opening] = ()  # by every clean route
    unusable: Sequence[Opening] = ()  # by any


@dataclass(frozen=True, eq=False)
class _Openings:
    course: Course
    each: list[Opening]

    @cached_property
    def cells(self) -> Ints:
        """For each cell of the course, its twin on the last layer, where the openings are."""
        floors = [layer.floor for layer in self.course.layers]
        return np.concatenate([namesakes(floor, floors[-1]) for floor in floors])

    def nodes(self, numbers: Iterable[int]) -> Ints:
        """That close these. A stop or a key in a doorway can still be come to."""
        course, on = self.course, self.cells[self.course.cells]
        is_closed, links = np.zeros(len(on), dtype=bool), course.off_mesh
        for one in (self.each[number] for number in numbers):
            if one.kind == "link":
                ends = np.sort(self.cells[np.array([links.sources, links.targets])], axis=0)
                own = np.sort(one.sides, axis=0)
                is_own = np.isin(ends[0], own[0]) & np.isin(ends[1], own[1])
                is_closed[course.cell_count + np.flatnonzero(is_own)] = True
                is_closed |= course.is_aboard(np.arange(len(on))) & np.isin(on, own)
            else:
                is_closed |= np.isin(on, one.sides)
        is_closed[np.concatenate(course.places)] = False
        return np.flatnonzero(is_closed[course.originals])

    def met_by(self, walk: Walk) -> tuple[frozenset[int], frozenset[int]]:
        """Those that it goes through, and not to hide and come back; and all that it touches."""
        on = self.cells[self.course.cells[walk.cells]]
        legs = np.split(on, np.flatnonzero(run_starts(walk.stages))[1:])
        through, touched = set[int](), set[int]()
        for number, one in enumerate(self.each):
            for leg in legs:
                sides = np.isin(leg, one.sides[1]).astype(int) - np.isin(leg, one.sides[0])
                if one.kind != "link":
                    sides = sides[sides != 0]
                elif len(taken := np.flatnonzero(sides[1:] * sides[:-1] < 0)):
                    sides = sides[[taken[0], taken[-1] + 1]]
                else:  # to walk past its end is not to take it
                    continue
                touched |= {number} if len(sides) else set()
                through |= {number} if len(sides) and sides[0] != sides[-1] else set()
        return frozenset(through), frozenset(touched)


def distinct_routes(router: Router, first: Route, count: int) -> Work[DistinctRoutes]:
    """Up to `count`, of which the clean route `first` is one. Each keeps its margin."""
    if count < 2 or first.latest_start is None:
        return DistinctRoutes()
    course, margin = router.course, first.margin
    start = int(course.places[0][-1] - course.firsts[-1])
    openings = _Openings(course, (yield from openings_of(course.layers[-1].floor, start)))
    through, _ = openings.met_by(first.walk)
    chosen, needed = {through: first}, list[int]()
    found: list[tuple[float, frozenset[int], frozenset[int]]] = []  # arrival, closed, through
    waiting, tried = [frozenset([number]) for number in sorted(through)], set[frozenset[int]]()
    while waiting or (found and len(chosen) < count):
        for closed in (one for one in waiting if one not in tried and len(tried) < MOST_TRIES):
            tried.add(closed)
            intervals = (yield from router.closing(openings.nodes(closed), margin)).intervals
            if (walk := (yield from intervals.earliest_walk(margin))) is not None:
                found.append((float(walk.times[-1]), closed, openings.met_by(walk)[0]))
            elif len(closed) == 1:
                needed += closed
        waiting, later = [], list[frozenset[int]]()
        while found and len(chosen) < count:
            found.sort(
                key=lambda one: (
                    one[0] / (1 + NOVELTY * min(len(one[2] ^ known) for known in chosen))
                )
            )
            _, closed, through = found.pop(0)
            if any(known <= through for known in chosen):
                continue
            other = yield from router.closing(openings.nodes(closed), margin)
            if (yield from other.rough_route()) is not None:
                route = yield from other.route()
                through = openings.met_by(route.walk)[0]
                if not any(known <= through for known in chosen):
                    chosen[through] = route
                    later += [closed | {number} for number in sorted(through - {*needed})]
        waiting = later if len(chosen) < count else []

    routes, best = [], (yield from router.best_margin())
    for route in (first, *sorted([*chosen.values()][1:], key=lambda one: one.walk.times[-1])):
        others = set(range(len(openings.each))) - openings.met_by(route.walk)[1]
        alone = (yield from router.closing(openings.nodes(others), margin)).intervals
        frames = yield from widest_margin(alone, best.frames if best else margin)
        routes.append(Alternative(route, max(frames or 0, margin) * course.frame_time))
    is_used = np.zeros(len(course.layers[-1].floor), dtype=bool)
    used = openings.cells[course.cells[(yield from nodes_on_a_way(router.intervals, margin))]]
    is_used[used[used != NO_CELL]] = True
    unusable = [one for one in openings.each if not is_used[one.sides].all(axis=0).any()]
    return DistinctRoutes(routes, [openings.each[number] for number in needed], unusable)


def nodes_on_a_way(intervals: SafeIntervals, margin: float) -> Work[Ints]:
    """Those that can be reached by a time from which the goal can still be reached."""
    out = yield from intervals.search(margin, whole=True)
    back = yield from intervals.search(margin, backwards=True, whole=True)
    in_time = out.arrivals + back.arrivals <= intervals.horizon + 4 * TIE
    return np.unique(intervals.nodes[in_time.any(axis=0) & out.arrives])
