"""Builds blockouts with the operators, in metres at any unit scale, and reads their meshes."""

import importlib.util

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from encounter_kit.blender_addon.blockout.building import building_of
from encounter_kit.blender_addon.blockout.reshaping import WallDrag

ops = bpy.ops.encounter
WEST, SOUTH, EAST, NORTH = range(4)


def unit():
    return bpy.context.scene.unit_settings.scale_length


def units(values):
    return [value / unit() for value in values]


def room(name, x, y, width, depth, z=0.0, **more):
    ops.add_room(name=name, corner=units((x, y, z)), size=units((width, depth)), **more)
    return bpy.context.object


def opening(x, y, z=0.0, kind="DOORWAY"):
    ops.add_opening(location=units((x, y, z)), kind=kind)
    return bpy.context.object


def stairs(start, end, **more):
    ops.add_stairs(start=units(start), end=units(end), **more)
    return bpy.context.object


def grab_wall(obj, side):
    """What its handle does."""
    bpy.context.view_layer.update()
    piece = building_of(bpy.context.scene).piece_of(obj)
    return WallDrag(bpy.context.scene, piece, next(w for w in piece.part.walls if w.side == side))


def place_of(obj):
    bpy.context.view_layer.update()
    return np.array(obj.matrix_world.translation) * unit()


def faces_of(obj):
    return [list(face.vertices) for face in obj.data.polygons]


def polygons(*objects):
    """In world metres, wound as Blender shows them. Of every mesh, if none is given."""
    bpy.context.view_layer.update()
    found = []
    for obj in objects or [obj for obj in bpy.context.scene.objects if obj.type == "MESH"]:
        points = np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices]) * unit()
        way = -1 if obj.matrix_world.is_negative else 1
        found += [points[face[::way]] for face in faces_of(obj)]
    return found


def is_clear(start, end):
    """Whether no face of the scene lies between two points."""
    faces = polygons()
    ends = np.cumsum([len(face) for face in faces])
    indices = [list(range(end - len(face), end)) for face, end in zip(faces, ends, strict=True)]
    tree, way = (
        BVHTree.FromPolygons(np.vstack(faces).tolist(), indices),
        Vector(end) - Vector(start),
    )
    return tree.ray_cast(start, way.normalized(), way.length)[0] is None


def heist_module(levels):
    spec = importlib.util.spec_from_file_location("heist", levels / "heist" / "build.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def draw_heist(plan, east=0.0, north=0.0, has_yard=True):
    """With one call for each room, opening, flight and crate."""

    def place(storey, x, y):
        return x + east, y + north, storey * plan["storey_height"]

    if has_yard:
        x, y, *size = plan["yard"]
        room("Yard", x + east, y + north, *size, use_walls=False, use_ceiling=False)
    for name, (storey, x, y, *size) in plan["rooms"].items():
        ops.add_room(name=name, corner=place(storey, x, y), size=size)
    for key, kind in (("doorways", "DOORWAY"), ("windows", "WINDOW")):
        for at in plan[key]:
            ops.add_opening(location=place(*at), kind=kind)
    for start, end in plan["stairs"]:
        ops.add_stairs(start=place(*start), end=place(*end))
    for key, kind in (("low_cover", "LOW"), ("high_cover", "HIGH")):
        for at in plan[key]:
            ops.add_cover(location=place(*at), kind=kind)
