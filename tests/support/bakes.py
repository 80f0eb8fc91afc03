"""Small bakes of made-up kinds, for testing what all bakes share."""

import bpy
import numpy as np

from encounter_kit.blender_addon.animation.keys import Keys, motion_keys, property_keys
from encounter_kit.blender_addon.baking.bakes import Bake, BakeKind, clear_bake
from encounter_kit.blender_addon.baking.fingerprints import LEVEL
from encounter_kit.blender_addon.reading.motion import parent_space
from support.scenes import (
    animate,
    empty,
    fcurves,
)

FRAMES = np.array([1.0, 11.0])
MOVE = BakeKind("MOVE", "Move", "", lambda context, owner: [owner])
MEASURE = BakeKind("MEASURE", "Measure", "", lambda context, owner: [owner, LEVEL])
WATCH = BakeKind("WATCH", "Watch", "", lambda context, owner: [], scene_wide=True)


def bake_move(obj, world=None):
    if world is None:
        world = np.stack([np.eye(4), np.eye(4)])
        world[:, :3, 3] = (5, 0, 0), (5, 10, 0)
    parents = parent_space(obj, bpy.context.evaluated_depsgraph_get())
    with Bake(bpy.context, MOVE, obj) as bake:
        bake.key(obj, motion_keys(obj, FRAMES, world, parents))


def bake_measure(obj, values=(0, 1), name="drag"):
    with Bake(bpy.context, MEASURE, obj) as bake:
        bake.key(obj, [property_keys(name, FRAMES, values)])


def bake_things(owner, count):
    with Bake(bpy.context, MOVE, owner) as bake:
        folder = bake.outputs.collection("folder", "Things")
        mesh = bake.outputs.data("mesh", lambda: bpy.data.meshes.new("Thing"))
        for index in range(count):
            thing = bake.outputs.object(f"thing {index}", "Thing", mesh, folder)
            bake.key(thing, [Keys("location", FRAMES, np.full((2, 3), float(index)))])
    return folder


def clear(obj, kind):
    clear_bake(bpy.context.scene, kind, obj)


def walker():
    obj = empty("Walker")
    obj.rotation_mode = "ZXY"
    animate(obj, "location", {1: (0, 0, 0), 6: (1, 3, 0), 20: (2, 0, 1)}, "BEZIER")
    animate(obj, "rotation_euler", {1: (0, 0, 0), 20: (0.2, 0, 7)}, "BOUNCE")
    animate(obj, "scale", {1: (1, 1, 1), 20: (2, 2, 2)})
    curve = fcurves(obj)[0]
    curve.extrapolation = "LINEAR"
    curve.modifiers.new("NOISE").strength = 0.3
    fcurves(obj)[1].modifiers.new("CYCLES")
    key = curve.keyframe_points[1]
    key.handle_left_type = key.handle_right_type = "FREE"
    key.handle_right = (9, 4)
    return obj
