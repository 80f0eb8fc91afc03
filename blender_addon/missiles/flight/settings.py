"""The settings of `obj.encounter.spiral` for launchers, for hits and misses, and for detours."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from bpy.props import (
    BoolProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Collection, Object

from ....core.missiles.paths.volley import MAX_MISSILES
from ...ui import props
from ..live import setting_changed
from .notes import StoredNote

PATTERNS = [
    ("TARGET", "At Target", "Fly to the target"),
    ("RING", "Ring", "Fly out evenly all round the launcher, with no target"),
    ("FAN", "Fan", "Fly out side by side ahead of the launcher, with no target"),
    ("SPHERE", "Sphere", "Fly out evenly in every direction, with no target"),
]


def live(declare: Any) -> Callable[..., Any]:
    # A setting describes the whole flight, so a key on it would have no meaning.
    return partial(declare, update=setting_changed, options=set())


angle, choice, flag, integer = map(live, (props.angle, props.choice, props.flag, props.integer))
length, number, share, seconds = map(live, (props.length, props.number, props.share, props.seconds))
pointer, text = map(live, (props.pointer, props.text))


class FlightSettings:
    muzzles: pointer(
        "Muzzles",
        "Missiles leave from these objects in turn, sorted by name, in place of the launcher",
        Collection,
    )
    salvos: integer(
        "Salvos", "How often Count missiles are fired", 1, min=1, max=MAX_MISSILES, soft_max=20
    )
    salvo_interval: number(
        "Interval", "Frames from the start of one salvo to that of the next", 24.0,
        min=0, max=1e4, step=100,
    )  # fmt: skip
    use_eject: flag("Eject", "Throw each missile clear, and let it hang before it ignites", False)
    eject_distance: length("Distance", "How far it is thrown: along the muzzle, or else up", 2.0)
    eject_time: seconds("Time", "How long that takes", 0.3, min=0.05, max=600.0)
    hang_time: seconds("Hang", "How long it then hangs in the air", 0.25, max=600.0)
    gravity: number(
        "Gravity", "Missiles fall as shells do, at an even ground speed. Earth's is 9.81 m/s²", 0.0,
        min=0, max=1e9, unit="ACCELERATION", step=10,
    )  # fmt: skip
    pattern: choice("Pattern", "Where missiles go", PATTERNS)
    burst_distance: length(
        "Distance", "How far the missiles of a burst fly", 10.0, min=1e-3, max=1e9
    )
    burst_angle: angle(
        "Angle", "The angle between the outermost missiles of a fan", math.pi / 2,
        min=0, max=math.tau,
    )  # fmt: skip

    target_bone: text("Bone", "Missiles aim at the head of this bone instead")
    hit_surface: flag(
        "Hit Surface", "End on the surface of the target and its children, not at its origin", True
    )
    hit_spread: share("Scatter", "How much of the target, or of its bone, the hits cover", 0.7)
    misses: share("Misses", "The share of missiles that pass close by and fly on", 0.0)
    miss_distance: length(
        "Miss By", "They pass 1 to 1.5 times this far outside the target's outline", 1.0, max=1e9
    )
    miss_time: seconds("Fly On", "How long they fly on, if no wall stops them", 1.0, max=600.0)

    avoid_level: flag("Avoid Level", "Bend paths round the level, and keep off the ground", True)
    clearance: length("Clearance", "How far missiles keep from the level", 0.5, min=1e-3, max=1e6)

    notes: props.items("Notes", "What is asked of single missiles", StoredNote)

    detached_from: props.internal(
        PointerProperty, "The volley that this is detached from", type=Object
    )
    detached_number: props.internal(IntProperty, "The missile that it stands in for, from 0")
    is_pinned: props.internal(BoolProperty, "The curve is a detached missile's whole flight")
    pinned_hit: props.internal(StringProperty, "The wall that such a flight ends on")
    pinned_ends: props.internal(
        FloatVectorProperty, "Where its launcher and target were, in the curve's space", size=(2, 3)
    )
    launch_subframe: props.internal(FloatProperty, "Added to a detached missile's launch frame")
    hit_subframe: props.internal(FloatProperty, "Added to a detached missile's hit frame")
    last_launch_frame: props.internal(IntProperty, "The launch frame before its latest change")
    flight_frames: props.internal(IntProperty, "The length that the flight was last given")
