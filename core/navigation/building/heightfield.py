"""Where a vertical line through each cell meets the level, and where there is room to stand."""

from dataclasses import dataclass

import numpy as np

from ...movement.body import Body
from ...numerics.arrays import UP, Bools, Floats, Ints, ragged_ranges
from ...numerics.groups import batches, run_starts
from ...numerics.tolerances import HEIGHT_SLACK
from ...numerics.triangles import area_normals, ground_areas, steeper_than
from ...work import PAUSE, Work
from ...world.geometry import Geometry
from ..grid import BATCH, MAX_INDEX, Grid, sort_keys

# Faces closer than this are one floor, however short the body is.
LEAST_HEADROOM = 0.05
EVERYWHERE: Ints = np.array([[-MAX_INDEX] * 2, [MAX_INDEX] * 2], dtype=np.int64)


@dataclass(frozen=True, eq=False)
class Heightfield:
    """n places with headroom, in the order of their sort keys."""

    squares: Ints  # (n, 2)
    heights: Floats  # (n,)
    slopes: Floats  # (n, 2), the rise a metre along X and Y; 0 where it is steep
    steep: Bools  # (n,), steeper than the body can climb
    buried: Bools  # (n,), inside a closed mesh
    in_shell: Bools  # (n,), inside a closed mesh that is inside out: a room, or a flipped solid
    on_ceiling: Bools  # (n,), on the back of a face that looks down on something
    under_back: Bools  # (n,), under the back of a face, as inside a pillar with no bottom


def heightfield(
    geometry: Geometry, grid: Grid, body: Body, window: Ints = EVERYWHERE
) -> Work[Heightfield]:
    """From the first square (i, j) of the `window` (2, 2) to its last."""
    areas = ground_areas(geometry.triangles)
    i, j, heights, triangles = yield from _crossings(geometry, grid, np.flatnonzero(areas), window)
    columns = sort_keys(i, j, 0.0)
    order = np.lexsort((heights, columns))
    columns, heights, triangles = columns[order], heights[order], triangles[order]
    yield PAUSE
    facing = np.sign(areas[triangles]).astype(np.intp)
    buried, in_shell = _enclosed(columns, geometry.pieces[triangles], facing)
    yield PAUSE
    # Crossings go upwards within a column, so the next one is the ceiling of this one.
    covered = np.diff(columns, append=-1) == 0
    gaps = np.where(covered, np.diff(heights, append=0.0), np.inf)
    free = np.flatnonzero(gaps >= max(body.height - HEIGHT_SLACK, LEAST_HEADROOM))
    used, face = np.unique(triangles[free], return_inverse=True)
    steep = steeper_than(geometry.triangles[used], body.max_slope)
    normals = np.where(steep[:, None], UP, area_normals(geometry.triangles[used]))
    over_a_room = ~run_starts(columns[free])
    return Heightfield(
        np.column_stack([i[order[free]], j[order[free]]]),
        heights[free],
        (normals[:, :2] / -normals[:, 2:])[face],
        steep[face],
        buried[free],
        in_shell[free],
        (facing[free] < 0) & over_a_room,
        (covered & (np.roll(facing, -1) > 0))[free],
    )


def _crossings(
    geometry: Geometry, grid: Grid, chosen: Ints, window: Ints
) -> Work[tuple[Ints, Ints, Floats, Ints]]:
    """The square (i, j), height and triangle of every crossing, by scan lines.

    Ranges are half open and an edge is always followed northwards, so a line through an edge
    that two triangles share crosses exactly one of them.
    """
    lows, highs = (
        np.ceil(grid.coordinates(corner[chosen])).clip(window[0], window[1] + 1).astype(np.int64)
        for corner in geometry.boxes
    )
    sizes = highs - lows
    found: list[tuple[Ints, Ints, Floats, Ints]] = [
        (np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0), np.zeros(0, np.intp))
    ]
    for batch in batches(sizes[:, 0] * sizes[:, 1] + 1, BATCH):
        corners = geometry.triangles[chosen[batch]]
        corners[..., :2] = grid.coordinates(corners)
        corners = np.take_along_axis(corners, np.argsort(corners[..., 1])[..., None], axis=1)
        face, j = ragged_ranges(lows[batch, 1], sizes[batch, 1])
        south, middle, north = corners[face].transpose(1, 0, 2)
        early = (j < middle[:, 1])[:, None]
        one = _at_row(south, north, j)
        other = _at_row(np.where(early, south, middle), np.where(early, middle, north), j)
        ends = np.minimum(one[:, 0], other[:, 0]), np.maximum(one[:, 0], other[:, 0])
        first, stop = np.ceil(ends).clip(window[0, 0], window[1, 0] + 1).astype(np.int64)
        row, i = ragged_ranges(first, stop - first)
        share = (i - one[row, 0]) / (other[:, 0] - one[:, 0])[row]
        heights = one[row, 2] + share * (other[:, 2] - one[:, 2])[row]
        found.append((i, j[row], heights, chosen[batch][face[row]]))
        yield PAUSE
    i, j, heights, triangles = map(np.concatenate, zip(*found, strict=True))
    return i, j, heights, triangles


def _at_row(south: Floats, north: Floats, rows: Ints) -> Floats:
    share = (rows - south[:, 1]) / (north[:, 1] - south[:, 1])
    points: Floats = south + share[:, None] * (north - south)
    return points


def _enclosed(columns: Ints, pieces: Ints, facing: Ints) -> tuple[Bools, Bools]:
    """Whether the space over each crossing is inside a mesh, and inside an inside-out one.

    A mesh must close the space both from below and from above, so that a lone plane, which is
    the upper storey of many blockouts, encloses nothing.
    """
    order = np.lexsort((pieces, columns))  # stable, so each mesh's crossings still go upwards
    signs = facing[order]
    first = run_starts(columns[order]) | run_starts(pieces[order])
    group = np.cumsum(first) - 1
    # Faces that look up count 1 and those that look down -1, up to here and from here on.
    running = np.cumsum(signs)
    below = running - (running - signs)[first][group]
    above = np.bincount(group, signs)[group] - below

    def in_any(inside: Bools) -> Bools:
        # A mesh's last crossing in a column is never inside, so the count returns to 0.
        changes = np.empty(len(order), dtype=np.intp)
        changes[order] = np.diff(inside.astype(np.intp), prepend=0)
        return np.cumsum(changes) > 0

    return in_any((below < 0) & (above > 0)), in_any((below > 0) & (above < 0))
