"""How far each door is seen to be open. No rule reads this."""

from collections.abc import Sequence

import numpy as np

from ..numerics.arrays import Bools, Floats, Points
from ..world.doors import Doors
from .roles import Actor

OPENING_STEPS = 12


def openness(doors: Doors, actors: Sequence[Actor], origins: Points, opened: Bools) -> Floats:
    """(s, d), from 0 to 1, given the actors' `origins` (s, n, 3) and what the player has `opened`.

    A step needs only the `OPENING_STEPS` before it.
    """
    walkers = origins[:, [actor.walks for actor in actors]]
    moving = np.diff(walkers, axis=0, prepend=walkers[:1]).any(axis=2)
    wanted = opened.copy()
    for column, door in zip(wanted.T, doors, strict=True):
        column |= (door.gaps(walkers) <= np.where(moving, door.reach, door.body_radius)).any(axis=1)
    totals = np.cumsum(np.vstack([np.zeros((OPENING_STEPS, len(doors))), wanted]), axis=0)
    return np.asarray((totals[OPENING_STEPS:] - totals[:-OPENING_STEPS]) / OPENING_STEPS)
