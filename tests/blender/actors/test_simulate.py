import math

import bpy
import numpy as np
import pytest
from support.scenes import (
    animate,
    cube,
    data_counts,
    delete,
    duplicate,
    empty,
    evaluated_at,
    key_dump,
    link,
    matrix_at,
    poly_curve,
    position_at,
    select,
)
from support.simulation_scenes import arena, cast_as, events

from encounter_kit.blender_addon.actors.bakes import SIMULATION
from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.core.simulation import bullets

simulate = bpy.ops.encounter.simulate


def line():
    return poly_curve("Path", [(0, 0, 0), (6, 0, 0)])


@pytest.mark.parametrize(("fps", "last"), [(24, 1440), (25, 1501), (60, 3600)])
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


@pytest.mark.parametrize(("distance", "end"), [(1.9, 0.1), (2.1, 2.1)])
def test_a_chaser_follows_only_inside_2_m(distance, end):
    arena((0, 0, 0))
    chaser = cast_as(cube("Chaser", (distance, 0, 0.5)), "chaser")

    simulate()

    np.testing.assert_allclose(position_at(chaser, 49), [end, 0, 0.5], atol=1e-5)


def test_positions_at_equal_times_agree_across_frame_rates(scene):
    player = arena()
    cube("Crate", (3, -2, 0.5))
    guard = cast_as(cast_as(empty("Guard"), "patrol", path=line()), "chaser", detect_radius=4)
    places, times = [], []

    for fps in (24, 25, 60):
        scene.render.fps, scene.frame_end = fps, 1 + 4 * fps
        player.animation_data_clear()
        animate(player, "location", {1: (0, -5, 0), 1 + 4 * fps: (7, -2, 0)})
        simulate()
        places.append([matrix_at(guard, 1 + second * fps) for second in range(5)])
        times.append([(frame - 1) / fps for _, _, frame in events()])

    assert times[0] and places[0][-1][1, 3] < -1
    np.testing.assert_allclose(places[1:], [places[0]] * 2, atol=1e-5)
    np.testing.assert_allclose(times[1:], [times[0]] * 2, atol=1e-5)


def test_simulating_twice_gives_the_same_keys_and_no_more_data(scene):
    animate(arena(), "location", {1: (2, -1.5, 0), 49: (3, -1.5, 0)})
    guard = cast_as(cast_as(empty("Guard"), "patrol", path=line()), "chaser")
    cast_as(empty("Turret", (2, 4, 0)), "turret")
    select(guard)
    scene.frame_set(7)

    def state():
        keys = {obj.name: key_dump(obj) for obj in scene.objects}
        return keys, events(), data_counts(), len(scene.timeline_markers)

    simulate()
    first = state()
    simulate()

    assert state() == first
    assert len(scene.timeline_markers) == len(events()) > 8
    assert (scene.frame_current, bpy.context.selected_objects) == (7, [guard])
    with pytest.raises(RuntimeError), pytest.MonkeyPatch.context() as patch:
        patch.setattr(bullets, "MAX_SHOTS", 1)
        simulate()
    assert state() == first
    assert not any(collection.hide_viewport for collection in bpy.data.collections)


def test_clear_bake_gives_back_a_guards_own_animation_key_for_key(scene):
    arena((3, -1, 0))
    guard = cube("Guard", (0, 0, 0.5))
    animate(guard, "location", {1: (0, 0, 0.5), 49: (4, 0, 0.5)}, "BEZIER")
    animate(guard, "rotation_euler", {1: (0, 0, 0), 49: (0, 0, 1)}, "BEZIER")
    cast_as(cast_as(guard, "chaser"), "turret")
    keys, counts, early = key_dump(guard), data_counts(), matrix_at(guard, 6)

    simulate()
    simulate()
    assert position_at(guard, 49)[1] < -0.5
    np.testing.assert_allclose(matrix_at(guard, 6), early, atol=1e-3)
    bpy.ops.encounter.clear_bake()

    assert (key_dump(guard), data_counts(), guard.rotation_mode) == (keys, counts, "XYZ")
    assert not events() and not len(scene.timeline_markers)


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


def test_a_scene_in_centimetres_plays_the_same(scene):
    scene.unit_settings.scale_length = 0.01
    arena((0, -190, 0))
    bpy.data.objects["Floor"].scale *= 100
    chaser = cast_as(cast_as(empty("Chaser"), "chaser"), "turret")

    simulate()

    np.testing.assert_allclose(position_at(chaser, 13), [0, -100, 0], atol=0.01)
    assert position_at(chaser.encounter.turret.output.objects[0], 1)[1] == pytest.approx(
        -100, abs=1
    )


def test_a_keyed_crouch_hides_the_player_behind_low_cover(scene):
    player = arena()
    cube("Cover", (0, -4.4, 0.55), (4, 0.2, 1.1))
    cast_as(empty("Turret"), "turret")
    animate(player, '["crouch"]', {1: 1.0, 25: 0.0}, "CONSTANT")

    simulate()

    tally = scene.encounter.tally
    assert (tally.first_sighting, tally.time_seen) == pytest.approx((1, 1))


def test_the_bake_goes_out_of_date_with_its_inputs_but_not_with_a_rename(scene):
    player = arena()
    path = line()
    guard = cast_as(empty("Guard"), "patrol", path=path)
    edits = [
        lambda: setattr(player, "location", (1, -5, 0)),
        lambda: setattr(guard.encounter.patrol, "speed", 3),
        lambda: setattr(path.data.splines[0].points[1], "co", (5, 1, 0, 1)),
        lambda: setattr(scene.encounter, "player_radius", 0.4),
        lambda: cube("Wall"),
    ]

    for edit in edits:
        simulate()
        guard.name += "x"
        scene.frame_set(scene.frame_current + 3)
        assert not is_out_of_date(bpy.context, scene, SIMULATION)
        edit()
        assert is_out_of_date(bpy.context, scene, SIMULATION)


def test_a_duplicate_of_a_baked_turret_gets_bullets_of_its_own():
    arena()
    turret = cast_as(empty("Turret"), "turret")
    simulate()
    twin = duplicate(turret)

    simulate()

    mine, its = (set(obj.encounter.turret.output.objects) for obj in (turret, twin))
    assert len(mine) == len(its) == 4 and not mine & its


def test_removing_the_role_gives_the_object_back():
    arena((0, -1.5, 0))
    chaser = cast_as(empty("Chaser"), "chaser")
    simulate()

    bpy.ops.encounter.remove_role(role="CHASER")

    assert chaser.animation_data is None
    assert not position_at(chaser, 30).any()


def test_without_a_player_a_turret_is_refused_and_a_patrol_walks_its_round():
    player = arena()
    cast_as(empty("Turret"), "turret")
    delete(player)

    with pytest.raises(RuntimeError, match="There is no player"):
        simulate()
    guard = cast_as(empty("Guard"), "patrol", path=line())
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
    guard = cast_as(empty("Guard"), "patrol", path=line(), speed=0)
    chaser = cast_as(empty("Chaser", (40, 0, 3)), "chaser")

    simulate()

    np.testing.assert_allclose(position_at(guard, 49), [0, 0, 0])
    np.testing.assert_allclose(position_at(chaser, 49), [40, -1.4, 3], atol=1e-5)
    assert "'Chaser' is above no floor" in capfd.readouterr().out


def test_a_range_of_one_frame_simulates():
    arena(seconds=0)
    cast_as(empty("Turret"), "turret")

    simulate()

    assert events() == [("spotted", "Turret", 1)]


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


def test_sightings_baked_afterwards_agree_with_the_simulation(scene):
    player = arena(seconds=4, fps=60)
    animate(player, "location", {1: (9, -3, 0), 241: (6, -3, 0)})
    cube("Pillar", (5, -1.5, 1.5), (0.7, 0.7, 3))
    guard = cast_as(empty("Guard"), "patrol", path=line(), speed=2)
    bpy.ops.encounter.add_sector()

    simulate()
    changes = [round(frame) for _, _, frame in events()]
    bpy.ops.encounter.bake_sightings()

    seen = [0, *(evaluated_at(guard, frame)["sees_target"] for frame in range(1, 242))]
    assert len(changes) >= 3
    assert changes == (np.flatnonzero(np.diff(seen)) + 1).tolist()
    assert not is_out_of_date(bpy.context, scene, SIMULATION)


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


def test_a_patrol_walks_its_curve_as_a_hook_bends_it():
    arena()
    path, hook = line(), empty("Hook")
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


def test_a_turned_ball_is_no_taller_a_target_than_an_upright_one(scene):
    arena()
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.5, location=(0, -5, 0.5), rotation=(0.8, 0, 0))
    scene.encounter.player = bpy.context.object
    cube("Cover", (0, -4.3, 0.55), (3, 0.1, 1.1))
    cast_as(empty("Turret"), "turret").encounter.sector.eye_height = 1.1

    simulate()

    assert events() == []


def test_making_a_patrols_path_a_nurbs_outdates_the_bake(scene):
    arena(seconds=0.2)
    path = poly_curve("Path", [(0, 0, 0), (3, 0, 0), (3, 3, 0), (6, 3, 0)])
    path.data.splines[0].type = "NURBS"
    path.data.splines[0].type = "POLY"
    cast_as(empty("Guard"), "patrol", path=path)
    simulate()
    assert not is_out_of_date(bpy.context, scene, SIMULATION)

    path.data.splines[0].type = "NURBS"

    assert is_out_of_date(bpy.context, scene, SIMULATION)
