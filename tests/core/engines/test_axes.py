import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from support.engines import about, blender_euler, unreal_axes

from encounter_kit.core import EncounterError, Engine

UNITY, GODOT, UNREAL, UNREAL3 = ALL = [
    Engine.named(name) for name in ("UNITY", "GODOT", "UNREAL", "UNREAL3")
]
engines = st.sampled_from(ALL)
degrees = st.floats(-180, 180) | st.sampled_from([-180, -90, 0, 90, 180, 89.9999, -90.00001])
eulers = st.tuples(degrees, degrees, degrees)


def tolerance(engine):
    return 2e-4 if engine is UNREAL3 else 5e-6


def test_points_land_where_each_importer_puts_them():
    assert [engine.point((1, 2, 3)).tolist() for engine in ALL] == [
        [-1, 3, -2],
        [1, 3, -2],
        [100, -200, 300],
        [100, -200, 300],
    ]
    assert Engine.named("UNREAL3", unreal3_unit=0.02).point((1, 2, 3)).tolist() == [50, -100, 150]


def test_a_models_front_is_z_in_unity_and_godot_but_y_in_unreal():
    assert [engine.direction((0, -1, 0)).argmax() for engine in ALL] == [2, 2, 1, 1]
    assert [engine.is_left_handed for engine in ALL] == [True, False, True, True]


def test_quaternions_land_where_each_importer_puts_them():
    w, x, y, z = np.array([4, 1, 2, 3]) / np.sqrt(30)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    rotation = np.eye(3) + 2 * w * cross + 2 * cross @ cross
    assert_allclose(GODOT.quaternion(rotation), (x, z, -y, w))
    assert_allclose(UNITY.quaternion(rotation), (x, -z, y, w))
    assert_allclose(UNREAL.quaternion(rotation), (-x, y, -z, w))


def test_the_classic_euler_gives_its_known_rotator():
    rotation = blender_euler(24.9, 0, 90)
    assert_allclose(UNREAL.angles(rotation), (0, -90, 24.9), atol=1e-12)
    assert UNREAL3.angles(rotation).tolist() == [0, -16384, 4533]


@given(eulers)
def test_a_rotator_has_the_objects_own_axes(euler):
    rotation = blender_euler(*euler)
    flip = np.diag([1, -1, 1])
    assert_allclose(unreal_axes(*UNREAL.angles(rotation)).T, flip @ rotation @ flip, atol=5e-6)


@given(st.sampled_from([UNITY, GODOT]), eulers)
def test_unity_and_godot_turn_about_y_then_x_then_z(engine, euler):
    rotation = blender_euler(*euler)
    x, y, z = engine.angles(rotation)
    there = about("y", y) @ about("x", x) @ about("z", z)
    assert abs(x) <= 90
    assert_allclose(
        there @ engine.direction((1, 2, 3)), engine.direction(rotation @ (1, 2, 3)), atol=2e-5
    )


@given(engines, eulers, st.tuples(*[st.floats(-1e4, 1e4)] * 3))
def test_everything_makes_the_round_trip(engine, euler, point):
    rotation = blender_euler(*euler)
    assert_allclose(engine.point_to_blender(engine.point(point)), point, atol=1e-9)
    assert_allclose(engine.direction_to_blender(engine.direction(point)), point)
    assert_allclose(engine.quaternion_to_blender(engine.quaternion(rotation)), rotation, atol=1e-12)
    back = engine.angles_to_blender(engine.angles(rotation))
    assert_allclose(back, rotation, atol=tolerance(engine))


@given(st.sampled_from([90, -90]), degrees, degrees)
def test_straight_up_or_down_in_float32_has_no_roll_and_keeps_its_axes(pitch, yaw, roll):
    angles = UNREAL.angles(blender_euler(roll, -pitch, -yaw).astype(np.float32))
    assert angles[0] == pytest.approx(pitch, abs=1e-4)
    assert angles[2] == 0
    assert_allclose(unreal_axes(*angles), unreal_axes(pitch, yaw, roll), atol=1e-6)


@given(engines, eulers, st.tuples(*[st.sampled_from([-3, -1, -0.01, 0.01, 1, 2])] * 3))
def test_rotation_and_scale_rebuild_a_mirrored_object(engine, euler, scale):
    matrix = blender_euler(*euler) * scale
    own_scale = np.abs(engine.basis).T @ engine.scale(matrix)
    rebuilt = engine.angles_to_blender(engine.angles(matrix)) * own_scale
    assert_allclose(rebuilt, matrix, atol=3 * tolerance(engine))


def test_a_yaw_from_170_to_190_does_not_jump():
    yaws = np.arange(170, 191)
    motion = np.array([about("z", -yaw) for yaw in yaws])
    assert_allclose(UNREAL.steady_angles(motion)[:, 1], yaws)
    assert_allclose(UNITY.steady_angles(motion)[:, 1], yaws)
    assert_allclose(UNREAL3.steady_angles(motion)[:, 1], yaws * 65536 / 360, atol=0.5)


@given(engines, st.floats(-170, 170), st.floats(-170, 170))
def test_a_loop_over_the_vertical_keeps_its_heading_and_roll(engine, heading, roll):
    degrees = np.array([(tilt, heading, roll) for tilt in range(0, 721, 10)])
    angles = degrees * engine.units_per_turn / 360
    steady = engine.steady_angles(engine.angles_to_blender(angles))
    assert_allclose(steady, angles, atol=0.51 if engine is UNREAL3 else 1e-6)


@pytest.mark.parametrize(
    "call",
    [
        lambda: Engine.named("QUAKE"),
        lambda: Engine.named("UNREAL3", unreal3_unit=0),
        lambda: UNITY.angles(np.full((3, 3), np.nan)),
        lambda: UNITY.quaternion_to_blender((0, 0, 0, 0)),
    ],
)
def test_bad_input_gets_the_one_error(call):
    with pytest.raises(EncounterError):
        call()


def test_one_rotation_is_no_motion():
    with pytest.raises(EncounterError, match="sequence of rotations"):
        Engine.named("UNITY").steady_angles(np.eye(3))
