"""Copy and Paste, in the engine's own notation."""

from typing import Any, ClassVar

import numpy as np
from bpy.props import EnumProperty, StringProperty
from mathutils import Quaternion

from ...core.engines.literals import COARSE_DECIMALS, VECTOR_DECIMALS, inspector_literal
from ...core.engines.parsing import read_position, read_rotation
from ...core.numerics.arrays import Floats, length
from ...core.numerics.rotations import rotation_of
from ..animation.keys import motion_keys
from ..context import Context
from ..reading.hidden import evaluated_even_if_hidden
from ..reading.motion import parent_space, world_matrix
from ..scene.engine import engine_of
from ..scene.objects import active, require_editable
from ..scene.settings import settings
from ..ui.operators import EncounterOperator
from .poses import inspect, read_in_engine

VALUES = [
    ("POSITION", "Position", "Where it is in the world"),
    ("ROTATION", "Rotation", "How its own axes are turned in the world"),
    ("SCALE", "Scale", "Its scale in the world"),
    ("FACING", "Facing", "The unit vector that its front, or its sector, points along"),
]
# Further off than this share, something other than float32 kept the object from its place.
MISSED = 1e-3


class _ActiveObjectOperator(EncounterOperator):
    @classmethod
    def refusal(cls, context: Context) -> str | None:
        return None if active(context) else "Select an object"


class ENCOUNTER_OT_copy_engine_value(_ActiveObjectOperator):
    """Copy this value of the active object, as the engine writes it"""

    bl_idname = "encounter.copy_engine_value"
    bl_label = "Copy for Engine"
    bl_options = set()
    writes_data = False
    last_rotation: ClassVar[str] = ""

    value: EnumProperty(name="Value", description="What to copy", items=VALUES)

    def run(self, context: Context) -> str:
        obj: Any = active(context)
        value, stored = inspect(read_in_engine(context, obj))[self.value], settings(context.scene)
        literal = value.literal
        if (stored.engine, stored.unity_notation) == ("UNITY", "INSPECTOR"):
            decimals = COARSE_DECIMALS if self.value == "ROTATION" else VECTOR_DECIMALS
            literal = inspector_literal(value.numbers, decimals)
        context.window_manager.clipboard = literal
        type(self).last_rotation = literal if self.value == "ROTATION" else ""
        return f"Copied {literal}"


class ENCOUNTER_OT_paste_engine_value(_ActiveObjectOperator):
    """Give the active object the value that was copied in the engine"""

    bl_idname = "encounter.paste_engine_value"
    bl_label = "Paste from Engine"

    value: EnumProperty(name="Value", description="What to set", items=VALUES[:2])
    text: StringProperty(
        name="Text", description="What to read; the clipboard if empty", options={"SKIP_SAVE"}
    )

    def run(self, context: Context) -> None:
        obj: Any = active(context)
        require_editable(obj)
        with evaluated_even_if_hidden(context.scene, [obj]):
            self._paste(context, obj)

    def _paste(self, context: Context, obj: Any) -> None:
        text, engine = self.text or context.window_manager.clipboard, engine_of(context.scene)
        depsgraph = context.evaluated_depsgraph_get()
        wanted = world_matrix(obj, depsgraph)
        if self.value == "POSITION":
            wanted[:3, 3] = read_position(text, engine)
        else:
            if text and text == ENCOUNTER_OT_copy_engine_value.last_rotation:
                text = f"degrees = {text}"  # small ones could be Godot's radians
            wanted[:3, :3] = read_rotation(text, engine) @ rotation_of(wanted).T @ wanted[:3, :3]
        keys = motion_keys(obj, np.zeros(1), wanted[None], parent_space(obj, depsgraph))
        location, quaternion = (channel.values[0] for channel in keys)
        if self.value == "POSITION":
            obj.location, path = location.tolist(), "location"
        else:
            path = _set_rotation(obj, quaternion)
        if context.scene.tool_settings.use_keyframe_insert_auto:
            obj.keyframe_insert(path)
        reached = world_matrix(obj, context.evaluated_depsgraph_get())
        if (length((reached - wanted).T) > MISSED * length(wanted.T)).any():
            self.warn(f"A constraint, a driver or its parent's scale holds '{obj.name}' elsewhere")


def _set_rotation(obj: Any, quaternion: Floats) -> str:
    """Writes what `motion_keys` gave in the object's own rotation mode, and names the property."""
    rotation = Quaternion(quaternion.tolist())
    if obj.rotation_mode == "QUATERNION":
        obj.rotation_quaternion = rotation
        return "rotation_quaternion"
    rotation = obj.delta_rotation_quaternion.normalized() @ rotation
    if obj.rotation_mode == "AXIS_ANGLE":
        axis, angle = rotation.to_axis_angle()
        obj.rotation_axis_angle = (angle, axis.x, axis.y, axis.z)
        return "rotation_axis_angle"
    rotation = obj.delta_rotation_euler.to_quaternion().inverted() @ rotation
    obj.rotation_euler = rotation.to_euler(obj.rotation_mode, obj.rotation_euler)
    return "rotation_euler"
