import math
from dataclasses import replace

import numpy as np
import pytest
from support.levels import doorway, wall
from support.shapes import box, geometry, plane, quad, shifted, turned
from support.simulation import FLOOR, actor, play, room, stairs, times_of

from encounter_kit.core.movement.body import Body
from encounter_kit.core.movement.links import Link
from encounter_kit.core.simulation.encounter import simulate
from encounter_kit.core.simulation.roles import Chaser, Patrol, Player
from encounter_kit.core.work import finish
from encounter_kit.core.world.geometry import Piece
from encounter_kit.core.world.level import AnimatedLevel

FAR = (100, 100, 0)


def chase(track, duration, level=None, at=(0, 0, 0), **settings):
    outcome = play(level or room(), [actor(at, chaser=Chaser(**settings))], track, duration)
    return outcome, outcome.origins[:, 0]


def vanishing(place, time):
    return lambda now: place if now < time else FAR


def test_a_chaser_follows_from_1_9_m_and_stops_at_its_stop_distance():
    outcome, places = chase((1.9, 0, 0), 2)

    np.testing.assert_allclose(places[[30, -1], 0], [1.0, 1.8], atol=1e-3)
    # The capsule is 0.3 m wide, so it is caught from 0.4 m, after 1.5 m at 2 m/s.
    assert times_of(outcome, "CAUGHT") == pytest.approx([0.75], abs=1.01 / 60)


def test_a_chaser_2_1_m_away_stays():
    outcome, places = chase((2.1, 0, 0), 1)

    assert not places.any()
    assert not outcome.events


def test_an_eased_chaser_closes_the_gap_exponentially():
    _, places = chase((2, 0, 0), 1, eased=True, speed=1.5)

    np.testing.assert_allclose(2 - places[:, 0], 2 * np.exp(-1.5 * np.arange(61) / 60))


def test_once_alert_it_follows_out_to_its_lose_radius():
    outcome, _ = chase(lambda time: (1.5 + 3 * time, 0, 0), 3, memory=0)

    assert times_of(outcome, "LOST") == pytest.approx([1.5], abs=1.01 / 60)


@pytest.mark.parametrize(("returns", "end"), [(True, 0.0), (False, 1.9)])
def test_it_goes_to_the_last_known_place_then_stays_or_returns(returns, end):
    outcome, places = chase(vanishing((2, 0, 0), 0.1), 4, returns=returns, memory=2)

    assert places[120, 0] == pytest.approx(1.9)
    assert times_of(outcome, "LOST") == pytest.approx([2 + 5 / 60])
    assert places[-1, 0] == pytest.approx(end)


def test_with_a_sector_it_chases_on_sight_but_not_through_a_wall():
    guard = actor(sector={}, chaser=Chaser())

    seen = play(room(), [guard], (8, 0, 0), 1)
    hidden = play(room(box((4, -3, 0), (4.2, 3, 3))), [guard], (8, 0, 0), 1)

    assert seen.origins[-1, 0, 0] == pytest.approx(2)
    assert not hidden.origins.any()


def test_a_patrol_takes_up_its_round_where_it_left_it():
    path = np.array([[0.0, 0, 0], [10, 0, 0]])
    guard = actor(patrol=Patrol(path, speed=1), chaser=Chaser(memory=0))

    places = play(room(), [guard], lambda t: (1, 1.9, 0) if 1 <= t < 1.5 else FAR, 4).origins[:, 0]

    assert places[90, 1] == pytest.approx(1, abs=1e-3)
    np.testing.assert_allclose(places[-1], [3, 0, 0], atol=0.04)
    assert np.linalg.norm(np.diff(places, axis=0), axis=1).max() < 2.01 / 60


def test_it_neither_passes_nor_catches_through_a_wall():
    level = room(box((1, -12, 0), (1.05, 12, 3)))

    outcome, places = chase((1.4, 0, 0), 2, level, stop_distance=0.5)

    assert places[:, 0].max() <= 0.7 + 1e-6
    assert not times_of(outcome, "CAUGHT")


def test_it_climbs_stairs_and_keeps_its_origin_as_high_above_the_floor_as_it_was():
    _, places = chase((3.5, 0, 1.6), 3, room(stairs(8)), at=(-1, 0, 0.9), detect_radius=6)

    np.testing.assert_allclose(places[-1], [3.4, 0, 1.6 + 0.9], atol=0.03)


def test_a_player_on_the_storey_above_is_not_noticed():
    outcome, _ = chase((0.5, 0, 3), 0.2, room(box((-3, -3, 2.8), (3, 3, 3))))

    assert not outcome.events


def test_above_no_floor_it_keeps_its_height_and_says_so():
    outcome, places = chase((1.5, 0, 5), 1, AnimatedLevel(geometry()), at=(0, 0, 5))

    np.testing.assert_allclose(places[-1], [1.4, 0, 5])
    assert outcome.notes == ["'Guard' is above no floor, so it keeps its height"]


def test_at_a_speed_of_0_it_only_turns_to_the_player():
    outcome, places = chase((0, 1.5, 0), 1, speed=0)

    assert not places.any()
    assert outcome.turns[-1, 0] == pytest.approx(math.pi / 2)


def test_it_catches_again_only_after_an_escape():
    outcome, _ = chase(lambda time: (0.3 if time < 1 else 1.9, 0, 0), 3)

    assert outcome.tally.catches == 2


def test_it_goes_around_a_wall_and_comes_back_the_same_way():
    level = room(box((1, -3, 0), (1.1, 3, 3)))

    outcome, places = chase(vanishing((1.9, 0, 0), 5), 11, level, lose_radius=9, memory=0)

    # Round the wall's end at the body's radius is about 7.2 m, less 0.4 m of reach.
    assert 6.5 / 2 < times_of(outcome, "CAUGHT")[0] < 8.5 / 2
    assert not ((np.abs(places[:, 0] - 1.05) < 0.2) & (np.abs(places[:, 1]) < 3)).any()
    assert not places[-1].any()


def keyed_wall(half, shut, *meshes):
    """Across the way at x = 1, between the two `shut` times, and otherwise high overhead."""
    leaf, times = box((1, -half, 0), (1.1, half, 3)), np.arange(0, 12, 0.1)
    poses = tuple((Piece(leaf, shifted(0, 0, z)),) for z in (5, 0))
    is_down = (shut[0] <= times) & (times < shut[1])
    return replace(room(*meshes), poses=poses, times=times, pose_of_sample=is_down.astype(np.intp))


@pytest.mark.parametrize("comes", [0, 1])
def test_it_goes_around_a_keyed_wall(comes):
    level = keyed_wall(3, (comes, 99))

    outcome, _ = chase((1.9, 0, 0), 8, level, at=(-1.5, 0, 0), detect_radius=9)

    # From where it is by then, to the wall's end at the body's radius, and back to within 0.4 m.
    metres = 2 * comes + math.hypot(2.5 - 2 * comes, 3.3) + 0.1 + math.hypot(0.8, 3.3) - 0.4
    assert metres / 2 < times_of(outcome, "CAUGHT")[0] < 1.2 * metres / 2


@pytest.mark.parametrize(("other_way", "seconds"), [(True, 2 * 6.2 / 2), (False, 8 + 0.8 / 2)])
def test_at_a_shut_gate_it_takes_another_doorway_or_else_waits(other_way, seconds):
    spans = (-12, -0.5), (0.5, 6), (7 if other_way else 6, 12)
    level = keyed_wall(0.5, (0, 8), *(wall((0.95, low), (1.15, high)) for low, high in spans))

    outcome, _ = chase((1.9, 0, 0), 10, level, detect_radius=9)

    assert times_of(outcome, "CAUGHT") == pytest.approx([seconds], abs=0.6)


def test_it_goes_around_a_pit():
    slabs = [((-3, -3), (0, 3)), ((2, -3), (5, 3)), ((0, 2), (2, 3))]
    level = AnimatedLevel(geometry(*(plane(*slab) for slab in slabs)))

    outcome, places = chase((3, 0, 0), 5, level, at=(-1, 0, 0), detect_radius=9)

    assert outcome.tally.catches == 1
    assert places[np.abs(places[:, 0] - 1) < 0.8, 1].min() >= 1.9 - 1e-6


def test_it_finds_the_stairs_to_a_player_above():
    outcome, places = chase((4, 0, 1.6), 7, room(stairs(8)), at=(5.5, 0, 0), detect_radius=9)

    assert outcome.tally.catches == 1
    assert places[-1, 2] == pytest.approx(1.6)


def hunt(meshes, at, player, duration, links=(), **body):
    chaser = actor(at, chaser=Chaser(detect_radius=20))
    feet = np.tile(np.array(player, float), (60 * duration, 1))
    level, rules = AnimatedLevel(geometry(*meshes)), Player(Body(**body))
    return finish(simulate(level, [chaser], rules, feet, links=links))


@pytest.mark.parametrize("half", [6, 250])
def test_it_comes_in_by_the_door_however_large_the_ground_is(half):
    walls = [*doorway(1.0, at=2, reach=3), wall((0, -3), (5, -2.8)), wall((0, 2.8), (5, 3))]
    meshes = [plane((-half, -half), (half, half)), *walls, wall((5, -3), (5.2, 3))]

    assert hunt(meshes, (-2, -1, 0), (2, -1, 0), 5).tally.catches == 1


@pytest.mark.parametrize("angle", [0, 0.5])
def test_it_gets_through_a_door_that_it_only_just_fits(angle):
    meshes = [turned(mesh, angle) for mesh in (FLOOR, *doorway(0.64, at=2, reach=13))]

    assert hunt(meshes, *turned([(-2, -1, 0), (2, -1, 0)], angle), 6).tally.catches == 1


def test_it_stays_out_of_the_slab_over_a_ramp():
    ramp = quad((0, -2, 0), (8, -2, 2.4), (8, 2, 2.4), (0, 2, 0))

    outcome = hunt([FLOOR, ramp, box((-2, -3, 2.5), (9, 3, 2.7))], (-1, 0, 0), (7, 0, 2.7), 4)

    assert 0.6 < outcome.origins[:, 0, 2].max() <= 0.701


@pytest.mark.parametrize(("max_drop", "catches"), [(0, 0), (3, 1)])
def test_it_finds_the_gap_in_the_railing_and_drops_to_the_player(max_drop, catches):
    meshes = [FLOOR, box((-4, -4, 0), (0, 4, 2)), box((-0.1, -4, 2), (0, 2.5, 3.2))]

    outcome = hunt(meshes, (-2, 0, 2), (3, 0, 0), 6, max_drop=max_drop, jump_height=2)

    assert outcome.tally.catches == catches
    assert outcome.origins[:, 0, 2].max() <= 2 + 1e-9


def test_it_goes_round_a_pit_that_it_could_drop_into():
    slabs = [((-3, -3), (0, 3)), ((2, -3), (5, 3)), ((0, 2), (2, 3))]
    meshes = [*(plane(*slab) for slab in slabs), plane((0, -3), (2, 2), -2)]

    assert hunt(meshes, (-1, 0, 0), (3, 0, 0), 5, max_drop=3).tally.catches == 1


def test_it_climbs_a_ladder_to_the_player_in_the_time_that_takes():
    ladder = Link("Ladder", np.array([0.5, 3, 0]), np.array([-0.5, 3, 4]), duration=2.0)

    outcome = hunt([FLOOR, box((-4, -4, 0), (0, 4, 4))], (3, 0, 0), (-2, 0, 4), 8, [ladder])

    on_foot = (math.hypot(2.5, 3) + math.hypot(1.5, 3) - 0.4) / 2
    assert times_of(outcome, "CAUGHT") == pytest.approx([on_foot + 2], abs=0.5)
