"""The C# library, built as Unity would build it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import bpy
import numpy as np
import pytest
from checkout import ROOT
from numpy.testing import assert_allclose
from support import vectors
from support.engines import xyz
from support.engines_scene import build_encounter, export
from support.lockup import add_at
from support.manual_examples import examples
from support.scenes import animate, cube, empty, fcurves, matrix_at, poly_curve
from support.simulation_scenes import arena, cast_as

pytestmark = pytest.mark.skipif(not os.environ.get("DOTNET"), reason="DOTNET is not set")


def dotnet(*arguments):
    command = [os.environ["DOTNET"], *map(str, arguments)]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("csharp")
    shutil.copytree(Path(__file__).with_name("csharp"), folder, dirs_exist_ok=True)
    shutil.copytree(ROOT / "runtime" / "csharp", folder / "library", dirs_exist_ok=True)
    (example,) = examples("csharp")["engine.md"]
    (folder / "runner" / "Lookout.cs").write_text(example, encoding="utf-8")
    dotnet("build", folder / "runner", "--disable-build-servers", "--output", folder / "built")
    return lambda *arguments: json.loads(dotnet(folder / "built" / "runner.dll", *arguments))


def test_csharp_passes_the_vectors(ask):
    vectors.assert_passes_the_vectors(ask("vectors", vectors.PATH))


def test_the_data_classes_hold_every_value_of_an_export(ask, scene, tmp_path):
    build_encounter()
    add_at("key", "Card", (9, 5, 0), add_at("door", "Gate", (9, 7, 0)))
    cube("Chest", (9, 9, 1))["loot"] = "clé"
    written = vectors.flattened(export(tmp_path, "UNITY"))
    answer = ask("export", tmp_path / "level.json")
    read = vectors.flattened(answer["export"])
    vectors.assert_same(read, written, rel=1e-6)
    assert answer["unserializable"] == []


def test_a_patrol_walks_and_turns_in_unitys_axes_as_it_does_in_blender(ask, scene, tmp_path):
    arena(player_at=(0, -9, 0), seconds=6, fps=60)
    beat = poly_curve("Beat", [(0, 2, 0), (3, 2, 0), (3, 5, 0)], closed=True)
    settings = {"speed": 3, "pause": 0.6, "pause_at": "POINTS", "sweep_angle": 1, "start": 0.1}
    cast_as(guard := empty("Guard"), "patrol", path=beat, **settings)
    bpy.ops.encounter.simulate()
    export(tmp_path, "UNITY")
    answer = ask("export", tmp_path / "level.json")
    to_unity = np.array([[-1, 0, 0], [0, 0, 1], [0, -1, 0]])
    for step in range(0, 350, 7):
        pose = to_unity @ matrix_at(guard, scene.frame_start + step)[:3]
        assert_allclose(xyz(answer["posts"]["Guard"][step]), pose[:, 3], atol=1e-3)
        assert_allclose(xyz(answer["facings"]["Guard"][step]), -pose[:, 1], atol=1e-3)


def test_a_key_and_a_goal_are_touched_where_they_have_moved_to(ask, scene, tmp_path):
    """Both come at 1 m/s. The goal is there every 4 s, but counts only after the stop."""
    arena(player_at=(0, 0, 0), seconds=8)
    animate(card := empty("Card"), "location", {1: (3, 0, 1), 145: (-3, 0, 1)})
    card.encounter.key.enabled = True
    animate(stop := empty("Stop"), "location", {1: (0, 5, 0), 121: (0, 0, 0)})
    scene.encounter.route_stops = bpy.data.collections.new("Stops")
    scene.encounter.route_stops.objects.link(stop)
    animate(bus := empty("Bus"), "location", {1: (0, -2, 0), 49: (0, 0, 0), 97: (0, -2, 0)})
    for curve in fcurves(bus):
        curve.modifiers.new("CYCLES")
    scene.encounter.route_goal = bus
    export(tmp_path, "UNITY")

    wanted = {"TAKEN": 3 - 0.8, "REACHED": 5 - 0.55, "WON": 6 - 0.55}
    assert ask("waits", tmp_path / "level.json") == pytest.approx(wanted, abs=0.03)


def test_the_manuals_lookout_covers_the_player_from_8_m_until_it_has_passed(ask, scene, tmp_path):
    arena(player_at=(0, -9, 0), seconds=6, fps=60)
    beat = poly_curve("Beat", [(0, 2, 0), (0, -14, 0)])
    cast_as(guard := empty("Guard"), "patrol", path=beat, speed=2)
    cast_as(guard, "sector", radius=8, eye_height=1.5)
    export(tmp_path, "UNITY")

    covered = np.flatnonzero(ask("lookout", tmp_path / "level.json")) / 60

    assert_allclose(covered[[0, -1]], [(11 - 8) / 2, 11 / 2], atol=0.02)
