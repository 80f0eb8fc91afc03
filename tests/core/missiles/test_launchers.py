import numpy as np
import pytest
from support.missiles import between, flights_of, speeds_of, track

from encounter_kit.core import EncounterError
from encounter_kit.core.missiles.paths.bursts import Burst
from encounter_kit.core.missiles.paths.spiral import Spiral
from encounter_kit.core.missiles.paths.volley import Course, Ends, Timing, Variation, Volley

STRAIGHT = Spiral(radius=0)


@pytest.mark.parametrize(
    ("end", "seconds"), [((0, 30, 0), 2), ((300, 400, -40), 10), ((0, 0, 5), 3)]
)
def test_a_shell_matches_the_closed_form_within_a_millimetre(end, seconds):
    volley = Volley(1, STRAIGHT, Course(gravity=9.81), Timing(hit=seconds))
    (flight,) = flights_of(volley, between(end=end))
    t, up = flight.times[:, None], np.array([0, 0, 9.81])
    expected = (np.array(end) / seconds + up * seconds / 2) * t - up * t**2 / 2
    assert np.abs(flight.points - expected).max() < 1e-3


def test_muzzles_fire_in_turn_each_along_its_own_facing():
    muzzles, facings = [(-2, 0, 0), (2, 0, 0)], [(-1, 0, 0), (0, 0, 1)]
    ends = Ends(tuple(map(track, muzzles)), (track((0, 30, 0)),), tuple(map(track, facings)))
    for number, flight in enumerate(flights_of(Volley(5, STRAIGHT), ends, fps=240)):
        step = flight.points[1] - flight.points[0]
        assert flight.points[0] == pytest.approx(muzzles[number % 2])
        assert step / np.linalg.norm(step) == pytest.approx(facings[number % 2], abs=0.02)


@pytest.mark.parametrize(
    ("together", "hits"), [(False, [2, 2.1, 2.2, 5, 5.1, 5.2]), (True, [2, 2, 2, 5, 5, 5])]
)
def test_each_salvo_repeats_the_timing_of_the_first(together, hits):
    timing = Timing(stagger=0.1, together=together, salvo_interval=3)
    flights = flights_of(Volley(3, timing=timing, salvos=2))
    assert [flight.times[0] for flight in flights] == pytest.approx([0, 0.1, 0.2, 3, 3.1, 3.2])
    assert [flight.times[-1] for flight in flights] == pytest.approx(hits)


def test_a_second_salvo_leaves_the_first_alone():
    variation = Variation(3, 0.5, 0.5, 0.5, wander=2)
    once, twice = (flights_of(Volley(4, variation=variation, salvos=n)) for n in (1, 2))
    assert all(np.allclose(a.points, b.points) for a, b in zip(once, twice[:4], strict=True))


def test_each_salvo_that_arrives_together_keeps_the_speed():
    timing = Timing(hit=10, speed=20, together=True, salvo_interval=2)
    flights = flights_of(Volley(2, STRAIGHT, timing=timing, salvos=2), between(velocity=(0, 5, 0)))
    assert [flight.times[-1] for flight in flights] == pytest.approx([2, 2, 14 / 3, 14 / 3])
    assert speeds_of(flights[2].times, flights[2].points) == pytest.approx(20)


def test_too_many_salvos_are_refused():
    with pytest.raises(EncounterError, match="lower Count or Salvos"):
        Volley(100, salvos=21)


def burst_flights(burst, volley):
    launchers = (track((1, 2, 3)),)
    targets = burst.targets(volley, launchers, (track((0, 2, 0)),), (track((0, 0, 2)),))
    return flights_of(volley, Ends(launchers, targets))


@pytest.mark.parametrize(
    ("pattern", "count", "bearings"),
    [("RING", 4, [0, 90, 180, 270]), ("FAN", 3, [-45, 0, 45]), ("FAN", 1, [0])],
)
def test_rings_and_fans_are_level_and_even(pattern, count, bearings):
    ends = [f.points[-1] - (1, 2, 3) for f in burst_flights(Burst(pattern), Volley(count))]
    angles = np.radians(bearings)
    assert ends == pytest.approx(10 * np.column_stack([np.sin(angles), np.cos(angles), 0 * angles]))


def test_a_sphere_leaves_no_direction_out_and_falls_under_gravity():
    flights = burst_flights(Burst("SPHERE"), Volley(60, STRAIGHT, Course(gravity=4)))
    ways = np.array([(f.at(1.0) - (1, 2, 3 - 2)) / 5 for f in flights])
    assert np.linalg.norm(ways, axis=1) == pytest.approx(1, abs=1e-3)
    probes = np.random.default_rng(0).normal(size=(500, 3))
    nearest = (probes @ ways.T).max(axis=1) / np.linalg.norm(probes, axis=1)
    assert np.degrees(np.arccos(nearest)).max() < 22
