import math

import numpy as np
import pytest
from support.shapes import box, geometry, plane, quad
from support.simulation import room

from encounter_kit.core.movement.body import Body
from encounter_kit.core.movement.links import Link
from encounter_kit.core.movement.walking import Ground
from encounter_kit.core.simulation.player import Steered
from encounter_kit.core.world.level import AnimatedLevel

EAST = np.array([1.0, 0.0])


def run_east(level, seconds, jump_at=math.inf, start=(-1, 0, 0), speed=3.0, links=(), **body):
    """Presses the jump key once, on passing x = `jump_at`."""
    player = Steered(Ground(level, Body(**body), links), np.array(start, float), 0.0, speed)
    way = [player.feet]
    for step in range(round(seconds * 60)):
        jumping = player.feet[0] >= jump_at - 1e-9
        jump_at = math.inf if jumping else jump_at
        player.step(EAST, False, step / 60, jumping)
        way.append(player.feet)
    return player, np.array(way)


def gap(width, far_height=0.0):
    return AnimatedLevel(geometry(plane((-3, -2), (0, 2)), plane((width, -2), (20, 2), far_height)))


def test_a_jump_of_1_m_at_3_m_a_second_follows_its_parabola_for_2_71_m():
    _, way = run_east(room(), 1.5, jump_at=0, start=(0, 0, 0), jump_height=1)

    times = np.arange(len(way)) / 60
    np.testing.assert_allclose(way[:, 0], 3 * times, atol=1e-9)
    heights = math.sqrt(2 * 9.81) * times - 9.81 * times**2 / 2
    np.testing.assert_allclose(way[:, 2], heights.clip(0), atol=1e-9)


def test_without_a_jump_height_the_key_does_nothing():
    assert not run_east(room(), 1, jump_at=0)[1][:, 2].any()


def test_a_gap_of_2_m_is_crossed_and_a_fall_into_one_of_4_m_puts_the_player_back():
    over, _ = run_east(gap(2), 2, jump_at=0, jump_height=1)
    short, way = run_east(gap(4), 2, jump_at=0, jump_height=1)

    assert (over.feet[0], over.falls) == (pytest.approx(5), 0)
    assert short.falls == 1 and way[:, 0].max() > 2.7
    np.testing.assert_allclose(short.feet, [0.1, 0, 0], atol=1e-6)


@pytest.mark.parametrize("jump_at", [-0.9, -0.35])
@pytest.mark.parametrize(("ledge", "reached"), [(0.6, True), (1.0, True), (1.05, False)])
def test_a_ledge_is_reached_up_to_the_jump_height(ledge, reached, jump_at):
    player, _ = run_east(room(box((0, -3, 0), (9, 3, ledge))), 2, jump_at, jump_height=1)

    assert player.feet[2] == pytest.approx(ledge * reached)
    assert (player.feet[0] > 1) == reached


def test_a_ceiling_cuts_a_jump_short():
    level = room(box((-5, -5, 2.3), (9, 5, 2.5)))

    _, way = run_east(level, 1, jump_at=0, start=(0, 0, 0), jump_height=1)

    assert 0.43 < way[:, 2].max() <= 0.501
    assert (way[:, 2] > 0).sum() / 60 == pytest.approx(0.132 + 0.319, abs=0.04)


@pytest.mark.parametrize(("depth", "drops"), [(0.5, True), (3.0, True), (3.1, False)])
def test_a_ledge_is_walked_off_only_where_the_floor_is_within_the_longest_drop(depth, drops):
    level = room(box((-3, -3, 0), (0, 3, depth)))

    player, way = run_east(level, 2, start=(-1, 0, depth), max_drop=3)

    assert player.feet[2] == pytest.approx(0 if drops else depth) and not player.falls
    falling = ((way[:, 2] > 1e-9) & (way[:, 2] < depth - 1e-9)).sum() / 60
    assert falling == pytest.approx(math.sqrt(2 * depth / 9.81) * drops, abs=1 / 60)


def test_a_jump_does_not_climb_a_steep_slope_or_sink_into_it():
    slope = quad((0, -5, 0), (3, -5, 5.2), (3, 5, 5.2), (0, 5, 0))

    player, way = run_east(room(slope), 3, jump_at=-0.5, jump_height=1)

    assert player.feet[2] == 0 and (way[:, 2] + 0.35 > way[:, 0] * 5.2 / 3).all()


def test_the_jump_key_takes_a_link_from_its_end():
    ladder = Link("Ladder", np.array([-0.4, 0, 0.3]), np.array([0.5, 0, 4.2]), duration=1.5)
    level = room(box((0, -3, 0), (9, 3, 4)))

    _, way = run_east(level, 2, jump_at=-0.4, links=[ladder], jump_height=1)

    np.testing.assert_allclose(way[[12, 12 + 90]], [[-0.4, 0, 0], [0.5, 0, 4]], atol=1e-9)
    assert (way[way[:, 2] < 4 - 1e-9, 0] < -0.39).all()


def test_a_ramp_under_a_slab_stops_the_body_where_its_head_meets_it():
    ramp = quad((0, -2, 0), (8, -2, 2.4), (8, 2, 2.4), (0, 2, 0))

    player, _ = run_east(room(ramp, box((-2, -3, 2.5), (9, 3, 2.7))), 4)

    assert 2.25 < player.feet[0] <= (2.501 - 1.8) / 0.3


@pytest.mark.parametrize(("ceiling", "entered"), [(2.0, False), (2.1, True)])
def test_a_step_under_a_low_ceiling_is_not_entered_upright(ceiling, entered):
    level = room(box((0, -3, 0), (9, 3, 0.3)), box((-3, -3, ceiling), (9, 3, 3)))

    player, _ = run_east(level, 1.5)

    assert (player.feet[2] > 0) == (player.feet[0] > 0.01) == entered


@pytest.mark.parametrize("speed", [0.5, 3, 6])
@pytest.mark.parametrize(("width", "crossed"), [(0.29, True), (0.31, False)])
def test_a_gap_narrower_than_the_radius_is_walked_over_at_any_speed(width, crossed, speed):
    player, _ = run_east(gap(width), 1 / speed, start=(-0.33, 0, 0), speed=speed)

    assert (player.feet[0] > 0.5) == crossed


def test_a_body_that_drops_does_not_fall_into_such_a_gap():
    level = AnimatedLevel(geometry(gap(0.29).fixed.triangles, plane((-3, -2), (9, 2), -1)))

    assert not run_east(level, 0.5, start=(-0.33, 0, 0), max_drop=3)[1][:, 2].any()


def test_boards_are_walked_level_over_ground_that_is_within_a_step():
    boards = [box((x, -1, 0.25), (x + 0.2, 1, 0.3)) for x in np.arange(-2, 4, 0.28)]

    _, way = run_east(room(*boards), 1, start=(-1, 0, 0.3))

    np.testing.assert_allclose(way[:, 2], 0.3)


def test_the_underside_of_a_board_is_not_stood_on():
    boards = [box((x, -1, -0.05), (x + 0.1, 1, 0)) for x in np.arange(-2, 4, 0.28)]

    _, way = run_east(AnimatedLevel(geometry(*boards)), 1)
    player, _ = run_east(room(box((0, -3, 0.9), (9, 3, 1.1))), 2, -0.9, jump_height=1)

    np.testing.assert_allclose(way[:, 2], 0, atol=1e-9)
    assert player.feet[2] == 0
