"""The active actor's panels, and the Play panel that plays them all."""

from typing import Any

from bpy.types import Object

from ..baking.bakes import has_bake
from ..context import Context
from ..reading.roles import acts, path_of
from ..scene.objects import active
from ..scene.roles import role_of, the_player
from ..scene.settings import settings
from ..ui.pages import PLAY
from ..ui.panels import (
    LEADING,
    EncounterPanel,
    Layout,
    RolePanel,
    RoleSection,
    bake_row,
    event_list,
    fields,
    paragraph,
    readout,
)
from .bakes import PLAYTEST, SIMULATION, stored_tally, tally_rows
from .patrol_marks import why_off_its_path
from .posts import post_advice


def _advise(context: Context, layout: Layout, obj: Object) -> None:
    if advice := post_advice(context, obj):
        box = layout.box()
        paragraph(box, advice, "INFO")
        box.operator("encounter.move_post", icon="EMPTY_ARROWS")


class ENCOUNTER_PT_patrol(RolePanel):
    bl_label = "Patrol"
    role, icon = "patrol", "CON_FOLLOWPATH"
    manual = "play#patrol"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        fields(layout, stored, "path", "use_navigation")
        layout.operator("encounter.draw_patrol", icon="GREASEPENCIL")
        fields(layout, stored, "speed", "pause", "sweep_angle")
        if path_of(obj, context.scene) is not None:
            for reason in why_off_its_path(context, obj):
                paragraph(layout.box(), reason, "INFO")
            _advise(context, layout, obj)


class ENCOUNTER_PT_patrol_round(RoleSection):
    bl_label = "Round"
    bl_parent_id = "ENCOUNTER_PT_patrol"
    role = "patrol"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        layout.prop(stored, "mode")
        layout.prop(stored, "pause_at")
        fields(layout, stored, "start", "turn_rate", "sweep_period")
        layout.prop(stored, "corner_radius")
        layout.prop(stored, "follow_floor")


class ENCOUNTER_PT_chaser(RolePanel):
    bl_label = "Chaser"
    role, icon = "chaser", "CON_TRACKTO"
    manual = "play#chaser"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        fields(layout, stored, "speed")
        fields(layout, stored, "detect_radius", "lose_radius")


class ENCOUNTER_PT_chaser_pursuit(RoleSection):
    bl_label = "Pursuit"
    bl_parent_id = "ENCOUNTER_PT_chaser"
    role = "chaser"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        fields(layout, stored, "stop_distance", "memory", "turn_rate")
        fields(layout, stored, "use_easing", "use_return")


class ENCOUNTER_PT_turret(RolePanel):
    bl_label = "Turret"
    role, icon = "turret", "TRACKER"
    manual = "play#turret"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        fields(layout, stored, "cooldown", "turn_rate")
        layout.prop(stored, "use_lead")
        if not role_of(obj, "sector"):
            paragraph(
                layout.box(), "A turret needs a sector to see with: Add Role > Add Sector", "ERROR"
            )


class ENCOUNTER_PT_turret_bullets(RoleSection):
    bl_label = "Bullets"
    bl_parent_id = "ENCOUNTER_PT_turret"
    role = "turret"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        fields(layout, stored, "bullet_speed", "muzzle_distance")
        fields(layout, stored, "lifetime", "bounds")


class ENCOUNTER_PT_play(EncounterPanel):
    bl_label = "Play"
    bl_order = LEADING
    pages = (PLAY,)
    manual = "play"

    def fill(self, context: Context, layout: Layout) -> None:
        scene, obj = context.scene, active(context)
        layout.prop(settings(scene), "playtest_view")
        if has_bake(scene, PLAYTEST):
            clear = layout.operator("encounter.clear_bake", text="Clear Playtest", icon="TRASH")
            clear.kind = PLAYTEST.name
        bake_row(context, layout, SIMULATION, scene)
        if obj is not None and acts(obj) and not getattr(role_of(obj, "patrol"), "path", None):
            _advise(context, layout, obj)


class ENCOUNTER_PT_outcome(EncounterPanel):
    bl_label = "Outcome"
    bl_parent_id = "ENCOUNTER_PT_play"

    @classmethod
    def is_shown(cls, context: Context) -> bool:
        return has_bake(context.scene, SIMULATION) and the_player(context.scene) is not None

    def fill(self, context: Context, layout: Layout) -> None:
        column = layout.column(align=True)
        for label, value in tally_rows(stored_tally(context.scene)):
            readout(column, label, value)
        event_list(context, layout, SIMULATION)


ROLE_PANELS = (ENCOUNTER_PT_patrol, ENCOUNTER_PT_chaser, ENCOUNTER_PT_turret)
CLASSES = (
    *ROLE_PANELS,
    *(ENCOUNTER_PT_patrol_round, ENCOUNTER_PT_chaser_pursuit, ENCOUNTER_PT_turret_bullets),
    *(ENCOUNTER_PT_play, ENCOUNTER_PT_outcome),
)
