"""Answers come from the guards' undisturbed rounds, whatever keys a simulation has left."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Euler, Vector
from support.levels_scenes import Witness, blockout, face_centres, face_values, guard, the_room
from support.scenes import animate, cube, duplicate, empty, poly_curve, position_at, select

from encounter_kit.blender_addon.actors.bakes import SIMULATION
from encounter_kit.blender_addon.actors.posts import post_advice
from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.reading.cast import read_cast
from encounter_kit.blender_addon.stealth.bakes import EXPOSURE, ROUTE
from encounter_kit.core.numerics.equality import same
from encounter_kit.core.work import finish

pytestmark = pytest.mark.once

ops = bpy.ops.encounter


def never_seen():
    ops.map_exposure()
    return bpy.context.scene.encounter.exposure_map["area_never_seen"]


def stale():
    scene = bpy.context.scene
    kinds = (SIMULATION, EXPOSURE, ROUTE)
    return {kind.name for kind in kinds if is_out_of_date(bpy.context, scene, kind)}


def test_the_map_of_an_unsimulated_patrol_is_what_its_keys_show_afterwards(scene):
    walker = the_room()
    scene.encounter.time_limit = 15
    ops.map_exposure()
    heat = scene.encounter.exposure_map
    points = face_centres(heat)[::37] * (1, 1, 0) + (0, 0, 1.5)
    ops.simulate()

    witness, seen = Witness([o for o in blockout() if o.name not in ("Guard", "Player")]), []
    for frame in range(1, 361):
        scene.frame_set(frame)
        ahead = walker.matrix_world.to_3x3() @ Vector((0, -1, 0))
        eye = walker.matrix_world.translation + Vector((0, 0, 0.72))
        ways = [Vector(point) - eye for point in points]
        seen.append(
            [
                way.length <= 10
                and way.xy.angle(ahead.xy, 0) <= math.radians(60)
                and not witness.blocked(eye, eye + way)
                for way in ways
            ]
        )

    shares = face_values(heat, "exposure")[::37]
    np.testing.assert_allclose(shares, np.mean(seen, axis=0), atol=2 / 360)


def test_moving_the_loop_after_simulate_changes_the_map():
    walker = the_room()
    ops.simulate()
    assert never_seen() == pytest.approx(52, abs=1)
    walker.encounter.patrol.path.location = (5, 5, 0)
    assert never_seen() == pytest.approx(132, abs=1)


def test_a_chase_in_the_simulation_does_not_show_on_the_map(scene):
    the_room(720)
    ops.add_chaser()
    scene.encounter.player.location = (-2, -5, 0.9)
    ops.simulate()
    assert scene.encounter.tally.first_sighting >= 0
    assert never_seen() == pytest.approx(52, abs=1)


def test_a_round_longer_than_the_range_counts_whole_and_fit_range_holds_it_and_the_route(scene):
    cube("Floor", (0, 0, -0.1), (50, 4, 0.2))
    select(guard((-20, 0, 0)))
    ops.add_patrol(path=poly_curve("Path", [(-20, 0, 0), (20, 0, 0)]).name)
    empty("Start", (-24, 1, 0)), empty("Goal", (24, 1, 0))
    assert never_seen() == 0

    for _ in range(2):
        ops.fit_range()
        assert scene.frame_end == 80 / 1.5 * 24
    scene.encounter.walk_speed = 0.5
    ops.find_route(start="Start", goal="Goal"), ops.fit_range()
    assert scene.frame_end == scene.encounter.route["arrival_frame"] > 48 / 0.5 * 24


@pytest.mark.parametrize("keyed", [False, True])
def test_simulating_or_clearing_outdates_no_answer_and_changing_a_patrol_outdates_all(keyed):
    walker = the_room()
    if keyed:
        animate(walker, "location", {1: (-2, 2, 0.9), 50: (-2, 3, 0.9)})
        walker.constraints.new("LIMIT_LOCATION")
        walker.driver_add("rotation_euler", 2).driver.expression = "0.1"
    ops.map_exposure(), ops.find_route()
    for step in (ops.simulate, ops.bake_sightings, lambda: ops.clear_bake(kind="SIMULATION")):
        step()
        assert stale() == set()
    ops.simulate()
    walker.encounter.patrol.speed = 2
    assert stale() == {"SIMULATION", "EXPOSURE", "ROUTE"}


@pytest.mark.parametrize("simulated", [False, True])
@pytest.mark.parametrize(("copied", "shift"), [(False, 3), (True, 9)])
def test_a_moved_patrol_is_told_to_move_its_path_and_one_click_does(
    simulated, copied, shift, capfd
):
    first = the_room()
    assert post_advice(bpy.context, first) is None
    if simulated:
        ops.simulate()
    moved = duplicate(first) if copied else first
    bpy.context.view_layer.update()
    moved.location.x += shift

    assert f"To patrol {shift}.0 m away, move the path" in post_advice(bpy.context, moved)
    select(moved)
    ops.move_post()
    assert post_advice(bpy.context, moved) is None
    capfd.readouterr()
    ops.simulate()

    assert "move the path" not in capfd.readouterr().out
    # Two seconds at 1.5 m/s along −Y.
    assert position_at(moved, 49) == pytest.approx((-2 + shift, -1, 0.9), abs=1e-3)
    if copied:
        assert position_at(first, 49) == pytest.approx((-2, -1, 0.9), abs=1e-3)


@pytest.mark.parametrize("simulated", [False, True])
def test_simulate_warns_as_it_takes_a_moved_patrol_back(simulated, capfd):
    walker = the_room()
    if simulated:
        ops.simulate()
    bpy.context.view_layer.update()
    walker.location.x += 3
    ops.simulate()
    assert "To patrol 3.0 m away, move the path" in capfd.readouterr().out


def test_a_simulated_sentry_that_is_dragged_watches_from_there_and_stays(scene):
    sentry = the_room()
    sentry.encounter.patrol.path, sentry.encounter.patrol.sweep_angle = None, 1.0
    sentry.location.x, sentry.rotation_euler.z = 1, 0.5
    expected = never_seen()
    sentry.location.x, sentry.rotation_euler.z = -2, 0
    ops.simulate()
    assert never_seen() != expected
    scene.frame_set(20)

    select(sentry)
    sentry.location.x += 3
    sentry.rotation_quaternion.rotate(Euler((0, 0, 0.5)))

    assert stale() == {"SIMULATION", "EXPOSURE"}
    assert never_seen() == expected
    ops.simulate()
    assert position_at(sentry, 77) == pytest.approx((1, 2, 0.9), abs=1e-5)
    assert stale() <= {"EXPOSURE"} and never_seen() == expected


@pytest.mark.parametrize("role", ["sector", "patrol", "chaser", "turret"])
def test_every_setting_of_a_role_reaches_the_scenario(role):
    walker = the_room(10)
    ops.add_chaser(), ops.add_turret()
    stored = getattr(walker.encounter, role)

    def actors():
        return finish(read_cast(bpy.context)).scenario.actors

    for prop in stored.bl_rna.properties:
        name = prop.identifier
        if prop.type not in ("FLOAT", "BOOLEAN", "ENUM") or name == "enabled":
            continue
        before, value = actors(), getattr(stored, name)
        if prop.type == "ENUM":
            setattr(
                stored, name, [i.identifier for i in prop.enum_items if i.identifier != value][-1]
            )
        else:
            setattr(stored, name, not value if prop.type == "BOOLEAN" else value / 2 + 0.1)
        assert not same(actors(), before), name
        setattr(stored, name, value)


def test_update_all_leaves_nothing_out_of_date_after_a_sentry_is_dragged():
    sentry = the_room(30)
    sentry.encounter.patrol.path = None
    ops.map_exposure(), ops.simulate()
    sentry.location.x += 3

    ops.update_all()

    assert stale() == set()
    assert position_at(sentry, 9) == pytest.approx((1, 2, 0.9), abs=1e-5)


@pytest.mark.parametrize("way", ["exclude", "disable"])
def test_taking_a_moving_door_out_of_the_level_outdates_the_map(scene, way):
    the_room(30)
    scene.collection.children.link(doors := bpy.data.collections.new("Doors"))
    animate(door := cube("Door", collection=doors), "location", {1: (4, -3, 1), 9: (4, -3, 4)})
    ops.map_exposure()
    layer = bpy.context.view_layer.layer_collection.children["Doors"]
    switch = (door, "hide_viewport") if way == "disable" else (layer, way)

    setattr(*switch, True)
    assert stale() == {"EXPOSURE"}
    setattr(*switch, False)
    assert stale() == set()


@pytest.mark.parametrize("thickness", [0, 0.1])
def test_a_path_with_keyed_points_is_walked_as_it_lies_on_the_first_frame(scene, thickness):
    scene.frame_end = 30
    select(walker := empty("Guard"))
    ops.add_patrol()
    curve = walker.encounter.patrol.path.data
    curve.bevel_depth = thickness
    animate(curve, "splines[0].points[1].co", {1: (4, 0, 0, 1), 30: (0, 4, 0, 1)})
    scene.frame_set(30)

    ops.simulate()

    assert position_at(walker, 25) == pytest.approx((1.5, 0, 0), abs=1e-3)


@pytest.mark.parametrize("hindrance", ["animated", "parented"])
def test_a_path_that_cannot_follow_its_guard_is_named_and_stays(hindrance):
    walker = the_room(30)
    path = walker.encounter.patrol.path
    if hindrance == "animated":
        path.keyframe_insert("location")
    else:
        walker.parent = path
    walker.location.x += 9
    before = path.location[:]

    with pytest.raises(RuntimeError, match=f"is {hindrance}"):
        ops.move_post()

    assert path.location[:] == before


def test_making_a_path_smooth_outdates_the_map():
    path = the_room(10).encounter.patrol.path
    ops.map_exposure()
    path.data.splines[0].type = "NURBS"
    assert stale() == {"EXPOSURE"}


@pytest.mark.parametrize("fault", ["stand still", "cannot see"])
def test_a_turret_that_cannot_fire_stops_a_simulation_but_no_map(scene, fault):
    the_room(24)
    select(gun := empty("Gun", (6, -4, 0)))
    bpy.ops.encounter.add_turret()
    gun.encounter.sector.radius = 0
    select(camera := empty("Camera", (0, 0, 1)))
    camera.parent = gun
    bpy.ops.encounter.add_sector()
    bpy.ops.encounter.map_exposure()
    before = scene.encounter.exposure_map["mean_exposure"]

    if fault == "stand still":
        gun.encounter.turret.bullet_speed = 0
    else:
        gun.encounter.sector.enabled = False
    bpy.ops.encounter.map_exposure()

    assert scene.encounter.exposure_map["mean_exposure"] == before > 0
    with pytest.raises(RuntimeError, match=fault):
        bpy.ops.encounter.simulate()
