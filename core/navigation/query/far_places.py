"""A place worth walking to, for a goal or a key that the user has not placed."""

import numpy as np

from ...movement.body import Body
from ...numerics.arrays import Points, Vec3, length
from ...work import Work
from ...world.geometry import Geometry
from ..building.cropping import box_around, cropped
from ..building.floor_search import walkable_floor
from ..grid import walking_cell_size
from .wavefront import Wavefront

LONGEST_WALK = 24.0  # metres
OFF_WALLS = 2  # cells that it keeps from walls and rims, if there is room
APART = 1.5  # metres that it keeps from what is there already


def far_place(geometry: Geometry, body: Body, start: Vec3, taken: Points) -> Work[Vec3 | None]:
    """The end of the longest walk from `start`, away from `taken` (n, 3). None if there is none."""
    near = cropped(geometry, *box_around(start[None], LONGEST_WALK))
    if not len(near):
        return None
    floor = yield from walkable_floor(near, body, walking_cell_size(near), start[None])
    if (stood := floor.stand_at(start)) is None:
        return None
    walks = (
        yield from Wavefront(floor.neighbours, floor.step_lengths, stood[0]).completed()
    ).totals
    is_open = walks <= LONGEST_WALK
    for place in (start, *taken):
        is_open &= length(floor.centres - place) >= APART
    for steps in range(1, OFF_WALLS + 1):
        if (roomy := is_open & floor.inner(steps)).any():
            is_open = roomy
    return floor.centres[np.where(is_open, walks, -1.0).argmax()] if is_open.any() else None
