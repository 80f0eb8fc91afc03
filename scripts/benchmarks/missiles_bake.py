"""The whole Bake Flight of 250 frames, against writing the very same keys with `keyframe_insert`.

Needs the bpy wheel. Times are processor time, the best of several runs from an empty file. The
bake's time covers all that the operator does; the peer's covers its `keyframe_insert` loop alone,
on objects and values that are ready for it.
"""

import math
import time
from typing import Any

import bpy
import numpy as np
from support.missiles_scenes import add_spiral
from support.scenes import animate, fcurves, link, position_at

FRAMES = 250
RUNS = 3


def timed_bake() -> float:
    start = time.process_time()
    bpy.ops.encounter.bake_flight()
    bpy.context.view_layer.update()
    return time.process_time() - start


def fresh_bake(count: int, trails: bool) -> tuple[float, Any]:
    bpy.ops.wm.read_homefile(use_empty=True)
    _, spiral = add_spiral(count=count, stagger=0, hit_frame=FRAMES, use_trails=trails)
    animate(spiral.target, "location", {1: (0, 30, 0), FRAMES: (20, 40, 5)})
    return timed_bake(), spiral


def insert_the_same_keys(baked: list[Any]) -> tuple[float, int]:
    """Seconds, and the number of keys. One call keys all components of a channel."""
    jobs = []
    twins = [link("Twin", obj.data) for obj in baked]
    bpy.context.view_layer.update()
    for obj, twin in zip(baked, twins, strict=True):
        channels: dict[str, list[Any]] = {}
        for curve in fcurves(obj):
            keys = np.empty((len(curve.keyframe_points), 2), np.float32)
            curve.keyframe_points.foreach_get("co", keys.ravel())
            channels.setdefault(curve.data_path, []).append(keys)
        for path, curves in channels.items():
            bone, _, name = path.rpartition(".")
            values = np.column_stack([keys[:, 1] for keys in curves]).tolist()
            holder = twin.path_resolve(bone) if bone else twin
            jobs.append((holder, name, curves[0][:, 0].tolist(), values))
    start = time.process_time()
    for holder, name, frames, values in jobs:
        for frame, value in zip(frames, values, strict=True):
            setattr(holder, name, value)
            holder.keyframe_insert(name, frame=frame)
    return time.process_time() - start, sum(np.size(job[3]) for job in jobs)


def worst_miss(spiral: Any) -> float:
    target = position_at(spiral.target, FRAMES)
    return max(math.dist(obj.location, target) for obj in spiral.output.objects)


def main() -> None:
    print(f"Blender {bpy.app.version_string}, {FRAMES} frames")
    print("trails  missiles       keys    bake   again  keyframe_insert  miss")
    for trails in (True, False):
        seconds = {}
        for count in (100, 1000):
            runs = [fresh_bake(count, trails) for _ in range(RUNS)]
            seconds[count], spiral = min(run[0] for run in runs), runs[-1][1]
            again, miss = timed_bake(), worst_miss(spiral)
            baked = [obj for obj in spiral.output.all_objects if obj.animation_data]
            keys = sum(len(curve.keyframe_points) for obj in baked for curve in fcurves(obj))
            peer = "-"
            if count == 100:
                inserting, inserted = insert_the_same_keys(baked)
                assert inserted == keys
                peer = f"{inserting:.2f} s = {inserting / seconds[count]:.1f}×"
            print(
                f"{'on' if trails else 'off':6}  {count:8}  {keys:9,}  {seconds[count]:4.2f} s"
                f"  {again:4.2f} s  {peer:>15}  {miss * 1000:.3f} mm"
            )
        print(f"        1,000 missiles cost {seconds[1000] / seconds[100]:.1f} times what 100 do")
    print("Targets: 12× or more without trails; at most 12 times for 1,000 missiles")
