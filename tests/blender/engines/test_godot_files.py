"""The files of a send, as git and a user who tidies the project meet them."""

import difflib
import re

import bpy
import numpy as np
import pytest
from support import godot_chases, godot_sights
from support.godot_game import files, new_project
from support.missiles_scenes import add_spiral
from support.scenes import (
    animate,
    another_add_on,
    cube,
    data_counts,
    empty,
    fcurves,
    mesh_object,
    reopen,
    select,
)
from support.simulation_scenes import arena, cast_as

LEVEL = "yard_from_blender/level.tscn"


@pytest.fixture
def project(tmp_path):
    return new_project(tmp_path / "game")


def send(project):
    bpy.ops.encounter.send_to_godot(directory=str(project), name="yard")
    return files(project)


@pytest.mark.once
def test_a_level_of_59000_triangles_has_short_lines_and_its_navigation(project):
    arena(seconds=0.25)
    x, y = np.mgrid[:173, :173].reshape(2, -1)
    corners = np.column_stack([x / 16 + 20, y / 16, np.sin(x / 30) * np.cos(y / 20) / 4])
    firsts = np.flatnonzero((x < 172) & (y < 172))
    mesh_object("Hills", corners.tolist(), (firsts[:, None] + (0, 173, 174, 1)).tolist())
    cast_as(cube("Dog", (0, 0, 0.5)), "chaser")

    written = send(project)

    texts = [data for name, data in written.items() if name.endswith((".tscn", ".tres"))]
    assert max(len(line) for text in texts for line in text.splitlines()) < 250
    assert written[LEVEL].count(b"\n") > 59_000 and "yard_from_blender/floor.tres" in written


def test_copies_share_a_shape_and_moving_one_changes_one_line(project):
    arena(seconds=0.25)
    crates = [cube("Crate", (2.3 * n - 9, n / 7, 0.5), (1, 0.7, 1)) for n in range(8)]
    for number, crate in enumerate(crates):
        crate.rotation_euler.z = number
    before = send(project)[LEVEL].decode()
    crates[0].location.y += 1

    after = send(project)[LEVEL].decode()

    assert after.count('type="ConcavePolygonShape3D"') == 2
    changes = difflib.ndiff(before.splitlines(), after.splitlines())
    assert [line[:11] for line in changes if line[0] == "+"] == ["+ transform"]


def test_a_send_with_no_change_changes_no_byte_and_leaves_nothing_behind(project, scene, tmp_path):
    godot_sights.hard_to_draw()
    cast_as(cube("Dog", (9, 0, 0.5)), "chaser")
    scene.encounter.route_goal, scene.encounter.max_drop = empty("Goal", (-6, -5, 0)), 2
    reopen(tmp_path)
    counts, first = data_counts(), send(project)
    assert data_counts() == counts and "yard_from_blender/route.tres" in first
    reopen(tmp_path)
    bpy.context.scene.frame_set(9)
    bpy.data.objects["Rocks"].hide_set(True)

    second = send(project)

    assert [name for name in first if first[name] != second[name]] == []
    assert bpy.data.objects["Rocks"].hide_get()


def test_the_mode_a_hidden_collection_and_another_add_on_change_no_file(project, scene):
    arena(seconds=0.25)
    scene.collection.children.link(props := bpy.data.collections.new("Props"))
    wall = cube("Wall", (3, 0, 1))
    godot_sights.scattered(cube("Rocks", (0, 4, 1), collection=props), wall)
    plain = send(project)
    bpy.context.view_layer.layer_collection.children["Props"].hide_viewport = True
    select(wall)
    bpy.ops.object.mode_set(mode="EDIT")

    with another_add_on():
        found = send(project)

    assert [name for name in plain if plain[name] != found[name]] == [] and wall.mode == "EDIT"


@pytest.mark.parametrize(
    "moved", [["yard.tscn"], ["yard_from_blender"], ["yard.tscn", "yard_from_blender"]]
)
def test_what_was_moved_to_a_subfolder_is_updated_there(project, moved):
    arena(seconds=0.25)
    uid = re.search(rb'uid="[^"]*"', send(project)[LEVEL])[0]
    level = f"levels/{LEVEL}" if "yard_from_blender" in moved else LEVEL
    scene = project / "yard.tscn"
    scene.write_text(scene.read_text().replace(LEVEL, level))  # as Godot does
    (project / "levels").mkdir()
    for name in moved:
        (project / name).rename(project / "levels" / name.replace("yard.tscn", "court.tscn"))
    before = files(project)
    cube("Crate", (4, 4, 0.5))

    after = send(project)

    assert after.keys() == before.keys() and b'name="Crate"' in after[level] and uid in after[level]
    assert {path.decode() for path in re.findall(rb'res://([^"]*)', after[level])} <= after.keys()


@pytest.mark.parametrize(("riser", "warns"), [(0.4, True), (0.35, False)])
def test_it_says_when_stairs_are_jumps_that_no_chaser_takes(project, scene, capfd, riser, warns):
    godot_chases.chase_level(1, step=0.35, riser=riser, tread=0.8)
    scene.encounter.jump_height = 0.6

    send(project)

    assert ("The way from 'Dog' to 'Player' has jumps" in "".join(capfd.readouterr())) == warns


def test_a_goal_that_cannot_be_reached_costs_only_the_bots_route(project, scene, capfd):
    arena(seconds=0.25)
    cube("Tower", (5, 5, 2), (3, 3, 4))
    scene.encounter.route_goal = empty("Goal", (5, 5, 4))

    written = send(project)

    assert LEVEL in written and "yard_from_blender/route.tres" not in written
    assert "The bot has no route. 'Goal' cannot be reached" in "".join(capfd.readouterr())


def test_it_names_what_stays_behind(project, scene, capfd):
    arena(seconds=0.25)
    paint = bpy.data.materials.new("Neon")
    add_spiral(use_eject=True, trail_material=paint)[0].name = "Shot"
    animate(ferry := cube("Ferry"), "location", {1: (9, 9, 5), 2001: (12, 9, 5), 4001: (9, 9, 5)})
    fcurves(ferry)[0].modifiers.new("CYCLES")

    send(project)

    printed = "".join(capfd.readouterr())
    assert "'Shot' flies in Godot without its launch phase: click Bake Flight" in printed
    assert "'Shot' is sent without its trail material 'Neon'" in printed
    assert "'Ferry' stops after 0.25 s in Godot" in printed
