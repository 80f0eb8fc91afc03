"""Timed switches in a search.

A player who must wait can often wait before it presses the switch. So a label keeps two clocks for
each timer: how long it has been on the move since the press, and how late that press can have been.
"""

import numpy as np

from ...numerics.arrays import Bools, Floats, Ints
from ...numerics.tolerances import TIE
from ..routing.stages import Stages

# A state is taken again for a label that has this much more time left: frames, or else a share of
# the time that a straight dash from the switch would have to spare.
FRESHER, FRESHER_SHARE = 0.5, 1 / 4


class Timers:
    """Clocks are (n, 2, t): the time on the move, and the latest press."""

    def __init__(self, stages: Stages, intervals: int) -> None:
        (self._running, self._durations), self._intervals = stages.timers, intervals
        self._worth = np.maximum(FRESHER, FRESHER_SHARE * np.array(stages.spare_frames))
        self.is_timed: Bools = self._running.any(axis=1)
        self.count = len(self._durations)
        # By timer and state: the clocks with the most time left, and the latest press of any label.
        self._best = np.zeros((self.count, 3, len(stages) * intervals))
        self._marks = np.empty(len(stages) * intervals * bool(self.count), dtype=np.int32)

    def started(self, stage: int, closes: Floats) -> Floats:
        """For labels that begin at `stage`, in intervals with these `closes` (n,)."""
        presses = np.where(self._running[stage], closes[:, None], np.inf)
        return np.stack([np.zeros(presses.shape), presses], axis=1)

    def switched(self, clocks: Floats, stage: int, onward: int, closes: Floats) -> Floats:
        goes_on = self._running[stage] & self._running[onward]
        return np.where(goes_on, clocks, self.started(onward, closes))

    def moved(self, clocks: Floats, stages: Ints, durations: Floats, latest: Floats) -> Floats:
        """In place, by moves that take `durations` (n,), and must be over by `latest` (n,)."""
        for timer in range(self.count):
            running = self._running[:, timer][stages]
            moving, presses = clocks[:, 0, timer], clocks[:, 1, timer]
            moving += durations * running
            np.minimum(presses, latest - moving, out=presses, where=running)
        return clocks

    def worthwhile(self, states: Ints, times: Floats, clocks: Floats, arrivals: Floats) -> Ints:
        """The offers that are in time, and in some way the best yet. It lowers `arrivals`."""
        pressed = np.minimum(clocks[:, 1], times[:, None] - clocks[:, 0])
        in_time = (times[:, None] - pressed <= self._durations + TIE).all(axis=1)
        lateness, stages = times - arrivals[states], states // self._intervals
        # Of those that are as soon, the one that has least of its time behind it.
        sooner = self._least(states, in_time & (lateness < -TIE), times + TIE * clocks[:, 0].sum(1))
        arrivals[states[sooner]], won = times[sooner], [sooner]
        for timer, (least_moving, its_press, last_press) in enumerate(self._best):
            moving, presses = clocks[:, 0, timer], clocks[:, 1, timer]
            running, worth = in_time & self._running[:, timer][stages], self._worth[timer]
            gains = pressed[:, timer] - np.minimum(its_press[states], times - least_moving[states])
            is_unhindered = (lateness < FRESHER) & (presses >= its_press[states])
            fresher = self._least(
                states, running & (gains > np.where(is_unhindered, FRESHER, worth)), -gains
            )
            later = self._least(
                states,
                running & (presses > last_press[states] + worth),
                moving - presses.clip(max=1e7),
            )
            for rows in (sooner, fresher):
                least_moving[states[rows]], its_press[states[rows]] = moving[rows], presses[rows]
            for rows in (sooner, fresher, later):
                last_press[states[rows]] = np.maximum(last_press[states[rows]], presses[rows])
            won += [fresher, later]
        return np.unique(np.concatenate(won))

    def _least(self, states: Ints, chosen: Bools, scores: Floats) -> Ints:
        """For each state, the row of its least score among the `chosen`."""
        rows = chosen.nonzero()[0]
        if len(rows) > 1:
            rows = rows[np.argsort(-scores[rows])]
            self._marks[states[rows]] = rows  # only the last write stands
            rows = rows[self._marks[states[rows]] == rows]
        return rows
