"""The active spiral's panel, and the Missiles panel for all spirals."""

from typing import Any

from bpy.types import Object

from ...core.missiles.avoidance.walls import Strike
from ..baking.bakes import has_bake
from ..context import Context
from ..live.staleness import is_stale
from ..scene.objects import active
from ..scene.roles import roster, subject
from ..scene.settings import settings
from ..scene.spirals import in_name_order, is_edited, leaves_along_bone
from ..scene.units import Clock
from ..ui.pages import MISSILES
from ..ui.panels import (
    LEADING,
    EncounterPanel,
    Layout,
    RolePanel,
    RoleSection,
    bake_row,
    fields,
    listed,
    paragraph,
    problems_shown,
    readout,
    warn_out_of_date,
)
from .flight.bake import FLIGHT
from .flight.preview import MOST_PREVIEWED, preview_of
from .live import shot_of
from .preset_menu import ENCOUNTER_MT_spiral_presets
from .reading import seeks_a_way, stops_at_walls

MOST_NAMED = 12
BURST_FIELDS = {
    "RING": ("burst_distance",),
    "FAN": ("burst_distance", "burst_angle"),
    "SPHERE": ("burst_distance",),
}


class ENCOUNTER_PT_spiral(RolePanel):
    bl_label = "Spiral"
    role, icon = "spiral", "FORCE_VORTEX"
    manual = "missiles"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        if obj == active(context):
            _preset_row(layout)
        _ends(layout.column(align=True), stored)
        if is_edited(obj):
            box = layout.box()
            free = "Edited by hand: the curve no longer follows its ends or settings"
            pinned = "Detached: the curve follows its ends, and not its settings"
            paragraph(box, pinned if stored.is_pinned else free, "INFO")
            box.operator("encounter.reset_spiral", icon="LOOP_BACK")
        fields(layout, stored, "count", "radius", "turns")
        times = layout.column(align=True)
        times.prop(stored, "launch_frame")
        if stored.timing == "FRAME":
            times.prop(stored, "hit_frame")
        else:
            times.prop(stored, "speed")
        with problems_shown(layout):
            _forecast(context, layout, obj)
        bake_row(context, layout, FLIGHT, obj)
        if has_bake(obj, FLIGHT):
            column = layout.column(align=True)
            column.operator("encounter.add_chase_camera", icon="OUTLINER_OB_CAMERA")
            column.operator("encounter.detach_missile", icon="UNLINKED")


def _preset_row(layout: Layout) -> None:
    row, menu = layout.row(align=True), ENCOUNTER_MT_spiral_presets
    row.menu(menu.__name__, text=menu.bl_label)
    row.operator("encounter.spiral_preset_add", text="", icon="ADD")
    row.operator("encounter.spiral_preset_add", text="", icon="REMOVE").remove_active = True


def _ends(column: Layout, stored: Any) -> None:
    ends = ["launcher" if stored.muzzles is None else "muzzles"]
    if stored.pattern == "TARGET":
        ends.append("target" if stored.targets is None else "targets")
    for end in ends:
        column.prop(stored, end)
        rigs = in_name_order(stored.targets) if end == "targets" else [getattr(stored, end)]
        if rig := next((rig for rig in rigs if getattr(rig, "type", "") == "ARMATURE"), None):
            column.prop_search(stored, f"{end.removesuffix('s')}_bone", rig.data, "bones")
    if stored.pattern != "TARGET":
        column.prop(stored, "pattern")


def _forecast(context: Context, layout: Layout, obj: Object) -> None:
    stored, preview = settings(obj).spiral, preview_of(context, obj)
    if stored.timing == "SPEED" and (shot := shot_of(context.scene, obj)):
        readout(layout, "Hit Frame", f"{Clock.of(context.scene).frames_at(shot.plain.hits[0]):.1f}")
    if stored.count * stored.salvos > MOST_PREVIEWED:
        paragraph(layout, f"The first {MOST_PREVIEWED} are previewed", "INFO")
    if not preview.is_final:
        paragraph(layout, "Working out the paths", "TIME")
    elif preview.strikes:
        box = layout.box()
        stopping, avoiding = stops_at_walls(stored), seeks_a_way(stored)
        icon = "INFO" if stopping and not avoiding else "ERROR"
        paragraph(box, describe_strikes(preview.strikes, stopping, avoiding), icon)
        box.use_property_split = False
        fields(box, stored, "avoid_level", "stop_at_walls")


def describe_strikes(strikes: dict[int, Strike], stopping: bool, avoiding: bool = False) -> str:
    """Such as "Missiles 2, 5 pass through Wall". They count from 1, as their names do."""
    several = len(strikes) > 1
    verbs = ("stop at", "stops at") if stopping else ("pass through", "passes through")
    if avoiding:
        verbs = ("find no way round", "finds no way round")
    numbers = listed([str(number + 1) for number in sorted(strikes)], MOST_NAMED)
    blockers = listed(sorted({strike.blocker for strike in strikes.values()}), 3)
    return f"Missile{'s' * several} {numbers} {verbs[not several]} {blockers}"


class SpiralSection(RoleSection):
    bl_parent_id = "ENCOUNTER_PT_spiral"
    role = "spiral"


class ENCOUNTER_PT_spiral_shape(SpiralSection):
    bl_label = "Shape"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        fields(layout, stored, "phase", "ramp", "taper")
        fields(layout, stored, "arc_height", "gravity")
        fields(layout, stored, "guide")


class ENCOUNTER_PT_spiral_launch(SpiralSection):
    bl_label = "Launch"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        fields(layout, stored, "pattern", *BURST_FIELDS.get(stored.pattern, ()))
        fields(layout, stored, "muzzles")
        row = layout.row(heading="Muzzle")
        row.prop(stored, "use_facing", text="")
        axis = row.row()
        axis.active = stored.use_facing or stored.pattern != "TARGET"
        if leaves_along_bone(stored):
            axis.prop_menu_enum(stored, "launcher_axis", text="Along the Bone")
        else:
            axis.prop(stored, "launcher_axis", text="")
        fields(layout, stored, "salvos", *["salvo_interval"] * (stored.salvos > 1))


class ENCOUNTER_PT_spiral_hits(SpiralSection):
    bl_label = "Hits and Misses"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        layout.active = stored.pattern == "TARGET"
        layout.prop(stored, "hit_surface")
        fields(layout, stored, "hit_spread").active = stored.hit_surface
        layout.prop(stored, "misses")
        fields(layout, stored, "miss_distance", "miss_time").active = stored.misses > 0


class ENCOUNTER_PT_spiral_volley(SpiralSection):
    bl_label = "Volley"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        fields(layout, stored, "stagger", "arrival", "spread").active = stored.count > 1
        fields(layout, stored, "fan_out", "wander")
        varied = fields(layout, stored, "radius_variation", "turns_variation", "timing_variation")
        varied.active = stored.count > 1
        fields(layout, stored, "seed")
        fields(layout, stored, "targets")


class ENCOUNTER_PT_spiral_flight(SpiralSection):
    bl_label = "Flight"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        for name in ("timing", "acceleration", "aim", "stop_at_walls", "avoid_level"):
            layout.prop(stored, name)
        fields(layout, stored, "clearance").active = stored.avoid_level


class ENCOUNTER_PT_missiles(EncounterPanel):
    """Lets a launcher or a target be moved and the flight baked again, with no reselecting."""

    bl_label = "Missiles"
    bl_order = LEADING
    pages = (MISSILES,)
    manual = "missiles"

    @classmethod
    def is_shown(cls, context: Context) -> bool:
        return bool(roster(context.scene, "spiral")) and subject(context, "spiral") is None

    def fill(self, context: Context, layout: Layout) -> None:
        column = layout.column(align=True)
        spirals = roster(context.scene, "spiral")
        baked = (obj for obj in spirals if has_bake(obj, FLIGHT))
        stale = next((obj for obj in baked if is_stale(context, FLIGHT, obj)), None)
        if stale is not None:
            warn_out_of_date(column, stale.name)
        row = column.row()
        row.scale_y = 1.25
        row.operator(FLIGHT.operator, icon="REC" if stale is None else "FILE_REFRESH")


CLASSES = (
    ENCOUNTER_PT_spiral,
    ENCOUNTER_PT_spiral_shape,
    ENCOUNTER_PT_spiral_launch,
    ENCOUNTER_PT_spiral_volley,
    ENCOUNTER_PT_spiral_flight,
    ENCOUNTER_PT_spiral_hits,
    ENCOUNTER_PT_missiles,
)
