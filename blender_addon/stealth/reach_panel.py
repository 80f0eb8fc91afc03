"""The Reach panel."""

from ..context import Context
from ..scene.settings import settings
from ..ui.pages import PLAY, STEALTH
from ..ui.panels import (
    EncounterPanel,
    Layout,
    bake_row,
    readout,
)
from .bakes import REACH
from .reach import reach_areas
from .readouts import area_words


class ENCOUNTER_PT_reach(EncounterPanel):
    bl_label = "Reach"
    bl_options = {"DEFAULT_CLOSED"}
    pages = PLAY, STEALTH
    manual = "stealth#map-reach"

    def fill(self, context: Context, layout: Layout) -> None:
        scene, stored = context.scene, settings(context.scene)
        areas, row = reach_areas(scene), layout.row(align=True)
        row.prop(stored, "reach_start")
        if areas:
            eye = "HIDE_OFF" if stored.show_reach else "HIDE_ON"
            row.prop(stored, "show_reach", text="", icon=eye, emboss=False)
        bake_row(context, layout, REACH, scene)
        column = layout.column(align=True)
        for label, area in areas:
            readout(column, label, area_words(area))
