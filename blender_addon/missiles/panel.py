"""The Missiles panel."""

from typing import Any

from bpy.types import Object

from ...core.missiles.walls import Strike
from ..context import Context
from ..scene.objects import active
from ..scene.roles import subject
from ..scene.settings import settings
from ..scene.units import Clock
from ..ui.panels import (
    EncounterPanel,
    Layout,
    bake_row,
    paragraph,
    problems_shown,
    readout,
    role_header,
)
from .bake import FLIGHT
from .curve import is_edited
from .preset_menu import ENCOUNTER_MT_spiral_presets
from .preview import MOST_PREVIEWED, preview_of

MOST_NAMED = 12


def fields(layout: Layout, stored: Any, *names: str) -> Layout:
    column = layout.column(align=True)
    for name in names:
        column.prop(stored, name)
    return column


class ENCOUNTER_PT_missiles(EncounterPanel):
    bl_label = "Missiles"

    def fill(self, context: Context, layout: Layout) -> None:
        obj = subject(context, "spiral")
        if obj is None:
            layout.operator("encounter.add_spiral", icon="FORCE_VORTEX")
            return
        stored = settings(obj).spiral
        role_header(layout, obj, "spiral", "FORCE_VORTEX")
        if obj == active(context):
            _preset_row(layout)
        ends = fields(layout, stored, "launcher")
        if stored.launcher is not None and stored.launcher.type == "ARMATURE":
            ends.prop_search(stored, "launcher_bone", stored.launcher.data, "bones")
        ends.prop(stored, "target" if stored.targets is None else "targets")
        if is_edited(obj):
            box = layout.box()
            paragraph(
                box, "Edited by hand: the curve no longer follows its ends or settings", "INFO"
            )
            box.operator("encounter.reset_spiral", icon="LOOP_BACK")
        fields(layout, stored, "count", "radius", "turns")
        times = layout.column(align=True)
        times.prop(stored, "launch_frame", text="Launch")
        if stored.timing == "FRAME":
            times.prop(stored, "hit_frame", text="Hit")
        else:
            times.prop(stored, "speed")
        with problems_shown(layout):
            _forecast(context, layout, obj)
        bake_row(context, layout, FLIGHT, obj)


def _preset_row(layout: Layout) -> None:
    row, menu = layout.row(align=True), ENCOUNTER_MT_spiral_presets
    row.menu(menu.__name__, text=menu.bl_label)
    row.operator("encounter.spiral_preset_add", text="", icon="ADD")
    row.operator("encounter.spiral_preset_add", text="", icon="REMOVE").remove_active = True


def _forecast(context: Context, layout: Layout, obj: Object) -> None:
    stored, preview = settings(obj).spiral, preview_of(context, obj)
    if stored.timing == "SPEED" and preview.flights:
        hit = Clock.of(context.scene).frames_at(preview.flights[0].times[-1])
        readout(layout, "Hit", f"Frame {hit:.1f}")
    if stored.count > MOST_PREVIEWED:
        paragraph(layout, f"The first {MOST_PREVIEWED} are previewed", "INFO")
    if preview.strikes:
        box = layout.box()
        icon = "INFO" if stored.stop_at_walls else "ERROR"
        paragraph(box, describe_strikes(preview.strikes, stored.stop_at_walls), icon)
        box.use_property_split = False
        box.prop(stored, "stop_at_walls")


def describe_strikes(strikes: dict[int, Strike], stopping: bool) -> str:
    """Such as "Missiles 2, 5 pass through Wall". They count from 1, as their names do."""
    several = len(strikes) > 1
    verbs = ("stop at", "stops at") if stopping else ("pass through", "passes through")
    numbers = _listed([str(number + 1) for number in sorted(strikes)], MOST_NAMED)
    blockers = _listed(sorted({strike.blocker for strike in strikes.values()}), 3)
    return f"Missile{'s' * several} {numbers} {verbs[not several]} {blockers}"


def _listed(names: list[str], most: int) -> str:
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


class SpiralSection(EncounterPanel):
    bl_parent_id = "ENCOUNTER_PT_missiles"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def is_shown(cls, context: Context) -> bool:
        return subject(context, "spiral") is not None

    def fill(self, context: Context, layout: Layout) -> None:
        for obj in filter(None, [subject(context, "spiral")]):
            self.show(layout, settings(obj).spiral)

    def show(self, layout: Layout, stored: Any) -> None:
        raise NotImplementedError


class ENCOUNTER_PT_missile_shape(SpiralSection):
    bl_label = "Shape"

    def show(self, layout: Layout, stored: Any) -> None:
        fields(layout, stored, "phase", "ramp", "taper")
        fields(layout, stored, "arc_height")
        fields(layout, stored, "guide")
        row = layout.row(heading="Muzzle")
        row.prop(stored, "use_facing", text="")
        axis = row.row()
        axis.active = stored.use_facing
        axis.prop(stored, "launcher_axis", text="")


class ENCOUNTER_PT_missile_volley(SpiralSection):
    bl_label = "Volley"

    def show(self, layout: Layout, stored: Any) -> None:
        fields(layout, stored, "stagger", "arrival", "spread").active = stored.count > 1
        fields(layout, stored, "fan_out", "wander")
        varied = fields(layout, stored, "radius_variation", "turns_variation", "timing_variation")
        varied.active = stored.count > 1
        fields(layout, stored, "seed")
        fields(layout, stored, "targets")


class ENCOUNTER_PT_missile_flight(SpiralSection):
    bl_label = "Flight"

    def show(self, layout: Layout, stored: Any) -> None:
        for name in ("timing", "acceleration", "aim", "stop_at_walls"):
            layout.prop(stored, name)


class ENCOUNTER_PT_missile_look(SpiralSection):
    bl_label = "Look"

    def show(self, layout: Layout, stored: Any) -> None:
        fields(layout, stored, "projectile", "forward_axis" if stored.projectile else "size")
        fields(layout, stored, "roll", *["spin"] * (stored.roll == "SPIN"))
        layout.prop(stored, "use_trails")
        trail = fields(layout, stored, "trail_length", "trail_width", "trail_material")
        trail.active = stored.use_trails
