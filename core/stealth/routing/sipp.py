"""Safe-interval path planning: walks that keep to each node while it is safe.

The search runs over intervals, a node's unbroken runs of safe frames, so waiting costs it nothing
and every frame is taken into account. Both ends of a move are safe for all of that move. A margin
only shortens the intervals, so one table of the moves between them serves every margin and leg.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ...navigation.grid import BATCH
from ...navigation.query.wavefront import TIE
from ...numerics.arrays import Floats, Ints, ragged_ranges
from ...numerics.groups import chunks, first_rows, run_starts
from ...perception.perception import Flags
from ...work import Work, part
from .course import Course
from .walks import Walk

NO_STATE = -1
WINDOW = 1.5  # steps; states reached within this of each other are taken together


@dataclass(frozen=True, eq=False)
class Moves:
    """From each of s intervals to those that are open together with it for a whole move."""

    firsts: Ints  # (s,), rows of the last two
    counts: Ints  # (s,)
    targets: Ints
    durations: Floats


@dataclass(frozen=True, eq=False)
class Search:
    """A state is an interval on one leg of the way, numbered leg by leg."""

    arrivals: Floats  # (legs, s), the earliest; inf where there is none
    parents: Ints  # (legs * s,)
    end: int  # the state that is first at the goal, or NO_STATE

    @property
    def arrives(self) -> bool:
        return self.end != NO_STATE

    def states_to(self, state: int) -> Ints:
        states = [state]
        while self.parents[states[-1]] != NO_STATE:
            states.append(self.parents[states[-1]])
        return np.array(states[::-1])

    def intervals_to(self, state: int) -> Ints:
        intervals = self.states_to(state) % self.arrivals.shape[1]
        return np.asarray(intervals[run_starts(intervals)])


@dataclass(frozen=True, eq=False)
class SafeIntervals:
    """s intervals, by node and then by time. Times and margins are in frames."""

    course: Course
    nodes: Ints  # (s,)
    opens: Floats  # (s,)
    closes: Floats  # (s,)
    horizon: int  # the last frame
    _moves: dict[bool, Moves] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, course: Course, risks: Flags, slack: float = 0.0) -> Work["SafeIntervals"]:
        """A node is safe between two frames if it has no `risks` (frames, m) on either.

        With `slack`, a safe frame also stands for that much time on each side of it.
        """
        frames, count = risks.shape
        found = []
        for batch in chunks(count, max(20 * BATCH // frames, 64)):
            some = risks[:, batch] != 0
            # Unsafe before the first frame and after the last, so changes pair up.
            edges = np.flatnonzero(np.diff(some, axis=0, prepend=True, append=True))
            frame, node = np.divmod(edges.astype(np.int64), some.shape[1])
            found.append(np.sort((node + batch.start) * (frames + 1) + frame))
            yield batch.start / count
        nodes, bounds = np.divmod(np.concatenate(found).reshape(-1, 2), frames + 1)
        opens, closes = (bounds + np.array([-slack, slack - 1])).clip(0, frames - 1).T
        return cls(course, nodes[:, 0], opens.copy(), closes.copy(), frames - 1)

    def within(self, margin: float) -> tuple[Floats, Floats]:
        """When each opens and closes, if every unsafe frame counts `margin` early and late too."""
        return (
            self.opens + margin * (self.opens > 0),
            self.closes - margin * (self.closes < self.horizon),
        )

    def search(
        self, margin: float, *, backwards: bool = False, whole: bool = False
    ) -> Work[Search]:
        """From the start until the goal is reached, or if `whole` as far as it goes.

        `backwards` it goes from the goal, with time counted back from the last frame.
        """
        if backwards not in self._moves:
            self._moves[backwards] = yield from part(self._find_moves(backwards), 0.0, 0.3)
        opens, closes = self.within(margin)
        places = [self._on(cells) for cells in self.course.places]
        places[0] = self._starts()
        places = [intervals[opens[intervals] <= closes[intervals]] for intervals in places]
        if backwards:
            opens, closes, places = self.horizon - closes, self.horizon - opens, places[::-1]
        window = WINDOW * self.course.spacing * float(self.course.pace.min())
        work = _search(self._moves[backwards], opens, closes, places, window, whole)
        return (yield from part(work, 0.3, 1.0))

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

    def _find_moves(self, backwards: bool) -> Work[Moves]:
        # With the nodes' times laid end to end, one search finds the intervals of any node.
        stride = self.horizon + 2
        opens, closes = self.nodes * stride + self.opens, self.nodes * stride + self.closes
        counts, targets = [np.zeros(0, np.intp)], [np.zeros(0, np.int32)]
        times: list[Floats] = [np.zeros(0)]
        for batch in chunks(len(self.nodes), BATCH // 20):
            rows, others, durations = self.course.moves_from(self.nodes[batch], backwards=backwards)
            order = rows.argsort(kind="stable")
            order = order[np.isfinite(durations[order])]
            rows, base, durations = rows[order], others[order] * np.int64(stride), durations[order]
            ready, last = self.opens[batch][rows] + durations, self.closes[batch][rows]
            first = closes.searchsorted(base + ready - TIE)
            many = opens.searchsorted(base + last - durations + TIE, side="right") - first
            moves, reached = ragged_ranges(first, many.clip(0) * (ready <= last + TIE))
            counts.append(np.bincount(rows[moves], minlength=batch.stop - batch.start))
            targets.append(reached.astype(np.int32))
            times.append(durations[moves])
            yield batch.stop / len(self.nodes)
        each = np.concatenate(counts)
        return Moves(first_rows(each), each, np.concatenate(targets), np.concatenate(times))

    def _delays(self, chain: Ints, margin: float) -> tuple[Floats, Floats]:
        """The least and the most by which each move of `chain` may follow an unhindered walk's."""
        unhindered = self.course.times_along(self.nodes[chain])
        opens, closes = (times[chain] for times in self.within(margin))
        least = np.maximum(opens[:-1], opens[1:]) - unhindered[:-1]
        most = np.minimum(closes[:-1], closes[1:]) - unhindered[1:]
        return np.maximum.accumulate(least), np.minimum.accumulate(most[::-1])[::-1]


def _search(
    moves: Moves, opens: Floats, closes: Floats, places: Sequence[Ints], window: float, whole: bool
) -> Work[Search]:
    """Through an interval of each of `places` in turn. A state reached sooner is taken again."""
    count, legs, horizon = len(opens), len(places) - 1, closes.max(initial=1.0)
    arrivals, parents = np.full(legs * count, np.inf), np.full(legs * count, NO_STATE)
    at_stop, queued = np.zeros((2, legs * count), dtype=bool)
    for leg, intervals in enumerate(places[1:-1]):
        at_stop[leg * count + intervals] = True
    ends, closes = (legs - 1) * count + places[-1], closes + TIE
    pending, reached = places[0][:0], places[0]
    arrivals[reached] = opens[reached]
    while True:
        while len(reached):
            fresh = reached[~queued[reached]]
            pending, queued[fresh] = np.concatenate([pending, fresh]), True
            stopped = reached[at_stop[reached]]
            stopped = stopped[arrivals[stopped] < arrivals[stopped + count] - TIE]
            reached = stopped + count
            arrivals[reached], parents[reached] = arrivals[stopped], stopped
        times = arrivals[pending]
        now = times.min(initial=np.inf)
        if now >= (np.inf if whole else arrivals[ends].min(initial=np.inf)):
            break
        due = times <= now + window
        current, pending = np.sort(pending[due]), pending[~due]
        queued[current], intervals = False, current % count
        rows, chosen = ragged_ranges(moves.firsts[intervals], moves.counts[intervals])
        others = moves.targets[chosen].astype(np.intp)
        times = np.maximum(arrivals[current][rows], opens[others]) + moves.durations[chosen]
        states = others + (current - intervals)[rows]
        good = np.flatnonzero(times < arrivals[states] - TIE)
        good = good[times[good] <= np.minimum(closes[intervals[rows[good]]], closes[others[good]])]
        states, sources, times = states[good], current[rows[good]], times[good]
        np.minimum.at(arrivals, states, times)
        won = times == arrivals[states]
        parents[states[won]] = sources[won]
        reached = states[parents[states] == sources]
        yield float(now / horizon)
    arrives = np.isfinite(arrivals[ends]).any()
    end = int(ends[arrivals[ends].argmin()]) if arrives else NO_STATE
    return Search(arrivals.reshape(legs, count), parents, end)
