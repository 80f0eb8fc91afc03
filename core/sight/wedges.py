"""Rays from one eye: sorted by bearing, cut into wedges, and tested a wedge at a time."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Ints, Points, ragged_ranges
from .facets import Facets

WEDGE = 128
BLOCK = 256  # triangles to a matrix product
TINY = 1e-30


def wedge_crossings(
    facets: Facets, corners: Floats, triangles: Ints, eye: Points, ends: Floats
) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Batches of (rays, triangles, fractions) among which is each ray's first hit."""
    offsets = ends - eye[:, None]
    bearings = _bearing(offsets[0], offsets[1])
    order = bearings.argsort()
    offsets, bearings = offsets.take(order, axis=1), bearings[order]
    starts = np.arange(0, len(order), WEDGE)
    ground = np.sqrt(offsets[0] ** 2 + offsets[1] ** 2)
    reach = np.maximum.reduceat(ground, starts)

    lows = facets.lows.take(triangles, axis=1) - eye[:, None]
    highs = facets.highs.take(triangles, axis=1) - eye[:, None]
    gap = np.maximum(np.maximum(lows[:2], -highs[:2]), 0)
    near = np.sqrt(gap[0] ** 2 + gap[1] ** 2)
    x, y = (np.ascontiguousarray(corners[triangles, :, axis].T) - eye[axis] for axis in (0, 1))
    around = _bearing(x, y)
    around += 4.0 * ((around.max(axis=0) - around.min(axis=0) > 2) & (around < 0))
    pad = 2 * facets.margins[triangles] / (near + TINY)
    tops = bearings[np.minimum(starts + WEDGE, len(order)) - 1]
    turns = np.array([[-4.0], [0.0], [4.0]])
    first = np.searchsorted((tops + turns).ravel(), around.min(axis=0) - pad)
    last = np.searchsorted((bearings[starts] + turns).ravel(), around.max(axis=0) + pad, "right")
    rows, wedges = ragged_ranges(first, np.clip(last - first, 0, len(starts)))
    wedges %= len(starts)
    kept = near[rows] <= reach[wedges]
    rows, wedges = rows[kept], wedges[kept]
    by_wedge = wedges.argsort(kind="stable")
    rows = rows[by_wedge]
    bounds = np.searchsorted(wedges[by_wedge], np.arange(len(starts) + 1)).tolist()
    vectors = np.ascontiguousarray(facets.seen_from(eye, triangles).transpose(0, 2, 1))

    nearness, nearest = np.zeros(len(order)), np.zeros(len(order), dtype=np.intp)
    for wedge, start in enumerate(starts.tolist()):
        rays = slice(start, start + WEDGE)
        for block in range(bounds[wedge], bounds[wedge + 1], BLOCK):
            chosen = rows[block : min(block + BLOCK, bounds[wedge + 1])]
            u, v, w, inverse = vectors.take(chosen, axis=1) @ offsets[:, rays]
            inverse *= np.minimum(np.minimum(u, v, out=u), w, out=u) >= 0
            best = inverse.max(axis=0)
            nearer = best > nearness[rays]
            nearness[rays][nearer] = best[nearer]
            nearest[rays][nearer] = chosen[inverse.argmax(axis=0)[nearer]]
    hit = np.flatnonzero(nearness >= 1)
    yield order[hit], triangles[nearest[hit]], 1 / nearness[hit]


def _bearing(x: Floats, y: Floats) -> Floats:
    """A cheap stand-in for atan2 that runs from -2 to 2, with opposite directions 2 apart."""
    return np.copysign(1 - x / (np.abs(x) + np.abs(y) + TINY), y)
