"""Lines of sight by Blender's own BVHTree."""

import bpy  # noqa: F401  (the wheel provides mathutils only once bpy is loaded)
import numpy as np
from mathutils.bvhtree import BVHTree


def bvh_of(triangles):
    corners = np.arange(3 * len(triangles)).reshape(-1, 3)
    return BVHTree.FromPolygons(triangles.reshape(-1, 3).tolist(), corners.tolist())


def bvh_blocked(tree, origins, ends):
    steps = ends - origins
    starts = [origins.tolist()] * len(ends) if origins.ndim == 1 else origins.tolist()
    rays = zip(starts, steps.tolist(), np.linalg.norm(steps, axis=1).tolist(), strict=True)
    cast = tree.ray_cast
    return np.array([cast(start, step, reach)[0] is not None for start, step, reach in rays])
