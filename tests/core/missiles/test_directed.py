"""Progress, notes, the launch phase, and muzzles that point away."""

import numpy as np
import pytest
from support.missiles import (
    between,
    distances_to,
    flights_of,
    outcome,
    sharpest_turn,
    speeds_of,
    swarm,
    track,
)

from encounter_kit.core.errors import EncounterError
from encounter_kit.core.missiles.paths.progress import Progress
from encounter_kit.core.missiles.paths.spiral import Spiral
from encounter_kit.core.missiles.paths.volley import Course, Ejection, Ends, Note, Timing, Volley

STRAIGHT = Spiral(radius=0)
HANG = Progress(np.array([0, 0.25, 0.75, 1]), np.array([0, 0.4, 0.4, 1]))


def by_way_of(via, *missiles, ends=None):
    ends = ends or between()
    return Ends(ends.launchers, ends.targets, ends.facings, vias=dict.fromkeys(missiles, via))


@pytest.mark.parametrize("spiral", [STRAIGHT, Spiral(1.2)])
@pytest.mark.parametrize(
    "facing", [(0, -1, 0), (0.05, -1, 0), (0, -1, -0.25), (0, -1, -0.3), (0, -1, -1), (1, -1, 0)]
)
def test_a_muzzle_that_points_away_makes_an_arc(facing, spiral):
    (flight,) = flights_of(Volley(spiral=spiral), between(facing=facing), fps=100)
    step = flight.points[1] - flight.points[0]
    assert step @ facing / np.linalg.norm(step) / np.linalg.norm(facing) > 0.95
    # Keys are under 0.4 m apart, so this is a turning radius of over 2 m, or 0.7 m with a spiral.
    assert sharpest_turn(flight.points) < (30 if spiral.radius else 10)
    assert flight.points[-1] == pytest.approx((0, 30, 0))


def test_a_missile_that_leaves_straight_back_loops_over_the_top():
    (flight,) = flights_of(Volley(spiral=STRAIGHT), between(facing=(0, -1, 0)))
    assert flight.points[:, 2].min() > -0.01 and flight.points[:, 2].max() > 5


def test_each_missile_keeps_to_the_progress_in_its_own_time():
    timing = Timing(stagger=0.5, progress=HANG)
    for wait, flight in zip((0, 0.5), flights_of(Volley(2, STRAIGHT, timing=timing)), strict=True):
        places = flight.at(wait + np.array([0.25, 0.5, 1, 1.5, 1.75, 2]))
        assert places[:, 1] == pytest.approx([6, 12, 12, 12, 21, 30])


def test_a_homing_missile_that_hangs_turns_to_where_its_target_has_gone():
    volley = Volley(1, STRAIGHT, Course(homing=True), Timing(progress=HANG))
    (flight,) = flights_of(volley, between(velocity=(5, 0, 0)))
    # At an even pace it would aim at x = 10 u, and so be at 10 u². The hang puts the target at 8.
    late = np.interp(21, flight.points[:, 1], flight.points[:, 0])
    assert late == pytest.approx(0.7 * 5 * 1.75, abs=0.15)
    assert flight.points[-1] == pytest.approx((10, 30, 0))


def test_progress_that_stops_short_hits_nothing():
    short = Progress(np.array([0.0, 1]), np.array([0.1, 0.6]))
    result = outcome(Volley(1, STRAIGHT, timing=Timing(progress=short)))
    assert result.flights[0].points[[0, -1], 1] == pytest.approx([3, 18])
    assert (result.hit, result.normals) == ([""], [None])


@pytest.mark.parametrize("speed", [None, 20])
def test_a_missile_is_ejected_hangs_tips_over_and_starts_from_rest(speed):
    timing = Timing(hit=3 if speed is None else 9, speed=speed, ejection=Ejection(4, 0.5, 0.5))
    (flight,) = flights_of(Volley(1, STRAIGHT, timing=timing), between(facing=(0, 0, 1)))
    assert flight.times[flight.ignition] == 1
    assert flight.at(np.array([0.0, 1])) == pytest.approx(np.array([(0, 0, 0), (0, 0, 4)]))
    speeds = speeds_of(flight.times, flight.points)
    assert (
        speeds[0] > 12 and speeds[(flight.times[1:] > 0.55) & (flight.times[1:] < 1.02)].max() < 1.1
    )
    w, x, _, _ = flight.quaternions[[0, flight.ignition]].T
    assert 2 * np.arctan(x / w) == pytest.approx([np.pi / 2, -np.arctan(4 / 30)])
    assert flight.times[-1] == pytest.approx(3 if speed is None else 1 + np.hypot(30, 4) / 20)
    assert flight.points[-1] == pytest.approx((0, 30, 0))


def test_the_missiles_of_a_volley_hang_apart():
    flights = flights_of(Volley(4, timing=Timing(ejection=Ejection(3))))
    places = np.array([flight.points[flight.ignition] for flight in flights])
    assert np.linalg.norm(places - np.roll(places, 1, axis=0), axis=1).min() > 1


@pytest.mark.parametrize("velocity", [(0, 0, 0), (3, -2, 1)])
def test_a_missile_meets_its_via_and_the_others_fly_as_before(velocity):
    volley, via = swarm(30, 4, None), track((8, 10, 6), velocity)
    plain, flights = flights_of(volley), flights_of(volley, by_way_of(via, 2))
    times = np.linspace(*flights[2].times[[0, -1]], 20_000)
    assert np.linalg.norm(flights[2].at(times) - via.at(times), axis=1).min() < 0.02
    assert flights[2].points[[0, -1]] == pytest.approx(plain[2].points[[0, -1]])
    assert sharpest_turn(flights[2].points) < 20
    assert all(np.allclose(flights[n].points, plain[n].points) for n in (0, 1, 3))


def test_a_missile_keeps_its_speed_by_way_of_a_via_and_after_a_delay():
    volley = Volley(2, timing=Timing(hit=9, speed=20), notes={0: Note(delay=1)})
    noted, other = flights_of(volley, by_way_of(track((9, 15, 0)), 0))
    assert (noted.times[0], other.times[0]) == (1, 0)
    assert speeds_of(noted.times, noted.points) == pytest.approx(20, rel=0.01)
    assert distances_to(noted.points, [(9, 15, 0)]) < 0.01


@pytest.mark.parametrize(("together", "hit"), [(False, 2.5), (True, 2)])
def test_a_delayed_missile_hits_later_unless_all_arrive_together(together, hit):
    _, late = flights_of(Volley(2, timing=Timing(together=together), notes={1: Note(delay=0.5)}))
    assert late.times[[0, -1]] == pytest.approx([0.5, hit])


@pytest.mark.parametrize(
    ("volley", "words"),
    [
        (Volley(2, notes={1: Note(delay=1, end=0.5)}), "Missile 2 is shot down before it leaves"),
        (Volley(2, timing=Timing(together=True), notes={1: Note(delay=2)}), "lower its Delay"),
        (Volley(timing=Timing(ejection=Ejection(hang=2))), "before it ignites"),
    ],
)
def test_what_cannot_be_flown_gets_a_sentence(volley, words):
    with pytest.raises(EncounterError, match=words):
        outcome(volley)
