"""Brings baked keys up to date: their checksums, and from format 1 to a stand-in.

In format 1 a bake keyed the user's action, and held the curves that it displaced in the record's
`kept_action`. That action now becomes the stand-in, so the object plays the same, and the user's
is put together again beside it.
"""

import json
import re
import zlib
from typing import Any

import bpy
from bpy.props import PointerProperty
from bpy.types import Action

from ..animation import fcurves, groups
from ..animation.displaced import Displaced, constraint_stack
from ..animation.fcurves import Source, channel_of
from ..animation.stand_in import StandIn, claims_on
from ..scene import notices
from ..scene.meshes import column
from ..scene.objects import is_editable
from ..scene.records import records_of
from ..scene.settings import peek, settings

HIDDEN: Any = {"type": Action, "options": {"HIDDEN"}, "override": {"LIBRARY_OVERRIDABLE"}}
IN_MEMORY = "format_1"  # marks the stand-in state of a linked object
FORMAT_2_CHECKSUM_LENGTH = 8
NONE_INTACT = "0" * 16  # stands for a checksum, so that the action is not upgraded twice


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
    stand_in.name = baked.action.name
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


def upgrade_checksums(action: Any) -> None:
    """Format 2 took them of a curve's values alone, and format 1 took none."""
    noted = set(action.encounter_written.split())
    if any(len(checksum) > FORMAT_2_CHECKSUM_LENGTH for checksum in noted):
        return
    curves = (curve for source in Source.all_in(action) for curve in source.curves())
    if baked := list(filter(groups.is_baked, curves)):
        intact = [curve for curve in baked if not noted or _format_2_checksum(curve) in noted]
        action.encounter_written = " ".join(sorted(map(groups.checksum, intact))) or NONE_INTACT


def _format_2_checksum(curve: Any) -> str:
    label = f"{curve.data_path} {curve.array_index} {len(curve.modifiers)}".encode()
    return f"{zlib.crc32(label + column(curve.keyframe_points, 'co', 2)[:, 1].tobytes()):x}"


def note_stand_in_name(obj: Any) -> None:
    """Older formats did not note what they had called it."""
    if (stand_in := StandIn(obj)).exists and not stand_in.name and stand_in.baked.action:
        name = stand_in.baked.action.name
        stand_in.name = name if re.search(r" Baked(\.\d+)?$", name) else f"{obj.name} Baked"
        state = json.loads(settings(obj).stand_in_state)
        settings(obj).stand_in_state = json.dumps(state | {"name": stand_in.name})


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
    stand_in.name = action.name
    stand_in.store()
    return len(free) == len(kept)
