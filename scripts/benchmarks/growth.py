"""Many bakes at once, and Clear Bake on many bullets: ten times as much should cost ten times.

Without a window, Blender never empties its queue of notifications, and searches that queue for each
object that it removes. So bullets are cleared twice: in a reopened file, and straight after.
ENCOUNTER_BASELINE names a checkout of another release, which is then the peer.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
from checkout import ROOT, leave, use_checkout
from support.missiles_scenes import add_spiral
from support.scenes import empty, reopen, select
from support.simulation_scenes import arena, cast_as

from ._timing import seconds

TURRETS, SHOTS_A_SECOND = 10, 10


def bake_spirals(count: int) -> float:
    for index in range(count):
        add_spiral((index, 0, 0), (index, 30, 0), count=2, trail_style="SMOKE", impact="BLAST")
    select()
    return seconds(bpy.ops.encounter.bake_flight)


def simulate_bullets(count: int) -> None:
    arena(seconds=count / TURRETS / SHOTS_A_SECOND)
    for index in range(TURRETS):
        cast_as(empty("Turret", (index / 10, -1, 1)), "turret", cooldown=1 / SHOTS_A_SECOND)
    select()
    bpy.ops.encounter.simulate()


def clear_at_once(count: int) -> float:
    simulate_bullets(count)
    return seconds(bpy.ops.encounter.clear_bake)


def clear_bullets(count: int) -> float:
    simulate_bullets(count)
    with tempfile.TemporaryDirectory() as folder:
        reopen(Path(folder))
    return seconds(bpy.ops.encounter.clear_bake)


CASES = {
    "bake_spirals": (10, 40, 100),
    "clear_bullets": (400, 4_000),
    "clear_at_once": (400, 4_000),
}


def measure_apart(checkout: Path, case: str, count: int) -> tuple[float, int]:
    """Seconds, and the materials that are left."""
    folders = os.pathsep.join(str(ROOT / folder) for folder in ("scripts", "tests"))
    run = subprocess.run(
        [sys.executable, "-m", __name__, checkout, case, str(count)],
        env={**os.environ, "PYTHONPATH": folders},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    taken, materials = run.stdout.splitlines()[-1].split()
    return float(taken), int(materials)


def main() -> None:
    checkouts = {"now": ROOT}
    if baseline := os.environ.get("ENCOUNTER_BASELINE"):
        checkouts["baseline"] = Path(baseline)
    for case, counts in CASES.items():
        for count in counts:
            for label, checkout in checkouts.items():
                taken, materials = measure_apart(checkout, case, count)
                print(f"{case:14}{count:6}  {label:9}{taken:7.2f} s{materials:5} materials")


if __name__ == "__main__":
    use_checkout(Path(sys.argv[1]))
    sys.modules["encounter_kit"].register()
    bpy.ops.wm.read_homefile(use_empty=True)
    print(globals()[sys.argv[2]](int(sys.argv[3])), len(bpy.data.materials))
    leave()
