"""Installs the zip, and sends the demo and seeded levels from it. Writes down Blender's answers.

python -m support.godot_sender PROFILE PROJECT ANSWERS.json DEMO.blend SEEDS
"""

import importlib
import json
import sys
import traceback
from pathlib import Path

import numpy as np
from checkout import leave
from installed import MODULE, install_into


def installed(name):
    return importlib.import_module(f"{MODULE}.{name}")


def send(project, name):
    import bpy

    from support.godot_game import Y_UP
    from support.godot_levels import simulated

    scene = bpy.context.scene
    assert bpy.ops.encounter.send_to_godot(directory=str(project), name=name) == {"FINISHED"}
    reading = installed("blender_addon.reading.cast")
    cast = installed("core.work").finish(reading.read_cast(bpy.context))
    watched = [member.obj for member in cast.members]
    watched += [obj for obj in scene.objects if "Door" in obj.name or obj.name in ("Drone", "Ball")]
    replay = np.column_stack([cast.feet @ Y_UP.T, cast.crouch])
    return simulated(scene, watched) | {"replay": replay}


def main(project, demo, seeds):
    import bpy

    from support.godot_levels import building_level, demo_route, seeded_level, targets_level

    bpy.ops.wm.open_mainfile(filepath=str(demo))
    answers = {"demo": send(project, "demo") | {"route": demo_route(installed)}}
    bpy.ops.wm.read_homefile(use_empty=True)
    building_level()
    bpy.ops.encounter.send_to_godot(directory=str(project), name="building")
    answers["building"] = {"route": demo_route(installed)}
    levels = {f"level {seed}": (seed, 1.0) for seed in range(seeds)} | {"centimetres": (3, 0.01)}
    for name, arguments in levels.items():
        bpy.ops.wm.read_homefile(use_empty=True)
        seeded_level(*arguments)
        answers[name] = send(project, name)
    bpy.ops.wm.read_homefile(use_empty=True)
    targets_level()
    return answers | {"targets": send(project, "targets")}


if __name__ == "__main__":
    profile, project, destination, demo = map(Path, sys.argv[1:5])
    try:
        install_into(profile)
        found = main(project, demo, int(sys.argv[5]))
        destination.write_text(json.dumps(found, default=np.ndarray.tolist), encoding="utf-8")
    except Exception:
        traceback.print_exc()
        leave(1)
    leave()
