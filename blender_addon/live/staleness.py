"""Which bakes are out of date, checked between redraws so that no panel has to wait for it."""

from collections import defaultdict
from dataclasses import dataclass, field

from bpy.types import ID

from ...core.work import Work
from ..baking.bakes import BakeKind
from ..baking.freshness import Baked, Freshness, all_bakes
from ..context import Context, current_context
from ..scene import changes
from ..scene.records import record_of
from . import scheduler

Key = tuple[str, int, str]


@dataclass
class _State:
    revision: int = -1  # of edits
    stale: set[Key] = field(default_factory=set)


_states: defaultdict[int, _State] = defaultdict(_State)
changes.forget_on_load(_states.clear)


def is_stale(context: Context, kind: BakeKind, owner: ID) -> bool:
    """`is_out_of_date` as it was last found. Safe in draw code."""
    return _key((kind, owner)) in stale_bakes(context)


def stale_bakes(context: Context) -> set[Key]:
    changes.catch_up(context)
    uid = context.scene.session_uid
    if scheduler.start_if_edited(
        (_check, uid), _states[uid].revision, _check(uid), scheduler.Urgency.CHECK
    ):
        scheduler.catch_up_without_window()
    return _states[uid].stale


def _key(bake: Baked) -> Key:
    """A bake that is made again gets another."""
    kind, owner = bake
    return kind.name, owner.session_uid, getattr(record_of(owner, kind.name), "fingerprint", "")


def _check(uid: int) -> Work[None]:
    """An edit on the way does not start it over, or it would never end during a drag."""
    found: dict[Key, bool] = {}
    began, seen = changes.revisions.edits, None
    while (context := current_context()).scene.session_uid == uid:
        context.evaluated_depsgraph_get()
        if seen != changes.revisions.edits:
            seen, freshness = changes.revisions.edits, Freshness(context)
            bakes = {_key(bake): bake for bake in all_bakes(context.scene)}
        if (key := next((key for key in bakes if key not in found), None)) is None:
            state = _State(began, {key for key in bakes if found[key]})
            if state.stale != _states[uid].stale or began != seen:
                scheduler.show_result()
            _states[uid] = state
            return
        found[key] = freshness.is_out_of_date(bakes[key])
        yield len(found) / max(len(bakes), len(found))
