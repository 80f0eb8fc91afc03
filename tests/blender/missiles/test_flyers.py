"""The user's own object on the spiral, and projectiles that are rigs or cameras."""

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.missiles_look import puffs_at
from support.missiles_scenes import (
    add_spiral,
    bake,
    control_points,
    flapping_rig,
)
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
    position_at,
    select,
)

from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.missiles.flight.bake import FLIGHT


def camera(name="Eye", location=(0, 0, 0)):
    return link(name, bpy.data.cameras.new(name), location)


def wing_at(rig, frame):
    return evaluated_at(rig, frame).pose.bones["Wing"].rotation_euler.x


@pytest.mark.parametrize("clicked", ["Spiral", "Bird Skin"])
def test_a_rig_flies_with_its_bones_playing_and_clear_bake_gives_it_back(clicked):
    bird = flapping_rig()
    animate(bird, "location", {1: (5, 5, 5), 9: (6, 5, 5)})
    obj, spiral = add_spiral(radius=0, launch_frame=11, hit_frame=41, trail_style="SMOKE")
    spiral.flyer = bird.children[0]
    action, keys, counts = bird.animation_data.action, key_dump(bird), data_counts()
    assert bake(obj) == bake(obj) == [] and not is_out_of_date(bpy.context, obj, FLIGHT)
    for frame, y in ((1, 0), (21, 10), (90, 30)):
        assert_allclose(
            matrix_at(bird, frame)[:3], [(-1, 0, 0, 0), (0, -1, 0, y), (0, 0, 1, 0)], atol=1e-4
        )
    assert wing_at(bird, 21) == pytest.approx(0.5)
    assert puffs_at("Spiral Smoke", 21).places[:, 1].max() == pytest.approx(9.5, abs=0.1)

    select(bpy.data.objects[clicked])
    bpy.ops.encounter.clear_bake()
    assert (bird.animation_data.action, key_dump(bird), data_counts()) == (action, keys, counts)
    assert bird.rotation_mode == "XYZ" and "flight_time" not in bird


def test_a_camera_looks_ahead_banks_or_holds_on_an_object_and_leaves_no_smoke():
    eye, statue = camera(), cube("Statue")
    animate(statue, "location", {1: (-9, 10, 0), 49: (-9, 20, 4)})
    obj, spiral = add_spiral(radius=0, flyer=eye, trail_style="SMOKE", impact="BLAST")
    bake(obj)
    assert_allclose(matrix_at(eye, 20)[:3, :3], [(1, 0, 0), (0, 0, -1), (0, 1, 0)], atol=1e-5)
    assert not {"Spiral Smoke", "Spiral Blasts"} & set(bpy.data.objects.keys())
    spiral.roll, eye.encounter.note.via = "BANK", empty("Bend", (10, 15, 0))
    bake(obj)
    assert matrix_at(eye, 25)[0, 1] < -0.5  # its top leans into the turn, to the left
    spiral.look_at = statue
    bake(obj)
    for frame in (1, 20, 49):
        right, _, back, place = matrix_at(eye, frame)[:3].T
        view = position_at(statue, frame) - place
        assert_allclose([*-back, right[2]], [*view / np.linalg.norm(view), 0], atol=1e-4)
    eye.data.lens = 20
    assert not is_out_of_date(bpy.context, obj, FLIGHT)
    statue.delta_location.x = 1
    assert is_out_of_date(bpy.context, obj, FLIGHT)


def test_a_flyer_that_is_the_launcher_and_has_a_moving_parent_flies_the_same_each_time(scene):
    scene.unit_settings.scale_length = 0.5
    jet, carrier = cube("Jet", (0, 2, 0), (-1, 2, 1)), empty("Carrier")
    jet.parent = carrier
    animate(carrier, "location", {1: (0, 0, 0), 49: (12, 0, 0)})
    animate(carrier, "rotation_euler", {1: (0, 0, 0), 49: (0, 0, 1)})
    obj, _ = add_spiral(jet, radius=0, count=2, stagger=12, flyer=jet)
    for _ in range(2):
        (other,) = bake(obj)
        assert_allclose(matrix_at(jet, 25)[:3, 1::2].T, [(0, -2, 0), (0, 16, 0)], atol=1e-4)
        assert_allclose(
            position_at(other, 13), (3 - 2 * np.sin(0.25), 2 * np.cos(0.25), 0), atol=1e-4
        )


def test_the_curve_starts_where_a_flying_launcher_stood_and_its_unkeyed_pose_stays(scene):
    bird = flapping_rig(location=(0, 0, 5))
    obj, spiral = add_spiral(bird, flyer=bird)
    bake(obj)
    place, keys, counts = position_at(bird, 30), key_dump(bird), data_counts()
    bird.pose.bones["Wing"].rotation_euler.x = 2
    bpy.context.view_layer.update()
    spiral.launch_frame = 20
    spiral.target.location.x = 4
    delete(empty("Bystander"))
    bpy.context.view_layer.update()
    assert_allclose(control_points(obj)[[0, -1]], [(0, 0, 5), (4, 30, 0)], atol=1e-5)
    assert bird.pose.bones["Wing"].rotation_euler.x == 2
    assert_allclose(bird.matrix_world.translation, place)
    assert (key_dump(bird), data_counts()) == (keys, counts)


def test_of_spirals_baked_together_only_one_that_follows_the_flyer_needs_another_bake():
    jet = cube("Jet")
    ends = (jet, (0, 30, 0)), ((9, 0, 0), (9, 30, 0)), ((20, 0, 0), jet)
    spirals = [add_spiral(*each)[0] for each in ends]
    spirals[0].encounter.spiral.flyer = jet
    select(*spirals)
    bpy.ops.encounter.bake_flight()
    assert [is_out_of_date(bpy.context, obj, FLIGHT) for obj in spirals] == [False, False, True]


@pytest.mark.parametrize("edit", [delete, lambda jet: setattr(jet, "delta_location", (0, 0, 3))])
def test_a_flyer_that_is_deleted_or_pushed_off_its_path_outdates_the_bake(edit):
    obj, spiral = add_spiral(flyer=cube("Jet"))
    bake(obj)
    edit(spiral.flyer)
    assert is_out_of_date(bpy.context, obj, FLIGHT)


def test_a_rig_that_was_imported_y_up_flies_on_its_feet():
    bird = flapping_rig()
    bird.rotation_euler.x = np.pi / 2
    bake(add_spiral(radius=0, flyer=bird)[0])
    assert_allclose(matrix_at(bird, 20)[:3, 1:3].T, [(0, 0, 1), (0, 1, 0)], atol=1e-5)


def test_another_flyer_frees_the_first_and_a_duplicate_keeps_its_flight():
    first, second = cube("First", (9, 9, 9)), cube("Second")
    obj, spiral = add_spiral(radius=0, flyer=first)
    bake(obj)
    twin, spiral.flyer = duplicate(first), second
    assert is_out_of_date(bpy.context, obj, FLIGHT)
    bake(obj)
    assert [position_at(each, 25)[1] for each in (first, second, twin)] == pytest.approx(
        [9, 15, 15]
    )


def test_a_flyer_that_cannot_fly_gets_a_sentence_and_keeps_its_keys():
    jet = cube("Jet")
    obj, spiral = add_spiral(flyer=jet)
    bake(obj)
    keys, (other, _) = key_dump(jet), add_spiral(flyer=jet)
    with pytest.raises(RuntimeError, match="is the flyer of 'Spiral' too"):
        bake(other)
    delete(other)
    spiral.target.parent = jet
    with pytest.raises(RuntimeError, match="'Target' would fly along with 'Jet'"):
        bake(obj)
    assert key_dump(jet) == keys


def test_copies_of_an_animated_rig_play_its_bones_and_take_up_a_change():
    bird = flapping_rig()
    animate(bird, "delta_location", {1: (5, 5, 5), 9: (6, 5, 5)})
    keys, (obj, _) = key_dump(bird), add_spiral(radius=0, count=2, projectile=bird)
    counts = data_counts()
    assert [wing_at(missile, 21) for missile in bake(obj)] == pytest.approx([0.5, 0.5])
    assert position_at(bake(obj)[0], 25) == pytest.approx((0, 15, 0), abs=1e-4)
    assert key_dump(bird) == keys
    animate(bird, 'pose.bones["Wing"].rotation_euler', {21: (2, 0, 0)})
    assert is_out_of_date(bpy.context, obj, FLIGHT) and wing_at(bake(obj)[1], 21) == 2
    bpy.ops.encounter.clear_bake()
    assert data_counts() == counts


def test_a_camera_as_the_projectile_looks_ahead_and_is_never_scaled_to_0():
    (missile,) = bake(add_spiral(radius=0, projectile=camera(), launch_frame=5)[0])
    for frame in (1, 20, 90):
        assert_allclose(
            matrix_at(missile, frame)[:3, :3], [(1, 0, 0), (0, 0, -1), (0, 1, 0)], atol=1e-5
        )
