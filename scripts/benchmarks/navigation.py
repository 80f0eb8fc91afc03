"""Routes on foot beside Recast's, and what jumps add to the time of an answer.

Set ENCOUNTER_LEVELS to the folder of the levels, and GODOT to a Godot 4, which bakes with Recast.
"""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import bpy
import numpy as np
from benchmarks._timing import seconds
from support.recast import compared
from support.shapes import read_obj
from support.sight_scenes import kenney_arena, triangles_by_blender

from encounter_kit.blender_addon.scene import changes

LEVELS = {"godot/level_mesh.obj": 40, "recast/dungeon.obj": 40, "recast/undulating.obj": 10}
KIT_SCALE, KIT_PAIRS = 2, 40  # the kit's walls are 1 unit tall
RUNS = 3


def levels() -> Iterator[tuple[str, np.ndarray, int]]:
    folder = Path(os.environ["ENCOUNTER_LEVELS"])
    for name, count in LEVELS.items():
        yield name, read_obj(folder / name), count
    bpy.ops.wm.read_homefile(use_empty=True)
    kenney_arena(folder)
    yield "kenney-arena", KIT_SCALE * triangles_by_blender(), KIT_PAIRS


def beside_recast() -> None:
    print("level                  pairs  agree  both reach  median length  longest")
    for name, triangles, count in levels():
        with tempfile.TemporaryDirectory() as folder:
            lengths = compared(triangles, count, Path(folder))[1]
        found = np.isfinite(lengths)
        ratios = np.divide(*lengths[found.all(axis=1)].T)
        print(
            f"{name:<22}{len(found):>6}{(found[:, 0] == found[:, 1]).sum():>7}{len(ratios):>12}"
            f"{np.median(ratios):>15.3f}{ratios.max():>9.3f}"
        )


def with_and_without_jumps() -> None:
    ops = bpy.ops.encounter
    ops.add_demo()
    scene = bpy.context.scene
    crate = next(obj for obj in scene.objects if obj.name.startswith("Crate"))

    def answer() -> None:
        ops.map_exposure()
        ops.find_route()

    times = np.empty((RUNS, 2, 3))
    for run, jumps in np.ndindex(RUNS, 2):
        scene.encounter.jump_height, scene.encounter.max_drop = jumps, 3 * jumps
        changes.forget_everything()
        cold = seconds(answer)
        crate.location.x += 0.3
        times[run, jumps] = cold, seconds(answer), seconds(ops.map_reach)
        crate.location.x -= 0.3
    print("the demo        map and route  after a crate moved  Map Reach")
    for label, row in zip(("on foot", "jump 1, drop 3"), times.min(axis=0), strict=True):
        print(f"{label:<16}{row[0]:>11.2f} s{row[1]:>19.2f} s{row[2]:>9.2f} s")


def main() -> None:
    with_and_without_jumps()
    beside_recast()
