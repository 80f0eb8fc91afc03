"""Send to Godot, and where it sends to."""

from ..context import Context
from ..scene.settings import settings
from ..ui.pages import ENGINE
from ..ui.panels import LEADING, EncounterPanel, Layout, paragraph
from .godot_operator import usual_name


class ENCOUNTER_PT_godot(EncounterPanel):
    bl_label = "Godot"
    bl_order = LEADING
    pages = (ENGINE,)
    manual = "job-godot"

    def fill(self, context: Context, layout: Layout) -> None:
        stored = settings(context.scene)
        row = layout.row()
        row.scale_y = 1.25
        row.operator("encounter.send_to_godot", icon="PLAY")
        if stored.godot_project:  # the first send asks for both
            column = layout.column(align=True)
            column.prop(stored, "godot_project")
            column.prop(stored, "godot_name", placeholder=usual_name(context.scene))
        else:
            paragraph(layout, "Create a project in Godot first. This asks for its folder", "INFO")
