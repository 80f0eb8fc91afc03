"""The pieces of floor that count under each ball."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Floats, Ints, Points, flat, ragged_ranges
from ..numerics.groups import batches, first_rows
from . import layers as rows
from .polygons import Polygons, value_at
from .tiles import Visits

# Layers tried in one go: few enough for the arrays to stay in the processor's cache.
LAYERS_A_STEP = 8_000


@dataclass(frozen=True, eq=False)
class Patches:
    """Those of one ball never overlap. They may reach beyond its disc."""

    outlines: Polygons  # measured from the ball's centre
    balls: Ints  # (n,), in runs
    surfaces: Ints  # (n,)
    floors: Ints  # (n,)
    planes: Floats  # (3, n), the height in the world over a point of the outline

    def take(self, chosen: Ints) -> "Patches":
        return Patches(
            self.outlines.take(chosen),
            self.balls[chosen],
            self.surfaces[chosen],
            self.floors[chosen],
            self.planes[:, chosen],
        )


def patches_of(visits: Visits, balls: Ints, centres: Points, radii: Floats) -> Iterator[Patches]:
    """The patches of `balls`, which `visits` counts from 0, for a few whole balls at a time."""
    layers = rows.Layers.joined(visits.layers)
    table = layers.table
    outlines = Polygons(layers.corners, table[rows.CORNER_COUNT].astype(np.intp))
    sizes = np.array([tile.table.shape[1] for tile in visits.layers])
    firsts, counts = first_rows(sizes)[visits.tiles], sizes[visits.tiles]
    visitors = balls[visits.discs]
    places = flat(centres[visitors]) - visits.origins[visits.tiles]
    reaches, tops = radii[visitors], centres[visitors, 2] + radii[visitors]

    for batch in batches(np.bincount(visits.discs, counts).astype(np.intp), LAYERS_A_STEP):
        start, end = np.searchsorted(visits.discs, [batch.start, batch.stop])
        # Every layer of every visited tile, of which few are near and at the right height.
        visit, layer = ragged_ranges(firsts[start:end], counts[start:end])
        visit += start
        low_x, low_y, high_x, high_y = table[rows.BOX].take(layer, axis=1)
        place, top = places[visit], tops[visit]
        gap_x = np.maximum(np.maximum(low_x - place.real, place.real - high_x), 0.0)
        gap_y = np.maximum(np.maximum(low_y - place.imag, place.imag - high_y), 0.0)
        seen = np.flatnonzero(
            (gap_x * gap_x + gap_y * gap_y < reaches[visit] ** 2)
            & (table[rows.FLOOR_LOW, layer] <= top)
            & (table[rows.ROOF_HIGH, layer] > top)
        )
        if not len(seen):
            continue
        visit, layer, place = visit[seen], layer[seen], place[seen]
        parts, kept = _between_floor_and_roof(outlines.take(layer), table, layer, top[seen])
        visit, layer, place = visit[kept], layer[kept], place[kept]
        planes = table[rows.FLOOR_PLANE].take(layer, axis=1)
        # From the tile's origin to the ball's centre.
        planes[2] = value_at(planes, place)
        surfaces, floors = table[rows.SURFACE : rows.FLOOR + 1].take(layer, axis=1).astype(np.intp)
        yield Patches(parts.moved(-place), visitors[visit], surfaces, floors, planes)


def _between_floor_and_roof(
    outlines: Polygons, table: Floats, layers: Ints, tops: Floats
) -> tuple[Polygons, Ints]:
    """The parts of `layers` where floor ≤ top < roof, and the indices of those that have one."""
    kept = np.arange(len(layers))
    if (table[rows.FLOOR_HIGH, layers] > tops).any():
        floors = outlines.values(table[rows.FLOOR_PLANE, layers])
        outlines = outlines.clipped(np.repeat(tops, outlines.counts) - floors)
    if (table[rows.ROOF_LOW, layers] <= tops).any():
        sides = outlines.values(table[rows.ROOF_PLANE, layers]) - np.repeat(tops, outlines.counts)
        kept = np.flatnonzero(outlines.extremes(sides)[1] > 0)
        sides = sides[ragged_ranges(outlines.starts[kept], outlines.counts[kept])[1]]
        outlines = outlines.take(kept).clipped(sides)
    return outlines, kept
