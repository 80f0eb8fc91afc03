"""What Send to Godot writes, and what it leaves alone. tests/runtime plays the result."""

import json
import re
import shutil

import bpy
import pytest
from support.godot_game import NEW_PROJECT, files, new_project
from support.lockup import lockup
from support.scenes import animate, cube, data_counts, delete, reopen
from support.simulation_scenes import arena, cast_as

from encounter_kit.blender_addon.engines import godot_operator
from encounter_kit.core.export.godot.input_map import ACTIONS

LEVEL, SCRIPT = "yard_from_blender/level.tscn", "addons/encounter_kit/world/blocker.gd"


@pytest.fixture
def project(tmp_path):
    arena(seconds=0.25)
    cast_as(cube("Guard.001", (0, 3, 0.5)), "sector")
    return new_project(tmp_path / "my gäme")


def send(project, name="yard"):
    return bpy.ops.encounter.send_to_godot(directory=str(project), name=name)


def append(path, data):
    path.write_bytes(path.read_bytes() + data)


def test_it_writes_a_scene_whose_every_path_leads_to_a_file_in_the_project(project):
    before = data_counts()

    assert send(project) == {"FINISHED"}

    written = files(project)
    paths = re.findall(rb'path="res://([^"]*)"', written["yard.tscn"] + written[LEVEL])
    assert len(paths) > 20 and {path.decode() for path in paths} <= written.keys()
    assert written["addons/encounter_kit/LICENSE"].startswith(b"MIT License")
    assert not [name for name, data in written.items() if project.name.encode() in data]
    assert b"\r" not in written[LEVEL] and data_counts() == before


def test_the_folder_is_chosen_once_and_an_unchanged_scene_touches_no_file(project, tmp_path):
    reopen(tmp_path)
    send(project)
    stamps = {path: path.stat().st_mtime_ns for path in project.rglob("*") if path.is_file()}
    bpy.context.scene.frame_set(4)
    reopen(tmp_path)

    bpy.ops.encounter.send_to_godot()

    assert {p: p.stat().st_mtime_ns for p in project.rglob("*") if p.is_file()} == stamps


def test_a_relative_folder_follows_the_blend_whose_name_the_scene_takes(project, tmp_path):
    with pytest.raises(RuntimeError, match=r"needs a saved \.blend"):
        send(f"//{project.name}")
    reopen(tmp_path)

    bpy.ops.encounter.send_to_godot(directory=f"//{project.name}")

    assert (project / "reopened.tscn").is_file()
    assert bpy.context.scene.encounter.godot_project == f"//{project.name}"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_missing_input_actions_are_added_to_the_settings(project, newline):
    own = '\n[input]\n\nencounter_jump={\n"deadzone": 0.5,\n"events": []\n}\n'
    last = '\n[shader_globals]\n\nnote="[input]\nencounter_left=1" ; mine\n'
    head, tail = ((text.replace("\n", newline)) for text in (NEW_PROJECT + own, last))
    new_project(project, head + tail)

    send(project)

    text = (project / "project.godot").read_bytes().decode()
    assert text.startswith(head) and text.endswith(tail)
    added = text[len(head) : -len(tail)]
    entry = r'(\w+)=\{\n"deadzone".*\n"events".*\n\}\n'.replace(r"\n", newline)
    assert re.findall(entry, added) == [name for name in ACTIONS if name != "encounter_jump"]
    assert re.sub(entry, "", added) == ""


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (None, "is no Godot project: choose the folder that holds project.godot"),
        ("config_version=4\n", "Godot 3 project"),
        ('[application]\nconfig/name="Ga', "is damaged"),
    ],
)
def test_a_folder_that_is_no_godot_4_project_gets_a_message(project, scene, settings, message):
    (project / "project.godot").unlink()
    if settings:
        new_project(project, settings)
    before = files(project)

    with pytest.raises(RuntimeError, match=message):
        send(project)

    assert files(project) == before and scene.encounter.godot_project == ""


@pytest.mark.parametrize("name", ["../yard", "a\\b", "con", "yard.", 'a"b', "x" * 200])
def test_a_name_that_no_file_can_have_everywhere_is_refused(project, name):
    with pytest.raises(RuntimeError, match="cannot be a file's name"):
        send(project, name)

    assert list(files(project.parent)) == [f"{project.name}/project.godot"]


def test_a_scene_without_a_level_or_a_project_gets_a_message(project):
    with pytest.raises(RuntimeError, match="There is no Godot project"):
        bpy.ops.encounter.send_to_godot()
    delete(bpy.data.objects["Floor"])
    with pytest.raises(RuntimeError, match="no level to send"):
        send(project)


@pytest.mark.parametrize("name", ["yard.tscn", LEVEL, "yard_from_blender/cast.glb", SCRIPT])
def test_a_file_that_it_did_not_write_stays_and_nothing_is_written(project, name):
    (project / name).parent.mkdir(parents=True, exist_ok=True)
    (project / name).write_bytes(b"mine")
    before = files(project)

    with pytest.raises(RuntimeError, match="was not written by Send to Godot, and stays"):
        send(project)

    assert files(project) == before


def test_sending_again_keeps_every_edit(project):
    send(project)
    edited = ["yard.tscn", SCRIPT, "yard_from_blender/scenery.glb.import", "project.godot"]
    for name in (*edited, LEVEL):
        append(project / name, b"\n; mine\n")
    (project / "yard_from_blender" / "notes.txt").write_bytes(b"mine")
    before = files(project)
    cube("Crate", (4, 4, 0.5))

    send(project)

    after = files(project)
    changed = {name for name in before if before[name] != after[name]}
    assert changed == {LEVEL, "yard_from_blender/scenery.glb", "yard_from_blender/.sent.json"}
    assert b'name="Crate"' in after[LEVEL] and after[f"{LEVEL}.1.bak"] == before[LEVEL]


def test_a_newer_add_on_replaces_and_removes_only_unedited_files(project, tmp_path, monkeypatch):
    older = shutil.copytree(godot_operator.ADD_ON_SOURCE, tmp_path / "older")
    for name in ("world/blocker.gd", "display/hud.gd", "play/mind.gd", "gone.gd", "adopted.gd"):
        (older / name).write_bytes(b"# older\n")
    with monkeypatch.context() as patch:
        patch.setattr(godot_operator, "ADD_ON_SOURCE", older)
        send(project)
    installed = project / "addons" / "encounter_kit"
    for name in ("display/hud.gd", "play/mind.gd", "adopted.gd"):
        append(installed / name, b"# mine\n")

    send(project)

    found = files(installed)
    assert found["world/blocker.gd"].startswith(b"class_name") and "gone.gd" not in found
    assert found["display/hud.gd"] == found["adopted.gd"] == b"# older\n# mine\n"
    # The other scripts would not run with this one as it was.
    assert found["play/mind.gd.1.bak"] == b"# older\n# mine\n"
    assert found["play/mind.gd"].startswith(b"# Interface")


def test_a_simulated_mission_sends_the_same_files_and_keeps_its_keys(scene, tmp_path):
    project = new_project(tmp_path / "game")
    animate(lockup(2), "location", {1: (1.5, 0, 0), 25: (8.2, 0, 0)})  # it starts on the card
    send(project)
    before = files(project)
    bpy.ops.encounter.simulate()
    scene.frame_set(20)

    send(project)

    assert [name for name, data in files(project).items() if data != before[name]] == []
    assert scene.objects["Card"].delta_scale.length == 0


def test_a_file_in_the_folders_place_leaves_the_project_as_it_was(project):
    (project / "yard_from_blender").write_bytes(b"mine")
    before = sorted(project.rglob("*"))

    with pytest.raises(RuntimeError, match=r"Cannot (read|make) .*yard_from_blender"):
        send(project)

    assert sorted(project.rglob("*")) == before


def test_a_damaged_ledger_gets_a_message(project):
    send(project)
    (project / "yard_from_blender" / ".sent.json").write_text(json.dumps([1]))

    with pytest.raises(RuntimeError, match=r"\.sent\.json is damaged"):
        send(project)


def test_hiding_a_wall_and_a_guard_with_h_changes_no_file(project):
    cube("Wall", (3, 0, 1)).modifiers.new("Row", "ARRAY")
    send(project)
    shown = files(project)

    for name in ("Wall", "Guard.001"):
        bpy.data.objects[name].hide_set(True)
    send(project)

    assert files(project) == shown
