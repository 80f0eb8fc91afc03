"""`obj.encounter.door`, `.key` and `.switch`, and `scene.encounter.lose_on`."""

from typing import Any

from bpy.props import FloatVectorProperty, StringProperty

from ..context import Context
from ..ui import props
from ..ui.props import FIXED

SLIDES = [
    ("LEFT", "Left", "Against its own X axis"),
    ("RIGHT", "Right", "Along its own X axis"),
    ("UP", "Up", "Into the wall over it"),
    ("DOWN", "Down", "Into the floor"),
]
LOSSES = [
    ("NEVER", "Never", "The mission cannot be lost"),
    ("CAUGHT", "Caught", "It is lost when a chaser catches the player"),
    ("HIT", "Hit", "It is lost when the player is hit or caught"),
    ("SPOTTED", "Spotted", "It is lost when the player is spotted, hit or caught"),
]


def _note_need(stored: Any, context: Context) -> None:
    stored.needed_name = stored.needs.name if stored.needs else ""


class DoorSettings(props.RoleSettings):
    needs: props.object_pointer(
        "Needs", "The key or switch that opens it. If empty, it opens for anyone", update=_note_need
    )
    slide: props.choice("Slides", "Which way it is seen to open", SLIDES, default="RIGHT", **FIXED)
    # Deleting an object in the Outliner empties every pointer to it, unheard.
    needed_name: props.internal(StringProperty, "The name of what it needs")
    fitted_to: props.internal(FloatVectorProperty, "Its doorway's width, height and sill", size=3)


class KeySettings(props.RoleSettings):
    """A key has nothing to set."""


class SwitchSettings(props.RoleSettings):
    duration: props.seconds(
        "Duration", "How long it stays on. 0 is for ever", 0.0, max=3600, **FIXED
    )


class MissionFields:
    lose_on: props.choice("Lose On", "What loses the mission", LOSSES, default="CAUGHT", **FIXED)
