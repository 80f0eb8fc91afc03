"""The square grid that floor cells sit on, and how many of them there may be."""

import math
from dataclasses import dataclass

import numpy as np

from ..errors import EncounterError
from ..numerics.arrays import Floats, Ints, Points
from ..numerics.triangles import ground_areas
from ..world.geometry import Geometry

MAX_CELLS = 1_000_000
# The widest spacing that keeps common stairs, and a 0.9 m door for a body of radius 0.3 m.
FINE_SPACING = 0.25
# Row, column and height share one sortable 63-bit key.
KEY_RANGE = 1 << 21
# Rows and columns stay this far inside their range, so that a neighbour's key cannot wrap.
MAX_INDEX = KEY_RANGE // 2 - 4096
# The height of one step of a key. Its range is then 10 km up and down.
KEY_HEIGHT = 0.01
# Elements in one batch of array work: small enough for the cache and for a prompt Esc.
BATCH = 100_000

# Anticlockwise from +X, so that direction d + 4 is the opposite of d.
DIRECTIONS: Ints = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)])


@dataclass(frozen=True)
class Grid:
    """Cell (i, j) has its centre at `offset + spacing * (i, j)`."""

    spacing: float
    offset: float

    def coordinates(self, points: Points) -> Floats:
        """Places (..., 2) in cells, with centres at whole numbers."""
        return (points[..., :2] - self.offset) / self.spacing

    def squares(self, points: Points) -> Ints:
        """The (i, j) of the cell that each point (..., 3) is over."""
        return np.rint(self.coordinates(points).clip(-MAX_INDEX, MAX_INDEX)).astype(np.int64)

    def centres(self, squares: Ints, heights: Floats) -> Points:
        return np.column_stack([squares * self.spacing + self.offset, heights])


def offsets_within(reach: int) -> Ints:
    """From a square to each one (k, 2) that is at most `reach` rows and columns away."""
    return np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T


def sort_keys(i: Ints, j: Ints, heights: Floats | float) -> Ints:
    """Keys that order places by row, then along the row, then upwards."""
    half = KEY_RANGE // 2
    level = np.clip(np.divide(heights, KEY_HEIGHT), -half, half - 1) + half
    row = np.add(j, half, dtype=np.int64)
    keys: Ints = (row * KEY_RANGE + (i + half)) * KEY_RANGE + level.astype(np.int64)
    return keys


def keys_of(squares: Ints, heights: Floats) -> Ints:
    """The `sort_keys` of `squares` (..., 2)."""
    return sort_keys(squares[..., 0], squares[..., 1], heights)


def smallest_cell_size(geometry: Geometry) -> float:
    """The finest spacing at which the level has no more than MAX_CELLS cells."""
    if not np.isfinite(geometry.triangles).all():
        broken = geometry.owners[~np.isfinite(geometry.triangles).all(axis=(1, 2))][0]
        name = geometry.owner_names[broken] if geometry.owner_names else "The level"
        raise EncounterError(f"{name} has vertices that are not finite numbers: delete them")
    areas = ground_areas(geometry.triangles)
    area = max(areas[areas > 0].sum(), -areas[areas < 0].sum())
    extent = np.abs(geometry.triangles[..., :2]).max(initial=0.0)
    return max(math.sqrt(area / MAX_CELLS), float(extent) / (MAX_INDEX - 1))


def walking_cell_size(geometry: Geometry, cell_size: float = math.inf) -> float:
    """FINE_SPACING, or what the level's size allows, but no coarser than `cell_size`."""
    return min(cell_size, max(FINE_SPACING, 1.01 * smallest_cell_size(geometry)))


def grid_for(geometry: Geometry, cell_size: float) -> tuple[Grid, int]:
    """A grid fine enough for stairs and doors, and how many of its cells span `cell_size`.

    Every so many of its centres are the centres of the cells that were asked for.
    """
    if not 0 < cell_size < math.inf:
        raise EncounterError("The cell size must be more than 0")
    smallest = smallest_cell_size(geometry)
    if cell_size < smallest:
        digit = 10.0 ** (math.floor(math.log10(smallest)) - 1)
        raise EncounterError(
            f"Cells of {cell_size:.3g} m would pass the limit of {MAX_CELLS:,} cells in this "
            f"level: use a cell size of {math.ceil(smallest / digit + 1e-3) * digit:g} m or more"
        )
    wanted = math.ceil(cell_size / FINE_SPACING - 1e-3)  # a float32 0.5 is still two cells
    split = max(min(wanted, int(cell_size / smallest) if smallest else wanted), 1)
    return Grid(cell_size / split, cell_size / 2), split
