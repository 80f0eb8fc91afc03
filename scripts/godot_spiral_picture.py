"""Has Godot draw the manual's picture of the spiral node: see pictures.py."""

import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
from checkout import ROOT, leave, use_checkout

PRESETS = ROOT / "blender_addon" / "missiles" / "presets" / "encounter_kit" / "spiral"
SCRIPT = """extends SceneTree
const SIZE := Vector2i(800, 450)

func _initialize() -> void:
	var sheet := Image.create(SIZE.x * 2, SIZE.y, false, Image.FORMAT_RGB8)
	var records = JSON.parse_string(FileAccess.get_file_as_string("res://level.json")).rules.spirals
	for side in 2:
		var picture: Image = await shoot(records[1 - side], 130 - 25 * side)
		picture.convert(Image.FORMAT_RGB8)
		sheet.blit_rect(picture, Rect2i(Vector2i.ZERO, SIZE), Vector2i(SIZE.x * side, 0))
	sheet.save_jpg("res://picture.jpg", 0.85)
	quit()

func shoot(record: Dictionary, steps: int) -> Image:
	var view := SubViewport.new()
	view.own_world_3d = true
	view.size = SIZE
	view.msaa_3d = Viewport.MSAA_4X
	var camera := Camera3D.new()
	camera.fov = 40
	camera.look_at_from_position(Vector3(13, 5, 12), Vector3(2.5, 2.8, 0))
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color(0.2, 0.3, 0.45)
	var sun := DirectionalLight3D.new()
	sun.rotation_degrees = Vector3(-50, 30, 0)
	var ground := CSGBox3D.new()
	ground.size = Vector3(600, 0.01, 600)
	ground.use_collision = true
	ground.material = StandardMaterial3D.new()
	ground.material.albedo_color = Color(0.22, 0.24, 0.22)
	var target := MeshInstance3D.new()
	target.mesh = BoxMesh.new()
	var spiral := EncounterKitSpiral.new()
	spiral.configure(record)
	for node in [camera, sun, ground, target, spiral]:
		view.add_child(node)
	root.add_child(view)
	for step in steps + 5:
		await physics_frame
		target.position = Vector3(9, 2.5 + sin(step / 25.0), 2 * sin(step / 40.0))
		if step == 5:
			spiral.fire(Vector3(-10, 1, 0), target)
	view.render_target_update_mode = SubViewport.UPDATE_ONCE
	await RenderingServer.frame_post_draw
	return view.get_texture().get_image()
"""


def export_presets(path: Path) -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    for name, place in (("Launcher", (-10, 0, 1)), ("Target", (10, 0, 2))):
        bpy.ops.object.empty_add(location=place)
        bpy.context.object.name = name
    for preset in ("Swarm", "Corkscrew"):
        bpy.ops.encounter.add_spiral(launcher="Launcher", target="Target")
        bpy.context.object.name = preset
        runpy.run_path(str(PRESETS / f"{preset}.py"))
    corkscrew = bpy.context.object.encounter.spiral
    corkscrew.trail_style, corkscrew.trail_color = "RIBBON", (0.13, 0.8, 1.0)
    bpy.ops.encounter.export(filepath=str(path), engine="GODOT")


def main(godot: str) -> None:
    use_checkout()
    sys.modules["encounter_kit"].register()
    with tempfile.TemporaryDirectory() as name:
        project = Path(name)
        shutil.copytree(ROOT / "runtime" / "godot" / "addons", project / "addons")
        (project / "project.godot").write_text("config_version=5\n")
        (project / "picture.gd").write_text(SCRIPT)
        export_presets(project / "level.json")
        draw = "--script", "picture.gd", "--fixed-fps", "60", "--quit-after", "1000"
        for arguments in (("--headless", "--import"), (*draw, "--resolution", "64x64")):
            subprocess.run([godot, "--path", name, *arguments], check=True)
        shutil.copy(project / "picture.jpg", ROOT / "docs" / "images" / "godot-spiral.jpg")


if __name__ == "__main__":
    main(os.environ["GODOT"])
    leave()
