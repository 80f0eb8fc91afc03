"""A bake's curves, which sit in an action group of their own: that is how it knows them again.

The action lists a checksum of each, so that a curve that the user has keyed since is not lost.
"""

import zlib
from collections.abc import Iterable, Sequence
from typing import Any

import bpy
from bpy.types import FCurve, Object

from ..scene import notices
from ..scene.meshes import column
from ..scene.rna import layout_of, read_columns
from . import fcurves
from .keys import Keys

GROUP_PREFIX = "Encounter "
PLACES = ("co", "handle_left", "handle_right")

_new_key: dict[str, list[bytes]] = {}  # what else Blender gives one, by its interpolation


def group_name(kind: str) -> str:
    return GROUP_PREFIX + kind.title()


def group_of(curve: Any) -> str:
    group = curve.group
    return "" if group is None else str(group.name)


def is_baked(curve: Any) -> bool:
    return group_of(curve).startswith(GROUP_PREFIX)


def add_group(bag: Any, kind: str, keys: Sequence[Keys]) -> None:
    """The channels must be free."""
    checksums, group = [], group_name(kind)
    for channel in keys:
        values = channel.values.reshape(len(channel.frames), -1)
        for index in range(values.shape[1]):
            curve = fcurves.new_curve(bag, channel.path, index, group)
            fcurves.set_keys(curve, channel.frames, values[:, index], channel.interpolation)
            checksums.append(_checksum_of_new(curve, channel.interpolation))
    if checksums:
        _note(bag.id_data, {*bag.id_data.encounter_written.split(), *checksums})


def note_copied(source: Any, action: Any) -> None:
    """After curves were copied from the action `source`, of which some may be an output's."""
    if source is not None and source.encounter_written:
        _note(action, {*action.encounter_written.split(), *source.encounter_written.split()})


def reworked(curves: list[Any]) -> list[Any]:
    """Those of one action's curves that are not as a bake wrote them."""
    written = set(curves[0].id_data.encounter_written.split() if curves else ())
    return [curve for curve in curves if checksum(curve) not in written]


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
    """Of all that a curve stores: every key's time, value, handles and interpolation."""
    columns = read_columns(curve.keyframe_points)
    places = [columns.pop(name, b"") for name in PLACES]
    return _checksum(curve, places, columns.values())


def _checksum_of_new(curve: Any, interpolation: str) -> str:
    """The same, sooner: but for their places, all new keys are alike."""
    points = curve.keyframe_points
    count = len(points)
    if interpolation not in _new_key:
        columns = read_columns(points)
        others = (values for name, values in columns.items() if name not in PLACES)
        _new_key[interpolation] = [values[: len(values) // count] for values in others]
    places = [column(points, name, 2).tobytes() for name in PLACES]
    return _checksum(curve, places, [value * count for value in _new_key[interpolation]])


def _checksum(curve: Any, places: list[bytes], others: Iterable[bytes]) -> str:
    group = curve.group
    settings = layout_of(FCurve).values(curve), len(curve.modifiers), bool(group and group.mute)
    # A column of zeros, as a later Blender would add to old keys, counts for nothing.
    style = zlib.crc32(b"".join([repr(settings).encode(), *(v.rstrip(b"\0") for v in others)]))
    return f"{zlib.crc32(b''.join(places)):08x}{style:08x}"
