"""scripts/demo.py, on its own level and on real ones."""

import csv
import math

import bpy
import numpy as np
import pytest
from support.demo import demo_folder, open_demo
from support.levels_scenes import Witness, face_centres
from support.scripts import run_script


def test_the_readmes_command_writes_a_level_its_picture_and_the_areas_under_its_ball(tmp_path):
    open_demo(tmp_path)
    folder = demo_folder(tmp_path)

    picture = bpy.data.images.load(str(folder / "demo.png"))
    assert tuple(picture.size) == (960, 540) and np.std(picture.pixels[:][::4]) > 0.02
    with (folder / "areas.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    areas = [sum(float(row[name]) for name in row if name.startswith("area_")) for row in rows]
    radius = bpy.data.objects["Ball"].dimensions.x / 2
    assert len(rows) == bpy.context.scene.frame_end
    assert areas[0] == pytest.approx(math.pi * radius**2, rel=0.02)


def stage_on(folder, level):
    script = "import demo_run; demo_run.PICTURE_SIZE = 160, 90; demo_run.main()"
    run_script(script, folder / "profile", folder, level)


def test_the_demo_follows_rolling_ground(tmp_path, levels):
    stage_on(tmp_path, levels / "recast" / "undulating.obj")

    with (tmp_path / "areas.csv").open(encoding="utf-8") as file:
        areas = [float(row["area_level"]) + float(row["area_ice"]) for row in csv.DictReader(file)]
    assert areas == pytest.approx([math.pi * 0.6**2] * 120, rel=0.01)
    assert np.std(bpy.data.images.load(str(tmp_path / "demo.png")).pixels[:][::4]) > 0.02


def test_the_demo_rolls_a_ball_along_a_corridor_of_the_dungeon(tmp_path, levels):
    stage_on(tmp_path, levels / "recast" / "dungeon.obj")

    with (tmp_path / "areas.csv").open(encoding="utf-8") as file:
        areas = [(float(row["area_level"]), float(row["area_ice"])) for row in csv.DictReader(file)]
    assert [sum(pair) for pair in areas] == pytest.approx([math.pi * 0.6**2] * 120, abs=1e-4)
    assert areas[0][1] == areas[-1][1] == areas[59][0] == 0
    with bpy.data.libraries.load(str(tmp_path / "demo.blend")) as (saved, _):
        assert {"Guard", "Probe", "Ball", "Launcher"} <= set(saved.objects)

    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "demo.blend"))
    centres = face_centres(bpy.data.objects["Exposure Map"])
    tree = Witness([bpy.data.objects["dungeon"]]).tree
    roofed = [tree.ray_cast(centre, (0, 0, 1))[0] is not None for centre in centres]
    assert np.mean(roofed) > 0.98  # the rest is under holes in the mesh
    assert len(centres) / 16 > 1500 and np.ptp(centres[:, 2]) > 20  # m², and from cellar to tower
