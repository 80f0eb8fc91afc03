"""A guard whose sector has another Target goes after that, and leaves the player alone."""

import bpy
import numpy as np
import pytest
from support.scenes import animate, cube, empty, poly_curve, position_at
from support.simulation_scenes import arena, cast_as, events


def turret_on(target):
    turret = cast_as(empty("Turret"), "turret")
    turret.encounter.sector.target, turret.encounter.sector.alarm_radius = target, 20
    return turret


def ends_of_bullets(turret):
    bullets = turret.encounter.turret.output.objects
    return [(one["hit_frame"], position_at(one, one["hit_frame"])) for one in bullets]


@pytest.mark.parametrize("has_player", [True, False])
def test_a_turret_fires_at_its_target(scene, has_player):
    player = arena(player_at=(-2, -5, 0))
    scene.encounter.player = player if has_player else None
    drone = cube("Drone", size=(1, 1, 1))
    animate(drone, "location", {1: (3, -5, 2), 49: (3, -4, 2)})
    turret = turret_on(drone)
    cast_as(empty("Sleeper", (9, 9, 0)), "chaser")

    bpy.ops.encounter.simulate()

    assert len(events("hit")) == len(events("fired")) == 4 and not events("alerted")
    assert {event.other for event in scene.encounter.events} == {drone}
    for frame, place in ends_of_bullets(turret):
        assert np.abs(np.subtract(place, position_at(drone, frame))).max() <= 0.51
    assert (scene.encounter.tally.hits, scene.encounter.tally.first_sighting) == (0, -1)


def test_a_target_that_patrols_is_shot_at_where_it_walks(scene):
    arena(player_at=(0, 9, 0))
    path = poly_curve("Path", [(-2, -5, 0), (4, -5, 0)])
    turret = turret_on(cast_as(empty("Walker", (-2, -5, 0)), "patrol", path=path))

    bpy.ops.encounter.simulate()

    assert len(events("hit")) == 4
    for frame, place in ends_of_bullets(turret):
        assert np.hypot(place[0] - (-2 + 1.5 * (frame - 1) / 24), place[1] + 5) <= 0.31


def test_a_part_of_the_player_counts_as_the_player(scene):
    head = empty("Head")
    head.parent = arena()
    turret_on(head)

    bpy.ops.encounter.simulate()

    assert scene.encounter.tally.hits == 4
