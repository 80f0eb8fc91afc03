"""Doors: they stop sight, sound and shots while shut, and a locked one stops the player.

Guards walk through every door, and see through one only from inside its doorway. So no guard's
round changes what another sees, and each can be worked out alone.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints, Points, length
from ..numerics.tolerances import TOUCH
from ..numerics.triangles import area_normals
from .geometry import Geometry, Piece

DOOR_REACH = 0.4  # metres past the body, within which it is at a door
OVER_AND_UNDER = 0.25  # metres by which a point may miss a door's height


@dataclass(frozen=True, eq=False)
class Door:
    name: str
    pieces: tuple[Piece, ...]  # as it stands when shut
    needs: str = ""  # the name of a key or a switch; with none it opens for anyone
    body_radius: float = 0.3

    @cached_property
    def geometry(self) -> Geometry:
        return Geometry.of(self.pieces)

    @cached_property
    def axes(self) -> Points:
        """(3, 3): along it, through it, and up. Its largest upright face decides."""
        normals = area_normals(self.geometry.triangles)[:, :2]
        x, y = normals[length(normals).argmax()]
        angle = (np.arctan2(y, x) + 1e-6) % np.pi - 1e-6  # whichever of its two sides that is
        cos, sin = np.cos(angle), np.sin(angle)
        return np.array([(sin, -cos, 0.0), (cos, sin, 0.0), (0.0, 0.0, 1.0)])

    @cached_property
    def box(self) -> Points:
        """Its low and high corner (2, 3), on its `axes`."""
        corners = self.geometry.triangles.reshape(-1, 3) @ self.axes.T
        return np.array([corners.min(axis=0), corners.max(axis=0)])

    @property
    def foot(self) -> Points:
        """(3,), the middle of its lower edge."""
        return np.asarray(np.append(self.box.mean(axis=0)[:2], self.box[0, 2]) @ self.axes)

    @property
    def reach(self) -> float:
        return self.body_radius + DOOR_REACH

    @property
    def opens_within(self) -> float:
        """For a player who only walks by. One that has got into a locked door has opened it."""
        return self.body_radius - 2 * TOUCH if self.needs else self.reach

    def gaps(self, points: Points) -> Floats:
        """How far each of `points` (..., 3) is from it as seen from above; inf on other storeys."""
        own = points @ self.axes.T
        offsets = own - own.clip(*self.box)
        return np.where(np.abs(offsets[..., 2]) <= OVER_AND_UNDER, length(offsets[..., :2]), np.inf)


@dataclass(frozen=True, eq=False)
class Doors:
    each: tuple[Door, ...] = ()
    # Their names. None is for maps and routes, where each `opens_within` its own distance.
    opened: frozenset[str] | None = None
    _bounds: list[Points] = field(default_factory=list, compare=False, repr=False)

    def __len__(self) -> int:
        return len(self.each)

    def __iter__(self) -> Iterator[Door]:
        return iter(self.each)

    @cached_property
    def locked(self) -> Geometry | None:
        """Those that stop the player's body now."""
        locked = [one for one in self.each if one.needs and one.name not in (self.opened or ())]
        return Geometry.of([piece for door in locked for piece in door.pieces]) if locked else None

    @property
    def all_opaque(self) -> "Doors":
        if all(piece.opaque for door in self.each for piece in door.pieces):
            return self
        solid = (
            replace(door, pieces=tuple(replace(piece, opaque=True) for piece in door.pieces))
            for door in self.each
        )
        return replace(self, each=tuple(solid))

    def near(self, lows: Points, highs: Points) -> Bools:
        """Which (d, n) of them have bounds that touch each box."""
        if not self._bounds:
            self._bounds.append(np.reshape([one.geometry.extent for one in self], (-1, 2, 1, 3)))
        bounds = self._bounds[0]
        return np.asarray(((lows <= bounds[:, 1]) & (highs >= bounds[:, 0])).all(axis=2))

    def by_ray(
        self, chosen: Bools, origins: Points, ends: Points, *, looking: bool
    ) -> Iterator[tuple[Ints, Geometry]]:
        """Each shut door, with the `chosen` (n,) segments that it may stop.

        If `looking`, they go from a guard's eye to the player.
        """
        if not self.each or not chosen.any():
            return
        origins = np.broadcast_to(origins, ends.shape)
        near = self.near(np.minimum(origins, ends), np.maximum(origins, ends)) & chosen
        for index in np.flatnonzero(near.any(axis=1)).tolist():
            door, rays = self.each[index], np.flatnonzero(near[index])
            if self.opened is not None and door.name in self.opened:
                continue
            if looking:
                rays = rays[door.gaps(origins[rays]) > door.body_radius]
                if self.opened is None:
                    rays = rays[door.gaps(ends[rays]) > door.opens_within]
            if len(rays):
                yield rays, door.geometry


NO_DOORS = Doors()
