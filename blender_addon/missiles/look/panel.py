"""The Spiral panel's sections for how a volley looks."""

from typing import Any

from bpy.types import Object

from ...context import Context
from ...ui.panels import Layout, fields
from ..panel import SpiralSection

IMPACT_FIELDS = {
    "NONE": (),
    "BLAST": ("impact_size",),
    "OBJECT": ("impact_object",),
    "COLLECTION": ("impact_collection",),
}


class ENCOUNTER_PT_spiral_model(SpiralSection):
    bl_label = "Model"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        fields(layout, stored, "projectile", *["size"] * (stored.projectile is None))
        fields(layout, stored, "flyer", *["look_at"] * (stored.flyer is not None))
        if stored.projectile or stored.flyer:
            fields(layout, stored, "forward_axis")
        fields(layout, stored, "roll", *["spin"] * (stored.roll == "SPIN"))


class ENCOUNTER_PT_spiral_trails(SpiralSection):
    bl_label = "Trails"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        layout.prop(stored, "use_trails")
        body = layout.column()
        body.active = stored.use_trails
        body.row().prop(stored, "trail_style", expand=True)
        extent = "trail_life" if stored.trail_style == "SMOKE" else "trail_length"
        fields(body, stored, extent, "trail_width")
        body.prop(stored, "trail_color")
        body.prop(stored, "trail_material")
        if stored.trail_style == "SMOKE":
            body.prop(stored, "use_light_smoke")


class ENCOUNTER_PT_spiral_impacts(SpiralSection):
    bl_label = "Impacts"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        layout.prop(stored, "impact")
        fields(layout, stored, *IMPACT_FIELDS[stored.impact])


CLASSES = (ENCOUNTER_PT_spiral_model, ENCOUNTER_PT_spiral_trails, ENCOUNTER_PT_spiral_impacts)
