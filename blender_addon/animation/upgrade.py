"""Brings an object's bakes from format 1 to format 2.

In format 1 a bake keyed the user's action, and held the curves that it displaced in the record's
`kept_action`. That action now becomes the stand-in, so the object plays the same, and the user's
is put together again beside it.
"""

from typing import Any

import bpy

from ..scene import notices
from ..scene.formats import is_newer, stamp
from ..scene.objects import is_editable
from ..scene.records import records_of
from ..scene.settings import peek, settings
from . import fcurves, groups
from .displaced import Displaced, constraint_stack
from .fcurves import Source, channel_of
from .stand_in import StandIn, claims_on


def format_1_records(obj: Any) -> list[Any]:
    return [each for each in records_of(obj) if each.displaced and Displaced.of(each).stack is None]


def kept_curves(records: list[Any]) -> list[Any]:
    return [curve for record in records for curve in Source(record.kept_action).curves()]


def upgrade_keys(obj: Any) -> None:
    records = format_1_records(obj)
    if not records or not is_editable(obj) or is_newer(obj):
        return
    stamp(obj)
    held, animation = claims_on(obj), obj.animation_data
    players = [animation, *fcurves.strips_of(obj)] if animation else []
    sources = [Source.played_by(player) for player in players]
    baked = next((s for s in sources if any(groups.group_of(c) in held for c in s.curves())), None)
    all_returned = baked is not None and _split(obj, baked, records)
    for record in records:
        displaced = Displaced.of(record)
        displaced.stack = constraint_stack(obj)
        displaced.store(record)
        kept, record.kept_action = record.kept_action, None
        if not all_returned:
            notices.keep_if_unused(kept)
        elif kept is not None and not kept.users:
            bpy.data.actions.remove(kept)
    shared, settings(obj).shared_action = peek(obj, "shared_action"), None
    notices.keep_if_unused(shared)


def _split(obj: Any, baked: Source, records: list[Any]) -> bool:
    """False if the user has keyed a channel anew for which a curve of theirs was kept."""
    held, action, stand_in = claims_on(obj), baked.action, StandIn(obj)
    own = baked.copy(action.name)
    fcurves.remove_curves(own.bag(), [c for c in own.curves() if groups.group_of(c) in held])
    stand_in.copies = {channel_of(curve): fcurves.whole_digest(curve) for curve in own.curves()}
    kept = kept_curves(records)
    free = [curve for curve in kept if channel_of(curve) not in stand_in.copies]
    for curve in free:
        fcurves.copy_curve(curve, own.bag())
    groups.note_all_written(baked.curves())

    shared = peek(obj, "shared_action")
    same = (each for each in Source.all_in(shared) if each.digests() == own.digests())
    stand_in.baked, stand_in.own = baked, next(same, own)
    if stand_in.own is not own:
        bpy.data.actions.remove(own.action)
    elif not (own.curves() or len(action.pose_markers) or action.use_fake_user):
        bpy.data.actions.remove(own.action)
        stand_in.own = Source()
    elif action.users - action.use_fake_user == len(stand_in.players()):
        name, action.name = action.name, f"{action.name} Baked"
        own.action.name, own.action.use_fake_user = name, action.use_fake_user
        action.use_fake_user = False
    stand_in.store()
    return len(free) == len(kept)
