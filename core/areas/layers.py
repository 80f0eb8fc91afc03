"""Sorts the triangles of each column into layers: a floor, and the next one above as its roof.

A ball's top at height h sees a layer wherever floor ≤ h < roof. So layers are prepared once, and
serve every ball nearby.
"""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Flat, Floats
from ..numerics.groups import best_of_each_run, run_starts
from .columns import Columns, cut_into_columns
from .faces import Faces
from .polygons import value_at
from .regions import Regions

# The rows of `Layers.table`. One array a tile makes thousands of tiles quick to join.
BOX = slice(0, 4)  # low x, low y, high x, high y
FLOOR_LOW, FLOOR_HIGH, ROOF_LOW, ROOF_HIGH = range(4, 8)
FLOOR_PLANE, ROOF_PLANE = slice(8, 11), slice(11, 14)  # as `value_at` takes them
SURFACE, FLOOR, CORNER_COUNT = range(14, 17)

OPEN_SKY = np.array([[0.0], [0.0], [1e30]])  # the roof of a top layer


@dataclass(frozen=True, eq=False)
class Layers:
    """The layers of one region, measured from its origin."""

    table: Floats  # (17, n)
    corners: Flat  # their outlines, end to end

    @classmethod
    def joined(cls, parts: list["Layers"]) -> "Layers":
        return cls(
            np.concatenate([part.table for part in parts], axis=1),
            np.concatenate([part.corners for part in parts]),
        )


NO_LAYERS = Layers(np.empty((CORNER_COUNT + 1, 0)), np.empty(0, dtype=complex))


def layers_of(regions: Regions, faces: Faces) -> list[Layers]:
    """The layers of each region, for tops within its band. `faces` are the regions' triangles."""
    bands, homes = regions.bands, regions.homes
    columns = cut_into_columns(regions)
    if not len(columns.cells):
        return [NO_LAYERS] * bands.shape[1]
    columns = _stacked(regions, columns, faces.claims)

    triangles, outlines = columns.triangles, columns.outlines.take(columns.cells)
    floors = regions.planes[:, triangles]
    roofs = np.where(run_starts(columns.cells), OPEN_SKY, np.roll(floors, 1, axis=1))
    # In the order of the rows named above.
    table = np.vstack(
        [
            *outlines.boxes(),
            *outlines.extremes(outlines.values(floors)),
            *outlines.extremes(outlines.values(roofs)),
            floors,
            roofs,
            faces.surfaces[triangles],
            faces.floors[triangles],
            outlines.counts,
        ]
    )
    homes = homes[triangles]
    # A layer whose roof is under the whole band is seen by no ball of this region.
    seen = np.flatnonzero(table[ROOF_HIGH] > bands[0, homes])
    seen = seen[np.argsort(homes[seen], kind="stable")]
    table, outlines = table.take(seen, axis=1), outlines.take(seen)
    rows = np.searchsorted(homes[seen], np.arange(bands.shape[1] + 1))
    corners = np.append(outlines.starts, len(outlines.corners))[rows]
    return [
        Layers(table[:, start:end], outlines.corners[first:last])
        for start, end, first, last in zip(rows, rows[1:], corners, corners[1:], strict=False)
    ]


def _stacked(regions: Regions, live: Columns, claims: Floats) -> Columns:
    """The columns from the top down, cut where two slopes cross, without the losers of ties."""
    settled: list[Columns] = []
    while len(live.cells):
        live = _without_ties(regions, top_down(regions, live), claims)
        cells, triangles = live.cells, live.triangles
        # If no neighbours in the order cross within a cell, then no two of its triangles do.
        planes = regions.planes[:, triangles]
        gaps = np.where(run_starts(cells), 0.0, np.roll(planes, 1, axis=1) - planes)
        steepness = np.hypot(gaps[0], gaps[1])
        lines = gaps / np.where(steepness > 1e-100, steepness, 1.0)
        outlines = live.outlines.take(cells)
        least, most = outlines.extremes(outlines.values(lines))
        scores = np.minimum(most, -least) - regions.tolerances[regions.homes[triangles]]
        best = best_of_each_run(cells, scores)
        crossed = scores[best] > 0
        if not crossed.any():
            return Columns.joined([*settled, live])
        settled.append(live.only(~crossed[cells]))
        live = live.only(crossed[cells]).halved(regions, lines[:, best[crossed]])
    return Columns.joined(settled)


def top_down(regions: Regions, columns: Columns) -> Columns:
    """Each cell's triangles in the order of their heights at its middle."""
    middles = columns.outlines.middles()[columns.cells]
    heights = value_at(regions.planes[:, columns.triangles], middles)
    order = np.lexsort((-heights, columns.cells))
    return Columns(columns.outlines, columns.cells, columns.triangles[order])


def _without_ties(regions: Regions, columns: Columns, claims: Floats) -> Columns:
    """Of each run of coplanar triangles in a cell, only the one with the greatest claim."""
    triangles, fresh = columns.triangles, run_starts(columns.cells)
    lower = np.flatnonzero(~fresh)
    fresh[lower] = ~regions.coplanar(triangles[lower - 1], triangles[lower])
    winners = best_of_each_run(np.cumsum(fresh) - 1, claims[triangles])
    return Columns(columns.outlines, columns.cells[winners], triangles[winners])
