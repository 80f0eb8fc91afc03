"""Renders the manual's picture of each missile preset into docs/images. Needs the bpy wheel."""

import argparse
from pathlib import Path
from typing import Any

import bpy
from checkout import ROOT, leave, use_checkout
from mathutils import Vector

# Each preset's frame, and where the camera stands and looks.
SHOTS = {
    "Corkscrew": (42, (21, -17, 6), (2.8, 0, 1.5)),
    "Double Helix": (45, (14, -25, 7), (1.6, 0, 1.8)),
    "Swarm": (50, (11, -33, 8), (0.8, 0, 4.2)),
    "Mortar": (46, (12, -41, 9), (0, 0, 6.6)),
}
LAUNCHER, TARGET = (-12, 0, 2.6), (12, 0, 2.0)
NIGHT = (0.012, 0.018, 0.035, 1)


def painted(color: tuple[float, float, float]) -> Any:
    from encounter_kit.blender_addon.scene.meshes import new_material

    obj: Any = bpy.context.object
    obj.data.materials.append(new_material("Paint", color, roughness=0.7))
    return obj


def build_range(scene: Any) -> None:
    """A launcher and a target on posts, at night, both selected."""
    bpy.ops.mesh.primitive_plane_add(size=2000, location=(0, 0, -1))
    painted((0.025, 0.032, 0.05))
    for x, y, z in (LAUNCHER, TARGET):
        bpy.ops.mesh.primitive_cone_add(
            radius1=0.9, radius2=0.2, depth=z + 1, location=(x, y, (z - 1) / 2)
        )
        painted((0.12, 0.14, 0.18))
    bpy.ops.mesh.primitive_cube_add(size=1.2, location=LAUNCHER)
    launcher = painted((0.05, 0.35, 0.6))
    bpy.ops.object.light_add(type="SUN", rotation=(0.8, 0.2, 0.6))
    bpy.data.lights[0].energy = 3.5
    bpy.ops.object.camera_add()
    scene.camera = bpy.context.object
    scene.camera.data.lens = 40
    bpy.ops.mesh.primitive_ico_sphere_add(radius=0.8, location=TARGET)
    painted((0.8, 0.12, 0.05))
    launcher.select_set(True)
    scene.world = bpy.data.worlds.new("Night")
    scene.world.color = NIGHT[:3]


def render(preset: str, folder: Path) -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    scene: Any = bpy.context.scene
    build_range(scene)
    bpy.ops.encounter.add_spiral()
    path = bpy.utils.preset_find(preset, "encounter_kit/spiral", display_name=True)
    bpy.ops.script.execute_preset(filepath=path, menu_idname="ENCOUNTER_MT_spiral_presets")
    bpy.ops.encounter.bake_flight()

    frame, eye, aim = SHOTS[preset]
    scene.frame_set(frame)
    scene.camera.location = eye
    scene.camera.rotation_euler = (Vector(aim) - Vector(eye)).to_track_quat("-Z", "Y").to_euler()
    scene.render.engine, scene.cycles.samples, scene.cycles.max_bounces = "CYCLES", 24, 0
    scene.cycles.use_denoising = False
    scene.view_settings.view_transform = "Standard"
    scene.render.resolution_x, scene.render.resolution_y = 880, 440
    scene.render.image_settings.file_format, scene.render.image_settings.quality = "JPEG", 90
    scene.render.filepath = str(folder / f"preset-{preset.lower().replace(' ', '-')}.jpg")
    bpy.ops.render.render(write_still=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=ROOT / "docs" / "images")
    folder = parser.parse_args().folder.resolve()
    use_checkout()
    import encounter_kit

    encounter_kit.register()
    for preset in SHOTS:
        render(preset, folder)


if __name__ == "__main__":
    main()
    leave()
