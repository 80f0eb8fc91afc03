"""A start and a goal worth trying, for when the user has placed neither."""

import numpy as np

from ..arrays import UP, Points, Vec3
from ..errors import EncounterError
from ..sight.watch import Watch
from ..work import Work, part
from .floor import WalkableFloor
from .wavefront import Wavefront

# The walk between them takes at most this share of the time, which leaves the rest for waiting.
WALKING_SHARE = 0.6


def far_ends(
    floor: WalkableFloor,
    watch: Watch,
    speed: float,
    sight_height: float,
    known: tuple[Vec3, str] | None,
) -> Work[Points]:
    """Two places (2, 3) far apart and out of sight, the first of them `known` if that is given."""
    if not len(floor):
        raise EncounterError("The level has no floor that the player fits on: add one")
    hidden = ~watch.sees(floor.centres + sight_height * UP, np.zeros(len(floor), dtype=np.intp))

    def farthest(cell: int, reach: float) -> Work[int]:
        wave = yield from Wavefront(floor.neighbours, floor.step_lengths, cell).completed()
        within = np.isfinite(wave.totals) & (wave.totals <= reach)
        return int(np.where(within, wave.totals * np.where(hidden, 1.0, 0.1), -1.0).argmax())

    if known is None:
        largest = floor.islands == np.bincount(floor.islands).argmax()
        first = yield from part(farthest(int(largest.argmax()), np.inf), 0.0, 0.5)
    else:
        first, _ = floor.stand(*known)
    reach = max(WALKING_SHARE * speed * float(np.ptp(watch.times)), 2 * floor.grid.spacing)
    second = yield from part(farthest(first, reach), 0.5, 1.0)
    return floor.centres[[first, second]]
