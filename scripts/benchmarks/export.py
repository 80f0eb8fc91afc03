"""The export at a usual size and at ten times it, beside Blender's own animated glTF export."""

import json
import tempfile
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from support.engines import xyz
from support.engines_scene import add_volley, export
from support.scenes import cube, empty, link, position_at

from ._timing import seconds


def timed(job: Callable[[], object]) -> float:
    with redirect_stdout(StringIO()):
        return seconds(job)


def worst_error(file: dict[str, Any]) -> float:
    """In metres, between the first missile's keys and where Blender plays it, between frames."""
    missile = file["missiles"][0]
    obj, keys = bpy.data.objects[missile["name"]], missile["keys"]
    times, points = [key["time"] for key in keys], np.array([xyz(key["position"]) for key in keys])
    errors = []
    for moment in np.linspace(times[0], times[-1], 12):
        x, y, z = position_at(obj, file["frame_start"] + moment * file["frame_rate"])
        found = [np.interp(moment, times, axis) for axis in points.T]
        errors.append(float(np.linalg.norm(np.subtract(found, (x, z, -y)))))
    return max(errors)


def volley_row(folder: Path, count: int, with_peer: bool) -> str:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    add_volley(count=count, stagger=100 / count, launch_frame=1, hit_frame=150)
    path = folder / "level.json"
    run = partial(bpy.ops.encounter.export, filepath=str(path), engine="GODOT")
    alone, with_model = timed(run), timed(partial(run, use_glb=True))
    error = worst_error(json.loads(path.read_text(encoding="utf-8")))
    stock = partial(bpy.ops.export_scene.gltf, export_animation_mode="SCENE")
    peer = f"{timed(partial(stock, filepath=str(folder / 'peer.glb'))):.2f}" if with_peer else "-"
    size = path.stat().st_size / 1e6
    return f"{count:>6} missiles {alone:8.2f} {with_model:9.2f} {peer:>10} {size:8.1f} {error:9.1e}"


def objects_row(folder: Path, count: int) -> str:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    for index in range(count):
        empty(f"Marker {index}", (index, 0, 0))
    bpy.ops.object.select_all(action="SELECT")
    alone = timed(partial(export, folder))
    with_model = timed(partial(export, folder, use_glb=True))
    peer = timed(partial(bpy.ops.export_scene.gltf, filepath=str(folder / "peer.glb")))
    size = (folder / "level.json").stat().st_size / 1e6
    return f"{count:>6} objects  {alone:8.2f} {with_model:9.2f} {peer:10.2f} {size:8.1f}"


def level_row(folder: Path, count: int) -> str:
    """One guard is selected, and the rules list the level round it."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    mesh = cube().data
    for index in range(1, count):
        link(f"Wall {index}", mesh, (index % 70 * 2, index // 70 * 2, 0))
    bpy.ops.encounter.add_guard()
    alone = timed(partial(export, folder))
    size = (folder / "level.json").stat().st_size / 1e6
    return f"{count:>6} blockers {alone:8.2f} {'-':>9} {'-':>10} {size:8.1f}"


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = [volley_row(folder, count, count <= 100) for count in (10, 100, 1000)]
        rows += [objects_row(folder, count) for count in (1000, 10_000)]
        rows.append(level_row(folder, 5000))
    print(
        f"{'250 frames':<15} {'JSON s':>8} {'+ .glb s':>9} {'Blender s':>10} {'JSON MB':>8} error m"
    )
    print("\n".join(rows))
