"""Seeded encounters, built as a user builds them, and what Blender makes of each."""

import math

import bpy
import numpy as np

from support.godot_game import Y_UP
from support.scenes import animate, cube, empty, matrix_at, poly_curve, select
from support.simulation_scenes import cast_as

SECONDS = 12
# Godot renames the first three, and would turn the next three into other kinds of node.
AWKWARD_NAMES = (
    *("Guard.001", "Guard_001", 'a "b"\\c/d:é守卫'),
    *("Mech_vehicle", "Door-col", "Floor-noimp"),
)


def seeded_level(seed, unit_scale=1.0):
    """A yard with cover, glass, stairs, a door and a guard of each kind. Odd seeds have meters."""
    random, scene = np.random.default_rng(seed), bpy.context.scene
    between, unit = random.uniform, 1 / unit_scale
    scene.unit_settings.scale_length = unit_scale
    fps = scene.render.fps = (24, 30, 60)[seed % 3]
    scene.frame_end = 1 + SECONDS * fps

    def block(name, centre, size):
        return cube(name, np.multiply(centre, unit), np.multiply(size, unit))

    def anywhere(reach=8.0, height=0.0):
        return np.array([*between(-reach, reach, 2), height])

    def guard(name, place, height=1.8, **sector):
        obj = block(name, np.add(place, (0, 0, height / 2)), (0.5, 0.5, height))
        obj.rotation_euler.z = between(0, math.tau)
        sector |= {"radius": between(6, 10) * unit, "angle": math.radians(between(70, 150))}
        if seed % 2:
            sector |= {"notice_time": between(0.5, 2), "forget_time": between(1, 3)}
            sector |= {"hearing_radius": between(0, 5) * unit, "alarm_radius": between(0, 7) * unit}
        return cast_as(obj, "sector", **sector)

    block(AWKWARD_NAMES[5], (0, 0, -0.25), (24, 24, 0.5))
    for index in range(6):
        height = random.choice([1.2, 2.5])
        wall = block("Wall", anywhere(7, height / 2), (between(1, 4), 0.3, height))
        wall.rotation_euler.z = between(0, math.pi)
        if index == 0:
            select(wall)
            bpy.ops.encounter.mark_blocker(blocking="GLASS")
    for step in range(4):
        block("Stair", (9.5, step * 0.4, 0.1 * (step + 1)), (2, 0.4, 0.2 * (step + 1)))
    door = block(AWKWARD_NAMES[4], anywhere(4, 1.2), (3, 0.2, 2.4))
    animate(
        door, "rotation_euler", {1: (0, 0, 0), 5 * fps: (0, 0, 3), 9 * fps: (0, 0, 0)}, "BEZIER"
    )
    select(block("Grass", anywhere(3, 0.01), (6, 6, 0.02)))
    bpy.ops.encounter.tag_floor(surface="grass", drag=0.5)
    scene.encounter.surfaces["grass"].noise, scene.encounter.surfaces["grass"].concealment = (
        1.6,
        0.4,
    )

    walker = guard(AWKWARD_NAMES[0], (0, 0, 0))
    corners = [(9.5, 1.2, 0), (9.5, -3, 0), anywhere(), anywhere()]
    path = poly_curve("Round", np.multiply(corners, unit))
    settings = {"speed": between(1, 2) * unit, "start": between(0, 1), "pause": between(0, 1.5)}
    cast_as(walker, "patrol", path=path, sweep_angle=between(0, 2), **settings)

    sweeper = guard(AWKWARD_NAMES[1], anywhere())
    cast_as(sweeper, "turret", use_lead=seed % 4 < 2, turn_rate=between(1, 5))
    sweeper.encounter.turret.bullet_speed = between(8, 30) * unit
    animate(sweeper, "rotation_euler", {1: (0, 0, 0), scene.frame_end: (0, 0, between(-9, 9))})

    mech = guard(AWKWARD_NAMES[3], (0, 0, 0), height=1.0)
    loop = poly_curve("Loop", np.multiply([anywhere() for _ in range(3)], unit), closed=True)
    cast_as(mech, "patrol", path=loop, corner_radius=seed % 2 * unit)
    rider = guard("Gun", (0.2, 0, 1), height=0.6, shape="CONE")
    bpy.context.view_layer.update()
    rider.parent, rider.matrix_parent_inverse = mech, mech.matrix_world.inverted()
    cast_as(rider, "turret", cooldown=between(0.4, 1))

    chaser = guard(AWKWARD_NAMES[2], random.choice([-10, 10], 3) * (0.8, 1, 0))
    cast_as(chaser, "chaser", speed=between(1.5, 2.5) * unit, use_easing=seed % 5 == 0)

    player = scene.encounter.player = empty("Player")
    # It strolls, stirs the chaser up, draws it away, and waits for it.
    post = np.array(chaser.location) / unit * (1, 1, 0)
    run = {
        0: anywhere(6),
        2: anywhere(6),
        5: anywhere(6),
        7: post * 0.9,
        10: post * 0.5 + anywhere(2),
    }
    animate(player, "location", {1 + second * fps: at * unit for second, at in run.items()})
    animate(player, '["crouch"]', {1: 0.0, 3 * fps: 0.0, 4 * fps: 1.0, 5 * fps: 1.0, 6 * fps: 0.0})
    bpy.ops.encounter.simulate()


def targets_level():
    """Far from the origin, turrets fire at the player, a keyed drone, a patrol and an empty."""
    scene, x = bpy.context.scene, 300
    scene.frame_end = 73
    cube("Floor", (x, 0, -0.25), (40, 24, 0.5)), cube("Wall", (x + 6, -5, 1), (0.2, 2, 2))
    scene.encounter.player = empty("Player", (x - 15, -5, 0))
    drone = cube("Drone", size=(1, 1, 1))
    animate(drone, "location", {1: (x - 5, -5, 2), 73: (x - 3, -5, 3)})
    path = poly_curve("Path", [(x + 4, -5, 0), (x + 9, -5, 0)])
    walker = cast_as(cube("Walker", (x + 4, -5, 0.9), (0.5, 0.5, 1.8)), "patrol", path=path)
    for at, target in ((-15, None), (-5, drone), (4, walker), (15, empty("Mark", (x + 15, -5, 0)))):
        cast_as(empty("Turret", (x + at, 0, 0)), "turret").encounter.sector.target = target
    bpy.ops.encounter.simulate()


def simulated(scene, watched):
    """The guards' baked events, and where Blender plays the `watched` objects every half second."""
    fps, scale = scene.render.fps, scene.unit_settings.scale_length
    frames = range(scene.frame_start, scene.frame_end + 1, fps // 2)
    places = {obj.name: [] for obj in watched}
    for frame in frames:
        for obj in watched:
            places[obj.name].append(matrix_at(obj, frame)[:3, 3] * scale)
    return {
        "events": [
            (event.kind, event.actor.name, (event.frame - scene.frame_start) / fps)
            for event in scene.encounter.events
            if event.bake == "SIMULATION" and event.kind not in ("reached", "won", "failed")
        ],
        "chasers": [obj.name for obj in watched if obj.encounter.chaser.enabled],
        "places": places,
    }


def building_level():
    """The way to the goal leads through a doorway and a vent, up a flight, and up a ramp."""
    ops, stored = bpy.ops.encounter, bpy.context.scene.encounter
    for corner, size in (((0, 0, 0), (4, 4)), ((0, 4, 0), (4, 4)), ((4, 0, 0), (5, 8))):
        ops.add_room(corner=corner, size=size)
    for z in (3.2, 6.4):
        ops.add_room(corner=(4, 0, z), size=(5, 8))
    for place, kind in (((2, 4, 0), "DOORWAY"), ((4, 7, 0), "VENT"), ((4, 2, 0), "WINDOW")):
        ops.add_opening(location=place, kind=kind)
    ops.add_stairs(start=(7.5, 6.5, 0), end=(7.5, 1.5, 3.2))
    ops.add_stairs(start=(5.5, 1.5, 3.2), end=(5.5, 6.5, 6.4), use_ramp=True)
    ops.add_cover(location=(1, 3, 0))
    stored.route_start = stored.player = empty("Player", (2, 1, 0))
    stored.route_goal = empty("Goal", (7.5, 7, 6.4))


def demo_route(module):
    """The best route as drive.gd follows it, with its stops and its time in a playtest.

    `module` imports a module of the add-on by its name.
    """
    scene, finish = bpy.context.scene, module("core.work").finish
    reading = module("blender_addon.playtest.challenge").read_challenge
    challenge = finish(reading(bpy.context, scene.encounter.player))
    route = finish(challenge._search)
    walk, kinds = route.walk, module("core.navigation.links.off_mesh")
    frames = np.arange(0, walk.times[-1], scene.render.fps / 60)
    places = walk.at(frames)
    crouch = walk.crouch.take(walk.times.searchsorted(frames), mode="clip")
    rows = [
        {"to": place, "crouch": bool(bend)}
        for place, bend in zip(places @ Y_UP.T, crouch, strict=True)
    ]
    hops = route.off_mesh[route.off_mesh.kinds != kinds.SQUEEZE]
    for path, velocity, kind in zip(hops.paths, hops.velocities, hops.kinds, strict=True):
        take_off = walk.times[np.abs(walk.points - path[0]).max(axis=1).argmin()]
        row = rows[np.abs(frames - take_off).argmin() + 1]
        row |= {"velocity": Y_UP @ [*velocity, 0], "jump": bool(kind != kinds.DROP)}
    scenario = challenge.scenario
    mission, progress = scenario.mission, module("core.missions.progress").Progress
    return {
        "follow": rows,
        "stops": [one.name for one in (*mission.stops, mission.goal)],
        "won": progress(mission, scenario.level, scenario.player.body).time_of(
            places, frames / scene.render.fps
        ),
    }
