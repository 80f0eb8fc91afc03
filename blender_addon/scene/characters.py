"""A rigged character is one thing, its rig, whichever of its meshes the user picks."""

from collections import defaultdict
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.numerics.arrays import Points, transformed
from . import changes
from .meshes import column
from .objects import lineage

Corner = tuple[float, ...]

# Each holds one revision, and in it the rigs by session_uid.
_skins = changes.Memory[tuple[int, int], defaultdict[int, list[Object]]]()
_boxes = changes.Memory[int, dict[int, tuple[Corner, Corner]]]()


def character_of(obj: Object) -> Object:
    """The rig that deforms and carries `obj`, or else `obj`. Moved alone, a skin would stretch."""
    rig = obj.find_armature() if obj.parent else None
    return rig if rig is not None and rig in lineage(obj) else obj


def rest_box(rig: Object) -> tuple[Corner, Corner]:
    """The lowest and highest corner of its meshes in the rest pose, in the rig's own space."""
    known = _boxes.only(changes.revisions.edits, dict)
    if rig.session_uid not in known:
        points = np.vstack([np.empty((0, 3)), *(_points(skin, rig) for skin in _skins_of(rig))])
        points = points if len(points) else np.zeros((1, 3))
        low, high = points.min(axis=0).tolist(), points.max(axis=0).tolist()
        known[rig.session_uid] = tuple(low), tuple(high)
    return known[rig.session_uid]


def _skins_of(rig: Object) -> list[Object]:
    # A script may have removed one, which Blender has not reported yet.
    revision = changes.revisions.structure, len(bpy.data.objects)
    return _skins.only(revision, _skins_by_rig)[rig.session_uid]


def _skins_by_rig() -> defaultdict[int, list[Object]]:
    found = defaultdict(list)
    for obj in bpy.data.objects:
        if obj.parent and obj.type == "MESH":
            found[character_of(obj).session_uid].append(obj)
    return found


def _points(skin: Any, rig: Object) -> Points:
    points: Points = column(skin.data.vertices, "co", 3).astype(np.float64)
    for obj in lineage(skin):
        if obj == rig:
            break
        points = transformed(np.array(obj.matrix_parent_inverse @ obj.matrix_basis), points)
    return points
