"""Finding the walkable floor of a level."""

import math
from dataclasses import replace

import numpy as np

from ..arrays import UP, Bools, Floats, Ints, Points, dot, length
from ..body import Body
from ..geometry import Geometry
from ..work import Work, part
from .clearance import knee_heights, obstructed
from .columns import HEIGHT_SLACK, Footholds, footholds
from .floor import NO_CELL, WalkableFloor
from .grid import BATCH, DIRECTIONS, FINE_SPACING, grid_for

# A climb of more than one step between two cells is felt for treads at this many places.
TREAD_PROBES = 5
# On a grid a ramp is a flight of small steps, which every body must be able to take.
LEAST_STEP = 0.1
# The cells on each side of a stair's bevel can be two treads apart: a little over one step.
BEVEL_STEPS = 1.25
# An island with a smaller share of cells away from its edges is the top of a wall or a rail.
LEAST_INNER_SHARE = 0.2
# A sealed inside-out mesh with less floor than this, in m², is a flipped solid and not a room.
LEAST_ROOM = 12.0
# Cells of an island that look around for the backs of walls, and how they look: off the axes,
# along which a ray would meet the corners of a blockout.
LOOKOUTS = 8
LOOKS = np.array([(0.96, 0.28, 0), (-0.28, 0.96, 0), (-0.96, -0.28, 0), (0.28, -0.96, 0)])
LEAST_BACK_SHARE = 0.7


def walkable_floor(
    geometry: Geometry, body: Body, cell_size: float = FINE_SPACING, occupied: Points | None = None
) -> Work[WalkableFloor]:
    """Every storey's cells, at `cell_size` or a whole fraction of it (see `grid_for`).

    The floor under an `occupied` point (m, 3) is kept even where it seems to be inside a solid,
    as it does in a room made of one cube.
    """
    grid, _ = grid_for(geometry, cell_size)
    body = replace(body, step_height=max(body.step_height, LEAST_STEP))
    holds = yield from part(footholds(geometry, grid, body), 0.0, 0.3)
    centres = grid.centres(holds.squares, holds.heights)
    unlinked = np.full((len(centres), 8), NO_CELL, dtype=np.int32)
    floor = WalkableFloor(geometry, grid, body, centres, unlinked)
    if not len(floor):
        return floor
    yield from part(_link(floor, holds.steep), 0.3, 0.5)

    standing = ~holds.steep | _bevels(floor, holds.steep)
    floor, chosen = floor.only(standing), np.flatnonzero(standing)
    inner, knees = _inner(floor), knee_heights(floor)
    clear = ~(yield from part(obstructed(floor, geometry, knees), 0.5, 0.8))
    floor = floor.only(clear)
    yield from part(_cut_at_walls(floor, knees[clear]), 0.8, 0.9)

    real = _real_islands(floor, holds, chosen[clear], inner[clear])
    yield 0.95
    if occupied is not None:
        cells = floor.nearest(occupied)
        real[floor.islands[cells[cells != NO_CELL]]] = True
    return floor.only(real[floor.islands])


def _link(floor: WalkableFloor, steep: Bools) -> Work[None]:
    """Fills in the neighbours that differ in height by a step, or by stairs or a ramp."""
    body, heights = floor.body, floor.centres[:, 2]
    step = body.step_height + HEIGHT_SLACK
    for direction, offset in enumerate(DIRECTIONS[:4]):
        run = floor.grid.spacing * math.hypot(*offset)
        most = step + run * math.tan(min(body.max_slope, math.radians(80)))
        others = floor.under(floor.squares + offset, heights + most)
        rises = np.abs(heights[others] - heights)
        linked = (others != NO_CELL) & (rises <= most) & ~(steep & steep[others])
        climbs = np.flatnonzero(linked & (rises > step))
        for start in range(0, len(climbs), BATCH // 10):
            cells = climbs[start : start + BATCH // 10]
            ends = floor.centres[cells], floor.centres[others[cells]]
            linked[cells] = _has_treads(floor.geometry, *ends, step)
            yield direction / 4
        cells = np.flatnonzero(linked)
        floor.neighbours[others[cells], direction + 4] = cells
        # Two cells of one square can claim the same neighbour; only one is its way back.
        cells = cells[floor.neighbours[others[cells], direction + 4] == cells]
        floor.neighbours[cells, direction] = others[cells]
        yield (direction + 1) / 4


def _has_treads(geometry: Geometry, starts: Points, ends: Points, step: float) -> Bools:
    """Whether the floor from each start to its end rises by no more than a step at a time."""
    shares = np.linspace(0.0, 1.0, TREAD_PROBES + 2)[:, None, None]
    line = starts + shares * (ends - starts)
    reach = (np.abs(ends - starts)[:, 2:] + step) * UP
    tops, bottoms = line[1:-1] + reach / 2, line[1:-1] - reach
    hits = geometry.solid_blockers.first_hit(tops.reshape(-1, 3), bottoms.reshape(-1, 3))
    fractions = np.minimum(hits.fractions, 2.0).reshape(TREAD_PROBES, -1)
    heights = line[..., 2]
    heights[1:-1] = tops[..., 2] + fractions * (bottoms - tops)[..., 2]
    treads: Bools = (np.abs(np.diff(heights, axis=0)) <= step).all(axis=0)
    return treads


def _bevels(floor: WalkableFloor, steep: Bools) -> Bools:
    """The steep cells that are only the edge of a step, with good floor on both sides."""
    around = floor.neighbours[steep]
    good, heights = np.append(~steep, False)[around], floor.centres[around, 2]
    rise = heights.max(axis=1, where=good, initial=-np.inf)
    rise -= heights.min(axis=1, where=good, initial=np.inf)
    bevels = steep.copy()
    bevels[steep] = (good[:, :4] & good[:, 4:]).any(axis=1) & (
        rise <= BEVEL_STEPS * floor.body.step_height
    )
    return bevels


def _cut_at_walls(floor: WalkableFloor, knees: Floats) -> Work[None]:
    """Removes the steps that pass through something which touches the body at neither end."""
    body, blockers = floor.body, floor.geometry.solid_blockers
    lowest = body.step_height + 2 * HEIGHT_SLACK
    raised = knees > floor.centres[:, 2] + lowest + HEIGHT_SLACK
    for direction, offset in enumerate(DIRECTIONS[:4]):
        others = floor.neighbours[:, direction]
        gap = floor.grid.spacing * math.hypot(*offset) >= 2 * body.radius - HEIGHT_SLACK
        uneven = raised | raised[others]
        doubtful = np.flatnonzero((others != NO_CELL) & (gap | uneven))
        for start in range(0, len(doubtful), BATCH // 10):
            cells = doubtful[start : start + BATCH // 10]
            for height in np.linspace(lowest, max(0.95 * body.height, lowest), 4 if gap else 1):
                ends = floor.centres[cells], floor.centres[others[cells]]
                cut = blockers.blocked(ends[0] + height * UP, ends[1] + height * UP)
                floor.neighbours[others[cells[cut]], direction + 4] = NO_CELL
                floor.neighbours[cells[cut], direction] = NO_CELL
                cells = cells[~cut]
            yield (direction + start / len(doubtful)) / 4


def _inner(floor: WalkableFloor) -> Bools:
    """The cells with floor all around them for a body's radius."""
    inner = np.ones(len(floor), dtype=bool)
    for _ in range(int(floor.body.radius / floor.grid.spacing + 0.5)):
        inner = np.append(inner, False)[floor.neighbours].all(axis=1)
    return inner


def _real_islands(floor: WalkableFloor, holds: Footholds, chosen: Ints, inner: Bools) -> Bools:
    """Which islands are floor, rather than the inside of a solid or the top of a wall.

    Walls seal the inside of a solid, so a whole island is judged by most of its cells. That
    forgives the open edges and flipped faces of real levels.
    """
    sizes = np.bincount(floor.islands)

    def share(flags: Bools) -> Floats:
        return np.bincount(floor.islands, flags) / sizes

    real = share((holds.buried | holds.on_ceiling)[chosen]) <= 0.5
    real &= share(inner) >= LEAST_INNER_SHARE
    real &= (share(holds.in_shell[chosen]) <= 0.5) | (sizes * floor.grid.spacing**2 >= LEAST_ROOM)
    doubtful = np.flatnonzero(real & (share(holds.under_back[chosen]) > 0.9))
    if len(doubtful):
        places = (np.arange(LOOKOUTS) + 0.5) / LOOKOUTS * sizes[doubtful, None]
        places = places.astype(np.intp) + (np.cumsum(sizes) - sizes)[doubtful, None]
        cells = np.argsort(floor.islands, kind="stable")[places]
        real[doubtful] = _back_shares(floor, cells) < LEAST_BACK_SHARE
    return real


def _back_shares(floor: WalkableFloor, cells: Ints) -> Floats:
    """For each row of `cells`, the share of level looks that end on the back of a face."""
    eyes = np.repeat(floor.centres[cells.ravel()] + floor.body.height / 2 * UP, len(LOOKS), axis=0)
    looks = np.tile(LOOKS, (cells.size, 1)) * (length(np.ptp(floor.centres, axis=0)) + 10.0)
    hits = floor.geometry.solid_blockers.first_hit(eyes, eyes + looks)
    corners = floor.geometry.triangles[hits.triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    shares: Floats = (hits.found & (dot(normals, looks) > 0)).reshape(len(cells), -1).mean(axis=1)
    return shares
