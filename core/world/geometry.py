"""A level's triangles at one moment, and what each belongs to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints, Points, Vec3, transformed
from ..numerics.equality import ByIdentity
from ..numerics.triangles import corner_bounds
from .blockers import Blockers

UNTAGGED = -1


@dataclass(frozen=True)
class Surface:
    name: str
    drag: float = 0.0  # 1/s
    priority: int = 0  # of two coplanar floors, the higher priority counts
    noise: float = 1.0  # multiplies how far steps on it are heard
    concealment: float = 0.0  # the share of a guard's range that it takes


@dataclass(frozen=True, eq=False)
class Piece:
    """One placed mesh: an object, or one of its instances. Instances share `triangles`."""

    triangles: Floats  # (n, 3, 3), in its own space
    matrix: Floats  # (4, 4), from there to the world
    owner: int = 0
    surfaces: Ints | int = UNTAGGED  # one for each triangle, or one for all
    opaque: bool = True

    def world_triangles(self) -> Floats:
        """The placed triangles, wound as before any mirroring so that floors still face up."""
        placed = transformed(self.matrix, self.triangles.reshape(-1, 3)).reshape(-1, 3, 3)
        # The determinant by hand: numpy's takes longer than placing a small mesh.
        (a, b, c), (d, e, f), (g, h, i) = self.matrix[:3, :3].tolist()
        is_mirrored = a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g) < 0
        return placed[:, ::-1] if is_mirrored else placed


@dataclass(frozen=True, eq=False)
class Geometry(ByIdentity):
    """Triangles in the world. Meshes may be open or inside out, so both sides always count."""

    triangles: Floats  # (n, 3, 3)
    owners: Ints  # (n,), into `owner_names`
    pieces: Ints  # (n,), equal for the triangles of one placed mesh
    surfaces: Ints  # (n,), into `surface_table`, or UNTAGGED
    opaque: Bools  # (n,), False for glass, which stops bodies and shots but not sight
    owner_names: tuple[str, ...] = ()
    surface_table: tuple[Surface, ...] = ()

    @classmethod
    def of(
        cls,
        pieces: Sequence[Piece],
        owner_names: tuple[str, ...] = (),
        surface_table: tuple[Surface, ...] = (),
    ) -> "Geometry":
        counts = np.array([len(piece.triangles) for piece in pieces], dtype=np.intp)
        triangles = np.empty((counts.sum(), 3, 3))
        surfaces = np.empty(len(triangles), dtype=np.intp)
        for piece, count, end in zip(pieces, counts, np.cumsum(counts), strict=True):
            triangles[end - count : end] = piece.world_triangles()
            surfaces[end - count : end] = piece.surfaces
        return cls(
            triangles,
            np.repeat(np.array([piece.owner for piece in pieces], dtype=np.intp), counts),
            np.repeat(np.arange(len(pieces), dtype=np.intp), counts),
            surfaces,
            np.repeat(np.array([piece.opaque for piece in pieces], dtype=bool), counts),
            owner_names,
            surface_table,
        )

    def __len__(self) -> int:
        return len(self.triangles)

    @cached_property
    def solid_blockers(self) -> Blockers:
        """What stops bodies and shots. Its triangle indices are this geometry's."""
        return Blockers(self.triangles, self.owners)

    @cached_property
    def sight_blockers(self) -> Blockers:
        return self.solid_blockers if self.opaque.all() else self.only(self.opaque).solid_blockers

    @cached_property
    def glass_made_opaque(self) -> "Geometry":
        opaque = replace(self, opaque=np.ones_like(self.opaque))
        vars(opaque)["solid_blockers"] = self.solid_blockers  # one BVH serves both
        return opaque

    @cached_property
    def boxes(self) -> tuple[Points, Points]:
        """The low and high corners (n, 3) of each triangle's bounds."""
        return corner_bounds(self.triangles)

    @cached_property
    def extent(self) -> Points:
        """The low and high corners (2, 3) of all of it. With no triangles: inf, and -inf."""
        lows, highs = self.boxes
        return np.array([lows.min(axis=0, initial=np.inf), highs.max(axis=0, initial=-np.inf)])

    def only(self, chosen: Bools | Ints) -> "Geometry":
        return replace(
            self,
            triangles=self.triangles[chosen],
            owners=self.owners[chosen],
            pieces=self.pieces[chosen],
            surfaces=self.surfaces[chosen],
            opaque=self.opaque[chosen],
        )

    def within(self, low: Vec3, high: Vec3) -> "Geometry":
        """The triangles whose bounds touch the box from `low` to `high`."""
        lows, highs = self.boxes
        return self.only(np.flatnonzero(((lows <= high) & (highs >= low)).all(axis=1)))

    def joined(self, other: "Geometry") -> "Geometry":
        """Both geometries, which must share their names and surfaces."""
        if not len(other):
            return self
        return replace(
            self,
            triangles=np.concatenate([self.triangles, other.triangles]),
            owners=np.concatenate([self.owners, other.owners]),
            pieces=np.concatenate([self.pieces, other.pieces + self.pieces.max(initial=-1) + 1]),
            surfaces=np.concatenate([self.surfaces, other.surfaces]),
            opaque=np.concatenate([self.opaque, other.opaque]),
        )
