"""A step of dragging a wall of the heist, alone and among nine more buildings like it.

Needs ENCOUNTER_LEVELS. A step is all that the add-on and Blender do between two places of the
mouse, but for the painting: the walls, their meshes, and the overlays under a cutaway.
"""

import os
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import median

import bpy
import numpy as np
from support.blockouts import EAST, NORTH, draw_heist, grab_wall, heist_module
from support.scenes import select

from encounter_kit.blender_addon.viewport import overlays
from encounter_kit.blender_addon.viewport.clipping import REACH, under_cut

from ._timing import seconds

WALLS = {
    "between two rooms": ("Gallery", EAST, 1),
    "between two upstairs": ("Library", EAST, 2),
    "of four rooms, 24 m": ("Hall", NORTH, 1),
}
ROUNDS, STEPS, SPACING, OVER_FLOOR = 4, 15, 40.0, 1.944
random = np.random.default_rng(0)  # no two steps are alike, so no mesh comes from a cache


def drag(name: str, side: int, storey: int) -> list[float]:
    context, obj = bpy.context, bpy.data.objects[name]
    area = next(area for area in context.screen.areas if area.type == "VIEW_3D")
    region = next(region for region in area.regions if region.type == "WINDOW")
    # As the cutaway leaves a viewport. Its operator needs a window.
    view, cut = area.spaces.active.region_3d, obj.location.z + OVER_FLOOR
    view.use_clip_planes, view.clip_planes = True, [(0, 0, -1, cut), *[(1, 0, 0, REACH)] * 5]
    context.scene.encounter.storey = storey
    select(obj)
    wall = grab_wall(obj, side)

    def step(distance: float) -> None:
        wall.move(distance)
        context.view_layer.update()
        with context.temp_override(area=area, region=region):
            under_cut(overlays.drawings(context), cut)

    step(0.0)
    times = [seconds(partial(step, to)) for to in random.uniform(0.05, 0.6, STEPS).tolist()]
    step(0.0)
    return times


def main() -> None:
    plan = heist_module(Path(os.environ["ENCOUNTER_LEVELS"])).load()
    times = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        bpy.ops.wm.read_homefile(use_empty=True)
        print(f"Drawing the heist by its operators: {seconds(lambda: draw_heist(plan)):.2f} s")
        bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/1.blend")
        originals = list(bpy.data.objects)
        for number in range(1, 10):
            select(*originals)
            bpy.ops.object.duplicate()
            for obj in filter(lambda obj: not obj.parent, bpy.context.selected_objects):
                obj.location.x += number % 5 * SPACING
                obj.location.y += number // 5 * SPACING
        bpy.context.view_layer.update()
        bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/10.blend")
        for count in (1, 10) * ROUNDS:
            bpy.ops.wm.open_mainfile(filepath=f"{folder}/{count}.blend")
            for label, wall in WALLS.items():
                times[label, count] += drag(*wall)
    print("a step of the wall, median  15 rooms  150 rooms")
    for label in WALLS:
        few, many = (median(times[label, count]) * 1e3 for count in (1, 10))
        print(f"{label:<26}{few:>7.1f} ms{many:>8.1f} ms{many / few:>6.1f}×")
    print("Targets: under 30 ms, and at most 2× among ten times the rooms")
