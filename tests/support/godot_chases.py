"""Levels in which the chaser `Dog` has to climb to the player."""

import math

import bpy
import numpy as np
from mathutils import Euler, Vector

from support.scenes import cube, empty, plane
from support.simulation_scenes import cast_as, events

SECONDS = 10


def chase_level(flights, *, step, riser, radius=0.3, height=1.8, tread=0.3, width=1.4, turn=0.0):
    """One straight flight, or a tower of them round a core. Four turn it once, so it overlaps."""
    scene, count = bpy.context.scene, 5
    stored, spin = scene.encounter, Euler((0, 0, turn)).to_matrix()
    scene.render.fps, scene.frame_end = 24, 1 + SECONDS * 24
    stored.step_height, stored.player_radius, stored.player_height = step, radius, height
    stored.crouch_height, stored.sight_height = height / 2, height * 0.8
    plane(size=(12, 12))

    def block(centre, size, heading):
        obj = cube("Step", spin @ Vector(centre), size)
        obj.rotation_euler.z = heading + turn

    side = count * tread + width
    place = np.array([-side / 2, -side / 2, 0.0])
    for flight in range(flights):
        heading = flight * math.pi / 2
        ahead = np.array([math.cos(heading), math.sin(heading), 0.0])
        for index in range(count):
            centre = place + ahead * (width / 2 + tread * (index + 0.5))
            block(np.add(centre, (0, 0, riser * (index + 0.5))), (tread, width, riser), heading)
        place = place + ahead * side + (0, 0, riser * count)
        block(np.subtract(place, (0, 0, riser / 2)), (width, width, riser), heading)
    stored.player = empty("Player", spin @ Vector(place))
    dog = cube("Dog", spin @ Vector((4.5, 4, 0.2)), (0.2, 0.2, 0.4))
    cast_as(dog, "chaser", detect_radius=30, speed=4)


def seeded_chase(seed):
    random = np.random.default_rng(seed)
    radius, step = random.uniform(0.12, 0.45), round(random.uniform(0.15, 0.45), 2)
    chase_level(
        (1, 2, 5)[seed % 3],
        step=step,
        riser=step * random.choice([1.0, random.uniform(0.6, 1)]),
        radius=radius,
        height=random.uniform(max(2.5 * radius + step, 0.7), 2),
        tread=random.uniform(0.26, 0.5),
        width=2 * radius + random.uniform(0.2, 0.9),
        turn=random.choice([0, random.uniform(0, math.tau)]),
    )


def caught_at():
    """In Blender, in seconds, or None."""
    bpy.ops.encounter.simulate()
    return next(((frame - 1) / 24 for _, _, frame in events("caught")), None)
