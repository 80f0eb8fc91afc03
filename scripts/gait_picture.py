"""Renders the manual's picture of a guard that walks, with its sector. Needs the bpy 4.5 wheel."""

import sys
from pathlib import Path
from typing import Any

import bpy
from checkout import ROOT
from picture_studio import aim, box, empty_file, paint, render, run, select

sys.path.append(str(ROOT / "tests"))

# By bone, in its own space: a shape, its paint, its centre and its size.
BODY: dict[str, list[Any]] = {
    "Hips": [("ball", "Steel", (0, 0.03, 0), (0.36, 0.28, 0.25))],
    "Chest": [
        ("ball", "Guard", (0, 0.2, 0), (0.44, 0.52, 0.29)),
        ("box", "Steel", (0, 0.22, -0.16), (0.26, 0.3, 0.12)),
    ],
    "Head": [
        ("ball", "Guard", (0, 0.14, 0), (0.26, 0.28, 0.27)),
        ("box", "Visor", (0, 0.15, 0.1), (0.19, 0.06, 0.09)),
    ],
    "Thigh": [("ball", "Guard", (0, 0.22, 0), (0.18, 0.55, 0.19))],
    "Shin": [("ball", "Steel", (0, 0.22, 0), (0.13, 0.54, 0.14))],
    "Foot": [("ball", "Steel", (0, 0.07, 0), (0.13, 0.29, 0.11))],
    "Arm": [("ball", "Guard", (0, 0.13, 0), (0.13, 0.39, 0.13))],
    "Forearm": [("ball", "Steel", (0, 0.15, 0), (0.1, 0.38, 0.1))],
}
WALLS = [
    ((1.5, 5.2, 1.3), (16, 0.3, 2.6)),
    ((9.35, 0.5, 1.3), (0.3, 9.7, 2.6)),
    ((3.4, 2.0, 1.3), (0.7, 0.7, 2.6)),
]
CRATES = [((3.6, -1.1, 0.55), (1.1, 1.1, 1.1)), ((-2.2, 3.9, 0.5), (1, 1, 1))]
PATH = [(-3, 0, 0), (1.2, 0, 0), (1.2, 3.5, 0)]
FRAME = 52


def add_guard() -> Any:
    from support.walking_rigs import new_rig

    from encounter_kit.blender_addon.scene.figures import CAST_PAINTS, build_mesh
    from encounter_kit.blender_addon.scene.meshes import new_material

    paints = {
        name: new_material(name, color, roughness=roughness, glow=glow)
        for name, (color, roughness, glow) in CAST_PAINTS.items()
    }
    rig = new_rig()
    for bone in rig.data.bones:
        mesh = build_mesh(bone.name, BODY[bone.name.partition(".")[0]], paints.__getitem__)
        mesh.transform(bone.matrix_local)
        part: Any = bpy.data.objects.new(bone.name, mesh)
        rig.users_collection[0].objects.link(part)
        part.parent = part.modifiers.new("Rig", "ARMATURE").object = rig
        part.vertex_groups.new(name=bone.name).add(range(len(mesh.vertices)), 1.0, "REPLACE")
    return rig


def render_gait(folder: Path) -> None:
    from support.scenes import poly_curve

    scene, ops = empty_file(), bpy.ops.encounter
    scene.frame_end = 72
    box("Ground", (0, 0, -0.5), (400, 400, 1), paint((0.1, 0.11, 0.14)))
    for shapes, color in ((WALLS, (0.3, 0.31, 0.36)), (CRATES, (0.45, 0.27, 0.1))):
        for place, size in shapes:
            box("Block", place, size, paint(color))
    guard = add_guard()
    guard.location = PATH[0]
    path = poly_curve("Path", PATH)
    select(guard)
    ops.add_sector()
    ops.add_patrol(path=path.name)
    ops.add_gait()
    guard.encounter.sector.radius = 7.5
    ops.simulate()
    ops.sector_to_mesh()
    aim(scene.camera, (-1.6, -7.4, 4.3), (2.7, 0.7, 0.2), 33)
    render(scene, FRAME, (1200, 640), folder / "gait.jpg")


if __name__ == "__main__":
    run(render_gait, __doc__)
