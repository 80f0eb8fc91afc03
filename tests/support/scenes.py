"""Builds small Blender scenes, and reads them back through Blender's own evaluation."""

from contextlib import contextmanager

import bpy
import numpy as np


def link(name, data=None, location=(0, 0, 0), collection=None):
    obj = bpy.data.objects.new(name, data)
    obj.location = location
    (collection or bpy.context.scene.collection).objects.link(obj)
    return obj


def empty(name="Empty", location=(0, 0, 0)):
    return link(name, None, location)


def mesh_object(name, vertices, faces, location=(0, 0, 0), collection=None):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(vertices, [], faces)
    return link(name, mesh, location, collection)


def cube(name="Cube", location=(0, 0, 0), size=(1, 1, 1), collection=None):
    """A unit cube scaled to `size`, as in a blockout."""
    corners = [(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)]
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    obj = mesh_object(name, corners, faces, location, collection)
    obj.scale = size
    return obj


def plane(name="Floor", location=(0, 0, 0), size=(1, 1)):
    corners = [(-0.5, -0.5, 0), (0.5, -0.5, 0), (0.5, 0.5, 0), (-0.5, 0.5, 0)]
    obj = mesh_object(name, corners, [(0, 1, 2, 3)], location)
    obj.scale = (*size, 1)
    return obj


def poly_curve(name, points, closed=False):
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions = "3D"
    spline = curve.splines.new("POLY")
    spline.points.add(len(points) - 1)
    for point, position in zip(spline.points, points, strict=True):
        point.co = (*position, 1)
    spline.use_cyclic_u = closed
    return link(name, curve)


def select(*objects):
    """Selects these alone. The last is active."""
    view_layer = bpy.context.view_layer
    view_layer.update()
    for obj in view_layer.objects:
        obj.select_set(obj in objects)
    view_layer.objects.active = objects[-1] if objects else None


def delete(*objects):
    select(*objects)
    bpy.ops.object.delete()


def duplicate(obj):
    """Shift+D."""
    select(obj)
    bpy.ops.object.duplicate()
    return bpy.context.view_layer.objects.active


def bags_of(action):
    """What holds the curves of each slot."""
    if bpy.app.version < (4, 4, 0):
        return [action]
    return [bag for layer in action.layers for bag in layer.strips[0].channelbags]


def fcurves(obj):
    animation = obj.animation_data
    if animation is None or animation.action is None:
        return []
    if bpy.app.version < (4, 4, 0):
        return list(animation.action.fcurves)
    bags = bags_of(animation.action)
    return [curve for bag in bags if bag.slot == animation.action_slot for curve in bag.fcurves]


def animate(obj, path, values_by_frame, interpolation="LINEAR"):
    for frame, value in values_by_frame.items():
        if path.startswith("["):
            obj[path[2:-2]] = value
        else:
            owner, _, name = path.rpartition(".")
            setattr(obj.path_resolve(owner) if owner else obj, name, value)
        obj.keyframe_insert(path, frame=frame)
    for curve in fcurves(obj):
        if curve.data_path == path:
            for key in curve.keyframe_points:
                key.interpolation = interpolation


def curve_dump(curve):
    keys = [
        (*key.co, *key.handle_left, *key.handle_right, key.interpolation, key.easing)
        for key in curve.keyframe_points
    ]
    return curve.extrapolation, [modifier.type for modifier in curve.modifiers], keys


def key_dump(obj):
    """Every key of the object, with its handles, to compare before and after."""
    return {(curve.data_path, curve.array_index): curve_dump(curve) for curve in fcurves(obj)}


def action_dump(action):
    """The same for every slot of an action."""
    return {
        (slot, curve.data_path, curve.array_index): curve_dump(curve)
        for slot, bag in enumerate(bags_of(action))
        for curve in bag.fcurves
    }


def evaluated_at(obj, frame):
    whole, fraction = divmod(frame, 1)
    bpy.context.scene.frame_set(int(whole), subframe=fraction)
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get())


def matrix_at(obj, frame):
    return np.array(evaluated_at(obj, frame).matrix_world)


def position_at(obj, frame):
    return matrix_at(obj, frame)[:3, 3]


def data_counts():
    """How many blocks of each kind the file holds, to find orphans."""
    kinds = "objects meshes curves armatures actions materials collections node_groups"
    return {kind: len(getattr(bpy.data, kind)) for kind in kinds.split()}


def import_level(path):
    before = set(bpy.data.objects)
    if path.suffix == ".obj":
        bpy.ops.wm.obj_import(filepath=str(path))
    else:
        bpy.ops.import_scene.gltf(filepath=str(path))
    return [obj for obj in bpy.data.objects if obj not in before]


def play(obj, action):
    animation = obj.animation_data or obj.animation_data_create()
    animation.action = action
    if bpy.app.version >= (4, 4, 0):
        animation.action_slot = next(iter(action.slots), None)


def push_down(obj):
    """As the NLA editor's button does. Returns the strip."""
    animation = obj.animation_data
    action = animation.action
    strip = animation.nla_tracks.new().strips.new(action.name, int(action.frame_range[0]), action)
    if bpy.app.version >= (4, 4, 0):
        strip.action_slot = animation.action_slot
    animation.action = None
    return strip


def reopen(folder):
    """Saves and opens the file, which voids every reference. Returns its objects."""
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "reopened.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(folder / "reopened.blend"))
    return bpy.data.objects


@contextmanager
def another_add_on(handler=lambda scene: None, event="frame_change_post"):
    """With a frame handler about, bakes step the whole scene."""
    handlers = getattr(bpy.app.handlers, event)
    handlers.append(handler)
    try:
        yield
    finally:
        handlers.remove(handler)
