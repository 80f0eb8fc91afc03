"""A small encounter with something for every part of the export."""

import json
import struct

import bpy
import numpy as np

from .missiles_scenes import PLAIN
from .scenes import animate, cube, empty, plane, poly_curve, select


def export(folder, engine="GODOT", **options):
    bpy.ops.encounter.export(filepath=str(folder / "level.json"), engine=engine, **options)
    return json.loads((folder / "level.json").read_text(encoding="utf-8"))


def by_name(records):
    return {record["name"]: record for record in records}


def add_volley(unit_scale=1.0, **settings):
    def at(*metres):
        return np.array(metres) / unit_scale

    empty("Launcher", at(-6, 0, 2))
    animate(cube("Drone", size=at(1, 1, 1)), "location", {0: at(6, 0, 2), 40: at(6, 4, 3)})
    bpy.ops.encounter.add_spiral(launcher="Launcher", target="Drone")
    spiral = bpy.context.object
    for name, value in (
        PLAIN | {"count": 2, "launch_frame": 14, "hit_frame": 26} | settings
    ).items():
        setattr(spiral.encounter.spiral, name, value)
    bpy.ops.encounter.bake_flight()
    return spiral


def build_encounter(unit_scale=1.0):
    """Frames 11 to 34 at 24 fps, with everything baked. It is the same in metres at any scale."""

    def at(*metres):
        return np.array(metres) / unit_scale

    scene, ops = bpy.context.scene, bpy.ops.encounter
    scene.unit_settings.scale_length = unit_scale
    scene.frame_start, scene.frame_end = 11, 34
    scene.frame_set(11)
    select(plane("Ice", size=at(30, 30)))
    ops.tag_floor(surface="Ice", drag=0.25)
    player = empty("Player")
    animate(player, "location", {11: at(0, -11, 0), 34: at(0, -6, 0)})
    scene.encounter.player = player

    select(guard := empty("Guard", at(-3, 5, 0)))
    ops.add_patrol(path=poly_curve("Beat", [at(-3, 5, 0), at(3, 5, 0), at(3, 8, 0)]).name)
    ops.add_sector()
    guard.encounter.sector.vertical_angle = np.radians(70)
    guard.encounter.sector.inner_radius = 2 / unit_scale
    select(empty("Turret"))
    ops.add_turret()
    select(empty("Dog", at(1, -8, 0)))
    ops.add_chaser()
    select(camera := empty("Lookout", at(4, 0, 3)))
    ops.add_sector()
    camera.rotation_euler, camera.encounter.sector.shape = (0.6, 0, -0.5), "CONE"
    ball = cube("Ball", size=at(1, 1, 1))
    animate(ball, "location", {11: at(14, 9, 0.5), 34: at(16, 9, 0.5)})
    select(ball)
    ops.add_footprint()
    ops.bake_overlap()
    select()
    ops.add_probe()
    ops.simulate()
    ops.bake_sightings()
    add_volley(unit_scale, turns=1.5)
    select()


def flying(scene):
    """The scene's missiles and bullets."""
    return [obj for obj in scene.objects if "launch_frame" in obj and "hit_frame" in obj]


def glb_tree(folder):
    data = (folder / "level.glb").read_bytes()
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
