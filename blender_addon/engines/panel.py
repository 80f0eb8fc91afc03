"""The active object as the engine's inspector would show it."""

from ...core.engines.axes import Engine
from ...core.engines.literals import number_text
from ..context import Context
from ..scene.engine import engine_of
from ..scene.objects import active
from ..scene.settings import settings
from ..ui.pages import ENGINE
from ..ui.panels import LEADING, EncounterPanel, Layout, problems_shown, readout
from .poses import Value, live_values

DECIMALS = 3


class ENCOUNTER_PT_engine(EncounterPanel):
    bl_label = "Engine"
    bl_order = LEADING
    pages = (ENGINE,)
    manual = "engine"

    def fill(self, context: Context, layout: Layout) -> None:
        stored = settings(context.scene)
        layout.prop(stored, "engine")
        if stored.engine == "UNREAL3":
            layout.prop(stored, "unreal3_unit_cm")
        if stored.engine == "UNITY":
            layout.prop(stored, "unity_notation")
        layout.prop(stored, "engine_tripod")
        row = layout.row()
        row.scale_y = 1.25
        row.operator("encounter.export", text="Export…", icon="EXPORT")
        if (obj := active(context)) is None:
            layout.label(text="Select an object to inspect", icon="INFO")
            return
        layout.label(text=obj.name, icon="OBJECT_DATA", translate=False)
        with problems_shown(layout):
            for name, value in live_values(context, obj).items():
                _value_box(layout, engine_of(context.scene), name, value)


def _value_box(layout: Layout, engine: Engine, name: str, value: Value) -> None:
    column = layout.box().column(align=True)
    header = column.row(align=True)
    header.label(text=name.title())
    header.operator("encounter.copy_engine_value", text="", icon="COPYDOWN").value = name
    if name in ("POSITION", "ROTATION"):
        header.operator("encounter.paste_engine_value", text="", icon="PASTEDOWN").value = name
    rows = list(zip("XYZ", value.numbers, strict=True))
    suffix = ""
    if name == "ROTATION":
        suffix = "" if engine.has_whole_angles else "°"
        if engine.is_unreal:
            rows = list(zip(("Pitch", "Yaw", "Roll"), value.numbers, strict=True))
        if engine.name == "UNREAL":  # its Details panel lists them by axis
            rows = [rows[2], rows[0], rows[1]]
    numbers = column.column(align=True)
    numbers.scale_y = 0.8
    for label, number in rows:
        readout(numbers, label, number_text(number, DECIMALS) + suffix)
