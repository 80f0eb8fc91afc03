import numpy as np
import pytest
from support.missiles import between, flights_of, outcome, sharpest_turn, swarm
from support.shapes import box, geometry, plane, shifted

from encounter_kit.core.missiles.paths.spiral import Spiral
from encounter_kit.core.missiles.paths.volley import Course, Volley
from encounter_kit.core.numerics.triangles import offsets_from
from encounter_kit.core.world.geometry import Piece
from encounter_kit.core.world.level import AnimatedLevel
from encounter_kit.core.world.nearest import NearestTriangles

GROUND = plane((-200, -200), (200, 200))
ON_THE_GROUND = between((0, -20, 0), (0, 20, 0))
STRAIGHT = Volley(1, Spiral(radius=0), Course(clearance=0.5))


def level_of(*boxes, ground=GROUND):
    return AnimatedLevel(geometry(ground, *(box(*corners) for corners in boxes)))


def gap_to(boxes, flight):
    points = flight.at(np.linspace(flight.times[0], flight.times[-1], 2000))
    outside = (
        np.maximum(np.maximum(low - points, points - high), 0) for low, high in np.array(boxes)
    )
    return min(np.linalg.norm(each, axis=1).min() for each in outside)


@pytest.mark.parametrize("count", [1, 3, 5, 700])
def test_the_nearest_triangle_is_the_one_that_trying_all_gives(count):
    random = np.random.default_rng(count)
    triangles = random.normal(size=(count, 1, 3)) * 4 + random.normal(size=(count, 3, 3))
    points = random.normal(size=(60, 3)) * 4
    tried = [
        np.linalg.norm(offsets_from(triangles, np.tile(p, (count, 1))), axis=1) for p in points
    ]
    found, distances = NearestTriangles(triangles).within(points, 3.0)
    assert distances == pytest.approx(np.min(tried, axis=1).clip(max=3))
    assert (found == np.where(distances < 3, np.argmin(tried, axis=1), -1)).all()


def test_a_swarm_parts_round_a_tower_by_its_clearance_and_hits_on_time():
    tower = ((-4, -4, 0), (4, 4, 20))
    volley = swarm(count=12, clearance=1.5)
    flights = outcome(volley, ON_THE_GROUND, level_of(tower)).flights
    for flight, plain in zip(flights, flights_of(volley, ON_THE_GROUND), strict=True):
        assert (flight.times[[0, -1]] == plain.times[[0, -1]]).all()
        assert flight.points[[0, -1]] == pytest.approx(np.array([(0, -20, 0), (0, 20, 0)]))
        assert gap_to([tower], flight) > 1.48 and sharpest_turn(flight.points) < 20
        assert flight.points[np.abs(flight.points[:, 1]) < 12, 2].min() > 1.48
    beside = [flight.points[np.abs(flight.points[:, 1]).argmin(), 0] for flight in flights]
    assert min(beside) < -5 and max(beside) > 5


@pytest.mark.parametrize("ground", [GROUND, GROUND[:, ::-1], box((-99, -99, -9), (99, 99, 0))])
def test_no_missile_dives_under_the_ground_that_it_starts_on(ground):
    flights = outcome(swarm(count=10), ON_THE_GROUND, level_of(ground=ground)).flights
    assert min(flight.points[1:-1, 2].min() for flight in flights) > 0


def test_a_target_in_the_corner_of_ground_and_wall_is_reached():
    result = outcome(swarm(count=4), ON_THE_GROUND, level_of(((-5, 20, -1), (5, 21, 9))))
    assert not result.strikes
    assert min(flight.points[1:-1, 2].min() for flight in result.flights) > 0


def test_a_path_with_room_is_left_exactly_as_it_is():
    ends = between((0, 0, 3), (0, 30, 3))
    volley = Volley(3, course=Course(clearance=1))
    for flight, plain in zip(
        outcome(volley, ends, level_of()).flights, flights_of(volley, ends), strict=True
    ):
        assert (flight.points == plain.points).all()


def test_a_wide_spiral_narrows_to_pass_a_door():
    room = [
        *(((-10, 10, 0), (3, 10.3, 6)), ((5, 10, 0), (10, 10.3, 6)), ((3, 10, 2.5), (5, 10.3, 6))),
        *(((-10, 10, 0), (-9.7, 26, 6)), ((9.7, 10, 0), (10, 26, 6))),
        *(((-10, 26, 0), (10, 26.3, 6)), ((-10, 10, 6), (10, 26.3, 6.3))),
    ]
    volley = Volley(2, Spiral(radius=2), Course(clearance=0.5))
    for flight in outcome(volley, between((0, -15, 3), (-5, 20, 1)), level_of(*room)).flights:
        assert gap_to(room, flight) > 0.45 and sharpest_turn(flight.points) < 25


def test_it_finds_the_end_of_a_wall_far_longer_than_the_shot():
    wall = ((-30, 0, 0), (30, 1, 45))
    (flight,) = outcome(STRAIGHT, between((0, -10, 1), (0, 10, 1)), level_of(wall)).flights
    assert gap_to([wall], flight) > 0.45 and sharpest_turn(flight.points) < 25


def test_with_no_way_in_the_missile_keeps_its_path_and_is_named():
    level, ends = level_of(((-3, 17, -1), (3, 23, 5))), between((0, -20, 1), (0, 20, 1))
    result = outcome(STRAIGHT, ends, level)
    assert result.strikes[0].blocker == "1" and not result.flights[0].points[:, 0].any()


def test_a_door_is_steered_round_only_where_it_is_shut_when_the_missile_comes():
    door = box((-3, 15, -3), (3, 15.2, 3))
    poses = tuple((Piece(door, shifted(z=z)),) for z in (0, 50))
    for shut_later, bends in ((False, False), (True, True)):
        order = np.array([1, 0] if shut_later else [0, 1])
        level = AnimatedLevel(
            geometry(box((90, 0, 0), (91, 1, 1))), poses, np.array([0, 0.6]), order
        )
        result = outcome(STRAIGHT, between(), level)
        assert not result.strikes and (np.abs(result.flights[0].points[:, ::2]).max() > 3) == bends
