"""The curves and rings that routes are baked as."""

import math
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.numerics.arrays import UP, Points, Vec3, transformed
from ..reading.curves import add_poly_spline
from ..scene.units import in_metres, metres_per_unit

# Metres. A curve floats, so that it shows over the exposure map and the edges of stairs.
LIFT = 0.2
RING = 0.4


def add_spline(curve: Any, points: Points, material: int = 0, thickening: float = 1.0) -> None:
    spline = add_poly_spline(curve, points)
    spline.points.foreach_set("radius", [thickening] * len(points))
    spline.material_index = material


def splines_of(obj: Any, scene: Scene) -> list[tuple[Points, int]]:
    """As they now stand, in metres on the floor, each with its material's slot."""
    matrix = in_metres(obj.matrix_world, metres_per_unit(scene))
    return [
        (
            transformed(matrix, np.array([p.co[:3] for p in one.points])) - LIFT * UP,
            one.material_index,
        )
        for one in obj.data.splines
        if len(one.points) > 1
    ]


def place_ring(empty: Any, feet: Vec3, scale: float) -> Any:
    empty.empty_display_type, empty.empty_display_size = "CIRCLE", RING / scale
    empty.location = ((feet + LIFT * UP) / scale).tolist()
    empty.rotation_euler = math.pi / 2, 0, 0
    return empty


def feet_of(ring: Object, scene: Scene) -> Vec3:
    return np.asarray(in_metres(ring.matrix_world, metres_per_unit(scene))[:3, 3] - LIFT * UP)
