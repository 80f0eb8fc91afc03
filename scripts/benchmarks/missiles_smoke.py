"""Smoke against ribbons over 250 frames: the bake, playback, and memory.

Needs the bpy wheel. Each run has a process of its own. Times are processor time, the median of
several runs. Playback is `frame_set`, which is Blender's evaluation without drawing.
Memory is the growth of the process's peak resident size through one bake and its playback.
ENCOUNTER_BASELINE names a checkout of another release, whose ribbons are then the peer.
"""

import os
import resource
import subprocess
import sys
from functools import partial
from pathlib import Path

import bpy
import numpy as np
from checkout import ROOT, leave, use_checkout
from support.missiles_scenes import add_spiral
from support.scenes import animate

from ._timing import seconds

FRAMES = 250
# By the number of missiles.
RUNS = {100: 5, 1000: 1}
PLAYED = {100: range(1, FRAMES + 1), 1000: range(5, FRAMES, 10)}
LOOKS = {
    "ribbons": {},
    "smoke": {"trail_style": "SMOKE"},
    "smoke and blasts": {"trail_style": "SMOKE", "impact": "BLAST"},
}


def bake() -> None:
    bpy.ops.encounter.bake_flight()
    bpy.context.view_layer.update()


def play(frames: range) -> None:
    for frame in frames:
        bpy.context.scene.frame_set(frame)


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(look: str, count: int) -> tuple[float, float, float]:
    """Seconds of the bake and of one frame, and megabytes."""
    bpy.ops.wm.read_homefile(use_empty=True)
    _, spiral = add_spiral(count=count, stagger=0, hit_frame=FRAMES, **LOOKS[look])
    animate(spiral.target, "location", {1: (0, 30, 0), FRAMES: (20, 40, 5)})
    before, frames = peak_megabytes(), PLAYED[count]
    return seconds(bake), seconds(partial(play, frames)) / len(frames), peak_megabytes() - before


def measure_apart(checkout: Path, look: str, count: int) -> list[float]:
    folders = os.pathsep.join(str(ROOT / folder) for folder in ("scripts", "tests"))
    run = subprocess.run(
        [sys.executable, "-m", __name__, checkout, look, str(count)],
        env={**os.environ, "PYTHONPATH": folders},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return [float(figure) for figure in run.stdout.splitlines()[-1].split()]


def main() -> None:
    cases = [(look, ROOT, look) for look in LOOKS]
    if baseline := os.environ.get("ENCOUNTER_BASELINE"):
        cases.insert(0, ("baseline's ribbons", Path(baseline), "ribbons"))
    print(f"Blender {bpy.app.version_string}, {FRAMES} frames; speed as a multiple of the first")
    print(f"{'':18}  missiles  {'bake':>14}  {'a frame':>15}   memory")
    for count, runs in RUNS.items():
        # In turns, so that a busy spell of the machine does not fall on one case.
        rounds = [[measure_apart(*case[1:], count) for case in cases] for _ in range(runs)]
        medians = np.median(rounds, axis=0)
        peer = medians[0]
        for (label, *_), (baking, frame, memory) in zip(cases, medians, strict=True):
            print(
                f"{label:18}  {count:8}  {baking:5.2f} s  {peer[0] / baking:4.1f}×"
                f"  {frame * 1000:5.1f} ms  {peer[1] / frame:4.1f}×  {memory:4.0f} MB",
                flush=True,
            )
    print("Targets for smoke: 100 bake at 1× or more and play at 3× or more; 1,000 under 500 MB")


if __name__ == "__main__":
    use_checkout(Path(sys.argv[1]))
    sys.modules["encounter_kit"].register()
    print(*measure(sys.argv[2], int(sys.argv[3])))
    leave()
