"""How far a player has got with a mission: each stop in turn, and then the goal."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..movement.body import Body
from ..numerics.arrays import Floats, Points, Vec3, length

ARMS_LENGTH = 0.25  # metres past the body; a solid marker cannot be stood on


@dataclass(frozen=True, eq=False)
class Objective:
    """The bounds of a marker, from the floor under it upwards."""

    name: str
    low: Vec3
    high: Vec3

    @property
    def feet(self) -> Vec3:
        return np.append((self.low + self.high)[:2] / 2, self.low[2])

    def is_reached(self, feet: Vec3, body: Body) -> bool:
        gap = length((feet.clip(self.low, self.high) - feet)[:2])
        level = self.low[2] - body.height / 2 <= feet[2] <= self.high[2] + body.step
        return bool(level and gap <= body.radius + ARMS_LENGTH)


class Progress:
    def __init__(self, objectives: Sequence[Objective], body: Body) -> None:
        self.objectives, self._body = objectives, body
        self.times: list[float] = []  # at which each was reached

    @property
    def next(self) -> Objective | None:
        return next(iter(self.objectives[len(self.times) :]), None)

    @property
    def is_won(self) -> bool:
        return bool(self.times) and self.next is None

    def visit(self, feet: Vec3, time: float) -> None:
        while self.next is not None and self.next.is_reached(feet, self._body):
            self.times.append(time)

    def time_of(self, feet: Points, times: Floats) -> float:
        """When another run, through `feet` (n, 3), wins by the same rule; or else when it ends."""
        other = Progress(self.objectives, self._body)
        for place, time in zip(feet, times.tolist(), strict=True):
            other.visit(place, time)
        return other.times[-1] if other.is_won else float(times[-1])
