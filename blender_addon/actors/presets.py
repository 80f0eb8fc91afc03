"""Guard Preset: the settings of a camera, a sentry or a dog."""

import math
from typing import Any

from bpy.props import EnumProperty
from bpy.types import Object, Scene

from ..context import Context
from ..reading.guards import fit_forward_axis
from ..scene.objects import require_editable
from ..scene.roles import give_role, role_of, selected_characters
from ..scene.settings import settings
from ..scene.units import SCALED_UNITS, metres_per_unit
from ..ui.operators import EncounterOperator

# Settings by role, in metres, seconds and radians. A role at None is switched off.
Preset = dict[str, dict[str, Any] | None]


def _sector(
    shape: str,
    radius: float,
    degrees: float,
    notice: float,
    forget: float,
    hearing: float,
    alarm: float,
) -> dict[str, Any]:
    sight = {"shape": shape, "radius": radius, "angle": math.radians(degrees)}
    meter = {"notice_time": notice, "forget_time": forget}
    return {**sight, **meter, "hearing_radius": hearing, "alarm_radius": alarm}


def _patrol(speed: float, sweep: float, period: float, turn_rate: float) -> dict[str, Any]:
    angles = {"sweep_angle": math.radians(sweep), "turn_rate": math.radians(turn_rate)}
    return {"speed": speed, "sweep_period": period, **angles}


NEW_GUARD: Preset = {
    "sector": {"notice_time": 2.0, "hearing_radius": 4.0, "alarm_radius": 8.0},
    "chaser": {"detect_radius": 0.0},  # it goes after a player only once it has spotted one
}
PRESETS: dict[str, Preset] = {
    "CAMERA": {
        "sector": _sector("CONE", 12.0, degrees=60, notice=1.5, forget=3, hearing=0, alarm=20),
        "patrol": _patrol(speed=0.0, sweep=90, period=8, turn_rate=60),
        "chaser": None,
    },
    "SENTRY": {
        "sector": _sector("FAN", 14.0, degrees=100, notice=2.5, forget=5, hearing=5, alarm=12),
        "patrol": _patrol(speed=0.0, sweep=60, period=6, turn_rate=180),
        "chaser": None,
    },
    "DOG": {
        "sector": _sector("FAN", 6.0, degrees=200, notice=0.8, forget=6, hearing=9, alarm=12),
        "patrol": _patrol(speed=2.0, sweep=0, period=4, turn_rate=540),
        "chaser": {"speed": 4.5, "detect_radius": 1.5, "lose_radius": 5.0, "memory": 4.0},
    },
}


def apply_preset(scene: Scene, guard: Object, preset: Preset) -> None:
    for role, values in preset.items():
        if values is None:
            if stored := role_of(guard, role):
                stored.enabled = False
            continue
        give_role(scene, [guard], role)
        stored = getattr(settings(guard), role)
        for name, value in values.items():
            is_scaled = stored.bl_rna.properties[name].unit in SCALED_UNITS
            setattr(stored, name, value / metres_per_unit(scene) if is_scaled else value)


def _guards(context: Context) -> list[Object]:
    return [obj for obj in selected_characters(context) if role_of(obj, "sector")]


class ENCOUNTER_OT_guard_preset(EncounterOperator):
    """Give the selected guards the sight, hearing and habits of a ready kind"""

    bl_idname = "encounter.guard_preset"
    bl_label = "Guard Preset"

    preset: EnumProperty(
        name="Preset",
        description="The kind of guard",
        items=[
            ("CAMERA", "Camera", "Pans a narrow cone, is deaf, and calls guards from far away"),
            ("SENTRY", "Sentry", "Stands and looks about, sees far, listens and calls for help"),
            ("DOG", "Dog", "Sees little and hears far, barks, and outruns the player"),
        ],
    )

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        return None if _guards(context) else "Select a guard that has a sector"

    def run(self, context: Context) -> None:
        guards = _guards(context)
        for guard in guards:
            require_editable(guard)
        for guard in guards:
            apply_preset(context.scene, guard, PRESETS[self.preset])
            fit_forward_axis(guard)
