"""Leads single missiles by way of an object."""

from dataclasses import dataclass

import numpy as np

from ...numerics.arrays import Floats, Ints, Points, length, smoothstep
from .volley import Ends, Track, in_turn

NEAREST_AN_END = 0.1  # share of the way; nearer, the path would kink


@dataclass(frozen=True, eq=False)
class Vias:
    """Those of a batch of paths that have a via."""

    rows: Ints  # (v,), in the batch
    tracks: list[Track]
    samples: Ints  # (v,), which of a path's samples lies on its via
    shares: Floats  # (v,), the progress there
    places: Points  # (v, 3), where each via is when its missile passes

    @classmethod
    def of(
        cls, ends: Ends, missiles: Ints, launches: Floats, hits: Floats, samples: int
    ) -> "Vias | None":
        """With each via where it is halfway through the flight."""
        rows = np.flatnonzero([missile in ends.vias for missile in missiles.tolist()])
        if not len(rows):
            return None
        missiles, launches, hits = missiles[rows], launches[rows], hits[rows]
        tracks = [ends.vias[missile] for missile in missiles.tolist()]
        places = places_at(tracks, (launches + hits) / 2)
        before = length(places - in_turn(ends.launchers, missiles, launches))
        after = length(places - in_turn(ends.targets, missiles, hits))
        shares = before / np.maximum(before + after, np.finfo(float).tiny)
        on = (shares.clip(NEAREST_AN_END, 1.0 - NEAREST_AN_END) * (samples - 1)).round()
        return cls(rows, tracks, on.astype(np.intp), on / (samples - 1), places)

    def bend(self, nodes: Points) -> None:
        """Leads the axes (n, k, 3) there in wide arcs."""
        nearest = (self.shares * (nodes.shape[1] - 1)).round().astype(np.intp)
        gaps = self.places - nodes[self.rows, nearest]
        nodes[self.rows] += gaps[:, None] * (1.0 - self._remoteness(nodes.shape[1]) ** 2)

    def pin(self, points: Points) -> None:
        """Puts the paths (n, m, 3) exactly there. They leave and arrive as before."""
        gaps = self.places - points[self.rows, self.samples]
        points[self.rows] += gaps[:, None] * smoothstep(1.0 - self._remoteness(points.shape[1]))

    def _remoteness(self, count: int) -> Floats:
        """(v, count, 1): 0 at the via, and 1 at both ends."""
        shares = self.shares[:, None]
        past = np.linspace(0.0, 1.0, count) - shares
        return np.maximum(past / (1.0 - shares), -past / shares)[..., None]


def places_at(tracks: list[Track], times: Floats) -> Points:
    return np.array([track.at(time) for track, time in zip(tracks, times, strict=True)])
