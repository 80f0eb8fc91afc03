"""The part of a level that a volley steers round, held still."""

from functools import cached_property

import numpy as np

from ...numerics.arrays import UP, Bools, Floats, Ints, Points, unit
from ...numerics.triangles import area_normals, corner_bounds
from ...world.blockers import NO_HIT, Blockers
from ...world.nearest import NearestTriangles
from .walls import CONTACT

# A face that looks down more steeply than this, with nothing under it, is a floor inside out.
FLOOR_SLOPE = 0.5
ANY_DEPTH = 1e4


class Obstacles:
    """`triangles` (t, 3, 3), at least one, to be passed at `clearance` metres."""

    def __init__(self, triangles: Floats, clearance: float) -> None:
        self.triangles, self.clearance = triangles, clearance
        self.blockers = Blockers(triangles)
        self._nearest = NearestTriangles(triangles)

    @cached_property
    def bounds(self) -> tuple[Points, Points]:
        lows, highs = corner_bounds(self.triangles)
        return lows.min(axis=0), highs.max(axis=0)

    def nearest(self, points: Points, reach: float) -> tuple[Ints, Floats]:
        """The triangle (...) within `reach` of each point (..., 3), or NO_HIT, and its distance."""
        found, distances = self._nearest.within(points.reshape(-1, 3), reach)
        return found.reshape(points.shape[:-1]), distances.reshape(points.shape[:-1])

    def crossed(self, starts: Points, stops: Points) -> Ints:
        """The first triangle (...) on each segment (..., 3), or NO_HIT."""
        hits = self.blockers.first_hit(starts.reshape(-1, 3), stops.reshape(-1, 3))
        return hits.triangles.reshape(starts.shape[:-1])

    def lets_through(self, paths: Points) -> Bools:
        """Whether each polyline (n, m, 3) crosses nothing."""
        return np.asarray((self.crossed(paths[:, :-1], paths[:, 1:]) == NO_HIT).all(axis=1))

    def open_shares(self, paths: Points) -> Floats:
        """The share (n,) of each polyline (n, m, 3) that comes before its first crossing."""
        starts = paths[:, :1]
        paths = paths + (self.lifted(starts[:, 0])[:, None] - starts)
        hits = self.blockers.first_hit(paths[:, :-1].reshape(-1, 3), paths[:, 1:].reshape(-1, 3))
        count = paths.shape[1] - 1
        places = np.where(hits.found, hits.fractions, np.inf).reshape(-1, count) + np.arange(count)
        return np.asarray(np.minimum(places.min(axis=1) / count, 1.0))

    def lifted(self, ends: Points) -> Points:
        """`ends` (n, 3), with those that lie on a surface moved just off its open side.

        From a point on the ground, a path that dives under it would cross nothing.
        """
        for _ in range(3):  # an end in a corner lies on several
            ends = self._lifted_once(ends)
        return ends

    def _lifted_once(self, ends: Points) -> Points:
        found, _ = self.nearest(ends, CONTACT)
        normals = unit(area_normals(self.triangles[found]), UP)
        clear = ends + 2 * CONTACT * normals
        over_nothing = self.crossed(clear, clear - ANY_DEPTH * UP) == NO_HIT
        normals[over_nothing & (normals[:, 2] < -FLOOR_SLOPE)] *= -1.0
        return np.where((found != NO_HIT)[:, None], ends + 2 * CONTACT * normals, ends)
