import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.shapes import box, geometry, plane, quad, read_obj
from support.simulation import FLOOR, room, stairs, walk

from encounter_kit.core.movement.body import Body
from encounter_kit.core.movement.contacts import gaps_to_axis
from encounter_kit.core.movement.walkers import Walkers
from encounter_kit.core.movement.walking import Ground
from encounter_kit.core.simulation.player import view_directions
from encounter_kit.core.world.geometry import Geometry, Piece, Surface
from encounter_kit.core.world.level import AnimatedLevel


def ramp(degrees):
    rise = 2 * math.tan(math.radians(degrees))
    return quad((0, -2, 0), (2, -2, rise), (2, 2, rise), (0, 2, 0))


def test_a_diagonal_is_no_faster():
    player, _ = walk(room(), (0, 0, 0), ((1, 1), 1))

    np.testing.assert_allclose(player.feet, [3 / math.sqrt(2), 3 / math.sqrt(2), 0])


@pytest.mark.parametrize("speed", [3, 100])
def test_a_wall_without_thickness_stops_a_body_at_its_radius(speed):
    wall = quad((1, -5, 0), (1, 5, 0), (1, 5, 3), (1, -5, 3))

    player, _ = walk(room(wall), (0, 0.2, 0), ((1, 0), 0.5), speed=speed)

    np.testing.assert_allclose(player.feet, [0.7, 0.2, 0], atol=1e-6)


def test_a_body_slides_along_a_wall_of_many_boxes_without_snagging():
    wall = [box((1, y, 0), (2, y + 1, 3)) for y in range(-1, 8)]

    player, _ = walk(room(*wall), (0.7, 0, 0), ((1, 1), 2))

    np.testing.assert_allclose(player.feet, [0.7, 6 / math.sqrt(2), 0], atol=1e-6)


@pytest.mark.parametrize(("gap", "passes"), [(0.9, True), (0.62, True), (0.56, False)])
def test_a_door_lets_through_only_a_body_that_fits(gap, passes):
    level = room(box((1, gap / 2, 0), (1.1, 9, 3)), box((1, -9, 0), (1.1, -gap / 2, 3)))

    player, _ = walk(level, (0, 0.05, 0), ((1, 0), 2))

    assert (player.feet[0] > 2) == passes


@pytest.mark.parametrize(("rise", "run"), [(0.2, 0.3), (0.25, 0.25), (0.3, 0.4)])
def test_stairs_are_climbed_and_descended_at_full_speed(rise, run):
    _, way = walk(room(stairs(8, rise, run)), (-1, 0, 0), ((1, 0), 1.5), ((-1, 0), 1.5))

    np.testing.assert_allclose(way[90], [3.5, 0, 8 * rise], atol=1e-6)
    np.testing.assert_allclose(way[-1], [-1, 0, 0], atol=1e-6)


@pytest.mark.parametrize(("degrees", "climbs"), [(20, True), (45, True), (55, False)])
def test_only_a_gentle_ramp_is_climbed(degrees, climbs):
    player, _ = walk(room(ramp(degrees)), (-1, 0, 0), ((1, 0), 0.9))

    height = 1.7 * math.tan(math.radians(degrees)) if climbs else 0
    assert player.feet[2] == pytest.approx(height)
    assert (player.feet[0] > 1) == climbs


def test_a_crate_above_step_height_is_a_wall():
    player, _ = walk(room(box((1, -1, 0), (2, 1, 0.45))), (0, 0, 0), ((1, 0), 1))

    assert player.feet[0] < 0.9
    assert player.feet[2] == 0


def test_a_body_slides_along_a_ledge_and_never_drops_off():
    player, _ = walk(room(box((-1, -9, 0), (1, 9, 2))), (0, 0, 2), ((1, 1), 2))

    np.testing.assert_allclose(player.feet, [1.1, 6 / math.sqrt(2), 2], atol=1e-6)


def test_a_crack_between_slabs_is_stepped_over():
    level = AnimatedLevel(geometry(plane((-2, -2), (1, 2)), plane((1.15, -2), (9, 2))))

    player, _ = walk(level, (0, 0, 0), ((1, 0), 1))

    np.testing.assert_allclose(player.feet, [3, 0, 0], atol=1e-6)


def test_a_ledge_does_not_squeeze_a_body_through_the_wall_that_meets_it():
    wall = quad((0, 2, 0), (12, -1, 0), (12, -1, 3), (0, 2, 3))

    _, way = walk(
        AnimatedLevel(geometry(plane((-2, 0), (20, 5)), wall)), (0, 0.2, 0), ((1, -0.1), 5)
    )

    clearance = (2 - way[:, 0] / 4 - way[:, 1]) * math.cos(math.atan(1 / 4))
    assert 0.298 < clearance.min() < 0.32


def test_only_a_crouched_body_passes_under_a_beam_and_it_cannot_rise_there():
    level = room(box((1, -5, 1.2), (4, 5, 1.5)))

    standing, _ = walk(level, (0, 0, 0), ((1, 0), 1))
    crouched, _ = walk(level, (0, 0, 0), ((1, 0), 1.5, "crouch"), ((0, 0), 0.5))
    beyond, _ = walk(level, (0, 0, 0), ((1, 0), 1.5, "crouch"), ((1, 0), 2))

    assert standing.feet[0] == pytest.approx(0.7)
    assert crouched.feet[0] > 2
    assert 1.8 - 0.8 * crouched.crouch <= 1.21
    assert beyond.crouch == 0


def test_mud_slows_the_player_by_one_plus_its_drag():
    mud = Geometry.of([Piece(FLOOR, np.eye(4), surfaces=0)], ("Mud",), (Surface("Mud", 2.0),))

    player, _ = walk(AnimatedLevel(mud), (0, 0, 0), ((1, 0), 1))

    assert player.feet[0] == pytest.approx(3 / (1 + 2))


def test_above_no_floor_a_body_keeps_its_height_and_walls_still_stop_it():
    player, _ = walk(AnimatedLevel(geometry(box((2, -5, 0), (3, 5, 9)))), (0, 0, 4), ((1, 0), 1))

    assert not player.has_floor
    np.testing.assert_allclose(player.feet, [1.7, 0, 4])


def test_a_platform_carries_whoever_stands_on_it():
    slab, times = box((-1, -1, 0), (1, 1, 0.2)), np.arange(61) / 60
    matrices = np.tile(np.eye(4), (61, 1, 1))
    matrices[:, :3, 3] = np.outer(times, (4, 0, 2))
    poses = tuple((Piece(slab, matrix),) for matrix in matrices)

    level = AnimatedLevel(geometry(FLOOR), poses, times, np.arange(61))
    player, _ = walk(level, (0.5, 0, 0.2), ((0, 0), 1))

    np.testing.assert_allclose(player.feet, [4.5, 0, 2.2], atol=1e-6)


@pytest.mark.parametrize("tilt", [0, 60, 90])
def test_ahead_is_up_the_screen_from_above_and_into_it_from_the_side(tilt):
    cos, sin = math.cos(math.radians(tilt)), math.sin(math.radians(tilt))
    quarter_turn = np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1.0]])
    view = quarter_turn @ np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]])

    np.testing.assert_allclose(view_directions(view), [[0, 1], [-1, 0]], atol=1e-12)


@settings(max_examples=40)
@given(st.integers(0, 10_000))
def test_the_gap_to_a_triangle_is_the_least_over_a_dense_sample(seed):
    corners = np.random.default_rng(seed).uniform(-2, 2, (1, 3, 3)) + np.array([0, 0, 1])
    normal = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    u, v = np.mgrid[0:1:150j, 0:1:150j].reshape(2, -1)
    samples = np.stack([1 - u, u * (1 - v), u * v], axis=1) @ corners[0]
    samples[:, 2] -= samples[:, 2].clip(0.6, 1.5)
    least = np.linalg.norm(samples, axis=1).min()

    gap = np.linalg.norm(gaps_to_axis(corners, normal / np.linalg.norm(normal), 0.6, 1.5))

    assert least < 0.03 or least - 0.02 < gap <= least + 1e-9


def test_a_crowd_wandering_the_dungeon_crosses_no_wall(levels):
    level = geometry(read_obj(levels / "recast/dungeon.obj"))
    ground, random = Ground(AnimatedLevel(level), Body()), np.random.default_rng(1)
    edges = np.cross(*(level.triangles[:, 1:] - level.triangles[:, :1]).transpose(1, 0, 2))
    centres = level.triangles[edges[:, 2] > 1].mean(axis=1)
    walkers = Walkers(ground, centres[ground.overlaps(centres, 1.8, 0) <= 0][:60])
    everyone, way = np.arange(len(walkers.feet)), [walkers.feet.copy()]

    for step in range(480):
        if step % 120 == 0:
            bearings = random.uniform(0, 2 * np.pi, len(everyone))
        walkers.walk(everyone, 0.09 * np.stack([np.cos(bearings), np.sin(bearings)], 1), 0.0, 1.8)
        way.append(walkers.feet.copy())

    chests = np.array(way) + np.array([0, 0, 1.0])
    assert not level.solid_blockers.blocked(
        chests[:-1].reshape(-1, 3), chests[1:].reshape(-1, 3)
    ).any()
    assert np.median(np.linalg.norm(np.diff(chests, axis=0), axis=2).sum(axis=0)) > 10


@pytest.mark.parametrize(("depth", "floor"), [(-2, 0), (0.1, 0), (0.5, 0), (0.95, 0), (2.5, -3)])
def test_a_body_that_is_put_inside_a_slab_stands_on_its_top(depth, floor):
    meshes = box((-2, -2, -1), (2, 2, 0)), plane((-9, -9), (9, 9), -3)
    ground = Ground(AnimatedLevel(geometry(*meshes)), Body())
    assert ground.floor_for(np.array([0.3, 0.1, -depth])) == pytest.approx(floor)


def test_a_body_that_is_put_inside_a_cube_that_is_a_room_stands_on_its_bottom():
    ground = Ground(AnimatedLevel(geometry(box((-2, -2, 0), (2, 2, 2.5)))), Body())
    assert ground.floor_for(np.array([0.3, 0.1, 1.0])) == pytest.approx(0)
