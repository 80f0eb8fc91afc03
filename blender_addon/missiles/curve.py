"""The spiral's curve data: reading it and writing it."""

import base64
from typing import Any

import numpy as np
from bpy.types import Object
from numpy.typing import ArrayLike

from ...core.errors import EncounterError
from ...core.missiles.paths.splines import Bezier
from ...core.numerics.arrays import Floats, Points, transformed
from ..scene.meshes import column
from ..scene.objects import is_editable
from ..scene.settings import settings
from ..scene.spirals import POSITIONS, curve_state, first_points

ALIGNED = 3  # the stored number of that handle type


def forget_edits(obj: Object) -> None:
    settings(obj).spiral.written = ""


def read_bezier(obj: Object, matrix: Floats) -> Bezier:
    """The first spline in world metres, given the object's `matrix` (4, 4)."""
    points = first_points(obj)
    if len(points) < 2:
        raise EncounterError(
            f"'{obj.name}' no longer starts with a Bezier spline of two points or more: click Reset"
        )
    bezier = [transformed(matrix, column(points, name, 3).astype(float)) for name in POSITIONS]
    if not np.isfinite(bezier).all():
        raise EncounterError(f"'{obj.name}' has a point that is not a number: click Reset")
    return Bezier(*bezier)


def write_bezier(obj: Any, bezier: Bezier, matrix: Floats) -> None:
    """Makes `bezier` the object's only spline. Touches nothing if it already is."""
    local = _local(obj, [bezier.points, bezier.left_handles, bezier.right_handles], matrix)
    stored, now = settings(obj).spiral, curve_state(obj)
    if stored.written and now is not None and np.array_equal(now[:, :9], np.hstack(list(local))):
        return
    _make_single_user(obj)
    splines = obj.data.splines
    material = splines[0].material_index if len(splines) else 0
    splines.clear()
    spline = splines.new("BEZIER")
    spline.material_index, spline.resolution_u = material, obj.data.resolution_u
    points = spline.bezier_points
    points.add(len(bezier.points) - 1)
    for name in ("handle_left_type", "handle_right_type"):
        points.foreach_set(name, np.full(len(points), ALIGNED, dtype=np.int32))
    for name, values in zip(POSITIONS, local, strict=True):
        points.foreach_set(name, values.ravel())
    obj.data.update_tag()
    stored.written = base64.b64encode(np.asarray(curve_state(obj), "<f4").tobytes()).decode()


def write_edited(obj: Object, bezier: Bezier, matrix: Floats) -> None:
    """Like `write_bezier`, but the curve then counts as edited by hand."""
    write_bezier(obj, bezier, matrix)
    settings(obj).spiral.written = base64.b64encode(np.zeros(1, "<f4").tobytes()).decode()


def move_points(obj: Any, bezier: Bezier, matrix: Floats) -> None:
    """Puts the first spline's points at `bezier`'s, and leaves all else as the user has it."""
    local = _local(obj, [bezier.points, bezier.left_handles, bezier.right_handles], matrix)
    _make_single_user(obj)
    for name, values in zip(POSITIONS, local, strict=True):
        first_points(obj).foreach_set(name, values.ravel())
    obj.data.update_tag()


def pin_ends(obj: Object, ends: Points, matrix: Floats) -> None:
    """Notes the launcher's and target's places (2, 3) that the curve now fits."""
    settings(obj).spiral.pinned_ends = _local(obj, ends, matrix).tolist()


def _local(obj: Object, world: ArrayLike, matrix: Floats) -> Floats:
    if np.linalg.det(matrix) == 0:
        raise EncounterError(f"'{obj.name}' has a scale of 0: clear its scale")
    exact = transformed(np.linalg.inv(matrix), np.array(world))
    if not (np.abs(exact) <= np.finfo(np.float32).max).all():
        raise EncounterError(f"'{obj.name}' is too large for Blender: lower its Radius")
    return exact.astype(np.float32)


def _make_single_user(obj: Any) -> None:
    if obj.data.users > 1 + obj.data.use_fake_user:
        obj.data = obj.data.copy()


def is_writable(obj: Any) -> bool:
    return is_editable(obj) and obj.data.library is None and not obj.data.is_editmode


def reach_of(obj: Object) -> float:
    if obj.type != "CURVE" or not len(points := first_points(obj)):
        return 0.0
    return float((obj.matrix_world.to_3x3() @ (points[-1].co - points[0].co)).length)
