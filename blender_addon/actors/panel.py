"""The Actors panel."""

from typing import ClassVar

from ..context import Context
from ..scene.bakes import has_bake
from ..scene.curves import read_polyline
from ..scene.objects import active
from ..scene.records import record_of
from ..scene.roles import role_of, roster, the_player
from ..scene.settings import settings
from ..ui.panels import (
    EncounterPanel,
    Layout,
    bake_row,
    event_list,
    paragraph,
    readout,
    role_header,
)
from .bakes import PLAYTEST, SIMULATION, stored_tally, tally_rows
from .roles import ACTOR_ROLES, path_of

ICONS = {"patrol": "CON_FOLLOWPATH", "chaser": "CON_TRACKTO", "turret": "TRACKER"}


class ENCOUNTER_PT_actors(EncounterPanel):
    bl_label = "Actors"

    def fill(self, context: Context, layout: Layout) -> None:
        scene, obj = context.scene, active(context)
        if missing := [role for role in ACTOR_ROLES if not role_of(obj, role)]:
            row = layout.row(align=True)
            row.label(text="", icon="ADD")
            for role in missing:
                row.operator(f"encounter.add_{role}", text=role.title())
        if not (the_player(scene) or any(roster(scene, role) for role in ACTOR_ROLES)):
            return
        layout.prop(settings(scene), "player")
        bake_row(context, layout, SIMULATION, scene)
        row = layout.row(align=True)
        row.scale_y = 1.25
        row.operator("encounter.playtest", icon="PLAY")
        if has_bake(scene, PLAYTEST):
            row.operator("encounter.clear_bake", text="", icon="TRASH").kind = PLAYTEST.name
        if obj is not None and record_of(obj, SIMULATION.name):
            paragraph(layout, "Simulate keyed this actor: clear the bake to move it", "INFO")


class ENCOUNTER_PT_outcome(EncounterPanel):
    bl_label = "Outcome"
    bl_parent_id = "ENCOUNTER_PT_actors"

    @classmethod
    def is_shown(cls, context: Context) -> bool:
        return has_bake(context.scene, SIMULATION) and the_player(context.scene) is not None

    def fill(self, context: Context, layout: Layout) -> None:
        column = layout.column(align=True)
        for label, value in tally_rows(stored_tally(context.scene)):
            readout(column, label, value)
        event_list(context, layout, SIMULATION)


class RolePanel(EncounterPanel):
    """The `fields` of the active object's `role`, in aligned groups."""

    role: ClassVar[str]
    fields: ClassVar[tuple[tuple[str, ...], ...]]

    @classmethod
    def is_shown(cls, context: Context) -> bool:
        return role_of(active(context), cls.role) is not None

    def fill(self, context: Context, layout: Layout) -> None:
        obj = active(context)
        assert obj is not None
        if self.bl_parent_id == "ENCOUNTER_PT_actors":
            role_header(layout, obj, self.role, ICONS[self.role])
        for group in self.fields:
            column = layout.column(align=True)
            for name in group:
                column.prop(role_of(obj, self.role), name)


class ENCOUNTER_PT_patrol(RolePanel):
    bl_label = "Patrol"
    bl_parent_id = "ENCOUNTER_PT_actors"
    role = "patrol"
    fields = (("path",), ("speed", "pause"), ("sweep_angle", "sweep_period"))

    def fill(self, context: Context, layout: Layout) -> None:
        super().fill(context, layout)
        obj = active(context)
        if obj is not None and (path := path_of(obj, context.scene)) is not None:
            read_polyline(path, context.evaluated_depsgraph_get())  # for its complaint


class ENCOUNTER_PT_patrol_round(RolePanel):
    bl_label = "Round"
    bl_parent_id = "ENCOUNTER_PT_patrol"
    bl_options = {"DEFAULT_CLOSED"}
    role = "patrol"
    fields = (("mode",), ("pause_at",), ("start", "turn_rate"), ("follow_floor",))


class ENCOUNTER_PT_chaser(RolePanel):
    bl_label = "Chaser"
    bl_parent_id = "ENCOUNTER_PT_actors"
    role = "chaser"
    fields = (("speed",), ("detect_radius", "lose_radius", "stop_distance"))


class ENCOUNTER_PT_chaser_pursuit(RolePanel):
    bl_label = "Pursuit"
    bl_parent_id = "ENCOUNTER_PT_chaser"
    bl_options = {"DEFAULT_CLOSED"}
    role = "chaser"
    fields = (("memory", "turn_rate"), ("use_easing", "use_return"))


class ENCOUNTER_PT_turret(RolePanel):
    bl_label = "Turret"
    bl_parent_id = "ENCOUNTER_PT_actors"
    role = "turret"
    fields = (("cooldown", "turn_rate"), ("use_lead",))

    def fill(self, context: Context, layout: Layout) -> None:
        super().fill(context, layout)
        if not role_of(active(context), "sector"):
            paragraph(layout.box(), "A turret needs a sector to see with", "ERROR")
            layout.operator("encounter.add_turret", text="Add Sector")


class ENCOUNTER_PT_turret_bullets(RolePanel):
    bl_label = "Bullets"
    bl_parent_id = "ENCOUNTER_PT_turret"
    bl_options = {"DEFAULT_CLOSED"}
    role = "turret"
    fields = (("bullet_speed", "muzzle_distance"), ("lifetime", "bounds"))


PANELS = (
    ENCOUNTER_PT_actors,
    *(ENCOUNTER_PT_patrol, ENCOUNTER_PT_patrol_round),
    *(ENCOUNTER_PT_chaser, ENCOUNTER_PT_chaser_pursuit),
    *(ENCOUNTER_PT_turret, ENCOUNTER_PT_turret_bullets),
    ENCOUNTER_PT_outcome,
)
