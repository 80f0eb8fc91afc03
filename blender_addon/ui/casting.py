"""The base of operators that make actors of the selection, which takes them out of the level."""

from typing import Any

from bpy.types import Event, Object

from ..context import Context
from ..reading.classify import Part, is_scenery
from ..reading.level import level_reader
from ..scene.roles import selected_characters
from .operators import EncounterOperator, Status


class CastingOperator(EncounterOperator):
    """A button asks before it casts a floor or a wall. A script is only warned."""

    def invoke(self, context: Context, event: Event) -> Status:
        if (obj := _selected_scenery(context)) is None:
            return self.execute(context)
        manager: Any = context.window_manager
        asked: Status = manager.invoke_confirm(
            self,
            event,
            title=f"'{obj.name}' looks like part of the level",
            message="As a guard it blocks nothing. For a new guard, deselect it or use Add Guard",
            confirm_text="Make It a Guard",
            icon="WARNING",
        )
        return asked

    def execute(self, context: Context) -> Status:
        obj = None if self.options.is_invoke else _selected_scenery(context)
        status = super().execute(context)
        if obj is not None and status == {"FINISHED"}:
            self.warn(
                f"'{obj.name}' looks like part of the level, but is now a guard:"
                " for a new guard, deselect it first"
            )
        return status


def _selected_scenery(context: Context) -> Object | None:
    chosen = selected_characters(context)
    suspects = [obj for obj in chosen if obj.type == "MESH" and is_scenery(obj, context.scene)]
    parts = level_reader(context).classification.parts if suspects else {}
    return next((obj for obj in suspects if parts.get(obj.session_uid, Part.ACTOR).counts), None)
