"""The level's collision: the very triangles that Blender's answers are about, on Godot's axes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...errors import EncounterError
from ...numerics.arrays import Floats, Ints, unit
from ...numerics.rotations import rotation_of
from ...world.geometry import Geometry, Piece
from ...world.level import AnimatedLevel
from ..motions import GLTF

ABSENT = -1
SAME_STRETCH = 1e-5  # of its largest scale
SAME_CORNER = 5e-5  # metres
UPRIGHT = 1e-4  # of a normal; a wall's may dip by this much through rounding
MAX_MOVING_TRIANGLES = 1_000_000  # over all the forms of one mover; 100 bytes of text each


@dataclass(frozen=True, eq=False)
class Collider:
    """The faces of one object that have one surface and one opacity."""

    owner: int
    surface: int
    is_opaque: bool
    shapes: list[Floats]  # each (n, 3, 3)
    # Of a mover, at the level's times: its place (s, 4, 4), without scale, and its shape (s,).
    places: Floats | None = None
    shape_indices: Ints | None = None
    door: str = ""  # the name of the one that it is a part of


class SharedShapes:
    """So that copies of an object, wherever they stand, have one shape."""

    def __init__(self) -> None:
        self._known = defaultdict[bytes, list[Floats]](list)

    def within(self, place: Floats, faces: Floats) -> Floats:
        """`faces` (n, 3, 3) as seen from the rigid `place` (4, 4), or the like from before."""
        own = ((faces - place[:3, 3]) @ place[:3, :3]).round(6)
        size = np.append(np.abs(own).mean(axis=(0, 1)).round(2), len(own))
        known = self._known[size.tobytes()]
        for other in known:
            if np.abs(other - own).max() <= SAME_CORNER:
                return other
        known.append(own)
        return np.asarray(own)


def colliders_of(level: AnimatedLevel) -> Iterator[Collider]:
    yield from _fixed(level.fixed)
    for door in level.doors:
        yield from (replace(one, door=door.name) for one in _fixed(door.geometry))
    slots = defaultdict[tuple[int, int], dict[int, Piece]](dict)
    for pose, pieces in enumerate(level.poses):
        counts = defaultdict[int, int](int)
        for piece in pieces:
            slots[piece.owner, counts[piece.owner]][pose] = piece
            counts[piece.owner] += 1
    for (owner, _), poses in slots.items():
        kinds = {(s, p.opaque) for p in poses.values() for s in np.unique(p.surfaces).tolist()}
        for surface, is_opaque in sorted(kinds):
            if (mover := _mover(level, owner, poses, surface, is_opaque)).shapes:
                yield mover


def in_godot(matrices: Floats) -> Floats:
    """Transforms (..., 4, 4) on Godot's axes."""
    basis = np.eye(4)
    basis[:3, :3] = GLTF.basis
    return basis @ matrices @ basis.T


def _fixed(geometry: Geometry) -> Iterator[Collider]:
    rows = np.column_stack([geometry.owners, geometry.surfaces, geometry.opaque])
    order = np.lexsort(rows.T[::-1])
    ends = np.flatnonzero(np.diff(rows[order], axis=0).any(axis=1)) + 1
    for group in np.split(order, ends):
        if len(faces := _faces(geometry.triangles[group])):
            owner, surface, is_opaque = rows[group[0]].tolist()
            yield Collider(owner, surface, bool(is_opaque), [faces])


def _mover(
    level: AnimatedLevel, owner: int, poses: dict[int, Piece], surface: int, is_opaque: bool
) -> Collider:
    """Godot's physics cannot stretch a shape, so each scale or deformation is a new one."""
    matrices = np.array([piece.matrix for piece in poses.values()])
    rigid = matrices.copy()
    rigid[:, :3, :3] = rotation_of(matrices)
    stretches = np.swapaxes(rigid[:, :3, :3], 1, 2) @ matrices[:, :3, :3]
    places, indices = np.tile(rigid[0], (len(level.poses), 1, 1)), np.full(len(level.poses), ABSENT)
    places[list(poses)] = rigid
    shapes, known = list[Floats](), defaultdict[bytes, list[tuple[Floats, int]]](list)
    size = 0
    for (pose, piece), stretch in zip(poses.items(), stretches, strict=True):
        chosen = np.broadcast_to(piece.surfaces, len(piece.triangles)) == surface
        triangles = piece.triangles[chosen & (piece.opaque == is_opaque)]
        forms, slack = known[triangles.tobytes()], SAME_STRETCH * np.abs(stretch).max()
        index = next((i for other, i in forms if np.abs(other - stretch).max() <= slack), None)
        if index is None:
            faces = _faces(triangles @ stretch.T)
            index, size = len(shapes) if len(faces) else ABSENT, size + len(faces)
            shapes += [faces] if len(faces) else []
            forms.append((stretch, index))
        indices[pose] = index
        if size > MAX_MOVING_TRIANGLES:
            raise EncounterError(
                f"'{level.fixed.owner_names[owner]}' changes shape too often for collision, past"
                f" {MAX_MOVING_TRIANGLES:,} triangles: mark it Ignored in the Level panel"
            )
    samples = level.pose_of_sample
    return Collider(owner, surface, is_opaque, shapes, in_godot(places[samples]), indices[samples])


def _faces(triangles: Floats) -> Floats:
    """Those that have an area. All face up, as a navigation mesh needs of its floors."""
    corners = triangles.astype(np.float32).astype(float)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    # Godot's front faces wind clockwise.
    wound = np.where(unit(normals)[:, 2, None, None] >= -UPRIGHT, triangles[:, ::-1], triangles)
    return np.asarray(wound[normals.any(axis=1)] @ GLTF.basis.T)
