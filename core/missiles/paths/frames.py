"""Sideways directions along a path that do not twist, even through the vertical."""

import numpy as np

from ...numerics.arrays import Floats, Points, dot, unit
from ...numerics.polylines import running_total

# Nearer to the vertical than this, a heading's bearing is rounding noise from float32 positions.
VERTICAL = 1e-5
# Keeps the carrying of a side finite where a path doubles straight back.
REVERSAL = 1e-12


def level_sides(headings: Points) -> Points:
    """The level right-hand side of each unit heading (..., 3); X for a vertical one."""
    x, y, z = np.moveaxis(headings, -1, 0)
    vertical = x * x + y * y < VERTICAL**2
    across = [np.where(vertical, np.abs(z), y), np.where(vertical, 0.0, -x)]
    return unit(np.stack([*across, np.where(vertical, -x * np.sign(z), 0.0)], axis=-1))


def headings_of(points: Points) -> Points:
    """Unit tangents (n, m, 3) of paths (n, m, 3) sampled in even steps of a parameter."""
    return unit(np.gradient(points, axis=1, edge_order=2), (0.0, 1.0, 0.0))


def rolled(sides: Points, headings: Points, angles: Floats) -> Points:
    """`sides` (..., 3) turned right-handed about their `headings` by `angles` (...)."""
    turned: Points = np.cos(angles)[..., None] * sides
    return turned + np.sin(angles)[..., None] * np.cross(headings, sides)


def untwisted_sides(headings: Points) -> Points:
    """Sides (n, m, 3) that start level and never roll about the `headings` (n, m, 3)."""
    sides = level_sides(headings)
    before, after = headings[:, :-1], headings[:, 1:]
    lean = dot(sides[:, :-1], after) / np.maximum(1.0 + dot(before, after), REVERSAL)
    carried = sides[:, :-1] - lean[..., None] * (before + after)
    twists = np.arctan2(dot(carried, np.cross(after, sides[:, 1:])), dot(carried, sides[:, 1:]))
    return rolled(sides, headings, running_total(twists))
