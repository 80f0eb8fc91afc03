"""The probe's panels."""

import math
from typing import Any

from bpy.types import Object

from ...core.engines.literals import number_text
from ...core.numerics.arrays import Vec3, length
from ..context import Context
from ..scene.roles import role_of
from ..scene.settings import settings
from ..ui.panels import Layout, RolePanel, RoleSection, bake_row, fields, paragraph, readout
from .mesh import PROBE_MESH
from .reading import live_reading


class ENCOUNTER_PT_probe(RolePanel):
    bl_label = "Probe"
    role, icon = "probe", "EMPTY_ARROWS"
    manual = "probe"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        fields(layout, stored, "use_facing", "on_ground", "normalize")
        column = layout.column(align=True)
        if stored.use_facing:
            column.prop(role_of(obj, "sector") or stored, "forward_axis")
        else:
            column.prop(stored, "a")
        column.prop(stored, "b")
        reading = live_reading(context, obj)
        probe = reading.probe
        box = layout.box()
        paragraph(box, reading.verdict)
        column = box.column(align=True)
        if probe.has_angle:
            readout(column, "Angle", f"{math.degrees(probe.angle):.2f}°")
            readout(column, "Signed", f"{math.degrees(probe.signed_angle):+.2f}°")
        readout(column, "a · b", reading.area_text(probe.dot))
        readout(column, "|a × b|", reading.area_text(probe.area))
        lengths = {"|a|": probe.a, "|b|": probe.b, "|b − a|": probe.gap}
        for label in ["|b|"] if reading.is_facing else lengths:
            readout(column, label, reading.length_text(float(length(lengths[label]))))
        column = layout.column(align=True, heading="Mesh")
        column.prop(stored, "use_mesh_animation")
        column.prop(stored, "use_mesh_labels")
        bake_row(context, layout, PROBE_MESH, obj, "MESH_DATA")


class ProbeSection(RoleSection):
    bl_parent_id = "ENCOUNTER_PT_probe"
    role = "probe"


class ENCOUNTER_PT_probe_show(ProbeSection):
    bl_label = "Show"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        fields(layout, stored, "show_labels", "show_projection", "show_mirror", "show_distance")


class ENCOUNTER_PT_probe_engine(ProbeSection):
    bl_label = "In the Engine"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        layout.prop(settings(context.scene), "engine")
        reading = live_reading(context, obj)
        there = reading.probe.in_engine(reading.engine, as_directions=reading.is_normalised)
        decimals = 1 if reading.engine.is_unreal and not reading.is_normalised else 3
        column = layout.box().column(align=True)
        for label, vector in (("a", there.a), ("b", there.b), ("a × b", there.cross)):
            _vector_row(
                column, label, vector, 3 if label == "a" and reading.is_facing else decimals
            )
        readout(column, "a · b", number_text(there.dot, decimals))
        if there.has_angle:
            readout(column, "Signed", f"{math.degrees(there.signed_angle):+.2f}°")
        if reading.engine.is_left_handed:
            paragraph(layout, "Left-handed: its a × b points the other way in the scene.", "INFO")
            layout.prop(stored, "show_engine_cross", text="Draw It")


def _vector_row(layout: Layout, label: str, vector: Vec3, decimals: int) -> None:
    for axis, value in zip("XYZ", vector, strict=True):
        readout(layout, f"{label}  {axis}" if axis == "X" else axis, number_text(value, decimals))
    layout.separator()
