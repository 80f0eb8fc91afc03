"""Which bakes are out of date, checked between redraws so that no panel has to wait for it."""

from bpy.types import ID, Scene

from ...core.work import Work
from ..baking.bakes import BakeKind
from ..baking.freshness import Baked, Freshness, all_bakes
from ..context import Context, current_context
from ..scene import changes
from ..scene.records import record_of
from .derived import Derived, Pace

Key = tuple[str, int, str]


def is_stale(context: Context, kind: BakeKind, owner: ID) -> bool:
    """`is_out_of_date` as it was last found. Safe in draw code."""
    return _key((kind, owner)) in stale_bakes(context)


def stale_bakes(context: Context) -> set[Key]:
    return _stale.settled(context, context.scene).result or set()


def _key(bake: Baked) -> Key:
    """A bake that is made again gets another."""
    kind, owner = bake
    return kind.name, owner.session_uid, getattr(record_of(owner, kind.name), "fingerprint", "")


def _read(context: Context, scene: Scene) -> tuple[int, int]:
    return scene.session_uid, changes.revisions.edits


def _check(asked: tuple[int, int]) -> Work[set[Key]]:
    """An edit on the way does not start it over, or it would never end during a drag."""
    found: dict[Key, bool] = {}
    seen = None
    while (context := current_context()).scene.session_uid == asked[0]:
        context.evaluated_depsgraph_get()
        if seen != changes.revisions.edits:
            seen, freshness = changes.revisions.edits, Freshness(context)
            bakes = {_key(bake): bake for bake in all_bakes(context.scene)}
        if (key := next((key for key in bakes if key not in found), None)) is None:
            return {key for key in bakes if found[key]}
        found[key] = freshness.is_out_of_date(bakes[key])
        yield len(found) / max(len(bakes), len(found))
    changes.note_edit()  # so that it is checked again when its scene is shown
    return set()


_stale = Derived[Scene, tuple[int, int], set[Key]](_read, _check, pace=Pace.CHECK)
