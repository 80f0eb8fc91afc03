"""The Stealth panel: the exposure map, each guard's coverage, the route and the plan."""

from typing import Any

from ..context import Context
from ..scene.objects import alive
from ..scene.settings import settings
from ..scene.units import Clock
from ..ui.panels import EncounterPanel, Layout, bake_row, event_list, fields, paragraph, readout
from .bakes import EXPOSURE, ROUTE, pointed_at
from .map_mesh import shown_suffix, the_map
from .route_objects import the_walker

GUARDS_LISTED = 40


def _area(square_metres: float) -> str:
    return f"{square_metres:,.{int(square_metres < 99.95)}f} m²"


class ENCOUNTER_PT_stealth(EncounterPanel):
    bl_label = "Stealth"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, context: Context, layout: Layout) -> None:
        scene, stored = context.scene, settings(context.scene)
        layout.prop(stored, "cell_size")
        layout.prop(stored, "exposure_start", text="Reach From")
        bake_row(context, layout, EXPOSURE, scene)
        if (obj := the_map(scene)) is None:
            return
        row = layout.row(align=True)
        row.prop(stored, "exposure_shown")
        eye = "HIDE_OFF" if stored.show_exposure else "HIDE_ON"
        row.prop(stored, "show_exposure", text="", icon=eye, emboss=False)
        layout.prop(stored, "exposure_stance")
        column, suffix = layout.column(align=True), shown_suffix(scene)
        readout(column, "Floor", _area(obj.get("area", 0)))
        readout(column, "Never Seen", _area(obj.get(f"area_never_seen{suffix}", 0)))
        readout(column, "Always Seen", _area(obj.get(f"area_always_seen{suffix}", 0)))
        readout(column, "Average", f"{obj.get(f'mean_exposure{suffix}', 0):.0%} of the time")


class ENCOUNTER_PT_coverage(EncounterPanel):
    bl_label = "Coverage"
    bl_parent_id = "ENCOUNTER_PT_stealth"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def is_shown(cls, context: Context) -> bool:
        return the_map(context.scene) is not None and len(settings(context.scene).coverage) > 0

    def fill(self, context: Context, layout: Layout) -> None:
        scene, suffix = context.scene, shown_suffix(context.scene)
        # Those that add least come first: they are the ones to move.
        entries = sorted(
            settings(scene).coverage, key=lambda one: getattr(one, f"area_alone{suffix}")
        )
        column = layout.column(align=True)
        _table_row(column, "Guard, m²", "Sees", "Alone").active = False
        for entry in entries[:GUARDS_LISTED]:
            guard = alive(entry.guard, scene)
            areas = (f"{getattr(entry, name + suffix):,.0f}" for name in ("area", "area_alone"))
            _table_row(column, "(deleted)" if guard is None else guard.name, *areas)
        if len(entries) > GUARDS_LISTED:
            column.label(text=f"and {len(entries) - GUARDS_LISTED} more")


def _table_row(layout: Layout, name: str, *values: str) -> Any:
    split = layout.split(factor=0.5)
    split.label(text=name)
    for value in values:
        cell = split.row()
        cell.alignment = "RIGHT"
        cell.label(text=value)
    return split


class ENCOUNTER_PT_route(EncounterPanel):
    bl_label = "Route"
    bl_parent_id = "ENCOUNTER_PT_stealth"

    def fill(self, context: Context, layout: Layout) -> None:
        scene, stored = context.scene, settings(context.scene)
        fields(layout, stored, "route_start", "route_goal")
        layout.prop(stored, "route_stance")
        layout.prop(stored, "walk_speed", text="Speed")
        button = bake_row(context, layout, ROUTE, scene)
        # What the fields show wins over whatever happens to be selected.
        for name in ("start", "goal"):
            if (end := pointed_at(scene, f"route_{name}")) is not None:
                setattr(button, name, end.name)
        if (walker := the_walker(scene)) is not None:
            self._result(layout, walker, Clock.of(scene))
            event_list(context, layout, ROUTE)

    def _result(self, layout: Layout, walker: Any, clock: Clock) -> None:
        def moment(name: str) -> str:
            frame = walker.get(name, clock.first)
            return f"Frame {frame}, {clock.seconds(frame):.1f} s"

        if seen := walker.get("frames_seen", 0):
            words = f"No unseen route. The least exposed is seen on {seen} frame{'s' * (seen > 1)}"
            paragraph(layout.box(), words, "HIDE_OFF")
        else:
            layout.label(text="Unseen all the way", icon="CHECKMARK")
        column = layout.column(align=True)
        readout(column, "Arrives", moment("arrival_frame"))
        if not seen:
            readout(column, "Start By", moment("latest_start_frame"))
        readout(column, "Length", f"{walker.get('length', 0):.1f} m")


class ENCOUNTER_PT_plan(EncounterPanel):
    bl_label = "Plan"
    bl_parent_id = "ENCOUNTER_PT_stealth"
    bl_options = {"HIDE_HEADER"}

    def fill(self, context: Context, layout: Layout) -> None:
        layout.operator("encounter.save_plan", text="Save Plan…", icon="FILE_IMAGE")


CLASSES = (ENCOUNTER_PT_stealth, ENCOUNTER_PT_coverage, ENCOUNTER_PT_route, ENCOUNTER_PT_plan)
