"""The built-in presets and the user's own, through Blender's preset menu."""

from pathlib import Path

import bpy
from bl_operators.presets import AddPresetBase
from bpy.types import Menu, Operator

from ..context import Context
from ..migrations.defaults import start_as_old_presets_did
from ..scene.objects import active
from ..scene.roles import role_of
from ..scene.units import convert_defaults

# Blender looks in this folder for presets/<SUBFOLDER>/*.py.
HOME = str(Path(__file__).parent)
SUBFOLDER = "encounter_kit/spiral"
# The paths of a volley. Its objects, frames, count and look belong to the shot.
IN_EVERY_PRESET = (
    *("radius", "turns", "phase", "ramp", "taper", "arc_height", "aim", "acceleration"),
    *("stagger", "arrival", "spread", "fan_out", "wander"),
    *("radius_variation", "turns_variation", "timing_variation", "seed"),
)
# A preset may leave these out.
OPTIONAL = (
    *("gravity", "avoid_level", "clearance"),
    *("hit_surface", "hit_spread", "misses", "miss_distance", "miss_time"),
)


class ENCOUNTER_MT_spiral_presets(Menu):
    bl_label = "Presets"
    preset_subdir = SUBFOLDER
    preset_operator = "script.execute_preset"

    def draw(self, context: Context) -> None:
        self.draw_preset(context)

    @staticmethod
    def reset_cb(context: Context, filepath: str) -> None:
        """A preset gives the same whichever was chosen before it."""
        if stored := role_of(active(context), "spiral"):
            for name in OPTIONAL:
                stored.property_unset(name)
            convert_defaults(stored, context.scene)
            start_as_old_presets_did(stored)

    @staticmethod
    def post_cb(context: Context, filepath: str) -> None:
        # Blender's operator is no undo step of its own.
        if not bpy.app.background:
            bpy.ops.ed.undo_push(message="Spiral Preset")


class ENCOUNTER_OT_spiral_preset_add(AddPresetBase, Operator):  # type: ignore[misc]
    """Save this volley's paths as a preset, or remove the chosen preset"""

    bl_idname = "encounter.spiral_preset_add"
    bl_label = "Add Spiral Preset"
    preset_menu = ENCOUNTER_MT_spiral_presets.__name__
    preset_subdir = SUBFOLDER
    preset_defines = ["spiral = bpy.context.object.encounter.spiral"]
    preset_values = [f"spiral.{name}" for name in (*IN_EVERY_PRESET, *OPTIONAL)]

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a spiral")
        return role_of(active(context), "spiral") is not None


def register() -> None:
    bpy.utils.register_preset_path(HOME)


def unregister() -> None:
    bpy.utils.unregister_preset_path(HOME)
