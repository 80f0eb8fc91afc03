"""Progress as a curve over time: ease, a hang in the air, slow motion, a snap at the end."""

from dataclasses import dataclass

import numpy as np

from ...errors import EncounterError
from ...numerics.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class Progress:
    """How much of its way a missile has behind it. It may stop, or go back."""

    shares: Floats  # (k,), of the flight's time, ascending from 0 to 1
    values: Floats  # (k,), from 0 to 1

    @property
    def arrives(self) -> bool:
        return bool(self.values[-1] == 1)

    def at(self, shares: Floats) -> Floats:
        return np.asarray(np.interp(shares, self.shares, self.values))

    def first_at(self, values: Floats) -> Floats:
        """The shares of the time at which it gets this far."""
        return np.asarray(np.interp(values, np.maximum.accumulate(self.values), self.shares))


def moving_part(times: Floats, values: Floats, is_key: Bools) -> tuple[float, float, Progress]:
    """When a sampled curve sets off and comes to rest, and its progress between the two.

    An eased curve is level for a while in float32, so it does so on a key, or in overshooting.
    """
    clipped = values.clip(0.0, 1.0)
    steps = np.flatnonzero(np.diff(clipped))
    if not len(steps):
        raise EncounterError("Progress never changes: key it at 0 and, later, at 1")
    marks = np.flatnonzero(is_key | (values != clipped))
    first, last = marks[marks <= steps[0]][-1], marks[marks > steps[-1]][0]
    start, end, moving = float(times[first]), float(times[last]), slice(first, last + 1)
    return start, end, Progress((times[moving] - start) / (end - start), clipped[moving])
