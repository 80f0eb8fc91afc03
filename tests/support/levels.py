"""Blockouts for the tests of floors, exposure and routes."""

import numpy as np

from encounter_kit.core.body import Body
from encounter_kit.core.levels.survey import walkable_floor
from encounter_kit.core.work import finish
from support.shapes import box, geometry


def slab(low, high, z=0.0):
    return box((*low, z - 0.2), (*high, z))


def wall(low, high, height=3.0, z=0.0):
    return box((*low, z), (*high, z + height))


def doorway(width, at=0.0, x=0.0, thickness=0.2, reach=6.0):
    """A wall across `x`, with a gap of `width` around y = `at`."""
    return [
        wall((x, -reach), (x + thickness, at - width / 2)),
        wall((x, at + width / 2), (x + thickness, reach)),
    ]


def stairs(x, y0, y1, count, rise=0.2, run=0.3):
    return [
        box((x + run * n, y0, 0), (x + run * (n + 1), y1, rise * (n + 1))) for n in range(count)
    ]


def two_storeys():
    """A 12 × 8 m floor, and stairs along its south side up to a 4 × 8 m deck at 3 m."""
    return [slab((0, 0), (12, 8)), *stairs(3.5, 0, 1.5, 15), slab((8, 0), (12, 8), 3.0)]


def turned(points, angle):
    cos, sin = np.cos(angle), np.sin(angle)
    return np.asarray(points, dtype=float) @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])


def floor_of(meshes, cell_size=0.25, occupied=None, **body):
    return finish(walkable_floor(geometry(*meshes), Body(**body), cell_size, occupied))


def connected(floor, one, other):
    feet = np.array([one, other], dtype=float)
    cells = floor.nearest(feet)
    assert (cells >= 0).all() and np.abs(floor.centres[cells] - feet).max() < 0.6
    return floor.islands[cells[0]] == floor.islands[cells[1]]
