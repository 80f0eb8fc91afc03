"""One straight stretch of a roll: the ball's height at each step, and what ends the stretch."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..areas.boxes import boxes_between, touching_pairs
from ..areas.overlap import Floors
from ..errors import EncounterError
from ..numerics.arrays import Bools, Floats, Ints, Points, Vec3, length, unit
from ..numerics.triangles import corner_bounds, offsets_from
from .spheres import resting_heights

GRAVITY = 9.81
# Radii a step. Drag changes over a whole diameter, so the stopping place is good to about 1e-3.
STEP = 1 / 8
STEPS_A_SEGMENT = 96
# Rise over run. Steeper is a wall or a fall; as a kerb, that is about 0.4 radii.
STEEPEST = math.tan(math.radians(50))
# Of the radius: an edge with a deeper floor beyond it is a ledge, which a fast ball flies off.
LEDGE = 0.35
# Of the radius: a ball that overlaps a wall by less only grazes it.
GRAZE = 1e-3
# Pairs of a step and a triangle in one segment, at about 1 kB each. On a dense mesh it ends sooner.
PAIRS_A_SEGMENT = 30_000


@dataclass(frozen=True, eq=False)
class RollSegment:
    points: Points  # (n + 1, 3), the first of them where the segment starts
    sinks: Floats  # (n + 1,), the speed of its fall there
    flying: Bools  # (n,)
    over_floor: Bools  # (n,), False where a step leaves the centre over nothing
    box: tuple[Vec3, Vec3]  # around all that could change this segment
    wall: Vec3 | None  # the level unit normal of what the ball then hits
    falls_off: bool  # whether no floor at all comes next


def set_down(floors: Floors, centre: Vec3, radius: float, time: float) -> Vec3:
    """Where a ball comes to rest, also one that is sunk into the floor up to its centre."""
    triangles = floors.triangles_in(*_shaft(centre[None], radius), time)
    heights, above = resting_heights(triangles, centre[None], radius)
    # A ball would rest on top of a wall that it merely touches.
    beside = ~above & (heights > centre[2] + STEP * radius)
    usable = (heights <= centre[2] + radius * (1 + STEP)) & ~beside & np.isfinite(heights)
    if not usable.any():
        raise EncounterError("There is no floor under the ball: move it over one")
    return np.append(centre[:2], heights[usable].max())


def lay_segment(
    floors: Floors, start: Vec3, velocity: Vec3, sink: float, radius: float, time: float
) -> RollSegment:
    """From `start` along the level `velocity`, falling at `sink`, on the level as it is now."""
    heading, stride = unit(velocity), STEP * radius
    climb, steps = STEEPEST * stride, STEPS_A_SEGMENT
    ahead = np.arange(1, steps + 1)[:, None]
    places = start + ahead * stride * heading
    highest = places + ahead * (0.0, 0.0, climb)
    box = _shaft(highest, radius)
    triangles = floors.triangles_in(*box, time)
    shafts = boxes_between(highest - (radius, radius, np.inf), highest + radius)
    # Pairs of a step and a triangle under or beside the ball there.
    at, near = touching_pairs(shafts, boxes_between(*corner_bounds(triangles)))
    if len(at) > PAIRS_A_SEGMENT:
        steps = int(at[PAIRS_A_SEGMENT]) + 1
        at, near = at[at < steps], near[at < steps]
    rests, above = resting_heights(triangles[near], places[at], radius)

    heights, sinks = [start[2]], [sink]
    flying: list[bool] = []
    over_floor: list[bool] = []
    falls_off, seconds = False, stride / float(length(velocity))
    for first, end in pairwise(np.searchsorted(at, np.arange(steps + 1)).tolist()):
        own, height, sink = rests[first:end], heights[-1], sinks[-1]
        usable = own <= height + climb
        rest = own.max(initial=-np.inf, where=usable)
        if rest == -np.inf:
            falls_off = True
            break
        below = own.max(initial=-np.inf, where=usable & above[first:end])
        # Over a small step down it keeps to the floor, however fast it is.
        clings = sink == 0 and (rest - below < LEDGE * radius or below == -np.inf)
        free = height - (sink + GRAVITY / 2 * seconds) * seconds
        flies = rest < height - climb or (not clings and (sink > 0 or free > rest))
        if flies and flying and not flying[-1]:
            break  # a flight needs the speed that is left at its start
        aloft = flies and free > rest
        heights.append(free if aloft else rest)
        sinks.append(sink + GRAVITY * seconds if aloft else 0.0)
        flying.append(flies)
        over_floor.append(math.isfinite(below))

    # A wall may stand on the very edge of the floor, so one step beyond is tried too. On a step
    # that drops far, the ball meets a wall before it lands.
    count, levels = len(flying), np.array([*heights, heights[-1]])
    tried = places[: count + 1].copy()
    tried[:, 2] = np.where(np.diff(levels) < -climb, levels[:-1], levels[1:])[: len(tried)]
    points = np.vstack([start, places[:count]])
    points[:, 2] = heights
    tall = np.flatnonzero(at <= count)
    tall = tall[rests[tall] > tried[at[tall], 2] + GRAZE * radius]
    wall = None
    if (hit := _first_wall(triangles[near[tall]], at[tall], tried, heading, radius)) is not None:
        step, depth, wall = hit
        contact = points[step] + max(1.0 - depth / stride, 0.0) * (tried[step] - points[step])
        points, sinks = np.vstack([points[: step + 1], contact]), [*sinks[: step + 1], sinks[step]]
        flying, over_floor = [*flying[:step], False], [*over_floor[:step], False]
    return RollSegment(
        points,
        np.array(sinks),
        np.array(flying, dtype=bool),
        np.array(over_floor, dtype=bool),
        box,
        wall,
        falls_off and wall is None,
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
