import numpy as np
import pytest
from support.missiles import between, outcome, sharpest_turn, speeds_of
from support.shapes import box, geometry

from encounter_kit.core.missiles.paths.aiming import Shape
from encounter_kit.core.missiles.paths.spiral import Spiral
from encounter_kit.core.missiles.paths.volley import Accuracy, Course, Variation, Volley
from encounter_kit.core.numerics.rotations import rotations_of
from encounter_kit.core.world.level import AnimatedLevel

STRAIGHT = Spiral(radius=0)
CRATE = Shape(box((-2, 29, 0), (2, 31, 4)))


def ends_of(result):
    return np.array([flight.points[-1] for flight in result.flights])


@pytest.mark.parametrize("spread", [0, 0.5, 1])
def test_hits_cover_their_share_of_the_near_face_about_its_middle(spread):
    result = outcome(Volley(80, STRAIGHT, accuracy=Accuracy(spread)), shape=CRATE)
    ends = ends_of(result)
    assert ends[:, 1] == pytest.approx(29) and np.allclose(result.normals, (0, -1, 0))
    assert np.abs(ends[:, ::2] - (0, 2)).max(axis=0) == pytest.approx(2 * spread, abs=0.15)


def test_a_line_through_a_gap_still_hits():
    legs = Shape(np.concatenate([box((x, 29, 0), (x + 1, 30, 2)) for x in (-3, 2)]))
    ends = ends_of(outcome(Volley(9, STRAIGHT, accuracy=Accuracy(0.1)), shape=legs))
    assert ends[:, 1] == pytest.approx(29) and (np.abs(np.abs(ends[:, 0]) - 2.5) < 0.5).all()


def missed(seed, share=0.25):
    volley = Volley(12, variation=Variation(seed), accuracy=Accuracy(misses=share))
    return [number for number, name in enumerate(outcome(volley).hit) if not name]


def test_an_exact_seeded_share_misses_and_more_misses_keep_the_earlier_ones():
    assert len(missed(0)) == 3 and missed(0) == missed(0) != missed(1)
    assert set(missed(0)) < set(missed(0, 0.5)) and len(missed(0, 1)) == 12


def test_a_miss_clears_the_outline_closely_and_flies_on_smoothly_with_no_impact():
    volley = Volley(20, STRAIGHT, accuracy=Accuracy(None, 1, miss_distance=1, miss_time=1.5))
    result = outcome(volley, shape=CRATE)
    assert result.normals == [None] * 20
    for flight in result.flights:
        points = flight.at(np.linspace(0, 3.5, 2000))
        outside = np.maximum(np.maximum((-2, 29, 0) - points, points - (2, 31, 4)), 0)
        assert 0.8 < np.linalg.norm(outside, axis=1).min() < 2.5
        assert flight.times[-1] == pytest.approx(3.5) and sharpest_turn(flight.points) < 0.1
        assert np.ptp(speeds_of(flight.times, flight.points)) < 1e-3


def test_a_shell_that_misses_stays_on_its_parabola_nose_first():
    volley = Volley(1, STRAIGHT, Course(gravity=9.81), accuracy=Accuracy(misses=1))
    (flight,) = outcome(volley).flights
    for axis, pull in enumerate((0, 0, -9.81)):
        fit = np.polyfit(flight.times, flight.points[:, axis], 2)
        assert 2 * fit[0] == pytest.approx(pull, abs=1e-3)
        assert np.polyval(fit, flight.times) == pytest.approx(flight.points[:, axis], abs=2e-3)
    nose = rotations_of(flight.quaternions[-1])[:, 1]
    assert nose == pytest.approx(flight.last_heading, abs=0.01)


def test_a_wall_behind_the_target_stops_a_miss_even_where_walls_stop_nothing_else():
    level = AnimatedLevel(geometry(box((-9, 10, -9), (9, 11, 9)), box((-9, 35, -9), (9, 36, 9))))
    result = outcome(Volley(2, STRAIGHT, accuracy=Accuracy(misses=0.5)), between(), level)
    miss = result.hit.index("1")
    assert result.hit[1 - miss] == "Target" and ends_of(result)[miss, 1] == pytest.approx(35)
    assert result.normals[miss] == pytest.approx((0, -1, 0))


def test_misses_pass_on_the_open_side_of_a_target_beside_a_wall():
    level = AnimatedLevel(geometry(box((0.3, 25, -9), (5, 31, 9))))
    assert not outcome(Volley(12, STRAIGHT, accuracy=Accuracy(misses=1)), between(), level).strikes
