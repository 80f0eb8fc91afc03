"""The spiral's curve data: writing it, and telling whether the user has edited it since."""

import base64
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.errors import EncounterError
from ...core.missiles.splines import Bezier
from ...core.numerics.arrays import Floats, transformed
from ..scene.meshes import column
from ..scene.objects import is_editable
from ..scene.settings import settings

POSITIONS = ("co", "handle_left", "handle_right")
ALIGNED = 3  # the stored number of that handle type
# Edit Mode aligns handles anew, which moves them by this share of a float32 coordinate at most.
REALIGNMENT = 1e-5


def is_edited(obj: Object) -> bool:
    written = settings(obj).spiral.written
    if not written or obj.type != "CURVE":
        return False
    before, now = np.frombuffer(base64.b64decode(written), "<f4"), _state(obj)
    if now is None or now.size != before.size:
        return True
    return bool(np.abs(now.ravel() - before).max() > REALIGNMENT * np.abs(now[:, :9]).max())


def forget_edits(obj: Object) -> None:
    settings(obj).spiral.written = ""


def read_bezier(obj: Object, matrix: Floats) -> Bezier:
    """The first spline in world metres, given the object's `matrix` (4, 4)."""
    points = _first_points(obj)
    if len(points) < 2:
        raise EncounterError(
            f"'{obj.name}' no longer starts with a Bezier spline of two points or more: press Reset"
        )
    bezier = [transformed(matrix, column(points, name, 3).astype(float)) for name in POSITIONS]
    if not np.isfinite(bezier).all():
        raise EncounterError(f"'{obj.name}' has a point that is not a number: press Reset")
    return Bezier(*bezier)


def write_bezier(obj: Any, bezier: Bezier, matrix: Floats) -> None:
    """Makes `bezier` the object's only spline. Touches nothing if it already is."""
    if np.linalg.det(matrix) == 0:
        raise EncounterError(f"'{obj.name}' has a scale of 0: clear its scale")
    world = np.array([bezier.points, bezier.left_handles, bezier.right_handles])
    exact = transformed(np.linalg.inv(matrix), world)
    if not (np.abs(exact) <= np.finfo(np.float32).max).all():
        raise EncounterError(f"'{obj.name}' is too large for Blender: lower its Radius")
    local = exact.astype(np.float32)
    stored, now = settings(obj).spiral, _state(obj)
    if stored.written and now is not None and np.array_equal(now[:, :9], np.hstack(list(local))):
        return
    if obj.data.users > 1 + obj.data.use_fake_user:
        obj.data = obj.data.copy()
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
    stored.written = base64.b64encode(np.asarray(_state(obj), "<f4").tobytes()).decode()


def write_edited(obj: Object, bezier: Bezier, matrix: Floats) -> None:
    """Like `write_bezier`, but the curve then counts as edited by hand."""
    write_bezier(obj, bezier, matrix)
    settings(obj).spiral.written = base64.b64encode(np.zeros(1, "<f4").tobytes()).decode()


def is_writable(obj: Any) -> bool:
    return is_editable(obj) and obj.data.library is None and not obj.data.is_editmode


def reach_of(obj: Object) -> float:
    if obj.type != "CURVE" or not len(points := _first_points(obj)):
        return 0.0
    return float((obj.matrix_world.to_3x3() @ (points[-1].co - points[0].co)).length)


def _first_points(obj: Any) -> Any:
    return obj.data.splines[0].bezier_points if len(obj.data.splines) else ()


def _state(obj: Any) -> Floats | None:
    """All that the user can edit on each point (k, 11), or None if the splines are not ours."""
    points = _first_points(obj)
    if len(obj.data.splines) != 1 or not len(points) or obj.data.splines[0].use_cyclic_u:
        return None
    positions = [column(points, name, 3) for name in POSITIONS]
    return np.column_stack([*positions, column(points, "tilt"), column(points, "radius")])
