"""Clear Bake on a simulation's bullets: four times as many should cost about four times as much.

Without a window, Blender never empties its queue of notifications, and searches that queue for each
object that it removes. So the bake is cleared twice: in a reopened file, and straight after it ran.
"""

import tempfile
from pathlib import Path

import bpy
from support.scenes import empty, select
from support.simulation_scenes import arena, cast_as

from ._timing import seconds

TURRETS, SHOTS_A_SECOND = 10, 10


def measure(bullets: int) -> tuple[float, float]:
    bpy.ops.wm.read_homefile(use_empty=True)
    arena(seconds=bullets / TURRETS / SHOTS_A_SECOND)
    for index in range(TURRETS):
        cast_as(empty("Turret", (index / 10, -1, 1)), "turret", cooldown=1 / SHOTS_A_SECOND)
    select()
    bpy.ops.encounter.simulate()
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "baked.blend")
        bpy.ops.wm.save_as_mainfile(filepath=path)
        at_once = seconds(bpy.ops.encounter.clear_bake)
        bpy.ops.wm.open_mainfile(filepath=path)
    return seconds(bpy.ops.encounter.clear_bake), at_once


def main() -> None:
    few, many = measure(1_500), measure(6_000)
    print("                     1,500     6,000")
    for label, short, long in zip(("reopened", "straight after"), few, many, strict=True):
        print(f"{label:<16}{short:>8.2f} s{long:>8.2f} s{long / short:>6.1f} times")
