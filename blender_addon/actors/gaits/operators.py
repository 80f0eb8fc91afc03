"""Add Gait."""

from typing import Any

import bpy
from bpy.types import Action, Object

from ...context import Context
from ...scene.roles import give_role, selected_characters
from ...scene.settings import settings
from ...scene.units import metres_per_unit
from ...ui.operators import EncounterOperator
from .puppet import source_for

# What the name of each clip's action is likely to hold.
WORDS = {"idle": ("idle", "stand"), "walk": ("walk",), "run": ("run", "sprint", "jog")}
CORNER_RADIUS = 0.8  # metres


def _rigs(context: Context) -> list[Object]:
    return [obj for obj in selected_characters(context) if obj.type == "ARMATURE"]


class ENCOUNTER_OT_add_gait(EncounterOperator):
    """Have Simulate play the idle, walk and run actions of the selected rigs"""

    bl_idname = "encounter.add_gait"
    bl_label = "Add Gait"

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        return None if _rigs(context) else "Select a rigged character"

    def run(self, context: Context) -> None:
        for rig in give_role(context.scene, _rigs(context), "gait"):
            stored, patrol = settings(rig).gait, settings(rig).patrol
            for clip, words in WORDS.items():
                setattr(stored, clip, getattr(stored, clip) or _action_named(rig, words))
            if not patrol.corner_radius:
                patrol.corner_radius = CORNER_RADIUS / metres_per_unit(context.scene)
            if stored.walk is None:
                self.warn(f"No action of '{rig.name}' is named Walk: choose one under Gait")


def _action_named(rig: Object, words: tuple[str, ...]) -> Action | None:
    """The plainest name first: Walk before Walk Backwards."""
    known: Any = bpy.data.actions
    own = (action for action in known if not action.encounter_written)
    actions = sorted(own, key=lambda action: len(action.name))
    named = (action for word in words for action in actions if word in action.name.lower())
    return next((action for action in named if source_for(rig, action)), None)
