"""Base operators: they refuse with a reason, report bad input, and are one undo step."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, ClassVar

import bpy
from bpy.types import Event, Operator

from ...core.errors import EncounterError
from ...core.work import Work, finish
from ..context import Context, current_context
from ..live.scheduler import redraw, running_jobs
from ..migrations import migrate
from ..reading.level import read_hidden_instances
from ..scene import changes, notices
from ..scene.formats import require_known_format
from ..scene.objects import require_editable
from ..scene.rendering import RENDERING, is_rendering

# Long enough that quick work ends before any progress shows, short enough for Esc to feel prompt.
FIRST_SLICE_SECONDS = 0.3
SLICE_SECONDS = 0.15

Status = set[Any]


class EncounterOperator(Operator):
    bl_options = {"REGISTER", "UNDO"}
    writes_data: ClassVar[bool] = True  # False for one that only reads, such as Copy

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        """Why the button is greyed out, if it is. Runs on every redraw."""
        return None

    def run(self, context: Context) -> str | None:
        """Does the job and returns what to tell the user, or raises `EncounterError`."""
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        reason = cls.refusal(context)
        if reason is not None:
            cls.poll_message_set(reason)
        return reason is None

    def execute(self, context: Context) -> Status:
        try:
            with self.prepared(context):
                return self.succeed(self.run(context))
        except EncounterError as error:
            return self.fail(error)

    @contextmanager
    def prepared(self, context: Context) -> Iterator[None]:
        """Checks that the file may be changed, and steps out of Edit Mode for the while."""
        migrate()
        read_hidden_instances(context)
        if not self.writes_data:
            yield
            return
        require_editable(context.scene)
        require_known_format(context.scene)
        view_layer = context.view_layer
        edited = view_layer.objects.active if context.mode.startswith("EDIT") else None
        edited_uid = edited and edited.session_uid
        if edited is not None:
            bpy.ops.object.mode_set(mode="OBJECT")
        view_layer.update()
        try:
            yield
        finally:
            now_active = view_layer.objects.active
            if now_active is not None and now_active.session_uid == edited_uid:
                bpy.ops.object.mode_set(mode="EDIT")

    def succeed(self, message: str | None) -> Status:
        if message:
            self.report({"INFO"}, message)
        for notice in notices.take():
            self.warn(notice)
        changes.note_edit()
        redraw()
        return {"FINISHED"}

    def fail(self, error: EncounterError) -> Status:
        for notice in notices.take():
            self.warn(notice)
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}

    def warn(self, message: str) -> None:
        self.report({"WARNING"}, message)


class JobOperator(EncounterOperator):
    """Long work. From a button it shows progress and stops on Esc; a script runs it through."""

    # No redo panel: it would run the whole job again on every tweak.
    bl_options = {"UNDO"}

    def work(self, context: Context) -> Work[str | None]:
        """Like `run`, yielding progress. Write after the last yield, so Esc changes nothing."""
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        if is_rendering():
            cls.poll_message_set(RENDERING)
            return False
        return super().poll(context)

    def run(self, context: Context) -> str | None:
        return finish(self.work(context))

    def invoke(self, context: Context, event: Event) -> Status:
        return self.launch(context)

    def launch(self, context: Context) -> Status:
        if bpy.app.background or context.window is None:
            return super().execute(context)
        if context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        # The context that is passed in is only good for this call.
        self._job = self._prepared_work(current_context())
        self._timer: Any = None
        self._window = context.window
        status = self._advance(context, FIRST_SLICE_SECONDS)
        if status == {"RUNNING_MODAL"}:
            self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
            context.window_manager.modal_handler_add(self)
            context.window.cursor_modal_set("WAIT")
            running_jobs.append(self)
            _watch_other_windows(context)
        return status

    def modal(self, context: Context, event: Event) -> Status:
        if event.type == "ESC" or self not in running_jobs:
            self.cancel(context)
            return self.stopped()
        if event.type == "TIMER" and not is_rendering():  # a script may have started one
            return self._advance(context, SLICE_SECONDS)
        # Other input is swallowed: an edit now would pull data from under the job.
        return {"RUNNING_MODAL"}

    def stopped(self) -> Status:
        self.report({"INFO"}, f"{self.bl_label} was stopped, and changed nothing")
        return {"CANCELLED"}

    def cancel(self, context: Context) -> None:
        self._drop_work(context)
        if self._timer is not None:
            context.window_manager.event_timer_remove(self._timer)
            self._timer = None

    def interrupt(self) -> None:
        """Takes the job back from outside its window. The operator ends on its next event."""
        with bpy.context.temp_override(window=self._window):
            self._drop_work(current_context())

    def _drop_work(self, context: Context) -> None:
        changes.revisions.held = False
        if self in running_jobs:
            running_jobs.remove(self)
            self._window.cursor_modal_restore()
        self._job.close()
        context.workspace.status_text_set(None)

    def _prepared_work(self, context: Context) -> Work[str | None]:
        with self.prepared(context), closing(self.work(context)) as work:
            return (yield from work)

    def _advance(self, context: Context, seconds: float) -> Status:
        changes.revisions.held = False
        deadline = time.perf_counter() + seconds
        try:
            share = next(self._job)
            while time.perf_counter() < deadline:
                share = next(self._job)
        except BaseException as ending:
            self.cancel(context)
            if isinstance(ending, StopIteration):
                return self.succeed(ending.value)
            if isinstance(ending, EncounterError):
                return self.fail(ending)
            raise
        changes.revisions.held = True
        bar = "▰" * round(share * 20) + "▱" * (20 - round(share * 20))
        context.workspace.status_text_set(f"{self.bl_label}  {bar}  {share:.0%}    Esc: stop")
        return {"RUNNING_MODAL"}


def _watch_other_windows(context: Context) -> None:
    operators: Any = bpy.ops
    for window in [each for each in context.window_manager.windows if each != context.window]:
        with context.temp_override(window=window):
            operators.wm.encounter_watch_window("INVOKE_DEFAULT")


def stop_running_jobs() -> None:
    for job in list(running_jobs):
        job.interrupt()
        job.cancel(current_context())
