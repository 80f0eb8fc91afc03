"""Bake Flight of 100 missiles that each have a note, under a keyed Progress, against plain ones.

Needs the bpy wheel. Times are processor time, the best of several runs from an empty file, in
which the cases take turns. All fly for 250 frames at a moving target, with smoke and blasts.
"""

import bpy
from support.missiles_scenes import add_spiral, bake, key_progress
from support.scenes import animate, empty

from ._timing import seconds

COUNT, FRAMES, RUNS = 100, 250, 3
DEFAULTS = {"trail_style": "SMOKE", "impact": "BLAST", "hit_surface": True, "avoid_level": True}
CASES = ("plain", "still via", "moving via")


def timed_bakes(case: str) -> tuple[float, float]:
    """The seconds of a bake from nothing, and of the next."""
    bpy.ops.wm.read_homefile(use_empty=True)
    obj, spiral = add_spiral(count=COUNT, stagger=0, hit_frame=FRAMES, **DEFAULTS)
    animate(spiral.target, "location", {1: (0, 30, 0), FRAMES: (20, 40, 5)})
    missiles, hoop = bake(obj), empty("Hoop", (4, 22, 6))
    if case == "moving via":
        animate(hoop, "location", {1: (4, 22, 6), FRAMES: (9, 18, 6)})
    if case != "plain":
        key_progress(obj, {1: 0, 100: 0.45, 140: 0.45, FRAMES: 1}, "BEZIER")
        for number, missile in enumerate(missiles):
            note = missile.encounter.note
            note.via, note.delay = hoop, number % 7
            note.end_frame = FRAMES - 10 if number % 10 == 0 else 0
    bpy.ops.encounter.clear_bake()
    return seconds(bpy.ops.encounter.bake_flight), seconds(bpy.ops.encounter.bake_flight)


def main() -> None:
    print(f"Blender {bpy.app.version_string}, {COUNT} missiles over {FRAMES} frames")
    runs = [[timed_bakes(case) for case in CASES] for _ in range(RUNS)]
    best = [[min(run[row][bake] for run in runs) for bake in (0, 1)] for row in range(len(CASES))]
    print("                      bake           again")
    for case, times in zip(CASES, best, strict=True):
        pairs = zip(times, best[0], strict=True)
        print(f"{case:12}", *(f"{own:5.2f} s = {own / plain:4.2f}×" for own, plain in pairs))
    print("Target: at most 1.5 times the plain volley")
