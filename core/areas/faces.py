"""A level's triangles as floors: which floor each belongs to, and who wins a tie."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints
from ..numerics.groups import run_starts
from ..numerics.triangles import area_normals, corner_bounds
from ..world.geometry import Geometry
from .boxes import boxes_between

# A triangle whose plan is a smaller share of its area is a wall, tilted only by float32 rounding.
UPRIGHT = 1e-6
# Floors whose sizes agree to this many digits are equal, so that rounding decides no tie.
SIZE_DIGITS = 4


@dataclass(frozen=True, eq=False)
class Faces:
    """A floor is all that one placed mesh has of one surface."""

    triangles: Floats  # (n, 3, 3)
    lying: Bools  # (n,), False for walls, which cover nothing from above
    surfaces: Ints  # (n,)
    floors: Ints  # (n,), equal for the triangles of one floor
    claims: Floats  # (n,), of coplanar triangles the greatest counts

    @classmethod
    def of(cls, geometry: Geometry, first_floor: int = 0) -> "Faces":
        triangles, table = geometry.triangles, geometry.surface_table
        normals = area_normals(triangles)
        plan = normals[:, 2]
        floors = geometry.pieces * (len(table) + 1) + geometry.surfaces + 1
        # A slab has a top and a bottom, a plane only one of them, and it may face either way.
        sizes = np.maximum(
            np.bincount(floors, np.maximum(plan, 0.0)), np.bincount(floors, np.maximum(-plan, 0.0))
        )
        smallness = -np.round(np.log(np.maximum(sizes, 1e-100)), SIZE_DIGITS)
        priorities = [surface.priority for surface in table]
        ranks = np.append(np.searchsorted(np.sort(priorities), priorities), -1)  # UNTAGGED is last
        # Each term outweighs all after it: rank, then size, then the place in the table.
        claims = 1e3 * ranks[geometry.surfaces] + smallness[floors] - 1e-9 * geometry.surfaces
        lying = np.abs(plan) > UPRIGHT * (np.abs(normals[:, 0]) + np.abs(normals[:, 1]))
        return cls(triangles, lying, geometry.surfaces, floors + first_floor, claims)

    @classmethod
    def joined(cls, parts: Sequence["Faces"]) -> "Faces":
        names = [field.name for field in fields(cls)]
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))

    def __len__(self) -> int:
        return len(self.triangles)

    def take(self, chosen: Ints) -> "Faces":
        return Faces(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @cached_property
    def boxes(self) -> Floats:
        return boxes_between(*corner_bounds(self.triangles))

    def floor_boxes(self, chosen: Bools) -> Floats:
        """One box for each floor, around its `chosen` triangles."""
        order = np.flatnonzero(chosen)[np.argsort(self.floors[chosen], kind="stable")]
        starts = np.flatnonzero(run_starts(self.floors[order]))
        lows, highs = self.boxes.take(order, axis=2)
        return np.stack(
            [np.minimum.reduceat(lows, starts, axis=1), np.maximum.reduceat(highs, starts, axis=1)]
        )
