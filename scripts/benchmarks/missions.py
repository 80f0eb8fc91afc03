"""What stops, a mixed stance, the best margin and the ways through add to a plain route.

Needs the bpy wheel. Each run opens the demo anew, so that every cache is empty, and the cases take
turns. The plain route is standing, with no stop and no margin, and nothing is asked but the route.
Then Live shows Ways Through while a guard is moved, with no window to draw.
"""

import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from encounter_kit.blender_addon.live import scheduler
from encounter_kit.blender_addon.live.answers import analysis
from encounter_kit.blender_addon.live.judging import read_rounds
from encounter_kit.blender_addon.stealth.answers import mission_markers
from encounter_kit.blender_addon.stealth.live import live_answers
from encounter_kit.core.work import finish

from ._timing import seconds

RUNS = 3
ops: Any = bpy.ops.encounter


def route_alone() -> None:
    stored = bpy.context.scene.encounter
    rounds, limit = finish(read_rounds(bpy.context, mission_markers(bpy.context.scene)))
    finish(finish(analysis().router(rounds, stored.cell_size, limit, "STANDING")).route())


CASES = (
    ("A plain route alone", True, route_alone),
    ("Find Route, plain: also its best margin and ways through", True, ops.find_route),
    ("Find Route with two stops, mixed stance and a margin", False, ops.find_route),
)


def slices_until_settled() -> tuple[list[float], int]:
    """The seconds of each of Live's slices, and how many there are before the ways are redrawn."""
    live, slices, stale = live_answers(bpy.context), list[float](), 0
    assert live is not None
    before = live.ways.result
    while scheduler.is_busy():
        stale += live.ways.result is before
        slices.append(seconds(scheduler.run_slice))
    return slices, stale


def follow_a_guard() -> None:
    stored = bpy.context.scene.encounter
    stored.use_live, stored.exposure_shown = True, "WAYS_THROUGH"
    slices_until_settled()
    rows = []
    for _ in range(RUNS):
        bpy.data.objects["Sentry"].location.x += 0.1
        slices, stale = slices_until_settled()
        rows.append((sum(slices[:stale]), sum(slices), 1000 * max(slices)))
    draft, exact, longest = np.median(rows, axis=0)
    print(f"A guard is moved: Ways Through drafted in {draft:.2f} s, all exact in {exact:.2f} s")
    print(f"The longest slice takes {longest:.0f} ms. Target: about 50 ms")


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
    follow_a_guard()
