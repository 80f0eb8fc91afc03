"""Stops, goals, keys and switches that move: by their own keys, or with the actor that has them."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Floats, Points, Vec3, length
from ..numerics.polylines import interpolated
from ..world.cycles import Cycle

# What strays no further, to the side and up or down, only spins or bobs, and counts as still.
SWAY, BOB = 0.25, 0.5


@dataclass(frozen=True, eq=False)
class Travel:
    times: Floats  # (n,). Past the last it repeats by its cycle, or else holds
    middles: Points  # (n, 3), of its bounds, by its own animation
    cycle: Cycle
    carrier: int | None = None  # the actor that it is, or is fixed to

    @property
    def goes_anywhere(self) -> bool:
        shifts = self.middles - self.middles[0]
        strays = (length(shifts[:, :2]) > SWAY) | (np.abs(shifts[:, 2]) > BOB)
        return self.carrier is not None or bool(strays.any())

    def at(self, time: float) -> Vec3:
        times = self.cycle.fold(np.array([time]))
        return np.asarray(interpolated(times, self.times, self.middles)[0])
