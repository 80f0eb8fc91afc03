"""The exposure map of dungeon.obj with 8 patrols, beside a BVHTree loop over the same rays.

Run with a Python that has bpy, and with ENCOUNTER_LEVELS set.
"""

# ruff: noqa: E402

import os
import resource
import sys
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import bpy  # noqa: F401 (the wheel has mathutils only once bpy is loaded)
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

SCRIPTS = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(SCRIPTS), str(SCRIPTS.parent / "tests")]

from checkout import leave, use_checkout

use_checkout()

from support.levels import floor_of, patrols_on, watch_of
from support.shapes import read_obj

from encounter_kit.core.arrays import UP, Floats, Points
from encounter_kit.core.levels.exposure import Exposure, exposure
from encounter_kit.core.sight.watch import Watch
from encounter_kit.core.work import finish

GUARDS, FRAMES, CELL_SIZE = 8, 480, 0.25
HEIGHTS = (1.2, 0.67)  # standing and crouched
Result = TypeVar("Result")


def timed(job: Callable[[], Result], runs: int = 1) -> tuple[float, Result]:
    seconds = []
    for _ in range(runs):
        start = time.process_time()
        result = job()
        seconds.append(time.process_time() - start)
    return min(seconds), result


def bvh_shares(triangles: Floats, watch: Watch, points: Points) -> tuple[float, int, Floats]:
    """The seconds spent on rays alone, their number, and each point's share of frames seen."""
    faces = np.arange(triangles.size // 3).reshape(-1, 3).tolist()
    cast = BVHTree.FromPolygons(triangles.reshape(-1, 3).tolist(), faces).ray_cast
    seen = np.zeros((len(watch), len(points)), dtype=bool)
    seconds, rays = 0.0, 0
    for gazes in watch.guards:
        reach = gazes.radius.max()
        low, high = gazes.eyes.min(axis=0) - reach, gazes.eyes.max(axis=0) + reach
        near = np.flatnonzero(((points >= low) & (points <= high)).all(axis=1))
        for frame in range(len(watch)):
            inside = near[gazes[frame : frame + 1].contains(points[near])]
            start = time.process_time()
            eye, offsets = Vector(gazes.eyes[frame]), points[inside] - gazes.eyes[frame]
            pairs = zip(offsets.tolist(), np.linalg.norm(offsets, axis=1).tolist(), strict=True)
            clear = [cast(eye, offset, distance)[0] is None for offset, distance in pairs]
            seconds += time.process_time() - start
            seen[frame, inside[np.array(clear, dtype=bool)]] = True
            rays += len(inside)
    return seconds, rays, seen.mean(axis=0)


def main() -> None:
    triangles = read_obj(Path(os.environ["ENCOUNTER_LEVELS"]) / "recast/dungeon.obj")
    building, floor = timed(lambda: floor_of([triangles], CELL_SIZE))
    patrols = patrols_on(floor, GUARDS, FRAMES)

    def mapped(guards: list) -> Exposure:
        return finish(exposure(watch_of([triangles], guards), floor.centres, HEIGHTS, CELL_SIZE))

    ours, result = timed(lambda: mapped(patrols), runs=3)
    longer_patrols = patrols_on(floor, GUARDS, 10 * FRAMES)
    longer, _ = timed(lambda: mapped(longer_patrols))
    resting, _ = timed(lambda: mapped([gazes[np.zeros(FRAMES, int)] for gazes in patrols]))
    tracemalloc.start()
    mapped(patrols)
    arrays = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    process = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    points = np.concatenate([floor.centres + height * UP for height in HEIGHTS])
    peer, rays, shares = bvh_shares(triangles, watch_of([triangles], patrols), points)
    wrong = round(np.abs(shares - result.share_seen.ravel()).sum() * FRAMES)

    print(f"{len(floor):,} cells, standing and crouched; {rays:,} rays in sectors")
    for name, seconds, note in [
        ("Building the cells", building, ""),
        ("BVHTree loop, rays only", peer, ""),
        ("Exposure", ours, f"{peer / ours:.1f}× faster; {wrong} cell-frames differ"),
        ("Ten times the frames", longer, f"{longer / ours:.1f}× the time"),
        ("Guards at rest", resting, ""),
    ]:
        print(f"{name:26}{seconds:7.2f} s  {note}")
    print(f"Peak memory: {arrays:.0f} MB of arrays, {process:.0f} MB for the process with bpy")


if __name__ == "__main__":
    main()
    leave()
