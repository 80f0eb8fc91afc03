import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from support.levels_scenes import the_room
from support.missiles_scenes import add_spiral, apply_preset, bake, keyed_path, outputs, tower_shot
from support.scenes import (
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
