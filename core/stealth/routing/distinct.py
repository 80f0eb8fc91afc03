"""The really different ways through a level, and the openings that decide them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...navigation.floor import NO_CELL
from ...navigation.query.openings import Opening, openings_of
from ...numerics.arrays import Ints
from ...numerics.groups import run_starts
from ...numerics.tolerances import TIE
from ...work import Work
from ..search.sipp import SafeIntervals
from ..search.walks import Walk
from .course import Course
from .layers import namesakes
from .margins import widest_margin
from .route import Route
from .router import Router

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
    detours, routes = _Detours(router, openings, first), []
    others, best = (yield from detours.routes(count - 1)), (yield from router.best_margin())
    for route in (first, *sorted(others, key=lambda one: one.walk.times[-1])):
        unused = set(range(len(openings.each))) - openings.met_by(route.walk)[1]
        alone = (yield from router.closing(openings.nodes(unused), margin)).intervals
        frames = yield from widest_margin(alone, best.frames if best else margin)
        routes.append(Alternative(route, max(frames or 0, margin) * course.frame_time))
    is_used = np.zeros(len(course.layers[-1].floor), dtype=bool)
    used = openings.cells[course.cells[(yield from nodes_on_a_way(router.intervals, margin))]]
    is_used[used[used != NO_CELL]] = True
    unusable = [one for one in openings.each if not is_used[one.sides].all(axis=0).any()]
    return DistinctRoutes(routes, [openings.each[n] for n in sorted(detours.needed)], unusable)


class _Detour(NamedTuple):
    arrival: float
    closed: frozenset[int]
    through: frozenset[int]


class _Detours:
    """Closes each opening of a route in turn, and sees which way is left."""

    def __init__(self, router: Router, openings: _Openings, first: Route) -> None:
        self._router, self._openings, self._margin = router, openings, first.margin
        self._chosen = [openings.met_by(first.walk)[0]]
        self._tried, self._found = set[frozenset[int]](), list[_Detour]()
        self.needed = set[int]()

    def routes(self, count: int) -> Work[list[Route]]:
        routes, unexplored = list[Route](), [(frozenset[int](), self._chosen[0])]
        while len(routes) < count and (self._found or unexplored):
            if not self._found:
                yield from self._close_each(*unexplored.pop(0))
                continue
            self._found.remove(best := min(self._found, key=self._cost))
            if self._is_new(best.through):
                router = yield from self._closing(best.closed)
                route = (yield from router.rough_route()) and (yield from router.route())
                if route and self._is_new(through := self._openings.met_by(route.walk)[0]):
                    routes.append(route)
                    self._chosen.append(through)
                    unexplored.append((best.closed, through))
        return routes

    def _close_each(self, closed: frozenset[int], through: frozenset[int]) -> Work[None]:
        for number in sorted(through - self.needed):
            if (more := closed | {number}) not in self._tried and len(self._tried) < MOST_TRIES:
                self._tried.add(more)
                intervals = (yield from self._closing(more)).intervals
                if (walk := (yield from intervals.earliest_walk(self._margin))) is not None:
                    self._found.append(
                        _Detour(walk.times[-1], more, self._openings.met_by(walk)[0])
                    )
                elif not closed:
                    self.needed.add(number)

    def _closing(self, numbers: frozenset[int]) -> Work[Router]:
        return self._router.closing(self._openings.nodes(numbers), self._margin)

    def _is_new(self, through: frozenset[int]) -> bool:
        """A known route with a loop added to it is not."""
        return not any(known <= through for known in self._chosen)

    def _cost(self, detour: _Detour) -> float:
        differences = min(len(detour.through ^ known) for known in self._chosen)
        return detour.arrival / (1 + NOVELTY * differences)


def nodes_on_a_way(intervals: SafeIntervals, margin: float) -> Work[Ints]:
    """Those that can be reached by a time from which the goal can still be reached."""
    out = yield from intervals.search(margin, whole=True)
    back = yield from intervals.search(margin, backwards=True, whole=True)
    in_time = out.arrivals + back.arrivals <= intervals.horizon + 4 * TIE
    return np.unique(intervals.nodes[in_time.any(axis=0) & out.arrives])
