"""Segments against triangles, in batches. Both sides of a triangle block."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints, Points, Vec3
from ..numerics.groups import chunks, keep_least, run_starts
from .bvh import BVH, slants
from .facets import Facets, column_dot

NO_HIT = -1
# An end that lies on a surface, give or take rounding, is not behind it.
JUST_SHORT = 1 - 1e-6
BATCH = 1 << 16  # segments in hand at once
# Most long segments are stopped early, so a large batch is cast a stretch at a time.
STRETCHES = (0, 1 / 8, 3 / 8, 1)
LONG = 4  # triangles
FEWEST_IN_STRETCHES = 256
FEWEST_TO_PROBE, PROBE_GAP = 512, 16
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
        if len(ends) < FEWEST_TO_PROBE:
            return np.asarray(self._stoppers(origins, ends) != NO_HIT)
        # Segments that follow each other mostly meet the same triangle, so a few are cast first.
        origins, rays = np.broadcast_to(origins, ends.shape), np.arange(len(ends))
        probed = self._stoppers(origins[::PROBE_GAP], ends[::PROBE_GAP])
        blocked, unsure = np.zeros(len(ends), dtype=bool), rays % PROBE_GAP > 0
        blocked[::PROBE_GAP] = probed != NO_HIT
        for onward in (0, 1):
            guesses = probed.take(rays // PROBE_GAP + onward, mode="clip")
            tried = np.flatnonzero(unsure & (guesses != NO_HIT))
            for batch in chunks(len(tried), BATCH // 8):
                some = tried[batch]
                pairs, fractions = self.facets.crossings(
                    guesses[some], _columns(origins[some]), _columns(ends[some])
                )
                blocked[some[pairs[fractions < JUST_SHORT]]] = True
            unsure &= ~blocked
        blocked[unsure] = self._stoppers(origins[unsure], ends[unsure]) != NO_HIT
        return blocked

    def _stoppers(self, origins: Points, ends: Points) -> Ints:
        """Any triangle that lies between each origin and its end, or NO_HIT."""
        stoppers = np.full(len(ends), NO_HIT)
        for rays, triangles, fractions in self._crossings(origins, ends):
            short = fractions < JUST_SHORT
            stoppers[rays[short]] = triangles[short]
        return stoppers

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
        for bvh in self._bvhs:
            chosen[bvh.in_box(low, high)] = True
        return chosen.nonzero()[0]

    def near_each(self, lows: Points, highs: Points) -> tuple[Ints, Ints]:
        """Each pair of a box (m, 3) and a triangle whose bounds touch it, in ascending order."""
        lows, highs = _columns(lows), _columns(highs)
        keys = [
            boxes.astype(np.int64) * len(self.triangles) + triangles
            for bvh in self._bvhs
            for boxes, triangles in bvh.near_boxes(lows, highs)
        ]
        if not keys:
            return np.zeros(0, dtype=np.intp), np.zeros(0, dtype=np.intp)
        ranked = np.sort(np.concatenate(keys))
        boxes, triangles = np.divmod(ranked[run_starts(ranked)], len(self.triangles))
        return boxes, triangles

    @cached_property
    def facets(self) -> Facets:
        return Facets(self.triangles)

    @cached_property
    def _bvhs(self) -> list[BVH]:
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

    def _crossings(self, origins: Points, ends: Points) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Batches of (segments, triangles, fractions) that hold each segment's first hit."""
        if origins.shape != ends.shape:
            origins = np.broadcast_to(origins, ends.shape)
        for batch in chunks(len(ends) if self._bvhs else 0, BATCH):
            starts, stops = _columns(origins[batch]), _columns(ends[batch])
            rays = np.arange(batch.start, batch.stop)
            staged = len(rays) >= FEWEST_IN_STRETCHES and self._are_long(starts, stops)
            for stretch in pairwise(STRETCHES if staged else (0, 1)):
                going = np.ones(len(rays), dtype=bool)
                for rows, triangles, fractions in self._crossings_near(starts, stops, stretch):
                    going[rows[fractions < stretch[1]]] = False
                    yield rays[rows], triangles, fractions
                if stretch[1] == 1 or not going.any():
                    break
                rays, starts, stops = (a.compress(going, axis=-1) for a in (rays, starts, stops))

    def _are_long(self, origins: Floats, ends: Floats) -> bool:
        slant = np.median(slants(ends[:, ::16] - origins[:, ::16]))
        return any(slant > LONG * bvh.typical_size for bvh in self._bvhs)

    def _crossings_near(
        self, origins: Floats, ends: Floats, stretch: tuple[float, float]
    ) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Crossings of segments (3, m) with the triangles near one stretch of each."""
        cut = origins, ends
        if stretch != (0, 1):
            cut = origins + stretch[0] * (ends - origins), origins + stretch[1] * (ends - origins)
        for bvh in self._bvhs:
            for rays, triangles in bvh.near_segments(*cut):
                pairs, fractions = self.facets.crossings(
                    triangles, origins.take(rays, axis=1), ends.take(rays, axis=1)
                )
                yield rays[pairs], triangles[pairs], fractions


def _columns(points: Points) -> Floats:
    return np.ascontiguousarray(points.T, dtype=float)
