"""With slopes off. All that does not depend on them is in test_slope_roll.py."""

import math
from functools import partial

import numpy as np
import pytest
from support import balls
from support.balls import centres
from support.floors import ICE, MUD, STONE, level
from support.shapes import box, plane, quad, read_obj, shifted

from encounter_kit.core import EncounterError
from encounter_kit.core.ball.trajectory import Ending
from encounter_kit.core.world.geometry import UNTAGGED, Piece
from encounter_kit.core.world.level import AnimatedLevel

GROUND = box((-50, -50, -1), (50, 50, 0))
WALL = box((3, -50, 0), (4, 50, 3))


roll = partial(balls.roll, slopes=False)


def test_on_one_surface_it_slows_exponentially_and_stops_after_speed_over_drag():
    trajectory = roll((GROUND, STONE), velocity=(3, 4, 9), starts=2.0)
    assert trajectory.ending is Ending.STOPS
    assert trajectory.distance == pytest.approx(5 / 0.5, abs=5e-5)
    times = np.linspace(0, 40, 333)
    travelled = 10 * (1 - np.exp(-0.5 * np.maximum(times - 2, 0)))
    expected = travelled[:, None] * (0.6, 0.8, 0) + np.array([0, 0, 0.5])
    assert trajectory.at(times)[0] == pytest.approx(expected, abs=5e-5)


def test_from_ice_onto_mud_each_takes_its_share_of_the_speed():
    trajectory = roll((GROUND, ICE), (plane((5.03, -9), (30, 9)), MUD))
    assert trajectory.distance == pytest.approx(5.03 + (4 - 0.1 * 5.03) / 2, abs=2e-3)


def test_the_point_that_touches_the_floor_never_slips_even_after_a_bounce():
    trajectory = roll((GROUND, STONE), (WALL, UNTAGGED), velocity=(4, 3, 0))
    times = np.linspace(0.05, 5, 30)
    (here, before), (there, after) = trajectory.at(times), trajectory.at(times + 1e-6)
    lowest = after @ before.transpose(0, 2, 1) @ (0, 0, -0.5) - np.array([0, 0, -0.5])
    assert np.abs(there - here + lowest).max() < 1e-9 < np.abs(there - here).max(axis=1).min()
    turns = trajectory.at(np.linspace(0, 3, 3000))[1]
    assert np.abs(np.diff(turns, axis=0)).max() < 0.011


@pytest.mark.parametrize("bounce", [0, 0.5, 1])
def test_a_wall_gives_back_its_share_of_the_speed_towards_it(bounce):
    trajectory = roll((GROUND, STONE), (WALL, UNTAGGED), velocity=(4, 3, 0), bounce=bounce)
    assert trajectory.path[:, 0].max() == pytest.approx(2.5, abs=1e-4)
    assert trajectory.path[-1] == pytest.approx([2.5 - bounce * 5.5, 6, 0.5], abs=1e-4)


def test_it_keeps_one_radius_from_a_ramp():
    ramp = quad((1, -5, 0), (21, -5, 10), (21, 5, 10), (1, 5, 0))
    trajectory = roll((GROUND, STONE), (ramp, STONE))
    x, _, z = trajectory.path[trajectory.path[:, 0] > 1].T
    assert (z - (x - 1) / 2) / math.hypot(1, 0.5) == pytest.approx(0.5, abs=1e-4)
    assert trajectory.distance == pytest.approx(8, abs=1e-4)


def test_it_stays_on_a_slope_and_rolls_straight_across_one():
    ramp = quad((-10, -50, -5), (10, -50, 5), (10, 50, 5), (-10, 50, -5))
    assert not roll((ramp, STONE), velocity=(0, 0, 0)).moves
    assert roll((ramp, STONE), velocity=(0, 4, 0)).path[-1, :2] == pytest.approx([0, 8], abs=1e-4)


def test_it_climbs_a_low_kerb_but_not_a_high_one_and_passes_under_a_bridge():
    def end(obstacle):
        return roll((GROUND, STONE), (obstacle, STONE)).path[-1]

    assert end(box((2, -5, 0), (20, 5, 0.1)))[2] == pytest.approx(0.6, abs=1e-4)
    assert end(box((2, -5, 0), (20, 5, 0.4)))[0] < 2
    assert end(box((2, -5, 1.05), (4, 5, 1.3))) == pytest.approx([8, 0, 0.5], abs=1e-4)


def test_it_falls_from_a_ledge_under_gravity():
    trajectory = roll((GROUND - (0, 0, 5), STONE), (box((-2, -2, -5), (1, 2, 0)), STONE))
    heights = trajectory.at(np.arange(0, 3, 0.01))[0][:, 2]
    in_the_air = np.flatnonzero((heights < -1) & (heights > -4))
    assert np.diff(heights[in_the_air], 2) / 0.01**2 == pytest.approx(-9.81, abs=0.02)
    assert heights[-1] == pytest.approx(-4.5, abs=1e-4)


def test_a_fast_ball_clears_a_gap_that_a_slow_one_falls_into():
    banks = (box((-2, -2, -5), (1, 2, 0)), ICE), (box((2.5, -2, -5), (200, 2, -0.5)), ICE)
    pit = (GROUND - (0, 0, 5), MUD)
    assert roll(pit, *banks, velocity=(8, 0, 0)).path[-1, 2] == pytest.approx(0, abs=1e-4)
    assert roll(pit, *banks, velocity=(1, 0, 0)).path[-1, 2] == pytest.approx(-4.5, abs=1e-4)


def test_it_takes_steep_stairs_down_but_not_up():
    stairs = [(box((-1, -2, -3), (1 + 0.4 * i, 2, -0.3 * i)), STONE) for i in range(6)]
    floors = (GROUND - (0, 0, 2), STONE), *stairs
    assert roll(*floors).path[-1, 2] == pytest.approx(-1.5, abs=1e-4)
    assert roll(*floors, start=(6, 0, -1.5), velocity=(-4, 0, 0)).path[:, 2].max() < -1.4


@pytest.mark.parametrize("height", [0, 0.3, 4])
def test_a_sunk_or_raised_ball_comes_to_the_floor(height):
    trajectory = roll((GROUND, STONE), start=(0, 0, height), velocity=(0, 0, 0))
    assert trajectory.distance == pytest.approx(0) and trajectory.ending is Ending.STOPS
    assert trajectory.at(np.array([5.0]))[0][0] == pytest.approx([0, 0, 0.5], abs=1e-4)


def test_it_falls_where_the_floor_ends():
    assert roll((plane((-1, -1), (3.01, 1)), ICE)).ending is Ending.FALLS


def test_without_drag_it_rolls_on_for_as_long_as_is_asked():
    trajectory = roll((GROUND, UNTAGGED), until=3.0)
    assert trajectory.ending is Ending.ROLLS_ON
    assert trajectory.at(np.array([3.0]))[0][0] == pytest.approx([12, 0, 0.5])


def test_a_door_stops_it_only_while_it_is_shut():
    def end(opens_at):
        poses = (Piece(WALL, np.eye(4)),), (Piece(WALL, shifted(z=5)),)
        times = np.arange(0, 3, 0.1)
        door = AnimatedLevel(level((GROUND, STONE)), poses, times, (times >= opens_at).astype(int))
        return roll(door).path[-1]

    assert end(opens_at=0.4)[0] == pytest.approx(8, abs=1e-4)
    assert end(opens_at=1.5)[0] == pytest.approx(2.5 - 5.5 / 2, abs=1e-4)


def test_no_floor_and_no_radius_are_refused():
    with pytest.raises(EncounterError, match="no floor"):
        roll((WALL, STONE))
    with pytest.raises(EncounterError, match="radius of 1 mm"):
        roll((GROUND, ICE), radius=0.0)


def test_in_the_dungeon_it_never_passes_through_a_wall_or_floor(levels):
    triangles = read_obj(levels / "recast/dungeon.obj")
    dungeon, rng = AnimatedLevel(level((triangles, STONE))), np.random.default_rng(3)
    areas = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])[:, 2]
    distances = []
    for face in rng.choice(np.flatnonzero(areas > 6), 12):
        start = triangles[face].mean(axis=0) + np.array([0, 0, 0.5])
        trajectory = roll(
            dungeon, start=start, velocity=rng.normal(size=3) * 8, bounce=0.8, until=10
        )
        places = centres(trajectory, np.arange(0, 10, 0.01))
        assert not dungeon.fixed.solid_blockers.blocked(places[:-1], places[1:]).any()
        distances.append(trajectory.distance)
    assert np.median(distances) > 5
