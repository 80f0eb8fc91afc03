"""A target's shape on the frames that missiles reach it, for hits on its surface and for misses."""

from collections.abc import Callable
from typing import Any

import numpy as np
from bpy.types import Object

from ....core.missiles.paths.aiming import Shape
from ....core.numerics.arrays import Floats, length, transformed
from ...context import Context, Depsgraph
from ...reading.classify import SHAPED_TYPES
from ...reading.closures import motion_of
from ...reading.motion import world_matrix
from ...reading.signatures import Motion
from ...scene.meshes import read_mesh
from ...scene.units import in_metres, metres_per_unit
from ..reading import SpiralObjects


class ShapeRecorder:
    """Hands `aim` each missile's target on its frame in `arrivals` (n,), and keeps no mesh.

    It must be recorded on `frames`, ascending.
    """

    def __init__(
        self,
        cast: SpiralObjects,
        arrivals: Floats,
        frames: Floats,
        aim: Callable[[int, Shape], None],
    ) -> None:
        self._cast, self._arrivals, self._aim = cast, arrivals, aim
        self._frames = iter(frames.tolist())
        self.objects = [*cast.targets, *cast.shaped_parts]

    def prepare(self, context: Context) -> Motion:
        return max(Motion.KEYED, *map(motion_of, self.objects))

    def repeat(self, times: int) -> None:
        raise AssertionError("It never counts as still: each frame brings other missiles")

    def read(self, depsgraph: Depsgraph) -> None:
        cast, shapes = self._cast, {}
        for number in np.flatnonzero(self._arrivals == next(self._frames)).tolist():
            turn = number % len(cast.targets)
            if turn not in shapes:
                shapes[turn] = Shape(
                    _triangles(cast.bodies[turn], depsgraph),
                    _bone_length(cast.targets[turn], cast.bone_of(cast.targets[turn]), depsgraph),
                )
            self._aim(number, shapes[turn])


def _triangles(parts: tuple[Object, ...], depsgraph: Depsgraph) -> Floats:
    scale = metres_per_unit(depsgraph.scene)
    placed: list[Floats] = [np.empty((0, 3, 3))]

    def place(evaluated: Any, matrix: Any) -> None:
        placed.append(transformed(in_metres(matrix, scale), read_mesh(evaluated).triangles))

    for part in parts:
        if part.type == "MESH":
            place(evaluated := part.evaluated_get(depsgraph), evaluated.matrix_world)
    # The surface of a curve or a text comes as an instance too.
    instancers = {part for part in parts if _may_instance(part)}
    instance: Any
    for instance in depsgraph.object_instances if instancers else ():
        if (
            instance.is_instance
            and instance.parent.original in instancers
            and instance.object.type == "MESH"
        ):
            place(instance.object, instance.matrix_world)
    triangles: Floats = np.concatenate(placed)
    return triangles[np.isfinite(triangles).all(axis=(1, 2))]


def _may_instance(part: Object) -> bool:
    by_nodes = any(modifier.type == "NODES" for modifier in part.modifiers)
    return by_nodes or part.instance_type != "NONE" or part.type in SHAPED_TYPES - {"MESH"}


def _bone_length(rig: Any, bone: str, depsgraph: Depsgraph) -> float | None:
    if not bone:
        return None
    return float(length(world_matrix(rig, depsgraph, bone)[:3, 1]) * rig.data.bones[bone].length)
