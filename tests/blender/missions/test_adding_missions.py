"""Where Add Goal, Add Door and Add Key put things when they are given no place."""

import bpy
import numpy as np
import pytest
from support.blockouts import opening, place_of, room, units
from support.lockup import add_at
from support.scenes import cube, select

from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.checks.checking import CHECK

ops = bpy.ops.encounter


def three_rooms():
    """In a row along X, 6 m each, with the player and the 3D cursor in the first."""
    for number in range(3):
        room(f"Room {number}", 6 * number, 0, 6, 4)
    doorways = opening(6, 2), opening(12, 2)
    add_at("player", "Player", units((1, 1, 0)))
    return doorways


@pytest.mark.parametrize("unit", [1, 0.01])
def test_four_clicks_make_a_sound_mission_that_can_be_lost(scene, unit):
    scene.unit_settings.scale_length = unit
    three_rooms()

    ops.add_goal()
    ops.add_door()  # with the goal still selected
    ops.add_key()
    ops.check_level()
    ops.add_guard()

    goal, door, key, guard = (scene.objects[name] for name in ("Goal", "Door", "Key", "Guard"))
    assert scene.encounter.route_goal == goal and door.encounter.door.needs == key
    assert 16 < place_of(goal)[0] < 17.5
    np.testing.assert_allclose(place_of(door), (6, 2, 0), atol=1e-4)
    assert 4 < place_of(key)[0] < 5.5 and place_of(guard)[0] > 6
    assert [finding.message for finding in scene.encounter.findings] == []
    assert scene.encounter.lose_on == "CAUGHT" and guard.encounter.chaser.enabled


def test_the_check_keeps_its_answer_and_finding_the_route_does_not_outdate_it(scene):
    three_rooms()
    ops.add_goal(), ops.check_level(), ops.find_route(), ops.map_exposure()

    assert scene.encounter.standing.startswith("The mission can be won unseen")
    assert not is_out_of_date(bpy.context, scene, CHECK)
    scene.encounter.lose_on = "SPOTTED"
    assert is_out_of_date(bpy.context, scene, CHECK)

    scene.objects["Goal"].location.x = 30
    ops.check_level()
    assert scene.encounter.standing == "The mission cannot be won"
    scene.objects["Player"].location.y += 1
    assert is_out_of_date(bpy.context, scene, CHECK)
    ops.clear_bake(kind="CHECK")
    assert not scene.encounter.standing


def test_a_cursor_over_free_floor_is_obeyed(scene, capfd):
    _, far_doorway = three_rooms()

    first, second = add_at("goal", "First", (4, 3, 0)), add_at("goal", "Second", (14, 1, 1))
    door, switch = add_at("door", "Door", (11, 0, 0)), add_at("switch", "Switch", (8, 0.1, 1.2))

    for obj, place in ((first, (4, 3, 0)), (second, (14, 1, 1)), (switch, (8, 0.1, 1.2))):
        np.testing.assert_allclose(place_of(obj), place, atol=1e-4)
    assert scene.encounter.route_goal == second
    assert "'First' is no longer the goal" in capfd.readouterr().out
    np.testing.assert_allclose(place_of(door), place_of(far_doorway), atol=1e-4)


def test_before_there_is_a_player_a_key_still_keeps_out_of_the_default_cube():
    cube("Cube", (0, 0, 0), (2, 2, 2))
    room("Room", -5, -5, 10, 10)

    key = add_at("key", "Key", (0, 0, 0))

    assert 1.3 < np.abs(place_of(key)).max() < 4.7 and place_of(key)[2] == pytest.approx(
        0, abs=1e-4
    )


@pytest.mark.parametrize("corner", [(0, 0), (-4, 0), (-8, -8)])
def test_nothing_is_put_into_a_wall_that_the_cursor_is_in(scene, corner):
    room("Room", *corner, 8, 8)

    ops.add_player(), ops.add_guard(), ops.add_goal(), ops.add_key()

    for name in ("Player", "Guard", "Goal", "Key"):
        np.testing.assert_allclose(place_of(scene.objects[name])[:2] - corner, 4, atol=3.6)
    assert ops.find_route() == {"FINISHED"}


def test_on_open_ground_a_guard_added_at_the_players_place_leaves_an_unseen_route(scene):
    cube("Ground", (0, 0, -0.5), (30, 30, 1))

    ops.add_player(), ops.add_guard(), ops.add_goal(), ops.find_route()

    assert scene.encounter.route["verdict"] == "UNSEEN"


def test_a_goal_with_no_player_or_no_floor_goes_to_the_cursor():
    assert add_at("goal", "Alone", (1, 2, 3)).location[:] == (1, 2, 3)
    select()
    ops.add_player()
    assert add_at("goal", "In the Air", (5, 2, 3)).location[:] == (5, 2, 3)
