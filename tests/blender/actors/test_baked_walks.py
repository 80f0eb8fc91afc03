"""Where patrols and chasers walk, as Simulate bakes them."""

import math

import bpy
import numpy as np
import pytest
from support.scenes import (
    cube,
    delete,
    empty,
    link,
    position_at,
)
from support.simulation_scenes import arena, cast_as, events, straight_path

simulate = bpy.ops.encounter.simulate


@pytest.mark.parametrize(("distance", "end"), [(1.9, 0.1), (2.1, 2.1)])
def test_a_chaser_follows_only_inside_2_m(distance, end):
    arena((0, 0, 0))
    chaser = cast_as(cube("Chaser", (distance, 0, 0.5)), "chaser")

    simulate()

    np.testing.assert_allclose(position_at(chaser, 49), [end, 0, 0.5], atol=1e-5)


def test_without_a_player_a_turret_is_refused_and_a_patrol_walks_its_round():
    player = arena()
    cast_as(empty("Turret"), "turret")
    delete(player)

    with pytest.raises(RuntimeError, match="There is no player"):
        simulate()
    guard = cast_as(empty("Guard"), "patrol", path=straight_path())
    simulate()

    np.testing.assert_allclose(position_at(guard, 49), [3, 0, 0], atol=1e-5)
    assert not events()


def test_an_empty_or_deleted_path_is_refused_by_name_and_changes_nothing():
    arena()
    path = link("Route", bpy.data.curves.new("Route", "CURVE"))
    guard = cast_as(empty("Guard"), "patrol", path=path)

    with pytest.raises(RuntimeError, match="'Route' is empty"):
        simulate()
    delete(path)
    with pytest.raises(RuntimeError, match="path of 'Guard' was deleted"):
        simulate()

    assert guard.animation_data is None


def test_a_speed_of_0_stands_and_an_actor_above_no_floor_keeps_its_height(capfd):
    arena((40, -1.5, 3))
    guard = cast_as(empty("Guard"), "patrol", path=straight_path(), speed=0)
    chaser = cast_as(empty("Chaser", (40, 0, 3)), "chaser")

    simulate()

    np.testing.assert_allclose(position_at(guard, 49), [0, 0, 0])
    np.testing.assert_allclose(position_at(chaser, 49), [40, -1.4, 3], atol=1e-5)
    assert "'Chaser' is above no floor" in capfd.readouterr().out


def test_a_pause_at_each_point_of_a_closed_bezier():
    arena((0, -14, 0), seconds=3)
    bpy.ops.curve.primitive_bezier_circle_add(radius=2)
    circle = bpy.context.object
    guard = cast_as(
        empty("Guard"), "patrol", path=circle, speed=math.pi, pause=1, pause_at="POINTS"
    )

    simulate()

    second_point = circle.data.splines[0].bezier_points[1].co
    for frame in (26, 48):
        np.testing.assert_allclose(position_at(guard, frame), second_point, atol=1e-5)


def test_a_patrol_walks_its_curve_as_a_hook_bends_it():
    arena()
    path, hook = straight_path(), empty("Hook")
    modifier = path.modifiers.new("Hook", "HOOK")
    modifier.object = hook
    modifier.vertex_indices_set([1])
    hook.location = -6, 6, 0
    guard = cast_as(empty("Guard"), "patrol", path=path)
    drawn = path.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh().vertices[-1].co
    expected = 1.5 * drawn.normalized()

    simulate()

    assert expected.y > 0.5
    np.testing.assert_allclose(position_at(guard, 25), expected, atol=1e-4)
