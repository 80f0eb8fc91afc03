"""Time and peak memory of every bake: at a usual size, on ten times the level, ten times as long.

Memory is the growth of the process's peak resident size, which only Linux lets a process reset.
"""

import contextlib
import ctypes
import functools
import io
import math
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
from support.scenes import animate, cube, empty, link, poly_curve, select

SIZES = {"usual": (1_000, 240), "10 × level": (10_000, 240), "10 × frames": (1_000, 2_400)}
SPACING = 2.0  # metres between boulders of 100 triangles each
BAKES = (
    *("bake_roll", "bake_overlap", "bake_floor_areas", "simulate", "bake_sightings"),
    *("map_exposure", "find_route", "bake_flight", "save_plan", "export"),
)
ops: Any = bpy.ops.encounter


def build(objects: int, frames: int) -> dict[str, Any]:
    """Boulders on tagged ground, with a door, four patrols, chaser, turret, ball and volley."""
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.frame_end = frames
    side = math.ceil(math.sqrt(objects))
    bpy.ops.mesh.primitive_uv_sphere_add(segments=10, ring_count=6, radius=0.3)
    model = bpy.context.view_layer.objects.active
    for index in range(objects - 1):
        place = ((index % side + 0.5) * SPACING, (index // side + 0.5) * SPACING, 0.8)
        link(f"Boulder {index}", model.data.copy(), place).scale.z = 3.5
    bpy.data.objects.remove(model)
    width = side * SPACING
    select(cube("Ground", (width / 2, width / 2, -0.5), (width, width, 1)))
    ops.tag_floor(surface="stone", drag=0.1)
    animate(cube("Door", size=(1, 0.2, 2)), "location", {1: (10, 9, 1), frames: (10, 9, 3)})

    player = scene.encounter.player = empty("Player")
    animate(player, "location", {1: (2, 2, 0), frames // 2: (26, 2, 0), frames: (26, 26, 0)})
    for index in range(4):
        y = 6 + 8 * index
        path = poly_curve("Path", [(4, y, 0), (28, y, 0)])
        select(empty("Guard"))
        ops.add_sector()
        ops.add_patrol(path=path.name)
    for add, place in ((ops.add_chaser, (12, 3.5, 0)), (ops.add_turret, (20, 8, 0))):
        select(empty("Actor", place))
        add()
    select(ball := cube("Ball", (2, 4, 0.5)))
    ops.add_footprint()
    ball.encounter.footprint.velocity = (3, 0, 0)
    ops.add_spiral(launcher=empty("Mech", (2, 30, 6)).name, target=player.name)
    spiral = bpy.context.view_layer.objects.active.encounter.spiral
    spiral.count, spiral.hit_frame, spiral.stop_at_walls = 12, frames - 30, True
    select()
    return {"start": empty("Start", (2, 2, 0)).name, "goal": empty("Goal", (20, 16, 0)).name}


def peak_megabytes() -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024


def cost(bake: Callable[[], object], clock: Callable[[], float]) -> tuple[float, float]:
    """Seconds and megabytes."""
    can_reset = Path("/proc/self/clear_refs").exists()
    if can_reset:
        # Or a bake would grow, unseen, into what earlier ones freed.
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
    before = peak_megabytes() if can_reset else math.nan
    started = clock()
    with contextlib.redirect_stdout(io.StringIO()):
        bake()
    return clock() - started, peak_megabytes() - before if can_reset else math.nan


def measure(bake: Callable[[], object]) -> str:
    try:
        return "{:6.1f} s {:5.0f} MB".format(*cost(bake, time.process_time))
    except RuntimeError as refusal:
        return f"refused: {refusal}"


def main() -> None:
    for title, (objects, frames) in SIZES.items():
        print(f"{title}: {objects:,} objects of 100 triangles, {frames:,} frames")
        with tempfile.TemporaryDirectory() as folder:
            with contextlib.redirect_stdout(io.StringIO()):
                ends = build(objects, frames)
            arguments = {
                "find_route": ends,
                "save_plan": {"filepath": f"{folder}/plan.svg"},
                "export": {"filepath": f"{folder}/level.json", "engine": "GODOT"},
            }
            for name in BAKES:
                bake = functools.partial(getattr(ops, name), **arguments.get(name, {}))
                print(f"  {name:18}{measure(bake)}", flush=True)
