"""What a key card, a locked door and a timed switch add to the heist's route.

Needs the bpy wheel and ENCOUNTER_LEVELS. Each run opens its file anew, so that every cache is
empty, and the cases take turns. ENCOUNTER_RUNS is how many there are.
"""

import os
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from support.heist import build_heist, lock_heist
from support.scenes import select

from ._timing import seconds

SECONDS = 150
ops: Any = bpy.ops.encounter


def three_routes() -> None:
    bpy.context.scene.encounter.route_count = 3
    ops.find_route()


CASES = (
    ("Find Route, the plain heist", "plain", ops.find_route),
    ("With the key card, the locked vault and the timed switch", "locked", ops.find_route),
    ("Check Level on that", "locked", ops.check_level),
    ("Three distinct routes in the plain heist", "plain", three_routes),
)


def main() -> None:
    times = np.empty((int(os.environ.get("ENCOUNTER_RUNS", 3)), len(CASES)))
    with tempfile.TemporaryDirectory() as folder:
        bpy.ops.wm.read_homefile(use_empty=True)
        for name, build in (("plain", build_heist), ("locked", lock_heist)):
            build()
            select()
            bpy.context.scene.encounter.time_limit = SECONDS
            bpy.ops.wm.save_as_mainfile(filepath=str(Path(folder, f"{name}.blend")))
        for run, case in np.ndindex(times.shape):
            _, name, job = CASES[case]
            bpy.ops.wm.open_mainfile(filepath=str(Path(folder, f"{name}.blend")))
            bpy.context.view_layer.update()
            times[run, case] = seconds(job)
    best = times.min(axis=0)
    for (label, _, _), took in zip(CASES, best, strict=True):
        print(f"{label:<60}{took:6.2f} s{took / best[0]:6.1f}×")
    print("Targets: the second at most twice the first, and the third no more than that again")
