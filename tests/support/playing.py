"""Playtests in a window, with simulated keys."""

import os
import unittest
from pathlib import Path

import bpy
import numpy as np

from encounter_kit.blender_addon.live.scheduler import running_jobs
from support.scenes import import_level, select


def start_playtest(ui):
    with ui.in_viewport():
        assert bpy.ops.encounter.playtest("INVOKE_DEFAULT") == {"RUNNING_MODAL"}
    yield from ui.wait_until(lambda: running_jobs[0].session is not None)
    return running_jobs[0].session


def hold(ui, keys, until):
    for key in keys:
        yield from ui.event(key, "PRESS")
    yield from ui.wait_until(until)
    for key in keys:
        yield from ui.event(key, "RELEASE")
    yield from ui.settle()


def camera_of(ui):
    """Where the view is, and the way that it looks."""
    matrix = np.array(ui.space.region_3d.view_matrix.inverted())
    return matrix[:3, 3], -matrix[:3, 2]


def load_dungeon(ui):
    if not os.environ.get("ENCOUNTER_LEVELS"):
        raise unittest.SkipTest("ENCOUNTER_LEVELS is not set")
    with ui.in_viewport():
        import_level(Path(os.environ["ENCOUNTER_LEVELS"]) / "recast" / "dungeon.obj")
    select()


def add_at(ui, what, place):
    """Presses Add Player or Add Guard with the 3D cursor at `place`."""
    bpy.context.scene.cursor.location = place
    with ui.in_viewport():
        getattr(bpy.ops.encounter, f"add_{what}")()
    return bpy.context.view_layer.objects.active
