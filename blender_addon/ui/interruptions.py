"""Ends running jobs before anything else saves, replaces or edits the file.

A job holds the input of its own window only. Until it ends the scene is not as the user left it,
and neither a saved file nor an undo step may capture that.
"""

from bpy.types import Event, Operator

from ..context import Context
from ..live.scheduler import running_jobs
from .operators import Status

WATCH_SECONDS = 0.25
# Keys and buttons that change no data, or that come before one that may.
HARMLESS = ("MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "_SHIFT", "_CTRL", "_ALT", "OSKEY")


def interrupt_jobs(*_: object) -> None:
    for job in list(running_jobs):
        job.interrupt()


class WM_OT_encounter_watch_window(Operator):
    """Stop the job that runs in another window before a click or key takes effect in this one"""

    bl_idname = "wm.encounter_watch_window"
    bl_label = "Watch Window"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Context, event: Event) -> Status:
        self._timer = context.window_manager.event_timer_add(WATCH_SECONDS, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Status:
        if event.value == "PRESS" and not event.type.endswith(HARMLESS):
            interrupt_jobs()
        if running_jobs:
            return {"PASS_THROUGH"}
        self.cancel(context)
        return {"CANCELLED", "PASS_THROUGH"}

    def cancel(self, context: Context) -> None:
        context.window_manager.event_timer_remove(self._timer)


HANDLERS = dict.fromkeys(("save_pre", "undo_pre", "redo_pre", "load_pre"), interrupt_jobs)
