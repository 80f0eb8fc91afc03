"""Safe-interval path planning: walks that keep to each node while it is safe.

The search runs over intervals, a node's unbroken runs of safe frames, so waiting costs it nothing
and every frame is taken into account. Both ends of a move are safe for all of that move. A margin
only shortens the intervals, so one table of the moves between them serves every margin and stage.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from ...numerics.arrays import Bools, Floats, Ints, ragged_ranges
from ...numerics.groups import chunks, first_rows
from ...numerics.runs import Runs, keys_of
from ...numerics.tolerances import TIE
from ...work import PAUSE, Work
from ..routing.course import Course, Moves
from ..routing.stages import Stages
from .labels import Chain, Intervals, Search
from .walks import Walk

INTERVALS_AT_ONCE = 4000
KEPT_SEARCHES = 4

# A margin, whether it is searched backwards, and the things that are left alone.
Question: TypeAlias = tuple[float, bool, int]


@dataclass(frozen=True, eq=False)
class SafeIntervals:
    """s intervals, by node and then by time. Times and margins are in frames.

    The guards are known past the `horizon`, so that a margin means the same at the end of the time.
    """

    course: Course
    runs: Runs
    horizon: int  # the last frame on which a walk may arrive
    last: int  # that is known
    slack: float  # the time on each side of a safe frame that it stands for too
    moves: Moves  # to the intervals that are open together with each for a whole move
    # The part of an earlier search's way that is still open.
    known_ways: dict[Question, Chain] = field(default_factory=dict)
    _searches: dict[Question, Search] = field(default_factory=dict, init=False)

    @classmethod
    def of(
        cls, course: Course, unsafe: Runs, frames: int, horizon: int, slack: float = 0.0
    ) -> Work["SafeIntervals"]:
        """A node is safe between two of the `frames` if it is `unsafe` on neither."""
        runs = unsafe.gaps(len(course.cells), frames)
        runs = runs[runs.firsts <= horizon]
        yield PAUSE
        moves = yield from _moves_between(course, runs, np.arange(len(runs)), slack)
        return cls(course, runs, horizon, frames - 1, slack, moves)

    def without(self, unsafe: Runs) -> Work["SafeIntervals"]:
        """Less these times. Only the moves at their nodes are found again."""
        course, moves, nodes = self.course, self.moves, np.unique(unsafe.rows)
        frames, rows = self.last + 1, np.arange(len(nodes))
        before = self.runs.taken(nodes).gaps(len(nodes), frames)
        left = Runs.union([before, unsafe.taken(nodes)]).gaps(len(nodes), frames).taken(rows, nodes)
        changed = np.zeros(len(course.cells), dtype=bool)
        changed[nodes] = True
        kept = ~changed[self.nodes]
        runs = Runs.union([self.runs[kept], left[left.firsts <= self.horizon]])
        numbers = np.zeros(len(kept), dtype=np.int32)
        numbers[kept] = np.flatnonzero(~changed[runs.rows])
        yield PAUSE
        changed[course.moves.around(nodes)] = True
        redone = np.flatnonzero(changed[runs.rows])
        fresh = yield from _moves_between(course, runs, redone, self.slack)
        firsts, counts = np.zeros((2, len(runs)), dtype=np.intp)
        firsts[numbers[kept]], counts[numbers[kept]] = moves.firsts[kept], moves.counts[kept]
        firsts[redone], counts[redone] = fresh.firsts + len(moves.others), fresh.counts
        yield PAUSE
        others = np.append(numbers[moves.others], fresh.others)
        yield PAUSE
        there = np.append(moves.there, fresh.there)
        yield PAUSE
        back = np.append(moves.back, fresh.back)
        yield PAUSE
        moves, ways = Moves(firsts, counts, others, there, back), {}
        for key, search in list(self._searches.items())[-1:]:
            if search.arrives:
                way = search.way()
                way = way[np.logical_and.accumulate(kept[way.intervals][::-1])[::-1]]
                ways[key] = replace(way, intervals=numbers[way.intervals].astype(np.intp))
        return replace(self, runs=runs, moves=moves, known_ways=ways)

    @cached_property
    def nodes(self) -> Ints:
        return self.runs.rows

    @cached_property
    def opens(self) -> Floats:
        return np.asarray(np.maximum(self.runs.firsts - self.slack, 0.0))

    @cached_property
    def closes(self) -> Floats:
        """inf for one that is safe for as long as is known."""
        stops = self.runs.stops
        return np.where(stops > self.last, np.inf, stops - 1 + self.slack)

    def is_safe(self, nodes: Ints, frames: Ints) -> Bools:
        return self.runs.holds(nodes, frames)

    def within(self, margin: float) -> tuple[Floats, Floats]:
        """When each opens and closes, if every unsafe frame counts `margin` early and late too."""
        return self.opens + margin * (self.opens > 0), np.minimum(
            self.closes - margin, self.horizon
        )

    def room_at(self, nodes: Ints, frames: Ints) -> Floats:
        """The frames to the nearest on which each of `nodes` is unsafe."""
        runs = (self.runs.begins.searchsorted(keys_of(nodes, frames), side="right") - 1).clip(0)
        opens = np.where(self.opens[runs] > 0, self.opens[runs], -np.inf)
        room = np.minimum(frames - opens, self.closes[runs] - frames)
        return np.where(self.is_safe(nodes, frames), room + 1, 0.0)

    def search(
        self, margin: float, *, backwards: bool = False, whole: bool = False, leaving: int = 0
    ) -> Work[Search]:
        """From the start until the goal is reached, or if `whole` as far as it goes.

        `backwards` it goes from the goal, with time counted back from the horizon. It takes none
        of the things whose bits are in `leaving`.
        """
        if (search := self._searches.pop(question := (margin, backwards, leaving), None)) is None:
            opens, closes = self.within(margin)
            times = (self.horizon - closes, self.horizon - opens) if backwards else (opens, closes)
            stages = self.course.stages.without(leaving)
            intervals = intervals_of(
                self.course, stages, self.moves, self.nodes, times, self._starts()
            )
            yield PAUSE
            search = Search(self.course, stages, intervals, backwards=backwards)
            if (way := self.known_ways.get(question)) is not None:
                search.rejoin(way)
        self._searches[question] = search
        for key in list(self._searches)[:-KEPT_SEARCHES]:
            del self._searches[key]
        yield PAUSE
        return (yield from search.run(whole=whole))

    def earliest_walk(self, margin: float, leaving: int = 0) -> Work[Walk | None]:
        found = yield from self.search(margin, leaving=leaving)
        if not found.arrives:
            return None
        way = found.way()
        least, most = self._delays(way, margin)
        for press, last, spare in self._timed_moves(way):
            most[: last + 1] = most[: last + 1].clip(max=least[press] + spare)
        # Few long waits read better than many short ones: each lasts until the way is clear for as
        # far as it can be.
        delays, step = least.copy(), 0
        while step < len(delays):
            stop = max(int(np.searchsorted(least, most[step] + TIE, side="right")), step + 1)
            delays[step:stop], step = least[stop - 1], stop
        return Walk.through(self.course, self.nodes[way.intervals], way.stages, delays)

    def latest_walk(self, margin: float) -> Work[Walk | None]:
        """The walk that waits longest at the start, and still arrives by the last frame."""
        found = yield from self.search(margin, backwards=True)
        if not found.arrives:
            return None
        way = found.way()[::-1]
        delays = self._delays(way, margin)[1].clip(0)
        return Walk.through(self.course, self.nodes[way.intervals], way.stages, delays)

    def _starts(self) -> Ints:
        """A player who may choose begins upright, unless it could not crouch down in time."""
        cells, bends = self.course.places[0], self.course.bends
        first, every = (
            intervals[self.opens[intervals] == 0]
            for intervals in (_on(self.course, self.nodes, some) for some in (cells[:1], cells))
        )
        bend = bends.costs[bends.sources == cells[0]].min(initial=np.inf)
        walking = first[self.nodes[first] == cells[0]]
        return np.asarray(first if (self.closes[walking] >= bend).any() else every)

    def _timed_moves(self, way: Chain) -> list[tuple[int, int, float]]:
        """For each timer: the move that starts it, the last that needs it, and its spare time."""
        times, spans = self.course.times_along(self.nodes[way.intervals]), self.course.stages.spans
        return [
            (first - 1, min(last, len(times) - 2), frames - (times[last] - times[first]))
            for first, last, frames in spans(way.stages)
        ]

    def _delays(self, way: Chain, margin: float) -> tuple[Floats, Floats]:
        """The least and the most by which each move of `way` may follow an unhindered walk's."""
        unhindered = self.course.times_along(self.nodes[way.intervals])
        opens, closes = (times[way.intervals] for times in self.within(margin))
        least = np.maximum.accumulate(np.maximum(opens[:-1], opens[1:]) - unhindered[:-1])
        most = np.minimum(closes[:-1], closes[1:]) - unhindered[1:]
        most, timed = np.minimum.accumulate(most[::-1])[::-1], self._timed_moves(way)
        for press, last, spare in timed * len(timed):  # one may put off another
            least[press:] = least[press:].clip(least[last] - spare)
            most[: last + 1] = most[: last + 1].clip(max=most[press] + spare)
        return least, most


def intervals_of(
    course: Course,
    stages: Stages,
    moves: Moves,
    nodes: Ints,
    times: tuple[Floats, Floats],
    starts: Ints,
) -> Intervals:
    """For intervals on the ascending `nodes` (s,), which open and close at `times`."""
    needs, holds_open = course.needs[nodes], course.holds_open[nodes]
    found = dict[tuple[int, bool], Ints]()
    for step in stages.steps:
        if (key := (step.thing, step.cells is None)) in found:
            continue
        if step.cells is None:
            beside = np.unique(moves.around(np.flatnonzero(needs >> step.thing & 1)))
            found[key] = beside[(needs[beside] >> step.thing & 1 == 0) | (holds_open[beside] > 0)]
        else:
            found[key] = _on(course, nodes, step.cells)
            if stages.locks.switches >> step.thing & 1:  # the Use key opens a door at hand too
                found[key] = found[key][~course.by_shut_door[nodes[found[key]]]]
    steps = [found[step.thing, step.cells is None] for step in stages.steps]
    goals = _on(course, nodes, course.places[-1])
    return Intervals(moves, *times, needs, holds_open, starts, goals, steps)


def _on(course: Course, nodes: Ints, cells: Ints) -> Ints:
    """The intervals on `cells`, given the node of each."""
    wanted = course.copies_of(np.union1d(cells, course.rests[cells]))[1]
    firsts = nodes.searchsorted(wanted)
    return ragged_ranges(firsts, nodes.searchsorted(wanted, side="right") - firsts)[1]


def _moves_between(course: Course, runs: Runs, chosen: Ints, slack: float) -> Work[Moves]:
    """From the `chosen` of `runs`. One search of all their keys finds the runs of any node."""
    moves = course.moves
    yield PAUSE
    nodes, firsts, stops = runs.rows, runs.firsts, runs.stops
    # Both must be safe on this many frames in a row.
    needed = np.ceil(np.minimum(moves.there, moves.back) - 2 * slack - TIE).astype(np.int32) + 1
    bases, parts = keys_of(moves.others, 0), []
    yield PAUSE
    for batch in chunks(max(len(chosen), 1), INTERVALS_AT_ONCE):
        some = chosen[batch]
        rows, taken = ragged_ranges(moves.firsts[nodes[some]], moves.counts[nodes[some]])
        base, need = bases[taken], needed[taken]
        ready, last = firsts[some][rows] + need, stops[some][rows]
        first = runs.ends.searchsorted(base + ready)
        many = runs.begins.searchsorted(base + (last - need), side="right") - first
        which, others = ragged_ranges(first, many.clip(0) * (ready <= last))
        counts, taken = np.bincount(rows[which], minlength=len(some)), taken[which]
        parts.append((counts, others.astype(np.int32), moves.there[taken], moves.back[taken]))
        yield PAUSE
    columns = []
    for column in zip(*parts, strict=True):
        columns.append(np.concatenate(column))
        yield PAUSE
    counts, others, there, back = columns
    return Moves(first_rows(counts), counts, others, there, back)
