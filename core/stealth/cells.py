"""The squares of floor that an exposure map is made of."""

from dataclasses import dataclass

import numpy as np

from ..errors import EncounterError
from ..navigation.floor import WalkableFloor
from ..numerics.arrays import Bools, Points, Vec3

CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


@dataclass(frozen=True, eq=False)
class Cells:
    centres: Points  # (n, 3), on the floor
    corners: Points  # (n, 4, 3), anticlockwise from above, in the plane of that floor
    size: float


def map_cells(
    floor: WalkableFloor, cell_size: float, start: tuple[Vec3, str] | None = None
) -> tuple[Cells, Points, Bools]:
    """The cells of every storey, or those that can be reached from a named `start`.

    Also the centres (n, 3) of every storey's, and which (n,) those are.
    """
    if not len(floor):
        raise EncounterError(
            "The level has no floor that the player fits on: add one, or check the player's size"
        )
    # The floor was found on a finer grid, of which every so many are the cells asked for.
    every = ~(floor.squares % round(cell_size / floor.grid.spacing)).any(axis=1)
    chosen = (
        every if start is None else every & (floor.islands == floor.islands[floor.stand(*start)[0]])
    )
    centres = floor.centres[chosen]
    if not len(centres):
        raise EncounterError(f"No cell of {cell_size:.3g} m is on the floor: use a smaller size")
    corners = np.repeat(centres[:, None], 4, axis=1)
    corners[..., :2] += CORNERS * cell_size
    corners[..., 2] += floor.slopes[chosen] @ CORNERS.T * cell_size
    return Cells(centres, corners, cell_size), floor.centres[every], chosen[every]
