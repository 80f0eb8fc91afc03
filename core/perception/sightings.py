"""One guard watching one target over time."""

import numpy as np

from ..numerics.arrays import Bools, Floats, Points
from ..numerics.groups import chunks
from ..work import Work
from ..world.level import AnimatedLevel
from .gazes import Gazes
from .presence import Presence

BATCH = 2048  # moments between two reports of progress
BATCH_AMONG_MOVERS = 32  # each moment then places the movers anew


def sightings(
    gazes: Gazes, feet: Points, points: Points, level: AnimatedLevel, times: Floats
) -> Work[Bools]:
    """Whether each of n gazes sees its own point (n, 3), over `feet`, at its own time (n,)."""
    seen = np.zeros(len(times), dtype=bool)
    size = BATCH_AMONG_MOVERS if level.has_movers else BATCH
    for batch in chunks(len(times), size):
        target = Presence.of(level, feet[batch], (points - feet)[batch, 2], times[batch])
        seen[batch] = target.to(gazes[batch], level).sees
        yield batch.stop / len(times)
    return seen
