"""Small missions whose outcome is plain, for the review and the command line."""

import bpy

from .levels_scenes import corridor, guard, slab
from .scenes import animate, empty


def open_corridor():
    """It has a mission, and nothing is in the way."""
    stored = bpy.context.scene.encounter
    stored.route_start, stored.route_goal = corridor()
    return stored


def walled_corridor():
    slab("Wall", (0, -1, 0), (0.2, 1, 3))
    return open_corridor()


def watched_corridor(name="Guard"):
    """A guard looks across it, but for 3 s. Crossing its sight takes under a second."""
    watcher = guard((0, -2, 0), name=name, radius=4, angle=0.3)
    turns = {1: (0, 0, 1.57), 121: (0, 0, -1.57), 193: (0, 0, 1.57)}
    animate(watcher, "rotation_euler", turns, "CONSTANT")
    return open_corridor()


def unused_key(name, place):
    key = empty(name, place)
    with bpy.context.temp_override(selected_objects=[key], object=key, active_object=key):
        bpy.ops.encounter.add_key()


def save(path):
    path.parent.mkdir(exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    return str(path)
