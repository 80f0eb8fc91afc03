from dataclasses import replace

import numpy as np
import pytest
from support.shapes import box, plane
from support.simulation import EYE_HEIGHT, FLOOR, actor, room, times_of

from encounter_kit.core.perception.senses import Senses
from encounter_kit.core.simulation.decisions import GuardState
from encounter_kit.core.simulation.encounter import simulate, step_times
from encounter_kit.core.simulation.roles import Chaser, Patrol, Player, Turret
from encounter_kit.core.work import finish
from encounter_kit.core.world.geometry import Geometry, Piece, Surface
from encounter_kit.core.world.level import AnimatedLevel

STEP, AWAY = 1 / 60, (-11, 11, 0)
SLOW, EARS = Senses(notice_time=2.0), Senses(notice_time=2.0, hearing_radius=6.0)


def guard(senses, at=(0, 0, 0), facing=(1, 0, 0), radius=10.0, **roles):
    return actor(at, facing, {"radius": radius}, senses=senses, **roles)


def play(actors, track, duration, crouch=0.0, level=None):
    """The player's sight point is level with the guards' eyes."""
    times = step_times(duration, len(actors))
    feet = np.array([track(time) if callable(track) else track for time in times], dtype=float)
    player = Player(sight_height=EYE_HEIGHT)
    return finish(simulate(level or room(), actors, player, feet, np.full(len(times), crouch)))


def story(outcome, index=0):
    return [(event.kind, event.time) for event in outcome.events if event.actor == index]


def about(*events):
    return [(kind, pytest.approx(time, abs=STEP * 1.01)) for kind, time in events]


def states(outcome, index=0):
    own = outcome.states[:, index]
    return [GuardState(state).name for state in own[np.append(True, own[1:] != own[:-1])]]


def floored(surface):
    return AnimatedLevel(Geometry.of([Piece(FLOOR, np.eye(4), surfaces=0)], ("Floor",), (surface,)))


def footstep(at, time=1.0):
    """The player is at `at` for one step's noise, and otherwise out of reach."""
    return lambda now: at if abs(now - time) < STEP / 2 else (-90, 90, 0)


@pytest.mark.parametrize(("distance", "seconds"), [(10, 2.0), (5, 1.0), (2.5, 0.5), (0.5, 0.2)])
def test_the_time_to_spot_is_in_proportion_to_the_distance(distance, seconds):
    outcome = play([guard(SLOW)], (distance, 0, 0), 2.2)
    assert story(outcome) == [
        ("SUSPICIOUS", pytest.approx(seconds / 2)),
        ("SPOTTED", pytest.approx(seconds)),
    ]
    assert outcome.tally.first_sighting == pytest.approx(seconds)


def test_concealment_shortens_the_range_and_so_slows_the_meter():
    shadow = floored(Surface("Shadow", concealment=0.5))
    assert times_of(play([guard(SLOW)], (4, 0, 0), 2, level=shadow), "SPOTTED") == [
        pytest.approx(1.6)
    ]
    assert not play([guard(Senses())], (5.1, 0, 0), 0.1, level=shadow).events


def test_a_glimpse_drains_away_and_disturbs_nobody():
    outcome = play([guard(SLOW)], lambda time: (5, 0, 0) if time < 0.405 else AWAY, 2.5)
    assert not outcome.events and not outcome.turns.any()
    assert outcome.suspicion[[24, 84, 120], 0] == pytest.approx([0.4, 0.15, 0], abs=1e-6)


def test_a_walker_behind_a_guard_is_heard_and_a_croucher_is_not():
    def behind(time):
        return -3, time - 1, 0

    walked = play([guard(EARS)], behind, 2)
    assert [kind for kind, _ in story(walked)] == ["SUSPICIOUS", "SPOTTED"]
    assert not play([guard(EARS)], behind, 2, crouch=1.0).suspicion.any()
    assert not play([guard(EARS)], (-3, 0, 0), 2).suspicion.any()
    carpet = floored(Surface("Carpet", noise=0.0))
    assert not play([guard(EARS)], behind, 2, level=carpet).suspicion.any()


def test_a_sound_alone_never_gives_the_player_away():
    level = room(box((-1, -12, 0), (-0.8, 12, 3)))
    near, far = (
        play([guard(EARS)], lambda time, x=x: (x, time / 4, 0), 2, level=level)
        for x in (-2.5, -3.1)
    )
    assert story(near) == about(("SUSPICIOUS", STEP)) and near.suspicion.max() == 0.5
    assert not far.events


def test_a_guard_with_only_hearing_spots_as_soon_as_it_has_turned():
    outcome = play([guard(Senses(hearing_radius=6.0))], lambda time: (-3 - time, 0.01, 0), 1)
    assert story(outcome) == about(("SUSPICIOUS", STEP), ("SPOTTED", STEP + 120 / 360))


def test_a_ride_on_a_platform_makes_no_noise():
    times = step_times(1, 1)
    deck = plane((-4, -2), (-2, 0)) + np.array([0, 0, 0.5])
    poses = tuple((Piece(deck + np.array([0, time, 0]), np.eye(4)),) for time in times)
    level = AnimatedLevel(room().fixed, poses, times, np.arange(len(times)))
    assert not play([guard(EARS)], lambda time: (-3, time - 1, 0.5), 1, level=level).events
    assert play([guard(EARS)], lambda time: (-3, -0.5 - time, 0.5), 0.3, level=level).events


@pytest.mark.parametrize("roles", [{}, {"turret": Turret(turn_rate=2 * np.pi)}])
def test_a_sentry_turns_to_a_sound_and_later_turns_back(roles):
    outcome = play([guard(EARS, **roles)], footstep((0, 4, 0)), 4)
    assert story(outcome) == about(("SUSPICIOUS", 1))
    assert states(outcome) == ["CALM", "SUSPICIOUS", "RETURNING", "CALM"]
    # A quarter turn takes 0.25 s, and half a meter drains in 2 s.
    turns = np.degrees(outcome.turns[[60, 66, 75, 180, 186, 195, -1], 0])
    assert turns == pytest.approx([0, 36, 90, 90, 54, 0, 0], abs=1e-6)


def test_a_patrol_is_held_up_and_resumes_where_it_left_off():
    walk = Patrol(np.array([(0.0, 0, 0), (11, 0, 0)]), speed=1.0)
    outcome = play([guard(EARS, patrol=walk)], footstep((1, 4, 0)), 5)
    assert outcome.origins[[60, 120, 190], 0, 0] == pytest.approx([1, 1, 1])
    assert outcome.origins[-1, 0, 0] == pytest.approx(5 - 2.25, abs=2 * STEP)


def test_a_chaser_walks_over_to_look_waits_and_goes_home():
    hunter = guard(EARS, chaser=Chaser(speed=1.0, detect_radius=0.5, memory=1.0))
    outcome = play([hunter], footstep((-5, 0, 0)), 12)
    assert story(outcome) == about(("SUSPICIOUS", 1))
    assert outcome.origins[:, 0, 0].min() == pytest.approx(-4.9)
    # It is within 0.6 m after 4.4 s, and then waits for its memory of 1 s.
    assert (outcome.states[:, 0] == GuardState.RETURNING).argmax() * STEP == pytest.approx(
        6.4, abs=0.04
    )
    assert states(outcome)[-1] == "CALM" and not outcome.origins[-1].any()


@pytest.mark.once
def test_a_chaser_gives_up_on_a_place_that_it_cannot_reach():
    hunter = guard(EARS, chaser=Chaser(detect_radius=0.5, memory=1.0))
    outcome = play(
        [hunter], footstep((-2.5, 0, 0)), 13, level=room(box((-1, -13, 0), (-0.8, 13, 3)))
    )
    assert (outcome.states[:, 0] == GuardState.RETURNING).argmax() * STEP == pytest.approx(
        12, abs=0.04
    )


def test_a_turret_holds_its_fire_until_it_has_spotted_and_loses_at_half_a_meter():
    def track(time):
        return (5, 0, 0) if time < 1.205 or 2 <= time < 2.105 else AWAY

    outcome = play([guard(SLOW, turret=Turret(cooldown=0.9))], track, 6.5)
    told = [event for event in story(outcome) if event[0] != "HIT"]
    assert told == about(
        ("SUSPICIOUS", 0.5), ("SPOTTED", 1), ("FIRED", 1), ("FIRED", 2), ("LOST", 4.1 + STEP)
    )
    assert states(outcome) == ["CALM", "SUSPICIOUS", "ALERT", "SUSPICIOUS", "RETURNING", "CALM"]


def test_a_ring_fills_the_meter_at_once():
    outcome = play([guard(SLOW, chaser=Chaser(speed=0.0))], (-1.8, 0, 1.2), 0.1)
    assert story(outcome) == [("SPOTTED", 0)] and outcome.suspicion.min() == 1


def test_an_alarm_reaches_the_neighbours_and_does_not_chain():
    loud = replace(SLOW, alarm_radius=5.0)
    cast = [
        guard(loud),
        guard(loud, (-5, 0, 0), radius=1.0),
        guard(loud, (-9, 0, 0), radius=1.0),
        actor((0, -4, 0), chaser=Chaser(detect_radius=1.0)),
    ]
    outcome = play(cast, (5, 0, 0), 4.5)
    assert [(event.kind, event.actor) for event in outcome.events] == [
        *[("SUSPICIOUS", 0), ("SPOTTED", 0), ("ALERTED", 1), ("ALERTED", 3)],
        *[("SPOTTED", 3), ("CAUGHT", 3)],
    ]
    assert times_of(outcome, "ALERTED") == [1, 1] and not outcome.suspicion[:, 2].any()
    assert (outcome.tally.suspicions, outcome.tally.alerts) == (1, 2)


def test_a_guard_that_looks_for_someone_else_neither_hears_nor_is_alerted():
    cast = [guard(Senses(alarm_radius=9.0)), guard(EARS, (0, 2, 0), reacts=False)]
    assert story(play(cast, lambda time: (3, time, 0), 1), 1) == []
