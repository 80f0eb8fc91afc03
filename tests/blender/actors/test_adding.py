import bpy
import numpy as np
import pytest
from support.scenes import cube, empty, poly_curve, position_at, select
from support.simulation_scenes import arena, cast_as, events

from encounter_kit.blender_addon.actors.gizmos import ENCOUNTER_GGT_chaser
from encounter_kit.blender_addon.viewport.overlays import drawings


@pytest.mark.parametrize(("role", "kind"), [("chaser", "caught"), ("turret", "hit")])
def test_one_click_in_an_empty_scene_makes_an_encounter(role, kind):
    getattr(bpy.ops.encounter, f"add_{role}")()
    bpy.ops.encounter.simulate()

    assert events(kind)[0][1] == bpy.context.object.name == role.title()


def test_a_patrol_without_a_curve_gets_a_loop_that_starts_where_it_stands():
    guard = cube("Guard", (3, 2, 0.5))
    select(guard)

    bpy.ops.encounter.add_patrol()
    bpy.ops.encounter.simulate()

    places = [position_at(guard, frame) for frame in (1, 25)]
    np.testing.assert_allclose(places, [[3, 2, 0.5], [3, 0.5, 0.5]], atol=1e-5)


def test_guards_selected_with_a_curve_are_spread_along_it():
    path = poly_curve("Path", [(0, 0, 0), (4, 0, 0), (4, 4, 0), (0, 4, 0)], closed=True)
    guards = empty("A"), empty("B")
    select(*guards, path)

    bpy.ops.encounter.add_patrol()
    bpy.ops.encounter.simulate()

    places = [position_at(guard, 1) for guard in guards]
    np.testing.assert_allclose(places, [[0, 0, 0], [4, 4, 0]], atol=1e-5)


def test_a_mesh_is_no_path_and_the_player_is_no_actor():
    select(arena())

    with pytest.raises(RuntimeError, match="'Floor' is not a curve"):
        bpy.ops.encounter.add_patrol(path="Floor")
    with pytest.raises(RuntimeError, match="'Player' is the player"):
        bpy.ops.encounter.add_turret()


def test_a_turret_gets_an_eye_to_suit_its_mesh_and_keeps_a_sector_that_it_has():
    turret = cast_as(cube("Turret", size=(1, 1, 2)), "turret")
    assert turret.encounter.sector.eye_height == pytest.approx(0.8)

    turret.encounter.sector.eye_height = 0.3
    cast_as(turret, "turret")
    assert turret.encounter.sector.eye_height == pytest.approx(0.3)


def test_a_chasers_ring_and_its_handle_lie_at_its_feet():
    chaser = cast_as(cube("Chaser", (1, 0, 0.5)), "chaser", detect_radius=2.5)

    ring = drawings(bpy.context)[0].lines[0].segments.reshape(-1, 3)
    handle = ENCOUNTER_GGT_chaser.handles(bpy.context, chaser)[0]

    np.testing.assert_allclose(np.linalg.norm(ring - (1, 0, 0), axis=1), 2.5)
    np.testing.assert_allclose(handle.position, [3.5, 0, 0])


def test_playtest_from_a_script_points_to_simulate():
    arena()

    with pytest.raises(RuntimeError, match="use Simulate"):
        bpy.ops.encounter.playtest()
