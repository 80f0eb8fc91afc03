import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support.missiles import between, distances_to, flights_of, spiral_along_y, track

from encounter_kit.core import EncounterError
from encounter_kit.core.missiles.paths.spiral import Spiral
from encounter_kit.core.missiles.paths.splines import Bezier
from encounter_kit.core.missiles.paths.volley import Course, Ends, Variation, Volley
from encounter_kit.core.missiles.paths.winding import Paths

PROGRESS = np.linspace(0, 1, 401)
WILD = Variation(seed=3, radius=0.5, turns=0.5, timing=0.5, wander=2, fan_out=1)


def plain(ends=None, **settings):
    return Paths.without_variation(Volley(**settings), ends or between(), 2.0)


@pytest.mark.parametrize("turns", [4, -2.5])
def test_the_path_is_the_textbook_spiral(turns):
    spiral = Spiral(radius=2, turns=turns, phase=0.7)
    expected = spiral_along_y(radius=2, turns=turns, phase=0.7, samples=401)
    assert plain(spiral=spiral).points(PROGRESS)[0] == pytest.approx(expected, abs=1e-9)
    assert spiral.points((0, 0, 0), (0, 30, 0), PROGRESS) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("end", [(0, 30, 0), (0, 0, 30), (0, 0, -30), (-9, 4, 20)])
def test_positive_turns_wind_right_handed_at_the_full_radius(end):
    heading = np.array(end) / np.linalg.norm(end)
    points = plain(between(end=end)).points(np.array([0.3, 0.31]))[0]
    first, second = points - np.outer(points @ heading, heading)
    assert np.cross(first, second) @ heading == pytest.approx(np.sin(2 * np.pi * 4 * 0.01))


@pytest.mark.parametrize("shot", [(0, 0, 30), (0, 0, -30), (0.01, 0, 0), (3000, -4000, 0)])
def test_vertical_tiny_and_huge_shots_end_on_their_target(shot):
    start = np.array([259.47, 400.92, 3.1])
    ends = between(start, start + shot)
    curve, _ = plain(ends).curve
    flights = flights_of(Volley(5, variation=WILD), ends)
    for points in [curve.points, *(flight.points for flight in flights)]:
        assert np.abs(points[[0, -1]] - [start, start + shot]).max() < 1e-9


def test_ends_in_one_place_are_named():
    with pytest.raises(EncounterError, match="'Launcher' and 'Target' are in one place"):
        flights_of(Volley(), between(end=(0, 0, 0)))


@pytest.mark.parametrize("bad", [{"radius": -1}, {"phase": np.nan}, {"turns": 101}])
def test_a_spiral_refuses_settings_that_cannot_be_flown(bad):
    with pytest.raises(EncounterError):
        Spiral(**bad)


def test_a_radius_of_0_is_a_straight_line_of_two_points():
    curve, _ = plain(spiral=Spiral(radius=0)).curve
    assert len(curve.points) == 2
    assert curve.at(PROGRESS) == pytest.approx(np.outer(PROGRESS, (0, 30, 0)), abs=1e-6)


@settings(max_examples=25)
@given(
    st.floats(0.05, 5), st.floats(-12, 12), st.floats(0, 6), st.floats(0.02, 1), st.floats(0.02, 1)
)
@example(1.0, 0.0, 0.0, 1.0, 0.0625)
@pytest.mark.once
def test_the_curve_is_within_half_a_percent_of_the_radius(radius, turns, phase, ramp, taper):
    curve, _ = plain(spiral=Spiral(radius, turns, phase, ramp, taper)).curve
    true = spiral_along_y(30, radius, turns, phase, ramp, taper)
    assert distances_to(true, curve.at(PROGRESS[::3])).max() < 0.005 * radius


@pytest.mark.parametrize("turns", [3, 4, 10, 100])
def test_the_curve_has_4_to_8_points_a_turn(turns):
    curve, _ = plain(spiral=Spiral(turns=turns)).curve
    assert 4 <= len(curve.points) / turns <= 8


def test_an_arc_is_as_high_as_asked():
    points = plain(spiral=Spiral(radius=0), course=Course(arc_height=7)).points(PROGRESS)[0]
    assert points[points[:, 2].argmax()] == pytest.approx((0, 15, 7))


@pytest.mark.parametrize("facing", [(1, 0, 0), (0, 0, 1), (0, -0.6, 0.8)])
def test_a_missile_leaves_along_the_launchers_facing(facing):
    paths = plain(between(facing=facing), course=Course(arc_height=3))
    step = paths.points(np.array([1e-6]))[0, 0]
    assert step / np.linalg.norm(step) == pytest.approx(facing, abs=0.01)


def test_a_fan_out_leaves_at_its_angle_on_all_sides():
    volley = Volley(4, Spiral(radius=0), variation=Variation(fan_out=np.pi / 4))
    steps = np.array([flight.points[1] for flight in flights_of(volley, fps=1000)])
    expected = [(1, 1, 0), (0, 1, -1), (-1, 1, 0), (0, 1, 1)]
    assert steps / steps[:, 1:2] == pytest.approx(np.array(expected), abs=0.02)


@pytest.mark.parametrize("order", [1, -1])
def test_a_spiral_winds_about_a_guide_through_the_vertical_without_twisting(order):
    angles = np.linspace(0, 1.5 * np.pi, 300)
    guide = 10 * np.column_stack([0 * angles, np.sin(angles), 1 - np.cos(angles)])
    paths = plain(
        between(guide[0], guide[-1]), spiral=Spiral(turns=0), course=Course(guide=guide[::order])
    )
    points = paths.points(np.linspace(0.1, 0.6, 50))[0]
    assert distances_to(guide + np.array([1, 0, 0]), points).max() < 0.01


def test_a_guide_with_no_length_is_refused():
    with pytest.raises(EncounterError, match="guide"):
        flights_of(Volley(course=Course(guide=np.ones((3, 3)))))


def test_phases_are_spread_evenly_about_the_axis():
    for number, flight in enumerate(flights_of(Volley(3))):
        true = spiral_along_y(phase=number * 2 * np.pi / 3)
        assert distances_to(true, flight.points).max() < 1e-3


def test_more_missiles_leave_the_earlier_draws_alone_and_a_new_seed_does_not():
    def last_of_five(count, seed):
        variation = Variation(seed, 0.5, 0.5, 0.5, wander=2, spread=0)
        return flights_of(Volley(count, variation=variation))[4].at(np.linspace(0, 3, 20))

    assert last_of_five(5, seed=1) == pytest.approx(last_of_five(300, seed=1), abs=1e-9)
    assert np.abs(last_of_five(5, seed=1) - last_of_five(5, seed=2)).max() > 0.5


def test_wander_strays_but_no_further_than_asked():
    volley = Volley(20, Spiral(radius=0), variation=Variation(wander=2))
    strays = [np.abs(flight.points[:, ::2]).max() for flight in flights_of(volley)]
    assert min(strays) > 0.3 and max(strays) <= 2


def test_targets_are_dealt_out_in_turn():
    places = [(0, 30, 0), (9, 20, 1), (-5, 5, 5)]
    ends = Ends((track((0, 0, 0)),), tuple(map(track, places)))
    hit = [flight.points[-1] for flight in flights_of(Volley(7), ends)]
    assert np.array(hit) == pytest.approx(np.array(places * 3)[:7])


def test_the_first_missile_flies_an_edited_curve_and_the_others_still_hit():
    curve, _ = plain().curve
    lift = np.zeros_like(curve.points)
    lift[10, 2] = 3
    edited = Bezier(curve.points + lift, curve.left_handles + lift, curve.right_handles + lift)
    first, second = flights_of(Volley(2, course=Course(edited=edited)))
    assert distances_to(edited.at(np.linspace(0, 1, 4001)), first.points).max() < 0.005
    assert second.points[:, 2].max() > 1.9
    assert second.points[-1] == pytest.approx((0, 30, 0))
