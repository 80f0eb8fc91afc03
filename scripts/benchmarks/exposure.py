"""The exposure map of dungeon.obj with 8 patrols, beside a BVHTree loop over the same rays.

Needs ENCOUNTER_LEVELS.
"""

import os
import time
import tracemalloc
from pathlib import Path

import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from support.levels import exposure_of, floor_of, patrols_on, seen_by_frame, watch_of
from support.shapes import read_obj

from encounter_kit.core.numerics.arrays import UP, Bools, Points, Vec3
from encounter_kit.core.perception.gazes import Gazes
from encounter_kit.core.perception.watch import Watch
from encounter_kit.core.stealth.maps.exposure import Exposure

from ._timing import timed

GRAZE = 1e-4  # metres; BVHTree works in float32
GUARDS, FRAMES, CELL_SIZE = 8, 480, 0.25
HEIGHTS = (1.2, 0.67)  # standing and crouched


def bvh_loop(tree: BVHTree, watch: Watch, points: Points) -> tuple[float, int, Bools]:
    """The seconds spent on rays alone, their number, and what is seen (frames, points)."""
    cast = tree.ray_cast
    seen = np.zeros((len(watch.times), len(points)), dtype=bool)
    seconds, rays = 0.0, 0
    for gazes in watch.guards:
        reach = gazes.radius.max()
        low, high = gazes.eyes.min(axis=0) - reach, gazes.eyes.max(axis=0) + reach
        near = np.flatnonzero(((points >= low) & (points <= high)).all(axis=1))
        for frame in range(len(watch.times)):
            inside = near[gazes[frame : frame + 1].contains(points[near])]
            start = time.process_time()
            eye, offsets = Vector(gazes.eyes[frame]), points[inside] - gazes.eyes[frame]
            pairs = zip(offsets.tolist(), np.linalg.norm(offsets, axis=1).tolist(), strict=True)
            clear = [cast(eye, offset, distance)[0] is None for offset, distance in pairs]
            seconds += time.process_time() - start
            seen[frame, inside[np.array(clear, dtype=bool)]] = True
            rays += len(inside)
    return seconds, rays, seen


def grazes(tree: BVHTree, watch: Watch, frame: int, point: Vec3) -> bool:
    """Whether BVHTree's own answer changes when the rays to `point` move by GRAZE."""

    def seen(shift: Vec3) -> bool:
        gazes = (guard[frame : frame + 1] for guard in watch.guards)
        eyes = [gaze.eyes[0] for gaze in gazes if gaze.contains(point[None])[0]]
        rays = ((eye + shift, point - eye, np.linalg.norm(point - eye)) for eye in eyes)
        return any(tree.ray_cast(*ray)[0] is None for ray in rays)

    return len({seen(shift) for shift in GRAZE * np.vstack([np.eye(3), -np.eye(3)])}) > 1


def main() -> None:
    if not os.environ.get("ENCOUNTER_LEVELS"):
        print("Skipped: ENCOUNTER_LEVELS is not set")
        return
    triangles = read_obj(Path(os.environ["ENCOUNTER_LEVELS"]) / "recast/dungeon.obj")
    building, floor = timed(lambda: floor_of([triangles], CELL_SIZE))
    patrols = patrols_on(floor, GUARDS, FRAMES)

    def mapped(guards: list[Gazes]) -> Exposure:
        return exposure_of(watch_of([triangles], guards), floor.centres, HEIGHTS)

    ours, result = timed(lambda: mapped(patrols), runs=3)
    longer_patrols = patrols_on(floor, GUARDS, 10 * FRAMES)
    longer, _ = timed(lambda: mapped(longer_patrols), runs=2)
    resting, _ = timed(lambda: mapped([gazes[np.zeros(FRAMES, int)] for gazes in patrols]))
    tracemalloc.start()
    floor_of([triangles], CELL_SIZE)
    mapped(patrols)
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()

    faces = np.arange(triangles.size // 3).reshape(-1, 3).tolist()
    tree = BVHTree.FromPolygons(triangles.reshape(-1, 3).tolist(), faces)
    watch = watch_of([triangles], patrols)
    points = np.concatenate([floor.centres + height * UP for height in HEIGHTS])
    peer, rays, expected = bvh_loop(tree, watch, points)
    seen = seen_by_frame(watch, points, CELL_SIZE)
    assert np.array_equal(seen.mean(axis=0), result.share_seen.ravel())
    differing = np.argwhere(seen != expected)
    grazing = sum(grazes(tree, watch, frame, points[cell]) for frame, cell in differing)

    print(f"{len(floor):,} cells, standing and crouched; {rays:,} rays in sectors")
    for name, seconds, note in [
        ("Building the cells", building, ""),
        ("BVHTree loop, rays only", peer, ""),
        ("Exposure", ours, f"{peer / ours:.1f}× faster; peak {megabytes:.0f} MB with the cells"),
        ("Ten times the frames", longer, f"{longer / ours:.1f}× the time"),
        ("Guards at rest", resting, ""),
    ]:
        print(f"{name:26}{seconds:7.2f} s  {note}")
    print(f"{len(differing)} answers differ, of which {grazing} pass within 0.1 mm of an edge")
