"""The base of operators that make actors of the selection, which takes them out of the level."""

from typing import Any

from bpy.types import Event, Object

from ..context import Context
from ..reading.classify import Part
from ..reading.level import level_reader
from ..scene.roles import role_of, selected_characters
from ..scene.units import metres_per_unit
from .operators import EncounterOperator, Status

WIDEST_ACTOR = 3.0  # metres
FLATTEST_ACTOR = 0.15  # its least size, as a share of its greatest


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
    scale = metres_per_unit(context.scene)

    def looks_like_it(obj: Object) -> bool:
        least, _, most = sorted(size * scale for size in obj.dimensions[:])
        is_slab = most >= 1 and least < FLATTEST_ACTOR * most
        return bool(role_of(obj, "floor")) or most > WIDEST_ACTOR or is_slab

    suspects = [
        obj for obj in selected_characters(context) if obj.type == "MESH" and looks_like_it(obj)
    ]
    parts = level_reader(context).classification.parts if suspects else {}
    return next((obj for obj in suspects if parts.get(obj.session_uid, Part.ACTOR).counts), None)
