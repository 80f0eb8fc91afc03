"""The part of the level that a ball can meet next."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..areas.overlap import Floors
from ..numerics.arrays import Floats, Ints, Vec3, length
from ..numerics.triangles import offsets_from
from .contacts import FIXED, NEAR, Triangles
from .movers import Movers, Moving

# In radii. On a dense mesh a scope reaches less far, so as to hold about MOST_TRIANGLES.
REACH, LEAST_REACH = 32.0, 1.0
MOST_TRIANGLES = 200


@dataclass(frozen=True, eq=False)
class Scope:
    """What is within `reach` of a ball at `centre`, from `time` to `until`."""

    centre: Vec3
    reach: float
    time: float
    until: float
    interval: float  # seconds between the movers' samples
    corners: Floats
    velocities: Floats
    movers: Ints

    @classmethod
    def of(
        cls, floors: Floors, movers: Movers, centre: Vec3, radius: float, time: float, most: float
    ) -> "Scope":
        """It reaches no further than `most`, which spares searching a dense mesh."""
        reach, skin = min(REACH * radius, most), (1 + NEAR) * radius
        box = centre - reach - skin, centre + reach + skin
        fixed = floors.fixed_in(*box)
        parts = [Moving(fixed, np.zeros(fixed.shape), np.full(len(fixed), FIXED))]
        parts += movers.within(*box, time)
        corners = np.concatenate([each.corners for each in parts])
        velocities = np.concatenate([each.velocities for each in parts])
        owners = np.concatenate([each.movers for each in parts])
        if len(corners) > MOST_TRIANGLES:
            gaps = length(offsets_from(corners, np.tile(centre, (len(corners), 1)))) - skin
            crowded = np.partition(gaps, MOST_TRIANGLES)[MOST_TRIANGLES]
            reach = float(np.clip(crowded, LEAST_REACH * radius, reach))
            near = gaps <= reach + length(velocities).max(axis=1) * movers.interval
            corners, velocities, owners = corners[near], velocities[near], owners[near]
        until = movers.steady_until(*box, time)
        return cls(centre, reach, time, until, movers.interval, corners, velocities, owners)

    def triangles(self, time: float, without: frozenset[int] = frozenset()) -> Triangles:
        """As they are at `time`, less those of some movers."""
        if self._at_rest is not None and not without:
            return self._at_rest
        kept = ~np.isin(self.movers, list(without))
        corners = self.corners + self.velocities * (time - self.time)
        return Triangles(corners[kept], self.movers[kept], self.velocities[kept])

    @cached_property
    def _at_rest(self) -> Triangles | None:
        return None if self.velocities.any() else Triangles(self.corners, self.movers)
