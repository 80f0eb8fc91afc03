"""How Live follows edits in a real window: on the heist, the demo, and dungeon.obj with 8 patrols.

Each is moved on foot, and then for a player who jumps 1 m and drops 3 m.

Needs BLENDER and ENCOUNTER_LEVELS. ENCOUNTER_CASES chooses some of the levels, such as "heist".
Times are wall time from a move to each answer, with the add-on's own processor time in brackets.
The rest is Blender drawing. A slice is one call of the timer; a redraw is all that the add-on does
for its overlays, short of the GPU.
"""

import os
import time
from collections.abc import Callable, Iterator
from typing import Any
from unittest.mock import patch

import bpy
import numpy as np
from support import live_scenes
from support.heist import build_heist
from support.launching import run_in_window

from encounter_kit.blender_addon.live import scheduler
from encounter_kit.blender_addon.live.answers import answers
from encounter_kit.blender_addon.viewport import overlays

MOVES, DRAFTS = 5, 9
STAGES = ("draft map", "draft route", "exact map", "exact route")


def timing(job: Callable[..., Any], times: list[float], after: Callable[[], None]) -> Any:
    def timed(*arguments: Any) -> Any:
        started = time.thread_time()
        result = job(*arguments)
        times.append(time.thread_time() - started)
        after()
        return result

    return timed


def follow(ui: Any, title: str, edit: Callable[[], None], moves: int) -> Iterator[None]:
    live, slices, redraws, waits = answers(bpy.context.scene.session_uid), [], [], []
    arrived: dict[str, tuple[float, float]] = {}

    def note_arrivals() -> None:
        for name, found in (("map", live.exposure), ("route", live.route)):
            if found.result not in before:
                stage = f"{'draft' if found.is_draft else 'exact'} {name}"
                arrived.setdefault(stage, (time.perf_counter() - started, sum(slices) - worked))

    with (
        patch.object(scheduler, "run_slice", timing(scheduler.run_slice, slices, note_arrivals)),
        patch.object(overlays, "drawings", timing(overlays.drawings, redraws, lambda: None)),
    ):
        for _ in range(moves):
            arrived.clear()
            before, started = (None, live.exposure.result, live.route.result), time.perf_counter()
            worked = sum(slices)
            edit()
            yield from ui.wait_until(lambda: STAGES[-1] in arrived and not scheduler.is_busy(), 100)
            waits.append([arrived[stage] for stage in STAGES])
    usual, longest = np.percentile(slices, (99, 100)) * 1000
    figures = "".join(f"{wall:7.2f} s ({own:5.2f})" for wall, own in np.median(waits, axis=0))
    print(
        f"| {title:22}{figures}{usual:7.0f} ms{longest:7.0f} ms{np.median(redraws) * 1000:7.0f} ms"
    )


def keep_dragging(ui: Any, obj: Any) -> Iterator[None]:
    """It moves on every redraw. The wait is from one draft of the map to the next."""
    live, slices, drafts = answers(bpy.context.scene.session_uid), [], []
    shown = live.exposure.result

    def note_draft() -> None:
        nonlocal shown
        if live.exposure.result is not shown:
            shown = live.exposure.result
            drafts.append((time.perf_counter(), sum(slices)))

    with patch.object(scheduler, "run_slice", timing(scheduler.run_slice, slices, note_draft)):
        while len(drafts) < DRAFTS:
            obj.location.x += 0.01 * (-1) ** (len(drafts) // 4)
            yield from ui.settle(1)
    wall, own = np.median(np.diff(drafts, axis=0), axis=0)
    print(
        f"| dragging {obj.name:13}{wall:7.2f} s ({own:5.2f}), longest {max(slices) * 1000:.0f} ms"
    )
    yield from ui.wait_until(lambda: not scheduler.is_busy(), 100)


def on_heist(ui: Any) -> Iterator[None]:
    build_heist()
    stored, objects = bpy.context.scene.encounter, bpy.data.objects
    stored.time_limit = 150
    yield from ui.look(at=(12, 8, 0), distance=45, tilt=20)
    yield from follow(ui, "heist: Live on", lambda: setattr(stored, "use_live", True), 1)
    for obj in (objects["Crate.001"], objects["Hall Guard Path"]):

        def move(obj: Any = obj) -> None:
            obj.location.x += 0.1

        yield from follow(ui, f"heist: {obj.name}", move, 1)
        yield from keep_dragging(ui, obj)


def drag(ui: Any, build: Callable[[], dict[str, Any]]) -> Iterator[None]:
    objects = build()
    yield from ui.look(at=objects["a crate"].location, distance=60, tilt=20)
    stored = bpy.context.scene.encounter
    stored.jump_height = stored.max_drop = 0.0
    yield from follow(
        ui, f"{build.__name__}: Live on", lambda: setattr(stored, "use_live", True), 1
    )
    for jumps in (False, True):
        if jumps:
            stored.jump_height, stored.max_drop = 1.0, 3.0
            yield from follow(ui, f"{build.__name__}: jumps on", lambda: None, 1)
        for what, obj in objects.items():

            def move(obj: Any = obj) -> None:
                obj.location.x += 0.1

            yield from follow(ui, f"{build.__name__}: {what}", move, MOVES)


def on_demo(ui: Any) -> Iterator[None]:
    return drag(ui, live_scenes.demo)


def on_dungeon(ui: Any) -> Iterator[None]:
    return drag(ui, live_scenes.dungeon)


def main() -> None:
    print(
        f"{'':24}" + "".join(f"{stage:>17}" for stage in STAGES), " 99% slice   longest    redraw"
    )
    # The window is small, because without a graphics card drawing it takes most of the time.
    levels = os.environ.get("ENCOUNTER_CASES", "heist demo dungeon").split()
    plan = [(name, __file__, f"on_{name}") for name in levels]
    console = "".join(run_in_window(plan, size=(640, 480), seconds_each=900))
    print(*(line for line in console.splitlines() if line.startswith("| ")), sep="\n")
    print(console if "Traceback" in console else "", end="")
    print("Targets: a draft within about 0.25 s, and no slice over about 30 ms")
