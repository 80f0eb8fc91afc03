"""Missions to send to Godot, and how Blender's playtest plays them."""

import bpy
import numpy as np

from encounter_kit.blender_addon.reading.cast import read_cast
from encounter_kit.core.simulation.live import LiveRun
from encounter_kit.core.simulation.player import Hands
from encounter_kit.core.work import finish

from .godot_game import Y_UP
from .lockup import add_at
from .scenes import animate, cube, empty, fcurves, poly_curve
from .simulation_scenes import arena, cast_as


def gate(name, y):
    """A door across the X axis, in a wall that is 4 m long."""
    for side in (-1.25, 1.25):
        cube("Wall", (0, y + side, 1.2), (0.2, 1.5, 2.4))
    return add_at("door", name, (0, 0, 0), cube(name, (0, y, 1.2), (0.06, 1, 2.4)))


def lanes():
    """Each is 4 m wide, for a player who starts at x = -4 and walks east."""
    arena((-4, 12, 0))
    stored = bpy.context.scene.encounter
    stored.lose_on, stored.route_order = "HIT", "ANY"

    arch = gate("Arch", -12)
    animate(arch, "location", {1: (0, -12, 1.2), 10: (0, -12, 9)})  # which counts for nothing
    gun = cast_as(empty("Gun", (3, -12, 0)), "turret", bullet_speed=4, cooldown=0.3)
    gun.encounter.sector.angle, gun.encounter.sector.radius = 2 * np.pi, 3.9

    add_at("switch", "Lever", (-4, -7.3, 0), gate("Timed", -8)).encounter.switch.duration = 1.5

    gate("Barred", -4).encounter.door.needs = empty("Lost")
    bpy.data.objects.remove(bpy.data.objects["Lost"])
    cast_as(empty("Dog", (3.5, -4, 0)), "chaser", detect_radius=3.95, lose_radius=6)

    cube("Screen", (0, 0, 1.2), (0.1, 4, 2.4)), cube("Table", (-2, 0.9, 0.5), (0.9, 0.9, 1))
    add_at("key", "Behind", (0.3, 0, 0)), add_at("key", "Coin", (-2, 0.8, 1))

    gate("Lodge", 4)
    cast_as(empty("Porter", (0.2, 4, 0)), "sector", radius=2.5, angle=2 * np.pi)

    for name, role, x in (("Sentry", "patrol", 7), ("Hound", "chaser", 12)):
        guard = cast_as(cast_as(empty(name, (x, 8, 0)), "sector", radius=1), role)
    guard.encounter.chaser.detect_radius, guard.encounter.chaser.speed = 0.1, 3
    cube("Board", (10, 5, 1.5), (2, 0.2, 3))

    stored.route_goal, stored.route_stops = empty("Exit", (3, 12, 0)), bpy.data.collections.new("S")
    for stop in (gate("Stop A", 12), empty("Stop B", (-2, 12, 0))):
        stored.route_stops.objects.link(stop)
    bpy.context.scene.frame_set(1)


def lift(start):
    """It goes up and across every 6 s, which the frame range of 7 s is no whole number of."""
    player = arena(start, seconds=7)
    bpy.data.objects.remove(bpy.data.objects["Floor"])
    cube("Floor", (-11, 0, -0.1), (20, 4, 0.2)), cube("Upstairs", (5, 0, 2.9), (6, 4, 0.2))
    below, above = (0, 0, -0.1), (1, 0, 2.9)
    places = {1: below, 37: below, 73: above, 109: above, 145: below}
    animate(deck := cube("Lift", size=(2, 2, 0.2)), "location", places)
    for curve in fcurves(deck):
        curve.modifiers.new("CYCLES")
    bpy.context.scene.frame_set(1)
    return player


def lift_to_goal():
    lift((-20, 0, 0))
    bpy.context.scene.encounter.route_goal = empty("Goal", (5, 0, 3))


def watched_door():
    """So narrow a corridor that a player with the key comes in reach of the door in its side."""
    arena((-0.5, -1.8, 0))
    for middle, size in (
        ((-1, 0), (0.2, 4.4)),
        ((-0.5, 2.1), (1.2, 0.2)),
        ((-0.5, -2.1), (1.2, 0.2)),
    ):
        cube("Wall", (*middle, 1.2), (*size, 2.4))
    add_at("key", "Card", (-0.5, -1.5, 0), gate("Gate", 0))
    camera = cast_as(empty("Camera", (2, 0, 1.2)), "sector", radius=4)
    camera.rotation_euler.z = -np.pi / 2
    bpy.context.scene.encounter.route_goal = empty("Goal", (-0.5, 1.7, 0))


def lift_with_guards():
    lift((5, 0, 3))
    cast_as(empty("Dog", (-12, 1, 0)), "chaser", detect_radius=30, speed=2.5)
    beat = poly_curve("Beat", [(-0.5, 0.5, 0), (0.5, 0.5, 0)])
    cast_as(empty("Rider"), "patrol", path=beat, speed=0.5)


def fairground():
    """Things that move for longer than its frame range of 2 s, each far from the others."""
    arena((1.2, 0, 0.2))
    stored = bpy.context.scene.encounter
    stored.jump_height = 1

    deck = cube("Turntable", (0, 0, 0.1), (4, 4, 0.2))
    animate(deck, "rotation_euler", {1: (0, 0, 0), 31: (0, 0, np.pi / 2)})
    for curve in fcurves(deck):
        curve.extrapolation = "LINEAR"
    beat = poly_curve("Beat", [(-1.5, 1, 0.2), (1.5, 1, 0.2)])
    cast_as(empty("Rider"), "patrol", path=beat, speed=0.5)

    camera = cast_as(empty("Camera", (10, -10, 0)), "sector", radius=4, angle=0.5)
    animate(camera, "rotation_euler", {1: (0, 0, -1), 37: (0, 0, 1), 73: (0, 0, -1)})
    for curve in fcurves(camera):
        curve.modifiers.new("CYCLES")

    shutter = cube("Shutter", size=(0.2, 3, 2))  # off centre, so that one way round is the shorter
    animate(shutter, "location", {1: (0, 10.5, 1), 73: (0, 10.5, 1), 79: (0, 10.5, 4)})
    cast_as(empty("Dog", (2, 10, 0)), "chaser", detect_radius=5)
    cube("Plinth", (11, 10, 0.4), (3, 3, 0.8))
    cast_as(empty("Pup", (11, 6, 0)), "chaser", detect_radius=5)

    parcel, pass_card = empty("Parcel"), cube("Pass", (0, 0.52, 1), (0.2, 0.2, 0.2))
    animate(parcel, "location", {1: (-13, -6, 1), 97: (-5, -6, 1)})
    round_ = poly_curve("Round", [(-13, -10, 0), (-5, -10, 0)])
    pass_card.parent = cast_as(empty("Clerk", (-13, -10, 0)), "patrol", path=round_, speed=2)
    parcel.encounter.key.enabled = pass_card.encounter.key.enabled = True
    stored.route_goal = empty("Bus")
    animate(stored.route_goal, "location", {1: (-13, -2, 0), 97: (-5, -2, 0)})
    bpy.context.scene.frame_set(1)


def playtests(runs):
    """Each run is a start, and pairs of the keys held and their steps. G throws along Y."""
    seconds = max(sum(steps for _, steps in presses) for _, presses in runs.values()) / 60
    markers = {"goal": bpy.context.scene.encounter.route_goal}
    scenario = finish(read_cast(bpy.context, markers, live=True, until=seconds + 1)).scenario
    return {name: _playtest(scenario, *run) for name, run in runs.items()}


def _playtest(scenario, start, presses):
    cast = scenario.ground(), scenario.actors, scenario.player
    run = LiveRun(*cast, np.array(start, float), np.eye(3)[0], 3.0, mission=scenario.mission)
    encounter, trace = run.encounter, []
    for keys, steps in presses:
        hands = Hands("use" in keys, np.pi / 2 if "throw" in keys else None)
        for _ in range(steps):
            run.step(np.array([("right" in keys) - ("left" in keys), 0.0]), False, hands=hands)
            trace.append(np.vstack([run.player.feet, encounter.latest[0]]) @ Y_UP.T)
    events = [(one.kind, scenario.actors[one.actor].name, one.time) for one in encounter.events]
    events += [(deed.kind, deed.name, deed.time) for deed in encounter.progress.deeds]
    events = [[kind.lower(), name, time] for kind, name, time in events]
    if thrown := encounter.distraction:
        events.append(["landed", Y_UP @ thrown.place, thrown.times[-1]])
    return {"trace": np.array(trace), "events": events}
