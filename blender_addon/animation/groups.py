"""A bake's curves, which sit in an action group of their own: that is how it knows them again.

The action lists a checksum of each, so that a curve that the user has keyed since is not lost.
"""

import zlib
from collections.abc import Iterable, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import FCurve, Object

from ..scene import notices
from ..scene.meshes import column
from ..scene.rna import layout_of, read_columns
from . import fcurves
from .keys import Keys

GROUP_PREFIX = "Encounter "
HANDLES = ("handle_left", "handle_right")
CHANNEL = ("data_path", "array_index")

_new_styles: dict[str, str] = {}  # by interpolation


def group_name(kind: str) -> str:
    return GROUP_PREFIX + kind.title()


def group_of(curve: Any) -> str:
    group = curve.group
    return "" if group is None else str(group.name)


def is_baked(curve: Any) -> bool:
    return group_of(curve).startswith(GROUP_PREFIX)


def add_group(bag: Any, kind: str, keys: Sequence[Keys]) -> None:
    """The channels must be free."""
    if not keys:
        return
    name, curves = group_name(kind), bag.fcurves
    group = bag.groups.get(name) or bag.groups.new(name)
    checksums = set(bag.id_data.encounter_written.split())
    for each in keys:
        for index, pairs in enumerate(fcurves.key_pairs(each.frames, each.values)):
            curve, channel = curves.new(each.path, index=index), f"{each.path} {index}"
            curve.group = group
            fcurves.fill(curve, pairs, each.interpolation)
            checksums.add(_checksum_of_new(curve, channel, pairs, each.interpolation))
    _note(bag.id_data, checksums)


def note_copied(source: Any, action: Any) -> None:
    """After curves were copied from the action `source`, of which some may be an output's."""
    if source is not None and source.encounter_written:
        _note(action, {*action.encounter_written.split(), *source.encounter_written.split()})


def reworked(curves: list[Any]) -> list[Any]:
    """Those of one action's curves that are not as a bake wrote them."""
    written = set(curves[0].id_data.encounter_written.split() if curves else ())
    return [
        curve for curve in curves if checksum(curve) not in written or _has_moved_handles(curve)
    ]


def discard(obj: Object, bag: Any, curves: list[Any]) -> None:
    """Removes curves of a bake's action, and sets aside those that the user has worked on."""
    if curves:
        set_aside(obj, reworked(curves))
        fcurves.remove_curves(bag, curves)
        left = map(checksum, filter(is_baked, fcurves.curves_in(bag)))
        _note(bag.id_data, set(bag.id_data.encounter_written.split()).intersection(left))


def set_aside(obj: Object, curves: list[Any]) -> None:
    if not curves:
        return
    action = bpy.data.actions.new(f"{obj.name} Set Aside")
    action.use_fake_user = True
    for curve in curves:
        copy = fcurves.copy_curve(curve, fcurves.ensure_bag(action), grouped=False)
        copy.mute |= bool(curve.group and curve.group.mute)
    notices.tell(f"Your keys on the baked curves of '{obj.name}' are in the action '{action.name}'")


def _note(action: Any, checksums: set[str]) -> None:
    action.encounter_written = " ".join(sorted(checksums))


def checksum(curve: Any) -> str:
    """Of all that a curve stores but the places of its handles, which follow from the rest."""
    columns = read_columns(curve.keyframe_points, but=HANDLES)
    pairs = columns.pop("co", b"")
    return _checksum(fcurves.channel_of(curve), pairs, _style_of(curve, columns.values()))


def _checksum_of_new(curve: Any, channel: str, pairs: Any, interpolation: str) -> str:
    """The same, unread: but for their channel and their `pairs`, all new curves are alike."""
    # Blender merges keys that are very near.
    if interpolation not in _new_styles or len(curve.keyframe_points) < len(pairs):
        found = checksum(curve)
        _new_styles[interpolation] = found[-8:]
        return found
    return _checksum(channel, pairs, _new_styles[interpolation])


def _checksum(channel: str, pairs: Any, style: str) -> str:
    return f"{zlib.crc32(pairs, zlib.crc32(channel.encode())):08x}{style}"


def _has_moved_handles(curve: Any) -> bool:
    """Dragging an automatic handle changes its type, but a script can just move it."""
    points = curve.keyframe_points
    before = [column(points, name, 2) for name in HANDLES]
    points.handles_recalc()
    has_moved = False
    for name, places in zip(HANDLES, before, strict=True):
        if (automatic := column(points, name, 2)).tobytes() != places.tobytes():
            points.foreach_set(name, places.ravel())
            has_moved |= not np.allclose(automatic, places, atol=1e-5)  # another Blender's rounding
    return has_moved


def _style_of(curve: Any, columns: Iterable[bytes]) -> str:
    group, count = curve.group, len(curve.keyframe_points)
    settings = layout_of(FCurve, CHANNEL).values(curve), len(curve.modifiers)
    digest = zlib.crc32(repr((settings, bool(group and group.mute))).encode())
    for values in columns:
        first = values[: len(values) // count]
        # A column of zeros, as a later Blender would add to old keys, counts for nothing.
        digest = zlib.crc32(first.rstrip(b"\0") if first * count == values else values, digest)
    return f"{digest:08x}"
