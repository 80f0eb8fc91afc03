"""Twenty guards in dungeon.obj: the add-on's time for a step of dragging, and for Bake Sightings.

Needs bpy and ENCOUNTER_LEVELS. A step is all that a redraw asks of the add-on, short of the GPU.
"""

import os
from collections.abc import Callable
from pathlib import Path

import bpy
import numpy as np
from support.scenes import animate, select
from support.sight_scenes import guards_in_dungeon

from encounter_kit.blender_addon.sight.gizmos import ENCOUNTER_GGT_sector
from encounter_kit.blender_addon.sight.watching import watch
from encounter_kit.blender_addon.viewport.overlays import drawings

from ._timing import seconds

STEPS = 10


def milliseconds(action: Callable[[], object]) -> float:
    return 1e3 * seconds(action)


def redraw() -> None:
    drawings(bpy.context)
    ENCOUNTER_GGT_sector.current(bpy.context)


def drag(obj: bpy.types.Object) -> list[float]:
    select(obj)
    redraw()
    times = []
    for _ in range(STEPS):
        obj.location.x += 0.02
        times.append(milliseconds(redraw))
    return times


def report(name: str, times: list[float]) -> None:
    median, high, worst = np.percentile(times, (50, 95, 100))
    print(f"{name:44} {median:8.1f} {high:8.1f} {worst:8.1f}")


def main() -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    guards = guards_in_dungeon(Path(os.environ["ENCOUNTER_LEVELS"]), 20)
    scene = bpy.context.scene
    print(f"{'ms':44} {'median':>8} {'95%':>8} {'worst':>8}")
    report("First redraw, reading the level", [milliseconds(redraw)])
    report("Idle redraw", [milliseconds(redraw) for _ in range(50)])
    report("A step of dragging, each guard in turn", [ms for guard in guards for ms in drag(guard)])
    report("A step of dragging the player", drag(scene.encounter.player))
    drafts = [own for guard in guards if (own := watch(bpy.context, guard)).view.rough]
    report(
        f"Sharpening at rest ({len(drafts)} of 20 need it)",
        [milliseconds(own.sharp_view) for own in drafts],
    )
    for guard in guards:
        animate(guard, "delta_rotation_euler", {1: (0, 0, 0), 2500: (0, 0, 60)})
    for scene.frame_end in (250, 2500):
        bake = milliseconds(bpy.ops.encounter.bake_sightings)
        report(f"Bake Sightings, {scene.frame_end:,} frames, all guards turning", [bake])
