"""The Sight panel."""

from typing import Any

from bpy.types import Object

from ..context import Context
from ..scene.bakes import has_bake
from ..scene.events import events_of
from ..scene.guards import target_of
from ..scene.objects import alive
from ..scene.roles import role_of, roster, subject
from ..ui.panels import (
    EncounterPanel,
    Layout,
    bake_row,
    event_list,
    paragraph,
    problems_shown,
    readout,
    role_header,
)
from . import wording
from .sightings import SIGHTINGS
from .watching import verdict, watch


class ENCOUNTER_PT_sight(EncounterPanel):
    bl_label = "Sight"

    def fill(self, context: Context, layout: Layout) -> None:
        scene, guard = context.scene, subject(context, "sector")
        if guard is None:
            layout.operator("encounter.add_sector", icon="HIDE_OFF")
        else:
            sector = role_of(guard, "sector")
            role_header(layout, guard, "sector", "HIDE_OFF")
            layout.row().prop(sector, "shape", expand=True)
            column = layout.column(align=True)
            column.prop(sector, "radius")
            column.prop(sector, "angle")
            layout.prop(sector, "target")
            with problems_shown(layout):
                _verdict_box(context, layout, guard, sector)
        if roster(scene, "sector") or has_bake(scene, SIGHTINGS):
            bake_row(context, layout, SIGHTINGS, scene)
            event_list(context, layout, SIGHTINGS)
            if has_bake(scene, SIGHTINGS) and not events_of(scene, SIGHTINGS.name):
                layout.label(text="No one is ever seen", icon="CHECKMARK")


def _verdict_box(context: Context, layout: Layout, guard: Object, sector: Any) -> None:
    scene, gaze = context.scene, watch(context, guard).gaze
    if sector.target is not None and alive(sector.target, scene) is None:
        paragraph(layout.box(), f"'{sector.target.name}' was deleted: choose another", "ERROR")
    if gaze.radius[0] <= gaze.inner_radius[0]:
        paragraph(layout.box(), "The sector is empty: raise its radius", "ERROR")
    target, judged = target_of(guard, scene), verdict(context, guard)
    if target is None or judged is None:
        paragraph(layout.box(), "Choose a Target, or a Player for all guards", "INFO")
        return
    column = layout.box().column(align=True)
    headline = column.column()
    headline.alert = judged.seen
    text = f"Sees {target.name}" if judged.seen else wording.reason(judged)
    paragraph(headline, text, "HIDE_OFF" if judged.seen else "HIDE_ON")
    column.separator()
    readout(column, "Distance", wording.distance(judged))
    readout(column, "Bearing", wording.bearing(judged))
    if gaze.cone[0]:
        readout(column, "Off Axis", wording.off_axis(judged))
    elif gaze.limited_vertically[0]:
        readout(column, "Height", wording.elevation(judged))


class ENCOUNTER_PT_sight_eye(EncounterPanel):
    bl_label = "Eye and Limits"
    bl_parent_id = "ENCOUNTER_PT_sight"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def is_shown(cls, context: Context) -> bool:
        return subject(context, "sector") is not None

    def fill(self, context: Context, layout: Layout) -> None:
        guard: Any = subject(context, "sector")
        sector = role_of(guard, "sector")
        if guard.type == "ARMATURE":
            layout.prop_search(sector, "bone", guard.data, "bones")
        elif sector.bone:
            layout.prop(sector, "bone")
        layout.prop(sector, "eye_height", text="Eye")
        layout.prop(sector, "forward_axis")
        column = layout.column(align=True)
        column.prop(sector, "inner_radius", text="Inner")
        vertical = column.row(align=True)
        vertical.active = sector.shape == "FAN"
        vertical.prop(sector, "vertical_angle", text="Vertical")
        layout.prop(sector, "use_occlusion")
        layout.operator_menu_enum("encounter.sector_to_mesh", "form", icon="MESH_DATA")
