"""The active guard's Sector panel, and the Sightings panel for all guards."""

from typing import Any

from bpy.types import Object

from ..baking.bakes import has_bake
from ..baking.events import events_of
from ..context import Context
from ..reading.guards import target_of
from ..reading.roles import read_senses
from ..scene.objects import alive
from ..scene.roles import roster
from ..ui.pages import PLAY, STEALTH
from ..ui.panels import (
    EncounterPanel,
    Layout,
    RolePanel,
    RoleSection,
    bake_row,
    event_list,
    fields,
    paragraph,
    problems_shown,
    readout,
)
from . import wording
from .sector_bake import SECTOR_MESH
from .sightings import SIGHTINGS
from .watching import verdict, watch


class ENCOUNTER_PT_sector(RolePanel):
    bl_label = "Sector"
    role, icon = "sector", "HIDE_OFF"
    manual = "play#sector"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        layout.operator_menu_enum("encounter.guard_preset", "preset", text="Preset", icon="PRESET")
        layout.row().prop(stored, "shape", expand=True)
        fields(layout, stored, "radius", "angle")
        layout.prop(stored, "target")
        with problems_shown(layout):
            _verdict_box(context, layout, obj, stored)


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
    text = f"Sees {target.name}" if judged.seen else f"Unseen. {wording.reason(judged)}"
    paragraph(headline, text, "HIDE_OFF" if judged.seen else "HIDE_ON")
    if judged.seen and sector.notice_time:
        readout(column, "Spots After", wording.time_to_spot(judged, sector.notice_time))
    readout(column, "Distance", wording.distance(judged))
    readout(column, "Bearing", wording.bearing(judged))
    if gaze.cone[0]:
        readout(column, "Off Axis", wording.off_axis(judged))
    elif gaze.limited_vertically[0]:
        readout(column, "Height", wording.elevation(judged))


class ENCOUNTER_PT_sector_suspicion(RoleSection):
    bl_label = "Suspicion"
    bl_parent_id = "ENCOUNTER_PT_sector"
    role = "sector"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        forgetting = fields(layout, stored, "notice_time").row(align=True)
        forgetting.active = read_senses(obj, context.scene).has_meter
        forgetting.prop(stored, "forget_time")
        fields(layout, stored, "hearing_radius", "alarm_radius")
        layout.prop(stored, "off_switch")


class ENCOUNTER_PT_sector_eye(RoleSection):
    bl_label = "Eye and Limits"
    bl_parent_id = "ENCOUNTER_PT_sector"
    role = "sector"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        if obj.type == "ARMATURE":
            layout.prop_search(stored, "bone", obj.data, "bones")
        elif stored.bone:
            layout.prop(stored, "bone")
        layout.prop(stored, "eye_height")
        layout.prop(stored, "forward_axis")
        vertical = fields(layout, stored, "inner_radius").row(align=True)
        vertical.active = stored.shape == "FAN"
        vertical.prop(stored, "vertical_angle")
        layout.prop(stored, "use_occlusion")


class ENCOUNTER_PT_sector_mesh(RoleSection):
    bl_label = "Mesh"
    bl_parent_id = "ENCOUNTER_PT_sector"
    role = "sector"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        bake_row(context, layout, SECTOR_MESH, obj, "MESH_DATA")
        row = layout.row(align=True)
        for form, text in (("STILL", "This Frame"), ("VOLUME", "Trigger Volume")):
            row.operator(SECTOR_MESH.operator, text=text).form = form


class ENCOUNTER_PT_sightings(EncounterPanel):
    bl_label = "Sightings"
    bl_options = {"DEFAULT_CLOSED"}
    pages = PLAY, STEALTH
    manual = "play#sightings"

    @classmethod
    def is_shown(cls, context: Context) -> bool:
        return bool(roster(context.scene, "sector")) or has_bake(context.scene, SIGHTINGS)

    def fill(self, context: Context, layout: Layout) -> None:
        scene = context.scene
        bake_row(context, layout, SIGHTINGS, scene)
        event_list(context, layout, SIGHTINGS)
        if has_bake(scene, SIGHTINGS) and not events_of(scene, SIGHTINGS.name):
            layout.label(text="No one is ever seen", icon="CHECKMARK")


CLASSES = (
    ENCOUNTER_PT_sector,
    ENCOUNTER_PT_sector_suspicion,
    ENCOUNTER_PT_sector_eye,
    ENCOUNTER_PT_sector_mesh,
    ENCOUNTER_PT_sightings,
)
