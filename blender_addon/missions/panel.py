"""The Mission panel, and those of a door, a key and a switch."""

from typing import Any

from bpy.types import Object, Scene

from ..context import Context
from ..reading.missions import doors_of, item_needed, lost_item, off_switch_of
from ..reading.presence import present_by_name
from ..reading.scenario import goal_of
from ..scene.settings import settings
from ..ui.pages import MISSION
from ..ui.panels import LEADING, EncounterPanel, Layout, RolePanel, listed, paragraph, readout

NAMES_SHOWN = 3


class ENCOUNTER_PT_mission(EncounterPanel):
    bl_label = "Mission"
    bl_order = LEADING
    pages = (MISSION,)
    manual = "mission#winning-and-losing"

    def fill(self, context: Context, layout: Layout) -> None:
        row, stored = layout.row(), settings(context.scene)
        row.scale_y = 1.25
        row.operator("encounter.playtest", icon="PLAY")
        layout.prop(stored, "lose_on")
        if goal_of(context.scene) is None:
            paragraph(layout.box(), "To win or lose, choose a Goal under Route", "INFO")


class ENCOUNTER_PT_door(RolePanel):
    bl_label = "Door"
    role, icon = "door", "MOD_BUILD"
    manual = "mission#doors"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        layout.prop(stored, "needs")
        layout.prop(stored, "slide")
        if lost := lost_item(obj, context.scene):
            box = layout.box()
            paragraph(box, f"'{lost}' is deleted or disabled, so the door stays locked", "ERROR")
            box.operator("encounter.unlock_door", icon="UNLOCKED")


def _uses(layout: Layout, item: Object, scene: Scene, advice: str) -> None:
    doors = [door.name for door in doors_of(scene) if item_needed(door, scene) == item]
    guards = [o.name for o in present_by_name(scene, "sector") if off_switch_of(o, scene) == item]
    for label, names in (("Opens", doors), ("Turns Off", guards)):
        if names:
            readout(layout, label, listed(names, NAMES_SHOWN))
    if not (doors or guards):
        paragraph(layout.box(), advice, "INFO")


class ENCOUNTER_PT_key(RolePanel):
    bl_label = "Key"
    role, icon = "key", "KEY_HLT"
    manual = "mission#keys-and-switches"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        _uses(layout, obj, context.scene, "It opens nothing: choose it as a door's Needs")


class ENCOUNTER_PT_switch(RolePanel):
    bl_label = "Switch"
    role, icon = "switch", "RADIOBUT_ON"
    manual = "mission#keys-and-switches"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        layout.prop(stored, "duration")
        advice = "It works nothing: choose it as a door's Needs, or a sector's Off Switch"
        _uses(layout, obj, context.scene, advice)


ROLE_PANELS = (ENCOUNTER_PT_door, ENCOUNTER_PT_key, ENCOUNTER_PT_switch)
