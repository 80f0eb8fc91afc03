"""Brings an object's baked keys from format 1 to a stand-in.

In format 1 a bake keyed the user's action, and held the curves that it displaced in the record's
`kept_action`. That action now becomes the stand-in, so the object plays the same, and the user's
is put together again beside it.
"""

import json
from typing import Any

import bpy
from bpy.props import PointerProperty
from bpy.types import Action

from ..animation import fcurves, groups
from ..animation.displaced import Displaced, constraint_stack
from ..animation.fcurves import Source, channel_of
from ..animation.stand_in import StandIn, claims_on
from ..scene import notices
from ..scene.objects import is_editable
from ..scene.records import records_of
from ..scene.settings import peek, settings

HIDDEN: Any = {"type": Action, "options": {"HIDDEN"}, "override": {"LIBRARY_OVERRIDABLE"}}
IN_MEMORY = "format_1"  # marks the stand-in state of a linked object


class Format1RecordFields:
    kept_action: PointerProperty(description="Format 1: the curves it replaced", **HIDDEN)


class Format1ObjectFields:
    shared_action: PointerProperty(description="Format 1: the action it shared", **HIDDEN)


def upgrade_keys(obj: Any) -> None:
    held = [record for record in records_of(obj) if record.displaced]
    # Not by the format number: format 2 raised that on objects which it had yet to convert.
    records = [record for record in held if "stack" not in json.loads(record.displaced)]
    if is_editable(obj) and IN_MEMORY in json.loads(peek(obj, "stand_in_state") or "{}"):
        records = held
    if not records:
        return
    for record in records:
        displaced = Displaced.of(record)
        displaced.stack = constraint_stack(obj)
        displaced.store(record)
    claims, animation = claims_on(obj), obj.animation_data
    sources = map(Source.played_by, [animation, *fcurves.strips_of(obj)] if animation else [])
    baked = next(
        (s for s in sources if any(groups.group_of(c) in claims for c in s.curves())), None
    )
    if is_editable(obj):
        _release_kept(obj, records, baked is not None and _split(obj, baked, records))
    elif baked is not None:
        _read_as_stand_in(obj, baked, records)


def _read_as_stand_in(obj: Any, baked: Source, records: list[Any]) -> None:
    """Linked data can hold no new action. The kept curves of its motion serve as its own one, and
    its other curves pass for edits to the stand-in."""
    moving = next((each for each in records if Displaced.of(each).rotation_mode), records[0])
    stand_in = StandIn(obj)
    stand_in.baked, stand_in.own = baked, Source(moving.kept_action)
    stand_in.store()
    stored = settings(obj)
    stored.stand_in_state = json.dumps(json.loads(stored.stand_in_state) | {IN_MEMORY: True})


def _release_kept(obj: Any, records: list[Any], all_returned: bool) -> None:
    for record in records:
        kept, record.kept_action = record.kept_action, None
        if not all_returned:
            notices.keep_if_unused(kept)
        elif kept is not None and not kept.users:
            bpy.data.actions.remove(kept)
    shared, settings(obj).shared_action = peek(obj, "shared_action"), None
    notices.keep_if_unused(shared)


def note_all_written(curves: list[Any]) -> None:
    """An action of format 1 lists no checksums."""
    action = curves[0].id_data if curves else None
    if action is not None and not action.encounter_written and not fcurves.is_linked(action):
        groups.note_written(action, list(filter(groups.is_baked, curves)))


def _split(obj: Any, baked: Source, records: list[Any]) -> bool:
    """False if the user has keyed a channel anew for which a curve of theirs was kept."""
    held, action, stand_in = claims_on(obj), baked.action, StandIn(obj)
    own = baked.copy(action.name)
    fcurves.remove_curves(own.bag(), [c for c in own.curves() if groups.group_of(c) in held])
    stand_in.copies = {channel_of(curve): fcurves.whole_digest(curve) for curve in own.curves()}
    kept = [curve for record in records for curve in Source(record.kept_action).curves()]
    free = [curve for curve in kept if channel_of(curve) not in stand_in.copies]
    for curve in free:
        fcurves.copy_curve(curve, own.bag())
    note_all_written(baked.curves())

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
