"""The active spiral's panel, and the Missiles panel for all spirals."""

from typing import Any

from bpy.types import Object

from ...core.missiles.avoidance.walls import Strike
from ..baking.bakes import has_bake
from ..context import Context
from ..live.staleness import is_stale
from ..reading.flight_times import progress_curve
from ..scene.objects import active
from ..scene.roles import roster, subject
from ..scene.settings import settings
from ..scene.spirals import in_name_order, is_edited, launcher_bone, leaves_along_bone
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
from .flight.directing import chosen_number
from .flight.preview import MOST_PREVIEWED, preview_of
from .live import shot_of
from .preset_menu import ENCOUNTER_MT_spiral_presets
from .reading import baked_missiles, notes_of, seeks_a_way, stops_at_walls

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
        layout.prop(stored, "look")
        fields(layout, stored, "count", "radius", "turns")
        if progress_curve(obj) is None:
            end = "hit_frame" if stored.timing == "FRAME" else "speed"
            fields(layout, stored, "launch_frame", end)
        with problems_shown(layout):
            _forecast(context, layout, obj)
        bake_row(context, layout, FLIGHT, obj)
        if has_bake(obj, FLIGHT):
            column = layout.column(align=True)
            column.operator("encounter.add_chase_camera", icon="OUTLINER_OB_CAMERA")
            column.operator("encounter.detach_missile", icon="UNLINKED")
            column.operator("encounter.export_shot", icon="EXPORT")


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
    if shot := shot_of(context.scene, obj):
        timing, plain = shot.volley.timing, shot.plain
        launch, hit = Clock.of(context.scene).frames_at([plain.launches[0], plain.hits[0]])
        if timing.progress is not None:
            readout(layout, "By Progress", f"Frames {launch:.0f} to {hit:.0f}")
            if timing.ejection is not None and launch < context.scene.frame_start:
                paragraph(
                    layout, "Missiles eject before the scene starts: key Progress later", "INFO"
                )
        elif stored.timing == "SPEED":
            readout(layout, "Hit Frame", f"{hit:.1f}")
    if stored.count * stored.salvos > MOST_PREVIEWED:
        paragraph(layout, f"The first {MOST_PREVIEWED} are drawn, and all are checked", "INFO")
    if preview.is_final and preview.strikes:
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
        if stored.muzzles is None and not launcher_bone(stored):
            fields(layout, stored, "launch_height")
        row = layout.row(heading="Muzzle")
        row.prop(stored, "use_facing", text="")
        axis = row.row()
        axis.active = stored.use_facing or stored.pattern != "TARGET"
        if leaves_along_bone(stored):
            axis.prop_menu_enum(stored, "launcher_axis", text="Along the Bone")
        else:
            axis.prop(stored, "launcher_axis", text="")
        layout.prop(stored, "use_eject")
        if stored.use_eject:
            fields(layout, stored, "eject_distance", "eject_time", "hang_time")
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
        keyable = layout.column()
        keyable.use_property_decorate = True
        keyable.prop(stored, "progress")
        fields(layout, stored, "timing", "acceleration").active = progress_curve(obj) is None
        for name in ("aim", "stop_at_walls", "avoid_level"):
            layout.prop(stored, name)
        fields(layout, stored, "clearance").active = stored.avoid_level


class ENCOUNTER_PT_spiral_notes(SpiralSection):
    bl_label = "Notes"
    bl_options = set()

    @classmethod
    def is_shown(cls, context: Context) -> bool:
        obj = subject(context, "spiral")
        return obj is not None and (has_bake(obj, FLIGHT) or bool(settings(obj).spiral.notes))

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        number = chosen_number(context)
        if number is not None and (missile := baked_missiles(obj).get(number)):
            readout(layout, "Missile", str(number + 1))
            fields(layout, settings(missile).note, "via", "delay", "end_frame")
        else:
            paragraph(layout, "Select a baked missile to give it a note")
        column = layout.column(align=True)
        for number, note in notes_of(stored, all_kept=True).items():
            row = column.row(align=True)
            row.active = number < stored.count * stored.salvos
            row.label(text=f"{number + 1}: {_describe_note(note)}")
            row.operator("encounter.remove_note", text="", icon="X", emboss=False).missile = number


def _describe_note(note: Any) -> str:
    via = note.via and f"via {note.via.name}"
    delay = note.delay and f"{note.delay:.4g} later"
    return ", ".join(filter(None, [via, delay, note.end_frame and f"down on {note.end_frame}"]))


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
    ENCOUNTER_PT_spiral_notes,
    ENCOUNTER_PT_spiral_shape,
    ENCOUNTER_PT_spiral_launch,
    ENCOUNTER_PT_spiral_volley,
    ENCOUNTER_PT_spiral_flight,
    ENCOUNTER_PT_spiral_hits,
    ENCOUNTER_PT_missiles,
)
