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

_skins: dict[int, defaultdict[Object, list[Object]]] = {}  # for one revision of the structure
_boxes: dict[int, dict[Object, tuple[Corner, Corner]]] = {}  # for one revision of edits
changes.forget_on_load(_skins.clear)
changes.forget_on_load(_boxes.clear)


def character_of(obj: Object) -> Object:
    """The rig that deforms and carries `obj`, or else `obj`. Moved alone, a skin would stretch."""
    rig = obj.find_armature() if obj.parent else None
    return rig if rig is not None and rig in lineage(obj) else obj


def rest_box(rig: Object) -> tuple[Corner, Corner]:
    """The lowest and highest corner of its meshes in the rest pose, in the rig's own space."""
    revision = changes.revisions.edits
    if revision not in _boxes:
        _boxes.clear()
    known = _boxes.setdefault(revision, {})
    if rig not in known:
        points = np.vstack([np.empty((0, 3)), *(_points(skin, rig) for skin in _skins_of(rig))])
        points = points if len(points) else np.zeros((1, 3))
        known[rig] = tuple(points.min(axis=0).tolist()), tuple(points.max(axis=0).tolist())
    return known[rig]


def _skins_of(rig: Object) -> list[Object]:
    revision = changes.revisions.structure
    if revision not in _skins:
        _skins.clear()
        found = _skins[revision] = defaultdict(list)
        for obj in bpy.data.objects:
            if obj.parent and obj.type == "MESH":
                found[character_of(obj)].append(obj)
    return _skins[revision][rig]


def _points(skin: Any, rig: Object) -> Points:
    points = column(skin.data.vertices, "co", 3).astype(np.float64)
    for obj in lineage(skin):
        if obj == rig:
            break
        points = transformed(np.array(obj.matrix_parent_inverse @ obj.matrix_basis), points)
    return points
