"""Moves a curve's ends, and keeps its shape between them."""

import numpy as np

from ...numerics.arrays import UP, Floats, Points, Vec3, length, unit
from .frames import level_sides
from .splines import Bezier


def with_ends_moved(bezier: Bezier, shifts: Points) -> Bezier:
    """The first and last point go by `shifts` (2, 3). Moving them back gives the same curve.

    It turns and stretches with the line between them, so an arc stays upright and as high.
    """
    ends = bezier.points[[0, -1]]
    before, after = (np.diff(pair, axis=0)[0] for pair in (ends, ends + shifts))
    has_line = length(before) > 0 and length(after) > 0
    matrix = np.linalg.solve(_axes(before), _axes(after)) if has_line else np.eye(3)
    parts = bezier.points, bezier.left_handles, bezier.right_handles
    return Bezier(*((part - ends[0]) @ matrix + ends[0] + shifts[0] for part in parts))


def _axes(chord: Vec3) -> Floats:
    """As rows: the chord, and the unit directions right of and above it."""
    heading = unit(chord, UP)
    side = level_sides(heading)
    return np.array([chord, side, np.cross(side, heading)])
