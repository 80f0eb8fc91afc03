"""Keys on a user's object: takes its channels over, and gives them back as they were.

A bake's curves sit in an action group of their own, which is how it knows them again. What they
displaced waits in the bake's record: curves in an action, and everything else as JSON.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.errors import EncounterError
from ..scene.objects import require_editable
from ..scene.records import record_of, records_of
from ..scene.settings import settings
from . import fcurves
from .fcurves import property_name
from .keys import Keys

GROUP_PREFIX = "Encounter "
ROTATIONS = ("rotation_euler", "rotation_quaternion", "rotation_axis_angle")
MOTION_PATHS = ("location", *ROTATIONS, "delta_location", "delta_rotation_quaternion")


@dataclass
class Displaced:
    """The user's state that a bake replaced. Its JSON is part of the file format."""

    values: dict[str, Any] = field(default_factory=dict)  # by path; None where there was none
    property_ui: dict[str, Any] = field(default_factory=dict)
    rotation_mode: str | None = None  # set where the bake owns the object's motion
    constraints: list[str] = field(default_factory=list)  # that the bake muted
    drivers: list[list[Any]] = field(default_factory=list)  # likewise, as path and index

    @classmethod
    def of(cls, record: Any) -> "Displaced":
        return cls(**json.loads(record.displaced or "{}"))


def group_name(kind: str) -> str:
    return GROUP_PREFIX + kind.title()


def is_baked(curve: Any) -> bool:
    return curve.group is not None and curve.group.name.startswith(GROUP_PREFIX)


def baked_curves(obj: Object, kind: str | None = None) -> list[Any]:
    curves = filter(is_baked, fcurves.curves_of(obj))
    return [curve for curve in curves if kind is None or curve.group.name == group_name(kind)]


def baked_properties(obj: Object, kind: str | None = None) -> dict[str, Any]:
    """The F-curve of each custom property that a bake keyed, by name."""
    named = ((property_name(curve.data_path), curve) for curve in baked_curves(obj, kind))
    return {name: curve for name, curve in named if name is not None}


def require_keyable(obj: Object, keys: Iterable[Keys] = ()) -> None:
    require_editable(obj)
    animation = obj.animation_data
    if animation is not None and animation.use_tweak_mode:
        raise EncounterError(f"'{obj.name}' is in NLA tweak mode: leave it first")
    if animation and (animation.action_blend_type != "REPLACE" or animation.action_influence < 1):
        raise EncounterError(
            f"The action of '{obj.name}' is blended in the NLA: push it down, and set the"
            " action's Blending to Replace and its Influence to 1"
        )
    for channel in keys:
        if not (np.abs(channel.values) <= np.finfo(np.float32).max).all():
            raise EncounterError(
                f"'{obj.name}' got no number for {channel.path}: check its settings"
            )
        body = obj.rigid_body
        if channel.path == "location" and body and body.type == "ACTIVE" and not body.kinematic:
            raise EncounterError(
                f"'{obj.name}' is a rigid body, which ignores keys: tick Animated in its physics"
            )
        name = property_name(channel.path)
        if name is not None and not isinstance(obj.get(name, 0), int | float | str):
            raise EncounterError(f"'{obj.name}' has a property '{name}' of its own: rename it")


def write_curves(obj: Object, kind: str, keys: Sequence[Keys]) -> None:
    """Replaces the curves of this kind, and any others on the same paths."""
    for channel in keys:
        if (name := property_name(channel.path)) is not None:
            obj[name] = float(channel.values[0])
    keyed = [channel for channel in keys if len(channel.frames)]
    _own_action(obj)
    bag = fcurves.ensure_assigned_bag(obj) if keyed else fcurves.assigned_bag(obj.animation_data)
    group, paths = group_name(kind), {channel.path for channel in keys}
    old = [
        curve
        for curve in fcurves.curves_in(bag)
        if curve.data_path in paths or (curve.group and curve.group.name == group)
    ]
    fcurves.remove_curves(bag, old)
    if "rotation_quaternion" in paths and obj.rotation_mode != "QUATERNION":
        obj.rotation_mode = "QUATERNION"
    for channel in keyed:
        values = channel.values.reshape(len(channel.frames), -1)
        for index in range(values.shape[1]):
            curve = fcurves.new_curve(bag, channel.path, index, group)
            fcurves.set_keys(curve, channel.frames, values[:, index], channel.interpolation)
    fcurves.refresh(obj)


def take_over(obj: Any, record: Any, keys: Sequence[Keys]) -> None:
    """Writes `keys`, and keeps in `record` what they displace. The channels must be free."""
    paths = paths_claimed_by(keys)
    displaced = Displaced({path: _value_at(obj, path) for path in paths})
    for path in paths:
        name = property_name(path)
        if name is not None and name in obj:
            displaced.property_ui[path] = obj.id_properties_ui(name).as_dict()
    if "location" in paths:
        displaced.rotation_mode = obj.rotation_mode
        displaced.constraints = [c.name for c in obj.constraints if c.enabled]
    drivers = obj.animation_data.drivers if obj.animation_data else ()
    displaced.drivers = [
        [d.data_path, d.array_index] for d in drivers if d.data_path in paths and not d.mute
    ]
    if (shared := _own_action(obj)) is not None:
        settings(obj).shared_action = shared
    if own := [curve for curve in fcurves.curves_of(obj) if curve.data_path in paths]:
        record.kept_action = bpy.data.actions.new(f"{obj.name} Original")
        for curve in own:
            fcurves.copy_curve(curve, fcurves.ensure_bag(record.kept_action))
        fcurves.remove_curves(fcurves.assigned_bag(obj.animation_data), own)
    record.displaced = json.dumps(asdict(displaced))
    _mute(obj, displaced, True)
    write_curves(obj, record.name, keys)


def paths_claimed_by(keys: Iterable[Keys]) -> list[str]:
    paths = [channel.path for channel in keys]
    return list(dict.fromkeys([*paths, *(MOTION_PATHS if "location" in paths else ())]))


def give_back(obj: Object, record: Any) -> None:
    if not record.displaced:
        return
    _own_action(obj)
    all_returned = _restore(obj, record)
    kept, record.kept_action, record.displaced = record.kept_action, None, ""
    if kept is not None and not all_returned:
        # The user has keyed the same channels anew since. Both are theirs, so both stay.
        kept.use_fake_user = True
    elif kept is not None and not kept.users:
        bpy.data.actions.remove(kept)


def tidy_action(obj: Any) -> None:
    """After the last bake is gone: shares the action again if it can, and drops an empty one."""
    animation, shared = obj.animation_data, settings(obj).shared_action
    settings(obj).property_unset("shared_action")
    action = animation and animation.action
    if action is None:
        return
    if shared is not None and _content(shared) == _content(action):
        fcurves.assign(obj, shared)
    elif not _content(action) and not action.use_fake_user and not len(action.pose_markers):
        animation.action = None
        if not len(animation.drivers) and not len(animation.nla_tracks):
            obj.animation_data_clear()
    if not action.users:
        bpy.data.actions.remove(action)


@contextmanager
def original_motion(objects: Iterable[Object]) -> Iterator[None]:
    """For as long as it lasts, these objects move as they did before any motion bake."""
    with ExitStack() as stack:
        for obj in objects:
            for record in records_of(obj):
                if Displaced.of(record).rotation_mode is not None:
                    stack.enter_context(_lent_back(obj, record.name))
        yield


@contextmanager
def _lent_back(obj: Any, kind: str) -> Iterator[None]:
    require_keyable(obj)
    displaced = Displaced.of(record_of(obj, kind))
    baked = Displaced({path: _value_at(obj, path) for path in displaced.values})
    baked.rotation_mode = obj.rotation_mode
    animation = obj.animation_data or obj.animation_data_create()
    action = animation.action
    scratch = action.copy() if action else bpy.data.actions.new("Encounter Scratch")
    try:
        fcurves.assign(obj, scratch)
        _restore(obj, record_of(obj, kind))
        yield
    finally:
        fcurves.assign(obj, action)
        bpy.data.actions.remove(scratch)
        _set_values(obj, baked)
        _mute(obj, displaced, True)
        fcurves.refresh(obj)


def _restore(obj: Object, record: Any) -> bool:
    """Puts back what `record` displaced. False if some curve's channel is no longer free."""
    displaced = Displaced.of(record)
    fcurves.remove_curves(fcurves.assigned_bag(obj.animation_data), baked_curves(obj, record.name))
    taken = {(curve.data_path, curve.array_index) for curve in fcurves.curves_of(obj)}
    kept = fcurves.curves_in(fcurves.bag_of(record.kept_action))
    free = [curve for curve in kept if (curve.data_path, curve.array_index) not in taken]
    for curve in free:
        fcurves.copy_curve(curve, fcurves.ensure_assigned_bag(obj))
    for path, _ in taken:
        displaced.values.pop(path, None)
    _set_values(obj, displaced)
    _mute(obj, displaced, False)
    fcurves.refresh(obj)
    return len(free) == len(kept)


def _own_action(obj: Any) -> Any:
    """Gives the object a copy of an action that it shares, and returns the shared one."""
    action = obj.animation_data and obj.animation_data.action
    if action is None or not fcurves.is_shared(obj):
        return None
    copy = action.copy()
    copy.use_fake_user = False
    fcurves.assign(obj, copy)
    return action


def _content(action: Any) -> list[tuple[bytes, int]]:
    slots = action.slots if fcurves.HAS_SLOTS else [None]
    curves = (curve for slot in slots for curve in fcurves.curves_in(fcurves.bag_of(action, slot)))
    return sorted((fcurves.keys_digest(curve), len(curve.modifiers)) for curve in curves)


def _value_at(obj: Object, path: str) -> Any:
    if (name := property_name(path)) is not None:
        return obj.get(name)
    value: Any = obj.path_resolve(path)
    return list(value) if hasattr(value, "__len__") else value


def _set_values(obj: Any, state: Displaced) -> None:
    # The mode goes first, because changing it converts the rotation.
    if state.rotation_mode is not None:
        obj.rotation_mode = state.rotation_mode
    for path, value in state.values.items():
        name = property_name(path)
        if name is None:
            setattr(obj, path, value)
        elif value is not None:
            obj[name] = value
            if path in state.property_ui:
                obj.id_properties_ui(name).update(**state.property_ui[path])
        elif name in obj:
            del obj[name]


def _mute(obj: Any, displaced: Displaced, muted: bool) -> None:
    for constraint in filter(None, map(obj.constraints.get, displaced.constraints)):
        constraint.enabled = not muted
    for path, index in displaced.drivers if obj.animation_data else ():
        if (driver := obj.animation_data.drivers.find(path, index=index)) is not None:
            driver.mute = muted
