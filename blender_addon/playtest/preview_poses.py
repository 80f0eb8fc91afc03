"""Shows live play by moving the user's own objects, in a way that can be wholly taken back."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ...core.numerics.arrays import Floats
from ..reading.scratch import go_to_frame
from ..scene.objects import unless_removed
from ..scene.units import metres_per_unit


class PreviewPoses:
    """Each object copies an empty outside the scene, so its keys and values are never touched."""

    def __init__(self, scene: Scene, strings: dict[Object, Object], player: Object) -> None:
        self._scene, self._strings, self._player = scene, strings, player
        self._shown: dict[Object, Floats] = {}

    def show(self, frame: float, matrices: dict[Object, Floats], crouch: float) -> None:
        """`matrices` (4, 4) are in world metres."""
        for obj, matrix in matrices.items():
            if np.array_equal(matrix, self._shown.get(obj, ())):
                continue  # or the level would be read again for each door
            self._shown[obj], placed = matrix, matrix.copy()
            placed[:3] /= metres_per_unit(self._scene)
            self._strings[obj].matrix_world = Matrix(placed.tolist())
        go_to_frame(self._scene, frame)
        # After the frame, whose keys would overwrite it. The sectors' overlays read it.
        if self._player.get("crouch", 0.0) != crouch:
            self._player["crouch"] = crouch
            self._player.update_tag(refresh={"OBJECT"})


@contextmanager
def preview_poses(scene: Scene, player: Object, others: Sequence[Object]) -> Iterator[PreviewPoses]:
    with ExitStack() as undo:
        undo.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        undo.callback(unless_removed, _restore_crouch, player, player.get("crouch"))
        strings = {}
        for obj in (player, *others):
            strings[obj] = bpy.data.objects.new("Encounter Playtest", None)
            undo.callback(bpy.data.objects.remove, strings[obj])
            active = obj.constraints.active
            constraint: Any = obj.constraints.new("COPY_TRANSFORMS")
            undo.callback(unless_removed, _let_go, obj, constraint, active)
            constraint.name, constraint.target = "Encounter Playtest", strings[obj]
        yield PreviewPoses(scene, strings, player)


def _let_go(obj: Any, constraint: Any, active: Any) -> None:
    obj.constraints.remove(constraint)
    if active is not None:
        obj.constraints.active = active


def _restore_crouch(player: Object, value: Any) -> None:
    if value is not None:
        player["crouch"] = value
    elif player.get("crouch") is not None:
        del player["crouch"]
    player.update_tag(refresh={"OBJECT"})
