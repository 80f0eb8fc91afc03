import math

import numpy as np
import pytest
from support.shapes import box, geometry
from support.simulation import FLOOR, actor, play, room, times_of

from encounter_kit.core import EncounterError
from encounter_kit.core.simulation import bullets
from encounter_kit.core.simulation.roles import Patrol, Turret
from encounter_kit.core.world.geometry import Geometry, Piece
from encounter_kit.core.world.level import AnimatedLevel

# Level with the point that it shoots at, so that distances are along the ground.
LEVEL = (0, 0, 1.2 - 1.6)


def shoot(track, duration, level=None, at=LEVEL, crouch=None, **settings):
    turret = actor(at, sector={}, turret=Turret(**settings))
    return play(level or room(), [turret], track, duration, crouch)


def dodging(time):
    return (5, 0, 0) if time == 0 else (-50, 50, 0)


@pytest.mark.once
def test_the_defaults_fire_120_shots_in_a_minute():
    outcome = shoot((5, 0, 0), 60)

    assert times_of(outcome, "FIRED") == pytest.approx(np.arange(120) / 2)
    assert outcome.tally.hits == 120


def test_a_cooldown_between_steps_keeps_its_remainder():
    assert shoot((5, 0, 0), 11, cooldown=0.11).tally.shots == 100


def test_nothing_is_fired_at_a_player_behind_a_wall_or_outside_the_sector():
    assert not shoot((5, 0, 0), 1, room(box((2, -3, 0), (2.1, 3, 3)))).events
    assert not shoot((-5, 0, 0), 1).events


def test_crouching_behind_low_cover_hides_the_player():
    level = room(box((4, -3, 0), (4.2, 3, 1)))

    assert shoot((5, 0, 0), 0.3, level).tally.hits == 1
    assert not shoot((5, 0, 0), 0.3, level, crouch=1).events


@pytest.mark.parametrize("speed", [5, 50, 5000])
def test_a_bullet_starts_1_m_out_and_ends_on_the_capsule(speed):
    outcome = shoot((5, 0, 0), 1, bullet_speed=speed, cooldown=9)

    (shot,) = outcome.shots
    np.testing.assert_allclose(shot.start, [1, 0, 1.2])
    np.testing.assert_allclose(shot.position(shot.end_time), [4.7, 0, 1.2])
    assert times_of(outcome, "HIT") == pytest.approx([3.7 / speed])


def test_a_shot_from_straight_above_meets_the_top_of_the_head():
    (shot,) = shoot((0, 0, 0), 0.4, at=(0, 0, 5)).shots

    np.testing.assert_allclose(shot.position(shot.end_time), [0, 0, 1.8], atol=1e-9)


def test_a_player_nearer_than_the_muzzle_is_hit():
    assert times_of(shoot((0.5, 0, 0), 0.4), "HIT") == [0]


@pytest.mark.parametrize("distance", [0.5, 3])
def test_glass_is_seen_through_but_stops_the_bullet_even_inside_the_muzzle(distance):
    glass = Piece(box((distance, -3, 0), (distance + 0.01, 3, 3)), np.eye(4), opaque=False)

    outcome = shoot((5, 0, 0), 0.4, AnimatedLevel(Geometry.of([glass])))

    (shot,) = outcome.shots
    assert shot.position(shot.end_time)[0] == pytest.approx(distance, abs=1e-4)
    assert outcome.tally.hits == 0


def test_a_door_that_shuts_after_the_shot_stops_it():
    door = Piece(box((3, -1, 0), (3.1, 1, 3)), np.eye(4))
    level = AnimatedLevel(geometry(FLOOR), ((), (door,)), np.array([0.0, 0.2]), np.arange(2))

    outcome = shoot((5, 0, 0), 1, level, bullet_speed=5)

    (shot,) = outcome.shots
    assert shot.end_time == pytest.approx(2 / 5, abs=1e-4)
    assert outcome.tally.hits == 0


@pytest.mark.parametrize(("speed", "end"), [(50, 12 + 250), (10, 101)])
def test_a_miss_ends_at_the_bounds_or_after_its_lifetime(speed, end):
    (shot,) = shoot(dodging, 0.1, bullet_speed=speed).shots

    assert shot.position(shot.end_time)[0] == pytest.approx(end)


@pytest.mark.parametrize("x", [240, 260, -5000])
@pytest.mark.once
def test_the_bounds_lie_round_the_level_and_the_turret_wherever_they_are(x):
    outcome = shoot((x + 5, 0, 0), 10, at=(x, 0, 0))

    assert (outcome.tally.hits, outcome.tally.shots, outcome.notes) == (20, 20, [])


def test_with_a_turn_rate_it_fires_only_once_it_has_turned():
    outcome = shoot((4, 4, 0), 1.2, turn_rate=math.radians(45))

    assert times_of(outcome, "FIRED") == pytest.approx([1], abs=2 / 60)
    assert outcome.turns[-1, 0] == pytest.approx(math.pi / 4)


def test_only_a_leading_turret_hits_a_player_who_runs_across():
    direct, leading = (
        shoot(lambda time: (6, 3 * time - 4, 0), 2.9, bullet_speed=20, leads=leads)
        for leads in (False, True)
    )

    assert direct.tally.hits == 0
    # The first shot leaves before the player has moved.
    assert leading.tally.hits == leading.tally.shots - 1 == 5


def test_a_patrolling_turret_walks_on_while_it_faces_the_player():
    path = np.array([[0.0, 0, 0], [9, 0, 0]])
    guard = actor(sector={}, patrol=Patrol(path, speed=2), turret=Turret())

    outcome = play(room(), [guard], (4, 3, 0), 2)

    np.testing.assert_allclose(outcome.origins[-1, 0], [4, 0, 0], atol=1e-9)
    assert outcome.turns[-1, 0] == pytest.approx(math.pi / 2)
    assert outcome.tally.hits == 4


def test_too_many_bullets_are_refused(monkeypatch):
    monkeypatch.setattr(bullets, "MAX_SHOTS", 10)

    with pytest.raises(EncounterError, match="more than 10 bullets"):
        shoot((5, 0, 0), 1, cooldown=0)


def test_a_blind_turret_and_a_still_bullet_are_refused():
    with pytest.raises(EncounterError, match="give it a sector"):
        actor(turret=Turret()).require_armed()
    with pytest.raises(EncounterError, match="raise Bullet Speed"):
        actor(sector={}, turret=Turret(bullet_speed=0)).require_armed()
