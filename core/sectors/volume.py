"""A sector as a solid."""

import numpy as np

from ..numerics.arrays import UP, Floats, Points, length, unit
from ..numerics.tolerances import SLACK
from ..perception.gazes import Gazes, level_axes
from ..world.level import AnimatedLevel

STEP = np.radians(5)  # between vertices, so that a face is within 0.2% of the true radius
WELD_DIGITS = 9  # directions are rounded, so that the two sides of a seam are the same points


def view_directions(gaze: Gazes, step: float = STEP) -> Points:
    """A grid (rows, columns, 3) of unit vectors that fills the view of a single gaze.

    A fan's rows rise and its columns turn left. A cone's rows close in from its rim to its axis.
    """

    def spread(low: float, high: float) -> Floats:
        return np.linspace(low, high, 1 + max(int(np.ceil((high - low) / step - 1e-3)), 2))

    half = float(gaze.angle[0]) / 2
    half = np.pi if half >= np.pi - SLACK else half
    axes, pitch = level_axes(gaze.headings[0]), float(gaze.pitches[0])
    if gaze.cone[0]:  # a cap of the sphere, with the gaze's forward as its pole
        left = axes[1]
        axes = np.array([left, np.cross(gaze.forwards[0], left), gaze.forwards[0]])
        turns, rises = spread(-np.pi, np.pi), spread(np.pi / 2 - half, np.pi / 2)
    else:
        reach = float(gaze.vertical_angle[0]) / 2 if gaze.limited_vertically[0] else np.pi
        turns = spread(-half, half)
        rises = spread(max(pitch - reach, -np.pi / 2), min(pitch + reach, np.pi / 2))
    turn, rise = np.meshgrid(turns, rises)
    local = np.stack([np.cos(rise) * np.cos(turn), np.cos(rise) * np.sin(turn), np.sin(rise)], -1)
    directions: Points = (local @ axes).round(WELD_DIGITS)
    return directions


def sight_ends(gaze: Gazes, directions: Points, level: AnimatedLevel) -> Points:
    """Where a single gaze ends in each of `directions` (n, 3): at its radius, or on a wall."""
    offsets = directions * gaze.radius[0]
    if gaze.occlusion[0]:
        hits = level.first_hit(gaze.eyes[0], gaze.eyes[0] + offsets, through_glass=True)
        offsets *= np.minimum(hits.fractions, 1.0)[:, None]
    ends: Points = gaze.eyes[0] + offsets
    return ends


def grid_border(directions: Points, cone: bool) -> list[Points]:
    """The rims (n, 3) of `view_directions`, each running with the view on its left."""
    rims = [directions[0]]
    if not cone:
        rims.append(directions[-1, ::-1])
        if length(directions[:, 0] - directions[:, -1]).max() > SLACK:
            rims += directions[::-1, 0], directions[:, -1]
    return rims


def sector_solid(gaze: Gazes) -> Floats:
    """Outward triangles (t, 3, 3) round all that a single gaze contains, from its eye, walls aside.

    Those at a pole or at the eye have no area.
    """
    directions = view_directions(gaze)
    inner, outer = gaze.inner_radius[0], gaze.radius[0]
    sheets = [directions * outer, directions[::-1] * inner]
    sheets += [
        np.array([rim * inner, rim * outer]) for rim in grid_border(directions, gaze.cone[0])
    ]
    quads = [
        np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2)
        for grid in sheets
    ]
    return triangles_of(np.concatenate([each.reshape(-1, 4, 3) for each in quads]))


def triangles_of(quads: Points) -> Floats:
    """Quads (k, 4, 3) as triangles (2k, 3, 3)."""
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3)


def ribbons(segments: Points, width: float) -> Floats:
    """Flat strips of triangles that face up, along the left of lines (k, 2, 3), for a render."""
    aside = unit(np.cross(UP, segments[:, 1] - segments[:, 0]))[:, None] * width
    return triangles_of(np.concatenate([segments, (segments + aside)[:, ::-1]], axis=1))
