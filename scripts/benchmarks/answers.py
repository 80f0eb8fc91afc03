"""How long a designer waits for answers, beside the last release, in processor time.

Needs the bpy wheel, ENCOUNTER_LEVELS, and ENCOUNTER_BASELINE: a checkout of 3529239. Each run has a
process of its own. Each figure is the best of ENCOUNTER_RUNS runs, which take turns.
ENCOUNTER_CASES chooses some of the cases, such as "heist demo".
"""

import json
import os
import resource
import runpy
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
from benchmarks._timing import seconds
from checkout import ROOT, leave, use_checkout

HEIST_SECONDS = 150
ops: Any = bpy.ops.encounter
Rows = Iterator[tuple[str, float, str]]  # what was timed, its seconds, and its answer


def _heist(duration: int) -> Any:
    runpy.run_path(str(Path(os.environ["ENCOUNTER_LEVELS"]) / "heist" / "build.py"))["build"]()
    scene = bpy.context.scene
    scene.frame_end = duration * scene.render.fps
    if "time_limit" in scene.encounter.bl_rna.properties:
        scene.encounter.time_limit = duration
    return scene.encounter


def heist() -> Rows:
    stored, objects = _heist(HEIST_SECONDS), bpy.data.objects

    def answer(label: str) -> Rows:
        mapping, routing = seconds(ops.map_exposure), seconds(ops.find_route)
        route = stored.route
        yield f"Heist, {label}: map", mapping, f"{stored.exposure_map['area_never_seen']:.1f} m²"
        found = f"frame {route['arrival_frame']}, margin {route['best_margin']:.2f} s"
        yield f"Heist, {label}: map and route", mapping + routing, found

    yield from answer("cold")
    objects["Crate.001"].location.x += 0.5
    yield from answer("a crate moved")
    objects["Hall Guard"].encounter.patrol.speed = 1.3
    yield from answer("a guard's speed")


def long_heist() -> Rows:
    _heist(10 * HEIST_SECONDS)
    yield "Heist, ten times as long: map", seconds(ops.map_exposure), ""


def demo() -> Rows:
    yield "Add Demo", seconds(ops.add_demo), ""


def crowd() -> Rows:
    from benchmarks.simulation_bake import build, main_floor, read_obj

    level = Path(os.environ["ENCOUNTER_LEVELS"]) / "recast" / "dungeon.obj"
    build(level, main_floor(read_obj(level)), 60)
    took = seconds(ops.simulate)
    yield "Simulate, 50 actors for 60 s", took, f"{bpy.context.scene.encounter.tally.shots} shots"


def boulders() -> Rows:
    from benchmarks.scale import build
    from support.scenes import empty

    build(10_000, 48)
    bpy.context.scene.encounter.reach_start = empty("Reach", (2, 2, 0))
    took = seconds(ops.map_reach)
    area = bpy.context.scene.encounter.reach_map["area_two_way"]
    yield "Map Reach, a million triangles", took, f"{area:.0f} m²"


CASES = {case.__name__: case for case in (heist, long_heist, demo, crowd, boulders)}


def measure_apart(checkout: Path, case: str) -> tuple[list[Any], int]:
    """Each checkout builds its scenes with its own helpers."""
    paths = os.pathsep.join(str(checkout / name) for name in ("scripts", "tests"))
    run = subprocess.run(
        [sys.executable, __file__, checkout, case],
        env={**os.environ, "PYTHONPATH": paths},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    rows, megabytes = json.loads(run.stdout.partition("@@")[2].splitlines()[0])
    return rows, megabytes


def main() -> None:
    checkouts = Path(os.environ["ENCOUNTER_BASELINE"]), ROOT
    for case in os.environ.get("ENCOUNTER_CASES", " ".join(CASES)).split():
        sides = checkouts[case == "long_heist" :]  # the baseline takes minutes over that
        count = int(os.environ.get("ENCOUNTER_RUNS", 3))
        runs = [[measure_apart(checkout, case) for checkout in sides] for _ in range(count)]
        for row, (label, _, _) in enumerate(runs[0][0][0]):
            best = [min(run[side][0][row][1:] for run in runs) for side in range(len(sides))]
            figures = "  ".join(f"{took:6.2f} s {found:28}" for took, found in best)
            print(f"{label:40}{figures}{best[0][0] / best[-1][0]:5.1f}×", flush=True)
        print(f"{'  peak memory':40}" + "  ".join(f"{size:6} MB{'':28}" for _, size in runs[0]))
    print("Targets: the heist 8× cold and 15× after an edit, the floor 3×, the others 2×")


if __name__ == "__main__":
    use_checkout(Path(sys.argv[1]))
    sys.modules["encounter_kit"].register()
    bpy.ops.wm.read_homefile(use_empty=True)
    found = [*CASES[sys.argv[2]]()]
    print("@@" + json.dumps([found, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024]))
    leave()
