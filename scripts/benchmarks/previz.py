"""A rigged guard that walks a loop in a room of crates: Simulate, its feet, and Sector to Mesh."""

import bpy
import numpy as np
from support.scenes import cube, plane, poly_curve, select
from support.simulation_scenes import cast_as
from support.walking_rigs import new_rig, slides

from ._timing import seconds

LOOP = [(0, 0, 0), (6, 0, 0), (6, 4, 0), (0, 4, 0)]


def main() -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    scene, ops = bpy.context.scene, bpy.ops.encounter
    plane(size=(40, 40))
    for x, y in ((3, 2), (9, 1), (8, 6), (-3, 3), (2, -3), (2, 7)):
        cube("Crate", (x, y, 0.6), (1.2, 1.2, 1.2))
    guard = cast_as(new_rig(), "patrol", path=poly_curve("Path", LOOP, closed=True))
    select(guard)
    ops.add_sector()
    print(
        f"{scene.frame_end} frames\n{'':22}{'Simulate s':>11}{'slide m/s: median':>19}{'worst':>7}"
    )
    for name in ("The walk as it plays", "A gait", "With Lock Feet"):
        if name != "The walk as it plays":
            ops.add_gait()
            guard.encounter.gait.use_foot_lock = name == "With Lock Feet"
        spent, speeds = seconds(ops.simulate), slides(guard)
        print(f"{name:22}{spent:11.2f}{np.nanmedian(speeds):19.3f}{np.nanmax(speeds):7.2f}")
    spent = seconds(ops.sector_to_mesh)
    playing = seconds(lambda: [scene.frame_set(frame) for frame in range(1, 101)])
    print(f"Sector to Mesh: {spent:.1f} s, and then {10 * playing:.1f} ms a frame to play")
