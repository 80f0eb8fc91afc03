"""The Check panel."""

from typing import Any

from bpy.types import UIList

from ..baking.bakes import has_bake
from ..context import Context
from ..scene.settings import settings
from ..ui.pages import MISSION
from ..ui.panels import LEADING, EncounterPanel, Layout, bake_row, paragraph
from ..ui.translation import OwnLayout
from .checking import CHECK
from .marks import title_of
from .settings import KINDS

ICONS = {kind: icon for kind, _, _, icon, _ in KINDS}


class ENCOUNTER_UL_findings(UIList):
    def draw_item(
        self, context: Context, layout: Any, data: Any, item: Any, icon: int, owner: Any, name: str
    ) -> None:
        OwnLayout(layout).label(text=title_of(item), icon=ICONS[item.kind])


class ENCOUNTER_PT_check(EncounterPanel):
    bl_label = "Check"
    bl_order = LEADING
    pages = (MISSION,)
    manual = "mission#check-level"

    def fill(self, context: Context, layout: Layout) -> None:
        scene, stored = context.scene, settings(context.scene)
        bake_row(context, layout, CHECK, scene, icon="VIEWZOOM")
        if stored.standing:
            paragraph(layout, stored.standing)
        if count := len(stored.findings):
            layout.template_list(
                "ENCOUNTER_UL_findings", "", stored, "findings", stored, "finding_index",
                rows=min(count, 3), maxrows=4,
            )  # fmt: skip
            if 0 <= stored.finding_index < count:
                paragraph(layout.box(), stored.findings[stored.finding_index].message)
            else:
                paragraph(layout, "Click a finding to see it")
        elif has_bake(scene, CHECK):
            layout.label(text="No findings", icon="CHECKMARK")
