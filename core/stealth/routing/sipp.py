"""Safe-interval path planning: walks that keep to each node while it is safe.

The search runs over intervals, a node's unbroken runs of safe frames, so waiting costs it nothing
and every frame is taken into account. Both ends of a move are safe for all of that move. A margin
only shortens the intervals, so one table of the moves between them serves every margin and leg.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...numerics.arrays import Bools, Floats, Ints, ragged_ranges
from ...numerics.groups import chunks, first_rows
from ...numerics.runs import Runs, keys_of
from ...numerics.tolerances import TIE
from ...work import PAUSE, Work
from .course import Course, Moves
from .search import Search
from .walks import Walk

WINDOW = 12  # steps; states reached within this of each other are taken together
INTERVALS_AT_ONCE = 5000
KEPT_SEARCHES = 4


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
    # By margin and direction: the part of an earlier search's way that is still open.
    known_ways: dict[tuple[float, bool], tuple[Ints, Floats]] = field(default_factory=dict)
    _searches: dict[tuple[float, bool], Search] = field(default_factory=dict, init=False)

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
        around = ragged_ranges(course.moves.firsts[nodes], course.moves.counts[nodes])[1]
        changed[course.moves.others[around]] = True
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
                states, times = search.way()
                legs, intervals = np.divmod(states, len(kept))
                rest = np.logical_and.accumulate(kept[intervals][::-1])[::-1]
                ways[key] = (legs * len(runs) + numbers[intervals])[rest], times[rest]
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

    def search(
        self, margin: float, *, backwards: bool = False, whole: bool = False
    ) -> Work[Search]:
        """From the start until the goal is reached, or if `whole` as far as it goes.

        `backwards` it goes from the goal, with time counted back from the horizon.
        """
        if (search := self._searches.pop((margin, backwards), None)) is None:
            opens, closes = self.within(margin)
            places = [self._starts(), *map(self._on, self.course.places[1:])]
            places = [intervals[opens[intervals] <= closes[intervals]] for intervals in places]
            if backwards:
                opens, closes, places = self.horizon - closes, self.horizon - opens, places[::-1]
            yield PAUSE
            window = WINDOW * self.course.spacing * float(self.course.pace.min())
            durations = self.moves.back if backwards else self.moves.there
            search = Search(self.moves, durations, (opens, closes), places, window)
            if way := self.known_ways.get((margin, backwards)):
                search.rejoin(*way)
        self._searches[margin, backwards] = search
        for key in list(self._searches)[:-KEPT_SEARCHES]:
            del self._searches[key]
        yield PAUSE
        return (yield from search.run(whole=whole))

    def earliest_walk(self, margin: float) -> Work[Walk | None]:
        found = yield from self.search(margin)
        if not found.arrives:
            return None
        chain = found.intervals_to(found.end)
        least, most = self._delays(chain, margin)
        # Few long waits read better than many short ones: each lasts until the way is clear for as
        # far as it can be.
        delays, step = least.copy(), 0
        while step < len(delays):
            stop = max(int(np.searchsorted(least, most[step] + TIE, side="right")), step + 1)
            delays[step:stop], step = least[stop - 1], stop
        return Walk.through(self.course, self.nodes[chain], delays)

    def latest_walk(self, margin: float) -> Work[Walk | None]:
        """The walk that waits longest at the start, and still arrives by the last frame."""
        found = yield from self.search(margin, backwards=True)
        if not found.arrives:
            return None
        chain = found.intervals_to(found.end)[::-1]
        return Walk.through(self.course, self.nodes[chain], self._delays(chain, margin)[1].clip(0))

    def _on(self, cells: Ints) -> Ints:
        nodes = np.union1d(cells, self.course.rests[cells])
        firsts = self.nodes.searchsorted(nodes)
        return ragged_ranges(firsts, self.nodes.searchsorted(nodes, side="right") - firsts)[1]

    def _starts(self) -> Ints:
        """A player who may choose begins upright, unless it could not crouch down in time."""
        cells, bends = self.course.places[0], self.course.bends
        first, every = (
            intervals[self.opens[intervals] == 0] for intervals in map(self._on, (cells[:1], cells))
        )
        bend = bends.costs[bends.sources == cells[0]].min(initial=np.inf)
        walking = first[self.nodes[first] == cells[0]]
        return np.asarray(first if (self.closes[walking] >= bend).any() else every)

    def _delays(self, chain: Ints, margin: float) -> tuple[Floats, Floats]:
        """The least and the most by which each move of `chain` may follow an unhindered walk's."""
        unhindered = self.course.times_along(self.nodes[chain])
        opens, closes = (times[chain] for times in self.within(margin))
        least = np.maximum(opens[:-1], opens[1:]) - unhindered[:-1]
        most = np.minimum(closes[:-1], closes[1:]) - unhindered[1:]
        return np.maximum.accumulate(least), np.minimum.accumulate(most[::-1])[::-1]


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
