"""The one answer to "what does this guard make of this body, here, now?"."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..movement.body import OFF_THE_FLOOR
from ..numerics.arrays import UP, Bools, Floats, Ints, Points
from ..world.level import AnimatedLevel
from .gazes import Gazes
from .senses import hears
from .underfoot import underfoot


class Perceived(NamedTuple):
    sees: Bools
    hears: Bools


@dataclass(frozen=True, eq=False)
class Presence:
    """What m bodies give guards to go by."""

    points: Points  # (m, 3), that guards look at
    ranges: Floats  # (m,), the share of a guard's sight that the floor under each leaves
    noise: Floats  # (m,), of its steps; 0 if it makes none
    times: Floats  # (m,)

    @classmethod
    def of(
        cls,
        level: AnimatedLevel,
        feet: Points,
        sight_heights: Floats | float,
        times: Floats | float = 0.0,
        noisy: Bools | bool = False,
    ) -> "Presence":
        """At `feet` (m, 3). The rest are one value, or one each."""
        zeros = np.zeros(len(feet))
        moments, loud, noise = zeros + times, np.flatnonzero(zeros + noisy), zeros.copy()
        if len(loud):
            noise[loud] = underfoot(level, "noise", feet[loud], moments[loud])
        points = seen_points(feet, sight_heights)
        return cls(points, 1 - underfoot(level, "concealment", feet, moments), noise, moments)

    def __getitem__(self, chosen: Ints) -> "Presence":
        return Presence(*(column[chosen] for column in vars(self).values()))

    def to(
        self, gazes: Gazes, level: AnimatedLevel, hearing_radii: Floats | float = 0.0
    ) -> Perceived:
        """What n guards make of it. Each takes its own body, or all take the only one."""
        times = self.times if len(self.times) > 1 else self.times[0]
        sees = gazes.sees(self.points, level, times, self.ranges)
        if not (self.noise.any() and np.any(hearing_radii)):
            return Perceived(sees, np.zeros_like(sees))
        points = np.broadcast_to(self.points, gazes.eyes.shape)
        radii = np.asarray(hearing_radii)
        return Perceived(sees, hears(gazes.eyes, radii, points, self.noise, level, times))


def seen_points(feet: Points, sight_heights: Floats | float) -> Points:
    return np.asarray(feet + np.maximum(sight_heights, OFF_THE_FLOOR)[..., None] * UP)
