"""The Mission panel, and those of a door, a key and a switch."""

from typing import Any

from bpy.types import Object, Scene

from ..context import Context
from ..reading.missions import doors_of, item_needed, lost_item, off_switch_of
from ..reading.presence import present_by_name
from ..reading.scenario import goal_of
from ..scene.roles import in_use
from ..scene.settings import settings
from ..ui.pages import MISSION
from ..ui.panels import (
    LEADING,
    EncounterPanel,
    Layout,
    RolePanel,
    goal_fields,
    listed,
    paragraph,
    readout,
)

NAMES_SHOWN = 3
# By Lose On: the roles that can bring that about, and what to do if no guard has one.
THREATS = {
    "CAUGHT": (("chaser",), "add a chaser, or choose Spotted"),
    "HIT": (("chaser", "turret"), "add a turret or a chaser, or choose Spotted"),
    "SPOTTED": (("chaser", "sector"), "add a guard"),
}


class ENCOUNTER_PT_mission(EncounterPanel):
    bl_label = "Mission"
    bl_order = LEADING
    pages = (MISSION,)
    manual = "mission#winning-and-losing"

    def fill(self, context: Context, layout: Layout) -> None:
        scene, stored = context.scene, settings(context.scene)
        goal_fields(layout, stored)
        layout.prop(stored, "lose_on")
        roles, cure = THREATS.get(stored.lose_on, ((), ""))
        if cure and goal_of(scene) is not None and not in_use(scene, *roles):
            paragraph(layout.box(), f"It cannot be lost yet: {cure}", "INFO")


class _FittingPanel(RolePanel):
    bl_order = LEADING  # they are short, and the findings and the walkthrough are long


class ENCOUNTER_PT_door(_FittingPanel):
    bl_label = "Door"
    role, icon = "door", "MOD_BUILD"
    manual = "mission#doors"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        layout.prop(stored, "needs")
        layout.prop(stored, "slide")
        if stored.needs is None:
            row = layout.row(align=True)
            for panel in (ENCOUNTER_PT_key, ENCOUNTER_PT_switch):
                row.operator(f"encounter.add_{panel.role}", icon=panel.icon)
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


class ENCOUNTER_PT_key(_FittingPanel):
    bl_label = "Key"
    role, icon = "key", "KEY_HLT"
    manual = "mission#keys-and-switches"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        _uses(layout, obj, context.scene, "It opens nothing: choose it as a door's Needs")


class ENCOUNTER_PT_switch(_FittingPanel):
    bl_label = "Switch"
    role, icon = "switch", "RADIOBUT_ON"
    manual = "mission#keys-and-switches"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        layout.prop(stored, "duration")
        advice = "It works nothing: choose it as a door's Needs, or a sector's Off Switch"
        _uses(layout, obj, context.scene, advice)


ROLE_PANELS = (ENCOUNTER_PT_door, ENCOUNTER_PT_key, ENCOUNTER_PT_switch)
