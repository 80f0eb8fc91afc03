"""Stealth levels in Blender, and a check of sight that shares no code with the add-on."""

import math

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from encounter_kit.blender_addon.scene.roles import give_role
from support.scenes import animate, cube, empty, select


def guard(location, heading=0.0, name="Guard", **sector):
    """`heading` is from +X towards +Y."""
    obj = empty(name, location)
    obj.rotation_euler.z = heading
    give_role(bpy.context.scene, [obj], "sector")
    for setting, value in {"forward_axis": "TRACK_X", **sector}.items():
        setattr(obj.encounter.sector, setting, value)
    return obj


def walk(obj, corners, frames_a_metre=17):
    """Keys `obj` back and forth along `corners` for the scene's range, facing the way it goes."""
    lap = [*corners, *corners[-2:0:-1]]
    frame, index, places, turns, heading = 1, 0, {}, {}, 0.0
    while frame < bpy.context.scene.frame_end + 200:
        here, ahead = (Vector(lap[(index + n) % len(lap)]) for n in (0, 1))
        way = ahead - here
        heading += (math.atan2(way.y, way.x) - heading + math.pi) % math.tau - math.pi
        frames = max(round(way.length * frames_a_metre), 3)
        places[frame] = tuple(here)
        turns[frame + frames // 3] = turns[frame + frames - frames // 3] = (0, 0, heading)
        frame, index = frame + frames, index + 1
    animate(obj, "location", places)
    animate(obj, "rotation_euler", turns)
    return obj


def slab(name, low, high):
    low, high = np.array(low, dtype=float), np.array(high, dtype=float)
    return cube(name, (low + high) / 2, high - low)


def corridor():
    """12 × 2 m along X, with an empty at each end."""
    slab("Floor", (-6, -1, -0.2), (6, 1, 0))
    return empty("Start", (-5, 0, 0)), empty("Goal", (5, 0, 0))


def seeded_level(seed):
    """A 20 × 14 m yard of walls and crates, with stairs to a deck, two patrols and a sweeper."""
    random = np.random.default_rng(seed)
    slab("Floor", (-10, -7, -0.2), (10, 7, 0))
    slab("Deck", (6.5, -7, 2.4), (10, 7, 2.6))
    for step in range(13):
        slab("Step", (2.6 + 0.3 * step, -7, 0), (2.9 + 0.3 * step, -5.6, 0.2 * step + 0.2))
    slab("Porch", (-8.1, -2, 0), (-8, 2, 2.4))
    for index in range(9):
        size = (
            (random.uniform(2, 4), 0.05, 2.4) if index < 6 else (1.3, 1.3, random.uniform(0.8, 2))
        )
        place = (*random.uniform((-5.5, -3), (4, 5)), size[2] / 2)
        cube("Cover", place, size).rotation_euler.z = random.uniform(0, np.pi)
    for _ in range(2):
        corners = [(*random.uniform((-5, -6), (6, 6)), 0) for _ in range(3)]
        walk(guard(corners[0], radius=6, angle=random.uniform(1, 2)), corners)
    sweeper = guard((*random.uniform(-3, 3, 2), 1.5), radius=9, angle=0.7, shape="CONE")
    animate(sweeper, "rotation_euler", {1: (0, 0.25, seed), 400: (0, 0.25, seed + 14)})
    return empty("Start", (-9, 0.3, 0)), empty("Goal", (9, 5.1, 2.6 * (seed % 2)))


class Witness:
    """Judges sight with a BVHTree of `meshes`, and the guards as Blender evaluates them."""

    def __init__(self, meshes):
        bpy.context.view_layer.update()
        vertices, faces = [], []
        for obj in meshes:
            faces += [[len(vertices) + n for n in face.vertices] for face in obj.data.polygons]
            vertices += [obj.matrix_world @ vertex.co for vertex in obj.data.vertices]
        self.tree = BVHTree.FromPolygons(vertices, faces)
        self.guards = [obj for obj in bpy.context.scene.objects if obj.name.startswith("Guard")]

    def blocked(self, start, end):
        way = Vector(end) - Vector(start)
        return way.length > 0 and self.tree.ray_cast(start, way, way.length)[0] is not None

    def sees(self, obj, point, matrix=None):
        sector, matrix = obj.encounter.sector, matrix or obj.matrix_world
        eye = matrix.translation + Vector((0, 0, sector.eye_height))
        way, forward = Vector(point) - eye, matrix.col[0].xyz
        off = way.angle(forward, 0) if sector.shape == "CONE" else way.xy.angle(forward.xy, 0)
        inside = way.length <= sector.radius and off <= sector.angle / 2
        return inside and not self.blocked(eye, point)

    def replay(self, walker, standing):
        """The frames on which `walker` is seen, and its place on every frame until it arrives."""
        scene, seen, places = bpy.context.scene, [], []
        for frame in range(scene.frame_start, walker["arrival_frame"] + 1):
            scene.frame_set(frame)
            places.append(walker.matrix_world.translation.copy())
            height = standing * (1 - walker.get("crouch", 0) * (1 - 1.0 / 1.8))
            if any(self.sees(obj, places[-1] + Vector((0, 0, height))) for obj in self.guards):
                seen.append(frame)
        return seen, np.array(places)

    def shifts_seen(self, walker, most):
        """By how many frames, up to `most`, `walker` is early or late when it is seen."""
        scene, points, poses = bpy.context.scene, [], []
        stored = scene.encounter
        for frame in range(scene.frame_start, scene.frame_end + 1):
            scene.frame_set(frame)
            poses.append([(obj, obj.matrix_world.copy()) for obj in self.guards])
            if frame <= walker["arrival_frame"]:
                height = stored.sight_height * (1 - walker["crouch"] * (1 - 1.0 / 1.8))
                points.append(walker.matrix_world.translation + Vector((0, 0, height)))
        return {
            when - frame
            for frame, point in enumerate(points)
            for when in range(max(frame - most, 0), min(frame + most + 1, len(poses)))
            if any(self.sees(obj, point, matrix) for obj, matrix in poses[when])
        }


def blockout():
    """The scene's meshes, less those that the add-on made."""
    meshes = (obj for obj in bpy.context.scene.objects if obj.type == "MESH")
    return [obj for obj in meshes if not obj.encounter_baked]


def face_values(obj, name):
    return np.array([item.value for item in obj.data.attributes[name].data])


def face_centres(obj):
    return np.array([obj.matrix_world @ face.center for face in obj.data.polygons])


def with_stops(*places):
    """Empties at `places`, named in that order, as the route's stops."""
    scene, group = bpy.context.scene, bpy.data.collections.new("Stops")
    scene.collection.children.link(group)
    stops = [empty(f"Stop {number}", place) for number, place in enumerate(places, start=1)]
    for stop in stops[::-1]:
        group.objects.link(stop)
    scene.encounter.route_stops = group
    return stops


def two_doors():
    """A block with a passage to its north and to its south, and a guard that watches neither."""
    slab("Floor", (-6, -4, -0.2), (6, 4, 0)), slab("Block", (-3, -2, 0), (3, 2, 3))
    stored = bpy.context.scene.encounter
    stored.route_start, stored.route_goal = empty("Start", (-5, 0, 0)), empty("Goal", (5, 0, 0))
    return guard((0, 20, 0), -math.pi / 2, angle=math.pi / 2)


def the_room(frames=360):
    """A room with two walls, a pillar and one patrol, before any bake. Returns its guard."""
    cube("Floor", (0, 0, -0.15), (18, 12, 0.3))
    cube("Wall", (-4, -2.5, 1.2), (0.4, 7, 2.4))
    cube("Wall", (4, 2.5, 1.2), (0.4, 7, 2.4))
    cube("Pillar", (0, 0, 1.2), (1.2, 1.2, 2.4))
    cube("Crate", (1.2, -3.8, 0.6), (1.6, 1, 1.2))
    scene = bpy.context.scene
    scene.frame_end = frames
    scene.encounter.route_goal = cube("Prize", (7, 4, 0.25), (0.5, 0.5, 0.5))
    player = scene.encounter.player = cube("Player", (-7, -4, 0.9), (0.5, 0.5, 1.8))
    scene.encounter.route_start = scene.encounter.exposure_start = player
    select(walker := cube("Guard", (-2, 2, 0.9), (0.5, 0.5, 1.8)))
    bpy.ops.encounter.add_sector()
    bpy.ops.encounter.add_patrol()
    return walker
