"""How long a designer waits for answers, beside the last release, in wall time.

Needs the bpy wheel, and ENCOUNTER_BASELINE: a checkout of 94750d7. Each run has a process of its
own and opens a file that the baseline saved. The baseline's map and route need Simulate first.
Each figure is the best of several runs, which take turns.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from checkout import ROOT, leave, use_checkout

from .scale import build, cost

LARGE_BAKES = ("bake_sightings", "bake_overlap", "bake_roll", "bake_flight")
RUNS = {"add_demo": 3, "demo": 3, **dict.fromkeys(LARGE_BAKES, 1)}
ops: Any = bpy.ops.encounter


def wait_for(job: Callable[[], object]) -> tuple[float, float]:
    return cost(lambda: (job(), bpy.context.view_layer.update()), time.perf_counter)


def measure(case: str, folder: Path, is_baseline: bool) -> dict[str, tuple[float, float]]:
    def answer() -> None:
        for button in [ops.simulate] * is_baseline + [ops.map_exposure, ops.find_route]:
            button()

    if case == "save":
        ops.add_demo()
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "demo.blend"))
        build(10_000, 240)
        ops.simulate()
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "large.blend"))
        return {}
    if case == "add_demo":
        return {"Add Demo": wait_for(ops.add_demo)}
    name = "demo.blend" if case == "demo" else "large.blend"
    bpy.ops.wm.open_mainfile(filepath=str(folder / name))
    bpy.context.view_layer.update()
    if case != "demo":
        return {f"10,000 objects: {case}": wait_for(getattr(ops, case))}
    cold = wait_for(answer)
    bpy.data.objects["Crate"].location.x += 1
    return {"Map and route, freshly opened": cold, "After a crate has moved": wait_for(answer)}


def measure_apart(checkout: Path, case: str, folder: str) -> dict[str, list[float]]:
    paths = os.pathsep.join(str(ROOT / name) for name in ("scripts", "tests"))
    run = subprocess.run(
        [sys.executable, "-m", __name__, checkout, case, folder],
        env={**os.environ, "PYTHONPATH": paths},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return dict(json.loads(run.stdout.partition("@@")[2].splitlines()[0]))


def main() -> None:
    checkouts = Path(os.environ["ENCOUNTER_BASELINE"]), ROOT
    print(f"{'':34} {'baseline':>17} {'now':>17}  faster")
    with tempfile.TemporaryDirectory() as folder:
        measure_apart(checkouts[0], "save", folder)
        for case, count in RUNS.items():
            runs = [[measure_apart(one, case, folder) for one in checkouts] for _ in range(count)]
            for label in runs[0][0]:
                old, new = np.min([[side[label] for side in run] for run in runs], axis=0)
                figures = ("{:7.2f} s {:4.0f} MB".format(*side) for side in (old, new))
                print(f"{label:34}", *figures, f"{old[0] / new[0]:6.1f}×", flush=True)
    print(
        "Targets: Add Demo 3×, freshly opened 5×, a crate 10×, 10,000 objects 5× in no more memory"
    )


if __name__ == "__main__":
    use_checkout(Path(sys.argv[1]))
    sys.modules["encounter_kit"].register()
    result = measure(sys.argv[2], Path(sys.argv[3]), Path(sys.argv[1]) != ROOT)
    print("@@" + json.dumps(result))
    leave()
