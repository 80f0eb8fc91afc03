"""Which cells have a wall, or anything else, within a body's radius."""

from dataclasses import replace

import numpy as np

from ...numerics.arrays import UP, Bools, Flat, Floats, Ints
from ...numerics.groups import keep_least
from ...numerics.tolerances import HEIGHT_SLACK, RADIUS_SLACK
from ...numerics.triangles import ground_areas
from ...work import PAUSE, Work
from ...world.geometry import Geometry
from ..floor import WalkableFloor
from .proximity import LEAST_RADIUS, Beside, BodySpaces

SLIM_LEGS = 0.25  # of the radius: so far above a step, the body is still much narrower
OPPOSED = -0.2  # the cosine beyond which two things are on opposite sides of a cell


def around_bodies(floor: WalkableFloor, geometry: Geometry, knees: Floats) -> BodySpaces:
    """From `knees` (n,) to the top of the head."""
    heads = floor.centres[:, 2] + floor.body.height - HEIGHT_SLACK
    return BodySpaces(floor, geometry, knees, heads)


def free_radius(floor: WalkableFloor) -> float:
    return max(floor.body.radius - RADIUS_SLACK, LEAST_RADIUS)


def obstructed(floor: WalkableFloor, geometry: Geometry, knees: Floats) -> Work[Bools]:
    """Whether `geometry` enters the body on each cell, between `knees` (n,) and its head."""
    around = around_bodies(floor, geometry, knees)
    return np.isfinite((yield from nearest(around, free_radius(floor), np.arange(len(floor)))))


def nearest(
    around: BodySpaces, reach: float, cells: Ints, behind: Flat | None = None
) -> Work[Flat]:
    """The way (n,) from each of `cells` to the nearest thing within `reach`; otherwise inf.

    With `behind` (n,), only what lies on the opposite side from that counts.
    """
    count = len(around.floor)
    gaps, found = np.full(count, reach), np.full(count, np.inf, complex)
    first, winners = np.empty(count), np.empty(count, np.intp)

    def measure(pairs: Beside) -> None:
        offsets = around.offsets(pairs)
        rows = np.flatnonzero(np.abs(offsets) < reach)
        if behind is not None:
            products = behind[pairs.cells[rows]].conj() * offsets[rows]
            rows = rows[products.real < OPPOSED * np.abs(products)]
        who, offsets = pairs.cells[rows], offsets[rows]
        # The slight lean decides ties, which must not hang on the order of the triangles.
        scores = np.abs(offsets) - 1e-9 * (offsets.real + offsets.imag / 3)
        keep_least(gaps, winners, who, scores, np.arange(len(who)))
        best = gaps[who] == scores
        found[who[best]] = offsets[best]

    for pairs in around.within(reach, cells):
        if behind is not None:
            products = around.corners(pairs)[0] * behind[pairs.cells].conj()
            pairs = pairs[np.flatnonzero(products.real.min(axis=0) < 0)]
        # What the nearest bounds hold rules out most of the rest unmeasured.
        first[pairs.cells] = np.inf
        keep_least(first, winners, pairs.cells, pairs.least, pairs.faces)
        likely = pairs.least == first[pairs.cells]
        for chosen in (likely, ~likely):
            measure(
                pairs[np.flatnonzero(chosen & (pairs.least < gaps[pairs.cells] + RADIUS_SLACK))]
            )
        yield PAUSE
    return found


def tight_on_treads(around: BodySpaces, reach: float, free: Bools) -> Work[Bools]:
    """Those (n,) of the `free` cells on which it depends on the tread whether the body fits."""
    floor, radius = around.floor, free_radius(around.floor)
    ankles = _knees_over(floor, floor.centres[:, 2])
    widest = replace(around, lows=ankles, highs=around.highs + (around.lows - ankles))
    over_shins = replace(around, lows=ankles + SLIM_LEGS * radius)
    tight = np.zeros(len(floor), dtype=bool)
    uneven = np.flatnonzero(free & (around.lows > ankles + HEIGHT_SLACK))
    for pairs in widest.within(reach, uneven):
        pairs = pairs[~tight[pairs.cells]]
        gaps = np.abs(widest.offsets(pairs))
        tight[pairs.cells[gaps < radius]] = True
        pairs = pairs[(gaps < reach) & ~tight[pairs.cells]]
        # On its way to the next tread, it comes nearer to what only that tread lifts it over.
        low = over_shins.offsets(pairs)
        nearer = np.abs(low) < np.minimum(np.abs(around.offsets(pairs)) - LEAST_RADIUS, reach)
        tight[_met_from_below(floor, pairs[nearer], low[nearer])] = True
        yield PAUSE
    return tight


def against_sheer_walls(around: BodySpaces, cells: Ints, shifts: Flat, gap: float) -> Work[Bools]:
    """Which (n,) of `cells`, moved by `shifts` (n,), have a wall within `gap` of the waist.

    The distance is to the point of that wall which is nearest before the move.
    """
    floor = around.floor
    against, reach = np.zeros(len(floor), dtype=bool), gap + np.abs(shifts[cells]).max(initial=0.0)
    for pairs in around.within(reach, cells):
        corners = around.geometry.triangles[pairs.faces]
        above = corners[..., 2] - floor.centres[pairs.cells, 2:] - floor.body.height / 2
        spans = (above > 0).any(axis=1) & (above < 0).any(axis=1)
        pairs = pairs[spans & (np.abs(ground_areas(corners)) < LEAST_RADIUS**2)]
        against[pairs.cells[np.abs(around.offsets(pairs) - shifts[pairs.cells]) < gap]] = True
        yield PAUSE
    return against


def _met_from_below(floor: WalkableFloor, pairs: Beside, offsets: Flat) -> Ints:
    """The cells from which a body touches its triangle before it steps up."""
    cells, tops = pairs.cells, floor.geometry.boxes[1][pairs.faces, 2]
    moves = offsets * (1 - floor.body.legs_at(tops - floor.centres[cells, 2]) / np.abs(offsets))
    places = floor.centres[cells] + np.column_stack([moves.real, moves.imag, 0 * cells])
    above, below = (places + UP * share * floor.body.step_height for share in (1.0, 0.25))
    return cells[~floor.geometry.solid_blockers.blocked(above, below)]


def knee_heights(floor: WalkableFloor) -> Floats:
    """The height (n,) under which nothing is in the way.

    A body rests on the highest floor under it, so the stairs ahead are not an obstacle.
    """
    body = floor.body
    heights = rest = floor.centres[:, 2]
    if len(floor) and np.ptp(heights) > 0:
        # Each round spreads the highest floor by one cell.
        for _ in range(max(round(body.radius / floor.grid.spacing), 1)):
            padded = np.append(rest, -np.inf)
            for neighbours in floor.neighbours.T:
                rest = np.maximum(rest, padded[neighbours])
    return _knees_over(floor, rest)


def _knees_over(floor: WalkableFloor, rest: Floats) -> Floats:
    body = floor.body
    knees: Floats = np.minimum(rest + body.step_height, floor.centres[:, 2] + 0.75 * body.height)
    return knees + 2 * HEIGHT_SLACK
