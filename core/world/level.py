"""A level over time: what stands still, and the doors and platforms that move."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..numerics.arrays import Bools, Floats, Ints, Points
from ..numerics.equality import ByIdentity
from .blockers import Hits
from .geometry import Geometry, Piece

# Work runs through time in order, so a few placed poses are enough to keep.
KEPT_POSES = 4


@dataclass(frozen=True, eq=False)
class AnimatedLevel(ByIdentity):
    """`AnimatedLevel(geometry)` is a level in which nothing moves."""

    fixed: Geometry
    poses: tuple[tuple[Piece, ...], ...] = ((),)  # each arrangement of the moving pieces
    times: Floats = field(default_factory=lambda: np.zeros(1))  # (f,), ascending
    pose_of_sample: Ints = field(default_factory=lambda: np.zeros(1, dtype=np.intp))  # (f,)
    _placed: dict[int, Geometry] = field(default_factory=dict, init=False, repr=False)

    @property
    def has_movers(self) -> bool:
        return any(self.poses)

    @property
    def all_opaque(self) -> "AnimatedLevel":
        """As sound meets it: glass blocks too."""
        return self._glass_made_opaque or self

    @cached_property
    def _glass_made_opaque(self) -> "AnimatedLevel | None":
        panes = {p: replace(p, opaque=True) for pose in self.poses for p in pose if not p.opaque}
        fixed = self.fixed if self.fixed.opaque.all() else self.fixed.glass_made_opaque
        if fixed is self.fixed and not panes:
            return None
        poses = tuple(tuple(panes.get(piece, piece) for piece in pose) for pose in self.poses)
        return replace(self, fixed=fixed, poses=poses)

    @cached_property
    def extent(self) -> Points:
        """The `Geometry.extent` of everything at the first pose."""
        lows, highs = np.stack([self.fixed.extent, self.moving().extent], axis=1)
        return np.array([lows.min(axis=0), highs.max(axis=0)])

    def pose_at(self, times: ArrayLike) -> Ints:
        """The pose of the sample nearest to each time."""
        halfway = (self.times[1:] + self.times[:-1]) / 2
        return np.asarray(self.pose_of_sample[np.searchsorted(halfway, np.asarray(times))])

    def moving(self, pose: int = 0) -> Geometry:
        """Only the moving pieces, placed as in `pose`."""
        if pose not in self._placed:
            if len(self._placed) >= KEPT_POSES:
                del self._placed[next(iter(self._placed))]
            self._placed[pose] = Geometry.of(
                self.poses[pose], self.fixed.owner_names, self.fixed.surface_table
            )
        return self._placed[pose]

    def whole(self) -> Geometry:
        """Everything at the first pose. With movers this copies the level on every call."""
        return self.fixed.joined(self.moving())

    def without(self, names: set[str]) -> "AnimatedLevel":
        """Less these objects: a cube that marks a place is no obstacle, and nowhere to hide."""
        fixed = self.fixed
        owners = [owner for owner, name in enumerate(fixed.owner_names) if name in names]
        theirs = np.isin(fixed.owners, owners)
        poses = tuple(tuple(one for one in pose if one.owner not in owners) for pose in self.poses)
        return replace(self, fixed=fixed.only(~theirs) if theirs.any() else fixed, poses=poses)

    def sight_blocked(self, origins: Points, ends: Points, times: ArrayLike = 0.0) -> Bools:
        """Whether something opaque lies between each origin, (n, 3) or one (3,), and its end."""
        blocked = self.fixed.sight_blockers.blocked(origins, ends)
        for rays, movers in self._movers_by_ray(np.flatnonzero(~blocked), times):
            blocked[rays] = movers.sight_blockers.blocked(_rows(origins, rays), ends[rays])
        return blocked

    def first_hit(
        self, origins: Points, ends: Points, times: ArrayLike = 0.0, *, through_glass: bool = False
    ) -> Hits:
        """The nearest hit on each segment. Its `triangles` mean nothing to a caller."""

        def cast(geometry: Geometry, starts: Points, stops: Points) -> Hits:
            blockers = geometry.sight_blockers if through_glass else geometry.solid_blockers
            return blockers.first_hit(starts, stops)

        hits = cast(self.fixed, origins, ends)
        for rays, movers in self._movers_by_ray(np.arange(len(ends)), times):
            hits.keep_nearer(rays, cast(movers, _rows(origins, rays), ends[rays]))
        return hits

    def _movers_by_ray(self, rays: Ints, times: ArrayLike) -> Iterator[tuple[Ints, Geometry]]:
        if not self.has_movers or not len(rays):
            return
        poses = self.pose_at(times)
        if poses.ndim == 0:
            yield rays, self.moving(int(poses))
            return
        rays = rays[np.argsort(poses[rays], kind="stable")]
        for group in np.split(rays, np.flatnonzero(np.diff(poses[rays])) + 1):
            yield group, self.moving(int(poses[group[0]]))


def _rows(origins: Points, rays: Ints) -> Points:
    return origins if origins.ndim == 1 else origins[rays]
