"""Has Godot play the demo, and draw the manual's picture of it: see pictures.py."""

import importlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

import bpy
from checkout import ROOT, leave, use_checkout

WINDOW = "--resolution", "1280x720"
CARELESS_SECONDS = 16.6  # into the run of the demo's own player, when the sentry has just fired


def main(windowed: str) -> None:
    sys.path.append(str(ROOT / "tests"))  # they have what steers Godot's player
    use_checkout()
    sys.modules["encounter_kit"].register()
    game = importlib.import_module("support.godot_game")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.encounter.add_demo()
    scene, careless = bpy.context.scene, []
    for step in range(round(CARELESS_SECONDS * 60)):
        frame = scene.frame_start + step * scene.render.fps / 60
        scene.frame_set(int(frame), subframe=frame % 1)
        careless.append({"to": game.Y_UP @ scene.encounter.player.location, "crouch": False})
    with tempfile.TemporaryDirectory() as folder:
        project = game.new_project(Path(folder, "game"))
        bpy.ops.encounter.send_to_godot(directory=str(project), name="demo")
        game.import_project(project)
        picture = Path(folder, "godot.jpg")
        job = {"scene": "res://demo.tscn", "steps": len(careless), "follow": careless}
        game.play(project, job | {"picture": str(picture)}, options=WINDOW, windowed=windowed)
        shutil.copy(picture, ROOT / "docs" / "images")


if __name__ == "__main__":
    main(os.environ["GODOT"])
    leave()
