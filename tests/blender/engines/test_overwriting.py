"""No export, plan or send takes the place of a file that is not this scene's own."""

import json
import re
import shutil

import bpy
import pytest
from checkout import ROOT
from support.engines_scene import export
from support.godot_game import files, new_project
from support.scenes import cube, select
from support.simulation_scenes import arena

LEVEL = "level_from_blender/level.tscn"


@pytest.fixture
def folder(tmp_path):
    arena(seconds=0.1)
    select(cube("Crate", (3, 3, 0.5)))
    return new_project(tmp_path / "game")


def export_all(folder):
    return export(folder, use_csv=True, use_glb=True)


def backups(folder):
    return {name: data for name, data in files(folder).items() if name.endswith(".bak")}


def save_as(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))


def send(folder, **arguments):
    bpy.ops.encounter.send_to_godot(directory=str(folder), **arguments)
    return bpy.context.scene.encounter.godot_name


def levels(folder):
    return {name: data for name, data in files(folder).items() if "_from_blender/" in name}


def turn_to_a_copy():
    scene = bpy.context.window.scene = bpy.context.scene.copy()
    cube("Tower", (-3, 3, 0.5))
    return scene


@pytest.mark.parametrize("name", ["level.glb", "level.csv"])
@pytest.mark.parametrize("after_an_export", [False, True])
def test_an_export_beside_the_users_own_file_is_refused(folder, name, after_an_export):
    if after_an_export:
        export(folder)
    (folder / name).write_bytes(b"mine")
    before = files(folder)

    with pytest.raises(RuntimeError, match=f"{name} was not written with level.json, and stays"):
        export_all(folder)

    assert files(folder) == before


def test_an_export_replaces_its_own_files_and_sets_an_edited_one_aside(folder, capfd):
    export_all(folder)
    export(folder)  # which must not forget the side files
    table = folder / "level.csv"
    table.write_bytes(edited := table.read_bytes() + b"mine,1\r\n")
    document = folder / "level.json"
    document.write_bytes(document.read_bytes().replace(b"\n", b"\r\n"))  # as Git does on Windows
    save_as(folder.parent / "saved.blend")

    for x in (4, 5):
        bpy.data.objects["Crate"].location.x = x
        export_all(folder)

    assert backups(folder) == {"level.csv.1.bak": edited} and b"mine" not in table.read_bytes()
    assert "level.csv has been edited, and is kept as level.csv.1.bak" in capfd.readouterr().out


def test_another_scenes_export_is_set_aside(folder):
    export(folder)
    first = (folder / "level.json").read_bytes()
    select(turn_to_a_copy().objects["Tower"])

    assert export(folder)["scene"] == "Scene.001"
    assert backups(folder) == {"level.json.1.bak": first}


def test_a_plan_sets_aside_a_file_that_is_not_its_own(folder):
    plan = folder / "plan.svg"
    for text in ("mine", "<svg>drawn on</svg>"):
        plan.write_text(text)
        for x in (1, 2):
            bpy.data.objects["Crate"].location.x = x
            bpy.ops.encounter.save_plan(filepath=str(plan))

    assert backups(folder) == {"plan.svg.1.bak": b"mine", "plan.svg.2.bak": b"<svg>drawn on</svg>"}


@pytest.mark.parametrize("way", ["new", "copied", "renamed", "swapped"])
def test_two_scenes_of_one_file_are_two_levels(folder, scene, way):
    save_as(folder.parent / "level.blend")
    assert send(folder) == "level"
    first, other = levels(folder), turn_to_a_copy()
    if way in ("new", "swapped"):
        other.property_unset("encounter")
    if way in ("renamed", "swapped"):
        scene.name = "Yard"
    other.name = "Scene" if way == "swapped" else "Cellar"

    assert [send(folder), send(folder)] == [f"level_{other.name}"] * 2
    assert first.items() < levels(folder).items() and not backups(folder)
    assert b'name="Tower"' in levels(folder)[f"level_{other.name}_from_blender/level.tscn"]


def test_save_as_gives_a_second_level_and_the_first_file_keeps_its_own(folder, capfd):
    save_as(folder.parent / "level.blend")
    send(folder)
    first = levels(folder)
    cube("Tower", (-3, 3, 0.5))
    save_as(folder.parent / "cellar.blend")

    assert send(folder) == "cellar" and first.items() < levels(folder).items()
    assert "'level' was written by the scene 'Scene' of level.blend" in capfd.readouterr().out
    bpy.ops.wm.open_mainfile(filepath=str(folder.parent / "level.blend"))  # saved before its send
    assert send(folder) == "level"


def test_two_unsaved_files_are_two_levels(folder):
    assert send(folder) == "encounter"
    bpy.ops.wm.read_homefile(use_empty=True)
    arena(seconds=0.1)
    assert send(folder) == "encounter_2"


def test_a_level_stays_its_scenes_when_that_is_saved_renamed_or_moved(folder, scene):
    send(folder, name="level")
    save_as(folder.parent / "first.blend")
    assert send(folder) == "level"
    scene.name = "Yard"
    assert send(folder) == "level"
    save_as(folder.parent / "first.blend")
    moved = (folder.parent / "first.blend").rename(folder / "moved.blend")
    bpy.ops.wm.open_mainfile(filepath=str(moved))
    assert send(folder) == "level" and not backups(folder)


def test_the_name_of_another_scenes_level_is_refused_until_that_is_deleted(folder):
    send(folder, name="level")
    before = files(folder)
    turn_to_a_copy()

    with pytest.raises(RuntimeError, match=f"give another name, or delete {LEVEL} to replace it"):
        send(folder, name="level")

    assert files(folder) == before
    (folder / LEVEL).unlink()
    send(folder, name="level")
    assert b'name="Tower"' in files(folder)[LEVEL]


@pytest.fixture
def last_release(tmp_path):
    shutil.unpack_archive(ROOT / "tests" / "fixtures" / "sent_format_2.zip", tmp_path)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    select(cube("Tower", (-3, 5, 0.5)))
    return tmp_path


def test_the_last_releases_project_takes_a_send_and_keeps_the_users_edits(last_release):
    game, script = last_release / "game", "addons/encounter_kit/world/blocker.gd"
    edited = ["level.tscn", script, "level_from_blender/scenery.glb.import", "project.godot"]
    for name in (*edited, LEVEL):
        (game / name).write_bytes((game / name).read_bytes() + b"\n; mine\n")
    before = files(game)

    bpy.ops.encounter.send_to_godot()

    after = files(game)
    new_action = rb"encounter_(use|throw)=\{[^}]*\}\n"
    after["project.godot"], added = re.subn(new_action, b"", after["project.godot"])
    assert added == 2
    assert [after[name] for name in edited] == [before[name] for name in edited]
    assert backups(game) == {f"{LEVEL}.1.bak": before[LEVEL]}
    assert b'name="Tower"' in after[LEVEL] and levels(game).keys() - before.keys() == {
        f"{LEVEL}.1.bak",
        "level_from_blender/floor.tres",
        "level_from_blender/route.tres",
    }
    shipped = files(ROOT / "runtime" / "godot")
    assert [name for name, data in shipped.items() if after[name] != data] == [script]


def test_the_last_releases_export_takes_another_and_keeps_the_users_edits(last_release):
    folder = last_release / "export"
    (folder / "level.csv").write_bytes((folder / "level.csv").read_bytes() + b"mine,1\r\n")
    before = files(folder)

    for x in (1, 2):
        bpy.data.objects["Tower"].location.x = x
        export_all(folder)

    assert backups(folder) == {f"{name}.1.bak": data for name, data in before.items()}
    after = files(folder)
    assert "Tower" in {obj["name"] for obj in json.loads(after["level.json"])["objects"]}
    assert b'"Tower"' in after["level.glb"] and b"Ball.area_ice" in after["level.csv"]
