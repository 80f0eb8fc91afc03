import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from support.engines import unreal_axes

from encounter_kit.core import EncounterError, Rotator, unreal

units = st.integers(-200_000, 200_000)
vectors = st.tuples(*[st.floats(-1e3, 1e3)] * 3)


@pytest.mark.parametrize("container", [tuple, list, np.array])
def test_a_quarter_turn_of_yaw_takes_forward_to_right_exactly(container):
    assert (container([1, 0, 0]) >> Rotator(0, 16384, 0)).tolist() == [0, 1, 0]
    assert (container([0, 1, 0]) << Rotator(0, 16384, 0)).tolist() == [1, 0, 0]


@given(units, units, units)
def test_a_rotators_axes_are_unreals_forward_right_and_up(pitch, yaw, roll):
    expected = unreal_axes(*np.array([pitch, yaw, roll]) * 360 / 65536)
    assert_allclose(np.eye(3) >> Rotator(pitch, yaw, roll), expected, atol=1e-12)
    assert_allclose(Rotator(pitch, yaw, roll).to_vector(), expected[0], atol=1e-12)


@given(vectors, units, units, units)
def test_shifting_left_undoes_shifting_right(vector, pitch, yaw, roll):
    rotator = Rotator(pitch, yaw, roll)
    assert_allclose(vector >> rotator << rotator, vector, atol=1e-9)


@given(st.integers(-16383, 16383), units, units)
def test_a_rotator_comes_back_from_its_vector_without_its_roll(pitch, yaw, roll):
    assert Rotator.from_vector(Rotator(pitch, yaw, roll).to_vector() * 7) == Rotator(pitch, yaw, 0)


def test_vertical_and_zero_vectors_have_no_yaw():
    assert Rotator.from_vector((-0.0, 0, 5)) == Rotator(16384, 0, 0)
    assert Rotator.from_vector((0, 0, -5)) == Rotator(-16384, 0, 0)
    assert Rotator.from_vector((0, 0, 0)) == Rotator(0, 0, 0)


def test_rotators_wrap_around():
    assert tuple(Rotator(65536, 49152, -32769)) == (0, -16384, 32767)
    assert Rotator(0, 30000, 0) + Rotator(0, 40000, 0) == Rotator(0, 4464, 0)
    assert (Rotator(0, -32000, 0) - Rotator(0, 32000, 0)).yaw == 1536
    assert 0.5 * Rotator(3, -3, 8) == Rotator(1, -1, 4)
    assert len({Rotator(0, 0, 0), Rotator(0, 65536, 0)}) == 1


def test_degrees_do_not_lose_what_182_a_degree_does():
    assert Rotator.from_degrees(yaw=3600 + 90).yaw == 16384
    assert Rotator(8192, -16384, 0).to_degrees() == (45, -90, 0)


def test_numpy_integers_make_plain_ones():
    assert repr(Rotator(*np.array([1, 2, 3], dtype=np.int16))) == "Rotator(pitch=1, yaw=2, roll=3)"


@pytest.mark.parametrize("yaw", [24.9, float("nan"), float("inf"), "1", None])
def test_a_rotator_refuses_what_is_no_whole_number(yaw):
    with pytest.raises(EncounterError, match="whole number"):
        Rotator(0, yaw, 0)


def test_the_vector_functions_give_their_textbook_values():
    assert unreal.dot((1, 2, 3), (4, -5, 6)) == 12
    assert unreal.cross((1, 0, 0), (0, 1, 0)).tolist() == [0, 0, 1]
    assert unreal.component_product((1, 2, 3), (4, 5, 6)).tolist() == [4, 10, 18]
    assert unreal.size((3, 4, 12)) == 13
    assert unreal.size_squared((3, 4, 12)) == 169
    assert unreal.size_2d((3, 4, 12)) == 5
    assert unreal.normal((0, 3, 4)).tolist() == [0, 0.6, 0.8]
    assert unreal.is_zero([(0, 0, 0), (0, 1e-30, 0)]).tolist() == [True, False]
    assert_allclose(unreal.clamp_length([(6, 8, 0), (1, 2, 2)], 5), [(3, 4, 0), (1, 2, 2)])
    assert unreal.mirror_by_normal((1, 2, -3), (0, 0, 9)).tolist() == [1, 2, 3]
    assert unreal.project_onto((1, 2, 3), (0, -4, 0)).tolist() == [0, 2, 0]


def test_vectors_may_have_two_or_four_components():
    assert unreal.size((3, 4)) == 5
    assert unreal.normal((1, 1, 1, 1)).tolist() == [0.5] * 4
    assert unreal.mirror_by_normal((1, -1), (0, 1)).tolist() == [1, 1]


def test_zero_vectors_give_no_nan():
    assert not unreal.normal((0, 0, 0)).any()
    assert not unreal.project_onto((1, 2, 3), (0, 0, 0)).any()
    assert not unreal.clamp_length((0, 0, 0), np.inf).any()


def test_random_directions_are_seeded_and_even_over_the_sphere():
    directions = unreal.random_direction(3, 40_000)
    assert_allclose(np.linalg.norm(directions, axis=1), 1)
    # Archimedes: equal slices of a sphere have equal areas.
    assert_allclose(np.histogram(directions[:, 2], 8, (-1, 1))[0], 5000, rtol=0.05)
    assert unreal.random_direction(3).tolist() == directions[0].tolist()


@pytest.mark.parametrize(
    "call",
    [
        lambda: unreal.cross((1, 2), (3, 4)),
        lambda: unreal.dot((1, 2), (1, 2, 3)),
        lambda: unreal.size("abc"),
        lambda: unreal.size((1, np.nan, 0)),
        lambda: unreal.clamp_length((1, 2, 3), -1),
        lambda: (1, 2) >> Rotator(),
        lambda: Rotator.from_vector(np.eye(3)),
    ],
)
def test_bad_vectors_get_the_one_error(call):
    with pytest.raises(EncounterError):
        call()
