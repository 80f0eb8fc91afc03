"""The shadows that triangles cast on tiles, from an eye that moves a little over a few frames.

Triangles are culled once for each tile and all the frames, then for each tile and frame. Only
where the edge of a shadow crosses a tile are its points tested, by the test of `Facets`.
"""

import numpy as np

from ..numerics.arrays import Floats, Ints, Points
from ..numerics.groups import chunks, run_starts
from ..world.blockers import JUST_SHORT, Blockers
from .tiles import EVERY_PLACE, Masks, Tiles, packed

# Pairs of a triangle and a tile that are culled at once, and that are followed through the frames.
CULL_BATCH = 1 << 16
PAIR_BATCH = 1 << 10
# Wider than the margin by which `Facets` widens a triangle, so that culling drops no hit.
CULL_MARGIN = 2e-3
# Up to this many rows of a product stay in the processor's cache.
ROWS = 192


def shade(lit: Masks, blockers: Blockers, eyes: Points, tiles: Tiles, chosen: Ints) -> None:
    """Clears the bits of `lit` (b, k, layers) that are hidden from `eyes` (b, 3).

    `chosen` (k,) are the tiles of those masks.
    """
    centres, halves = tiles.centres[chosen], tiles.halves[chosen]
    low, high = eyes.min(axis=0), eyes.max(axis=0)
    near = blockers.near(
        np.minimum(low, (centres - halves).min(axis=0)),
        np.maximum(high, (centres + halves).max(axis=0)),
    )
    for batch in chunks(len(near), max(CULL_BATCH // len(chosen), 1)):
        some = near[batch]
        columns, rows = in_shafts(blockers, some, eyes, centres, halves)
        for pairs in chunks(len(rows), PAIR_BATCH):
            _shade_pairs(lit, blockers, eyes, tiles, chosen, columns[pairs], some[rows[pairs]])


def in_shafts(
    blockers: Blockers, triangles: Ints, eyes: Points, centres: Points, halves: Points
) -> tuple[Ints, Ints]:
    """The (tiles, triangles), by tile, where a triangle may come between an eye and a tile."""
    facets = blockers.facets
    planes = facets.planes[:, triangles]
    halves = halves + CULL_MARGIN
    from_eyes = eyes @ planes[:3] + planes[3]
    from_tiles, spread = centres @ planes[:3] + planes[3], halves @ np.abs(planes[:3])
    # (tiles, triangles): some of the tile must be across the triangle's plane from some eye.
    kept = (from_tiles < spread) & (from_eyes.max(axis=0) > 0)
    kept |= (from_tiles > -spread) & (from_eyes.min(axis=0) < 0)

    # Along the shaft, across it and over it, a triangle must overlap the eyes and the tile.
    along = centres - eyes.mean(axis=0)
    x, y, z = along.T
    across, over = np.column_stack([-y, x, 0 * z]), np.column_stack([-x * z, -y * z, x * x + y * y])
    corners = np.ascontiguousarray(blockers.triangles[triangles].transpose(1, 2, 0))
    for axes in (along, across, over):
        middle, reach = (axes * centres).sum(axis=1), (np.abs(axes) * halves).sum(axis=1)
        at_eyes, pad = axes @ eyes.T, CULL_MARGIN * np.abs(axes).sum(axis=1)
        low = np.minimum(middle - reach, at_eyes.min(axis=1) - pad)[:, None]
        high = np.maximum(middle + reach, at_eyes.max(axis=1) + pad)[:, None]
        first, second, third = axes @ corners
        kept &= (first >= low) | (second >= low) | (third >= low)
        kept &= (first <= high) | (second <= high) | (third <= high)
    columns, rows = np.divmod(np.flatnonzero(kept), len(triangles))
    return columns, rows


def _shade_pairs(
    lit: Masks,
    blockers: Blockers,
    eyes: Points,
    tiles: Tiles,
    chosen: Ints,
    columns: Ints,
    triangles: Ints,
) -> None:
    """Shades each of the `columns` (p,) of `lit` by its one of `triangles` (p,), on every frame."""
    frames, tile = len(eyes), chosen[columns]
    used, triangles = np.unique(triangles, return_inverse=True)
    bounds = _shadow_bounds(blockers, used, eyes)  # (used, 4, 4 * frames)
    centres = np.column_stack([tiles.centres[tile] - eyes[0], np.ones(len(tile))])
    middle = (centres[:, None] @ bounds.take(triangles, axis=0)).reshape(-1, 4, frames)
    # Measured from a tile's centre, float32 is a hundred times finer than the seam of `Facets`.
    middle, slopes = middle.astype(np.float32), bounds[:, :3].astype(np.float32)
    halves = tiles.halves[tile, None].astype(np.float32)
    spread = (halves @ np.abs(slopes).take(triangles, axis=0)).reshape(-1, 4, frames)

    # Inside all four planes, a tile is dark as a whole; outside any one, it is untouched.
    pair, frame = np.nonzero((middle > spread).all(axis=1))
    lit[frame, columns[pair]] = 0
    crossed = (middle >= -spread).all(axis=1) & lit.any(axis=2).T[columns]
    pair, frame = np.divmod(np.flatnonzero(crossed), frames)
    if not len(pair):
        return
    cell = columns[pair] * frames + frame
    order = cell.argsort()
    pair, frame, cell = pair[order], frame[order], cell[order]
    # (plane, pair, 4), to be multiplied with a tile's `offsets`.
    rows = np.empty((4, len(pair), 4), dtype=np.float32)
    rows[..., :3] = slopes.reshape(-1, 3, 4, frames)[triangles[pair], :, :, frame].transpose(
        2, 0, 1
    )
    rows[..., 3] = middle[pair, :, frame].T

    hidden = np.empty((len(pair), tiles.points.shape[2]), dtype=bool)
    starts = np.flatnonzero(run_starts(tile[pair])).tolist()
    for start, stop in zip(starts, [*starts[1:], len(pair)], strict=True):
        points = tiles.offsets[tile[pair[start]]]
        for first in range(start, stop, ROWS):
            some = slice(first, min(first + ROWS, stop))
            np.logical_and.reduce(rows[:, some] @ points >= 0, axis=0, out=hidden[some])
    firsts = np.flatnonzero(run_starts(cell))
    shadows = np.bitwise_or.reduceat(packed(hidden), firsts)
    lit[frame[firsts], columns[pair[firsts]]] &= shadows ^ EVERY_PLACE


def _shadow_bounds(blockers: Blockers, triangles: Ints, eyes: Points) -> Floats:
    """Four planes around each triangle's shadow from each eye, as (triangles, 4, 4 * eyes).

    A point p is in the shadow where all four products with (p - eyes[0], 1) are 0 or more.
    """
    sources = np.tile(eyes.T, len(triangles))
    vectors = blockers.facets.seen_from(sources, triangles.repeat(len(eyes)))
    vectors = vectors.reshape(4, 3, len(triangles), len(eyes))
    bounds = np.empty((len(triangles), 4, 4, len(eyes)))
    bounds[:, :3] = vectors.transpose(2, 1, 0, 3)
    np.einsum("pite,ei->tpe", vectors, eyes[0] - eyes, out=bounds[:, 3])
    bounds[:, 3, 3] -= 1 / JUST_SHORT
    return bounds.reshape(len(triangles), 4, -1)
