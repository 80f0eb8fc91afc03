"""Actors under parents and constraints."""

import bpy
import numpy as np
import pytest
from support.scenes import (
    cube,
    empty,
    matrix_at,
    poly_curve,
    position_at,
)
from support.simulation_scenes import arena, cast_as, events

simulate = bpy.ops.encounter.simulate


def line():
    return poly_curve("Path", [(0, 0, 0), (6, 0, 0)])


def test_a_patrol_walks_upright_on_its_feet_under_a_turned_and_scaled_parent():
    arena((0, -14, 0))
    guard, parent = cube("Guard", size=(1, 1, 2)), empty("Parent", (1, 2, 3))
    parent.rotation_euler.z, parent.scale, guard.parent = 0.7, (0.5, 0.5, 0.5), parent
    cast_as(guard, "patrol", path=line(), speed=2)

    simulate()

    matrix = matrix_at(guard, 25)
    np.testing.assert_allclose(matrix[:3, 3], [2, 0, 0.5], atol=1e-5)
    np.testing.assert_allclose(matrix[:3, :3] @ (0, -2, 0), [1, 0, 0], atol=1e-5)
    np.testing.assert_allclose(matrix[:3, 2], [0, 0, 1], atol=1e-5)


def test_a_turret_and_a_torch_ride_on_the_patrol_that_they_are_parented_to():
    arena((13, 0, 0), seconds=3)
    tank = cast_as(empty("Tank"), "patrol", path=line(), speed=2)
    gun, torch = cast_as(empty("Gun", (0, -1, 1)), "turret"), empty("Torch")
    gun.parent = torch.parent = tank
    gun.encounter.sector.eye_height = 0.5
    torch.encounter.sector.enabled, torch.encounter.sector.eye_height = True, 1.5

    simulate()

    np.testing.assert_allclose(position_at(gun, 49), [5, 0, 1], atol=1e-4)
    spotted = {name: frame for _, name, frame in events("spotted")}
    assert spotted == pytest.approx({"Gun": 25, "Torch": 37}, abs=0.41)
    assert torch.animation_data is None


def test_a_hidden_mirrored_actor_on_a_constraint_is_simulated_and_given_back():
    arena((0, -1.5, 0))
    chaser = cast_as(cube("Chaser", (9, 9, 9), size=(-1, 1, 1)), "chaser")
    chaser.constraints.new("COPY_LOCATION").target = empty("Post", (0, 0, 0.5))
    chaser.hide_set(True)

    simulate()

    expected = np.array([[-1, 0, 0, 0], [0, 1, 0, -1.4], [0, 0, 1, 0.5], [0, 0, 0, 1]])
    np.testing.assert_allclose(matrix_at(chaser, 49), expected, atol=1e-5)
    bpy.ops.encounter.clear_bake()
    np.testing.assert_allclose(position_at(chaser, 49), [0, 0, 0.5])


@pytest.mark.parametrize("kind", ["CHILD_OF", "COPY_TRANSFORMS"])
def test_a_turret_rides_on_the_patrol_that_a_constraint_fixes_it_to(kind):
    arena(player_at=(6, 0, 0))
    guard = cast_as(empty("Guard"), "patrol", path=line())
    turret = cast_as(empty("Turret"), "turret")
    turret.encounter.sector.radius = 4.5
    turret.constraints.new(kind).target = guard

    for _ in range(2):
        simulate()

        np.testing.assert_allclose(position_at(turret, 49), (3, 0, 0), atol=1e-4)
        assert [frame for *_, frame in events("spotted")] == pytest.approx([25], abs=0.5)


def test_turrets_that_are_constrained_to_each_other_still_simulate(scene):
    arena()
    first, second = (cast_as(empty(name), "turret") for name in "AB")
    first.constraints.new("COPY_TRANSFORMS").target = second
    second.constraints.new("COPY_TRANSFORMS").target = first

    simulate()

    assert scene.encounter.tally.shots == 8
