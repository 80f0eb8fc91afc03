"""A bake's curves, which sit in an action group of their own: that is how it knows them again.

The action lists a checksum of each, so that a curve that the user has keyed since is not lost.
"""

import zlib
from collections.abc import Sequence
from typing import Any

import bpy
from bpy.types import Object

from ..scene import notices
from ..scene.meshes import column
from . import fcurves
from .keys import Keys

GROUP_PREFIX = "Encounter "


def group_name(kind: str) -> str:
    return GROUP_PREFIX + kind.title()


def group_of(curve: Any) -> str:
    group = curve.group
    return "" if group is None else str(group.name)


def is_baked(curve: Any) -> bool:
    return group_of(curve).startswith(GROUP_PREFIX)


def add_group(bag: Any, kind: str, keys: Sequence[Keys]) -> None:
    """The channels must be free."""
    curves, group = [], group_name(kind)
    for channel in keys:
        values = channel.values.reshape(len(channel.frames), -1)
        for index in range(values.shape[1]):
            curves.append(fcurves.new_curve(bag, channel.path, index, group))
            fcurves.set_keys(curves[-1], channel.frames, values[:, index], channel.interpolation)
    if curves:
        note_written(bag.id_data, curves)


def note_written(action: Any, curves: list[Any]) -> None:
    _note(action, {*action.encounter_written.split(), *map(_checksum, curves)})


def note_copied(source: Any, action: Any) -> None:
    """After curves were copied from the action `source`, of which some may be an output's."""
    if source is not None and source.encounter_written:
        _note(action, {*action.encounter_written.split(), *source.encounter_written.split()})


def reworked(curves: list[Any]) -> list[Any]:
    """Those of one action's curves that are not as a bake wrote them."""
    written = set(curves[0].id_data.encounter_written.split() if curves else ())
    if not written:
        return [curve for curve in curves if not is_baked(curve)]
    return [curve for curve in curves if _checksum(curve) not in written]


def discard(obj: Object, bag: Any, curves: list[Any]) -> None:
    """Removes curves of a bake's action, and sets aside those that the user has worked on."""
    if curves:
        set_aside(obj, reworked(curves))
        fcurves.remove_curves(bag, curves)
        left = map(_checksum, filter(is_baked, fcurves.curves_in(bag)))
        _note(bag.id_data, set(bag.id_data.encounter_written.split()).intersection(left))


def set_aside(obj: Object, curves: list[Any]) -> None:
    if not curves:
        return
    action = bpy.data.actions.new(f"{obj.name} Set Aside")
    action.use_fake_user = True
    for curve in curves:
        fcurves.copy_curve(curve, fcurves.ensure_bag(action), grouped=False)
    notices.tell(f"Your keys on the baked curves of '{obj.name}' are in the action '{action.name}'")


def _note(action: Any, checksums: set[str]) -> None:
    action.encounter_written = " ".join(sorted(checksums))


def _checksum(curve: Any) -> str:
    """Of the values alone: sliding a bake along the timeline makes nothing worth keeping."""
    label = f"{curve.data_path} {curve.array_index} {len(curve.modifiers)}".encode()
    values = column(curve.keyframe_points, "co", 2)[:, 1].tobytes()
    return f"{zlib.crc32(label + values):x}"
