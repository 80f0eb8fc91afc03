import math

import numpy as np
import pytest
from support.floors import ICE, MUD, STONE, level
from support.shapes import box, plane, quad, read_obj, shifted

from encounter_kit.core import EncounterError
from encounter_kit.core.areas.overlap import Floors
from encounter_kit.core.ball import roll as rolling
from encounter_kit.core.ball.roll import Roll
from encounter_kit.core.ball.trajectory import Ending
from encounter_kit.core.work import finish
from encounter_kit.core.world.geometry import UNTAGGED, Piece
from encounter_kit.core.world.level import AnimatedLevel

GROUND = box((-50, -50, -1), (50, 50, 0))
WALL = box((3, -50, 0), (4, 50, 3))


def roll(*floors, velocity=(4, 0, 0), start=(0, 0, 0.5), bounce=0.5, **limits):
    ball = Roll(np.array(start), np.array(velocity), 0.5, bounce)
    return finish(ball.trajectory(Floors(AnimatedLevel(level(*floors))), **limits))


def test_on_one_surface_it_slows_exponentially_and_stops_after_speed_over_drag():
    trajectory = roll((GROUND, STONE), velocity=(3, 4, 9), start_time=2.0)
    assert trajectory.ending is Ending.STOPS
    assert trajectory.distance == pytest.approx(5 / 0.5, abs=1e-9)
    times = np.linspace(0, 40, 333)
    travelled = 10 * (1 - np.exp(-0.5 * np.maximum(times - 2, 0)))
    expected = travelled[:, None] * (0.6, 0.8, 0) + np.array([0, 0, 0.5])
    assert trajectory.at(times)[0] == pytest.approx(expected, abs=1e-9)


def test_from_ice_onto_mud_each_takes_its_share_of_the_speed():
    trajectory = roll((GROUND, ICE), (plane((5.03, -9), (30, 9)), MUD))
    assert trajectory.distance == pytest.approx(5.03 + (4 - 0.1 * 5.03) / 2, abs=1e-3)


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
    assert trajectory.points[:, 0].max() == pytest.approx(2.5, abs=1e-6)
    assert trajectory.points[-1] == pytest.approx([2.5 - bounce * 5.5, 6, 0.5], abs=1e-6)


def test_it_keeps_one_radius_from_a_ramp():
    ramp = quad((1, -5, 0), (21, -5, 10), (21, 5, 10), (1, 5, 0))
    trajectory = roll((GROUND, STONE), (ramp, STONE))
    x, _, z = trajectory.points[trajectory.points[:, 0] > 1].T
    assert (z - (x - 1) / 2) / math.hypot(1, 0.5) == pytest.approx(0.5)
    assert trajectory.distance == pytest.approx(8)


def test_it_climbs_a_low_kerb_but_not_a_high_one_and_passes_under_a_bridge():
    assert roll((GROUND, STONE), (box((2, -5, 0), (20, 5, 0.1)), STONE)).points[-1, 2] == 0.6
    assert roll((GROUND, STONE), (box((2, -5, 0), (20, 5, 0.4)), STONE)).points[-1, 0] < 2
    bridge = box((2, -5, 1.05), (4, 5, 1.3))
    assert roll((GROUND, STONE), (bridge, MUD)).points[-1] == pytest.approx([8, 0, 0.5])


def test_it_falls_from_a_ledge_under_gravity():
    trajectory = roll((GROUND - (0, 0, 5), STONE), (box((-2, -2, -5), (1, 2, 0)), STONE))
    heights = trajectory.at(np.arange(0, 3, 0.01))[0][:, 2]
    in_the_air = np.flatnonzero((heights < -1) & (heights > -4))
    assert np.diff(heights[in_the_air], 2) / 0.01**2 == pytest.approx(-9.81)
    assert heights[-1] == -4.5


def test_a_fast_ball_clears_a_gap_that_a_slow_one_falls_into():
    banks = (box((-2, -2, -5), (1, 2, 0)), ICE), (box((2.5, -2, -5), (200, 2, -0.5)), ICE)
    pit = (GROUND - (0, 0, 5), MUD)
    assert roll(pit, *banks, velocity=(8, 0, 0)).points[-1, 2] == 0
    assert roll(pit, *banks, velocity=(1, 0, 0)).points[-1, 2] == -4.5


def test_it_takes_steep_stairs_down_but_not_up():
    stairs = [(box((-1, -2, -3), (1 + 0.4 * i, 2, -0.3 * i)), STONE) for i in range(6)]
    floors = (GROUND - (0, 0, 2), STONE), *stairs
    assert roll(*floors).points[-1, 2] == -1.5
    assert roll(*floors, start=(6, 0, -1.5), velocity=(-4, 0, 0)).points[:, 2].max() < -1.4


@pytest.mark.parametrize("height", [0, 0.3, 4])
def test_a_sunk_or_raised_ball_comes_to_the_floor(height):
    trajectory = roll((GROUND, STONE), start=(0, 0, height), velocity=(0, 0, 0))
    assert trajectory.distance == pytest.approx(0) and trajectory.ending is Ending.STOPS
    assert trajectory.at(np.array([5.0]))[0][0] == pytest.approx([0, 0, 0.5])


def test_it_is_held_where_the_floor_ends():
    trajectory = roll((plane((-1, -1), (3.01, 1)), ICE))
    assert trajectory.ending is Ending.EDGE
    assert trajectory.at(np.array([99.0]))[0][0] == pytest.approx([3, 0, 0.5])


def test_without_drag_it_rolls_on_for_as_long_as_is_asked():
    trajectory = roll((GROUND, UNTAGGED), end_time=3.0)
    assert trajectory.ending is Ending.ROLLS_ON
    assert trajectory.at(np.array([3.0]))[0][0] == pytest.approx([12, 0, 0.5])


def test_a_door_stops_it_only_while_it_is_shut():
    def end(opens_at):
        poses = (Piece(WALL, np.eye(4)),), (Piece(WALL, shifted(z=5)),)
        times = np.arange(0, 3, 0.1)
        door = AnimatedLevel(level((GROUND, STONE)), poses, times, (times >= opens_at).astype(int))
        return finish(
            Roll(np.array([0, 0, 0.5]), np.array([4, 0, 0]), 0.5).trajectory(Floors(door))
        ).points[-1]

    assert end(opens_at=0.4)[0] == pytest.approx(8)
    assert end(opens_at=1.5)[0] == pytest.approx(2.5 - 5.5 / 2)


def test_no_floor_no_radius_and_an_endless_roll_are_refused(monkeypatch):
    with pytest.raises(EncounterError, match="no floor"):
        roll()
    with pytest.raises(EncounterError, match="radius of 1 mm"):
        finish(
            Roll(np.zeros(3), np.ones(3), 0.0).trajectory(
                Floors(AnimatedLevel(level((GROUND, ICE))))
            )
        )
    monkeypatch.setattr(rolling, "MAX_BOUNCES", 5)
    with pytest.raises(EncounterError, match="5 bounces"):
        roll((GROUND, UNTAGGED), (WALL, UNTAGGED), (WALL - (6, 0, 0), UNTAGGED), bounce=1)


def test_in_the_dungeon_it_never_passes_through_a_wall_or_floor(levels):
    triangles = read_obj(levels / "recast/dungeon.obj")
    dungeon, rng = AnimatedLevel(level((triangles, STONE))), np.random.default_rng(3)
    areas = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])[:, 2]
    distances = []
    for face in rng.choice(np.flatnonzero(areas > 6), 12):
        start = triangles[face].mean(axis=0) + np.array([0, 0, 0.5])
        trajectory = finish(
            Roll(start, rng.normal(size=3) * 8, 0.5, 0.8).trajectory(Floors(dungeon))
        )
        centres = trajectory.at(np.arange(0, 10, 0.01))[0]
        assert not dungeon.fixed.solid_blockers.blocked(centres[:-1], centres[1:]).any()
        distances.append(trajectory.distance)
    assert np.median(distances) > 5
