"""Add Player and Add Guard, and the marks on a patrol."""

import bpy
import numpy as np
import pytest
from support.levels_scenes import slab
from support.scenes import animate, cube, empty, plane, poly_curve, position_at, select
from support.simulation_scenes import cast_as, events

from encounter_kit.blender_addon.actors.patrol_marks import marks_of
from encounter_kit.blender_addon.viewport.drawing import PATH
from encounter_kit.blender_addon.viewport.overlays import drawings


def add(what, cursor):
    bpy.context.scene.cursor.location = cursor
    getattr(bpy.ops.encounter, f"add_{what}")()
    return bpy.context.object


def marks():
    labels = (label for drawing in drawings(bpy.context) for label in drawing.labels)
    return {label.text: label.position[:2].round(1).tolist() for label in labels}


@pytest.mark.parametrize("unit", [1, 0.01])
def test_two_clicks_make_a_guard_who_spots_the_player(scene, unit):
    scene.unit_settings.scale_length = unit
    select(floor := cube("Floor", (0, 0, 0), np.array([30, 30, 1]) / unit))

    player, guard = add("player", np.array([0, -6, 2]) / unit), add("guard", (0, 0, 0))
    bpy.ops.encounter.simulate()

    assert scene.encounter.player == player and not floor.encounter.sector.enabled
    np.testing.assert_allclose(np.array(player.location) * unit, [0, -6, 0.5], atol=1e-5)
    assert player.dimensions.z * unit == pytest.approx(1.8)
    assert scene.encounter.jump_height * unit == pytest.approx(1)
    assert events("spotted")[0][1] == "Guard"
    np.testing.assert_allclose(position_at(guard, 13) * unit, [0, -0.75, 0.5], atol=1e-3)
    # What sticks out furthest is the front.
    assert min(vertex.co.y for vertex in guard.data.vertices) * unit < -0.35


def test_a_second_player_takes_over_and_keeps_the_scenes_abilities_and_paints(scene, capfd):
    first = add("player", (0, 0, 0))
    scene.encounter.jump_height = scene.encounter.max_drop = 0
    second = add("player", (1, 2, 3))

    assert scene.encounter.player == second and second.location[:] == (1, 2, 3)
    assert scene.encounter.jump_height == 0
    assert first.data.materials[:] == second.data.materials[:]
    assert "'Player' is no longer the player" in capfd.readouterr().out


@pytest.mark.parametrize(
    ("size", "corners"), [((12, 12), 4), ((5.5, 5.5), 4), ((12, 1.5), 2), ((2, 2), 0)]
)
def test_a_new_guards_patrol_fits_its_room(scene, capfd, size, corners):
    cube("Room", (0, 0, 1.5), (*size, 3))
    plane(size=(40, 40))
    guard = add("guard", (0, 0, 0))
    bpy.ops.encounter.simulate()

    path = guard.encounter.patrol.path
    assert (len(path.data.splines[0].points) if path else 0) == corners
    walk = np.array([position_at(guard, frame)[:2] for frame in range(1, 250, 5)])
    assert (np.abs(walk) <= np.array(size) / 2 - 0.29).all()
    assert ("no room to patrol" in capfd.readouterr().out) == (not corners)


def test_a_script_still_makes_a_guard_of_a_selected_floor_and_is_warned(capfd):
    select(floor := plane(size=(20, 20)))

    bpy.ops.encounter.add_sector()
    assert floor.encounter.sector.enabled
    assert "'Floor' looks like part of the level" in capfd.readouterr().out
    bpy.ops.encounter.add_chaser()
    assert "looks like" not in capfd.readouterr().out


def test_the_viewport_marks_where_a_patrol_has_no_way_round_a_wall_or_leaves_the_floor():
    slab("Floor", (-8, -5, -0.2), (5, 5, 0))
    wall = slab("Wall", (-1, -5, 0), (-0.8, 5, 2))
    animate(cube("Door", size=(0.1, 2, 4)), "location", {1: (3, 0, 0), 9: (3, 3, 0)})
    path = poly_curve("Path", [(-6, 0, 0), (7.02, 0, 0)])
    cast_as(empty("Guard", (-6, 0, 0)), "patrol", path=path)

    found = marks()
    assert found.pop("Leaves the floor") == pytest.approx([5.1, 0], abs=0.15)
    assert found == {"Through a wall": [-1, 0]}
    wall.location.x += 2
    path.scale.x = 0.6
    assert marks() == {"Through a wall": [1, 0]}


@pytest.mark.parametrize("finds_way", [False, True])
def test_a_patrol_is_drawn_round_the_wall(finds_way):
    plane(size=(20, 20))
    slab("Wall", (-0.1, -9, 0), (0.1, 2, 2))
    path = poly_curve("Path", [(-4, 0, 0), (4, 0, 0)])
    cast_as(empty("Guard", (-4, 0, 0)), "patrol", path=path, use_navigation=finds_way)

    lines = [line for each in drawings(bpy.context) for line in each.lines if line.color == PATH]

    assert marks() == {} and 2.25 < lines[0].segments[..., 1].max() < 2.8


def test_a_patrol_is_checked_again_only_after_an_edit_near_it():
    plane(size=(10, 10)), slab("Yard", (30, -9, -0.2), (50, 9, 0))
    near, far = slab("Wall", (1, -10, 0), (1.2, 10, 2)), slab("Wall", (40, -2, 0), (40.2, 2, 2))
    guard = cast_as(empty("Guard"), "patrol", path=poly_curve("Path", [(0, 0, 0), (4, 0, 0)]))
    first = marks_of(bpy.context, guard)

    far.location.y += 1
    assert marks_of(bpy.context, guard) is first is not None
    near.location.y += 8
    assert marks_of(bpy.context, guard) is None


@pytest.mark.parametrize("unit", [1, 0.01])
def test_a_player_brings_a_floor_only_to_a_level_without_one(scene, unit):
    scene.unit_settings.scale_length = unit
    cube("Cube", size=np.full(3, 2 / unit))

    for _ in range(2):
        bpy.ops.encounter.add_player(use_floor=True)

    (floor,) = (obj for obj in scene.objects if obj.name.startswith("Floor"))
    np.testing.assert_allclose(np.array(floor.dimensions) * unit, [24, 24, 0.2], rtol=1e-5)
    assert scene.objects["Player"].location.z == 0


def test_new_figures_step_aside_for_a_crate_and_for_each_other_but_not_through_a_wall():
    plane(size=(40, 40))
    cube("Crate", (0, 0, 0), (2, 2, 2))
    cube("Room", (10, 10, 1.5), (7, 7, 3))

    beside = [add(what, (0, 0, 0)).location.copy() for what in ("player", "guard", "guard")]
    inside = [add("guard", (10, 10, 0)).location.copy() for _ in range(3)]

    for places in (beside, inside):
        assert all(abs(place.z) < 1e-5 for place in places)
        assert all((places[n] - places[n - 1]).length >= 1 for n in range(3))
    assert all(max(abs(place.x), abs(place.y)) > 1.3 for place in beside)
    assert all(max(abs(place.x - 10), abs(place.y - 10)) < 3.5 for place in inside)
