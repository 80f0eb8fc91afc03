"""The active rig's Gait panel."""

from typing import Any

from bpy.types import Object

from ...context import Context
from ...reading.roles import acts
from ...ui.panels import Layout, RolePanel, fields, paragraph, problems_shown
from .planning import CLIPS, sources_of


class ENCOUNTER_PT_gait(RolePanel):
    bl_label = "Gait"
    role, icon = "gait", "POSE_HLT"
    manual = "play#gait"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        fields(layout, stored, *CLIPS)
        fields(layout, stored, "walk_speed", "run_speed")
        layout.prop(stored, "use_foot_lock")
        with problems_shown(layout):
            sources_of(obj)
        if not acts(obj):
            paragraph(layout.box(), "To make it walk, click Add Patrol or Add Chaser", "INFO")
