"""Timed switches in a search.

A player who must wait can often wait before it presses the switch. So a label keeps two clocks for
each timer: how long it has been on the move since the press, and how late that press can have been.
"""

import numpy as np

from ...numerics.arrays import Bools, Floats, Ints
from ...numerics.groups import greatest_of_each
from ...numerics.tolerances import TIE

QUICKER = 0.5  # frames less on the move, for which a state is taken again
LATER, LATER_SHARE = 3.0, 1 / 16  # frames, and of the duration: the same for a later press


class Timers:
    """Clocks are (n, 2t): the t times on the move, and then the t latest presses."""

    def __init__(self, running: Bools, durations: Floats, intervals: int) -> None:
        """`running` (stages, t) says which are, at each stage."""
        self._running, self._durations, self._intervals = running, durations, intervals
        self._later = np.maximum(LATER, LATER_SHARE * durations)
        self.is_timed: Bools = running.any(axis=1)
        self.columns = 2 * len(durations)
        # Of each state: the clocks with the most time left, and the latest press of any label.
        self._best = np.zeros((3, len(running) * intervals, len(durations)))

    def started(self, stage: int, closes: Floats) -> Floats:
        """For labels that begin at `stage`, in intervals with these `closes` (n,)."""
        presses = np.where(self._running[stage], closes[:, None], np.inf)
        return np.hstack([np.zeros(presses.shape), presses])

    def switched(self, clocks: Floats, stage: int, onward: int, closes: Floats) -> Floats:
        goes_on = np.tile(self._running[stage] & self._running[onward], 2)
        return np.where(goes_on, clocks, self.started(onward, closes))

    def moved(self, clocks: Floats, stages: Ints, durations: Floats, latest: Floats) -> Floats:
        """After moves that take `durations` (n,), and must be over by `latest` (n,)."""
        running, (moving, presses) = self._running[stages], np.hsplit(clocks, 2)
        moving = moving + durations[:, None] * running
        presses = np.where(running, np.minimum(presses, latest[:, None] - moving), np.inf)
        return np.hstack([moving, presses])

    def worthwhile(self, states: Ints, times: Floats, clocks: Floats, arrivals: Floats) -> Ints:
        """The offers that are in time, and in some way the best yet. It lowers `arrivals`."""
        moving, presses = np.hsplit(clocks, 2)
        pressed = np.minimum(presses, times[:, None] - moving)
        in_time = (times[:, None] - pressed <= self._durations + TIE).all(axis=1)

        def best(better: Bools, scores: Floats) -> Ints:
            rows = np.flatnonzero(better & in_time)
            return rows[greatest_of_each(states[rows], scores[rows])]

        won = [best(times + TIE < arrivals[states], -times)]
        arrivals[states[won[0]]] = times[won[0]]
        for timer, running in enumerate(self._running[states // self._intervals].T):
            least_moving, its_press, last_press = self._best[:, :, timer]
            later = self._later[timer]
            known = np.minimum(its_press[states] + later, times - least_moving[states])
            rows = best(running & (pressed[:, timer] > known + QUICKER), -moving[:, timer])
            least_moving[states[rows]] = moving[rows, timer]
            its_press[states[rows]] = presses[rows, timer]
            # Of those that are as late, the quickest.
            scores = np.minimum(presses[:, timer], 1e7) - 1e-3 * moving[:, timer]
            others = best(running & (presses[:, timer] > last_press[states] + later), scores)
            last_press[states[others]] = presses[others, timer]
            won += [rows, others]
        return np.unique(np.concatenate(won))
