"""Results that are too slow for a redraw, and follow the scene's edits in the background."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic

from ...core.errors import EncounterError
from ...core.work import Result, Work
from ..context import Context, current_context
from ..scene import changes
from . import scheduler


@dataclass
class _Entry(Generic[Result]):
    result: Result | None = None
    answered: int = -1  # the revision of edits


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
        uid = context.scene.session_uid
        entry = self._entries.setdefault(uid, _Entry())
        delay = 0.0 if entry.result is None else scheduler.REST_SECONDS
        if not scheduler.running_jobs and scheduler.start_if_edited(
            (self, uid), entry.answered, self._renew(uid, entry), scheduler.Urgency.CHECK, delay
        ):
            scheduler.catch_up_without_window((self, uid))
        return entry.result

    def _renew(self, uid: int, entry: _Entry[Result]) -> Work[None]:
        context, revision, earlier = current_context(), changes.revisions.edits, entry.result
        if context.scene.session_uid != uid:
            return
        try:
            entry.result = yield from self._work(context, earlier)
        except EncounterError:
            entry.result = None
        entry.answered = revision
        if entry.result is not earlier:
            scheduler.show_result()
