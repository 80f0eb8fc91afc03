"""What turrets see, and their bullets, as Simulate bakes them."""

import bpy
import numpy as np
import pytest
from support.scenes import (
    animate,
    cube,
    duplicate,
    empty,
    matrix_at,
    position_at,
)
from support.simulation_scenes import arena, cast_as, events

simulate = bpy.ops.encounter.simulate


@pytest.mark.parametrize(("fps", "last"), [(24, 1440), (25, 1501), (60, 3600)])
@pytest.mark.once
def test_a_default_turret_fires_120_shots_in_a_minute(scene, fps, last):
    arena(fps=fps)
    scene.frame_end = last
    turret = cast_as(empty("Turret"), "turret")

    simulate()

    launches = sorted(bullet["launch_frame"] for bullet in turret.encounter.turret.output.objects)
    assert launches == pytest.approx(1 + np.arange(120) * fps / 2)
    assert scene.encounter.tally.hits == len(events("hit")) == 120


def test_nothing_is_fired_at_a_player_behind_a_wall_until_it_slides_away(scene):
    arena()
    wall = cube("Wall", (0, -2, 1.5), (4, 0.2, 3))
    turret = cast_as(empty("Turret"), "turret")

    simulate()
    assert not len(turret.encounter.turret.output.objects)
    assert scene.encounter.tally.first_sighting == -1

    animate(wall, "location", {1: (0, -2, 1.5), 49: (4, -2, 1.5)})
    simulate()
    assert events("fired")[0][2] == pytest.approx(25, abs=0.41)


def test_a_bullet_exists_only_on_its_way_from_the_muzzle_to_the_capsule(scene):
    arena((0, -9, 0), seconds=1.2)
    turret = cast_as(empty("Turret"), "turret", bullet_speed=24)
    turret.encounter.sector.eye_height = 1.5

    simulate()

    bullet = turret.encounter.turret.output.objects["Turret Bullet 002"]
    assert (bullet["launch_frame"], bullet["hit_frame"]) == pytest.approx((13, 20.7))
    np.testing.assert_allclose(position_at(bullet, 16), [0, -4, 1.5], atol=1e-5)
    sizes = [np.linalg.det(matrix_at(bullet, frame)) for frame in (1, 12, 13, 20, 21)]
    assert sizes == pytest.approx([0, 0, 1, 1, 0])


def test_a_keyed_crouch_hides_the_player_behind_low_cover(scene):
    player = arena()
    cube("Cover", (0, -4.4, 0.55), (4, 0.2, 1.1))
    cast_as(empty("Turret"), "turret")
    animate(player, '["crouch"]', {1: 1.0, 25: 0.0}, "CONSTANT")

    simulate()

    tally = scene.encounter.tally
    assert (tally.first_sighting, tally.time_seen) == pytest.approx((1, 1))


def test_a_duplicate_of_a_baked_turret_gets_bullets_of_its_own():
    arena()
    turret = cast_as(empty("Turret"), "turret")
    simulate()
    twin = duplicate(turret)

    simulate()

    mine, its = (set(obj.encounter.turret.output.objects) for obj in (turret, twin))
    assert len(mine) == len(its) == 4 and not mine & its


def test_a_renamed_turret_keeps_its_bullets_and_what_hangs_on_them():
    arena()
    turret = cast_as(empty("Turret"), "turret")
    simulate()
    collection = turret.encounter.turret.output
    first, lamp = collection.objects[0], empty("Lamp")
    lamp.parent, turret.name = first, "Gun"
    namesake = cast_as(empty("Turret", (1, 0, 0)), "turret")

    simulate()

    assert turret.encounter.turret.output == collection and lamp.parent == first
    assert len(collection.objects) == len(namesake.encounter.turret.output.objects) == 4
    assert position_at(first, 1)[0] == pytest.approx(0, abs=1e-6)


def test_a_player_whose_mesh_ducks_behind_low_cover_is_lost(scene):
    arena()
    player = scene.encounter.player = cube("Body")
    animate(player, "scale", {1: (1, 1, 2), 11: (1, 1, 0.5)}, "CONSTANT")
    animate(player, "location", {1: (0, -5, 1), 11: (0, -5, 0.25)}, "CONSTANT")
    cube("Cover", (0, -4, 0.5), (3, 0.1, 1))
    cast_as(empty("Turret"), "turret")

    simulate()

    assert [frame for *_, frame in events("lost")] == pytest.approx([11], abs=0.5)
    assert scene.encounter.tally.shots == 1


def test_a_turned_ball_is_no_taller_a_target_than_an_upright_one(scene):
    arena()
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.5, location=(0, -5, 0.5), rotation=(0.8, 0, 0))
    scene.encounter.player = bpy.context.object
    cube("Cover", (0, -4.3, 0.55), (3, 0.1, 1.1))
    cast_as(empty("Turret"), "turret").encounter.sector.eye_height = 1.1

    simulate()

    assert events() == []
