"""Reads missiles, bullets and trails straight from their keys: exact, and without playing."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.export.glb import Channel
from ...core.export.motions import Motion
from ...core.numerics.arrays import Floats
from ...core.numerics.rotations import rotations_of
from ..animation.fcurves import INTERPOLATION_CODES, curves_of
from ..scene.meshes import column
from ..scene.units import Clock, metres_per_unit


def keyed_motion(obj: Object, scene: Scene) -> Motion | None:
    """The motion of an object that is keyed as a bake leaves it, or None once it is more."""
    animation, curves = obj.animation_data, curves_of(obj)
    if animation is None or obj.parent or obj.constraints or _has_deltas(obj):
        return None
    if animation.drivers or animation.nla_tracks or animation.action_influence < 1:
        return None
    location, rotation, scale = (
        [curve for curve in curves if curve.data_path == path]
        for path in ("location", "rotation_quaternion", "scale")
    )
    others = ("delta_", "rotation_euler", "rotation_axis_angle")
    if any(curve.data_path.startswith(others) for curve in curves):
        return None
    if obj.rotation_mode == "AXIS_ANGLE" or (rotation and obj.rotation_mode != "QUATERNION"):
        return None
    if not (
        location and all_keys_are(location + rotation, "LINEAR") and all_keys_are(scale, "CONSTANT")
    ):
        return None

    clock = Clock.of(scene)
    frames, scale_frames = _key_frames(location + rotation), _key_frames(scale or location[:1])
    in_quaternions = obj.rotation_mode == "QUATERNION"
    unkeyed = obj.rotation_quaternion if in_quaternions else obj.rotation_euler.to_quaternion()
    return Motion(
        obj.name_full,
        clock.seconds_of_keys(frames),
        _linear(location, frames, obj.location) * metres_per_unit(scene),
        rotations_of(_linear(rotation, frames, unkeyed)),
        (clock.seconds_of_keys(scale_frames), _stepped(scale, scale_frames, obj.scale)),
    )


def trail_channels(rig: Any, scene: Scene) -> Iterator[Channel]:
    """The location keys of each bone of a trail."""
    by_path: dict[str, list[Any]] = {}
    for curve in curves_of(rig):
        by_path.setdefault(curve.data_path, []).append(curve)
    for bone in rig.pose.bones if rig.pose else ():
        if curves := by_path.get(bone.path_from_id("location")):
            frames = _key_frames(curves)
            offsets = _linear(curves, frames, bone.location) * metres_per_unit(scene)
            times = Clock.of(scene).seconds_of_keys(frames)
            yield Channel(rig.name, "translation", times, offsets, bone=bone.name)


def _has_deltas(obj: Any) -> bool:
    deltas = (*obj.delta_location, *obj.delta_rotation_euler, *obj.delta_rotation_quaternion[1:])
    return any(deltas) or tuple(obj.delta_scale) != (1, 1, 1)


def all_keys_are(curves: Sequence[Any], interpolation: str) -> bool:
    return all(
        len(curve.keyframe_points)
        and not (curve.mute or curve.modifiers)
        and curve.extrapolation == "CONSTANT"
        and (
            column(curve.keyframe_points, "interpolation", dtype=np.int32)
            == INTERPOLATION_CODES[interpolation]
        ).all()
        for curve in curves
    )


def _keys(curve: Any) -> Floats:
    """Frames and values, (2, k)."""
    return column(curve.keyframe_points, "co", 2).astype(np.float64).T


def _key_frames(curves: Sequence[Any]) -> Floats:
    return np.unique(np.concatenate([_keys(curve)[0] for curve in curves]))


def _linear(curves: Sequence[Any], frames: Floats, unkeyed: Any) -> Floats:
    values = np.tile(np.array(unkeyed, dtype=np.float64), (len(frames), 1))
    for curve in curves:
        values[:, curve.array_index] = np.interp(frames, *_keys(curve))
    return values


def _stepped(curves: Sequence[Any], frames: Floats, unkeyed: Any) -> Floats:
    values = np.tile(np.array(unkeyed, dtype=np.float64), (len(frames), 1))
    for curve in curves:
        starts, levels = _keys(curve)
        values[:, curve.array_index] = levels[
            (np.searchsorted(starts, frames, "right") - 1).clip(0)
        ]
    return values
