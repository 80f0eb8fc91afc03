"""Samples the scene over frames through Blender's own evaluation."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import product
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
from bpy.types import Object

from ...core.errors import EncounterError
from ...core.numerics.arrays import Floats, Points, transformed
from ...core.work import Work
from ..context import Context, Depsgraph
from ..scene import changes
from ..scene.characters import rest_box
from ..scene.objects import original
from ..scene.rendering import RENDERING, is_rendering
from ..scene.units import in_metres, metres_per_unit
from .closures import motion_of
from .hidden import BOUNDED_TYPES, evaluated_even_if_hidden
from .scratch import Reader, go_to_frame, step_aside
from .signatures import Motion
from .suspend_playback import playback_suspended
from .unkeyed import unkeyed_changes_kept

Value = TypeVar("Value")

MAX_SAMPLES = 200_000


class Recorder(Reader, Protocol):
    def prepare(self, context: Context) -> Motion:
        """Called before each run of frames. Returns how what it reads can move."""

    def repeat(self, times: int) -> None:
        """Takes its last reading again."""


class Track(Generic[Value]):
    """Records `reader(obj, depsgraph, *arguments)` on each frame."""

    def __init__(self, reader: Callable[..., Value], obj: Object, *arguments: Any) -> None:
        self.objects: tuple[Object, ...] = (obj,)  # and any others that the reader looks at
        self.values: list[Value] = []
        self._reader, self._arguments = reader, arguments

    def prepare(self, context: Context) -> Motion:
        return max(map(motion_of, self.objects))

    def read(self, depsgraph: Depsgraph) -> None:
        self.values.append(self._reader(self.objects[0], depsgraph, *self._arguments))

    def repeat(self, times: int) -> None:
        self.values += self.values[-1:] * times

    def array(self) -> Floats:
        return np.array(self.values, dtype=np.float64)


class PropertyTrack(Track[float]):
    """Of a custom property that is keyed. Baked ones are, though they count as no motion."""

    def __init__(self, obj: Object, name: str) -> None:
        super().__init__(custom_value, obj, name)

    def prepare(self, context: Context) -> Motion:
        return max(super().prepare(context), Motion.KEYED)


def record(context: Context, frames: Floats, recorders: Sequence[Recorder]) -> Work[None]:
    """Lets each recorder read each frame, whole or not. The scene is left as it was found."""
    require_few_enough(frames)
    depsgraph = context.evaluated_depsgraph_get()
    motions = {recorder: recorder.prepare(context) for recorder in recorders}
    # Another add-on's frame handler may move anything, and only in the user's own scene.
    if changes.has_other_frame_handlers() or Motion.SCENE in motions.values():
        yield from _step_whole_scene(context, frames, recorders)
        return
    still = [recorder for recorder in recorders if motions[recorder] is Motion.STILL]
    moving = [recorder for recorder in recorders if motions[recorder] is Motion.KEYED]
    hidden = [one for one in still if not all(obj.visible_get() for obj in one.objects)]
    for recorder in still:
        if recorder not in hidden:
            recorder.read(depsgraph)
    for readers, wanted in ((hidden, frames[:1]), (moving, frames)):
        if readers:
            objects = {obj for reader in readers for obj in reader.objects}
            with playback_suspended(context.scene, objects, len(wanted), aside=True):
                yield from step_aside(context.scene, wanted, readers)
    for recorder in still:
        recorder.repeat(len(frames) - 1)


def require_few_enough(frames: Floats) -> None:
    if len(frames) > MAX_SAMPLES:
        raise EncounterError(
            f"That is {len(frames):,} frames to read, over the limit of {MAX_SAMPLES:,}:"
            " shorten the frame range, or for a map or a route the Time Limit"
        )


def _step_whole_scene(context: Context, frames: Floats, readers: Sequence[Reader]) -> Work[None]:
    if is_rendering():
        raise EncounterError(RENDERING)
    scene, depsgraph = context.scene, context.evaluated_depsgraph_get()
    found_at, unkeyed = (scene.frame_current, scene.frame_subframe), changes.revisions.unkeyed
    objects = {obj for reader in readers for obj in reader.objects}
    with (
        unkeyed_changes_kept(),
        playback_suspended(scene, objects, len(frames)),
        evaluated_even_if_hidden(scene, objects),
    ):
        try:
            for done, frame in enumerate(frames.tolist()):
                go_to_frame(scene, frame)
                for reader in readers:
                    reader.read(depsgraph)
                yield (done + 1) / len(frames)
        finally:
            scene.frame_set(found_at[0], subframe=found_at[1])
            changes.revisions.unkeyed = unkeyed


def world_matrix(obj: Object, depsgraph: Depsgraph, bone: str = "") -> Floats:
    """(4, 4) from the local coordinates of `obj`, or of its bone, to world metres."""
    evaluated: Any = obj.evaluated_get(depsgraph)
    matrix = in_metres(evaluated.matrix_world, metres_per_unit(depsgraph.scene))
    if bone:
        if evaluated.pose is None or bone not in evaluated.pose.bones:
            raise EncounterError(f"'{obj.name}' has no bone '{bone}': choose another")
        matrix = matrix @ np.array(evaluated.pose.bones[bone].matrix)
    if not np.isfinite(matrix).all():
        raise EncounterError(f"'{obj.name}' has a transform that is not a number: clear it")
    return matrix


def world_position(obj: Object, depsgraph: Depsgraph, bone: str = "") -> Points:
    return world_matrix(obj, depsgraph, bone)[:3, 3]


def parent_space(obj: Object, depsgraph: Depsgraph) -> Floats:
    """(4, 4) from the space that the object's `location` is in to world metres."""
    evaluated: Any = obj.evaluated_get(depsgraph)
    parent: Any = obj.parent
    if parent is None:
        return np.diag([*[metres_per_unit(depsgraph.scene)] * 3, 1.0])
    if obj.parent_type == "BONE" and parent.pose and obj.parent_bone in parent.pose.bones:
        space = world_matrix(parent, depsgraph, obj.parent_bone)
        space[:, 3] += space[:, 1] * parent.pose.bones[obj.parent_bone].bone.length
    elif obj.parent_type == "OBJECT" and parent.type != "CURVE":
        space = world_matrix(parent, depsgraph)
    else:
        # On a vertex or a path, only the result shows where the parent holds it.
        basis = np.array(evaluated.matrix_basis)
        return np.asarray(world_matrix(obj, depsgraph) @ np.linalg.pinv(basis))
    return np.asarray(space @ np.array(obj.matrix_parent_inverse))


def local_bounds(obj: Object, depsgraph: Depsgraph) -> Points | None:
    """The corners (8, 3) of its own bounding box, or None if it has no shape.

    A rig's is that of its meshes at rest.
    """
    if obj.type == "ARMATURE":
        return _box_corners(*rest_box(original(obj)))
    if obj.type not in BOUNDED_TYPES:
        return None
    box = obj.evaluated_get(depsgraph).bound_box
    return _box_corners(box[0][:], box[6][:])


@lru_cache(maxsize=256)
def _box_corners(low: tuple[float, ...], high: tuple[float, ...]) -> Points | None:
    return None if low == high else np.array([*product(*zip(low, high, strict=True))])


def world_bounds(obj: Object, depsgraph: Depsgraph) -> Points | None:
    """`local_bounds` in world metres."""
    corners = local_bounds(obj, depsgraph)
    return None if corners is None else transformed(world_matrix(obj, depsgraph), corners)


def world_box(obj: Object, depsgraph: Depsgraph) -> Points:
    """The low and high corner (2, 3) of its `world_bounds`, or else its origin twice."""
    corners = world_bounds(obj, depsgraph)
    corners = world_position(obj, depsgraph)[None] if corners is None else corners
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def custom_value(obj: Object, depsgraph: Depsgraph, name: str) -> float:
    """A numeric custom property, or 0 where there is none."""
    value = obj.evaluated_get(depsgraph).get(name, 0.0)
    return float(value) if isinstance(value, int | float) and np.isfinite(value) else 0.0
