"""The earliest arrival in each safe interval, at each stage of a mission."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...numerics.arrays import Bools, Floats, Ints
from ...numerics.tolerances import TIE
from ...work import PAUSE, Work
from ..routing.course import Course, Moves
from ..routing.stages import Stages
from .timers import Timers

NO_LABEL = -1
WINDOW = 20  # steps; states reached within this of each other are taken together
WINDOWS_AHEAD = 4  # what is reached later than this many waits apart, and is not sorted each time


@dataclass(frozen=True, eq=False)
class Intervals:
    """s of them, as a search meets them."""

    moves: Moves
    opens: Floats  # (s,)
    closes: Floats
    needs: Ints  # (s,), the bits that a stage must hold
    holds_open: Ints  # (s,), as a course has it: one who is in that doorway needs them no more
    starts: Ints
    goals: Ints
    steps: list[Ints]  # where each step of the stages can be taken


@dataclass(frozen=True, eq=False)
class Chain:
    """k points from the start. A step of the stages is one interval twice."""

    intervals: Ints
    stages: Ints
    times: Floats

    def __getitem__(self, chosen: Bools | slice) -> "Chain":
        return Chain(self.intervals[chosen], self.stages[chosen], self.times[chosen])


class Search:
    """A state is an interval at one stage. A label is one arrival in a state.

    It goes only as far as it is asked to, and can be asked to go on. A state that is reached sooner
    is taken again, as is one that is reached with more time left on a switch.
    """

    def __init__(
        self, course: Course, stages: Stages, intervals: Intervals, *, backwards: bool = False
    ) -> None:
        """`backwards` it goes from the goal, and the intervals must have their time reversed."""
        self._moves, self._holds = intervals.moves, stages.holds
        self._durations = intervals.moves.back if backwards else intervals.moves.there
        self._opens, self._closes = intervals.opens, intervals.closes + TIE
        self._needs = intervals.needs if intervals.needs.any() else None
        self._holds_open, self._backwards = intervals.holds_open, backwards
        self._to_stay = intervals.needs * (intervals.holds_open == 0)
        self._window = WINDOW * course.spacing * float(course.pace.min())
        count = self._count = len(self._opens)
        self._arrivals = np.full(len(stages) * count + 1, np.inf)  # the last is for no state
        self._winners = np.empty(len(self._arrivals), dtype=np.int32)
        self._timers = Timers(stages, count)
        self._labels, self._pending = _Labels(self._timers.count), np.zeros(0, dtype=np.intp)
        self._parked, self._parked_from = list[Ints](), -np.inf
        self._end, self.arrival = NO_LABEL, np.inf
        self._known_way: Chain | None = None

        # A timer that the goal has no need of is let go before it.
        timers, goals = stages.holds & stages.locks.timed, intervals.goals
        finals = [
            (n, goals[timers[n] & ~intervals.needs[goals] == 0]) for n in stages.finals.tolist()
        ]
        firsts, lasts = ([(0, intervals.starts)], finals)[:: -1 if backwards else 1]
        self._exits: list[list[tuple[int, Ints]]] = [[] for _ in range(len(stages))]
        self._has_exit = np.zeros(len(self._arrivals), dtype=bool)
        for step, places in zip(stages.steps, intervals.steps, strict=True):
            before, after = (step.after, step.before) if backwards else (step.before, step.after)
            self._add_exit(before, after, places)
        for last, places in lasts:
            self._add_exit(last, NO_LABEL, places)
        self._lesser = count * _lesser_stages(self._exits, stages.holds, self._timers.is_timed)
        for first, places in firsts:
            starts = places[self._opens[places] <= self._closes[places]]
            starts = starts if backwards else starts[intervals.needs[starts] == 0]
            clocks = self._timers.started(first, self._closes[starts])
            self._enter(first, starts, self._opens[starts], np.full(len(starts), NO_LABEL), clocks)

    @property
    def arrivals(self) -> Floats:
        """(stages, s), at that stage or at one that is further on; inf where there is none."""
        return self._arrivals[:-1].reshape(len(self._holds), self._count)

    @property
    def arrives(self) -> bool:
        return self._end != NO_LABEL

    def way(self) -> Chain:
        """The earliest to the end."""
        labels, parents = [self._end], self._labels.parents
        while (parent := parents.item(labels[-1])) != NO_LABEL:
            labels.append(parent)
        stages, intervals = np.divmod(self._labels.states[labels[::-1]], self._count)
        return Chain(intervals, stages, self._labels.times[labels[::-1]])

    def rejoin(self, way: Chain) -> None:
        """The end of a `way` that was found with less in its way, and that is still open.

        No way is sooner, so the search is over once it gets to one of its states in time.
        """
        self._known_way = way

    def run(self, *, whole: bool = False) -> Work["Search"]:
        """Until no sooner arrival at the end is possible; or if `whole`, as far as it goes."""
        labels = self._labels
        while True:
            times = labels.times[self._pending]
            now = times.min(initial=np.inf)
            if self._parked and now + self._window > self._parked_from:
                self._unpark()
                continue
            if now == np.inf or (not whole and (now >= self.arrival or self._has_rejoined())):
                return self
            due = times <= now + self._window
            current, self._pending = self._pending[due], self._pending[~due]
            states = labels.states[current]
            live = times[due] <= self._arrivals[states]
            if self._timers.count:
                timed = self._timers.is_timed[states // self._count]
                if timed.any():
                    self._spread_timed(current[timed], states[timed])
                live &= ~timed
            if live.any():
                self._spread(current[live], states[live])
            yield PAUSE

    def _add_exit(self, stage: int, onward: int, places: Ints) -> None:
        if len(places):
            self._exits[stage].append((onward, np.sort(places)))
        self._has_exit[stage * self._count + places] = True

    def _unpark(self) -> None:
        waiting = np.concatenate([self._pending, *self._parked])
        times = self._labels.times[waiting]
        self._parked_from = times.min(initial=np.inf) + WINDOWS_AHEAD * self._window
        soon = times <= self._parked_from
        self._pending, self._parked = waiting[soon], [] if soon.all() else [waiting[~soon]]

    def _has_rejoined(self) -> bool:
        if (way := self._known_way) is None:
            return False
        states, labels = way.stages * self._count + way.intervals, self._labels
        met = (self._arrivals[states] <= way.times + TIE) & ~self._timers.is_timed[way.stages]
        for point in np.flatnonzero(met)[::-1].tolist():
            # It may be a stage further on that has got there.
            label = int(self._winners[states[point]])
            if 0 <= label < labels.count and labels.states[label] == states[point]:
                if labels.times[label] > way.times[point] + TIE:
                    continue
                rest, first = slice(point + 1, None), labels.count
                parents = np.append(label, first + np.arange(len(states)))[
                    : len(states) - point - 1
                ]
                added = labels.add(states[rest], way.times[rest], parents, None)
                self._end, self.arrival = np.append(label, added)[-1], way.times[-1]
                self._known_way = None
                return True
        return False

    def _offers(self, labels: Ints, states: Ints) -> tuple[Ints, Ints, Ints, Floats]:
        """Every move from these: its row of them, its own number, its interval and its time."""
        moves, intervals = self._moves, states % self._count
        counts = moves.counts[intervals]
        rows = np.arange(len(states)).repeat(counts)
        chosen = np.arange(len(rows)) + (moves.firsts[intervals] - counts.cumsum() + counts)[rows]
        others = moves.others.take(chosen).astype(np.intp)
        times = np.maximum(self._labels.times[labels][rows], self._opens[others])
        return rows, chosen, others, times + self._durations[chosen]

    def _latest(self, sources: Ints, others: Ints) -> Floats:
        """By when a move from each of the states `sources` must be over."""
        latest = np.minimum(self._closes[sources % self._count], self._closes[others])
        if self._needs is not None:
            stages, ones = np.divmod(sources, self._count)
            entered = ones if self._backwards else others
            crosses = self._holds_open[ones] != self._holds_open[others]
            needs = self._to_stay[others] | self._needs[entered] * crosses
            latest[needs & ~self._holds[stages] != 0] = -np.inf
        return np.asarray(latest)

    def _spread(self, labels: Ints, states: Ints) -> None:
        rows, _, others, times = self._offers(labels, states)
        onward = others + (states - states % self._count)[rows]
        good = (times + TIE < self._arrivals[onward]).nonzero()[0]
        good = good[times[good] <= self._latest(states[rows[good]], others[good])]
        self._accept(onward[good], times[good], labels[rows[good]])

    def _spread_timed(self, labels: Ints, states: Ints) -> None:
        rows, chosen, others, times = self._offers(labels, states)
        latest = self._latest(states[rows], others)
        good = ((times <= latest) & (times < np.inf)).nonzero()[0]
        rows, times, stages = rows[good], times[good], states[rows[good]] // self._count
        clocks: Floats = self._labels.clocks[labels[rows]]
        clocks = self._timers.moved(clocks, stages, self._durations[chosen[good]], latest[good])
        self._accept_timed(others[good] + stages * self._count, times, labels[rows], clocks)

    def _enter(
        self, stage: int, intervals: Ints, times: Floats, parents: Ints, clocks: Floats
    ) -> None:
        states, good = stage * self._count + intervals, np.ones(len(intervals), dtype=bool)
        if self._needs is not None:
            good = self._to_stay[intervals] & ~self._holds[stage] == 0
        if self._timers.is_timed[stage]:
            self._accept_timed(states[good], times[good], parents[good], clocks[good])
        else:
            good &= times + TIE < self._arrivals[states]
            self._accept(states[good], times[good], parents[good])

    def _accept(self, states: Ints, times: Floats, parents: Ints) -> None:
        """The earliest offer for each state. All of them are sooner than it was reached before."""
        if not len(states):
            return
        arrivals, winners = self._arrivals, self._winners
        np.minimum.at(arrivals, states, times)
        won = (times == arrivals[states]).nonzero()[0]
        # Only the last write to a state stands, which drops the repeats without a sort.
        winners[states[won]] = won
        won = won[winners[states[won]] == won]
        states, times = states[won], times[won]
        if self._lesser.size:
            lesser = np.minimum(
                states + self._lesser.take(states // self._count, 1), len(arrivals) - 1
            )
            arrivals[lesser] = np.minimum(arrivals[lesser], times - TIE)
        self._queue(states, times, parents[won], None)

    def _accept_timed(self, states: Ints, times: Floats, parents: Ints, clocks: Floats) -> None:
        won = self._timers.worthwhile(states, times, clocks, self._arrivals)
        self._queue(states[won], times[won], parents[won], clocks[won])

    def _queue(self, states: Ints, times: Floats, parents: Ints, clocks: Floats | None) -> None:
        labels = self._winners[states] = self._labels.add(states, times, parents, clocks)
        soon = times <= self._parked_from
        self._pending = np.concatenate([self._pending, labels[soon]])
        if not soon.all():
            self._parked.append(labels[~soon])
        if (leaving := self._has_exit[states]).any():
            self._leave(labels[leaving])

    def _leave(self, labels: Ints) -> None:
        stages, intervals = np.divmod(self._labels.states[labels], self._count)
        for stage in sorted(set(stages.tolist())):
            for onward, places in self._exits[stage]:
                there = (stages == stage) & (
                    places.take(places.searchsorted(intervals), mode="clip") == intervals
                )
                if not there.any():
                    continue
                some, times = labels[there], self._labels.times[labels[there]]
                if onward != NO_LABEL:
                    clocks = self._timers.switched(
                        self._labels.clocks[some], stage, onward, self._closes[intervals[there]]
                    )
                    self._enter(onward, intervals[there], times, some, clocks)
                elif times.min() < self.arrival - TIE:
                    self._end, self.arrival = int(some[times.argmin()]), float(times.min())


class _Labels:
    """Columns that grow."""

    def __init__(self, timers: int) -> None:
        self.count = 0
        self.states: Ints = np.zeros(0, dtype=np.intp)
        self.parents: NDArray[Any] = np.zeros(0, dtype=np.int32)
        self.times, self.clocks = np.zeros(0), np.zeros((0, 2, timers))

    def add(self, states: Ints, times: Floats, parents: Ints, clocks: Floats | None) -> Ints:
        rows = slice(self.count, self.count + len(states))
        if rows.stop > len(self.times):
            for name in ("states", "parents", "times", "clocks"):
                old = getattr(self, name)
                setattr(self, name, np.zeros((2 * rows.stop, *old.shape[1:]), old.dtype))
                getattr(self, name)[: self.count] = old[: self.count]
        self.states[rows], self.times[rows], self.parents[rows] = states, times, parents
        if clocks is not None:
            self.clocks[rows] = clocks
        self.count = rows.stop
        return np.arange(rows.start, rows.stop)


def _lesser_stages(exits: list[list[tuple[int, Ints]]], holds: Ints, is_timed: Bools) -> Ints:
    """The shifts (k, stages) from each stage to those that lead to it, and open no more doors.

    To reach a place at one of those is of no use once this one has got there as soon. A stage
    that has fewer than k is padded with shifts past the last.
    """
    leads = np.zeros((len(exits), len(exits)), dtype=bool)
    for stage, some in enumerate(exits):
        leads[[onward for onward, _ in some if onward != NO_LABEL], stage] = True
    leads &= ~is_timed & ~is_timed[:, None] & (holds & ~holds[:, None] == 0)
    while ((further := leads | leads @ leads) != leads).any():
        leads = further
    numbers = np.arange(len(exits), dtype=np.int64)
    shifts = np.sort(np.where(leads, numbers - numbers[:, None], len(exits)), axis=1)
    return np.ascontiguousarray(shifts[:, : leads.sum(axis=1).max()].T)
