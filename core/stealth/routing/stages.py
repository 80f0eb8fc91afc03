"""The states that a route may pass through, and what takes it from one to the next."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...missions.rules import Item, Mission, Objective
from ...numerics.arrays import Bools, Floats, Ints

GONE = 1 << 62  # what a door needs whose key is no more


@dataclass(frozen=True, eq=False)
class Locks:
    """The keys and switches that some door or guard answers to. A state has a bit for each."""

    items: tuple[Item, ...] = ()

    def bit(self, name: str) -> int:
        """0 for no name."""
        found = (1 << number for number, item in enumerate(self.items) if item.name == name)
        return next(found, GONE) if name else 0

    def things(self, mission: Mission) -> list[Objective]:
        """In the order of a state's bits."""
        return [*self.items, *mission.stops, *filter(None, [mission.goal])]

    @cached_property
    def timed(self) -> int:
        return sum(1 << number for number, item in enumerate(self.items) if item.duration)

    @cached_property
    def switches(self) -> int:
        return sum(1 << number for number, item in enumerate(self.items) if item.is_switch)


@dataclass(frozen=True, eq=False)
class Step:
    """From one stage to another, on the spot."""

    before: int
    after: int
    thing: int  # its bit's number in a state: an item, or after those a stop
    cells: Ints | None  # where; None to let a timer go, in its doorway or beside what needs it


@dataclass(frozen=True, eq=False)
class Stages:
    """The first is that of the start. A timed switch's bit is set only while it is relied on."""

    locks: Locks
    states: Sequence[int]
    steps: Sequence[Step]
    finals: Ints  # the stages in which the goal counts
    frame_time: float
    spare_frames: Sequence[float] = ()  # of each timer, after the way to its furthest door
    has_every_order: bool = True  # of taking things, and not only the quickest

    def __len__(self) -> int:
        return len(self.states)

    @cached_property
    def holds(self) -> Ints:
        """(stages,), the bits of the items alone."""
        return np.array([state % (1 << len(self.locks.items)) for state in self.states], np.int64)

    @cached_property
    def timers(self) -> tuple[Bools, Floats]:
        """Which (stages, t) are running, and for how many frames (t,) each does."""
        numbers = bits_of(self.locks.timed)
        seconds = np.array([self.locks.items[number].duration for number in numbers])
        running = self.holds[:, None] >> np.array(numbers, dtype=np.int64) & 1
        return running > 0, seconds / self.frame_time

    def spans(self, stages: Ints) -> Iterator[tuple[int, int, float]]:
        """For points in `stages`: the first and the last of each timer's run, and its frames."""
        running, durations = self.timers
        for column, duration in zip(running[stages].T, durations.tolist(), strict=True):
            changes = np.flatnonzero(np.diff(column, prepend=False, append=False))
            for first, stop in changes.reshape(-1, 2).tolist():
                yield first, stop - 1, duration

    def without(self, things: int) -> "Stages":
        """With no way to take these."""
        return replace(self, steps=[step for step in self.steps if not things >> step.thing & 1])


def bits_of(mask: int) -> list[int]:
    return [number for number in range(mask.bit_length()) if mask >> number & 1]
