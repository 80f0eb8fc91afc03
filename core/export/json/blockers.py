"""What each object puts into a level, as the export describes it."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from ...numerics.arrays import Bools, Floats
from ...world.geometry import UNTAGGED, Piece
from ...world.level import AnimatedLevel

RIGID = 1e-4  # by which float32 may shift an instance against its neighbours


@dataclass
class Blocker:
    opacities: set[bool] = field(default_factory=set)
    surfaces: set[int] = field(default_factory=set)
    poses: dict[int, list[Piece]] = field(default_factory=dict)  # of one that moves
    door: str = ""  # the name of the one that it is a part of

    @property
    def part(self) -> str:
        return "MIXED" if len(self.opacities) > 1 else "SOLID" if all(self.opacities) else "GLASS"

    @property
    def deforms(self) -> bool:
        """Whether it changes in a way that one transform cannot follow."""
        shapes = list(self.poses.values())
        return not all(_same_shape(shapes[0], shape) for shape in shapes[1:])

    def is_present(self, level: AnimatedLevel, times: Floats) -> Bools:
        return np.isin(level.pose_at(times), list(self.poses))


def blockers_of(level: AnimatedLevel) -> dict[str, Blocker]:
    """By name: every object that has a triangle in the level at some time."""
    fixed, found = level.fixed, defaultdict[str, Blocker](Blocker)
    rows = np.column_stack([fixed.owners, fixed.opaque, fixed.surfaces])
    changes = np.append(True, np.diff(rows, axis=0).any(axis=1))[: len(rows)]
    for owner, opaque, surface in np.unique(rows[changes], axis=0).tolist():
        blocker = found[fixed.owner_names[owner]]
        blocker.opacities.add(bool(opaque))
        blocker.surfaces.add(surface)

    def noted(piece: Piece) -> Blocker:
        blocker = found[fixed.owner_names[piece.owner]]
        blocker.opacities.add(piece.opaque)
        blocker.surfaces.update(np.unique(piece.surfaces).tolist())
        return blocker

    for pose, pieces in enumerate(level.poses):
        for piece in pieces:
            noted(piece).poses.setdefault(pose, []).append(piece)
    for door in level.doors:
        for piece in door.pieces:
            noted(piece).door = door.name
    for blocker in found.values():
        blocker.surfaces.discard(UNTAGGED)
    return dict(found)


def _same_shape(one: list[Piece], other: list[Piece]) -> bool:
    if len(one) != len(other):
        return False
    move = other[0].matrix @ np.linalg.pinv(one[0].matrix) if len(one) > 1 else None
    return all(
        (a.triangles is b.triangles or np.array_equal(a.triangles, b.triangles))
        and (move is None or np.allclose(move @ a.matrix, b.matrix, atol=RIGID))
        for a, b in zip(one, other, strict=True)
    )
