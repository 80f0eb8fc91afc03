"""A level over time: what stands still, what is keyed to move, and the doors."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..numerics.arrays import Bools, Floats, Ints, Points, Vec3, dot, transformed
from ..numerics.equality import ByIdentity, same
from .blockers import Hits
from .cycles import ENDLESS, Cycle
from .doors import NO_DOORS, Doors
from .geometry import Geometry, Piece

# Work runs through time in order, so a few placed poses are enough to keep.
KEPT_POSES = 4
SWEPT_MARGIN = 0.01  # metres; more than a ray cast widens a triangle by


@dataclass(frozen=True, eq=False)
class AnimatedLevel(ByIdentity):
    """`AnimatedLevel(geometry)` is a level in which nothing moves."""

    fixed: Geometry
    poses: tuple[tuple[Piece, ...], ...] = ((),)  # each arrangement of the moving pieces
    times: Floats = field(default_factory=lambda: np.zeros(1))  # (f,), ascending
    pose_of_sample: Ints = field(default_factory=lambda: np.zeros(1, dtype=np.intp))  # (f,)
    cycle: Cycle = ENDLESS  # of the moving pieces
    doors: Doors = NO_DOORS  # which are neither fixed nor moving pieces
    _placed: dict[int, Geometry] = field(default_factory=dict, init=False, repr=False)

    @property
    def has_movers(self) -> bool:
        return any(self.poses)

    @property
    def contents(self) -> object:
        """Is the `same` for levels that differ in nothing."""
        return self.fixed, self.poses, self.times, self.pose_of_sample, self.cycle, self.doors

    @property
    def all_opaque(self) -> "AnimatedLevel":
        """As sound meets it: glass blocks too."""
        return self._glass_made_opaque or self

    @cached_property
    def _glass_made_opaque(self) -> "AnimatedLevel | None":
        panes = {p: replace(p, opaque=True) for pose in self.poses for p in pose if not p.opaque}
        fixed = self.fixed if self.fixed.opaque.all() else self.fixed.glass_made_opaque
        if (doors := self.doors.all_opaque) is self.doors and fixed is self.fixed and not panes:
            return None
        poses = tuple(tuple(panes.get(piece, piece) for piece in pose) for pose in self.poses)
        return replace(self, fixed=fixed, poses=poses, doors=doors)

    @cached_property
    def extent(self) -> Points:
        """The `Geometry.extent` of everything at the first pose."""
        lows, highs = np.stack([self.fixed.extent, self.moving().extent], axis=1)
        return np.array([lows.min(axis=0), highs.max(axis=0)])

    def pose_at(self, times: ArrayLike) -> Ints:
        """The pose of the sample nearest to each time."""
        halfway = (self.times[1:] + self.times[:-1]) / 2
        return np.asarray(self.pose_of_sample[np.searchsorted(halfway, np.asarray(times))])

    @property
    def lasting_poses(self) -> Ints:
        """Those that it goes on taking for ever. All, if too little of it is known to tell."""
        lead = (
            self.cycle.lead if self.times[-1] >= self.cycle.lead + self.cycle.longest_round else 0
        )
        return np.unique(self.pose_of_sample[self.times.searchsorted(lead) :])

    def at(self, time: float) -> Geometry:
        """The moving pieces as they are then."""
        return self.moving(int(self.pose_at(time)))

    def given(self, opened: frozenset[str]) -> "AnimatedLevel":
        """As a player meets it who has these doors open, and all others shut."""
        return self._with(replace(self.doors, opened=opened)) if self.doors else self

    def unlocked(self) -> "AnimatedLevel":
        """As a player meets it who opens every door that it comes to."""
        return self._with(Doors(tuple(replace(door, needs="") for door in self.doors)))

    def _with(self, doors: Doors) -> "AnimatedLevel":
        twin = copy(self)  # which, unlike `replace`, keeps the placed poses
        vars(twin).pop("_glass_made_opaque", None)
        vars(twin)["doors"] = doors
        return twin

    @cached_property
    def swept(self) -> tuple[Points, Points, Ints]:
        """The low and high corners (k, 3) of a box round all that each owner (k,) ever covers."""
        pieces = [piece for piece in set().union(*self.poses) if len(piece.triangles)]
        meshes = {id(piece.triangles): piece.triangles.reshape(-1, 3) for piece in pieces}
        bounds = {key: (mesh.min(axis=0), mesh.max(axis=0)) for key, mesh in meshes.items()}
        own = np.reshape([bounds[id(piece.triangles)] for piece in pieces], (-1, 2, 3))
        matrices = np.reshape([piece.matrix for piece in pieces], (-1, 4, 4))
        centres = transformed(matrices, own.mean(axis=1))
        halves = dot(np.abs(matrices[:, :3, :3]), np.diff(own, axis=1) / 2) + SWEPT_MARGIN
        owners, rows = np.unique([piece.owner for piece in pieces], return_inverse=True)
        lows, highs = np.full((len(owners), 3), np.inf), np.full((len(owners), 3), -np.inf)
        np.minimum.at(lows, rows, centres - halves)
        np.maximum.at(highs, rows, centres + halves)
        return lows, highs, owners

    def moves_of(self, owner: int) -> tuple[Floats, Bools]:
        """What (poses, 4, 4) takes a moving owner from where it starts, if it keeps its shape."""
        pieces = [next((one for one in pose if one.owner == owner), None) for pose in self.poses]
        first = pieces[int(self.pose_at(0.0))]
        assert first is not None
        is_rigid = [one is not None and same(one.triangles, first.triangles) for one in pieces]
        matrices = np.array([(one or first).matrix for one in pieces])
        return matrices @ np.linalg.pinv(first.matrix), np.array(is_rigid)

    def moves_within(self, low: Vec3, high: Vec3) -> bool:
        """Whether a moving piece may ever touch that box."""
        lows, highs, _ = self.swept
        return bool(((lows <= high) & (highs >= low)).all(axis=1).any())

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

    def joined(self, other: "AnimatedLevel") -> "AnimatedLevel":
        """With all of `other` too, but its doors."""
        times = np.union1d(self.times, other.times)
        pairs, rows = np.unique(
            [self.pose_at(times), other.pose_at(times)], axis=1, return_inverse=True
        )
        poses = tuple(self.poses[own] + other.poses[theirs] for own, theirs in pairs.T.tolist())
        fixed = self.fixed.joined(other.fixed)
        return replace(self, fixed=fixed, poses=poses, times=times, pose_of_sample=rows.ravel())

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
        for rays, movers in self._unfixed_by_ray(~blocked, origins, ends, times, looking=True):
            blocked[rays] |= movers.sight_blockers.blocked(_rows(origins, rays), ends[rays])
        return blocked

    def first_hit(
        self, origins: Points, ends: Points, times: ArrayLike = 0.0, *, through_glass: bool = False
    ) -> Hits:
        """The nearest hit on each segment. Its `triangles` mean nothing to a caller."""

        def cast(geometry: Geometry, starts: Points, stops: Points) -> Hits:
            blockers = geometry.sight_blockers if through_glass else geometry.solid_blockers
            return blockers.first_hit(starts, stops)

        hits = cast(self.fixed, origins, ends)
        for rays, movers in self._unfixed_by_ray(np.ones(len(ends), bool), origins, ends, times):
            hits.keep_nearer(rays, cast(movers, _rows(origins, rays), ends[rays]))
        return hits

    def first_unfixed_hit(self, origins: Points, ends: Points, time: float) -> Floats:
        """The share (n,) of each segment at which it meets a moving piece or a door, or inf."""
        shares = np.full(len(ends), np.inf)
        for rays, part in self._unfixed_by_ray(np.ones(len(ends), bool), origins, ends, time):
            hits = part.solid_blockers.first_hit(origins[rays], ends[rays])
            shares[rays] = np.minimum(shares[rays], hits.fractions)
        return shares

    def _unfixed_by_ray(
        self, chosen: Bools, origins: Points, ends: Points, times: ArrayLike, looking: bool = False
    ) -> Iterator[tuple[Ints, Geometry]]:
        yield from self._movers_by_ray(chosen, origins, ends, times)
        yield from self.doors.by_ray(chosen, origins, ends, looking=looking)

    def _movers_by_ray(
        self, chosen: Bools, origins: Points, ends: Points, times: ArrayLike
    ) -> Iterator[tuple[Ints, Geometry]]:
        if not self.has_movers or not chosen.any():
            return
        poses = self.pose_at(times)
        if poses.ndim == 0:
            yield np.flatnonzero(chosen), self.moving(int(poses))
            return
        # Placing a pose is dear, so it is done only for rays that come near a moving piece.
        lows, highs, near = (
            np.minimum(origins, ends),
            np.maximum(origins, ends),
            np.zeros_like(chosen),
        )
        for low, high, _ in zip(*self.swept, strict=True):
            near |= ((lows <= high) & (highs >= low)).all(axis=1)
        if not len(rays := np.flatnonzero(chosen & near)):
            return
        rays = rays[np.argsort(poses[rays], kind="stable")]
        for group in np.split(rays, np.flatnonzero(np.diff(poses[rays])) + 1):
            yield group, self.moving(int(poses[group[0]]))


def _rows(origins: Points, rays: Ints) -> Points:
    return origins if origins.ndim == 1 else origins[rays]
