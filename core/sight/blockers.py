"""Segments against triangles, in batches. Both sides of a triangle block."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints, Points, Vec3
from .facets import Facets, column_dot
from .tree import BoxTree
from .wedges import wedge_crossings

NO_HIT = -1
# An end that lies on a surface, give or take rounding, is not behind it.
JUST_SHORT = 1 - 1e-9
BATCH = 1 << 16  # segments in hand at once
# From one eye, wedges beat the tree once there are this many rays, and a ray to every few triangles.
FEWEST_WEDGE_RAYS = 200
MOST_TRIANGLES_A_RAY = 40
# A triangle this many times the usual size, such as a ground plane, would swell every box above it.
OVERSIZE = 16
FEWEST_TO_SORT_BY_SIZE = 2000


@dataclass(frozen=True, eq=False)
class Hits:
    """Where each of n segments first meets a triangle."""

    fractions: Floats  # (n,), share of the way from origin to end; inf for a miss
    triangles: Ints  # (n,), NO_HIT for a miss
    owners: Ints  # (n,), NO_HIT for a miss
    normals: Points  # (n, 3), unit and facing the origin; 0 for a miss

    @property
    def found(self) -> Bools:
        return np.isfinite(self.fractions)

    def keep_nearer(self, rays: Ints, others: "Hits") -> None:
        """Takes over those of `others`, cast for the segments `rays`, that come first."""
        nearer = others.fractions < self.fractions[rays]
        for name in ("fractions", "triangles", "owners", "normals"):
            getattr(self, name)[rays[nearer]] = getattr(others, name)[nearer]


class Blockers:
    """Triangles (n, 3, 3) that stop rays. `origins` is one point (3,) or one a segment (m, 3).

    Nothing slips between triangles that meet. A segment is not stopped by a surface that it
    starts on, or that it runs along. Everything is prepared on first use, and kept.
    """

    def __init__(self, triangles: Floats, owners: Ints | None = None) -> None:
        self.triangles = triangles
        self.owners = np.zeros(len(triangles), dtype=np.intp) if owners is None else owners

    def blocked(self, origins: Points, ends: Points) -> Bools:
        """Whether something lies between each origin and its end. Touching the end is not."""
        blocked = np.zeros(len(ends), dtype=bool)
        for rays, _, fractions in self._crossings(origins, ends):
            blocked[rays[fractions < JUST_SHORT]] = True
        return blocked

    def first_hit(self, origins: Points, ends: Points) -> Hits:
        """The nearest hit on each segment, its end included, so that steps never tunnel."""
        count = len(ends)
        hits = Hits(
            np.full(count, np.inf),
            np.full(count, NO_HIT),
            np.full(count, NO_HIT),
            np.zeros((count, 3)),
        )
        for rays, triangles, fractions in self._crossings(origins, ends):
            # Of several writes to one ray the last stands, so go round until none is nearer.
            while len(nearer := (fractions < hits.fractions[rays]).nonzero()[0]):
                rays, triangles, fractions = rays[nearer], triangles[nearer], fractions[nearer]
                hits.fractions[rays], hits.triangles[rays] = fractions, triangles
        rays = (hits.triangles != NO_HIT).nonzero()[0]
        if len(rays):
            triangles = hits.triangles[rays]
            normals = self._facets.planes[:3].take(triangles, axis=1)
            along = column_dot(normals, (ends - origins).take(rays, axis=0).T)
            hits.normals[rays] = (normals * np.copysign(1.0, -along)).T
            hits.owners[rays] = self.owners[triangles]
        return hits

    def near(self, low: Vec3, high: Vec3) -> Ints:
        """The triangles whose bounds touch the box from `low` to `high`, ascending."""
        chosen = np.zeros(len(self.triangles), dtype=bool)
        for tree in self._trees:
            chosen[tree.in_box(low, high)] = True
        return chosen.nonzero()[0]

    @cached_property
    def _facets(self) -> Facets:
        return Facets(self.triangles)

    @cached_property
    def _trees(self) -> list[BoxTree]:
        facets = self._facets
        groups = [facets.sound]
        if len(facets.sound) >= FEWEST_TO_SORT_BY_SIZE:
            sizes = (facets.highs - facets.lows).max(axis=0)[facets.sound]
            large = sizes > OVERSIZE * np.quantile(sizes, 0.75)
            groups = [facets.sound[large], facets.sound[~large]]
        return [
            BoxTree(facets.lows.take(group, axis=1), facets.highs.take(group, axis=1), group)
            for group in groups
            if len(group)
        ]

    def _crossings(self, origins: Points, ends: Points) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Batches of (segments, triangles, fractions), among which is each segment's first hit."""
        for start in range(0, len(ends) if self._trees else 0, BATCH):
            batch = slice(start, start + BATCH)
            sources = origins if origins.ndim == 1 else origins[batch].T
            stops = np.ascontiguousarray(ends[batch].T, dtype=float)
            for rays, triangles, fractions in self._cast(np.asarray(sources, float, "C"), stops):
                yield rays + start, triangles, fractions

    def _cast(self, origins: Floats, ends: Floats) -> Iterator[tuple[Ints, Ints, Floats]]:
        count = ends.shape[1]
        if origins.ndim == 1:
            if count >= FEWEST_WEDGE_RAYS:
                low, high = ends.min(axis=1), ends.max(axis=1)
                near = self.near(np.minimum(low, origins), np.maximum(high, origins))
                if len(near) <= count * MOST_TRIANGLES_A_RAY:
                    yield from wedge_crossings(self._facets, self.triangles, near, origins, ends)
                    return
            origins = origins[:, None].repeat(count, axis=1)
        for tree in self._trees:
            for rays, triangles in tree.near_segments(origins, ends):
                pairs, fractions = self._facets.crossings(
                    triangles, origins.take(rays, axis=1), ends.take(rays, axis=1)
                )
                yield rays[pairs], triangles[pairs], fractions
