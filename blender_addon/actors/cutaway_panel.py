"""The Cutaway panel."""

from typing import Any

from ..context import Context
from ..scene.roles import the_player
from ..scene.settings import settings
from ..scene.units import metres
from ..ui.pages import LAYOUT_PAGE, MISSION, PLAY, STEALTH
from ..ui.panels import EncounterPanel, Layout, paragraph, readout
from ..ui.translation import layout_of
from ..viewport.clipping import CLIPPED_SHADINGS, has_own_region
from .storeys import chosen_storey


class ENCOUNTER_PT_cutaway(EncounterPanel):
    bl_label = "Cutaway"
    bl_options = {"DEFAULT_CLOSED"}
    pages = MISSION, PLAY, LAYOUT_PAGE, STEALTH
    manual = "level#cutaway"

    def draw_header(self, context: Context) -> None:
        layout = layout_of(self)
        layout.prop(settings(context.scene), "use_cutaway", text="")

    def fill(self, context: Context, layout: Layout) -> None:
        stored, player = settings(context.scene), the_player(context.scene)
        layout.prop(stored, "storey" if stored.cutaway_at_plane else "cutaway_storey")
        if stored.is_property_set("cutaway_at_plane"):
            layout.prop(stored, "cutaway_at_plane")
        if not stored.use_cutaway:
            return
        if stored.cutaway_at_plane:
            readout(layout, "Above", f"{metres(stored, 'drawing_height', context.scene):z.1f} m")
        elif player is not None and not stored.cutaway_storey:
            readout(layout, "Above", player.name)
        elif (storey := chosen_storey(context)) is not None:
            readout(
                layout, "Above", f"{storey.number} of {storey.count}, at {storey.height:z.1f} m"
            )
        else:
            readout(layout, "Above", "No floor found yet")
        space: Any = context.space_data
        if has_own_region(space.region_3d):
            advice = "This viewport has a clipping region of its own: clear it under View Regions"
            paragraph(layout.box(), advice, "ERROR")
        elif space.shading.type not in CLIPPED_SHADINGS:
            paragraph(layout.box(), "Blender clips only in Solid and Wireframe shading", "ERROR")
