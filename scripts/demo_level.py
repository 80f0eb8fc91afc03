"""Stages a spiral, a sector, a probe and a rolling ball in the user's own level, and maps it."""

import importlib
import math
from pathlib import Path
from typing import Any

import bpy
from demo_corridor import Corridor, find_corridor
from installed import MODULE
from mathutils import Vector

LAST_FRAME, SHOWN_FRAME = 120, 46
PLAYER_LENGTHS = (
    *("player_radius", "player_height", "crouch_height", "sight_height", "step_height"),
    "cell_size",
)


def _addon(module: str) -> Any:
    return importlib.import_module(f"{MODULE}.blender_addon.{module}")


def stage_on(level: Path) -> Any:
    """Loads the level, and returns the ball."""
    _load(level)
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = 1, LAST_FRAME
    geometry = _addon("reading.level").read_level(bpy.context).whole()
    metres_per_unit = _addon("scene.units").metres_per_unit(scene)
    corridor = find_corridor(geometry.triangles / metres_per_unit)
    if corridor is None:
        raise RuntimeError(f"{level.name} has no floor with room to stand on")
    floors = {geometry.owner_names[owner] for owner in set(geometry.owners.tolist())}
    _select(*(obj for obj in scene.objects if obj.name in floors and not obj.library))
    bpy.ops.encounter.tag_floor(surface="level", drag=0.2)

    shop = _addon("demo.workshop").Workshop(scene)
    shop.start_collection("Encounter")
    ball = _cast(shop, corridor)
    _map(corridor.size)
    _light_and_frame(shop, corridor)
    scene.frame_set(SHOWN_FRAME)
    return ball


def _load(level: Path) -> None:
    suffix = level.suffix.lower()
    if suffix == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(level), use_scripts=False)
        if bpy.context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
    elif suffix == ".obj":
        bpy.ops.wm.obj_import(filepath=str(level))
    else:
        bpy.ops.import_scene.gltf(filepath=str(level))


def _select(*objects: Any) -> None:
    bpy.context.view_layer.update()
    bpy.ops.object.select_all(action="DESELECT")
    for obj in objects:
        obj.select_set(True)
    bpy.context.view_layer.objects.active = objects[-1] if objects else None


def _cast(shop: Any, corridor: Corridor) -> Any:
    models, at, size, ops = _addon("demo.models"), corridor.at, corridor.size, bpy.ops.encounter
    heading = math.degrees(math.atan2(corridor.along.y, corridor.along.x))

    def model(name: str, parts: Any, place: Vector, turn: float = 0) -> Any:
        obj = shop.model(name, parts, place, heading + turn)
        obj.scale = (size,) * 3
        _select(obj)
        return obj

    patch = [("box", "Ice", (0, 0, 0), (corridor.length / size / 5, 1.8, 0.02))]
    model("Ice", patch, at(0.45))
    ops.tag_floor(surface="ice", drag=0.02)
    ball = model("Ball", models.BALL, at(0.1, 0, 0.6))
    frames = range(1, LAST_FRAME + 1, 7 if any(corridor.rises) else LAST_FRAME - 1)
    places = {frame: at(0.1 + 0.7 * (frame - 1) / (LAST_FRAME - 1), 0, 0.6) for frame in frames}
    _addon("demo.workshop").key_locations(ball, places)
    ops.add_footprint()

    guard = model("Guard", _addon("scene.figures").person("Guard"), at(0.9), -90)
    ops.add_sector()
    guard.encounter.sector.radius, guard.encounter.sector.target = corridor.length * 0.3, ball

    launcher = shop.place("Launcher", None, at(0.02, 0, 1.6))
    drone = model("Drone", models.DRONE, at(0.78, 0.3, 2.2))
    ops.add_spiral(launcher=launcher.name, target=drone.name)
    spiral = bpy.context.view_layer.objects.active.encounter.spiral
    spiral.radius, spiral.size, spiral.trail_width = 0.6 * size, 0.8 * size, 0.2 * size
    spiral.launch_frame, spiral.hit_frame = 1, 60
    ops.bake_flight()

    origin = shop.place("Probe", None, at(0.05, 0, 0.05))
    tips = [
        shop.place(name, None, origin.location + corridor.along * 1.5 * size + at(0, side) - at(0))
        for name, side in (("A", -0.8), ("B", 0.8))
    ]
    ops.add_probe(origin=origin.name, a=tips[0].name, b=tips[1].name)
    _select(ball)
    ops.bake_overlap()
    return ball


def _map(size: float) -> None:
    """For a player who suits the level, as the cast does."""
    stored = bpy.context.scene.encounter
    for name in PLAYER_LENGTHS:
        setattr(stored, name, stored.bl_rna.properties[name].default * size)
    try:
        bpy.ops.encounter.map_exposure()
    except RuntimeError as refusal:  # the rest of the demo needs no map
        print(refusal)


def _light_and_frame(shop: Any, corridor: Corridor) -> None:
    """Looks steeply down on the corridor, through whatever roof it has."""
    scene, size = bpy.context.scene, corridor.size
    _addon("demo.courtyard").light_and_frame(shop, scene)
    camera, middle = scene.camera, corridor.at(0.5)
    away = max(corridor.length, 8 * size) * 1.25
    camera.location = middle + (corridor.at(0.5, -0.35, 0.94) - middle) / size * away
    camera.rotation_euler = (middle - camera.location).to_track_quat("-Z", "Y").to_euler()
    camera.data.clip_start, camera.data.clip_end = max(away - 3.6 * size, away / 10), away * 20
    if any(corridor.rises):  # there is no roof to look through, and a hill must not be cut off
        camera.data.clip_start = away / 10
    scene.view_settings.view_transform = "Standard"
    for share in () if any(corridor.rises) else (0.1, 0.5, 0.9):  # rolling ground has the sun
        lamp = bpy.data.lights.new("Lamp", "POINT")
        lamp.energy, lamp.shadow_soft_size = 80 * size**2, 0.1 * size
        shop.place("Lamp", lamp, corridor.at(share, -0.8, 1.8))
