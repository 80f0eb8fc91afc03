"""What is seen from a cell of a layout map, by Blender's own rays."""

import bpy
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from encounter_kit.blender_addon.maps.meshes import lift_of
from support.levels_scenes import face_centres


def tree_of(objects):
    depsgraph, vertices, faces = bpy.context.evaluated_depsgraph_get(), [], []
    for obj in objects:
        mesh = obj.evaluated_get(depsgraph).data
        faces += [[len(vertices) + index for index in face.vertices] for face in mesh.polygons]
        vertices += [obj.matrix_world @ vertex.co for vertex in mesh.vertices]
    return BVHTree.FromPolygons(vertices, faces)


def eyes_over(layout_map, heights=1.5):
    eyes = face_centres(layout_map).astype(float)
    eyes[:, 2] += heights - lift_of(eyes)
    return [Vector(eye) for eye in eyes]


def view_by_rays(tree, eye, targets):
    """The share of `targets` that is seen, and the distance to the farthest of those."""
    seen, longest, cast = 0, 0.0, tree.ray_cast
    for target in targets:
        way = target - eye
        if not (distance := way.length) or cast(eye, way, distance)[0] is None:
            seen, longest = seen + 1, max(longest, distance)
    return seen / len(targets), longest
