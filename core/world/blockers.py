"""Segments against triangles, in batches. Both sides of a triangle block."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints, Points, Vec3
from ..numerics.groups import chunks, keep_least
from .bvh import BVH, slants
from .facets import Facets, column_dot
from .wedges import blocked_from

NO_HIT = -1
# An end that lies on a surface, give or take rounding, is not behind it.
JUST_SHORT = 1 - 1e-6
BATCH = 1 << 16  # segments in hand at once
# From one eye, wedges beat the tree once there are enough rays to share the preparation.
FEWEST_WEDGE_RAYS = 200
MOST_TRIANGLES_A_RAY = 60
FEW_TRIANGLES_A_RAY = 4  # too few to be worth narrowing down first
# Most long segments are stopped early, so many of them go in legs, and only the survivors go on.
LEGS = (0, 1 / 8, 3 / 8, 1)
LONG = 4  # triangles
FEWEST_IN_LEGS = 256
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
        cast = self._blocked_from_one if origins.ndim == 1 else self._blocked_in_tree
        for batch in chunks(len(ends) if self._trees else 0, BATCH):
            blocked[batch] = cast(origins if origins.ndim == 1 else origins[batch], ends[batch])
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
            keep_least(hits.fractions, hits.triangles, rays, fractions, triangles)
        rays = (hits.triangles != NO_HIT).nonzero()[0]
        if len(rays):
            triangles = hits.triangles[rays]
            normals = self.facets.planes[:3].take(triangles, axis=1)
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
    def facets(self) -> Facets:
        return Facets(self.triangles)

    @cached_property
    def _trees(self) -> list[BVH]:
        facets = self.facets
        groups = [facets.sound]
        if len(facets.sound) >= FEWEST_TO_SORT_BY_SIZE:
            sizes = (facets.highs - facets.lows).max(axis=0)[facets.sound]
            large = sizes > OVERSIZE * np.quantile(sizes, 0.75)
            groups = [facets.sound[large], facets.sound[~large]]
        return [
            BVH(facets.lows.take(group, axis=1), facets.highs.take(group, axis=1), group)
            for group in groups
            if len(group)
        ]

    def _blocked_from_one(self, eye: Vec3, ends: Points) -> Bools:
        if len(ends) < FEWEST_WEDGE_RAYS:
            return self._blocked_in_tree(eye, ends)
        facets = self.facets
        if len(self.triangles) > len(ends) * FEW_TRIANGLES_A_RAY:
            columns = _columns(np.vstack([ends, eye]))
            near = self.near(columns.min(axis=1), columns.max(axis=1))
        else:
            low, high = min(ends[:, 2].min(), eye[2]), max(ends[:, 2].max(), eye[2])
            near = ((facets.lows[2] <= high) & (facets.highs[2] >= low)).nonzero()[0]
        if len(near) > len(ends) * MOST_TRIANGLES_A_RAY:
            return self._blocked_in_tree(eye, ends)
        blocked, in_doubt = blocked_from(eye, ends, facets, near)
        if len(in_doubt):
            blocked[in_doubt] = self._blocked_in_tree(eye, ends[in_doubt])
        return blocked

    def _blocked_in_tree(self, origins: Points, ends: Points) -> Bools:
        blocked = np.zeros(len(ends), dtype=bool)
        for rays, _, fractions in self._crossings(origins, ends):
            blocked[rays[fractions < JUST_SHORT]] = True
        return blocked

    def _crossings(self, origins: Points, ends: Points) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Batches of (segments, triangles, fractions) that hold each segment's first hit."""
        if origins.shape != ends.shape:
            origins = np.broadcast_to(origins, ends.shape)
        for batch in chunks(len(ends), BATCH):
            starts, stops = _columns(origins[batch]), _columns(ends[batch])
            rays = np.arange(batch.start, batch.stop)
            legs = LEGS if len(rays) >= FEWEST_IN_LEGS and self._are_long(starts, stops) else (0, 1)
            for leg in pairwise(legs):
                going = np.ones(len(rays), dtype=bool)
                for rows, triangles, fractions in self._crossings_near(starts, stops, leg):
                    going[rows[fractions < leg[1]]] = False
                    yield rays[rows], triangles, fractions
                if leg[1] == 1 or not going.any():
                    break
                rays, starts, stops = (a.compress(going, axis=-1) for a in (rays, starts, stops))

    def _are_long(self, origins: Floats, ends: Floats) -> bool:
        slant = np.median(slants(ends[:, ::16] - origins[:, ::16]))
        return any(slant > LONG * tree.typical_size for tree in self._trees)

    def _crossings_near(
        self, origins: Floats, ends: Floats, leg: tuple[float, float]
    ) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Crossings of segments (3, m) with the triangles near one leg of each."""
        stretch = origins, ends
        if leg != (0, 1):
            stretch = origins + leg[0] * (ends - origins), origins + leg[1] * (ends - origins)
        for tree in self._trees:
            for rays, triangles in tree.near_segments(*stretch):
                pairs, fractions = self.facets.crossings(
                    triangles, origins.take(rays, axis=1), ends.take(rays, axis=1)
                )
                yield rays[pairs], triangles[pairs], fractions


def _columns(points: Points) -> Floats:
    return np.ascontiguousarray(points.T, dtype=float)
