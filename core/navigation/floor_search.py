"""Finding the walkable floor of a level."""

from dataclasses import dataclass, replace

import numpy as np

from ..movement.body import Body
from ..numerics.arrays import UP, Bools, Floats, Ints, Points, dot, length
from ..numerics.groups import first_rows
from ..numerics.triangles import area_normals
from ..work import Work, part
from ..world.geometry import Geometry
from .clearance import knee_heights, obstructed
from .floor import NO_CELL, WalkableFloor
from .grid import FINE_SPACING, Grid, grid_for
from .heightfield import Heightfield, heightfield
from .steps import bevels, cut_at_ledges, cut_at_walls, link, over_cracks

# On a grid a ramp is a flight of small steps, which every body must be able to take.
LEAST_STEP = 0.1
# An island with a smaller share of cells away from its edges is the top of a wall or a rail.
LEAST_INNER_SHARE = 0.2
# A sealed inside-out mesh with less floor than this, in m², is a flipped solid and not a room.
LEAST_ROOM = 12.0
# Cells of an island that look around for the backs of walls, and how they look: off the axes,
# along which a ray would meet the corners of a blockout.
LOOKOUTS = 8
LOOKS = np.array([(0.96, 0.28, 0), (-0.28, 0.96, 0), (-0.96, -0.28, 0), (0.28, -0.96, 0)])
LEAST_BACK_SHARE = 0.7


@dataclass(frozen=True, eq=False)
class Candidates:
    """Cells that a body fits on, each judged by the level around it alone."""

    floor: WalkableFloor
    # (n, 4): in a solid or on a ceiling; away from edges; in an inside-out mesh; under a back face
    signs: Bools


def walkable_floor(
    geometry: Geometry, body: Body, cell_size: float = FINE_SPACING, occupied: Points | None = None
) -> Work[WalkableFloor]:
    """Every storey's cells, at `cell_size` or a whole fraction of it (see `grid_for`).

    The floor under an `occupied` point (m, 3) is kept even where it seems to be inside a solid,
    as it does in a room made of one cube.
    """
    grid, _ = grid_for(geometry, cell_size)
    found = yield from part(candidates(geometry, grid, stepping(body)), 0.0, 0.9)
    return (yield from part(real_floor(found, occupied), 0.9, 1.0))


def stepping(body: Body) -> Body:
    return replace(body, step_height=max(body.step_height, LEAST_STEP))


def candidates(
    geometry: Geometry, grid: Grid, body: Body, window: Ints | None = None
) -> Work[Candidates]:
    holds = yield from part(heightfield(geometry, grid, body, window), 0.0, 0.3)
    floor = _unlinked(geometry, grid, body, holds)
    if not len(floor):
        return Candidates(floor, np.zeros((0, 4), dtype=bool))
    holds = over_cracks(floor, holds)
    yield 0.3
    floor = _unlinked(geometry, grid, body, holds)
    yield from part(link(floor, holds.steep), 0.3, 0.5)

    standing = ~holds.steep | bevels(floor, holds.steep)
    floor, chosen = floor.only(standing), np.flatnonzero(standing)
    cut_at_ledges(floor)
    inner, knees = _inner(floor), knee_heights(floor)
    clear = ~(yield from part(obstructed(floor, geometry, knees), 0.5, 0.8))
    floor = floor.only(clear)
    yield from part(cut_at_walls(floor, knees[clear]), 0.8, 1.0)
    rows = chosen[clear]
    solid = (holds.buried | holds.on_ceiling)[rows]
    signs = np.column_stack([solid, inner[clear], holds.in_shell[rows], holds.under_back[rows]])
    return Candidates(floor, signs)


def real_floor(found: Candidates, occupied: Points | None) -> Work[WalkableFloor]:
    floor = found.floor
    if not len(floor):
        return floor
    real = _real_islands(floor, found.signs)
    yield 0.5
    if occupied is not None:
        cells = floor.nearest(occupied)
        real[floor.islands[cells[cells != NO_CELL]]] = True
    return floor.only(real[floor.islands])


def _unlinked(geometry: Geometry, grid: Grid, body: Body, holds: Heightfield) -> WalkableFloor:
    neighbours = np.full((len(holds.heights), 8), NO_CELL, dtype=np.int32)
    centres = grid.centres(holds.squares, holds.heights)
    return WalkableFloor(geometry, grid, body, centres, holds.slopes, neighbours)


def _inner(floor: WalkableFloor) -> Bools:
    """The cells with floor all around them for a body's radius."""
    inner = np.ones(len(floor), dtype=bool)
    for _ in range(int(floor.body.radius / floor.grid.spacing + 0.5)):
        inner = np.append(inner, False)[floor.neighbours].all(axis=1)
    return inner


def _real_islands(floor: WalkableFloor, signs: Bools) -> Bools:
    """Which islands are floor, rather than the inside of a solid or the top of a wall.

    Walls seal the inside of a solid, so a whole island is judged by most of its cells. That
    forgives the open edges and flipped faces of real levels.
    """
    sizes = np.bincount(floor.islands)
    solid, inner, in_shell, under_back = (np.bincount(floor.islands, s) / sizes for s in signs.T)
    real: Bools = (solid <= 0.5) & (inner >= LEAST_INNER_SHARE)
    real &= (in_shell <= 0.5) | (sizes * floor.grid.spacing**2 >= LEAST_ROOM)
    doubtful = np.flatnonzero(real & (under_back > 0.9))
    if len(doubtful):
        places = (np.arange(LOOKOUTS) + 0.5) / LOOKOUTS * sizes[doubtful, None]
        places = places.astype(np.intp) + first_rows(sizes)[doubtful, None]
        cells = np.argsort(floor.islands, kind="stable")[places]
        real[doubtful] = _back_shares(floor, cells) < LEAST_BACK_SHARE
    return real


def _back_shares(floor: WalkableFloor, cells: Ints) -> Floats:
    """For each row of `cells`, the share of level looks that end on the back of a face."""
    eyes = np.repeat(floor.centres[cells.ravel()] + floor.body.height / 2 * UP, len(LOOKS), axis=0)
    looks = np.tile(LOOKS, (cells.size, 1)) * (length(np.ptp(floor.centres, axis=0)) + 10.0)
    hits = floor.geometry.solid_blockers.first_hit(eyes, eyes + looks)
    normals = area_normals(floor.geometry.triangles[hits.triangles])  # as wound, unlike the hits'
    shares: Floats = (hits.found & (dot(normals, looks) > 0)).reshape(len(cells), -1).mean(axis=1)
    return shares
