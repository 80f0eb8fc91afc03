import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from encounter_kit.core import Engine
from encounter_kit.core.probes.products import Probe


def probe(a, b):
    return Probe(np.array(a, dtype=float), np.array(b, dtype=float))


def at(degrees):
    angle = math.radians(degrees)
    return probe((2, 0, 0), (3 * math.cos(angle), 3 * math.sin(angle), 0))


def test_120_degrees_is_not_read_as_60():
    wide = at(120)
    assert math.degrees(wide.angle) == pytest.approx(120)
    assert wide.dot == pytest.approx(-3)
    assert wide.area == pytest.approx(3 * math.sqrt(3))
    assert wide.normalised().dot == pytest.approx(-0.5)


@pytest.mark.parametrize(
    ("degrees", "verdict"),
    [
        (30, "b is in front, left"),
        (-30, "b is in front, right"),
        (150, "b is behind, left"),
        (-90, "b is abeam, right"),
        (0, "a and b are parallel: a×b = 0"),
        (180, "a and b are parallel, opposed: a×b = 0"),
    ],
)
def test_the_verdict_and_the_sign_say_where_b_is(degrees, verdict):
    assert at(degrees).verdict == verdict
    assert math.degrees(at(degrees).signed_angle) == pytest.approx(degrees)


def test_b_straight_above_a_is_on_neither_side():
    assert probe((1, 0, 0), (1, 0, 1)).verdict == "b is in front, neither left nor right"


def test_zero_vectors_say_so():
    assert probe((0, 0, 0), (-1, -1, -1)).verdict == "a is zero: no angle"
    assert probe((1, 0, 0), (0, 0, 0)).normalised().verdict == "b is zero: no angle"
    assert probe((0, 0, 0), (0, 0, 0)).verdict == "a and b are zero: no angle"
    assert probe((0, 0, 0), (-1, -1, -1)).angle == 0


def test_a_tiny_angle_is_not_lost():
    assert probe((1, 0, 0), (1, 1e-9, 0)).angle == pytest.approx(1e-9)


def test_projection_mirror_and_legs():
    bounce = probe((3, 0, -4), (0, 0, 2))
    assert bounce.projection.tolist() == [0, 0, -4]
    assert bounce.mirrored.tolist() == [3, 0, 4]
    assert bounce.gap.tolist() == [-3, 0, 6]


@pytest.mark.parametrize(
    ("name", "cross", "degrees"),
    [("GODOT", (0, 1, 0), 90), ("UNITY", (0, -1, 0), -90), ("UNREAL", (0, 0, -10_000), -90)],
)
def test_a_left_handed_engines_cross_product_points_the_other_way(name, cross, degrees):
    there = probe((1, 0, 0), (0, 1, 0)).in_engine(Engine.named(name))
    assert_allclose(there.cross, cross)
    assert math.degrees(there.signed_angle) == pytest.approx(degrees)
