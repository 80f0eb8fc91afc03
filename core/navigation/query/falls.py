"""The edges of a floor: which have a wall, and over which a player could fall too far."""

import math
from dataclasses import dataclass

import numpy as np

from ...movement.body import Body
from ...numerics.arrays import UP, Bools, Ints, Points, Vec3, length
from ...numerics.groups import components
from ...world.level import AnimatedLevel
from ..floor import LONGEST_DROP, NO_CELL, WalkableFloor
from ..grid import DIRECTIONS

WIDEST_HOLE = 16.0  # metres; with no floor under it and none beyond, it is the level's own edge
SHORTEST_EDGE = 0.5  # metres


@dataclass(frozen=True, eq=False)
class Sides:
    """e sides of cells from which no step leads on."""

    cells: Ints  # (e,)
    outwards: Points  # (e, 3)
    beyond: Points  # (e, 3), at the height of a knee and clear of the floor
    walled: Bools  # (e,)


@dataclass(frozen=True, eq=False)
class Fall:
    place: Vec3  # on the edge
    depth: float  # inf where there is no floor below
    length: float  # of the edge
    landings: Ints  # the cells below it


def edges_of(floor: WalkableFloor, chosen: Bools) -> Sides:
    sides = np.flatnonzero(np.abs(DIRECTIONS).sum(axis=1) == 1)
    cells, ways = np.nonzero((floor.neighbours[:, sides] == NO_CELL) & chosen[:, None])
    outwards = np.pad(DIRECTIONS[sides[ways]], ((0, 0), (0, 1))).astype(float)
    knees = floor.centres[cells] + 1.1 * floor.body.step * UP
    beyond = knees + outwards * (floor.grid.spacing + 1.5 * floor.body.radius)
    return Sides(cells, outwards, beyond, floor.geometry.solid_blockers.blocked(knees, beyond))


def falls_from(
    floor: WalkableFloor, reached: Bools, body: Body, level: AnimatedLevel
) -> list[Fall]:
    """Open edges of the `reached` (n,) cells, over a drop that is past the body's and its height.

    A shorter drop counts if it is into a pit that the body cannot get out of.
    A body that takes no drops at all is not troubled by a ledge over floor that it can walk to.
    """
    edges, blockers = edges_of(floor, reached), floor.geometry.solid_blockers
    is_open = ~edges.walled
    cells, outwards, beyond = edges.cells[is_open], edges.outwards[is_open], edges.beyond[is_open]
    drops = blockers.first_hit(beyond, beyond - LONGEST_DROP * UP).fractions * LONGEST_DROP
    depths = drops - (beyond - floor.centres[cells])[:, 2]
    falls = depths > max(body.longest_fall, body.height)
    is_one_way = np.isfinite(drops) & (depths > body.jump_height + body.step)
    landings, found = (
        np.full(len(cells), NO_CELL),
        np.flatnonzero((falls & np.isfinite(drops)) | is_one_way),
    )
    landings[found] = floor.nearest(beyond[found] - np.outer(drops[found], UP))
    astray = np.flatnonzero((landings != NO_CELL) & ~reached[landings] & ~falls)
    below = floor.islands[landings[astray]]
    rims = edges_of(floor, np.isin(floor.islands, below))
    falls[astray] = ~np.isin(below, floor.islands[rims.cells[~rims.walled]])
    if not body.drops:
        falls &= (landings == NO_CELL) | ~reached[landings]
    voids = np.flatnonzero(np.isinf(drops))
    metres = np.arange(math.ceil(WIDEST_HOLE / 0.5))[:, None] * 0.5
    across = beyond[voids, None] + metres * outwards[voids, None]
    far_sides = floor.under(
        floor.grid.squares(across.reshape(-1, 3)), across[..., 2].ravel() + body.height
    )
    falls[voids] = (
        ((far_sides != NO_CELL) & reached[far_sides]).reshape(-1, len(metres)).any(axis=1)
    )
    feet = np.column_stack([beyond[:, :2], floor.centres[cells, 2]])
    for low, high, _ in zip(*level.swept, strict=True):  # a lift's shaft is meant to be there
        falls &= length(feet - feet.clip(low, high)) > 2 * body.step

    cells, depths, landings = cells[falls], depths[falls], landings[falls]
    # Two sides of a hole are joined by the cell at its corner.
    rows, ways = np.nonzero(floor.neighbours[cells] != NO_CELL)
    groups = components(len(floor), cells[rows], floor.neighbours[cells[rows], ways])[cells]
    grouped = []
    for group in np.unique(groups).tolist():
        own = groups == group
        places = floor.centres[cells[own]]
        if (metres_long := len(places) * floor.grid.spacing) >= SHORTEST_EDGE:
            middle = places[length(places - places.mean(axis=0)).argmin()]
            grouped.append(Fall(middle, float(np.median(depths[own])), metres_long, landings[own]))
    return sorted(grouped, key=lambda fall: -fall.length)
