"""Segments against triangles, in batches. Both sides of a triangle block."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, Points, dot, unit

NO_HIT = -1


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
    """Triangles (n, 3, 3) that stop rays. `origins` is one point (3,) or one a segment (m, 3)."""

    def __init__(self, triangles: Floats, owners: Ints | None = None) -> None:
        self.triangles = triangles
        self.owners = np.zeros(len(triangles), dtype=np.intp) if owners is None else owners

    def blocked(self, origins: Points, ends: Points) -> Bools:
        return self.first_hit(origins, ends).found

    def first_hit(self, origins: Points, ends: Points) -> Hits:
        count = len(ends)
        hits = Hits(
            np.full(count, np.inf),
            np.full(count, NO_HIT),
            np.full(count, NO_HIT),
            np.zeros((count, 3)),
        )
        lows, highs = self.triangles.min(axis=1), self.triangles.max(axis=1)
        for ray, (origin, end) in enumerate(zip(*np.broadcast_arrays(origins, ends), strict=True)):
            low, high = np.minimum(origin, end), np.maximum(origin, end)
            near = np.flatnonzero(((lows <= high) & (highs >= low)).all(axis=1))
            corners = self.triangles[near] - origin
            planes = np.cross(corners, np.roll(corners, -1, axis=1))
            sides = planes @ (end - origin)
            total = sides.sum(axis=1)
            inside = ((sides >= 0).all(axis=1) | (sides <= 0).all(axis=1)) & (total != 0)
            fractions = dot(planes[:, 0], corners[:, 2]) / np.where(inside, total, 1.0)
            fractions[~inside | (fractions <= 0) | (fractions >= 1)] = np.inf
            if np.isfinite(fractions).any():
                best = fractions.argmin()
                hits.fractions[ray], hits.triangles[ray] = fractions[best], near[best]
                hits.owners[ray] = self.owners[near[best]]
                hits.normals[ray] = unit(planes[best].sum(axis=0)) * -np.sign(total[best])
        return hits
