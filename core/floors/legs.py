"""One straight stretch of a roll: the ball's height at each step, and what ends the stretch."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, Points, Vec3, length, unit
from ..errors import EncounterError
from .boxes import boxes_between, touching_pairs
from .overlap import Floors
from .spheres import offsets_from, resting_heights

# Radii a step. Drag changes over a whole diameter, so the stopping place is good to about 1e-3.
STEP = 1 / 8
# Rise over run. Steeper is a wall or a fall; as a kerb, that is about a third of the radius.
STEEPEST = math.tan(math.radians(50))
# Of the radius: a ball that overlaps a wall by less only grazes it.
GRAZE = 1e-3
# Pairs of a step and a triangle in one leg, at about 1 kB each. A dense mesh gets shorter legs.
PAIRS_A_LEG = 30_000


@dataclass(frozen=True, eq=False)
class Leg:
    points: Points  # (n, 3), the first of them where the leg starts
    grounded: Bools  # (n,), False where the centre hangs over an edge
    box: tuple[Vec3, Vec3]  # around all that could change this leg
    wall: Vec3 | None  # the level unit normal of what the ball then hits
    falls_off: bool  # whether no floor at all comes next


def set_down(floors: Floors, centre: Vec3, radius: float, time: float) -> Vec3:
    """Where a ball comes to rest, also one that is sunk into the floor up to its centre."""
    triangles = floors.triangles_in(*_shaft(centre[None], radius), time)
    heights, above = resting_heights(triangles, centre[None], radius)
    beside = ~above & (heights > centre[2] + STEP * radius)
    usable = (heights <= centre[2] + radius * (1 + STEP)) & ~beside & np.isfinite(heights)
    if not usable.any():
        raise EncounterError("There is no floor under the ball: move it over one")
    return np.append(centre[:2], heights[usable].max())


def lay_leg(
    floors: Floors, start: Vec3, heading: Vec3, radius: float, steps: int, time: float
) -> Leg:
    """Up to `steps` from `start` along the level `heading`, on the level as it is at `time`."""
    stride = STEP * radius
    climb = STEEPEST * stride
    ahead = np.arange(1, steps + 1)[:, None]
    points = start + ahead * stride * heading
    highest = points + ahead * (0.0, 0.0, climb)
    box = _shaft(highest, radius)
    triangles = floors.triangles_in(*box, time)
    shafts = boxes_between(highest - (radius, radius, np.inf), highest + radius)
    at, near = touching_pairs(shafts, boxes_between(triangles.min(axis=1), triangles.max(axis=1)))
    if len(at) > PAIRS_A_LEG:
        steps = int(at[PAIRS_A_LEG]) + 1
        at, near = at[at < steps], near[at < steps]
    rests, above = resting_heights(triangles[near], points[at], radius)

    heights, grounded = [start[2]], [True]
    bounds = np.searchsorted(at, np.arange(steps + 1))
    for step in range(steps):
        own = slice(bounds[step], bounds[step + 1])
        usable = rests[own] <= heights[-1] + climb
        height = rests[own].max(initial=-np.inf, where=usable)
        if height == -np.inf:
            break
        heights.append(height)
        grounded.append(bool((above[own] & usable).any()))
    count = len(heights) - 1
    # A wall may stand on the very edge of the floor, so one step beyond is looked at too.
    points[: count + 1, 2] = [*heights[1:], heights[-1]][: len(points)]
    # On a step that falls, the ball meets a wall before it lands.
    tried = points.copy()
    tried[:count, 2] = np.where(np.diff(heights) < -climb, heights[:-1], heights[1:])
    tall = (at <= count) & (rests > tried[at, 2] + GRAZE * radius)
    hit = _first_wall(triangles[near[tall]], at[tall], tried, heading, radius)
    points = np.vstack([start, points[:count]])
    if hit is None:
        return Leg(points, np.array(grounded), box, None, count < steps)
    step, depth, wall = hit
    share = max(1.0 - depth / stride, 0.0)
    contact = points[step] + share * (tried[step] - points[step])
    return Leg(
        np.vstack([points[: step + 1], contact]),
        np.array([*grounded[: step + 1], grounded[step]]),
        box,
        wall,
        False,
    )


def _first_wall(
    triangles: Floats, at: Ints, centres: Points, heading: Vec3, radius: float
) -> tuple[int, float, Vec3] | None:
    """The first step that runs into its triangle, how far it goes too far, and the normal."""
    offsets = offsets_from(triangles, centres[at])
    overlaps, normals = radius - length(offsets), unit(offsets)
    closing = -normals @ heading
    hits = np.flatnonzero((overlaps > GRAZE * radius) & (closing > GRAZE))
    if not len(hits):
        return None
    hits = hits[at[hits] == at[hits[0]]]
    # The deepest is a face, not the seam between two triangles of one wall.
    deepest = hits[overlaps[hits].argmax()]
    depth = float(overlaps[deepest] / closing[deepest])
    return int(at[deepest]), depth, unit(normals[deepest] * (1.0, 1.0, 0.0))


def _shaft(centres: Points, radius: float) -> tuple[Vec3, Vec3]:
    """The box around balls at `centres` (n, 3), and all the way down."""
    return centres.min(axis=0) - (radius, radius, np.inf), centres.max(axis=0) + radius
