"""One guard watching one target over time."""

import numpy as np

from ..arrays import Bools, Floats, Points
from ..groups import chunks
from ..stage import Stage
from ..work import Work
from .gazes import Gazes

BATCH = 2048  # moments between two reports of progress
BATCH_AMONG_MOVERS = 32  # each moment then places the movers anew


def sightings(gazes: Gazes, points: Points, stage: Stage, times: Floats) -> Work[Bools]:
    """Whether each of n gazes sees its own point (n, 3) at its own time (n,)."""
    seen = np.zeros(len(times), dtype=bool)
    size = BATCH_AMONG_MOVERS if stage.has_movers else BATCH
    for batch in chunks(len(times), size):
        seen[batch] = gazes[batch].sees(points[batch], stage, times[batch])
        yield batch.stop / len(times)
    return seen
