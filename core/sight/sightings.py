"""One guard watching one target over time."""

import numpy as np

from ..arrays import Bools, Floats, Points
from ..stage import Stage
from ..work import Work
from .gazes import Gazes

BATCH = 2048  # moments between two reports of progress
BATCH_AMONG_MOVERS = 32  # each moment then places the movers anew


def sightings(gazes: Gazes, points: Points, stage: Stage, times: Floats) -> Work[Bools]:
    """Whether each of n gazes sees its own point (n, 3) at its own time (n,)."""
    seen = np.zeros(len(times), dtype=bool)
    size = BATCH_AMONG_MOVERS if stage.has_movers else BATCH
    for start in range(0, len(times), size):
        batch = slice(start, start + size)
        seen[batch] = gazes[batch].sees(points[batch], stage, times[batch])
        yield min((start + size) / len(times), 1.0)
    return seen
