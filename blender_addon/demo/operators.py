"""Add Demo."""

import bpy

from ..context import Context
from ..ui.operators import EncounterOperator


class ENCOUNTER_OT_add_demo(EncounterOperator):
    """Build a small level with every feature in use, in a new scene"""

    bl_idname = "encounter.add_demo"
    bl_label = "Add Demo"

    def run(self, context: Context) -> None:
        context.window.scene = bpy.data.scenes.new("Encounter Demo")
