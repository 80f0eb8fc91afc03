"""Whether the user has edited a spiral's curve since it was generated."""

import base64
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.numerics.arrays import Floats
from .meshes import column
from .settings import settings

POSITIONS = ("co", "handle_left", "handle_right")
# Edit Mode aligns handles anew, which moves them by this share of a float32 coordinate at most.
REALIGNMENT = 1e-5


def is_edited(obj: Object) -> bool:
    written = settings(obj).spiral.written
    if not written or obj.type != "CURVE":
        return False
    before, now = np.frombuffer(base64.b64decode(written), "<f4"), curve_state(obj)
    if now is None or now.size != before.size:
        return True
    return bool(np.abs(now.ravel() - before).max() > REALIGNMENT * np.abs(now[:, :9]).max())


def first_points(obj: Any) -> Any:
    return obj.data.splines[0].bezier_points if len(obj.data.splines) else ()


def curve_state(obj: Any) -> Floats | None:
    """All that the user can edit on each point (k, 11), or None if the splines are not ours."""
    points = first_points(obj)
    if len(obj.data.splines) != 1 or not len(points) or obj.data.splines[0].use_cyclic_u:
        return None
    positions = [column(points, name, 3) for name in POSITIONS]
    return np.column_stack([*positions, column(points, "tilt"), column(points, "radius")])
