"""The Layout page."""

from ...core.layout.scales import SHOWN_TOTALS
from ..context import Context
from ..maps.meshes import map_of
from ..scene.settings import settings
from ..ui.pages import LAYOUT_PAGE
from ..ui.panels import LEADING, EncounterPanel, Layout, bake_row, fields, paragraph, readout
from .baking import LAYOUT, baked_totals
from .live import live_layout


class ENCOUNTER_PT_layout(EncounterPanel):
    bl_label = "Layout"
    bl_order = LEADING
    pages = (LAYOUT_PAGE,)
    manual = "layout"

    def fill(self, context: Context, layout: Layout) -> None:
        scene, stored, live = context.scene, settings(context.scene), live_layout(context)
        found = live.result if live else None
        for note in filter(None, [live.problem if live else None, *(found.notes if found else ())]):
            paragraph(layout.box(), note, "ERROR")
        fields(layout, stored, "spawns")
        fields(layout, stored, "sight_height", "cell_size")
        bake_row(context, layout, LAYOUT, scene)
        if (obj := map_of(scene, LAYOUT)) is None:
            return
        row = layout.row(align=True)
        row.prop(stored, "layout_shown")
        eye = "HIDE_OFF" if stored.show_layout else "HIDE_ON"
        row.prop(stored, "show_layout", text="", icon=eye, emboss=False)
        layout.operator("encounter.look_from_cell", icon="EYEDROPPER")

        totals, column = found.totals if found else baked_totals(obj), layout.column(align=True)
        roughly = "≈ " if live and live.is_draft else ""
        for name, label, form in SHOWN_TOTALS:
            if name in totals:
                readout(column, label, roughly + form.format(totals[name]))
