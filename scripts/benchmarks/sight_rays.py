"""Lines of sight beside a Python loop over BVHTree.ray_cast and Embree (if installed).

The dungeon is measured where ENCOUNTER_LEVELS is set.
"""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from support.shapes import box, read_obj
from support.sight_levels import floor_points
from support.sight_oracle import bvh_blocked, bvh_of

from encounter_kit.core.numerics.arrays import UP, Bools, Floats, Points
from encounter_kit.core.world.blockers import Blockers

Caster = Callable[[Points, Points], Bools]
REPEATS = 5


def embree_caster(triangles: Floats) -> Caster:
    from embreex import mesh_construction, rtcore_scene

    scene = rtcore_scene.EmbreeScene()
    mesh_construction.TriangleMesh(scene, triangles.astype(np.float32))

    def blocked(origins: Points, ends: Points) -> Bools:
        starts = np.ascontiguousarray(np.broadcast_to(origins, ends.shape), dtype=np.float32)
        steps, limits = (ends - origins).astype(np.float32), np.ones(len(ends), np.float32)
        return np.asarray(scene.run(starts, steps, dists=limits, query="OCCLUDED") != -1)

    return blocked


PEERS: dict[str, Callable[[Floats], Caster]] = {
    "BVHTree loop": lambda triangles: partial(bvh_blocked, bvh_of(triangles)),
    "Encounter Kit": lambda triangles: Blockers(triangles).blocked,
    "Embree": embree_caster,
}


def compare(title: str, triangles: Floats, jobs: list[tuple[Points, Points]]) -> None:
    print(f"\n{title}\n  {'':14} {'prepare ms':>10} {'µs a ray':>9} {'speed':>7} {'differ':>7}")
    rays = sum(len(ends) for _, ends in jobs)
    baseline = None
    for name, prepare in PEERS.items():
        start = time.process_time()
        try:
            cast = prepare(triangles)
        except ImportError:
            print(f"  {name:14} not installed")
            continue
        cast(jobs[0][0].reshape(-1, 3)[0], jobs[0][1][:1])
        prepared = time.process_time() - start
        seconds, answers = np.full(len(jobs), np.inf), {}
        for index, job in list(enumerate(jobs)) * REPEATS:
            start = time.process_time()
            answers[index] = cast(*job)
            seconds[index] = min(seconds[index], time.process_time() - start)
        blocked = np.concatenate(list(answers.values()))
        baseline = baseline or (seconds.sum(), blocked)
        print(
            f"  {name:14} {prepared * 1e3:10.1f} {seconds.sum() / rays * 1e6:9.3f} "
            f"{baseline[0] / seconds.sum():6.1f}× {(blocked != baseline[1]).sum():7}"
        )


def measure(name: str, triangles: Floats, ground: Points) -> None:
    """Sight lines from eye height to chest height, over points of `ground` (20,000, 3)."""
    eyes, targets = ground + 1.6 * UP, ground[::-1] + 1.2 * UP
    compare(f"{name}: 20,000 origins, across the level", triangles, [(eyes, targets)])
    compare(f"{name}: 20,000 origins, 2 m down", triangles, [(eyes, eyes - 2 * UP)])


def main() -> None:
    random = np.random.default_rng(0)
    corners = random.uniform(-50, 50, (1000, 3)) * (1, 1, 0)
    boxes = np.concatenate([box(low, low + random.uniform(0.5, 3, 3)) for low in corners])
    measure("1,000 boxes", boxes, random.uniform(-50, 50, (20_000, 3)) * (1, 1, 0))
    if levels := os.environ.get("ENCOUNTER_LEVELS"):
        dungeon = read_obj(Path(levels) / "recast" / "dungeon.obj")
        measure("dungeon.obj", dungeon, floor_points(dungeon, 20_000, random))
