"""Results that follow the scene, and are computed again only when their inputs change."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from bpy.types import ID

from ...core.errors import EncounterError
from ...core.numerics.equality import same
from ..context import Context
from ..scene import changes

Inputs = TypeVar("Inputs")
Result = TypeVar("Result")
Subject = TypeVar("Subject", bound=ID)

# An entry can hold a whole level, so those of deleted objects must not pile up.
REVISIONS_KEPT_UNUSED = 200


@dataclass
class _Entry:
    revision: int
    inputs: Any = None
    result: Any = None
    problem: str | None = None


class Live(Generic[Subject, Inputs, Result]):
    """`compute(read(context, subject))`, remembered for each object or scene.

    `read` runs after any change in Blender, so it must be cheap, and it must return plain values,
    never Blender data. `compute` runs only when they differ. An idle redraw runs neither.
    """

    def __init__(
        self, read: Callable[[Context, Subject], Inputs], compute: Callable[[Inputs], Result]
    ) -> None:
        self._read, self._compute = read, compute
        self._entries: dict[tuple[int, int], _Entry] = {}
        self.computations = 0
        changes.forget_on_load(self._entries.clear)

    def __call__(self, context: Context, subject: Subject) -> Result:
        """The result, or the `EncounterError` that reading or computing raised."""
        context.evaluated_depsgraph_get()
        key = context.view_layer.as_pointer(), subject.session_uid
        entry = self._entries.get(key)
        revisions = changes.revisions
        if entry is None or (entry.revision != revisions.anything and not revisions.held):
            entry = self._entries[key] = self._renewed(context, subject, entry)
        if entry.problem is not None:
            raise EncounterError(entry.problem)
        result: Result = entry.result
        return result

    def _renewed(self, context: Context, subject: Subject, old: _Entry | None) -> _Entry:
        entry = _Entry(changes.revisions.anything)
        try:
            entry.inputs = self._read(context, subject)
            if old is not None and old.inputs is not None and same(old.inputs, entry.inputs):
                entry.result, entry.problem = old.result, old.problem
            else:
                self._drop_unused()
                self.computations += 1
                entry.result = self._compute(entry.inputs)
        except EncounterError as error:
            entry.problem = str(error)
        return entry

    def _drop_unused(self) -> None:
        oldest = changes.revisions.anything - REVISIONS_KEPT_UNUSED
        for key in [key for key, entry in self._entries.items() if entry.revision < oldest]:
            del self._entries[key]
