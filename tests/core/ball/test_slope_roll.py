import math
import os
from itertools import pairwise

import numpy as np
import pytest
from support.balls import centres, roll
from support.floors import ICE, MUD, STONE, level
from support.shapes import box, height_field, plane, quad, read_obj, shifted

from encounter_kit.core import EncounterError
from encounter_kit.core.ball import roll as rolling
from encounter_kit.core.ball.trajectory import Ending
from encounter_kit.core.numerics.triangles import offsets_from
from encounter_kit.core.world.geometry import UNTAGGED, Piece
from encounter_kit.core.world.level import AnimatedLevel

G, PULL = 9.81, 9.81 * 5 / 7
TILT = math.radians(20)
UPHILL = np.array([math.cos(TILT), 0, math.sin(TILT)])
NORMAL = np.array([-math.sin(TILT), 0, math.cos(TILT)])
GROUND = box((-50, -50, -1), (50, 50, 0))
WALL = box((3, -50, -9), (4, 50, 9))
GOLF = 0.021
SEEDS = int(os.environ.get("ENCOUNTER_SEEDS", 4))


def slope(low=-60, high=60):
    side = np.array([0, 60, 0])
    return quad(
        low * UPHILL - side, high * UPHILL - side, high * UPHILL + side, low * UPHILL + side
    )


@pytest.mark.parametrize("radius", [GOLF, 0.5])
def test_without_drag_it_stops_0_8345_m_up_a_slope_of_20_degrees_and_returns(radius):
    start = radius * NORMAL
    trajectory = roll((slope(), UNTAGGED), velocity=(2, 0, 0), start=start, radius=radius, until=3)

    assert ((trajectory.path - start) @ UPHILL).max() == pytest.approx(0.8345, abs=1e-4)
    assert centres(trajectory, 4 / (PULL * math.sin(TILT)))[0] == pytest.approx(start, abs=1e-6)


def test_from_level_ground_it_climbs_as_far_and_comes_back_as_fast():
    trajectory = roll(
        (GROUND, UNTAGGED), (slope(0), UNTAGGED), velocity=(2, 0, 0), start=(-2, 0, 0.5), until=5
    )

    assert (trajectory.path[:, 2].max() - 0.5) / math.sin(TILT) == pytest.approx(0.8345, abs=1e-3)
    assert np.diff(centres(trajectory, [4, 5]), axis=0)[0] == pytest.approx([-2, 0, 0], abs=1e-3)


def test_across_a_slope_it_curves_as_the_closed_form_says():
    trajectory = roll((slope(), STONE), velocity=(0, 3, 0), start=NORMAL / 2, until=6)

    times = np.linspace(0, 6, 100)[:, None]
    terminal = -UPHILL * PULL * math.sin(TILT) / 0.5
    expected = terminal * times + ((0, 3, 0) - terminal) * (1 - np.exp(-0.5 * times)) / 0.5
    assert centres(trajectory, times[:, 0]) == pytest.approx(expected + NORMAL / 2, abs=1e-6)


def runge_kutta(height, start, velocity, drag, seconds, step=0.004):
    """A point on the smooth surface z = height(x, y), by Lagrange's equations."""

    def rates(state, h=1e-4):
        (x, y), flat = state[:2], state[2:]
        grade = np.array([height(x + h, y) - height(x - h, y), height(x, y + h) - height(x, y - h)])
        grade /= 2 * h
        bend = height(*(state[:2] + h * flat)) + height(*(state[:2] - h * flat)) - 2 * height(x, y)
        return np.append(flat, -grade * (PULL + bend / h**2) / (1 + grade @ grade) - drag * flat)

    states = [np.array([*start, *velocity], dtype=float)]
    for _ in range(round(seconds / step)):
        first = rates(now := states[-1])
        second = rates(now + first * step / 2)
        third = rates(now + second * step / 2)
        states.append(now + (first + 2 * second + 2 * third + rates(now + third * step)) * step / 6)
    return np.arange(len(states)) * step, np.array(states)[:, :2]


def bowl(x, y):
    return 0.05 * x**2 + 0.1 * y**2


def green(x, y):
    return 0.06 * np.sin(1.3 * x) * np.cos(0.9 * y) + 0.01 * x * y


@pytest.mark.parametrize(("height", "start"), [(bowl, (-2, 0)), (green, (-2.4, 0))])
def test_on_a_curved_mesh_it_follows_an_integration_on_the_smooth_surface(height, start):
    mesh = height_field(height, 3, 90)
    trajectory = roll(
        (mesh, STONE),
        velocity=(0, 1, 0),
        start=(*start, height(*start) + GOLF),
        radius=GOLF,
        until=4,
    )

    grade = (height(start[0], 1e-6) - height(start[0], -1e-6)) / 2e-6
    times, expected = runge_kutta(height, start, (0, 1 / math.hypot(1, grade)), 0.5, 4)
    assert np.abs(centres(trajectory, times)[:, :2] - expected).max() < 0.02
    assert np.abs(expected[:, 0] - start[0]).max() > 0.5


@pytest.mark.parametrize("radius", [GOLF, 0.5])
@pytest.mark.parametrize("height", [bowl, lambda x, y: 0.3 * (abs(x) + abs(y))])
def test_it_comes_to_rest_in_a_hollow(height, radius):
    start = (-2, 0.4, height(-2, 0.4) + radius)
    trajectory = roll(
        (height_field(height, 3, 12), STONE), velocity=(0, 1, 0), start=start, radius=radius
    )

    assert trajectory.ending is Ending.STOPS
    assert centres(trajectory, 1e4)[0, :2] == pytest.approx([0, 0], abs=0.05)


@pytest.mark.once
def test_without_drag_it_swings_to_the_same_height_for_a_minute():
    trough = height_field(lambda x, y: 0.2 * x**2 + 0 * y, 3, 24)
    trajectory = roll((trough, UNTAGGED), velocity=(0, 0, 0), start=(-2, 0.1, 0.9), radius=0.1)

    heights = centres(trajectory, np.arange(0, 60, 0.01))[:, 2]
    assert trajectory.ending is Ending.ROLLS_ON and heights.min() < 0.11
    assert heights[-500:].max() == pytest.approx(heights[0], rel=0.005)


@pytest.mark.parametrize("bounce", [0, 0.5, 1])
def test_on_level_ground_slopes_change_nothing(bounce):
    floors = (GROUND, ICE), (plane((-30, 3.03), (30, 30)), MUD), (WALL, UNTAGGED)
    times = np.linspace(0, 20, 200)
    off, on = (
        roll(*floors, velocity=(4, 3, 0), bounce=bounce, slopes=each) for each in (False, True)
    )

    assert centres(on, times) == pytest.approx(centres(off, times), abs=0.01)
    assert on.ending is Ending.STOPS and on.distance == pytest.approx(off.distance, abs=0.01)


def test_the_point_that_touches_a_slope_never_slips():
    trajectory = roll((slope(), STONE), velocity=(2, 3, 0), start=NORMAL / 2, until=5)

    times = np.linspace(0.05, 4.9, 90)
    (here, before), (there, after) = trajectory.at(times), trajectory.at(times + 1e-6)
    contact = after @ before.transpose(0, 2, 1) @ (-NORMAL / 2) + NORMAL / 2
    slips = np.linalg.norm(there - here + contact, axis=1) / np.linalg.norm(there - here, axis=1)
    assert slips.max() < 0.002


def test_it_bounces_ever_lower_off_a_wall_downhill_and_rests_against_it():
    trajectory = roll(
        (slope(), ICE), (WALL - (7, 0, 0), UNTAGGED), velocity=(0, 0, 0), start=NORMAL / 2
    )

    assert trajectory.ending is Ending.STOPS
    assert trajectory.path[-1, 0] == pytest.approx(-2.5, abs=1e-3)
    assert (trajectory.path @ NORMAL) == pytest.approx(0.5, abs=1e-3)
    assert trajectory.distance > 3.5  # 2.48 m down, and the rebounds


def test_a_rail_lower_than_its_centre_sends_it_back_along_the_floor():
    trajectory = roll((GROUND, STONE), (box((3, -9, 0), (4, 9, 0.4)), UNTAGGED))

    assert trajectory.path[:, 2].max() < 0.505
    reach = 3 - math.sqrt(0.5**2 - 0.1**2)
    assert trajectory.path[-1, 0] == pytest.approx(reach - (8 - reach) / 2, abs=0.02)


def test_a_decal_just_over_the_floor_slows_it_without_a_jump_or_a_turn():
    decal = quad((1, -9, 0.01), (9, -9, 0.01), (9, 9, 0.01), (3, 9, 0.01))
    trajectory = roll((GROUND, ICE), (decal, MUD))

    assert trajectory.path[:, 2].max() < 0.511
    assert trajectory.path[-1] == pytest.approx([2 + 3.8 / 2, 0, 0.51], abs=0.02)


def test_it_jumps_from_a_ramp_on_a_parabola_and_keeps_its_spin():
    trajectory = roll(
        (GROUND, UNTAGGED),
        (slope(0, 2), UNTAGGED),
        velocity=(8, 0, 0),
        start=(-1, 0, 0.1),
        radius=0.1,
        until=3,
    )

    lip = 2 * UPHILL + 0.1 * NORMAL
    speed = math.sqrt(64 - 2 * PULL * (lip[2] - 0.1))
    assert trajectory.path[:, 2].max() == pytest.approx(
        lip[2] + (speed * UPHILL[2]) ** 2 / (2 * G), abs=0.01
    )
    places, turns = trajectory.at(np.array([0.6, 0.61, 0.62]))
    assert np.diff(places[:, 2], 2) / 0.01**2 == pytest.approx(-G)
    assert (turns[1] @ turns[0].T)[0, 2] == pytest.approx(math.sin(speed / 0.1 * 0.01), abs=0.005)
    landed = (5 * speed * UPHILL[0] + 2 * speed) / 7
    assert np.diff(centres(trajectory, [2, 3])[:, 0]) == pytest.approx(landed, rel=0.002)


def putting_green():
    """A cup of the usual 108 mm, 1 m from the tee."""
    turns = np.linspace(0, 2 * np.pi, 25)
    ring = np.column_stack([np.cos(turns), np.sin(turns), 0 * turns])
    rim, far, down = (1, 0, 0) + 0.054 * ring, (1, 0, 0) + 30 * ring, np.array([0, 0, -0.1])
    sides = [
        quad(*corners)
        for i in range(24)
        for corners in (
            (rim[i], far[i], far[i + 1], rim[i + 1]),
            (rim[i], rim[i + 1], rim[i + 1] + down, rim[i] + down),
        )
    ]
    return np.concatenate([*sides, plane((0.9, -0.1), (1.1, 0.1), -0.1)])


@pytest.mark.parametrize(
    ("speed_at_cup", "drops"), [(0.1, True), (0.6, True), (1.2, True), (2.5, False)]
)
def test_a_putt_drops_into_the_cup_unless_it_is_too_fast(speed_at_cup, drops):
    trajectory = roll((putting_green(), STONE), velocity=(speed_at_cup + 0.5, 0, 0), radius=GOLF)

    assert trajectory.ending is Ending.STOPS
    assert trajectory.path[-1, 2] == pytest.approx(GOLF - 0.1 * drops, abs=1e-4)


@pytest.mark.parametrize(("speed", "loops"), [(4.5, True), (2.8, False)])
def test_it_loops_the_loop_only_with_enough_speed(speed, loops):
    # A rolling ball needs v² > 27/7 g R, here 3.3 m/s.
    turns = np.linspace(0, 1.4 * np.pi, 35)
    track = np.column_stack([1 + 0.3 * np.sin(turns), 0 * turns, 0.3 - 0.3 * np.cos(turns)])
    side = np.array([0, 1, 0])
    loop = np.concatenate(
        [quad(a - side, b - side, b + side, a + side) for a, b in pairwise(track)]
    )
    trajectory = roll(
        (GROUND, UNTAGGED), (loop, UNTAGGED), velocity=(speed, 0, 0), radius=GOLF, until=1
    )

    assert (trajectory.path[:, 2].max() > 0.6 - 1.1 * GOLF) == loops


def test_it_falls_off_the_level_and_goes_on_falling():
    trajectory = roll((plane((-1, -1), (3, 1)), UNTAGGED))

    assert trajectory.ending is Ending.FALLS
    assert np.diff(centres(trajectory, [20, 21, 22]), 2, axis=0)[0] == pytest.approx([0, 0, -G])


def test_it_waits_at_a_gate_and_rolls_on_when_that_opens():
    gate = WALL - (5, 0, 0)
    poses, times = ((Piece(gate, np.eye(4)),), (Piece(gate, shifted(z=50)),)), np.arange(0, 9, 0.1)
    world = AnimatedLevel(level((slope(), UNTAGGED)), poses, times, (times > 5.85).astype(int))
    trajectory = roll(world, velocity=(0, 0, 0), start=NORMAL / 2, until=9)

    waiting, late, gone = centres(trajectory, [4, 5.85, 7.9])
    assert waiting[0] == late[0] == pytest.approx(-0.5, abs=1e-3)
    assert (late - gone) @ UPHILL == pytest.approx(PULL * math.sin(TILT) / 2 * 2**2, abs=0.01)


def test_an_endless_roll_is_refused(monkeypatch):
    monkeypatch.setattr(rolling, "MAX_STEPS", 50)
    with pytest.raises(EncounterError, match="more than 50 steps"):
        roll((GROUND, UNTAGGED), (WALL, UNTAGGED), (WALL - (6, 0, 0), UNTAGGED), bounce=1)


def assert_is_physical(trajectory, triangles, speed):
    """It is never inside the level, and never higher than its energy allows."""
    places, radius = centres(trajectory, np.linspace(0, 8, 60)), trajectory.radius
    gaps = [
        np.linalg.norm(offsets_from(triangles, p + 0 * triangles[:, 0]), axis=1) for p in places
    ]
    assert np.min(gaps) > 0.98 * np.min(gaps[0], initial=radius)  # it may start wedged in
    assert (
        not level((triangles, 0))
        .solid_blockers.blocked(trajectory.path[:-1], trajectory.path[1:])
        .any()
    )
    assert trajectory.path[:, 2].max() < places[0, 2] + speed**2 / (2 * PULL) + 0.02 * radius
    assert len(trajectory.times) < 4000


@pytest.mark.parametrize("seed", range(SEEDS))
def test_among_bumps_and_crates_it_stays_out_of_the_level_and_gains_no_energy(seed):
    rng = np.random.default_rng(seed)
    bumps = rng.normal(size=(13, 13)) * rng.choice([0.01, 0.1, 0.3])
    ground = height_field(lambda x, y: 0.1 * (x**2 + y**2) + bumps, 4, 12)
    crates = [
        box((x, y, -2), (x + 0.7, y + 0.7, rng.uniform(0, 1.5)))
        for x, y in rng.uniform(-3, 1, (5, 2))
    ]
    triangles = np.concatenate([ground, *crates]).astype(np.float32).astype(float)
    velocity, radius = np.append(rng.normal(size=2) * 2, 0), rng.choice([GOLF, 0.1, 0.4])
    trajectory = roll(
        (triangles, rng.choice([UNTAGGED, ICE, STONE])), velocity=velocity, start=(2.4, 2.5, 2.8),
        radius=radius, bounce=rng.choice([0, 0.5, 1]), until=8,
    )  # fmt: skip

    assert_is_physical(trajectory, triangles, np.linalg.norm(velocity))


@pytest.mark.parametrize("name", ["dungeon", "undulating"])
@pytest.mark.once
def test_on_real_levels_it_stays_out_of_walls_and_floors(levels, name):
    triangles, rng = read_obj(levels / f"recast/{name}.obj"), np.random.default_rng(3)
    areas = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])[:, 2]
    world = AnimatedLevel(level((triangles, STONE)))
    for face in rng.choice(np.argsort(areas)[-100:], SEEDS // 2):
        velocity = np.append(rng.normal(size=2) * 6, 0)
        trajectory = roll(
            world,
            velocity=velocity,
            start=triangles[face].mean(axis=0) + np.array([0, 0, 0.5]),
            until=8,
        )
        assert_is_physical(trajectory, triangles, np.linalg.norm(velocity))
