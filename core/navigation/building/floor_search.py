"""Finding the walkable floor of a level."""

from dataclasses import dataclass, replace

import numpy as np

from ...movement.body import Body
from ...numerics.arrays import UP, Bools, Floats, Ints, Points, dot, length
from ...numerics.groups import first_rows
from ...numerics.triangles import area_normals
from ...work import PAUSE, Work
from ...world.geometry import Geometry
from ..floor import NO_CELL, WalkableFloor
from ..grid import FINE_SPACING, Grid, grid_for, keys_of
from .erosion import squeezed
from .heightfield import EVERYWHERE, heightfield
from .rims import Rims, beside_cracks, missed_floor
from .slope_filter import with_slivers
from .steps import cut_at_ledges, cut_at_thin_walls, cut_where_stuck, link, restore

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
    found = yield from candidates(geometry, grid, stepping(body))
    return found.floor.only((yield from real_cells(found, occupied)))


def stepping(body: Body) -> Body:
    """All that the cells depend on."""
    return replace(body.on_foot(), step_height=body.step)


def candidates(
    geometry: Geometry, grid: Grid, body: Body, window: Ints = EVERYWHERE
) -> Work[Candidates]:
    holds = yield from heightfield(geometry, grid, body, window)
    level, solid = ~holds.steep, holds.buried | holds.on_ceiling
    yield PAUSE
    signs = np.column_stack([solid, level, holds.in_shell, holds.under_back])[level]
    centres, slopes = grid.centres(holds.squares, holds.heights)[level], holds.slopes[level]
    floor = _unlinked(geometry, grid, body, centres, slopes)
    yield PAUSE
    rims = yield from Rims.of(floor, window)
    missed = yield from missed_floor(floor, rims)
    keys = np.concatenate([floor.keys, keys_of(grid.squares(missed), missed[:, 2])])
    order, padding = keys.argsort(kind="stable"), ((0, len(missed)), (0, 0))
    yield PAUSE
    centres, slopes = np.concatenate([centres, missed])[order], np.pad(slopes, padding)[order]
    floor, signs = _unlinked(geometry, grid, body, centres, slopes), np.pad(signs, padding)[order]
    if not len(floor):
        return Candidates(floor, signs)
    yield PAUSE
    yield from link(floor)
    corners = cut_at_ledges(floor)
    yield PAUSE
    signs[:, 1] = floor.inner(int(body.radius / grid.spacing + 0.5))
    yield PAUSE

    centres, kept, doubtful = yield from squeezed(floor)
    steep = holds.squares[holds.steep], holds.heights[holds.steep]
    kept &= ~(yield from with_slivers(floor, *steep))
    doubtful |= beside_cracks(floor, rims) | (order >= len(order) - len(missed))
    # The controller may get round a corner that no pair of straight steps does.
    ends = corners[:, [0, 2]]
    moved = (centres != floor.centres).any(axis=1) | ~floor.on_grid
    tried = (corners[:, 3] > 0) | (moved & doubtful)[ends].any(axis=1)
    restore(floor, corners[tried])
    doubtful[ends[tried]] = True
    yield PAUSE
    floor = replace(floor, centres=centres, cramped=doubtful).only(kept)
    yield PAUSE
    yield from cut_at_thin_walls(floor)
    yield from cut_where_stuck(floor)
    return Candidates(floor, signs[kept])


def real_cells(found: Candidates, occupied: Points | None) -> Work[Bools]:
    """Which (n,) of the candidates are floor."""
    floor = found.floor
    if not len(floor):
        return np.zeros(0, dtype=bool)
    real = _real_islands(floor, found.signs)
    yield PAUSE
    if occupied is not None:
        cells = floor.nearest(occupied)
        real[floor.islands[cells[cells != NO_CELL]]] = True
    return real[floor.islands]


def _unlinked(
    geometry: Geometry, grid: Grid, body: Body, centres: Points, slopes: Floats
) -> WalkableFloor:
    neighbours = np.full((len(centres), 8), NO_CELL, dtype=np.int32)
    return WalkableFloor(
        geometry, grid, body, centres, slopes, neighbours, np.zeros(len(centres), bool)
    )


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
