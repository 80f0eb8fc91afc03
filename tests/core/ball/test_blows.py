"""Balls against each other, and against what moves."""

import math
import os
from itertools import combinations

import numpy as np
import pytest
from support.balls import ball, centres, roll, roll_all, velocity_at
from support.floors import ICE, MUD, STONE, level
from support.shapes import box, height_field, quad, shifted

from encounter_kit.core.ball.roller import Roll
from encounter_kit.core.ball.trajectory import Ending
from encounter_kit.core.numerics.rotations import turn_about
from encounter_kit.core.world.geometry import UNTAGGED, Piece
from encounter_kit.core.world.level import AnimatedLevel

pytestmark = pytest.mark.once

GROUND = box((-90, -90, -1), (90, 90, 0))
RINK = [(GROUND, UNTAGGED)]
PADDLE, DECK = box((-0.1, -2, 0), (0, 2, 1)), box((-3, -3, -0.2), (3, 3, 0))
SEEDS = int(os.environ.get("ENCOUNTER_SEEDS", 3))


def moving(mesh, place, floors=RINK, surface=UNTAGGED, seconds=4, fps=24):
    """A level in which `mesh` is at the matrix `place(time)`."""
    times = np.arange(seconds * fps + 1) / fps
    known = {}
    poses = [
        known.setdefault(matrix.tobytes(), (len(known), (Piece(mesh, matrix, 0, surface),)))[0]
        for matrix in map(place, times)
    ]
    return AnimatedLevel(
        level(*floors), tuple(pose for _, pose in known.values()), times, np.array(poses)
    )


def turned(*axis):
    matrix = np.eye(4)
    matrix[:3, :3] = turn_about(np.array(axis, dtype=float))
    return matrix


def least_gap(trajectories, times):
    """In radii of the smaller ball."""
    return min(
        (np.linalg.norm(centres(a, times) - centres(b, times), axis=1).min() - a.radius - b.radius)
        / min(a.radius, b.radius)
        for a, b in combinations(trajectories, 2)
    )


@pytest.mark.parametrize("bounce", [0, 0.5, 1])
@pytest.mark.parametrize("radius", [0.25, 0.5, 1])
def test_head_on_they_part_as_the_textbook_says(bounce, radius):
    balls = [ball(None, (3, 0, 0), bounce=bounce), ball((4, 0, radius), (-1, 0, 0), radius, bounce)]
    first, second = roll_all(RINK, balls, 3)

    one, other = 0.5**3, radius**3
    common = (3 * one - other) / (one + other)
    expected = (
        common - bounce * 4 * other / (one + other),
        common + bounce * 4 * one / (one + other),
    )
    assert velocity_at(first, 2) == pytest.approx([expected[0], 0, 0], abs=1e-5)
    assert velocity_at(second, 2) == pytest.approx([expected[1], 0, 0], abs=1e-5)


def test_after_a_cut_shot_two_hard_balls_leave_at_a_right_angle():
    cue, hit = roll_all(RINK, [ball(None, (2, 0, 0), bounce=1), ball((3, 0.5, 0.5), bounce=1)], 3)

    assert velocity_at(hit, 2) == pytest.approx([1.5, math.sqrt(3) / 2, 0], abs=1e-3)
    assert velocity_at(cue, 2) == pytest.approx([0.5, -math.sqrt(3) / 2, 0], abs=1e-3)


def test_a_blow_runs_along_a_row_to_its_last_ball():
    row = [ball((3 + place, 0, 0.5), bounce=1) for place in range(4)]
    rolled = roll_all(RINK, [ball(None, (2, 0, 0), bounce=1), *row], 3)

    assert [velocity_at(one, 2)[0] for one in rolled] == pytest.approx([0, 0, 0, 0, 2], abs=1e-5)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_in_a_crowd_momentum_is_kept_and_energy_never_rises(seed):
    rng = np.random.default_rng(seed)
    places, radii = np.indices((3, 3)).reshape(2, -1).T * 1.3 - 1.3, rng.uniform(0.2, 0.65, 9)
    bounces = rng.choice([0, 0.5, 1], 9) if seed else np.ones(9)
    balls = [
        ball((*place, radius), (*(rng.normal(size=2) - 2 * place), 0), radius, bounce)
        for place, radius, bounce in zip(places, radii, bounces, strict=True)
    ]
    rolled, times = roll_all(RINK, balls, 3), np.linspace(0, 2.9, 59)

    velocities = np.array([[velocity_at(one, time) for one in rolled] for time in times])
    momenta, energies = radii**3 @ velocities, (velocities**2).sum(axis=2) @ radii**3
    assert momenta == pytest.approx(momenta[[0] * len(times)], abs=1e-4)
    assert np.diff(energies).max() < 1e-4 and (seed or np.ptp(energies) < 1e-3)
    assert np.abs(velocities[-1] - velocities[0]).max() > 1
    assert least_gap(rolled, np.linspace(0, 3, 900)) > -0.002


def test_a_ball_that_drops_on_another_gives_it_no_more_energy_than_it_had():
    dropped, hit = roll_all(RINK, [ball((0, 0, 3), bounce=1), ball((0.7, 0, 0.5), bounce=1)], 1)

    falling, rolling = velocity_at(dropped, 0.62), velocity_at(hit, 0.62)
    energy = falling @ falling / 2 + 9.81 * centres(dropped, 0.62)[0, 2] + 0.7 * rolling @ rolling
    assert rolling[0] > 1 and energy == pytest.approx(9.81 * 3, abs=0.01)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_balls_come_to_rest_against_each_other_in_a_bowl(seed):
    rng = np.random.default_rng(seed)
    bowl = height_field(lambda x, y: 0.15 * (x**2 + y**2), 4, 8)
    turns = np.linspace(0, 2 * np.pi, 5, endpoint=False) + rng.random()
    balls = [
        ball((2 * np.cos(turn), 2 * np.sin(turn), 1.3), (*rng.normal(size=2), 0), 0.3)
        for turn in turns
    ]
    rolled = roll_all([(bowl, MUD)], balls, 40)

    assert {one.ending for one in rolled} == {Ending.STOPS}
    assert least_gap(rolled, np.linspace(0, 40, 2000)) > -0.01 and least_gap(rolled, 40) < 0.01
    assert max(len(one.times) for one in rolled) < 1500


def test_a_queue_waits_at_a_gate_and_rolls_on_when_that_opens():
    ramp = quad((-90, -9, 18), (90, -9, -18), (90, 9, -18), (-90, 9, 18))
    gate = box((3, -9, -9), (4, 9, 9))
    world = moving(gate, lambda t: shifted(z=50 * (t >= 8)), [(ramp, ICE)], seconds=9)
    rolled = roll_all(world, [ball((-1.5 * i, 0, 0.3 * i + 0.5)) for i in range(3)], 12)

    waiting = np.array([centres(one, 7.9)[0, 0] for one in rolled])
    assert waiting == pytest.approx(2.5 - np.arange(3) / math.hypot(1, 0.2), abs=0.01)
    assert min(centres(one, 12)[0, 0] for one in rolled) > 8


def test_balls_on_one_tee_and_those_that_do_not_collide_pass_through():
    balls = [ball(None, (2, 0, 0)), ball(None, (1, 0, 0)), ball((3, 0, 0.5), collides=False)]

    assert [centres(one, 3)[0, 0] for one in roll_all(RINK, balls, 3)] == pytest.approx([6, 3, 3])


def test_a_ball_that_is_led_by_hand_hits_like_a_wall_and_then_is_let_go():
    times = np.arange(49) / 24
    led = Roll(np.linspace((0, 0, 0.5), (4, 0, 0.5), 49), times, np.array([0, 1.0, 0]), 0.5)
    hand, hit = roll_all(RINK, [led, ball((3, 0, 0.5))], 4)

    assert centres(hit, 3)[0] == pytest.approx([3 + 1.5 * 2 * 2, 0, 0.5], abs=1e-3)
    assert centres(hand, 3)[0] == pytest.approx([4, 1, 0.5])


@pytest.mark.parametrize("bounce", [0, 0.5, 1])
@pytest.mark.parametrize(("frames", "radius"), [(7, 0.5), (7, 0.02), (72, 0.5)])
def test_a_paddle_gives_its_speed_and_the_bounce(frames, radius, bounce):
    world = moving(PADDLE, lambda t: shifted(x=4 * min(t * 24 / frames, 1) - 2))
    trajectory = roll(world, velocity=(0, 0, 0), radius=radius, bounce=bounce, until=4)

    speed = 4 * 24 / frames
    hit_at = (2 - radius) / speed
    expected = [(1 + bounce) * speed * (3.2 - hit_at), 0, radius]
    assert centres(trajectory, [hit_at - 1e-3, 3.2]) == pytest.approx(
        np.array([[0, 0, radius], expected]), abs=2e-3
    )


def test_a_paddle_pushes_a_row_through_mud_and_it_coasts_on():
    world = moving(PADDLE, lambda t: shifted(x=min(t, 3) - 1), [(GROUND, MUD)])
    rolled = roll_all(world, [ball((1.2 * place, 0, 0.5), bounce=0) for place in range(3)], 20)

    ends = [one.path[-1, 0] for one in rolled]
    assert ends == pytest.approx(np.arange(3) + 2.5 + 1 / 2, abs=0.02)  # speed / drag further
    assert max(len(one.times) for one in rolled) < 400


@pytest.mark.parametrize("reach", [1, 1.8])
def test_a_flipper_hits_with_its_speed_at_the_point_of_contact(reach):
    world = moving(PADDLE, lambda t: turned(0, 0, 0.6 - 3 * min(t, 0.4)), fps=120, seconds=1)
    trajectory = roll(world, velocity=(0, 0, 0), start=(0.1, reach, 0.1), radius=0.1, until=1)

    assert velocity_at(trajectory, 0.9) == pytest.approx([1.5 * 3 * reach, 0, 0], abs=0.08)


@pytest.mark.parametrize("bounce", [0, 1])
@pytest.mark.parametrize("count", [1, 2])
def test_a_paddle_that_crushes_balls_against_a_wall_goes_through_them(bounce, count):
    walls = [(GROUND, STONE), (box((2, -9, 0), (3, 9, 2)), UNTAGGED)]
    world = moving(PADDLE, lambda t: shifted(x=min(2 * t, 4) - 1), walls)
    rolled = roll_all(world, [ball((1.2 * x, 0, 0.5), bounce=bounce) for x in range(count)], 4)

    for one in rolled:
        assert one.path[:, 0].max() < 1.51 and np.abs(one.path[:, 2] - 0.5).max() < 0.01
        assert np.abs(one.velocities).max() < 40
        assert len(one.times) < 1000


def test_a_door_that_jumps_shut_gives_no_speed():
    world = moving(PADDLE, lambda t: shifted(x=-5 if t < 1 else -0.4))

    assert roll(world, velocity=(0, 0, 0), until=4).path[-1] == pytest.approx([0.1, 0, 0.5])


RIDES = {
    "ferry": lambda t: shifted(x=4 - 4 * math.cos(t)),
    "lift": lambda t: shifted(z=1 - math.cos(2 * t)),
    "turntable": lambda t: turned(0, 0, t),
}


@pytest.mark.parametrize("radius", [0.02, 0.5])
@pytest.mark.parametrize("ride", RIDES)
def test_a_platform_carries_a_ball_without_turning_it(ride, radius):
    world = moving(DECK, RIDES[ride], [(GROUND - (0, 0, 5), MUD)])
    trajectory = roll(world, velocity=(0, 0, 0), start=(2, 0, radius), radius=radius, until=4)

    places, turns = trajectory.at(world.times)
    expected = np.array([RIDES[ride](time) @ (2, 0, radius, 1) for time in world.times])
    assert places == pytest.approx(expected[:, :3], abs=1e-4)
    assert turns[:, 2, 2] == pytest.approx(1, abs=1e-6)


def test_on_a_ferry_it_rolls_as_far_as_on_land():
    world = moving(DECK, lambda t: shifted(y=2 * t), [(GROUND - (0, 0, 5), ICE)], MUD)

    assert centres(roll(world, until=4), 4)[0] == pytest.approx([2, 8, 0.5], abs=2e-3)


def test_a_lift_that_stops_dead_throws_it_up():
    world = moving(DECK, lambda t: shifted(z=3 * min(t, 1)), [(GROUND - (0, 0, 5), MUD)])
    path = roll(world, velocity=(0, 0, 0), until=4).path

    assert [path[:, 2].max(), path[-1, 2]] == pytest.approx([3.5 + 9 / 19.62, 3.5], abs=1e-3)


def test_on_a_table_that_tilts_it_rolls_downhill():
    world = moving(DECK, lambda t: turned(0, 0.05 * t, 0), [(GROUND - (0, 0, 5), MUD)])
    trajectory = roll(world, velocity=(0, 0, 0), radius=0.02, until=2)

    assert centres(trajectory, 2)[0, 0] == pytest.approx(5 / 7 * 9.81 * 0.05 * 2**3 / 6, rel=0.05)
