"""A start and a goal worth trying, for when the user has placed neither."""

import numpy as np

from ..navigation.query.wavefront import Wavefront
from ..numerics.arrays import Floats, Points
from ..numerics.polylines import total_along
from ..perception.perception import Perception
from ..work import Work
from .maps.cells import require_floor
from .routing.course_building import slowness
from .routing.layers import Layer, Place

# The walk between them takes at most this share of the time, and the rest is for waiting.
WALKING_SHARE = 0.6
# The distance to a place that is seen on the first frame counts only by this share.
WORTH_IF_SEEN = 0.1


def far_ends(
    layer: Layer, perception: Perception, known: Place | None, seconds: float
) -> Work[Points]:
    """Two places (2, 3) far apart and out of sight, the first of them `known` if that is given."""
    floor, speed = layer.floor, layer.speed
    require_floor(floor)
    first_frame = np.zeros(len(floor), dtype=np.intp)
    noticed = perception.notices(floor.centres, float(layer.crouched), False, first_frame)
    worth = np.where(noticed, WORTH_IF_SEEN, 1.0)

    def wave_from(cell: int) -> Work[Wavefront]:
        return Wavefront(floor.neighbours, floor.step_lengths, cell).completed()

    if known is None:
        largest = floor.islands == np.bincount(floor.islands).argmax()
        wave = yield from wave_from(int(largest.argmax()))
        first = _farthest(wave.totals, worth, np.inf)
    else:
        first, _ = floor.stand(*known)
    reach = max(WALKING_SHARE * speed * seconds, 2 * floor.grid.spacing)
    wave = yield from wave_from(first)
    way = wave.way_from(_farthest(wave.totals, worth, reach))[::-1]

    # Drag may end the walk sooner. It is costly to measure, so only this one way is.
    points = floor.centres[way]
    efforts = total_along(points, (yield from slowness(floor, perception.level, points)))
    reach = max(reach, float(efforts[:2].max()))  # one step at least
    return floor.centres[[first, way[_farthest(efforts, worth[way], reach)]]]


def _farthest(distances: Floats, worth: Floats, reach: float) -> int:
    within = np.isfinite(distances) & (distances <= reach)
    return int(np.where(within, distances * worth, -1.0).argmax())
