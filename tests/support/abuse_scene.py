"""The small level in which random operators and edits are tried, and its parts with roles."""

import bpy

from encounter_kit.blender_addon.missiles.flight.notes import write_note
from support.blockouts import opening, room, stairs
from support.floors_scenes import ball
from support.missiles_scenes import add_spiral
from support.scenes import animate, cube, empty, poly_curve, select
from support.users_data import has_baked_curves
from support.walking_rigs import new_rig

LOOKS = {"ribbons": {}, "smoke": {"trail_style": "SMOKE", "impact": "BLAST"}}
PARTS = ("guards", "rig", "hunters", "mission", "floors", "ball", "map", *LOOKS)


def build_room():
    scene = bpy.context.scene
    scene.frame_end = 12
    cube("Ground", (0, 0, -0.5), (12, 12, 1))
    cube("Wall", (0, 1, 1), (3, 0.3, 2))
    animate(cube("Door", size=(1, 0.2, 2)), "location", {1: (2, 1, 1), 10: (2, 1, 3)})
    guard = cube("Guard", (0, 4, 0.9), (0.5, 0.5, 1.8))
    animate(guard, "rotation_euler", {1: (0, 0, 0), 12: (0, 0, 2)}, "BEZIER")
    twin = guard.copy()
    twin.location.x = 3
    scene.collection.objects.link(twin)
    thief = empty("Thief")
    animate(thief, "location", {1: (-3, -3, 0), 12: (2, 3, 0)}, "BEZIER")
    cube("Ball", (-3, 2, 0.5))["drag"] = 7
    poly_curve("Path", [(-4, 4, 0), (4, 4, 0), (4, -2, 0)])
    scene.timeline_markers.new("Mine", frame=5)
    guard.constraints.new("LIMIT_SCALE")
    animate(idler := empty("Idler"), "location", {1: (0, 0, 0), 12: (0, 0, 0.1)})
    idler.animation_data.action.use_fake_user = True
    bpy.data.collections.new("Props").use_fake_user = True
    bpy.data.objects["Wall"].data.materials.append(bpy.data.materials.new("Brick"))
    for obj in scene.objects:
        obj["mine"] = obj.name
        if obj.animation_data:
            obj.animation_data.action["origin"] = obj.animation_data.action.name
    return {obj["mine"]: cleared_state(obj) for obj in scene.objects}


def draw_annex():
    """Beside the ground, so that the other operators have their room as before."""
    room("Annex", 7, 0, 3, 3), room("Shed", 10, 0, 2, 3)
    opening(10, 1.5), opening(7, 1.5)
    stairs((7.5, -1, 0), (10.5, -1, 1.5))
    bpy.ops.encounter.add_cover(location=(11, 2, 0))


def cleared_state(obj):
    action = obj.animation_data and obj.animation_data.action
    origin = action and (action.get("origin"), has_baked_curves(action))
    return origin, obj.rotation_mode, obj.get("drag"), tuple(obj.scale)


def bake_some(names):
    """So that there are stand-ins and outputs to work on from the first step."""
    ops, objects = bpy.ops.encounter, bpy.data.objects
    bpy.context.scene.encounter.player = objects["Thief"]
    select(objects["Guard"], objects["Guard.001"])
    if "guards" in names:
        ops.add_sector()
        ops.add_patrol(path="Path")
        ops.simulate()
        ops.bake_sightings()
    if "hunters" in names:
        select(empty("Hound", (-4, 0, 0)))
        ops.add_chaser()
        select(empty("Gun", (4, -4, 1)))
        ops.add_turret()
        ops.simulate()
    if "rig" in names:
        select(new_rig("Walker"))
        ops.add_patrol(path="Path")
        ops.add_sector()
        ops.add_gait()
        ops.simulate()
        ops.sector_to_mesh()
    if "mission" in names:
        select(objects["Door"])
        ops.add_door()
        bpy.context.scene.cursor.location = (-2.5, -2.5, 0)
        ops.add_key()
        select(objects["Guard"])
        ops.add_sector()
        ops.add_switch()
        bpy.context.scene.cursor.location = (0, 0, 0)
        select()
        ops.add_door()
        ops.simulate()
    if "floors" in names:
        select(objects["Ground"])
        ops.tag_floor(surface="ice", drag=0.1)
        ops.add_link(start=empty("Foot", (-1, 0, 0)).name, end=empty("Head", (-1, 2, 0)).name)
        ops.add_probe(origin="Foot", a="Head", b="Thief")
        bpy.context.scene.encounter.route_goal = empty("Prize", (-4, -4, 0))
    if "map" in names:
        ops.map_exposure(start="Thief")
        ops.map_layout()
    if "ball" in names:
        select(objects["Ball"])
        ops.add_footprint()
        objects["Ball"].encounter.footprint.velocity = (2, 0, 0)
        objects["Ball"].encounter.footprint.use_slopes = len(names) > 1
        objects["Ball"].encounter.footprint.start_frame = len(names)
        ball((-1.8, 2.2, 0.5), 0.5, "Pin")
        select(objects["Ball"])
        ops.bake_roll()
    for look in (LOOKS[name] for name in names if name in LOOKS):
        add_spiral(objects["Idler"], objects["Thief"], count=2, turns=1, hit_frame=10, **look)
        write_note(bpy.context.object.encounter.spiral, 0, delay=1)
        ops.bake_flight()
