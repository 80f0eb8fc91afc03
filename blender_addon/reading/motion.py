"""Samples the scene over frames through Blender's own evaluation."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Generic, Protocol, TypeVar

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...core.errors import EncounterError
from ...core.numerics.arrays import Floats, Points, transformed
from ...core.work import Work
from ..animation.fcurves import animated_channels
from ..context import Context, Depsgraph
from ..scene.units import in_metres, metres_per_unit
from .suspend_playback import playback_suspended
from .unkeyed import unkeyed_changes_kept

Value = TypeVar("Value")

MAX_SAMPLES = 200_000
BOUNDED_TYPES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}


class Recorder(Protocol):
    @property
    def objects(self) -> Iterable[Object]:
        """What must be evaluated, even where it is hidden."""

    def read(self, depsgraph: Depsgraph) -> None: ...


class Track(Generic[Value]):
    """Records `reader(obj, depsgraph, *arguments)` on each frame."""

    def __init__(self, reader: Callable[..., Value], obj: Object, *arguments: Any) -> None:
        self.objects = (obj,)
        self.values: list[Value] = []
        self._reader, self._arguments = reader, arguments

    def read(self, depsgraph: Depsgraph) -> None:
        self.values.append(self._reader(self.objects[0], depsgraph, *self._arguments))

    def array(self) -> Floats:
        return np.array(self.values, dtype=np.float64)


def record(context: Context, frames: Floats, recorders: Sequence[Recorder]) -> Work[None]:
    """Lets each recorder read each frame, whole or not, and then returns to the current one."""
    if len(frames) > MAX_SAMPLES:
        raise EncounterError(
            f"That is {len(frames):,} frames to read, over the limit of {MAX_SAMPLES:,}:"
            " shorten the frame range"
        )
    scene = context.scene
    found_at = scene.frame_current, scene.frame_subframe
    objects = {obj for recorder in recorders for obj in recorder.objects}
    depsgraph = context.evaluated_depsgraph_get()
    with (
        unkeyed_changes_kept(),
        playback_suspended(scene, objects, len(frames)),
        evaluated_even_if_hidden(scene, objects),
    ):
        try:
            for done, frame in enumerate(frames.tolist()):
                go_to_frame(scene, frame)
                for recorder in recorders:
                    recorder.read(depsgraph)
                yield (done + 1) / len(frames)
        finally:
            scene.frame_set(found_at[0], subframe=found_at[1])


def go_to_frame(scene: Scene, frame: float) -> None:
    whole, fraction = divmod(frame, 1)
    scene.frame_set(int(whole), subframe=fraction)


@contextmanager
def evaluated_even_if_hidden(scene: Scene, objects: Iterable[Object]) -> Iterator[None]:
    """Blender skips what is disabled in viewports, unless something visible depends on it."""
    skipped = [
        obj
        for obj in objects
        if not obj.visible_get() or ("hide_viewport", 0) in animated_channels(obj)
    ]
    if not skipped:
        yield
        return
    witness: Any = bpy.data.objects.new("Encounter Witness", None)
    try:
        scene.collection.objects.link(witness)
        # Each variable makes the witness depend on one more part of a hidden object.
        driver = witness.driver_add("location", 0).driver
        driver.type = "SUM"
        for obj in skipped:
            witness.constraints.new("COPY_LOCATION").target = obj
            paths = {path for path, _ in animated_channels(obj)}
            if obj.type in BOUNDED_TYPES:
                paths.add("dimensions")
            for path in paths:
                target = driver.variables.new().targets[0]
                target.id, target.data_path = obj, path + ("[0]" if _is_array(obj, path) else "")
        yield
    finally:
        bpy.data.objects.remove(witness)


def _is_array(obj: Object, path: str) -> bool:
    try:
        return hasattr(obj.path_resolve(path), "__len__")
    except ValueError:
        return False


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


def world_bounds(obj: Object, depsgraph: Depsgraph) -> Points | None:
    """The corners (8, 3) of its own bounding box in world metres, or None if it has no shape."""
    if obj.type not in BOUNDED_TYPES:
        return None
    corners = [corner[:] for corner in obj.evaluated_get(depsgraph).bound_box]
    if len(set(corners)) == 1:
        return None
    return transformed(world_matrix(obj, depsgraph), np.array(corners))


def custom_value(obj: Object, depsgraph: Depsgraph, name: str) -> float:
    """A numeric custom property, or 0 where there is none."""
    value = obj.evaluated_get(depsgraph).get(name, 0.0)
    return float(value) if isinstance(value, int | float) and np.isfinite(value) else 0.0
