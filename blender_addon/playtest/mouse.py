"""Holds the mouse, unseen, inside a viewport."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Event, Operator

from ..context import Context
from ..ui.operators import Status
from ..viewport.borrowing import overridden


class WM_OT_encounter_hold_mouse(Operator):
    """Keep the mouse inside the viewport, so that it can turn the view without end"""

    bl_idname = "wm.encounter_hold_mouse"
    bl_label = "Hold Mouse"
    # Blender grabs for as long as such an operator runs, so a playtest cannot do it itself.
    bl_options = {"INTERNAL", "BLOCKING", "GRAB_CURSOR"}
    is_wanted = False

    def invoke(self, context: Context, event: Event) -> Status:
        self._timer = context.window_manager.event_timer_add(0.1, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Status:
        if self.is_wanted:
            return {"PASS_THROUGH"}
        self.cancel(context)
        return {"CANCELLED", "PASS_THROUGH"}

    def cancel(self, context: Context) -> None:
        context.window_manager.event_timer_remove(self._timer)


@contextmanager
def mouse_held(context: Context, area: Any, region: Any) -> Iterator[None]:
    window: Any = context.window
    holder = WM_OT_encounter_hold_mouse
    operators: Any = bpy.ops
    with overridden(holder, is_wanted=True):
        if not any(isinstance(running, holder) for running in window.modal_operators):
            with (
                context.temp_override(area=area, region=region),
                overridden(context.preferences.inputs, use_mouse_continuous=True),
            ):
                operators.wm.encounter_hold_mouse("INVOKE_DEFAULT")
        window.cursor_modal_set("NONE")
        try:
            yield
        finally:
            window.cursor_modal_restore()
