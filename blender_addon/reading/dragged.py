"""A simulated actor that the user has moved. Blender would drop the move on the next frame."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Matrix, Quaternion

from ...core.numerics.arrays import Floats, Vec3
from ..animation.channels import baked_curves, own_state
from ..context import Depsgraph
from ..scene import changes
from ..scene.objects import is_editable
from ..scene.records import record_of
from ..scene.units import metres_per_unit
from .presence import present
from .roles import SIMULATION_NAME

LEAST_SHIFT, LEAST_TURN = 1e-3, 2e-3  # metres and radians; less is the keys' rounding


@dataclass(frozen=True, eq=False)
class Drag:
    shift: Vec3  # metres
    turn: Floats  # (3, 3), about its origin

    def move(self, origin: Vec3) -> Floats:
        """(4, 4) that does the same to the actor where its origin is at `origin`."""
        move = np.eye(4)
        move[:3, :3], move[:3, 3] = self.turn, origin + self.shift - self.turn @ origin
        return move


def drag_of(obj: Object, depsgraph: Depsgraph) -> Drag | None:
    """How far it is off its keys. None, too, where its place is not simply its own to change."""
    if record_of(obj, SIMULATION_NAME) is None or obj.parent or obj.hide_viewport:
        return None
    if obj not in present(depsgraph.scene):
        return None
    if not is_editable(obj):  # Blender 4.2 shows it as its library saved it until the frame changes
        return None
    frame, shown = depsgraph.scene.frame_current_final, obj.evaluated_get(depsgraph)
    curves = [curve for curve in baked_curves(obj, SIMULATION_NAME) if not curve.mute]
    keyed: dict[str, Any] = {"location": [None] * 3, "rotation_quaternion": [None] * 4}
    for curve in curves:
        if curve.data_path in keyed:
            keyed[curve.data_path][curve.array_index] = curve.evaluate(frame)
    if any(None in values for values in keyed.values()) or obj.rotation_mode != "QUATERNION":
        return None
    shift = (np.array(shown.location) - keyed["location"]) * metres_per_unit(depsgraph.scene)
    rest = Quaternion(keyed["rotation_quaternion"]).normalized()
    turn = np.array((shown.rotation_quaternion.normalized() @ rest.inverted()).to_matrix())
    if np.abs(shift).max() < LEAST_SHIFT and np.abs(turn - np.eye(3)).max() < LEAST_TURN:
        return None
    own = own_state(obj)
    moves = any(curve.data_path in own.values for curve in own.curves) or own.strip_curves
    if moves or own.paused_constraints or own.paused_drivers:
        return None
    changes.revisions.unkeyed = True
    return Drag(shift, turn)


def apply_drag(obj: Object, drag: Drag, scale: float) -> None:
    """Once it has no baked keys."""
    basis = np.array(obj.matrix_basis)
    basis[:3, :3], basis[:3, 3] = drag.turn @ basis[:3, :3], basis[:3, 3] + drag.shift / scale
    obj.matrix_basis = Matrix(basis.tolist())
