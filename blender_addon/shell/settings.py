"""The parts of `obj.encounter` and `scene.encounter` that all features share."""

import math
from typing import Any

from bpy.props import FloatProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import ID, Action, Collection, Object, PropertyGroup

from ...core.movement.body import Body
from ..context import Context
from ..migrations.keys import Format1ObjectFields, Format1RecordFields
from ..migrations.outputs import Format2OutputFields
from ..scene.rendering import is_rendering
from ..scene.roles import note_player
from ..ui import props
from ..ui.props import FIXED

BODY = Body()
BLOCKING = [
    ("AUTO", "Automatic", "It blocks, unless it is an actor, a cutter or a baked result"),
    ("SOLID", "Blocker", "It always blocks"),
    ("GLASS", "See-Through", "It stops bodies and shots, but not sight"),
    ("IGNORE", "Ignored", "It blocks nothing"),
]


class OutputEntry(Format2OutputFields, PropertyGroup):
    name: props.internal(StringProperty, "The key under which the bake made it")
    block: props.internal(PointerProperty, "What the bake made", type=ID)


class BakeRecord(Format1RecordFields, PropertyGroup):
    name: props.internal(StringProperty, "The kind of bake")
    fingerprint: props.internal(StringProperty, "A digest of what it was baked from")
    displaced: props.internal(StringProperty, "The values that its keys replaced, as JSON")
    partner: props.internal(
        PointerProperty, "The other object that its bake keys, or whose bake keys it", type=Object
    )
    outputs: props.items("Outputs", "What it made", OutputEntry)
    written: props.internal(StringProperty, "How it left its outputs, packed")
    pointed_at: props.items("Pointed At", "The other data that it left them using", OutputEntry)
    blender: props.internal(StringProperty, "The version of Blender that described them")


class EventEntry(PropertyGroup):
    bake: props.internal(StringProperty, "The kind of bake that found it")
    kind: props.internal(StringProperty, "What happened")
    actor: props.internal(PointerProperty, "Who did it", type=Object)
    other: props.internal(PointerProperty, "To whom it happened", type=Object)
    frame: props.internal(FloatProperty, "When it began")
    end_frame: props.internal(FloatProperty, "When it ended")
    marker: props.internal(StringProperty, "The name of its timeline marker")


class StoredFields:
    format_version: props.internal(IntProperty, "The version of the stored settings")
    bakes: props.items("Bakes", "What each bake made and replaced here", BakeRecord)


class ObjectFields(StoredFields, Format1ObjectFields):
    blocking: props.choice(
        "Counts As",
        "What this object is to sight, shots, walking and floor areas",
        BLOCKING,
        structure=True,
        **FIXED,
    )
    own_action: props.internal(PointerProperty, "Its action before it was baked", type=Action)
    stand_in_action: props.internal(PointerProperty, "The action with its bakes", type=Action)
    stand_in_state: props.internal(StringProperty, "What the one copied from the other, as JSON")


def _jump_to_event(self: Any, context: Context) -> None:
    if 0 <= self.event_index < len(self.events) and not is_rendering():
        self.id_data.frame_set(math.ceil(self.events[self.event_index].frame - 1e-3))


class SceneFields(StoredFields):
    show_overlays: props.flag("Overlays", "Draw sectors, probes and the rest in the viewport", True)
    blockers: props.pointer(
        "Only", "Only this collection, and tagged floors, block. If empty, all meshes do",
        Collection,
    )  # fmt: skip
    player: props.object_pointer(
        "Player",
        "Whom guards look for, chase and shoot at",
        update=lambda self, _: note_player(self.id_data),
    )
    own_player: props.internal(PointerProperty, "The last player that no bake made", type=Object)
    walk_speed: props.speed(
        "Walk Speed", "The player's speed on a floor without drag", 3.0, **FIXED
    )
    player_radius: props.length("Radius", "Half the player's width", BODY.radius, min=1e-4, **FIXED)
    player_height: props.length(
        "Height", "The player's height, standing", BODY.height, min=1e-4, **FIXED
    )
    crouch_height: props.length(
        "Crouched", "The player's height, crouched", BODY.crouch_height, min=1e-4, **FIXED
    )
    sight_height: props.length(
        "Seen At", "The height, above a standing target's feet, that guards look at", 1.5, **FIXED
    )
    step_height: props.length(
        "Step", "The tallest ledge that can be walked", BODY.step_height, **FIXED
    )
    max_slope: props.angle(
        "Slope",
        "The steepest floor that can be walked",
        BODY.max_slope,
        min=0,
        max=math.radians(85),
        **FIXED,
    )
    jump_height: props.length(
        "Jump", "How high the player jumps. At 0 it cannot jump", BODY.jump_height, **FIXED
    )
    max_drop: props.length(
        "Drop",
        "The longest fall that the player and chasers take. At 0 a ledge stops them",
        BODY.max_drop,
        **FIXED,
    )
    gravity: props.number(
        "Gravity",
        "How fast a body that jumps or drops gains speed downwards",
        BODY.gravity,
        min=1e-3,
        unit="ACCELERATION",
        **FIXED,
    )
    events: props.items("Events", "What the bakes found to happen", EventEntry)
    event_index: props.internal(
        IntProperty, "Click to go to this frame", name="Event", default=-1, update=_jump_to_event
    )
