"""What stops, a mixed stance, the best margin and the ways through add to a plain route.

Needs the bpy wheel. Each run opens the demo anew, so that every cache is empty, and the cases take
turns. The plain route is standing, with no stop and no margin, and nothing is asked but the route.
"""

import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from encounter_kit.blender_addon.live.answers import analysis
from encounter_kit.blender_addon.stealth.answers import read_rounds
from encounter_kit.core.work import finish

from ._timing import seconds

RUNS = 3
ops: Any = bpy.ops.encounter


def route_alone() -> None:
    stored = bpy.context.scene.encounter
    _, rounds = finish(read_rounds(bpy.context, start=stored.route_start, goal=stored.route_goal))
    finish(finish(analysis().mission(rounds, stored.cell_size)).route())


CASES = (
    ("A plain route alone", True, route_alone),
    ("Find Route, plain: also its best margin and ways through", True, ops.find_route),
    ("Find Route with two stops, mixed stance and a margin", False, ops.find_route),
)


def main() -> None:
    times = np.empty((RUNS, len(CASES)))
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "demo.blend")
        ops.add_demo()
        bpy.ops.wm.save_as_mainfile(filepath=path)
        for run, case in np.ndindex(times.shape):
            _, is_plain, job = CASES[case]
            bpy.ops.wm.open_mainfile(filepath=path)
            stored = bpy.context.scene.encounter
            if is_plain:
                stored.route_stops, stored.route_stance, stored.route_margin = None, "STANDING", 0
            bpy.context.view_layer.update()
            times[run, case] = seconds(job)
    best = times.min(axis=0)
    for (label, _, _), took in zip(CASES, best, strict=True):
        print(f"{label:<60}{took:6.2f} s{took / best[0]:6.1f}×")
    print("Target: the last at most 5 times the first")
