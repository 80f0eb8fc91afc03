"""Values that follow the scene, and are computed again only when what they read changes."""

from collections.abc import Callable, Generator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Generic, TypeVar, cast

from bpy.types import ID

from ...core.errors import EncounterError
from ...core.numerics.equality import same
from ...core.work import Work, finish
from ..context import Context, current_context
from ..scene import changes
from . import scheduler
from .scheduler import REST_SECONDS, Urgency

Inputs = TypeVar("Inputs")
Result = TypeVar("Result")
Subject = TypeVar("Subject", bound=ID)

# An entry can hold a whole level, so those of deleted objects must not pile up.
REVISIONS_KEPT_UNUSED = 200
UNREAD = object()


class Pace(Enum):
    """When a `Derived` reads and computes. All but the first are for a scene, and ignore frames."""

    AT_ONCE = "in the call, after any change"
    DRAFT = "between redraws; it finishes before it takes up a later edit, so a drag gets answers"
    CHECK = "the same, after the drafts"
    AT_REST = "between redraws, once the edits have stopped"


@dataclass(frozen=True, eq=False)
class Found(Generic[Result]):
    """A result, the reason why there is none, or at first neither."""

    result: Result | None = None
    problem: str | None = None
    is_draft: bool = False
    error: EncounterError | None = None  # that gave the problem


def found_by(work: Work[Result]) -> Work[Found[Result]]:
    try:
        return Found((yield from work))
    except EncounterError as error:
        return _failed(error)


def _failed(error: EncounterError) -> Found[Any]:
    return Found(problem=str(error), error=error.with_traceback(None))


@dataclass(eq=False)
class _Entry:
    revision: int = -1  # that it has read
    asked: int = -1  # the revision for which its task was started
    inputs: Any = UNREAD
    found: Found[Any] = field(default_factory=Found)


class _EditedError(Exception):
    """The scene was edited before all of it was read."""


class Derived(Generic[Subject, Inputs, Result]):
    """`compute(read(context, subject))`, remembered for each object or scene until a file loads.

    `read` returns plain values, never Blender data, and `compute` runs only when they differ. An
    idle redraw runs neither. At a `pace` between redraws, either may be `Work`. Where
    `refine(inputs, result)` gives `Work`, the result is a draft until that has given the exact one.
    """

    def __init__(
        self,
        read: Callable[[Context, Subject], Work[Inputs] | Inputs],
        compute: Callable[[Inputs], Work[Result] | Result],
        refine: Callable[[Inputs, Result], Work[Result] | None] | None = None,
        *,
        pace: Pace = Pace.AT_ONCE,
    ) -> None:
        self._read, self._compute, self._refine, self._pace = read, compute, refine, pace
        # What is slow to come back stays on show through an undo.
        self._entries = changes.Memory[tuple[int, int], _Entry](outlasts_undo=pace is Pace.AT_REST)
        self.computations = 0

    def __call__(self, context: Context, subject: Subject) -> Result:
        """The `latest` result, or the `EncounterError` that reading or computing raised."""
        found = self._renewed(context, subject).found
        if found.problem is not None:
            raise EncounterError(found.problem)
        return cast(Result, found.result)

    def latest(self, context: Context, subject: Subject) -> Found[Result]:
        """Safe in draw code, which is what keeps them coming."""
        return self._renewed(context, subject).found

    def settled(self, context: Context, subject: Subject) -> Found[Result]:
        """The `latest`. Without a window no timer runs, so there it finishes its work first."""
        entry = self._renewed(context, subject)
        scheduler.catch_up_without_window(entry)
        scheduler.catch_up_without_window((entry, Urgency.EXACT))
        return entry.found

    def last(self, context: Context, subject: Subject) -> Result | None:
        """With no look at the scene, so that `read` may build on it."""
        result: Result | None = self._entry(context, subject).found.result
        return result

    def forget(self, context: Context, subject: Subject) -> None:
        if (entry := self._entries.pop(self._key(context, subject), None)) is not None:
            scheduler.cancel(entry)
            scheduler.cancel((entry, Urgency.EXACT))

    def _key(self, context: Context, subject: Subject) -> tuple[int, int]:
        layer = context.view_layer.as_pointer() if self._pace is Pace.AT_ONCE else 0
        return layer, subject.session_uid

    def _entry(self, context: Context, subject: Subject) -> _Entry:
        key = self._key(context, subject)
        return self._entries.get(key) or self._entries.setdefault(key, _Entry())

    def _revision(self) -> int:
        return changes.revisions.anything if self._pace is Pace.AT_ONCE else changes.revisions.edits

    def _renewed(self, context: Context, subject: Subject) -> _Entry:
        if self._pace is Pace.AT_ONCE:
            context.evaluated_depsgraph_get()
        else:
            changes.catch_up(context)
        entry, revision = self._entry(context, subject), self._revision()
        if entry.revision == revision:
            return entry
        is_at_rest = self._pace is Pace.AT_REST
        if self._pace is Pace.AT_ONCE:
            if entry.revision < 0 or not changes.revisions.held:
                finish(self._renewing(context, subject, entry))
        elif not scheduler.is_busy(entry) or (is_at_rest and entry.asked < revision):
            rests = is_at_rest and entry.found.result is not None
            urgency = Urgency.DRAFT if self._pace is Pace.DRAFT else Urgency.CHECK
            entry.asked = revision
            work = self._between_redraws(subject.session_uid, entry)
            scheduler.start(entry, work, urgency, REST_SECONDS * rests)
        return entry

    def _between_redraws(self, scene_uid: int, entry: _Entry) -> Work[None]:
        context, before = current_context(), entry.found
        if context.scene.session_uid != scene_uid:
            return
        with suppress(_EditedError):
            yield from self._renewing(context, cast(Subject, context.scene), entry)
        if not same(before, entry.found):
            scheduler.show_result()
        elif entry.revision != self._revision():
            scheduler.redraw()  # which asks again

    def _renewing(self, context: Context, subject: Subject, entry: _Entry) -> Work[None]:
        revision = self._revision()
        try:
            inputs = self._read(context, subject)
            if isinstance(inputs, Generator):
                try:
                    inputs = yield from _unless_edited(context, inputs)
                finally:
                    revision = self._revision()  # its scratch scenes count as edits
            if not same(entry.inputs, inputs):
                yield from self._computing(inputs, entry)
        except EncounterError as error:
            scheduler.cancel((entry, Urgency.EXACT))
            entry.inputs, entry.found = UNREAD, _failed(error)
        entry.revision = revision

    def _computing(self, inputs: Any, entry: _Entry) -> Work[None]:
        scheduler.cancel((entry, Urgency.EXACT))
        entry.inputs, entry.found = UNREAD, entry.found if entry.found.error is None else Found()
        self._drop_unused(but=entry)
        self.computations += 1
        found: Any = yield from found_by(_as_work(self._compute, inputs))
        if self._refine and found.problem is None and (exact := self._refine(inputs, found.result)):
            found = Found(found.result, is_draft=True)
            delay = REST_SECONDS if self._pace is Pace.AT_ONCE else 0.0
            scheduler.start((entry, Urgency.EXACT), _refining(exact, entry), Urgency.EXACT, delay)
        entry.inputs, entry.found = inputs, found

    def _drop_unused(self, but: _Entry) -> None:
        oldest = changes.revisions.anything - REVISIONS_KEPT_UNUSED
        for key, entry in list(self._entries.items()) if self._pace is Pace.AT_ONCE else ():
            if entry.revision < oldest and entry is not but:
                del self._entries[key]


def _as_work(function: Callable[[Any], Any], argument: object) -> Work[Any]:
    result = function(argument)
    return (yield from result) if isinstance(result, Generator) else result


def _refining(exact: Work[Any], entry: _Entry) -> Work[None]:
    entry.found = yield from found_by(exact)
    scheduler.show_result()


def _unless_edited(context: Context, work: Work[Result]) -> Work[Result]:
    scene_uid = context.scene.session_uid
    with closing(work):
        while True:
            try:
                share = next(work)
            except StopIteration as end:
                return cast(Result, end.value)
            revision = changes.revisions.edits
            yield share
            changes.catch_up(context)
            if changes.revisions.edits != revision or context.scene.session_uid != scene_uid:
                raise _EditedError
