"""The floor bakes and one step of dragging a ball, in Blender, at a usual size and ten times it."""

import os
from collections.abc import Callable
from pathlib import Path

import bpy
import numpy as np
from support.floors_scenes import baked, ball, tag
from support.scenes import cube, import_level, link, select

from encounter_kit.blender_addon.viewport.overlays import drawings

from ._timing import seconds


def terrain(side: int) -> None:
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=side, y_subdivisions=side, size=side / 4)
    tag(bpy.context.object, "stone", drag=0.4)


def slabs(side: int) -> None:
    """Each overlaps its neighbours by a tenth."""
    first = cube(location=(-side / 2, -side / 2, -0.1), size=(1.1, 1.1, 0.2))
    for x, y in np.indices((side, side)).reshape(2, -1).T[1:] - side / 2:
        link(f"Slab {x} {y}", first.data, (x, y, -0.1)).scale = first.scale
    bpy.context.view_layer.update()
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.encounter.tag_floor(surface="stone", drag=0.4)


def measure(name: str, build: Callable[[], object], start: tuple[float, ...], frames: int) -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.frame_end = frames
    build()
    obj = ball(start, 0.5, velocity=(0.3, 4, 0))

    def drag() -> None:
        obj.location.y += 0.05
        drawings(bpy.context)

    step = np.median([seconds(drag) for _ in range(21)])
    select(obj)
    operators = bpy.ops.encounter
    times = map(seconds, (operators.bake_roll, operators.bake_overlap, operators.bake_floor_areas))
    spent = "".join(f"{each:9.2f}" for each in times)
    error = abs(baked(obj, frames)["area_stone"] - np.pi / 4)
    print(f"{name:28}{1e3 * step:9.1f}{spent}{error:10.1e}", flush=True)


def dungeon() -> None:
    path = Path(os.environ["ENCOUNTER_LEVELS"]) / "recast" / "dungeon.obj"
    tag(import_level(path)[0], "stone", drag=0.4)


def pool_break(bounce: float) -> None:
    """A 9-foot table in a room, with cushions that have no drag of their own."""
    bpy.ops.wm.read_homefile(use_empty=True)
    scene, radius = bpy.context.scene, 0.0286
    cube("Room", (0, 0, -0.9), (8, 8, 0.2))
    tag(cube("Bed", (0, 0, -0.05), (2.74, 1.47, 0.1)), "cloth", drag=0.5)
    for side in (-1, 1):
        cube("Cushion", (side * 1.32, 0, 0.02), (0.1, 1.47, 0.04))
        cube("Cushion", (0, side * 0.685, 0.02), (2.54, 0.1, 0.04))
    spacing = 2.002 * radius
    rack = [
        ball((0.635 + row * spacing * 0.75**0.5, (at - row / 2) * spacing, radius), radius)
        for row in range(5)
        for at in range(row + 1)
    ]
    balls = [*rack, ball((-0.635, 0.1, radius), radius, velocity=(10, -0.8, 0))]
    for obj in balls:
        obj.encounter.footprint.bounce = bounce
    spent, plays = seconds(bpy.ops.encounter.bake_roll), scene.frame_end / scene.render.fps
    keyed = sum(obj.animation_data is not None for obj in balls)
    print(f"A break, bounce {bounce}: {keyed} balls in {spent:.2f} s; it plays for {plays:.1f} s")


def main() -> None:
    pool_break(0.5)
    pool_break(0.95)
    print(f"{'':28}{'drag ms':>9}{'roll s':>9}{'overlap s':>10}{'areas s':>8}{'error m2':>10}")
    if os.environ.get("ENCOUNTER_LEVELS"):
        measure("dungeon.obj, 250 frames", dungeon, (19.5, 3, 10.5), 250)
        measure("dungeon.obj, 2,500 frames", dungeon, (19.5, 3, 10.5), 2500)
    measure("100,000 triangles", lambda: terrain(224), (0, -6, 0.5), 250)
    measure("1,000,000 triangles", lambda: terrain(707), (0, -6, 0.5), 250)
    measure("1,000 slabs", lambda: slabs(32), (0, -6, 0.5), 250)
    measure("10,000 slabs", lambda: slabs(100), (0, -6, 0.5), 250)
