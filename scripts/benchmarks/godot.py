"""A physics step in Godot, with 20 actors in dungeon.obj and a player who tours it.

Set GODOT, and ENCOUNTER_LEVELS to the folder that holds recast/dungeon.obj. The scene is as Send to
Godot writes it. Times are by the clock, for the whole step: the rules, the player, the camera,
the drawn sectors and Godot's own physics. Runs repeat exactly, so each step takes its quickest.

Then the locked heist, from asking a new Godot for the scene to the end of its first step.
"""

import math
import os
import tempfile
from pathlib import Path

import bpy
import numpy as np
from benchmarks.simulation import cast, main_floor, tour
from support.godot_game import JOLT, NEW_PROJECT, Y_UP, import_project, new_project, play
from support.heist import build_heist, lock_heist
from support.scenes import cube, empty, mesh_object, poly_curve
from support.shapes import read_obj
from support.simulation_scenes import cast_as

from encounter_kit.core.numerics.arrays import UP, Floats, Vec3
from encounter_kit.core.simulation.roles import Actor

ACTORS, SECONDS, RUNS = 20, 30, 3
SENSES = {"notice_time": 2.0, "hearing_radius": 10.0, "alarm_radius": 15.0}
# The count, whether all hunt, and their senses.
CASES: dict[str, tuple[int, bool, dict[str, float]]] = {
    "no actors": (0, False, {}),
    "mixed": (ACTORS, False, {}),
    "with meters": (ACTORS, False, SENSES),
    "all hunting": (ACTORS, True, {}),
}


def build(triangles: Floats, start: Vec3, actors: list[Actor], senses: dict[str, float]) -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    corners = triangles.reshape(-1, 3)
    mesh_object("Dungeon", corners.tolist(), np.arange(len(corners)).reshape(-1, 3).tolist())
    bpy.context.scene.encounter.player = empty("Player", start)
    for actor in actors:
        guard = cube(actor.name, actor.origins[0] + 0.9 * UP, (0.5, 0.5, 1.8))
        guard.rotation_euler.z = math.atan2(actor.forwards[0, 0], -actor.forwards[0, 1])
        cast_as(guard, "sector", **senses)
        if actor.patrol:
            cast_as(guard, "patrol", path=poly_curve("Path", actor.patrol.path), pause=1.0)
        if actor.chaser:
            cast_as(guard, "chaser", detect_radius=actor.chaser.detect_radius)
        if actor.turret:
            cast_as(guard, "turret")


def main() -> None:
    triangles = read_obj(Path(os.environ["ENCOUNTER_LEVELS"]) / "recast" / "dungeon.obj")
    floor = main_floor(triangles)
    feet = tour(floor, SECONDS)
    follow = [{"to": place, "crouch": False} for place in feet @ Y_UP.T]
    jobs = [{"scene": f"res://{name}.tscn", "steps": len(feet), "follow": follow} for name in CASES]
    with tempfile.TemporaryDirectory() as folder:
        project = new_project(Path(folder, "game"))
        for name, (count, hunting, senses) in CASES.items():
            build(triangles, feet[0], cast(floor, hunting, count), senses)
            bpy.ops.encounter.send_to_godot(directory=str(project), name=name)
        bpy.ops.wm.read_homefile(use_empty=True)
        build_heist()
        lock_heist()
        bpy.ops.encounter.send_to_godot(directory=str(project), name="heist")
        for guard in [obj for obj in bpy.data.objects if obj.name.endswith("Guard")]:
            cast_as(guard, "chaser")
        bpy.ops.encounter.send_to_godot(directory=str(project), name="heist with chasers")
        import_project(project)
        settings = (project / "project.godot").read_text().removeprefix(NEW_PROJECT)
        for physics, choice in (("Jolt", JOLT), ("Godot Physics", "")):
            new_project(project, NEW_PROJECT + settings + choice)
            print(f"{physics + ', ms':<18}  mean  median  99th percentile  first step  events")
            runs = [play(project, *jobs) for _ in range(RUNS)]
            for name, *found in zip(CASES, *runs, strict=True):
                first, *times = np.min([run["microseconds"] for run in found], axis=0) / 1000
                median, most = np.percentile(times, [50, 99])
                print(
                    f"{name:<18}{np.mean(times):>6.2f}{median:>8.2f}{most:>17.2f}{first:>12.0f}"
                    f"{len(found[0]['events']):>8}"
                )
            for name in ("heist", "heist with chasers"):
                job = {"scene": f"res://{name}.tscn", "steps": 1}
                ready = min(play(project, job)[0]["ready_after"] for _ in range(RUNS))
                print(f"The {name} is ready after {ready / 1000:.0f} ms")
