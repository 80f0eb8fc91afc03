"""The earliest arrival in each safe interval, through a mission's stops in turn."""

from collections.abc import Sequence

import numpy as np

from ...numerics.arrays import Floats, Ints
from ...numerics.groups import run_starts
from ...numerics.tolerances import TIE
from ...work import PAUSE, Work
from .course import Moves

NO_STATE = -1


class Search:
    """A state is an interval on one leg of the way, numbered leg by leg.

    It goes only as far as it is asked to, and can be asked to go on. A state that is reached sooner
    is taken again. One that a later leg has reached as soon is of no use, and is dropped.
    """

    def __init__(
        self,
        moves: Moves,
        durations: Floats,
        times: tuple[Floats, Floats],
        places: Sequence[Ints],
        window: float,
    ) -> None:
        """`times` are when each interval opens and closes. `places` are the intervals of each.

        States that are reached within `window` of each other are taken together.
        """
        self._moves, self._durations, self._window = moves, durations, window
        self._opens, self._closes = times[0], times[1] + TIE
        count = self._count = len(self._opens)
        states = (len(places) - 1) * count
        self._arrivals = np.full(states, np.inf)
        self._own_arrivals = self._arrivals.copy()  # on that very leg
        self._parents = np.full(states, NO_STATE, dtype=np.int32)
        self._at_stop, self._queued = np.zeros((2, states), dtype=bool)
        for leg, intervals in enumerate(places[1:-1]):
            self._at_stop[leg * count + intervals] = True
        self._ends, self._pending = states - count + places[-1], places[0][:0]
        self._arrivals[places[0]] = self._opens[places[0]]
        self._queue(places[0])
        self._known_way: tuple[Ints, Floats] = places[0][:0], np.zeros(0)
        self._is_settled = False

    @property
    def arrivals(self) -> Floats:
        """(legs, s), on that leg or a later one; inf where there is none."""
        return self._arrivals.reshape(-1, max(self._count, 1))

    @property
    def arrives(self) -> bool:
        return bool(self._arrivals[self._ends].min(initial=np.inf) < np.inf)

    @property
    def end(self) -> int:
        """The state that is first at the goal."""
        return int(self._ends[self._arrivals[self._ends].argmin()])

    def states_to(self, state: int) -> Ints:
        states = [state]
        while self._parents[states[-1]] != NO_STATE:
            states.append(int(self._parents[states[-1]]))
        return np.array(states[::-1])

    def intervals_to(self, state: int) -> Ints:
        intervals = self.states_to(state) % self._count
        return np.asarray(intervals[run_starts(intervals)])

    def way(self) -> tuple[Ints, Floats]:
        """The states of the earliest way to the goal, and when it is at each."""
        states = self.states_to(self.end)
        return states, self._own_arrivals[states]

    def rejoin(self, states: Ints, times: Floats) -> None:
        """The end of a `way` that was found with less in its way, and that is still open.

        No way is sooner, so the search is over once it gets to one of these `states` in time.
        """
        self._known_way = states, times

    def run(self, *, whole: bool = False) -> Work["Search"]:
        """Until no sooner arrival at the goal is possible; or if `whole`, as far as it goes."""
        arrivals = self._arrivals
        while len(pending := self._pending):
            times = arrivals[pending]
            now, arrival = times.min(), arrivals[self._ends].min(initial=np.inf)
            if not whole and (now >= arrival or self._has_rejoined()):
                break
            due = times <= now + self._window
            current, self._pending = pending[due], pending[~due]
            current = current[self._queued[current]]
            self._queued[current] = False
            self._queue(self._spread(current))
            yield PAUSE
        return self

    def _has_rejoined(self) -> bool:
        states, times = self._known_way
        if len(states) and not self._is_settled:
            met = self._own_arrivals[states] <= times + TIE
            if met.any():
                last = int(met.nonzero()[0][-1])
                onward, self._is_settled = states[last + 1 :], True
                self._parents[onward] = states[last:-1]
                self._arrivals[onward] = self._own_arrivals[onward] = times[last + 1 :]
        return self._is_settled

    def _spread(self, current: Ints) -> Ints:
        """The states that one move from these reaches sooner than before."""
        moves, arrivals, intervals = self._moves, self._arrivals, current % self._count
        counts = moves.counts[intervals]
        rows = np.arange(len(current)).repeat(counts)
        chosen = np.arange(len(rows)) + (moves.firsts[intervals] - counts.cumsum() + counts)[rows]
        others = moves.others.take(chosen).astype(np.intp)
        times = np.maximum(arrivals[current][rows], self._opens[others]) + self._durations[chosen]
        states = others + (current - intervals)[rows]
        good = (times + TIE < arrivals[states]).nonzero()[0]
        rows, times = rows[good], times[good]
        last = np.minimum(self._closes[intervals][rows], self._closes[others[good]])
        in_time = (times <= last).nonzero()[0]
        states, sources, times = states[good[in_time]], current[rows[in_time]], times[in_time]
        np.minimum.at(arrivals, states, times)
        won = (times == arrivals[states]).nonzero()[0]
        # Only the last write to a state stands, which drops the repeats without a sort.
        self._parents[states[won]] = won
        won = won[self._parents[states[won]] == won]
        self._parents[states[won]] = sources[won]
        return np.asarray(states[won])

    def _queue(self, reached: Ints) -> None:
        arrivals, queued, count = self._arrivals, self._queued, self._count
        while len(reached):
            self._own_arrivals[reached] = arrivals[reached]
            fresh = reached[~queued[reached]]
            self._pending, queued[fresh] = np.concatenate([self._pending, fresh]), True
            later = reached
            while len(later := later[later >= count]):
                times, later = arrivals[later], later - count
                sooner = times <= arrivals[later]
                later = later[sooner]
                arrivals[later], queued[later] = times[sooner], False
            if not len(stopped := reached[self._at_stop[reached]]):
                break
            stopped = stopped[arrivals[stopped] < arrivals[stopped + count] - TIE]
            reached = stopped + count
            arrivals[reached], self._parents[reached] = arrivals[stopped], stopped
