import math

import numpy as np
import pytest
import shapely
from support.shapes import box, geometry, plane, read_obj
from support.simulation import actor, play, room, stairs, times_of

from encounter_kit.core import EncounterError
from encounter_kit.core.movement.body import Body
from encounter_kit.core.movement.walking import Ground
from encounter_kit.core.numerics.arrays import UP
from encounter_kit.core.perception.gazes import Gazes
from encounter_kit.core.simulation.encounter import step_times
from encounter_kit.core.simulation.patrols import Round
from encounter_kit.core.simulation.roles import Actor, Patrol
from encounter_kit.core.world.level import AnimatedLevel

FAR = (100, 100, 0)
LINE = np.array([[0.0, 0, 0], [4, 0, 0]])
SQUARE = np.array([[0.0, 0, 0], [2, 0, 0], [2, 2, 0], [0, 2, 0]])


def patrol(duration, *, level=None, origin_height=0.0, **settings):
    guard = actor((9, 9, 9), patrol=Patrol(**settings), origin_height=origin_height)
    outcome = play(level or room(), [guard], FAR, duration)
    return outcome.origins[:, 0], outcome.turns[:, 0]


def test_an_open_path_is_walked_there_and_back_with_a_pause_at_each_end():
    places, _ = patrol(7, path=LINE, speed=2, pause=1)

    expected = np.interp(np.arange(421) / 60, [0, 2, 3, 5, 6, 7], [0, 4, 4, 0, 0, 2])
    np.testing.assert_allclose(places[:, 0], expected, atol=1e-9)


def test_a_loop_closes_and_starts_where_it_is_told():
    places, _ = patrol(4, path=SQUARE, speed=2, loop=True, start=0.25)

    np.testing.assert_allclose(places[::60], SQUARE[[1, 2, 3, 0, 1]], atol=1e-9)


def test_it_pauses_at_each_stop():
    places, _ = patrol(4, path=SQUARE, speed=2, loop=True, pause=1, stops=np.arange(4))

    np.testing.assert_allclose(places[::60], SQUARE[[0, 1, 1, 2, 2]], atol=1e-9)


def test_it_takes_a_corner_at_its_turn_rate():
    _, turns = patrol(3, path=SQUARE, speed=1, turn_rate=math.pi)

    assert np.abs(np.diff(turns)).max() == pytest.approx(math.pi / 60)
    np.testing.assert_allclose(turns[[0, 119, 152]], [0, 0, math.pi / 2], atol=1e-9)


def test_a_standing_guard_sweeps_about_its_own_facing_and_sees_what_it_passes():
    guard = actor(sector={"angle": math.radians(20)}, patrol=Patrol(sweep_angle=math.pi))

    outcome = play(room(), [guard], (0, 5, 0), 4)

    np.testing.assert_allclose(outcome.turns[::60, 0], [0, np.pi / 2, 0, -np.pi / 2, 0], atol=1e-9)
    in_view = math.asin(80 / 90) / (math.pi / 2)
    assert times_of(outcome, "SPOTTED") == pytest.approx([in_view], abs=1 / 60)
    assert times_of(outcome, "LOST") == pytest.approx([2 - in_view], abs=1 / 60)
    assert outcome.tally.time_seen == pytest.approx(2 - 2 * in_view, abs=2 / 60)


def test_a_flat_curve_climbs_the_stairs_under_it_with_the_origin_above_the_feet():
    path = LINE - np.array([1, 0, 0])

    places, _ = patrol(2, level=room(stairs(8)), path=path, speed=2, origin_height=0.9)

    np.testing.assert_allclose(places[[0, -1]], [[-1, 0, 0.9], [3, 0, 1.6 + 0.9]], atol=1e-9)


def test_a_path_under_a_bridge_stays_under_it():
    places, _ = patrol(2, level=room(box((1, -1, 2.2), (3, 1, 2.4))), path=LINE, speed=2)

    assert not places[:, 2].any()


@pytest.mark.parametrize("how", [{"level": AnimatedLevel(geometry())}, {"follow_floor": False}])
def test_above_no_floor_or_off_it_it_walks_the_curve_itself(how):
    places, _ = patrol(1, path=np.array([[0.0, 0, 0], [4, 0, 3]]), speed=5, **how)

    np.testing.assert_allclose(places[-1], [4, 0, 3], atol=1e-9)


@pytest.mark.parametrize("settings", [{"path": LINE, "speed": 0}, {"path": LINE[[0, 0]]}])
def test_with_no_speed_or_no_length_it_stands_at_the_start(settings):
    places, turns = patrol(1, **settings)

    assert not places.any()
    assert not turns.any()


def test_a_wall_with_no_way_round_gets_a_note():
    outcome = play(room(box((2, -13, 0), (2.2, 13, 3))), [actor(patrol=Patrol(LINE))], FAR, 0.1)

    assert outcome.notes == ["The patrol of 'Guard' goes through a wall"]


def test_a_guard_without_a_role_watches_along_its_own_animation():
    bearings = step_times(2, 1) * math.pi
    forwards = np.stack([np.cos(bearings), np.sin(bearings), 0 * bearings], axis=1)
    gazes = Gazes.of((0, 0, 1.6), forwards, angle=math.pi / 2)

    outcome = play(room(), [Actor("Camera", np.zeros((1, 3)), forwards, gazes)], (-5, 0, 0), 2)

    assert times_of(outcome, "SPOTTED") == pytest.approx([0.75])
    np.testing.assert_allclose(np.sin(outcome.turns / 2), 0, atol=1e-9)


@pytest.mark.parametrize(
    ("settings", "words"),
    [({"path": np.zeros((0, 3))}, "is empty"), ({"speed": math.nan}, "finite speed")],
)
def test_a_bad_patrol_is_refused_by_name(settings, words):
    with pytest.raises(EncounterError, match=words) as refusal:
        actor(patrol=Patrol(**settings))

    assert "'Guard'" in str(refusal.value)


def test_a_run_past_the_limit_is_refused_with_a_length_that_fits():
    with pytest.raises(EncounterError, match="at most 166 s"):
        step_times(600, 1000)


@pytest.mark.parametrize("height", [5.0, -0.5])
def test_a_curve_high_over_the_floor_or_sunk_into_it_is_walked_on_it_and_across_a_gap(height):
    level = AnimatedLevel(geometry(plane((-1, -1), (1, 1)), plane((2, -1), (5, 1))))

    places, _ = patrol(2, level=level, path=LINE + np.array([0, 0, height]), speed=2)

    np.testing.assert_allclose(places[:, 2], 0, atol=1e-9)


def faults(level, path, **settings):
    return Round.of(Patrol(np.array(path, float), **settings), Ground(level, Body())).faults


def test_the_places_where_it_crosses_a_wall_or_leaves_the_floor_are_known():
    found = faults(room(box((2, -13, 0), (2.2, 13, 3))), [(0, 0, 0), (14, 0, 0)])

    np.testing.assert_allclose(found.walls, [[2, 0, 0]], atol=1e-3)
    np.testing.assert_allclose(found.voids, [[12.2, 0, 0]], atol=0.11)
    assert found.told("A")[1][0] == "The patrol of 'A' leaves the floor"


def test_it_stays_on_boards_with_gaps_between_them():
    boards = [box((x, -1, -0.05), (x + 0.14, 1, 0)) for x in np.arange(-0.445, 5, 0.15)]
    level = AnimatedLevel(geometry(plane((-9, -9), (9, 9), -1), *boards))

    outcome = play(level, [actor(patrol=Patrol(LINE, speed=2))], FAR, 2)

    np.testing.assert_allclose(outcome.origins[:, 0, 2], 0, atol=1e-9)
    assert not outcome.notes


def test_a_path_drawn_on_the_plan_of_the_dungeon_is_walked_on_the_stairs_above_it(levels):
    level = AnimatedLevel(geometry(read_obj(levels / "recast/dungeon.obj")))
    path = np.array([(-20, 10, 0), (-17, 17, 0), (-10, 20, 0)], float)

    outcome = play(level, [actor(patrol=Patrol(path, speed=5))], FAR, 3)

    feet = outcome.origins[:, 0]
    supported = level.fixed.solid_blockers.blocked(feet + 0.4 * UP, feet - 0.4 * UP)
    assert supported.mean() > 0.5
    assert supported.all() or "The patrol of 'Guard' leaves the floor" in outcome.notes


@pytest.mark.parametrize("reach", [3, 30])
def test_waypoints_are_joined_by_the_shortest_walk_round_a_wall(reach):
    wall = box((1.9, -reach, 0), (2.1, reach + 1, 3))
    level = AnimatedLevel(geometry(plane((-250, -250), (250, 250)), wall))
    patrol = Patrol(LINE + UP, navigates=True, pause=1, stops=np.arange(2))

    found = Round.of(patrol, Ground(level, Body()))

    line = shapely.LineString(found.points[:, :2])
    shortest = 2 * math.hypot(1.9, reach + 0.3) + 0.2
    assert shortest - 0.1 < line.length / 2 < 1.06 * shortest
    assert line.distance(shapely.box(1.9, -reach, 2.1, reach + 1)) > 0.26
    np.testing.assert_allclose(found.points[:-1][found.standing], LINE[::-1], atol=1e-9)
    assert not found.faults.told("Guard")


def test_waypoints_that_no_walk_joins_are_joined_by_a_line_and_the_wall_is_marked():
    found = faults(room(box((2, -13, 0), (2.2, 13, 3))), LINE, navigates=True)

    np.testing.assert_allclose(found.walls, [[2, 0, 0]], atol=1e-3)


@pytest.mark.parametrize("end", [(1, 0), (0.6, 0.8), (-0.28, 0.96), (-0.8, -0.6), (0.96, -0.28)])
def test_a_half_turn_always_goes_to_the_right(end):
    walker = actor(patrol=Patrol(np.array([(0.0, 0, 0), (*end, 0)]), speed=1.0))
    turns = np.diff(play(room(), [walker], (9, 9, 0), 2.9).turns[:, 0])
    assert turns.max() < 1e-9 and turns.sum() == pytest.approx(-2 * np.pi)
