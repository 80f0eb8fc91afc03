"""The built zip, each time in a process and a profile of its own."""

import csv
import math
import subprocess
import sys
import textwrap
import zipfile
from pathlib import Path

import bpy
import numpy as np
import pytest
from build import build
from checkout import ROOT
from support.levels_scenes import Witness, face_centres
from support.scenes import cube, select

from encounter_kit.blender_addon.viewport.overlays import drawings


def run(*arguments):
    done = subprocess.run(
        [sys.executable, *arguments], cwd=ROOT / "scripts", capture_output=True, text=True
    )
    output = done.stdout + done.stderr
    assert done.returncode == 0 and "Traceback" not in output, output
    return output


def run_script(script, *arguments):
    return run("-c", f"{textwrap.dedent(script)}\nimport checkout; checkout.leave()", *arguments)


def test_blenders_validator_accepts_the_zip_and_its_builder_ships_the_same(tmp_path):
    scripts = Path(bpy.utils.resource_path("LOCAL")) / "scripts"
    tool = scripts / "addons_core" / "bl_pkg" / "cli" / "blender_ext.py"
    ours, theirs = build(tmp_path), tmp_path / "theirs.zip"

    run(tool, "validate", ours)
    run(tool, "build", "--source-dir", ROOT, "--output-filepath", theirs)

    files = [
        {name for name in zipfile.ZipFile(archive).namelist() if not name.endswith("/")}
        for archive in (ours, theirs)
    ]
    assert files[0] == files[1]


def test_the_installed_zip_leaves_no_trace_when_disabled_and_enables_again(tmp_path):
    script = """
        import pathlib, sys
        from installed import MODULE, install_into
        install_into(pathlib.Path(sys.argv[1]))
        import bpy

        def traces():
            lists = [getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)]
            types = [getattr(bpy.types, name) for name in dir(bpy.types)]
            lists += [getattr(getattr(kind, "draw", None), "_draw_funcs", []) for kind in types]
            found = [*types, *(item for each in lists if isinstance(each, list) for item in each)]
            return [item for item in found if getattr(item, "__module__", "").startswith(MODULE)]

        count = len(traces())
        assert count > 20
        bpy.ops.preferences.addon_disable(module=MODULE)
        assert not traces(), traces()
        assert not hasattr(bpy.context.scene, "encounter")
        assert not dir(bpy.ops.encounter)
        bpy.ops.preferences.addon_enable(module=MODULE)
        assert len(traces()) == count
        print(bpy.ops.encounter.add_sector())
    """

    assert "FINISHED" in run_script(script, tmp_path)


def test_an_unused_scene_draws_nothing_until_a_guard_is_linked_into_it(scene):
    select(guard := cube("Guard"))
    bpy.ops.encounter.add_sector()
    other = bpy.context.window.scene = bpy.data.scenes.new("Other")
    bpy.context.view_layer.update()
    assert drawings(bpy.context) == []

    other.collection.objects.link(guard)
    bpy.context.view_layer.update()

    assert any(drawing.lines for drawing in drawings(bpy.context))


@pytest.mark.once
def test_the_demo_follows_rolling_ground(tmp_path, levels):
    run("demo_run.py", tmp_path / "profile", tmp_path, levels / "recast" / "undulating.obj")

    with (tmp_path / "areas.csv").open(encoding="utf-8") as file:
        areas = [float(row["area_level"]) + float(row["area_ice"]) for row in csv.DictReader(file)]
    assert areas == pytest.approx([math.pi * 0.6**2] * 120, rel=0.01)
    assert np.std(bpy.data.images.load(str(tmp_path / "demo.png")).pixels[:][::4]) > 0.02


@pytest.mark.once
def test_the_demo_rolls_a_ball_along_a_corridor_of_the_dungeon(tmp_path, levels):
    run("demo_run.py", tmp_path / "profile", tmp_path, levels / "recast" / "dungeon.obj")

    with (tmp_path / "areas.csv").open(encoding="utf-8") as file:
        areas = [(float(row["area_level"]), float(row["area_ice"])) for row in csv.DictReader(file)]
    assert [sum(pair) for pair in areas] == pytest.approx([math.pi * 0.6**2] * 120, abs=1e-4)
    assert areas[0][1] == areas[-1][1] == areas[59][0] == 0
    with bpy.data.libraries.load(str(tmp_path / "demo.blend")) as (saved, _):
        assert {"Guard", "Probe", "Ball", "Launcher"} <= set(saved.objects)
    assert tuple(bpy.data.images.load(str(tmp_path / "demo.png")).size) == (960, 540)

    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "demo.blend"))
    centres = face_centres(bpy.data.objects["Exposure Map"])
    tree = Witness([bpy.data.objects["dungeon"]]).tree
    roofed = [tree.ray_cast(centre, (0, 0, 1))[0] is not None for centre in centres]
    assert np.mean(roofed) > 0.98  # the rest is under holes in the mesh
    assert len(centres) / 16 > 1500 and np.ptp(centres[:, 2]) > 20  # m², and from cellar to tower
