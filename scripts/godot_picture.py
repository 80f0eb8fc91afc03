"""Has Godot play the demo, and draw the manual's pictures of it: see pictures.py."""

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
    game, levels = (importlib.import_module(f"support.godot_{name}") for name in ("game", "levels"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.encounter.add_demo()
    route = levels.demo_route(lambda name: importlib.import_module(f"encounter_kit.{name}"))
    scene, careless = bpy.context.scene, []
    for step in range(round(CARELESS_SECONDS * 60)):
        frame = scene.frame_start + step * scene.render.fps / 60
        scene.frame_set(int(frame), subframe=frame % 1)
        careless.append({"to": game.Y_UP @ scene.encounter.player.location, "crouch": False})
    runs = {"godot": careless, "godot-won": route["follow"]}
    with tempfile.TemporaryDirectory() as folder:
        project = game.new_project(Path(folder, "game"))
        bpy.ops.encounter.send_to_godot(directory=str(project), name="demo")
        game.import_project(project)
        pictures = {name: Path(folder, f"{name}.jpg") for name in runs}
        jobs = [
            {"scene": "res://demo.tscn", "steps": len(rows), "follow": rows}
            | {"picture": str(pictures[name])}
            for name, rows in runs.items()
        ]
        game.play(project, *jobs, options=WINDOW, windowed=windowed)
        for picture in pictures.values():
            shutil.copy(picture, ROOT / "docs" / "images")


if __name__ == "__main__":
    main(os.environ["GODOT"])
    leave()
