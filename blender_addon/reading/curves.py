"""A curve object as a line of points, and back."""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Curve, Object
from numpy.typing import ArrayLike

from ...core.errors import EncounterError
from ...core.numerics.arrays import Points, transformed
from ...core.numerics.polylines import without_repeats
from ...core.numerics.splines import bezier_points, nurbs_knots, nurbs_points
from ..context import Depsgraph
from ..scene.meshes import column
from .motion import world_matrix

# Even a quarter circle in one span then strays by under 0.03% of its radius.
POINTS_PER_SPAN = 32


@dataclass(frozen=True, eq=False)
class Polyline:
    points: Points  # (n, 3) in world metres; a closed line ends on its first point again
    closed: bool
    controls: Points  # (k, 3), the points that the user placed


def new_poly_curve(name: str, corners: ArrayLike, *, closed: bool = False) -> Curve:
    """Straight spans through `corners` (n, 3), in Blender units."""
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions = "3D"
    add_poly_spline(curve, corners).use_cyclic_u = closed
    return curve


def add_poly_spline(curve: Curve, corners: ArrayLike) -> Any:
    points = np.insert(np.asarray(corners, dtype=np.float32), 3, 1.0, axis=1)
    spline: Any = curve.splines.new("POLY")
    spline.points.add(len(points) - 1)
    spline.points.foreach_set("co", points.ravel())
    return spline


def read_polyline(obj: Object, depsgraph: Depsgraph) -> Polyline:
    """The first spline with two points or more, whatever its resolution and bevel."""
    if obj.type != "CURVE":
        raise EncounterError(f"'{obj.name}' is not a curve: choose a curve object")
    if not obj.modifiers:
        # The original shows keyed points on the user's frame, which may not be the depsgraph's.
        curve: Any = obj.data
        return _polyline(
            obj, curve.evaluated_get(depsgraph) if curve.animation_data else curve, depsgraph
        )
    evaluated = obj.evaluated_get(depsgraph)
    try:
        # With the modifiers that move control points, such as hooks.
        return _polyline(obj, evaluated.to_curve(depsgraph, apply_modifiers=True), depsgraph)
    finally:
        evaluated.to_curve_clear()


def _polyline(obj: Object, curve: Any, depsgraph: Depsgraph) -> Polyline:
    spline = next((s for s in curve.splines if len(s.bezier_points) + len(s.points) > 1), None)
    if spline is None:
        raise EncounterError(f"The curve '{obj.name}' is empty: give it two points or more")
    closed = spline.use_cyclic_u
    if spline.type == "BEZIER":
        controls, lefts, rights = (
            column(spline.bezier_points, name, 3).astype(np.float64)
            for name in ("co", "handle_left", "handle_right")
        )
        points = bezier_points(controls, lefts, rights, closed, POINTS_PER_SPAN)
    else:
        weighted = column(spline.points, "co", 4).astype(np.float64)
        controls = weighted[:, :3]
        if spline.type == "POLY":
            points = np.concatenate([controls, controls[: int(closed)]])
        else:
            order = min(spline.order_u, len(weighted))
            options = closed, spline.use_endpoint_u, spline.use_bezier_u
            knots = nurbs_knots(len(weighted), order, *options)
            points = nurbs_points(weighted, knots, order, POINTS_PER_SPAN)
    matrix = world_matrix(obj, depsgraph)
    points = transformed(matrix, points)
    points = without_repeats(points)
    if len(points) < 2 or not np.isfinite(points).all():
        raise EncounterError(f"The curve '{obj.name}' has no length: move its points apart")
    return Polyline(points, closed, transformed(matrix, controls))
