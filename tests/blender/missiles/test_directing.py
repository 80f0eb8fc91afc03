import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from support.levels_scenes import the_room
from support.missiles import distances_to
from support.missiles_look import slide_keys
from support.missiles_scenes import (
    add_spiral,
    apply_preset,
    bake,
    control_points,
    keyed_path,
    outputs,
    tower_shot,
)
from support.scenes import (
    animate,
    cube,
    data_counts,
    delete,
    empty,
    fcurves,
    key_dump,
    matrix_at,
    position_at,
    select,
)

from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.missiles.flight.bake import FLIGHT


def detach(missile):
    select(missile)
    assert bpy.ops.encounter.detach_missile() == {"FINISHED"}
    solo = bpy.context.object
    (flier,) = solo.encounter.spiral.output.objects
    return solo, flier


def places(obj, frames):
    return np.array([position_at(obj, frame) for frame in frames])


def told(missile):
    return missile["hit"], round(missile["launch_frame"], 3), round(missile["hit_frame"], 3)


@pytest.mark.parametrize(
    ("preset", "changes", "within"),
    [
        ("Swarm", {}, 0.02),
        ("Swarm", {"misses": 1}, 0.6),
        ("Swarm", {"pattern": "SPHERE"}, 0.02),
        ("Mortar", {"misses": 1}, 0.02),
    ],
)
@pytest.mark.once
def test_a_detached_missile_flies_as_before_and_so_do_the_others(preset, changes, within):
    cube("Wall", (0, 36, 0), (40, 1, 90))
    obj, spiral = add_spiral(target=cube("Tank", (0, 30, 0), (2, 2, 2)))
    apply_preset(preset)
    for name, value in {"count": 4, **changes}.items():
        setattr(spiral, name, value)
    missiles = bake(obj)
    chosen = missiles.pop(2)
    frames = np.linspace(chosen["launch_frame"], chosen["hit_frame"], 25)
    before, facts, others = places(chosen, frames), told(chosen), list(map(key_dump, missiles))
    solo, flier = detach(chosen)
    assert np.abs(places(flier, frames) - before).max() < within and told(flier) == facts
    assert position_at(flier, frames[-1]) == pytest.approx(before[-1], abs=1e-3)
    assert not any(is_out_of_date(bpy.context, each, FLIGHT) for each in (obj, solo))
    assert bake(obj) == missiles and list(map(key_dump, missiles)) == others
    assert [missile["missile"] for missile in missiles] == [0, 1, 3]


def test_its_curve_is_edited_alone_its_children_go_along_and_deleting_it_brings_it_back():
    obj, _ = add_spiral(count=3)
    light = empty("Light")
    light.parent = bake(obj)[1]
    solo, flier = detach(outputs(obj, "Impacts")[1])
    assert light.parent == flier
    points = solo.data.splines[0].bezier_points
    for name in ("co", "handle_left", "handle_right"):
        getattr(points[len(points) // 2], name).z += 5
    assert keyed_path(bake(solo)[0])[:, 2].max() > 3.5 and not is_out_of_date(
        bpy.context, obj, FLIGHT
    )
    delete(solo)
    assert is_out_of_date(bpy.context, obj, FLIGHT) and len(bake(obj)) == 3


def at_a_tank(**settings):
    tank = cube("Tank", (0, 30, 0), (2, 2, 2))
    obj, _ = add_spiral(target=tank, count=2, impact="BLAST", use_trails=False, **settings)
    return tank, *detach(bake(obj)[1])


def end_of(missile):
    return keyed_path(missile)[-1]


@pytest.mark.parametrize("hit_surface", [False, True])
@pytest.mark.once
def test_a_detached_missile_follows_its_ends_and_keeps_its_edits(hit_surface):
    tank, solo, flier = at_a_tank(hit_surface=hit_surface)
    points, end = solo.data.splines[0].bezier_points, end_of(flier)
    for name in ("co", "handle_left", "handle_right"):
        getattr(points[len(points) // 2], name).z += 5
    points[1].tilt, edited = 0.5, control_points(solo)
    gun = solo.encounter.spiral.launcher
    tank.location, gun.location = (25, -10, 0), (0, 3, 0)
    bpy.context.view_layer.update()

    assert control_points(solo)[-1] == pytest.approx(end + np.array([25, -40, 0]), abs=1e-4)
    path = keyed_path(flier := bake(solo)[0])
    np.testing.assert_allclose(path[[0, -1]], [(0, 3, 0), end + np.array([25, -40, 0])], atol=1e-4)
    assert path[:, 2].max() == pytest.approx(edited[:, 2].max(), abs=0.1)
    assert flier["hit"] == "Tank" and not is_out_of_date(bpy.context, solo, FLIGHT)
    tank.location, gun.location = (0, 30, 0), (0, 0, 0)
    bpy.context.view_layer.update()
    np.testing.assert_allclose(control_points(solo), edited, atol=1e-4)
    assert solo.data.splines[0].bezier_points[1].tilt == 0.5


def test_a_detached_missile_that_is_moved_along_with_its_ends_moves_once():
    tank, solo, flier = at_a_tank()
    before = keyed_path(flier)
    for obj in (tank, solo, solo.encounter.spiral.launcher):
        obj.location.x += 7
    np.testing.assert_allclose(end_of(bake(solo)[0]), before[-1] + (7, 0, 0), atol=1e-4)


def test_a_detached_missile_meets_a_moving_target_on_another_hit_frame():
    tank, solo, _ = at_a_tank()
    animate(tank, "location", {1: (0, 30, 0), 101: (100, 30, 0)})
    solo.encounter.spiral.hit_frame = 81
    assert end_of(bake(solo)[0]) == pytest.approx((80, 30, 0), abs=1e-3)


def trim(obj, count):
    select(obj)
    for index, point in enumerate(reversed(obj.data.splines[0].bezier_points)):
        point.select_control_point = point.select_left_handle = index < count
        point.select_right_handle = index < count
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.curve.delete(type="VERT")
    bpy.ops.object.mode_set(mode="OBJECT")


@pytest.mark.parametrize("detached", [True, False])
@pytest.mark.once
def test_a_trimmed_curve_misses_and_says_so_or_hits_the_wall_at_its_end(detached, capfd):
    _, solo, _ = at_a_tank(hit_surface=True)
    obj = solo if detached else solo.encounter.spiral.detached_from
    trim(obj, len(control_points(obj)) // 2)

    (missile,) = bake(obj)
    assert missile["hit"] == "" and f"{obj.name} Blasts" not in bpy.data.objects
    assert "hits nothing" in capfd.readouterr().out
    cube("Wall", end_of(missile) + np.array([0, 0.52, 0]), (9, 1, 9))
    assert bake(obj)[0]["hit"] == "Wall" and f"{obj.name} Blasts" in bpy.data.objects


@pytest.mark.parametrize(
    ("end", "hit"), [((0, 30, 1), "Tank"), ((0.5, 29.6, 0), "Tank"), ((0, 30, 2), "")]
)
@pytest.mark.once
def test_a_curve_that_is_led_onto_or_into_its_target_hits_it(end, hit):
    _, solo, _ = at_a_tank()
    solo.data.splines[0].bezier_points[-1].co = end
    assert bake(solo)[0]["hit"] == hit


@pytest.mark.once
def test_a_missile_that_is_detached_by_a_tower_flies_as_before_and_still_avoids_it():
    obj, spiral = tower_shot()
    spiral.count, spiral.use_trails = 3, False
    before = keyed_path(missile := bake(obj)[1])
    solo, flier = detach(missile)
    assert distances_to(before, keyed_path(flier)).max() < 0.2 * spiral.clearance
    for x in (-9, 9):
        spiral.target.location.x = x
        assert (np.abs(keyed_path(bake(solo)[0]) - (0, 0, 10)) - (4, 4, 10)).max(axis=1).min() > 0


def test_a_lone_missile_is_not_detached():
    (missile,) = bake(add_spiral()[0])
    before = data_counts()
    with pytest.raises(RuntimeError, match="only this missile"):
        detach(missile)
    assert data_counts() == before


def chase(missile):
    select(missile)
    assert bpy.ops.encounter.add_chase_camera() == {"FINISHED"}
    return bpy.context.object


@pytest.mark.parametrize(
    ("target", "preset"),
    [
        ((0, 30, 0), "Swarm"),
        ((0, 30, 0), "Corkscrew"),
        ((0, 30, 0), "Mortar"),
        ((0, 0, 30), "Corkscrew"),
    ],
)
@pytest.mark.once
def test_a_chase_camera_glides_and_keeps_its_missile_in_view_throughout(scene, target, preset):
    obj, spiral = add_spiral(target=target, hit_frame=83, launch_frame=35)
    apply_preset(preset)
    spiral.count = 2
    camera = chase(missile := bake(obj)[1])
    matrices = []
    for frame in range(1, 135):
        x, y, depth = world_to_camera_view(scene, camera, Vector(position_at(missile, frame)))
        assert 0.1 < x < 0.9 and 0.1 < y < 0.9 and 1.5 < depth < 20
        matrices.append(matrix_at(camera, frame))
    steps = np.diff(matrices, axis=0)
    assert np.abs(np.diff(steps[:, :3, 3], axis=0)).max() < 0.15
    assert np.degrees(np.abs(steps[:, :3, :3]).max()) < 9
    assert not steps[[0, -1]].any() and scene.camera == camera


@pytest.mark.parametrize("scale", [1, 0.01])
@pytest.mark.once
def test_a_chase_camera_goes_round_the_tower_that_its_missile_goes_round(scene, scale):
    scene.unit_settings.scale_length = scale
    obj, spiral = tower_shot()
    spiral.count, spiral.use_trails = 8, False
    for missile in bake(obj):
        x, y, z = keyed_path(chase(missile)).T
        assert np.maximum(np.maximum(abs(x), abs(y)) - 4, z - 20).min() > 0.3 and z.min() > 0.3


def test_a_chase_camera_follows_a_new_bake_until_its_keys_are_edited():
    obj, spiral = add_spiral()
    camera = chase(bake(obj)[0])
    spiral.target.location.y = 60
    bake(obj)
    assert position_at(camera, 99)[1] > 50
    fcurves(camera)[2].keyframe_points[5].co.y += 1
    edited, spiral.target.location.y = key_dump(camera), 30
    bake(obj)
    assert key_dump(camera) == edited


@pytest.mark.parametrize("heard_by", ["an update", "a frame"])
def test_a_chase_camera_stays_with_a_retimed_missile(heard_by):
    (missile,) = bake(add_spiral()[0])
    camera, frames = chase(missile), np.arange(1, 70, 6)
    before = places(camera, frames)
    slide_keys(missile, 20)
    if heard_by == "an update":
        bpy.context.view_layer.update()
        assert fcurves(camera)[0].range()[1] > 90
    np.testing.assert_allclose(places(camera, frames[::-1] + 20), before[::-1], atol=1e-3)


def test_a_chase_camera_that_is_retimed_along_with_its_missile_is_left_alone():
    (missile,) = bake(add_spiral()[0])
    camera = chase(missile)
    slide_keys(missile, 20), slide_keys(camera, 30)
    keys = key_dump(camera)
    bpy.context.view_layer.update()
    assert key_dump(camera) == keys


def test_a_fresh_flight_at_a_guard_whose_simulation_is_out_of_date_can_be_directed(scene):
    walker = the_room(60)
    bpy.ops.encounter.simulate()
    walker.encounter.patrol.speed = 0.5
    spiral, _ = add_spiral((0, 20, 5), walker, count=2)
    bpy.ops.encounter.bake_flight()
    assert is_out_of_date(bpy.context, spiral, FLIGHT)

    _, flier = detach(spiral.encounter.spiral.output.objects[0])

    end = spiral.encounter.spiral.hit_frame
    assert position_at(flier, end) == pytest.approx(position_at(walker, end), abs=0.01)


@pytest.mark.parametrize("old_length", [100, 50])
def test_a_chase_camera_is_the_same_from_a_missiles_keys_as_from_playing_it(scene, old_length):
    scene.render.frame_map_old, scene.frame_start = old_length, 3
    bpy.ops.encounter.add_spiral()
    spiral = bpy.context.object
    bpy.ops.encounter.bake_flight()
    (missile,), tracks = spiral.encounter.spiral.output.objects, []
    for parent in (None, empty("At the Origin")):
        missile.parent = parent
        select(missile)
        bpy.ops.encounter.add_chase_camera()
        tracks.append(places(bpy.context.object, range(1, 60, 7)))
    np.testing.assert_allclose(*tracks, atol=1e-3)
