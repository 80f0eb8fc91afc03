"""The levels on which Live is measured. Each gives the objects to drag, by what they are."""

import os
from pathlib import Path

import bpy
import numpy as np

from support.levels import floor_of, shortest_way
from support.scenes import cube, empty, import_level, poly_curve, select
from support.shapes import read_obj


def demo():
    bpy.ops.encounter.add_demo()
    names = {"a crate": "Crate", "a guard": "Sentry", "a path": "Yard Guard Path"}
    return {what: bpy.data.objects[name] for what, name in names.items()}


def dungeon(patrols=8):
    """Patrols spread along the walk from one end of dungeon.obj to the other, for 75 s."""
    path, scene = Path(os.environ["ENCOUNTER_LEVELS"]) / "recast" / "dungeon.obj", bpy.context.scene
    import_level(path)
    floor = floor_of([read_obj(path)])
    cells = np.flatnonzero(floor.islands == np.bincount(floor.islands).argmax())
    along = floor.centres[cells, 1]
    way = shortest_way(floor, cells[along.argmin()], cells[along.argmax()])
    for stretch in np.array_split(way[30:-30], patrols):
        line = poly_curve("Path", stretch[::3].tolist())
        select(empty("Guard", stretch[0]))
        bpy.ops.encounter.add_sector()
        bpy.ops.encounter.add_patrol(path=line.name)
    scene.frame_end = 1800
    stored = scene.encounter
    stored.route_start, stored.route_goal = empty("Start", way[0]), empty("Goal", way[-1])
    stored.exposure_start = stored.route_start
    select(sentry := empty("Sentry", way[len(way) // 3]))
    bpy.ops.encounter.add_sector()
    crate = cube("Crate", way[len(way) // 2] + (1.5, 0, 0.5))
    return {"a crate": crate, "a guard": sentry, "a path": line}
