"""The user's own impact effect: a copy at each hit, whose keys start on the hit frame."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from bpy.types import Collection, Object, Scene
from mathutils import Matrix

from ....core.errors import EncounterError
from ....core.numerics.arrays import Floats
from ...animation import fcurves
from ...animation.keys import Keys
from ...baking.bakes import Bake
from ...baking.traits import digest_of_copies
from ...reading.closures import closure
from ...reading.digests import digest_of
from ...reading.motion import Track, world_matrix
from ...reading.scratch import record_aside
from ...scene.meshes import column
from ...scene.objects import alive, owner_of
from ...scene.settings import settings
from ...scene.units import Clock, metres_per_unit
from .copies import copy_of, point_at_copies
from .lights import HIDING, shines

MAX_COPIES = 20_000  # objects in one volley's effects
SAMPLES_A_FRAME = 2  # of eased keys, which are copied as straight pieces
BEFORE_A_STEP = 0.02  # frames; Blender merges keys that are nearer
# Shown on the hit frame itself, whichever way that is rounded.
APPEARING = np.array([-1.0, -0.001])


def _effect_parts(stored: Any) -> list[Any]:
    """The objects that a spiral's settings have copied to each hit."""
    source, collection = stored.impact_object, stored.impact_collection
    if stored.impact == "OBJECT" and source is not None:
        collection = _instanced(source)
        if collection is None:
            return [source, *source.children_recursive]
    elif stored.impact != "COLLECTION":
        return []
    return list(collection.all_objects) if collection else []


def effect_inputs(stored: Any) -> list[object]:
    if not (parts := _effect_parts(stored)):
        return []
    source = stored.impact_object if stored.impact == "OBJECT" else stored.impact_collection
    return [source, *parts, *_animated_data(parts)]


def _animated_data(parts: list[Any]) -> Iterator[object]:
    """Describes their keyed materials, lights and shape keys, which are copied and not linked."""
    for block in _keyed_blocks(parts):
        yield digest_of_copies([block])
        yield from (fcurves.keys_digest(curve) for curve in _data_curves(block))


class Effect:
    def __init__(self, obj: Object, scene: Scene, count: int) -> None:
        stored = settings(obj).spiral
        self._parts = parts = _effect_parts(stored)
        _require_copyable(obj, scene, parts, count)
        self._keyed_data = _keyed_blocks(parts)
        curves = [curve for part in parts for curve in fcurves.curves_of(part)]
        curves += [curve for block in self._keyed_data for curve in _data_curves(block)]
        self._stretch = stretch = Clock.of(scene).stretch
        # The frame on which the first key plays.
        self._start = min((c.range()[0] / stretch for c in curves), default=scene.frame_start)
        self._keys = {part: _keys_of(part, self._start, stretch) for part in parts}

        source: Any = stored.impact_object if stored.impact == "OBJECT" else None
        collection = _instanced(source) if source else stored.impact_collection
        origin: Any = (
            collection.instance_offset if collection else self._matrix(source, scene).translation
        )
        # For each part that has no parent among them, from its parent's space to the impact's.
        self._spaces = {
            part: Matrix.Translation(-origin)
            @ (
                self._matrix(part.parent, scene) @ part.matrix_parent_inverse
                if part.parent
                else Matrix()
            )
            for part in parts
            if part.parent not in parts
        }
        self._template = None if collection else source
        for part in filter(shines, parts):
            self._keys[part] = _dark_until_hit(part, self._keys[part], part == self._template)
        looks = digest_of_copies(parts), [s.material for part in parts for s in part.material_slots]
        self._make = digest_of([*closure(list(parts)).values, *_animated_data(parts), looks])[:8]

    def add(self, bake: Bake, number: int, name: str, impact: Object, section: Collection) -> None:
        """Under the `impact` empty, and an empty of its own whose scale hides it until the hit."""
        outputs, frame = bake.outputs, impact["hit_frame"]
        holder = outputs.object(f"effect {number}", name, None, section)
        holder.parent, holder.empty_display_size = impact, impact.empty_display_size
        sizes = np.array([np.zeros(3), np.ones(3)])
        bake.key(holder, [Keys("scale", frame + APPEARING, sizes, "CONSTANT")])
        own = {
            block: self._timed_copy(bake, f"effect {number} data {index}", block, frame)
            for index, block in enumerate(self._keyed_data)
        }
        copies: dict[Any, Any] = {}
        for index, part in enumerate(self._parts):
            label, key = f"{name} {part.name}", f"effect {number} part {index}"
            make = partial(self._still_copy, part, label)
            data = own.get(part.data, part.data)
            copies[part] = copy = outputs.object(
                key, label, data, section, make, variant=self._make
            )
            for slot, original in zip(copy.material_slots, part.material_slots, strict=False):
                if original.material in own:
                    slot.link = "OBJECT"
                    slot.material = own[original.material]
            bake.key(copy, [replace(keys, frames=keys.frames + frame) for keys in self._keys[part]])
        for part, copy in copies.items():
            point_at_copies(copy, copies)
            if part in self._spaces:
                copy.parent = holder
                copy.parent_type, copy.matrix_parent_inverse = "OBJECT", self._spaces[part]

    def _matrix(self, obj: Object, scene: Scene) -> Matrix:
        """Where the effect starts, in Blender's units."""
        track = Track(world_matrix, obj)
        record_aside(scene, np.array([self._start]), [track])
        matrix = track.values[0]
        matrix[:3] /= metres_per_unit(scene)
        return Matrix(matrix.tolist())

    def _still_copy(self, part: Object, name: str) -> Any:
        copy = copy_of(part, name)
        if copy.animation_data is not None:
            copy.animation_data.action = None
        if part == self._template:
            # The original may be hidden, so that it stays out of the shot.
            copy.hide_viewport = copy.hide_render = False
        return copy

    def _timed_copy(self, bake: Bake, key: str, block: Any, frame: float) -> Any:
        """A copy of keyed data with actions of its own, whose keys start on `frame`."""
        copy = bake.outputs.data(f"{key} {self._make}", block.copy)
        delay = (frame - self._start) * self._stretch
        for index, (source, user) in enumerate(
            zip(_animated(block), _animated(copy), strict=False)
        ):
            action = bake.outputs.data(
                f"{key} action {index} {self._make}", partial(_action_for, user, source)
            )
            fcurves.assign(user, action)
            for original, curve in zip(
                fcurves.curves_of(source), fcurves.curves_of(user), strict=False
            ):
                _slide(curve, original.range()[0] + delay - curve.range()[0])
            action.update_tag()
        return copy


def _action_for(user: Any, source: Any) -> Any:
    """Blender copies the action along with some kinds of data, and shares it for others."""
    action, original = user.animation_data.action, source.animation_data.action
    return original.copy() if action == original else action


def _instanced(source: Any) -> Any:
    return source.instance_collection if source.instance_type == "COLLECTION" else None


def _require_copyable(obj: Object, scene: Scene, parts: list[Any], count: int) -> None:
    stored = settings(obj).spiral
    # One that is kept in another scene, or in a collection of no scene, is not deleted.
    if not parts or not (alive(parts[0], scene) or parts[0].users_collection):
        raise EncounterError(
            f"'{obj.name}' has no impact {stored.impact.lower()} to copy: choose one under Impacts"
        )
    if len(parts) * count > MAX_COPIES:
        raise EncounterError(
            f"The impacts of '{obj.name}' need more than {MAX_COPIES:,} objects:"
            " lower Count, or join the effect's parts"
        )
    for part in parts:
        if obj in (part, owner_of(part)):
            raise EncounterError(f"'{obj.name}' cannot be its own impact: choose another effect")
        if part.animation_data and any(fcurves.strips_of(part)):
            raise EncounterError(
                f"'{part.name}' plays NLA strips, which cannot start on a hit:"
                " make its animation the active action"
            )


def _animated(block: Any) -> list[Any]:
    """Which of a material or an object's data, its nodes and its shape keys have keys."""
    users = (block, getattr(block, "node_tree", None), getattr(block, "shape_keys", None))
    return [user for user in users if user is not None and fcurves.curves_of(user)]


def _data_curves(block: Any) -> list[Any]:
    return [curve for user in _animated(block) for curve in fcurves.curves_of(user)]


def _keyed_blocks(parts: list[Any]) -> list[Any]:
    blocks = [part.data for part in parts]
    blocks += [slot.material for part in parts for slot in part.material_slots]
    # An image empty's data cannot be keyed.
    return [b for b in dict.fromkeys(blocks) if hasattr(b, "animation_data") and _animated(b)]


def _slide(curve: Any, frames: float) -> None:
    for name in ("co", "handle_left", "handle_right"):
        points = column(curve.keyframe_points, name, 2)
        points[:, 0] += frames
        curve.keyframe_points.foreach_set(name, points.ravel())


def _keys_of(part: Any, start: float, stretch: float) -> list[Keys]:
    """The object's own animation, on the frames that play it, counted from `start`."""
    by_path: dict[str, list[Any]] = {}
    for curve in fcurves.curves_of(part):
        if curve.is_valid and not curve.mute and len(curve.keyframe_points):
            by_path.setdefault(curve.data_path, []).append(curve)
    keys = []
    for path, curves in by_path.items():
        try:
            unkeyed = np.array(part.path_resolve(path), dtype=np.float64)
        except ValueError:
            # An enum reads as a word. A curve for something that is gone animates nothing.
            unkeyed = np.zeros(())
        frames, is_stepped = _sample_frames(curves)
        values = np.tile(unkeyed.ravel(), (len(frames), 1))
        for curve in curves:
            values[:, curve.array_index] = [curve.evaluate(frame) for frame in frames.tolist()]
        shaped = values if unkeyed.ndim else values[:, 0]
        played = frames / stretch - start
        keys.append(Keys(path, played, shaped, "CONSTANT" if is_stepped else "LINEAR"))
    return [each.thinned() for each in keys]


def _dark_until_hit(part: Any, keys: list[Keys], is_unhidden: bool) -> list[Keys]:
    by_path = {each.path: each for each in keys}
    for path in HIDING:
        unkeyed = float(getattr(part, path) and not is_unhidden)
        own = by_path.get(path) or Keys(path, np.zeros(1), np.array([unkeyed]))
        frames = np.append(APPEARING, own.frames[1:])
        by_path[path] = Keys(path, frames, np.append(1.0, own.values), "CONSTANT")
    return list(by_path.values())


def _sample_frames(curves: list[Any]) -> tuple[Floats, bool]:
    """The frames between which straight lines follow `curves`, or on which they all step."""
    points = [point for curve in curves for point in curve.keyframe_points]
    keyed = np.unique([point.co.x for point in points])
    if all(point.interpolation == "CONSTANT" for point in points):
        return keyed, True
    between = np.arange(keyed[0], keyed[-1], 1 / SAMPLES_A_FRAME)
    return np.unique(np.concatenate([keyed, keyed[1:] - BEFORE_A_STEP, between]).round(3)), False
