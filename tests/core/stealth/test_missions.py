"""Routes with stops, in mixed stance, past guards that hear and have bodies."""

import os

import numpy as np
import pytest
from support.courses import mission_of
from support.levels import slab, wall
from support.missions import guard, looking, played, scenario_with, seeded_yard
from support.shapes import plane

from encounter_kit.core import EncounterError
from encounter_kit.core.simulation.encounter import simulate, step_times
from encounter_kit.core.simulation.roles import Chaser, Patrol
from encounter_kit.core.work import finish

FIELD, CORRIDOR = slab((-6, -6), (6, 6)), slab((-6, -0.5), (6, 0.5))
ENDS = (-5, 0), (5, 0)
SOUTH = 0, -1, 0
FIRST_SEED = int(os.environ.get("ENCOUNTER_FIRST_SEED", 0))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("ENCOUNTER_SEEDS", 3)))


def route_for(scenario, stance="STANDING", margin=0.0):
    return finish(mission_of(scenario, stance, margin).route())


def seconds(route):
    return route.walk.times[-1] * route.frame_time


def stop_frames(route):
    return np.array([leg.end / route.frame_time for leg in route.legs if leg.kind == "STOP"])


def is_unnoticed(outcome):
    return not outcome.events and not outcome.suspicion.any()


def test_stops_are_visited_in_order_even_where_that_is_longer():
    places = np.array([(-5, 0), (4, 3), (-4, -3), (5, 0)])
    route = route_for(scenario_with([FIELD], [], places, 300))
    legs = np.linalg.norm(np.diff(places, axis=0), axis=1)
    assert np.allclose(route.path[:, :2], places)
    assert np.allclose(stop_frames(route) / 24, np.cumsum(legs)[:2] / 3)
    assert seconds(route) == pytest.approx(legs.sum() / 3)


@pytest.mark.parametrize(
    ("places", "metres"),
    [
        ([(-5, 0), (3, 0), (-5, 0)], 16),  # there and back
        ([(-5, 0), (-5, 0), (0, 0), (0, 0), (5, 0), (5, 0)], 10),
    ],
)
@pytest.mark.parametrize("watched", [False, True])
@pytest.mark.once
def test_places_may_coincide(places, metres, watched):
    guards = [guard((0, 9, 0), SOUTH, radius=30, degrees=360)] * watched
    route = route_for(scenario_with([FIELD], guards, places), "MIXED")
    assert route.length == pytest.approx(metres, abs=0.1) and route.seen.all() == watched
    assert len(stop_frames(route)) == len(places) - 2


def test_a_stop_is_taken_later_when_the_first_chance_leads_nowhere():
    """The guard sweeps all of the corridor but its start once, too soon to get back there."""
    sweep = looking(guard((6, 0, 0), (-1, 0, 0), radius=10.5), np.arange(400) // 10 == 10)
    route = route_for(scenario_with([CORRIDOR], [sweep], [(-5, 0), (4, 0), (-5, 0.3)], 400))
    assert not route.seen.any() and stop_frames(route)[0] > 110


@pytest.mark.parametrize(
    ("stop", "frames", "message"),
    [
        ((20, 0), 240, "'Place 1' is not over walkable floor"),
        ((0, 9), 240, "'Place 1' cannot be reached from 'Place 0'"),
        ((0, 5), 100, r"by its stops takes 4\.. s, and the time limit is 4\.2 s"),
    ],
)
def test_a_stop_that_cannot_be_visited_is_named(stop, frames, message):
    meshes = [FIELD, slab((-2, 8), (2, 11))]
    with pytest.raises(EncounterError, match=message):
        route_for(scenario_with(meshes, [], [ENDS[0], stop, ENDS[1]], frames), "MIXED")


def cover_and_gap():
    """West, a parapet under constant watch. East, 2.5 m that are unwatched for only 1.25 s."""
    steady = guard((-2.5, 3, 0), SOUTH, "Steady", degrees=50)
    frames = np.arange(360)
    glancing = looking(guard((2.5, 3, 0), SOUTH, "Glancing", degrees=50), frames // 30 != 6)
    meshes = [CORRIDOR, wall((-5, 0.6), (0, 0.7), 1.35)]
    return scenario_with(meshes, [steady, glancing], ENDS, 360)


def test_low_cover_and_then_a_gap_to_run_needs_both_stances():
    scenario = cover_and_gap()
    assert all(route_for(scenario, stance).seen.any() for stance in ("STANDING", "CROUCHED"))

    route = route_for(scenario, "MIXED")

    x = route.positions[:, 0]
    assert not route.seen.any()
    assert (route.crouch[np.abs(x + 2.5) < 1] == 1).all() and not route.crouch[x > 1.5].any()
    assert is_unnoticed(played(scenario, route).encounter.outcome())


def test_a_low_ceiling_is_crouched_under_and_each_bend_takes_its_time():
    scenario = scenario_with([CORRIDOR, slab((-1, -1), (1, 1), 1.4)], [], ENDS)
    with pytest.raises(EncounterError, match="too low"):
        route_for(scenario)

    route = route_for(scenario, "MIXED")

    low = 2 + 2 * 0.3  # the body's radius on each side
    assert 0 <= seconds(route) - ((10 - low) / 3 + low / 1.5 + 2 * 0.15) < 0.2
    assert np.allclose(played(scenario, route).player.feet, (5, 0, 0), atol=0.1)


def test_a_stop_may_be_under_a_low_ceiling():
    scenario = scenario_with([FIELD, slab((-1, 2), (1, 4), 1.4)], [], [ENDS[0], (0, 3), ENDS[1]])
    route = route_for(scenario, "MIXED")
    assert route.walk.crouch_at(stop_frames(route)) == 1 and not route.crouch[[0, -1]].any()


def test_nothing_to_hide_from_is_no_reason_to_crouch():
    route = route_for(scenario_with([FIELD], [], ENDS), "MIXED")
    assert not route.crouch.any() and seconds(route) == pytest.approx(10 / 3)


def test_a_start_that_is_only_hidden_crouched_begins_crouched():
    meshes = [CORRIDOR, wall((-6, 0.6), (0, 0.7), 1.35)]
    route = route_for(scenario_with(meshes, [guard((-5, 3, 0), SOUTH, degrees=50)], ENDS), "MIXED")
    assert not route.seen.any() and route.crouch[0] == 1 and route.crouch[-1] == 0


def test_a_guard_that_listens_is_crept_past_and_further_so_on_gravel():
    listener = [guard((0, 1.5, 0), (0, 1, 0), hearing=2.0)]
    assert route_for(scenario_with([CORRIDOR], listener, ENDS)).seen.any()
    for patches, radius in (((), 2.0), ([plane((-6, -0.5), (6, 0.5), 0.001)], 4.0)):
        scenario = scenario_with([CORRIDOR], listener, ENDS, patches=patches)
        route = route_for(scenario, "MIXED")
        crept = np.ptp(route.crouched_stretches[0][:, 0])
        assert 0 <= crept - 2 * np.sqrt(radius**2 - 1.875**2) < 1
        assert is_unnoticed(played(scenario, route).encounter.outcome())


def test_standing_still_is_silent():
    """A guard passes the start, which is a dead end, at once and within earshot."""
    beside = guard(
        (-5, 1.5, 0),
        (0, 1, 0),
        hearing=3,
        patrol=Patrol(np.array([(-5, 1.5, 0), (-5, 40, 0)]), speed=1.0),
    )
    scenario = scenario_with([CORRIDOR], [beside], ENDS)
    route = route_for(scenario)
    assert not route.seen.any() and np.allclose(route.wait_points, [(-5, 0, 0)])
    assert route.wait_frames[0, 1] / 24 == pytest.approx(1.5, abs=0.15)


@pytest.mark.parametrize(("width", "passes"), [(1.1, False), (2.6, True)])
def test_a_guard_that_faces_the_wall_is_passed_only_where_there_is_room(width, passes):
    walls = [wall((-6, y), (6, y + 0.1)) for y in (width / 2, -width / 2 - 0.1)]
    meshes = [slab((-6, -width / 2), (6, width / 2)), *walls]
    route = route_for(scenario_with(meshes, [guard((0, 0, 0), (0, 1, 0), degrees=60)], ENDS))
    assert route.seen.any() != passes and route.bumps_into == "Guard" * (not passes)
    assert (np.linalg.norm(route.positions, axis=1).min() > 0.6) == passes


def test_a_route_that_must_be_seen_still_goes_round_a_guard():
    route = route_for(scenario_with([FIELD], [guard((0, 0, 0), degrees=360)], ENDS))
    assert route.seen.all() and np.linalg.norm(route.positions, axis=1).min() > 0.6


def test_a_ring_reaches_a_player_on_a_ledge_as_it_does_in_the_simulation():
    ledge = slab((-6, 1.6), (6, 2.0), 1.2)
    hound = guard((0, 0, 0), SOUTH, degrees=10, chaser=Chaser(detect_radius=2))
    places = (-5, 1.8, 1.2), (5, 1.8, 1.2)
    scenario = scenario_with(
        [FIELD, ledge, slab((-6, 1.6), (-3, 3), 1.2), slab((3, 1.6), (6, 3), 1.2)], [hound], places
    )
    route = route_for(scenario)
    first = played(scenario, route).encounter.tally.first_sighting
    assert route.seen.argmax() / 24 == pytest.approx(first, abs=0.1)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.once
def test_a_clean_route_leaves_every_meter_at_zero(seed):
    """Both as the player's own animation, and with a little margin by the player's keys."""
    scenario, stance = seeded_yard(seed), ("MIXED", "MIXED", "STANDING", "MIXED")[seed % 4]
    route = route_for(scenario, stance)
    assert not route.seen.any()
    frames = step_times(seconds(route), 0)[:-1] * scenario.sample_rate
    feet, crouch = route.walk.at(frames), route.walk.crouch_at(frames)
    outcome = finish(simulate(scenario.level, scenario.actors, scenario.player, feet, crouch))
    assert is_unnoticed(outcome)

    route = route_for(scenario, stance, 0.1)
    run = played(scenario, route)
    assert is_unnoticed(run.encounter.outcome())
    assert np.allclose(run.player.feet, scenario.goal.feet, atol=0.15)
