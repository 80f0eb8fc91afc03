"""The level floors over a guard's head, on which it may see a player too."""

import numpy as np

from ..movement.body import Body
from ..numerics.arrays import UP, Bools, Ints
from ..numerics.triangles import ground_areas
from ..world.geometry import Geometry
from ..world.level import AnimatedLevel

LEVEL_WITHIN = 0.01  # metres
LEAST_AREA = 4.0  # m² of one mesh at one height; less is the top of a pillar or a crate
MOST_FELT = 5000  # triangles, evenly spread
FEELERS = 0.4 * np.array([(1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)])  # metres


def balconies(
    near: Geometry, floors: Bools, lowest: float, body: Body, level: AnimatedLevel
) -> list[Ints]:
    """The rows of the `floors` (n,) of `near` from the height `lowest` up, for each storey."""
    bottoms, tops = (side[:, 2] for side in near.boxes)
    rows = np.flatnonzero(floors & (bottoms >= lowest) & (tops - bottoms < LEVEL_WITHIN))
    if not len(rows):
        return []
    triangles = near.triangles[rows]
    kinds = np.column_stack([near.pieces[rows], np.rint(tops[rows] / LEVEL_WITHIN)])
    slabs = np.unique(kinds, axis=0, return_inverse=True)[1].ravel()
    areas = np.bincount(slabs, np.abs(ground_areas(triangles)))
    # The top of a wall is long, but has no floor to both sides.
    felt = slice(None, None, 1 + (len(rows) - 1) // MOST_FELT)
    around = (triangles[felt].mean(axis=1)[:, None] + FEELERS).reshape(-1, 3)
    hits = level.first_hit(around + UP * body.step, around - UP * body.step)
    is_wide = hits.found.reshape(-1, len(FEELERS)).all(axis=1)
    rows = rows[np.isin(slabs, slabs[felt][is_wide]) & (areas[slabs] >= LEAST_AREA)]
    storeys = list[Ints]()
    while len(rows):
        own = tops[rows] < tops[rows].min() + body.height
        storeys.append(rows[own])
        rows = rows[~own]
    return storeys
