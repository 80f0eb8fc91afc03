"""The squares of floor that a map is made of."""

from dataclasses import dataclass

import numpy as np

from ...errors import EncounterError
from ...navigation.floor import WalkableFloor
from ...navigation.query.storeys import LEAST_SHARE, storeys_of
from ...numerics.arrays import Bools, Points

CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


@dataclass(frozen=True, eq=False)
class Cells:
    centres: Points  # (n, 3), on the floor
    corners: Points  # (n, 4, 3), anticlockwise from above, in the plane of that floor
    size: float


def on_lattice(floor: WalkableFloor, cell_size: float) -> Bools:
    """The floor was found on a finer grid, of which every so many are the cells asked for."""
    every: Bools = ~(floor.squares % round(cell_size / floor.grid.spacing)).any(axis=1)
    return every


def map_cells(floor: WalkableFloor, cell_size: float, chosen: Bools) -> tuple[Cells, Bools]:
    """The squares of the `chosen` (n,) cells, and which cells those are."""
    require_floor(floor)
    mapped = on_lattice(floor, cell_size) & floor.on_grid & chosen
    centres = floor.centres[mapped]
    if not len(centres):
        raise EncounterError(f"No cell of {cell_size:.3g} m is on the floor: use a smaller size")
    corners = np.repeat(centres[:, None], 4, axis=1)
    corners[..., :2] += CORNERS * cell_size
    corners[..., 2] += floor.slopes[mapped] @ CORNERS.T * cell_size
    return Cells(centres, corners, cell_size), mapped


def obstacle_tops(floor: WalkableFloor) -> Bools:
    """The cells (n,) of small, raised islands, such as the tops of crates."""
    require_floor(floor)
    islands, heights = floor.islands, floor.centres[:, 2]
    sizes = np.bincount(islands)
    is_top = sizes < LEAST_SHARE * sizes.max()
    for storey in storeys_of(heights, floor.body.height):
        is_top[islands[storey.holds(heights) & (heights <= storey.height + floor.body.step)]] = (
            False
        )
    return np.asarray(is_top[islands])


def require_floor(floor: WalkableFloor) -> None:
    if not len(floor):
        raise EncounterError(
            "The level has no floor that the player fits on: add one that is not animated,"
            " or check the player's size"
        )
