"""The one timer for work that follows the scene, in slices too short to hold up the interface."""

import math
import time
import traceback
from collections.abc import Hashable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import bpy

from ...core.work import Work
from ..context import current_context
from ..scene import changes
from ..scene.rendering import is_rendering

SLICE_SECONDS = 0.008  # and then the step that is under way
DRAFT_SLICES = 2  # a drag leaves room for one call between redraws, so a draft takes more
POLL_SECONDS = 0.02
REST_SECONDS = 0.25  # what has been left alone for this long is no longer being dragged


class Urgency(IntEnum):
    DRAFT = 0
    CHECK = 1
    EXACT = 2


@dataclass
class _Task:
    work: Work[object]
    urgency: Urgency
    due: float
    window: Any  # a timer has none of its own, and another may show another scene


# Operators in progress. They have the scene in a state that is not the user's, so tasks wait.
running_jobs: list[Any] = []
_tasks: dict[Hashable, _Task] = {}


def start(key: Hashable, work: Work[object], urgency: Urgency, delay: float = 0.0) -> None:
    """Replaces any task of this `key`. Safe in draw code.

    The user may do anything between two steps, so `work` must check before it uses Blender data.
    """
    cancel(key)
    _tasks[key] = _Task(work, urgency, time.monotonic() + delay, current_context().window)
    if not bpy.app.timers.is_registered(_tick):
        bpy.app.timers.register(_tick)


def cancel(key: Hashable) -> None:
    _tasks.pop(key, None)


def is_busy(key: Hashable = None) -> bool:
    """With that task, or with any."""
    return bool(_tasks) if key is None else key in _tasks


def run_slice(now: float = math.inf) -> None:
    """Steps the most urgent of the tasks that are due by `now`."""
    started, spent = time.perf_counter(), 0.0
    while due := [(key, task) for key, task in _tasks.items() if task.due <= now]:
        key, task = min(due, key=lambda entry: entry[1].urgency)
        if spent >= SLICE_SECONDS * (DRAFT_SLICES if task.urgency is Urgency.DRAFT else 1):
            return
        has_ended = True
        try:
            with _in_window(task.window):
                has_ended = next(task.work, None) is None
        finally:
            if has_ended and _tasks.get(key) is task:
                del _tasks[key]
        spent = time.perf_counter() - started


def catch_up_without_window(key: Hashable = None) -> None:
    """Without a window no timer runs, so that task, or every one, is done at once."""
    while bpy.app.background and is_busy(key):
        run_slice()


def stop() -> None:
    _tasks.clear()
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)


def show_result() -> None:
    """Has overlays and panels look again, though nothing in the scene has changed."""
    changes.revisions.anything += 1
    redraw()


def redraw() -> None:
    for window in current_context().window_manager.windows:
        for area in window.screen.areas:
            area.tag_redraw()


def _in_window(window: Any) -> AbstractContextManager[object]:
    windows = list(current_context().window_manager.windows)
    if len(windows) < 2 or window not in windows:
        return nullcontext()
    override: AbstractContextManager[object] = bpy.context.temp_override(window=window)
    return override


def _tick() -> float | None:
    if running_jobs or is_rendering():
        return REST_SECONDS
    try:
        run_slice(time.monotonic())
    except Exception:
        traceback.print_exc()  # a defect in one task must not stop the timer for the others
    if not _tasks:
        return None
    return 0.0 if min(task.due for task in _tasks.values()) <= time.monotonic() else POLL_SECONDS


changes.forget_on_load(stop)
