import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from support.floors_scenes import baked, ball, overlap, tag
from support.scenes import animate, cube, empty, key_dump, matrix_at, plane, position_at, select

from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.floors.bakes import OVERLAP, ROLL
from encounter_kit.blender_addon.floors.preview import live_trajectory, start_of, struck_trajectory


@pytest.fixture(autouse=True)
def short_range(scene):
    scene.frame_end = 61


@pytest.mark.parametrize("slopes", [False, True])
@pytest.mark.parametrize(("fps", "scale"), [(24, 1), (60, 1), (30, 0.01)])
def test_it_slows_and_spins_alike_at_any_rate_and_scale(scene, fps, scale, slopes):
    scene.render.fps, scene.unit_settings.scale_length = fps, scale
    tag(plane(size=(40 / scale, 40 / scale)), "mud", drag=2)
    obj = ball((0, 0, 0.5 / scale), 0.5 / scale, velocity=(6 / scale, 0, 0), use_slopes=slopes)
    short = 5e-5  # it rests within 1e-4 radii of its end
    assert live_trajectory(bpy.context, obj).distance == pytest.approx(3, abs=short)
    bpy.ops.encounter.bake_roll()
    matrix, rolled = matrix_at(obj, 1 + fps), 3 * (1 - math.exp(-2))
    assert matrix[:3, 3] * scale == pytest.approx([rolled, 0, 0.5], abs=1e-5)
    assert matrix[:3, :3] == pytest.approx(
        np.array(Matrix.Rotation(rolled / 0.5, 3, "Y")), abs=1e-5
    )
    (end,), _ = live_trajectory(bpy.context, obj).at(np.array([60.0]))
    assert end == pytest.approx([3, 0, 0.5], abs=short)


def test_baking_again_starts_from_the_users_animation_and_clearing_returns_it(scene):
    tag(plane(size=(40, 40)), "mud", drag=2)
    obj = ball(radius=0.5, velocity=(0, 4, 0))
    animate(obj, "location", {1: (1, 1, 0.5), 30: (9, 9, 9)})
    keys = key_dump(obj)
    bpy.ops.encounter.bake_roll()
    scene.frame_set(20)
    assert not is_out_of_date(bpy.context, obj, ROLL)
    obj.encounter.footprint.velocity = (-4, 0, 0)
    assert is_out_of_date(bpy.context, obj, ROLL)
    bpy.ops.encounter.bake_roll()
    assert scene.frame_current == 20
    assert position_at(obj, 61) == pytest.approx([-1, 1, 0.5], abs=0.02)
    bpy.ops.encounter.clear_bake(kind="ROLL")
    assert key_dump(obj) == keys


def test_a_mesh_with_its_origin_at_its_foot_and_a_moving_parent_keeps_to_the_floor():
    tag(plane(size=(40, 40)), "mud", drag=2)
    obj = cube("Ball")
    obj.data.transform(Matrix.Translation((0, 0, 0.5)))
    obj.parent = empty("Hand")
    animate(obj.parent, "location", {1: (0, 0, 0), 61: (0, 5, 5)})
    select(obj)
    bpy.ops.encounter.add_footprint()
    obj.encounter.footprint.velocity = (4, 0, 0)
    bpy.ops.encounter.bake_roll()
    centre = matrix_at(obj, 25) @ (0, 0, 0.5, 1)
    assert centre[:3] == pytest.approx([2 * (1 - math.exp(-2)), 0, 0.5], abs=1e-5)


def test_overlap_reads_the_roll_and_goes_out_of_date_with_it():
    tag(plane(size=(40, 40)), "ice", drag=0.1)
    tag(plane("Bog", (8, 0, 0), (10, 10)), "mud", drag=2)
    obj = ball((0, 0, 0.5), 0.5, velocity=(5, 0, 0))
    bpy.ops.encounter.bake_roll()
    assert overlap(obj)["share_ice"] == 1 and baked(obj, 61)["drag"] == 2
    assert not is_out_of_date(bpy.context, obj, ROLL)
    obj.encounter.footprint.velocity.x = 4
    bpy.ops.encounter.bake_roll()
    assert is_out_of_date(bpy.context, obj, OVERLAP)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"use_slopes": False}, "'Ball' has no velocity"),
        ({"velocity": (1, 0, 0), "radius": 0}, "'Ball'.*radius of 1 mm"),
        ({"velocity": (1, 0, 0), "radius": 1e-6}, "'Ball'.*radius of 1 mm"),
        ({"velocity": (1, 0, 0), "location": (50, 0, 1)}, "'Ball'.*no floor"),
    ],
)
def test_a_ball_that_cannot_roll_is_named_and_left_alone(fields, message):
    tag(plane(size=(9, 9)), "ice")
    obj = ball(**fields)
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.encounter.bake_roll()
    assert obj.animation_data is None


def test_an_instanced_ball_with_its_origin_at_its_foot_gets_its_size_and_keeps_to_the_floor():
    tag(plane(size=(20, 20)), "mud", drag=2)
    kit = bpy.data.collections.new("Kit")
    kit.instance_offset = 7, 0, 0
    cube("Model", (7, 0, 0.25), (0.5, 0.5, 0.5), kit)
    prop = empty("Prop")
    prop.instance_type, prop.instance_collection = "COLLECTION", kit
    select(prop)
    bpy.ops.encounter.add_footprint()
    prop.encounter.footprint.velocity = 4, 0, 0

    bpy.ops.encounter.bake_roll()

    assert prop.encounter.footprint.radius == pytest.approx(0.25)
    centre = matrix_at(prop, 25) @ (0, 0, 0.25, 1)
    np.testing.assert_allclose(centre[:3], (2 * (1 - math.exp(-2)), 0, 0.25), atol=1e-4)


def test_a_rigid_body_is_refused_until_it_is_animated():
    tag(plane(size=(20, 20)), "mud", drag=2)
    body = cube("Ball", (0, 0, 0.5))
    select(body)
    bpy.ops.rigidbody.object_add()
    bpy.ops.encounter.add_footprint()
    body.encounter.footprint.velocity = 4, 0, 0

    with pytest.raises(RuntimeError, match="'Ball' is a rigid body"):
        bpy.ops.encounter.bake_roll()
    body.rigid_body.kinematic = True
    bpy.ops.encounter.bake_roll()


TILT = math.radians(20)
UPHILL = np.array([math.cos(TILT), 0, math.sin(TILT)])


def ball_on_a_slope(scale=1, **fields):
    plane(size=(90 / scale, 90 / scale)).rotation_euler.y = -TILT
    return ball((0, 0, 0.5 / scale), 0.5 / scale, **fields)


@pytest.mark.parametrize(("fps", "scale"), [(24, 1), (60, 1), (30, 0.01)])
def test_with_slopes_it_stops_and_returns_alike_at_any_rate_and_scale(scene, fps, scale):
    scene.render.fps, scene.unit_settings.scale_length, scene.frame_end = fps, scale, 1 + 2 * fps
    obj = ball_on_a_slope(scale, velocity=(2 / scale, 0, 0))
    bpy.ops.encounter.bake_roll()

    matrices = np.array([matrix_at(obj, frame) for frame in range(1, scene.frame_end + 1)])
    climbed = (matrices[:, :3, 3] - matrices[0, :3, 3]) @ UPHILL * scale
    assert climbed.max() == pytest.approx(0.8345, rel=1e-3)
    assert climbed[-1] == pytest.approx(2 * 2 - 5 / 7 * 9.81 * math.sin(TILT) * 2**2 / 2, abs=1e-4)
    turned = np.array(Matrix.Rotation(climbed[-1] / 0.5, 3, "Y"))
    assert matrices[-1, :3, :3] == pytest.approx(turned, abs=1e-4)


def test_without_slopes_it_rolls_straight_on_and_turning_them_on_outdates_the_bake():
    obj = ball_on_a_slope(velocity=(2, 0, 0), use_slopes=False)
    bpy.ops.encounter.bake_roll()
    assert position_at(obj, 61)[0] == pytest.approx(5 * math.cos(TILT), abs=1e-3)

    obj.encounter.footprint.use_slopes = True
    assert is_out_of_date(bpy.context, obj, ROLL)
    obj.encounter.footprint.use_slopes = False
    assert not is_out_of_date(bpy.context, obj, ROLL)


def test_a_scripts_ball_rolls_down_a_ramp_to_where_its_preview_says():
    obj = ball_on_a_slope()
    previewed = live_trajectory(bpy.context, obj).at(np.array([2.5]))[0][0]
    bpy.ops.encounter.bake_roll()

    assert position_at(obj, 61) == pytest.approx(previewed, abs=1e-4) and previewed[0] < -7


def test_the_smallest_ball_rolls_down_a_ramp_as_any_other():
    plane(size=(90, 90)).rotation_euler.y = -TILT
    obj = ball((0, 0, 0.001), 0.001)
    bpy.ops.encounter.bake_roll()

    rolled = 5 / 7 * 9.81 * math.sin(TILT) * 2.5**2 / 2
    assert position_at(obj, 61) @ UPHILL == pytest.approx(-rolled, abs=1e-3)


def cue_and_target(**fields):
    plane(size=(60, 60))
    target = ball((3, 0, 0.5), 0.5, "Target", bounce=1)
    return ball((0, 0, 0.5), 0.5, "Cue", velocity=(2, 0, 0), bounce=1, **fields), target


def test_baking_the_cue_ball_keys_the_ball_that_it_hits_and_no_other():
    aside = ball((0, 5, 0.5), 0.5, "Aside")
    cue, target = cue_and_target()
    previewed = struck_trajectory(bpy.context, target).at(np.array([2.5]))[0][0]
    assert struck_trajectory(bpy.context, aside) is None
    bpy.ops.encounter.bake_roll()

    assert position_at(cue, 61) == pytest.approx([2, 0, 0.5], abs=1e-3)
    assert position_at(target, 61) == pytest.approx([6, 0, 0.5], abs=1e-3) == previewed
    assert aside.animation_data is None
    assert not any(is_out_of_date(bpy.context, obj, ROLL) for obj in (cue, target))


def test_a_new_aim_outdates_the_ball_that_was_hit_and_the_next_bake_leaves_it_lying():
    cue, target = cue_and_target()
    bpy.ops.encounter.bake_roll()
    cue.encounter.footprint.velocity = (0, 2, 0)
    assert is_out_of_date(bpy.context, target, ROLL)
    bpy.ops.encounter.bake_roll()

    assert position_at(target, 61) == pytest.approx([3, 0, 0.5])
    assert not is_out_of_date(bpy.context, target, ROLL)


def test_with_hit_balls_off_it_passes_through():
    cue, target = cue_and_target(use_collisions=False)
    bpy.ops.encounter.bake_roll()

    assert position_at(cue, 61)[0] == pytest.approx(5) and target.animation_data is None


def test_a_ball_that_the_user_animates_hits_and_keeps_its_keys():
    cue, target = cue_and_target()
    animate(cue, "location", {1: (0, 0, 0.5), 61: (2.5, 0, 0.5)})
    keys = key_dump(cue)
    select(target)
    bpy.ops.encounter.bake_roll()

    assert position_at(target, 61)[0] == pytest.approx(3 + 2 * 0.5, abs=1e-3)
    assert key_dump(cue) == keys


def test_it_follows_its_own_keys_up_to_its_start_frame(scene):
    plane(size=(60, 60))
    obj = ball(radius=0.5, velocity=(0, 2, 0), start_frame=25)
    animate(obj, "location", {1: (0, 0, 3), 25: (4, 0, 0.5), 61: (9, 9, 9)})
    for _ in range(2):
        bpy.ops.encounter.bake_roll()
        assert position_at(obj, 13) == pytest.approx([2, 0, 1.75], abs=1e-5)
        assert position_at(obj, 49) == pytest.approx([4, 2, 0.5], abs=1e-4)
        assert start_of(bpy.context, obj) == pytest.approx([4, 0, 0.5])

    obj.encounter.footprint.start_frame = 62
    assert is_out_of_date(bpy.context, obj, ROLL)
    with pytest.raises(RuntimeError, match="'Ball' starts after the last frame"):
        bpy.ops.encounter.bake_roll()


@pytest.mark.parametrize(("frames", "scale"), [(7, 1), (48, 1), (7, 0.01)])
def test_a_paddle_hits_it_in_the_preview_as_in_the_bake(scene, frames, scale):
    scene.unit_settings.scale_length = scale
    plane(size=(200 / scale, 200 / scale))
    paddle = cube("Paddle", size=np.array([0.2, 2, 1]) / scale)
    places = np.array([(-2.1, 0, 0.5), (1.9, 0, 0.5)]) / scale
    animate(paddle, "location", {1: places[0], 1 + frames: places[1]})
    obj = ball((0, 0, 0.5 / scale), 0.5 / scale)
    previewed = live_trajectory(bpy.context, obj).at(np.array([2.5]))[0][0]
    bpy.ops.encounter.bake_roll()

    speed = 4 * 24 / frames
    expected = [1.5 * speed * (2.5 - 1.5 / speed), 0, 0.5]
    assert position_at(obj, 61) * scale == pytest.approx(expected, abs=2e-3)
    assert previewed == pytest.approx(expected, abs=2e-3)


def test_a_platform_carries_it_and_its_areas_follow():
    tag(plane("Sea", (0, 0, -3), (60, 60)), "water", drag=5)
    deck = tag(cube("Deck", size=(2, 2, 0.2)), "wood", drag=0.2)
    animate(deck, "location", {1: (0, 0, -0.1), 61: (8, 0, 1.9)}, "BEZIER")
    obj = ball((0.2, 0, 0.5), 0.5)
    bpy.ops.encounter.bake_roll()

    for frame in (20, 61):
        offset = position_at(obj, frame) - position_at(deck, frame)
        assert offset == pytest.approx([0.2, 0, 0.6], abs=1e-3)
        assert overlap(obj, frame)["share_wood"] == pytest.approx(1)
