"""F-curves on every Blender version: in an action up to 4.3, in a slot's channel bag after."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Action

from ...core.numerics.arrays import Floats
from ..scene.meshes import column

HAS_SLOTS = bpy.app.version >= (4, 4, 0)
GAIT_TRACKS = {clip: f"Encounter {clip.title()}" for clip in ("idle", "walk", "run")}
INTERPOLATION_CODES = {"CONSTANT": 0, "LINEAR": 1, "BEZIER": 2}
# Types come before positions: setting a handle's type would move it.
KEY_COLUMNS = (
    *((name, 1, np.int32) for name in ("interpolation", "easing", "type")),
    *((name, 1, np.int32) for name in ("handle_left_type", "handle_right_type")),
    *((name, 2, np.float32) for name in ("co", "handle_left", "handle_right")),
    *((name, 1, np.float32) for name in ("amplitude", "back", "period")),
)


def assigned_bag(user: Any) -> Any:
    """What holds the `.fcurves` and `.groups` that animation data or a strip plays, or None."""
    return user and (_bag_of(user.action_slot) if HAS_SLOTS else user.action)


def _bag_of(slot: Any) -> Any:
    for layer in slot.id_data.layers if slot else ():
        for strip in layer.strips:
            return strip.channelbag(slot)
    return None


def curves_in(bag: Any) -> list[Any]:
    return [] if bag is None else bag.fcurves[:]


def curves_of(block: Any) -> list[Any]:
    """The curves of the active action of an object or other data-block."""
    return curves_in(assigned_bag(block.animation_data))


def keyed_span(obj: Any) -> tuple[float, float] | None:
    """The frames of the first and last location key of the active action, if it has any."""
    curves = [curve for curve in curves_of(obj) if curve.data_path == "location"]
    ranges = np.array([curve.range()[:] for curve in curves if len(curve.keyframe_points)])
    return (float(ranges.min()), float(ranges.max())) if len(ranges) else None


def is_gait_track(track: Any) -> bool:
    """Whether a simulation made it."""
    return track.name in GAIT_TRACKS.values()


def tracks_of(block: Any, *, gaits: bool = False) -> list[Any]:
    return [track for track in block.animation_data.nla_tracks if gaits or not is_gait_track(track)]


def strips_of(block: Any, *, gaits: bool = False) -> Iterator[Any]:
    waiting = [strip for track in tracks_of(block, gaits=gaits) for strip in track.strips]
    while waiting:
        yield (strip := waiting.pop())
        waiting += strip.strips


def animated_channels(block: ID) -> set[tuple[str, int]]:
    """The path and index of all that keys, NLA strips or drivers change on `block`."""
    return {(curve.data_path, curve.array_index) for curve in played_curves(block)}


def played_curves(block: ID) -> list[Any]:
    if (animation := getattr(block, "animation_data", None)) is None:
        return []
    curves = [*curves_in(assigned_bag(animation)), *animation.drivers]
    for strip in strips_of(block, gaits=True) if animation.nla_tracks else ():
        curves += curves_in(assigned_bag(strip))
    return curves


def property_name(path: str) -> str | None:
    """The custom property that a data path names, if it names one."""
    return bpy.utils.unescape_identifier(path[2:-2]) if path.startswith('["') else None


def ensure_bag(action: Any, slot: Any = None) -> Any:
    if not HAS_SLOTS:
        return action
    slot = slot or next(iter(action.slots), None) or action.slots.new("OBJECT", action.name)
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    return strip.channelbag(slot, ensure=True)


def ensure_assigned_bag(obj: Any) -> Any:
    animation = obj.animation_data or obj.animation_data_create()
    if animation.action is None:
        animation.action = bpy.data.actions.new(f"{obj.name}Action")
    if not HAS_SLOTS:
        return animation.action
    if not len(animation.action.slots):
        # `slots.new` searches the whole file for users, which is quadratic over a large bake.
        seed = animation.action.fcurve_ensure_for_datablock(obj, "location")
        assigned_bag(animation).fcurves.remove(seed)
    elif animation.action_slot is None:
        animation.action_slot = animation.action.slots.new("OBJECT", obj.name)
    return ensure_bag(animation.action, animation.action_slot)


def assign(obj: Any, action: Action | None) -> None:
    """Swaps the action for a copy or the original, and keeps to the slot of the same name."""
    animation = obj.animation_data
    slot = animation.action_slot.identifier if HAS_SLOTS and animation.action_slot else None
    animation.action = action
    if slot and action is not None:
        animation.action_slot = animation.action.slots.get(slot) or animation.action_slot


def is_linked(action: Any) -> bool:
    return bool(action.library or action.override_library)


@dataclass(frozen=True)
class Source:
    """An action or none, and one of its slots, by the handle that outlasts a rename."""

    action: Any = None
    handle: int | None = None  # None is the first slot, as a file of Blender 4.3 gets it; 0 is none

    @classmethod
    def played_by(cls, player: Any) -> "Source":
        """Of animation data or an NLA strip."""
        return cls(player.action, player.action_slot_handle if HAS_SLOTS else None)

    @classmethod
    def all_in(cls, action: Any) -> list["Source"]:
        if action is None:
            return []
        return [cls(action, slot.handle) for slot in action.slots] if HAS_SLOTS else [cls(action)]

    def bag(self) -> Any:
        return _bag_of(self._slot()) if HAS_SLOTS else self.action

    def curves(self) -> list[Any]:
        return curves_in(self.bag())

    def digests(self) -> list[str]:
        return sorted(map(whole_digest, self.curves()))

    def has_other_curves(self) -> bool:
        return any(each.curves() for each in Source.all_in(self.action) if each.bag() != self.bag())

    def assign_to(self, player: Any) -> None:
        player.action = self.action
        if HAS_SLOTS and self.action is not None and player.action_slot != self._slot():
            player.action_slot = self._slot()

    def copy(self, name: str) -> "Source":
        """A new local action with this slot alone."""
        if self.bag() is None or is_linked(self.action) or len(Source.all_in(self.action)) > 1:
            action: Any = bpy.data.actions.new(name)
            bag = ensure_bag(action)
            for curve in self.curves():
                copy_curve(curve, bag)
            if self.action is not None:
                action.encounter_written = self.action.encounter_written
                for marker in self.action.pose_markers:
                    action.pose_markers.new(marker.name).frame = marker.frame
        else:
            action = self.action.copy()
            action.name, action.use_fake_user = name, False
        return Source.all_in(action)[0]

    def copy_with(self, curves: list[Any], name: str) -> "Source":
        """A new action that holds `curves`, which is quickest where most are this one's."""
        mine = {channel_of(curve) for curve in curves if curve.id_data == self.action}
        copy = self.copy(name)
        remove_curves(copy.bag(), [c for c in copy.curves() if channel_of(c) not in mine])
        for curve in curves:
            if curve.id_data != self.action:
                copy_curve(curve, copy.bag())
        return copy

    def _slot(self) -> Any:
        slots = self.action.slots if self.action else ()
        return next((slot for slot in slots if self.handle in (None, slot.handle)), None)


def channel_of(curve: Any) -> str:
    return f"{curve.data_path} {curve.array_index}"


def new_curve(bag: Any, path: str, index: int, group: str | None) -> Any:
    curve = bag.fcurves.new(path, index=index)
    if group is not None:
        curve.group = bag.groups.get(group) or bag.groups.new(group)
    return curve


def remove_curves(bag: Any, curves: list[Any]) -> None:
    names = {curve.group.name for curve in curves if curve.group}
    for curve in curves:
        bag.fcurves.remove(curve)
    for group in filter(None, map(bag.groups.get, names) if curves else ()):
        if not len(group.channels):
            bag.groups.remove(group)


def set_keys(curve: Any, frames: Floats, values: Floats, interpolation: str) -> None:
    fill(curve, key_pairs(frames, values)[0], interpolation)


def key_pairs(frames: Floats, values: Floats) -> Floats:
    """Each component's keys (components, k, 2) as Blender stores them."""
    components = np.reshape(values, (len(frames), -1)).T
    pairs = np.empty((*components.shape, 2), dtype=np.float32)
    pairs[:, :, 0], pairs[:, :, 1] = frames, components
    return pairs


def fill(curve: Any, pairs: Floats, interpolation: str) -> None:
    """Keys a new curve in bulk, which is far quicker than `keyframe_insert`."""
    # Smoothing handles is a third of the work, and only Bezier keys use theirs.
    curve.auto_smoothing = "CONT_ACCEL" if interpolation == "BEZIER" else "NONE"
    points = curve.keyframe_points
    points.add(len(pairs))
    points.foreach_set("co", pairs.ravel())
    # As single bytes, which is how Blender stores them, they are copied without conversion.
    points.foreach_set("interpolation", bytes([INTERPOLATION_CODES[interpolation]]) * len(pairs))
    curve.update()


def copy_curve(source: Any, bag: Any, *, grouped: bool = True) -> Any:
    """Copies a curve into another action: keys, handles, modifiers and all."""
    group = source.group if grouped else None
    curve = new_curve(bag, source.data_path, source.array_index, group and group.name)
    if group is not None and len(curve.group.channels) == 1:
        curve.group.mute = group.mute
    _copy_values(source, curve)
    curve.keyframe_points.add(len(source.keyframe_points))
    for name, width, dtype in KEY_COLUMNS:
        values = column(source.keyframe_points, name, width, dtype)
        curve.keyframe_points.foreach_set(name, values.ravel())
    if len(source.sampled_points):
        _copy_samples(source, curve)
    for modifier in source.modifiers:
        copy = curve.modifiers.new(modifier.type)
        # Twice, because Blender clamps each end of a range to the other.
        _copy_values(modifier, copy)
        _copy_values(modifier, copy)
        for point in getattr(modifier, "control_points", ()):
            _copy_values(point, copy.control_points.add(point.frame))
    if len(source.modifiers):
        # Adding a Cycles modifier recalculates the end handles.
        for name in ("handle_left", "handle_right"):
            curve.keyframe_points.foreach_set(name, column(source.keyframe_points, name, 2).ravel())
    return curve


def _copy_samples(source: Any, curve: Any) -> None:
    samples = column(source.sampled_points, "co", 2)
    set_keys(curve, samples[:, 0], samples[:, 1], "LINEAR")
    curve.convert_to_samples(int(samples[0, 0]), int(samples[-1, 0]) + 1)


def _copy_values(source: Any, target: Any) -> None:
    for name in _value_names(source):
        setattr(target, name, getattr(source, name))


def _value_names(struct: Any) -> list[str]:
    plain = (p for p in struct.bl_rna.properties if p.type not in {"POINTER", "COLLECTION"})
    return [prop.identifier for prop in plain if not prop.is_readonly]


def keys_digest(curve: Any, *, unmuted: bool = False) -> bytes:
    digest = hashlib.sha1(f"{curve.data_path} {curve.array_index} {curve.extrapolation}".encode())
    for name, width, dtype in KEY_COLUMNS:
        digest.update(column(curve.keyframe_points, name, width, dtype).tobytes())
    digest.update(column(curve.sampled_points, "co", 2).tobytes())
    digest.update(bytes([curve.mute and not unmuted, bool(curve.group and curve.group.mute)]))
    return digest.digest()


def location_digest(obj: Any) -> str:
    curves = (curve for curve in curves_of(obj) if curve.data_path == "location")
    return hashlib.sha1(b"".join(map(keys_digest, curves))).hexdigest()


def whole_digest(curve: Any) -> str:
    """Of the keys and the modifiers."""
    digest = hashlib.sha1(keys_digest(curve))
    for modifier in curve.modifiers:
        for struct in (modifier, *getattr(modifier, "control_points", ())):
            for name in sorted(set(_value_names(struct)) - {"active", "show_expanded", "name"}):
                value = getattr(struct, name)
                digest.update(repr(value[:] if hasattr(value, "__len__") else value).encode())
    return digest.hexdigest()[:16]


def refresh(obj: Any) -> None:
    """Without these tags, Blender goes on evaluating the curves as they were."""
    obj.update_tag(refresh={"OBJECT", "TIME"})
    if obj.animation_data is not None and obj.animation_data.action is not None:
        obj.animation_data.action.update_tag()
