"""Swarm's 28 missiles round a tower 8 m wide and 20 m tall, between two ends on the ground.

Needs the bpy wheel. Times are processor time, the best of several runs. The peer is the same shot
with Avoid Level off. A step of a drag moves the target, and waits for the curve and the overlay's
first drawing; the detours come later, on a timer, and the longest pause is that timer's longest
step. Clearance is measured by `BVHTree`.
"""

from typing import Any
from unittest.mock import patch

import bpy
from mathutils.bvhtree import BVHTree
from support.missiles_scenes import keyed_path, tower_shot
from support.scenes import cube

from encounter_kit.blender_addon.live import scheduler
from encounter_kit.blender_addon.missiles import gizmos

from ._timing import seconds, timed

RUNS = 3


def shot(solid_target: bool, avoiding: bool) -> tuple[Any, Any]:
    bpy.ops.wm.read_homefile(use_empty=True)
    obj, spiral = tower_shot(cube("Tank", (0, 20, 1), (3, 3, 2)) if solid_target else (0, 20, 0))
    spiral.avoid_level = avoiding
    return obj, spiral


def drag(obj: Any, spiral: Any) -> tuple[float, float]:
    """The seconds of one step, and of the longest pause after it."""

    def step() -> None:
        spiral.target.location.x += 0.01
        bpy.context.view_layer.update()
        gizmos.OVERLAY.drawing(bpy.context, obj)

    step()  # the preview shows once the bake is known to be out of date
    # Without a window there are no timers, so the add-on would do their work at once.
    with patch.object(scheduler, "catch_up_without_window"):
        dragging = timed(step, 10)[0]
    pauses = [0.0]
    while scheduler.is_busy():
        pauses.append(seconds(scheduler.run_slice))
    return dragging, max(pauses)


def closest_to_tower(spiral: Any) -> float:
    tower = bpy.data.objects["Tower"]
    corners = [tower.matrix_world @ vertex.co for vertex in tower.data.vertices]
    tree = BVHTree.FromPolygons(corners, [face.vertices[:] for face in tower.data.polygons])
    points = (point for missile in spiral.output.objects for point in keyed_path(missile))
    return float(min(tree.find_nearest(point)[3] for point in points))


def main() -> None:
    print(f"Blender {bpy.app.version_string}")
    print("target  avoiding    bake  step of a drag  longest pause  closest to the tower")
    for solid_target in (False, True):
        for avoiding in (False, True):
            bakes = []
            for _ in range(RUNS):
                obj, spiral = shot(solid_target, avoiding)
                bakes.append(seconds(bpy.ops.encounter.bake_flight))
            closest, (dragging, pause) = closest_to_tower(spiral), drag(obj, spiral)
            print(
                f"{'mesh' if solid_target else 'empty':6}  {'on' if avoiding else 'off':8}"
                f"  {min(bakes):4.2f} s  {dragging * 1000:11.0f} ms  {pause * 1000:10.0f} ms"
                f"  {closest:.2f} m of {spiral.clearance:.2f}"
            )
    print("Target: a bake under 1 s")
