"""Scenes that an exporter draws wrongly, and what Blender itself shows of them."""

import math

import bpy
import numpy as np
from mathutils import Vector

from support.godot_game import Y_UP
from support.scenes import animate, cube, empty, link, select
from support.simulation_scenes import arena, cast_as


def shown_bounds(frames, unseen=()):
    """On each frame, by object: the low and high corner (6,) of its meshes, on Godot's axes."""
    scene, found = bpy.context.scene, []
    for frame in frames:
        scene.frame_set(frame)
        points = {}
        for one in bpy.context.evaluated_depsgraph_get().object_instances:
            is_shown = one.object.type == "MESH" and one.show_self
            if is_shown and one.object.name not in unseen and len(one.object.data.polygons):
                own = [(one.matrix_world @ vertex.co)[:] for vertex in one.object.data.vertices]
                points.setdefault((one.parent or one.object).name, []).extend(own)
        placed = {
            n: np.array(p) @ Y_UP.T * scene.unit_settings.scale_length for n, p in points.items()
        }
        found.append({name: np.append(p.min(axis=0), p.max(axis=0)) for name, p in placed.items()})
    return found


def instancer(name, objects, place=(0, 0, 0)):
    """Of a collection that is not in the scene."""
    kit = bpy.data.collections.new(name)
    for obj in objects:
        for collection in obj.users_collection:
            collection.objects.unlink(obj)
        kit.objects.link(obj)
    obj = empty(name, place)
    obj.instance_type, obj.instance_collection = "COLLECTION", kit
    return obj


def scattered(obj, source):
    """Geometry Nodes put `source` on each of its vertices, and keep nothing else."""
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = "NodeGroupInput", "GeometryNodeObjectInfo", "GeometryNodeInstanceOnPoints"
    given, info, scatter, result = map(tree.nodes.new, (*kinds, "NodeGroupOutput"))
    info.inputs["Object"].default_value = source
    scatter.inputs["Rotation"].default_value = 0.3, 0.2, 0.7
    tree.links.new(given.outputs[0], scatter.inputs["Points"])
    tree.links.new(info.outputs["Geometry"], scatter.inputs["Instance"])
    tree.links.new(scatter.outputs[0], result.inputs[0])
    obj.modifiers.new("Scatter", "NODES").node_group = tree
    return obj


def scaled_cube(name, place, scale):
    obj = cube(name, place)
    obj.scale = scale
    return obj


def cut(obj, cutter):
    obj.modifiers.new("Cut", "BOOLEAN").object = cutter
    return obj


def hard_to_draw():
    """Its doors are shut on frame 1, and open from frame 13. Returns what is not to be drawn."""
    arena(seconds=1)
    wall = scaled_cube("Wall", (0, 0, 1.5), (8, 0.3, 3))
    crate = cube("Crate", (0, 3, 0.5))
    crate.rotation_euler.z = math.radians(40)
    bpy.context.view_layer.update()
    crate.parent, crate.matrix_parent_inverse = wall, wall.matrix_world.inverted()
    flap = cube("Flap", (0.3, -2, 0), (0.1, 1, 0.5))
    flap.parent = wall
    animate(flap, "rotation_euler", {1: (0, 0, 0), 13: (0, 0, 1)})
    scattered(cube("Rocks", (8, 8, 2), (3, 3, 1)), crate)
    bush = cube("Bush", (-8, 8, 1), (2, 2, 2))
    bush.modifiers.new("Leaves", "PARTICLE_SYSTEM")
    leaves = bush.particle_systems[0].settings
    leaves.type, leaves.count, leaves.render_type, leaves.instance_object = (
        "HAIR",
        9,
        "OBJECT",
        crate,
    )
    link("Blob", bpy.data.metaballs.new("Blob"), (8, -8, 1)).data.elements.new()
    cutter = cube("Cutter", (1, 0, 0), (1, 5, 5))
    instancer("Arch", [cut(cube("Pier", size=(2, 0.3, 2)), cutter), cutter], (-8, -8, 1))

    def door(name, x):
        return cube(name, (x, 12, 1), (1, 0.1, 2))

    keyed = door("Shape Door", -6)
    keyed.shape_key_add()
    for point in (key := keyed.shape_key_add()).data:
        point.co.z += 2
    for frame, key.value in ((1, 0), (13, 1)):
        key.keyframe_insert("value", frame=frame)
    eraser = cube("Eraser", size=(2, 2, 2))
    animate(eraser, "location", {1: (-3, 12, -1.5), 13: (-3, 12, 0.8)})
    cut(door("Boolean Door", -3), eraser)
    leaf = door("Leaf", 0)
    animate(leaf, "rotation_euler", {1: (0, 0, 0), 13: (0, 0, 1.5)})
    instancer("Kit Door", [leaf])
    select(rig := link("Rig", bpy.data.armatures.new("Rig"), (3, 12, 0)))
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("Hinge").tail = 0, 0, 1
    bpy.ops.object.mode_set(mode="OBJECT")
    skin = door("Rigged Door", 3.5)
    skin.vertex_groups.new(name="Hinge").add(range(8), 1, "REPLACE")
    skin.modifiers.new("Rig", "ARMATURE").object = rig
    hinge = rig.pose.bones["Hinge"]
    for frame, hinge.rotation_quaternion in ((1, (1, 0, 0, 0)), (13, (0.7, 0, 0.7, 0))):
        hinge.keyframe_insert("rotation_quaternion", frame=frame)
    return "Cutter", "Eraser"


def seeded_clutter(seed):
    """Parents, uneven and negative scale, instances and modifiers, some keyed, and on a guard."""
    random, scene = np.random.default_rng(seed), bpy.context.scene
    arena(seconds=0.5)
    scene.unit_settings.scale_length = (1, 0.5)[seed % 2]

    def tossed(obj, parents):
        obj.parent = parents[random.integers(len(parents))]
        obj.location, obj.rotation_euler = random.uniform(-3, 3, (2, 3))
        obj.scale = random.uniform(0.4, 2, 3) * random.choice([1, 1, 1, -1], 3)
        return obj

    def modified(obj):
        kind = random.choice(
            ["", "ARRAY", "MIRROR", "SOLIDIFY", "SUBSURF", "SIMPLE_DEFORM", "NODES"]
        )
        if kind == "NODES":
            scattered(obj, pebble)
        elif kind:
            obj.modifiers.new(kind, kind)
        return obj

    pebble, inner = cube("Pebble", size=(0.3, 0.2, 0.1)), tossed(cube("Inner"), [None])
    kit = [inner, tossed(modified(cube("Part")), [inner])]
    objects = [None, tossed(instancer("Kit", kit), [None])]
    for _ in range(14):
        if (chance := random.random()) < 0.25:
            obj = empty("Copy")
            obj.instance_type, obj.instance_collection = (
                "COLLECTION",
                objects[1].instance_collection,
            )
        else:
            obj = empty() if chance < 0.35 else modified(cube("Thing"))
        objects.append(tossed(obj, [None, *objects]))
        if random.random() < 0.2:
            start = obj.rotation_euler[:]
            animate(obj, "rotation_euler", {1: start, 13: Vector(start) + Vector((0.4, 0, 0.9))})
    guard = cast_as(scaled_cube("Guard", (12, 12, 1), (0.5, 0.3, 1.8)), "sector", radius=1)
    tossed(modified(cube("Visor")), [guard])
