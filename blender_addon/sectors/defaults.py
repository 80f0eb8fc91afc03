"""Where the eye of a new guard goes, and which way it looks."""

from typing import Any

import numpy as np
from bpy.types import Object

from ..context import Context
from ..scene.guards import AXES
from ..scene.motion import world_bounds, world_position
from ..scene.units import metres_per_unit

EYE_SHARE = 0.9  # of the way up a model
EMPTY_EYE_HEIGHT = 1.6  # metres
MODEL_FRONT = "TRACK_NEGATIVE_Y"
LENS_TYPES = {"CAMERA", "LIGHT"}


def fit_to_object(context: Context, guard: Object, sector: Any) -> None:
    sector.eye_height = _eye_height(context, guard)
    if guard.type in LENS_TYPES:
        sector.forward_axis = "TRACK_NEGATIVE_Z"


def follow_bone(sector: Any, context: Context) -> None:
    """Moves an eye that is still at its default onto the chosen bone, and back off it."""
    guard = sector.id_data
    if guard.type != "ARMATURE":
        return
    usual_height, bone = _eye_height(context, guard), guard.data.bones.get(sector.bone)
    if bone is not None and np.isclose(sector.eye_height, usual_height):
        front = AXES[sector.forward_axis] @ np.array(bone.matrix_local)[:3, :3]
        sector.eye_height = 0.0
        sector.forward_axis = max(AXES, key=lambda name: AXES[name] @ front)
    elif not sector.bone and sector.eye_height == 0:
        sector.eye_height, sector.forward_axis = usual_height, MODEL_FRONT


def _eye_height(context: Context, guard: Object) -> float:
    """In Blender units. A rig is as tall as the meshes on it."""
    if guard.type in LENS_TYPES:
        return 0.0
    depsgraph, scale = context.evaluated_depsgraph_get(), metres_per_unit(context.scene)
    parts = guard.children if guard.type == "ARMATURE" else [guard]
    boxes = [box for part in parts if (box := world_bounds(part, depsgraph)) is not None]
    if not boxes:
        return EMPTY_EYE_HEIGHT / scale
    heights = np.array(boxes)[..., 2] - world_position(guard, depsgraph)[2]
    return float(heights.min() + EYE_SHARE * np.ptp(heights)) / scale
