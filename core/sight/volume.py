"""A sector as a solid."""

from dataclasses import dataclass

import numpy as np

from ..arrays import UP, Floats, Ints, Points, length
from ..stage import Stage
from .gazes import LIMIT_SLACK, Gazes

STEP = np.radians(5)  # between vertices, so that a face is within 0.2% of the true radius
WELD_DIGITS = 9  # directions that agree this far are one vertex


@dataclass(frozen=True, eq=False)
class Solid:
    vertices: Points  # (v, 3)
    triangles: Ints  # (t, 3), facing out


def view_directions(gaze: Gazes, step: float = STEP) -> Points:
    """A grid (rows, columns, 3) of unit vectors that fills the view of a single gaze.

    A fan's rows rise and its columns turn left. A cone's rows close in from its rim to its axis.
    """

    def spread(low: float, high: float) -> Floats:
        return np.linspace(low, high, 1 + max(int(np.ceil((high - low) / step - 1e-3)), 2))

    half = float(gaze.angle[0]) / 2
    half = np.pi if half >= np.pi - LIMIT_SLACK else half
    heading, pitch = float(gaze.headings[0]), float(gaze.pitches[0])
    ahead = np.array([np.cos(heading), np.sin(heading), 0.0])
    left = np.array([-ahead[1], ahead[0], 0.0])
    if gaze.cone[0]:
        axes = np.array([left, np.cross(gaze.forwards[0], left), gaze.forwards[0]])
        turns, rises = spread(-np.pi, np.pi), spread(np.pi / 2 - half, np.pi / 2)
    else:
        axes = np.array([ahead, left, UP])
        reach = float(gaze.vertical_angle[0]) / 2 if gaze.limited_vertically[0] else np.pi
        turns = spread(-half, half)
        rises = spread(max(pitch - reach, -np.pi / 2), min(pitch + reach, np.pi / 2))
    turn, rise = np.meshgrid(turns, rises)
    local = np.stack([np.cos(rise) * np.cos(turn), np.cos(rise) * np.sin(turn), np.sin(rise)], -1)
    directions: Points = local @ axes
    return directions


def sight_ends(gaze: Gazes, directions: Points, stage: Stage, time: float = 0.0) -> Points:
    """Where a single gaze ends in each of `directions` (n, 3): at its radius, or on a wall."""
    offsets = directions * gaze.radius[0]
    if gaze.occlusion[0]:
        hits = stage.first_hit(gaze.eyes[0], gaze.eyes[0] + offsets, time, through_glass=True)
        offsets *= np.minimum(hits.fractions, 1.0)[:, None]
    ends: Points = gaze.eyes[0] + offsets
    return ends


def sector_solid(gaze: Gazes) -> Solid:
    """The closed surface round all that a single gaze contains, walls aside."""
    directions = view_directions(gaze)
    inner = gaze.inner_radius[0] / gaze.radius[0]
    points = np.stack([directions, directions * inner])
    outside, inside = np.arange(points.size // 3).reshape(points.shape[:3])

    def quads(grid: Ints) -> Ints:
        corners = [grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]]
        return np.stack(corners, axis=-1).reshape(-1, 4)

    grids = [
        outside,
        inside[::-1],
        np.array([inside[0], outside[0]]),
        np.array([outside[-1], inside[-1]]),
    ]
    if length(directions[:, 0] - directions[:, -1]).max() > LIMIT_SLACK:
        grids += np.array([outside[:, 0], inside[:, 0]]), np.array([inside[:, -1], outside[:, -1]])
    solid = welded(
        points.reshape(-1, 3), np.concatenate([quads(grid) for grid in grids]), WELD_DIGITS
    )
    return Solid(gaze.eyes[0] + solid.vertices * gaze.radius[0], solid.triangles)


def welded(points: Points, quads: Ints, digits: int) -> Solid:
    """`quads` (k, 4) as triangles on shared vertices, without those that collapse."""
    vertices, shared = np.unique(points.round(digits) + 0.0, axis=0, return_inverse=True)
    triangles = shared.ravel()[quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)]
    triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
    used, triangles = np.unique(triangles, return_inverse=True)
    return Solid(vertices[used], triangles.reshape(-1, 3))
