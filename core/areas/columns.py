"""Cuts the ground into convex cells, so that a triangle covers a cell wholly or not at all.

Cells are only ever halved, so they tile their region whatever the meshes are like: no area can be
counted twice, and rounding costs no more than a sliver.
"""

from dataclasses import dataclass

import numpy as np

from ..errors import EncounterError
from ..numerics.arrays import Bools, Floats, Ints
from ..numerics.groups import best_of_each_run, first_rows, run_starts
from .polygons import Polygons, value_at
from .regions import COPLANAR, Regions

# Triangles cut in one go: enough to keep numpy busy, few enough for Esc to be heard.
TRIANGLES_A_STEP = 3_000
# Cuts of triangles held at once, at about 1 kB each.
MAX_FRAGMENTS = 500_000


@dataclass(frozen=True, eq=False)
class Columns:
    """Cells, and a list of which triangle is in which. Each cell has at least one."""

    outlines: Polygons
    cells: Ints  # (m,), ascending
    triangles: Ints  # (m,)

    @classmethod
    def of(cls, outlines: Polygons, cells: Ints, triangles: Ints) -> "Columns":
        """Leaves out the outlines that `cells`, in ascending order, does not name."""
        fresh = run_starts(cells)
        return cls(outlines.take(cells[fresh]), np.cumsum(fresh) - 1, triangles)

    @classmethod
    def joined(cls, parts: list["Columns"]) -> "Columns":
        firsts = first_rows(np.array([len(part.outlines) for part in parts]))
        return cls(
            Polygons.joined([part.outlines for part in parts]),
            np.concatenate([part.cells + first for part, first in zip(parts, firsts, strict=True)]),
            np.concatenate([part.triangles for part in parts]),
        )

    def only(self, chosen: Bools) -> "Columns":
        return Columns.of(self.outlines, self.cells[chosen], self.triangles[chosen])

    def halved(self, regions: Regions, lines: Floats) -> "Columns":
        """Each cell cut along its line (3, n), with each triangle in the halves that it reaches."""
        if len(self.cells) > MAX_FRAGMENTS:
            raise EncounterError(
                f"The floors here cut each other into over {MAX_FRAGMENTS:,} pieces: "
                "mark the most detailed mesh as Ignored in the Level panel"
            )
        tolerances = regions.tolerances[regions.homes[self.triangles]]
        sides = value_at(lines[:, self.cells], regions.corners[:, self.triangles])
        before, behind = sides.max(axis=0) > tolerances, sides.min(axis=0) < -tolerances
        return Columns.of(
            self.outlines.halves(lines, tolerances[run_starts(self.cells)]),
            np.concatenate([self.cells[before], self.cells[behind] + len(self.outlines)]),
            np.concatenate([self.triangles[before], self.triangles[behind]]),
        )


def cut_into_columns(regions: Regions) -> Columns:
    """Cells that no edge crosses, without the triangles that are hidden from the whole band."""
    every = np.arange(len(regions.homes))
    live = Columns.of(Polygons.rectangles(*regions.rectangles), regions.homes, every)
    if not len(every):
        return live
    summits = regions.triangles[..., 2].max(axis=1)
    edge_lengths = np.abs(regions.corners[[1, 2, 0]] - regions.corners)
    settled = []
    while len(live.cells):
        cells, triangles = live.cells, live.triangles
        homes, starts = regions.homes[triangles], np.flatnonzero(run_starts(cells))
        tolerances, (band_low, band_high) = regions.tolerances[homes], regions.bands[:, homes]
        outlines = live.outlines.take(cells)
        # (4, m): over the cell, how far inside each edge of its triangle, then how high.
        least, most = outlines.extremes(outlines.values(regions.functions[..., triangles]))
        cutting = least[:3] < -tolerances
        present = (most[:3] > tolerances).all(axis=0) & (least[3] <= band_high)
        # A lid covers its whole cell and is below every viewer, so it hides all that is under it.
        lids = present & ~cutting.any(axis=0) & (most[3] <= band_low)
        lid_heights = np.maximum.reduceat(np.where(lids, least[3], -np.inf), starts)
        tops = np.minimum(most[3], summits[triangles])
        present &= tops >= lid_heights[cells] - COPLANAR

        # Edges near the middle keep the rounds few; long, high ones hide the most, soonest.
        widths = most[:3] - least[:3] + tolerances
        depths = np.maximum.reduceat(tops, starts)[cells] - tops
        scores = (
            np.minimum(most[:3], -least[:3])
            * np.minimum(edge_lengths[:, triangles], widths)
            / (widths + depths) ** 2
        )
        scores[~(cutting & present)] = 0.0
        # Each cell is cut along its best edge, and is settled once no edge crosses it.
        best = best_of_each_run(cells, scores.max(axis=0))
        edges = scores[:, best].argmax(axis=0)
        uncut = scores[edges, best] == 0
        settled.append(live.only(present & uncut[cells]))
        lines = regions.functions[:, edges, triangles[best]][:, ~uncut]
        live = live.only(present & ~uncut[cells]).halved(regions, lines)
    return Columns.joined(settled)
