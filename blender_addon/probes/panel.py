"""The probe's panels."""

import math
from typing import Any

from ...core.arrays import Vec3, length
from ...core.engines.literals import number_text
from ..context import Context
from ..scene.roles import subject
from ..scene.settings import settings
from ..ui.panels import EncounterPanel, Layout, bake_row, paragraph, readout, role_header
from .mesh import PROBE_MESH
from .reading import live_reading


class ENCOUNTER_PT_probe(EncounterPanel):
    bl_label = "Probe"

    def fill(self, context: Context, layout: Layout) -> None:
        obj = subject(context, "probe")
        if obj is None:
            layout.operator("encounter.add_probe", icon="EMPTY_ARROWS")
            return
        role_header(layout, obj, "probe", "EMPTY_ARROWS")
        column = layout.column(align=True)
        for name in ("a", "b", "normalize"):
            column.prop(settings(obj).probe, name)
        reading = live_reading(context, obj)
        probe = reading.probe
        box = layout.box()
        paragraph(box, probe.verdict)
        column = box.column(align=True)
        if probe.has_angle:
            readout(column, "Angle", f"{math.degrees(probe.angle):.2f}°")
            readout(column, "Signed", f"{math.degrees(probe.signed_angle):+.2f}°")
        readout(column, "a · b", reading.area_text(probe.dot))
        readout(column, "|a × b|", reading.area_text(probe.area))
        for label, vector in (("|a|", probe.a), ("|b|", probe.b), ("|b − a|", probe.gap)):
            readout(column, label, reading.length_text(float(length(vector))))
        bake_row(context, layout, PROBE_MESH, obj, "MESH_DATA")


class _ProbeSubPanel(EncounterPanel):
    bl_parent_id = "ENCOUNTER_PT_probe"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def is_shown(cls, context: Context) -> bool:
        return subject(context, "probe") is not None


class ENCOUNTER_PT_probe_show(_ProbeSubPanel):
    bl_label = "Show"

    def fill(self, context: Context, layout: Layout) -> None:
        obj: Any = subject(context, "probe")
        column = layout.column(align=True)
        for name in ("show_labels", "show_projection", "show_mirror", "show_distance"):
            column.prop(settings(obj).probe, name)


class ENCOUNTER_PT_probe_engine(_ProbeSubPanel):
    bl_label = "In the Engine"

    def fill(self, context: Context, layout: Layout) -> None:
        obj: Any = subject(context, "probe")
        layout.prop(settings(context.scene), "engine")
        reading = live_reading(context, obj)
        there = reading.probe.in_engine(reading.engine, as_directions=reading.is_normalised)
        decimals = 1 if reading.engine.is_unreal and not reading.is_normalised else 3
        column = layout.box().column(align=True)
        for label, vector in (("a", there.a), ("b", there.b), ("a × b", there.cross)):
            _vector_row(column, label, vector, decimals)
        readout(column, "a · b", number_text(there.dot, decimals))
        if there.has_angle:
            readout(column, "Signed", f"{math.degrees(there.signed_angle):+.2f}°")
        if reading.engine.is_left_handed:
            paragraph(layout, "Left-handed: its a × b points the other way in the scene.", "INFO")
            layout.prop(settings(obj).probe, "show_engine_cross", text="Draw It")


def _vector_row(layout: Layout, label: str, vector: Vec3, decimals: int) -> None:
    for axis, value in zip("XYZ", vector, strict=True):
        readout(layout, f"{label}  {axis}" if axis == "X" else axis, number_text(value, decimals))
    layout.separator()
