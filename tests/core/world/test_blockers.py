import numpy as np
import pytest
from support.shapes import box, plane, quad
from support.sight_levels import brute_fractions

from encounter_kit.core.numerics.rotations import turn_about
from encounter_kit.core.world.blockers import NO_HIT, Blockers

AWKWARD = turn_about(np.array([0.3, -0.7, 1.1]))


def yard(count, random):
    corners = random.uniform(-15, 15, (count, 3)) * (1, 1, 0.1)
    boxes = [box(low, low + random.uniform(0.2, 2, 3)) for low in corners]
    return np.concatenate([*boxes, plane((-5000, -5000), (5000, 5000), -1.0)])


def every_way(blockers, eye, ends):
    """The answers of one origin, many origins and first_hit, which must be the same."""
    blocked = blockers.blocked(eye, ends)
    assert np.array_equal(blocked, blockers.blocked(np.tile(eye, (len(ends), 1)), ends))
    assert np.array_equal(blocked, blockers.first_hit(eye, ends).found)
    return blocked


@pytest.mark.parametrize("boxes", [1, 20, 200])
def test_first_hits_match_testing_every_triangle(boxes):
    random = np.random.default_rng(boxes)
    triangles = yard(boxes, random)
    origins, ends = random.uniform(-16, 16, (2, 300, 3)) * (1, 1, 0.15)
    ends[:50, :2] = origins[:50, :2]
    hits = Blockers(triangles).first_hit(origins, ends)
    assert hits.found.any()
    assert hits.fractions == pytest.approx(brute_fractions(triangles, origins, ends))


@pytest.mark.parametrize("shift", [0.0, 10_000.0])
def test_one_eye_gets_the_same_answers_as_many_origins(shift):
    random = np.random.default_rng(3)
    blockers = Blockers(yard(200, random) @ AWKWARD + shift)
    for eye in random.uniform(-15, 15, (3, 3)) * (1, 1, 0.1) + (0, 0, 1):
        ends = random.uniform(-16, 16, (600, 3)) * (1, 1, 0.3)
        assert every_way(blockers, eye @ AWKWARD + shift, ends @ AWKWARD + shift).any()


def test_a_hit_has_its_owner_and_a_normal_towards_the_origin():
    walls = np.concatenate([box((2, -1, -1), (3, 1, 1)), box((-3, -1, -1), (-2, 1, 1))[:, ::-1]])
    ends = np.array([[4.0, 0.1, 0.2], [-8, 0.1, 0.2], [0, 5, 0]])
    hits = Blockers(walls, np.repeat([7, 9], 12)).first_hit(np.zeros(3), ends)
    assert hits.fractions == pytest.approx([0.5, 0.25, np.inf])
    assert hits.owners.tolist() == [7, 9, NO_HIT]
    assert hits.normals == pytest.approx(np.array([[-1, 0, 0], [1, 0, 0], [0, 0, 0]]))


@pytest.mark.parametrize("turn", [np.eye(3), AWKWARD])
@pytest.mark.parametrize("shift", [0.0, 10_000.0])
def test_nothing_is_seen_through_the_seam_of_two_snapped_cubes(turn, shift):
    # Unequal cubes share no corner, and float32 rounding opens a crack between them.
    cubes = np.concatenate([box((2, -2, -1), (4, 0, 1)), box((1.9, 0, -1.3), (4.4, 2.5, 1.2))])
    blockers = Blockers((cubes @ turn + shift).astype(np.float32).astype(float))
    ends = np.linspace((8, 0, -1.5), (8, 0, 1.5), 1001)
    assert every_way(blockers, np.full(3, shift), ends @ turn + shift).all()


@pytest.mark.parametrize("turn", [np.eye(3), AWKWARD])
def test_nothing_is_seen_along_the_diagonals_of_a_box_or_of_its_faces(turn):
    blockers = Blockers(box((-1, -1, -1), (1, 1, 1)) @ turn)
    along = np.linspace(-1, 1, 501)[:, None]
    ends = np.concatenate([(3, 0, 0) + 3 * along * (0, 1, sign) for sign in (1, -1)])
    assert every_way(blockers, np.zeros(3), ends @ turn).all()
    assert every_way(blockers, np.full(3, -2.0) @ turn, np.full((300, 3), 2.0) @ turn).all()


def test_an_eye_a_millimetre_from_a_wall_sees_its_own_side_only():
    wall = quad((0, -99, -99), (0, 99, -99), (0, 99, 99), (0, -99, 99))
    ends = np.random.default_rng(0).uniform(-20, 20, (4000, 3))
    blocked = every_way(Blockers(wall @ AWKWARD), np.array([1e-3, 0, 0]) @ AWKWARD, ends @ AWKWARD)
    assert np.array_equal(blocked, ends[:, 0] < 0)


def test_a_slit_of_a_fifth_of_a_millimetre_is_open():
    walls = np.concatenate([box((2, -2, -1), (3, -1e-4, 1)), box((2, 1e-4, -1), (3, 2, 1))])
    ends = np.linspace((8, 0, -1), (8, 0, 1), 300)
    assert not every_way(Blockers(walls), np.zeros(3), ends).any()


def test_a_surface_does_not_hide_what_lies_on_it_or_stop_a_line_along_it():
    floor = Blockers(plane((-9, -9), (9, 9)))
    on_floor = np.random.default_rng(0).uniform(-5, 5, (500, 3)) * (1, 1, 0)
    assert not floor.blocked(np.array([0, 0, 1.6]), on_floor).any()
    assert not floor.blocked(np.zeros(3), on_floor).any()


def test_a_chain_of_steps_that_lands_exactly_on_a_wall_hits_it_once():
    stops = np.linspace((0, 0.2, 2), (0, 0.2, -2), 5)
    hits = Blockers(plane((-1, -1), (1, 1))).first_hit(stops[:-1], stops[1:])
    assert hits.found.tolist() == [False, True, False, False]


def test_no_triangles_no_rays_and_rays_of_no_length_hit_nothing():
    points = np.random.default_rng(0).uniform(-2, 2, (300, 3))
    cube = Blockers(box((-1, -1, -1), (1, 1, 1)))
    assert not every_way(Blockers(np.zeros((0, 3, 3))), np.zeros(3), points).any()
    assert every_way(cube, np.zeros(3), points[:0]).shape == (0,)
    assert not every_way(cube, np.zeros(3), np.zeros((300, 3))).any()
    assert not cube.blocked(points, points).any()


def test_a_ray_of_no_length_does_not_disturb_its_neighbours():
    ends = np.random.default_rng(0).normal(size=(400, 3))
    ends *= 9 / np.linalg.norm(ends, axis=1, keepdims=True)
    ends[::50] = 0
    blocked = every_way(Blockers(box((-1.3, -1.7, -1.1), (2.1, 1.9, 3))), np.zeros(3), ends)
    assert np.array_equal(blocked, ends.any(axis=1))


def test_triangles_without_area_or_with_broken_corners_are_passed_over():
    line = [(0, 0, 1), (1, 1, 1), (2, 2, 1)]
    junk = np.array([np.ones((3, 3)), line, np.full((3, 3), np.nan), np.full((3, 3), np.inf)])
    ends = np.linspace((0, 0, 2), (4, 4, 2), 301)
    assert not every_way(Blockers(junk), np.zeros(3), ends).any()
    roofed = Blockers(np.concatenate([junk, plane((-9, -9), (9, 9), 1.5)]))
    assert every_way(roofed, np.zeros(3), ends).all()


def test_more_rays_than_one_batch_keep_their_order():
    origins = np.linspace((-2, 0.1, 1), (2, 0.1, 1), 70_002)
    floor = Blockers(plane((0, -1), (9, 1)))
    assert np.array_equal(floor.first_hit(origins, origins - (0, 0, 2)).found, origins[:, 0] > 0)
    assert np.array_equal(floor.blocked(origins, origins - (0, 0, 2)), origins[:, 0] > 0)


def test_near_finds_the_triangles_in_a_box():
    triangles = yard(200, np.random.default_rng(1))
    low, high = np.array([-3.0, 1, -2]), np.array([4.0, 6, 1])
    touching = ((triangles.min(axis=1) <= high) & (triangles.max(axis=1) >= low)).all(axis=1)
    assert np.array_equal(Blockers(triangles).near(low, high), np.flatnonzero(touching))


def test_near_each_pairs_every_box_with_the_triangles_in_it():
    random = np.random.default_rng(1)
    triangles, lows = yard(200, random), random.uniform(-16, 16, (50, 1, 3)) * (1, 1, 0.1)
    touching = (triangles.min(axis=1) <= lows + 2) & (triangles.max(axis=1) >= lows)
    found = Blockers(triangles).near_each(lows[:, 0], lows[:, 0] + 2)
    assert np.array_equal(found, np.nonzero(touching.all(axis=2)))
