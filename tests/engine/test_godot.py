"""Exports, loaded in a real Godot."""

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
from support.demo import open_demo
from support.engines_scene import add_volley, build_encounter, export, flying
from support.godot_addon import godot, make_project
from support.scenes import evaluated_at, matrix_at

from encounter_kit.blender_addon.reading.guards import read_gaze

pytestmark = pytest.mark.skipif(not os.environ.get("GODOT"), reason="GODOT is not set")

FIXTURE = ROOT / "tests" / "fixtures" / "export_format_1.json"
Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
MILLIMETRE = 1e-3


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return make_project(tmp_path_factory.mktemp("project"), "recording", "rules")


def ask_godot(project, folder, **questions):
    shutil.copytree(project, folder, dirs_exist_ok=True)
    (folder / "questions.json").write_text(json.dumps(questions))
    shutil.copy(Path(__file__).with_name("answer.gd"), folder)
    command = [os.environ["GODOT"], "--headless", "--path", str(folder), "--script", "answer.gd"]
    # A script error never reaches quit(), so the count of frames ends that run.
    run = subprocess.run(
        [*command, "--quit-after", "10"], cwd=folder, capture_output=True, text=True, timeout=600
    )
    console = run.stdout + run.stderr
    assert (folder / "answers.json").exists() and "SCRIPT ERROR" not in console, console
    return json.loads((folder / "answers.json").read_text(encoding="utf-8")) | {"console": console}


@pytest.mark.parametrize("which", [pytest.param("demo", marks=pytest.mark.once), "centimetres"])
def test_godot_plays_the_export_as_blender_does(which, project, tmp_path):
    if which == "demo":
        open_demo(tmp_path)
    else:
        build_encounter(unit_scale=0.01)
    scene = bpy.context.scene
    scale, fps = scene.unit_settings.scale_length, scene.render.fps
    file = export(tmp_path, use_glb=True)

    def asked(obj, frame, **more):
        return {"name": obj.name, "time": (frame - scene.frame_start) / fps, **more}

    missiles = [scene.objects[record["name"]] for record in file["missiles"]]
    assert missiles and set(missiles) <= set(flying(scene))
    in_flight = [
        (obj, obj["launch_frame"] + share * (obj["hit_frame"] - obj["launch_frame"]))
        for obj in missiles
        for share in (0.03, 0.25, 0.503, 0.77, 0.97)
    ]
    walking = [(scene.objects[motion["name"]], scene.frame_start + 9) for motion in file["motions"]]
    absent = [(obj, obj["hit_frame"] + 1.5) for obj in missiles]
    absent += [(obj, obj["launch_frame"] - 1) for obj in missiles]
    absent = [
        (obj, frame) for obj, frame in absent if scene.frame_start <= frame <= scene.frame_end
    ]
    rigs = [obj for obj in scene.objects if obj.type == "ARMATURE" and "missile" in obj]
    trailing = [(rig, frame) for rig in rigs[:2] for _, frame in in_flight[:5]]
    watching, verdicts = [], []
    for record in file["sectors"]:
        guard, frame = scene.objects[record["name"]], scene.frame_start + 17
        gaze = read_gaze(evaluated_at(guard, frame).original, bpy.context.evaluated_depsgraph_get())
        points = gaze.eyes + np.random.default_rng(1).normal(size=(1000, 3)) * gaze.radius / 2
        watching.append(asked(guard, frame, points=(points @ Y_UP.T).tolist()))
        verdicts.append(gaze.contains(points).tolist())
    keyed = [
        (scene.objects[curve["owner"]], frame, curve["property"])
        for curve in file["curves"]
        for frame in range(scene.frame_start, scene.frame_end, scene.frame_end // 8)
    ]

    answers = ask_godot(
        project,
        tmp_path,
        # Godot resamples a clip as it imports it. This rate keeps the keys between frames.
        import_fps=32 * fps,
        poses=[asked(*moment) for moment in in_flight + walking + absent],
        bones=[asked(*moment) for moment in trailing],
        inside=watching,
        values=[asked(obj, frame, property=name) for obj, frame, name in keyed],
    )

    assert "ERROR" not in answers["console"], answers["console"]
    assert answers["clips"] == ["Encounter"]
    assert answers["length"] == pytest.approx((scene.frame_end - scene.frame_start) / fps, abs=1e-4)
    found = list(zip(answers["poses"], map(np.array, answers["nodes"]), strict=True))
    for (obj, frame), (loaded, node) in zip(in_flight + walking, found, strict=False):
        world = matrix_at(obj, frame)
        position, axes = Y_UP @ world[:3, 3] * scale, (Y_UP @ world[:3, :3] @ Y_UP.T).T
        assert np.linalg.norm(loaded["matrix"][3] - position) < MILLIMETRE, (obj.name, frame)
        assert np.linalg.norm(node[3] - position) < MILLIMETRE, (obj.name, frame)
        assert_allclose(node[:3], axes, atol=0.01 * np.abs(axes).max())
        unscaled = axes / np.linalg.norm(axes, axis=1, keepdims=True)
        assert_allclose(loaded["matrix"][:3], unscaled, atol=0.01)
        assert loaded["present"]
    assert absent
    for loaded, node in found[-len(absent) :]:
        assert not loaded["present"] and np.abs(node[:3]).max() < 1e-4
    assert trailing or which == "demo"  # whose missiles leave smoke, and have no rigs
    for (rig, frame), places in zip(trailing, answers["bones"], strict=True):
        heads = np.array([bone.head for bone in evaluated_at(rig, frame).pose.bones])
        assert_allclose(places, heads @ Y_UP.T * scale, atol=5 * MILLIMETRE)
    assert answers["inside"] == verdicts and all(0 < sum(each) < 1000 for each in verdicts)
    assert keyed
    expected = [evaluated_at(obj, frame)[name] for obj, frame, name in keyed]
    assert_allclose(answers["values"], expected, atol=1e-4)


def test_a_missile_is_present_on_its_launch_and_hit_frames(project, tmp_path):
    add_volley(count=1, launch_frame=2, hit_frame=27)  # times that round up, and down
    (missile,) = export(tmp_path)["missiles"]
    poses = [{"name": missile["name"], "time": (frame - 1) / 24} for frame in (1, 2, 27, 28)]
    answers = ask_godot(project, tmp_path, poses=poses)
    assert [pose["present"] for pose in answers["poses"]] == [False, True, True, False]


def test_the_loader_reads_format_1(project, tmp_path):
    shutil.copy(FIXTURE, tmp_path / "level.json")
    answers = ask_godot(
        project,
        tmp_path,
        poses=[{"name": "Player", "time": 23 / 48}],
        inside=[{"name": "Turret", "time": 0, "points": [[0, 1.6, 9], [0, 1.6, 11], [0, 1.6, -1]]}],
        values=[{"name": "Ball", "property": "share_Ice", "time": time} for time in (0, 23 / 24)],
    )
    assert_allclose(answers["poses"][0]["matrix"][3], (0, 0, 8.5), atol=1e-4)
    assert answers["inside"] == [[True, False, False]]
    assert_allclose(answers["values"], (1, 0), atol=1e-5)
    assert answers["paths"]["Guard"] == pytest.approx(9, abs=0.01)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 2}, "newer format"), ({"engine": "UNITY"}, "again for Godot")],
)
def test_the_loader_refuses_what_it_would_misread(change, message, project, tmp_path):
    file = json.loads(FIXTURE.read_text(encoding="utf-8")) | change
    (tmp_path / "level.json").write_text(json.dumps(file))
    answers = ask_godot(project, tmp_path)
    assert not answers["loaded"] and message in answers["console"]


IMPORTED = """extends SceneTree
func _initialize() -> void:
	await process_frame
	var model: Node = load("res://level.glb").instantiate()
	root.add_child(model)
	var player: AnimationPlayer = model.get_node("AnimationPlayer")
	player.play("Encounter")
	for frame in 30:
		player.seek(frame / 24.0, true)
		print("at ", model.find_child("%s").global_position)
	quit()
"""


@pytest.mark.once
def test_an_export_into_a_project_is_imported_with_all_its_keys_and_no_translations(tmp_path):
    add_volley(count=1, launch_frame=1, hit_frame=31)
    (tmp_path / "project.godot").write_text("config_version=5\n")
    (record,) = export(tmp_path, use_glb=True, use_csv=True)["missiles"]
    (tmp_path / "imported.gd").write_text(IMPORTED % record["name"])

    godot(tmp_path, "--import")
    printed = godot(tmp_path, "--script", "imported.gd", "--quit-after", "10").splitlines()

    found = [json.loads(f"[{line[4:-1]}]") for line in printed if line.startswith("at (")]
    missile = bpy.data.objects[record["name"]]
    expected = [Y_UP @ matrix_at(missile, frame)[:3, 3] for frame in range(1, 31)]
    assert_allclose(found, expected, atol=MILLIMETRE)
    assert not list(tmp_path.glob("*.translation"))
    settings = (tmp_path / "level.glb.import").read_bytes()  # as Godot has rewritten them
    export(tmp_path, use_glb=True)
    assert (tmp_path / "level.glb.import").read_bytes() == settings
