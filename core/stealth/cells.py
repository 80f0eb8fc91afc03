"""The squares of floor that an exposure map is made of."""

from dataclasses import dataclass

import numpy as np

from ..errors import EncounterError
from ..movement.body import Body
from ..navigation.floor_search import walkable_floor
from ..navigation.grid import BATCH, grid_for
from ..numerics.arrays import UP, Points, Vec3
from ..numerics.groups import chunks
from ..work import Work, part
from ..world.geometry import Geometry

CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
# The floor under a cell's centre is felt for this far above and below it, in metres.
FEELER = 0.01


@dataclass(frozen=True, eq=False)
class Cells:
    centres: Points  # (n, 3), on the floor
    corners: Points  # (n, 4, 3), anticlockwise from above, in the plane of that floor
    size: float


def map_cells(
    geometry: Geometry,
    body: Body,
    cell_size: float,
    occupied: Points,
    start: tuple[Vec3, str] | None = None,
) -> Work[Cells]:
    """The walkable cells of every storey, or those that can be reached from a named `start`."""
    _, split = grid_for(geometry, cell_size)
    floor = yield from part(walkable_floor(geometry, body, cell_size, occupied), 0.0, 0.8)
    if not len(floor):
        raise EncounterError(
            "The level has no floor that the player fits on: add one, or check the player's size"
        )
    # The floor was found on a finer grid, of which every `split`-th cell is one that was asked for.
    chosen = ~(floor.squares % split).any(axis=1)
    if start is not None:
        chosen &= floor.islands == floor.islands[floor.stand(*start)[0]]
    centres = floor.centres[chosen]
    if not len(centres):
        raise EncounterError(f"No cell of {cell_size:.3g} m is on the floor: use a smaller size")

    corners = np.repeat(centres[:, None], 4, axis=1)
    corners[..., :2] += CORNERS * cell_size
    for some in chunks(len(centres), BATCH // 4):
        ends = centres[some] + FEELER * UP, centres[some] - FEELER * UP
        normals = geometry.solid_blockers.first_hit(*ends).normals
        normals[normals[:, 2] < np.cos(body.max_slope)] = UP  # the bevel of a step
        corners[some, :, 2] -= (normals[:, :2] / normals[:, 2:]) @ CORNERS.T * cell_size
        yield 0.8 + 0.2 * some.start / len(centres)
    return Cells(centres, corners, cell_size)
