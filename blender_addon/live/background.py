"""Results that are too slow for a redraw, and follow the scene's edits in the background."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic

import bpy

from ...core.errors import EncounterError
from ...core.work import Result, Work, finish
from ..context import Context, current_context
from ..scene import changes
from . import scheduler


@dataclass
class _Entry(Generic[Result]):
    result: Result | None = None
    asked: int = -1  # the revision of edits that the last task was started for
    answered: int = -1


class Background(Generic[Result]):
    """`work(context, earlier result)` for each scene, once an edit has come to rest.

    It must read all that it needs of Blender before it first yields, and return plain values. To
    say that nothing has changed, it returns the earlier result.
    """

    def __init__(self, work: Callable[[Context, Result | None], Work[Result]]) -> None:
        self._work = work
        self._entries: dict[int, _Entry[Result]] = {}
        changes.forget_on_load(self._entries.clear, on_undo=False)

    def __call__(self, context: Context) -> Result | None:
        """The latest, or None before the first and for bad input. Safe in draw code."""
        context.evaluated_depsgraph_get()
        uid, revision = context.scene.session_uid, changes.revisions.edits
        entry, key = self._entries.setdefault(uid, _Entry()), (self, uid)
        is_under_way = entry.asked == revision and scheduler.is_busy(key)
        if entry.answered != revision and not is_under_way and not scheduler.running_jobs:
            delay = 0.0 if entry.result is None else scheduler.REST_SECONDS
            entry.asked = revision
            if bpy.app.background:  # where no timer runs
                finish(self._renew(uid, entry))
            else:
                scheduler.start(key, self._renew(uid, entry), scheduler.Urgency.CHECK, delay)
        return entry.result

    def _renew(self, uid: int, entry: _Entry[Result]) -> Work[None]:
        context, revision, earlier = current_context(), entry.asked, entry.result
        if context.scene.session_uid != uid:
            return
        try:
            entry.result = yield from self._work(context, earlier)
        except EncounterError:
            entry.result = None
        entry.answered = revision
        if entry.result is not earlier:
            scheduler.show_result()
