"""The whole Simulate operator for 50 actors in dungeon.obj: reading, simulating and keying.

Needs ENCOUNTER_LEVELS. Times are processor time.
"""

import os
import resource
import time
from pathlib import Path

import bpy
import numpy as np
from support.scenes import empty, import_level, poly_curve
from support.shapes import read_obj
from support.simulation_scenes import cast_as

from encounter_kit.blender_addon.animation.channels import write_curves
from encounter_kit.blender_addon.animation.keys import Keys
from encounter_kit.core.movement.timestep import STEP
from encounter_kit.core.navigation.floor import WalkableFloor

from .simulation import ACTORS, cast, main_floor, tour

FPS = 24


def build(level: Path, floor: WalkableFloor, duration: int) -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps, scene.frame_end = FPS, 1 + duration * FPS
    import_level(level)
    for actor in cast(floor, hunting=False):
        guard = empty(actor.name, actor.origins[0])
        guard.rotation_euler.z = np.arctan2(actor.forwards[0, 0], -actor.forwards[0, 1])
        guard.encounter.sector.enabled = True
        if actor.patrol:
            cast_as(guard, "patrol", path=poly_curve("Path", actor.patrol.path), pause=1.0)
        else:
            cast_as(guard, "chaser" if actor.chaser else "turret")
    feet = tour(floor, duration)
    scene.encounter.player = empty("Player")
    frames = 1 + np.arange(len(feet)) * STEP * FPS
    write_curves(scene.encounter.player, "TOUR", [Keys("location", frames, feet)])


def measure(label: str, duration: int) -> float:
    started = time.process_time()
    bpy.ops.encounter.simulate()
    taken, scene = time.process_time() - started, bpy.context.scene
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{label:<14}{duration:>7} s{taken:>9.2f} s{duration / taken:>9.1f}x"
        f"{len(scene.encounter.events):>8}{scene.encounter.tally.shots:>7}{memory:>10.0f} MB"
    )
    return taken


def main() -> None:
    level = Path(os.environ["ENCOUNTER_LEVELS"]) / "recast" / "dungeon.obj"
    floor = main_floor(read_obj(level))
    print(f"{ACTORS} actors        played      baked    faster  events  shots  peak memory")
    build(level, floor, 60)
    short = measure("first bake", 60)
    measure("baked again", 60)
    build(level, floor, 600)
    long = measure("first bake", 600)
    print(f"Ten times the duration costs {long / short:.1f} times as much.")
