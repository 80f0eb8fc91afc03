import math

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from support.floors import ICE, MUD, area_in_disc, level, measure
from support.shapes import box, plane, turned

from encounter_kit.core import EncounterError
from encounter_kit.core.areas.sampling import Sampling

FOUR_TILES = level(
    *[(plane((x, y), (x + 1, y + 1)), ICE if x < 0 else MUD) for x in (-1, 0) for y in (-1, 0)]
)
radii = st.floats(0.01, 50)
turns = st.floats(0, 2 * math.pi)
places = st.tuples(st.floats(-500, 500), st.floats(-500, 500))


def segment(radius, depth):
    """The area of a disc beyond a line that cuts `depth` into it."""
    angle = 4 * math.asin(math.sqrt(depth / (2 * radius)))
    return radius**2 * (angle - math.sin(angle)) / 2


def placed(triangles, turn, place):
    return turned(triangles, turn) + np.array([*place, 0])


def test_the_classic_disc_has_half_on_each_floor():
    overlap = measure(FOUR_TILES, (0, 0, 1), 1)
    assert overlap.areas[0] == pytest.approx([math.pi / 2, math.pi / 2, 0], abs=1e-14)
    assert overlap.shares[0] == pytest.approx([0.5, 0.5, 0])
    assert overlap.drag[0] == pytest.approx((0.1 + 2.0) / 2)


def test_a_centimetre_over_an_edge_is_a_thin_segment():
    overlap = measure(FOUR_TILES, (1.49, 0.3, 0.5), 0.5)
    assert round(overlap.areas[0, MUD], 5) == 0.00133
    assert overlap.areas[0, MUD] == pytest.approx(segment(0.5, 0.01), abs=1e-14)
    assert overlap.no_floor[0] == pytest.approx(math.pi / 4 - segment(0.5, 0.01))
    assert overlap.drag[0] == pytest.approx(2.0)


def test_a_large_disc_on_far_tiles_is_whole():
    tiles = [(plane((x, y), (x + 1, y + 1)), ICE) for x in range(255, 264) for y in range(396, 405)]
    overlap = measure(level(*tiles), (259.469906, 400.923861394, 3), 3)
    assert overlap.areas[0, ICE] == pytest.approx(9 * math.pi, abs=1e-12)


@given(radii, st.sampled_from([0, 1e-12, 1e-7, 1, 2 - 1e-9, 2]) | st.floats(0, 2), turns, places)
def test_a_straight_edge_cuts_a_segment_even_when_tangent(radius, depth, turn, place):
    floor = plane((radius * (1 - depth), -3 * radius), (5 * radius, 4 * radius))
    overlap = measure(level((placed(floor, turn, place), ICE)), (*place, radius), radius)
    assert overlap.shares[0, ICE] == pytest.approx(segment(1, depth) / math.pi, abs=1e-9)


@given(radii, st.floats(0.01, 3), turns, places)
def test_a_corner_on_the_centre_cuts_a_sector(radius, angle, turn, place):
    wedge = 40 * radius * np.array([[(0, 0, 0), (1, 0, 0), (math.cos(angle), math.sin(angle), 0)]])
    overlap = measure(level((placed(wedge, turn, place), ICE)), (*place, 0), radius)
    assert overlap.shares[0, ICE] == pytest.approx(angle / (2 * math.pi), abs=1e-9)


@given(radii, st.floats(0.01, 1.56), turns, places)
def test_a_rim_through_four_corners_holds_the_whole_rectangle(radius, angle, turn, place):
    x, y = radius * math.cos(angle), radius * math.sin(angle)
    floor = placed(box((-x, -y, -1), (x, y, 0)), turn, place)
    overlap = measure(level((floor, ICE)), (*place, radius), radius)
    assert overlap.shares[0, ICE] == pytest.approx(2 * math.sin(2 * angle) / math.pi, abs=1e-9)


halves = st.integers(-6, 6).map(lambda steps: steps / 2)


@settings(max_examples=60)
@given(st.lists(st.tuples(halves, halves), max_size=12), st.tuples(halves, halves), turns)
def test_outlines_with_notches_and_holes_agree_with_shapely(holes, centre, turn):
    outline = shapely.box(-3, -3, 3, 3)
    for x, y in holes:
        outline -= shapely.box(x, y, x + 1, y + 0.5)
    parts = shapely.get_parts(shapely.constrained_delaunay_triangles(outline))
    plans = np.array([part.exterior.coords[:3] for part in parts]) - centre
    floor = placed(np.pad(plans, ((0, 0), (0, 0), (0, 1))), turn, (7, 9))
    area = measure(level((floor, ICE)), (7, 9, 1), 2.5).areas[0, ICE]
    centred = shapely.transform(outline, lambda points: points - centre)
    assert area == pytest.approx(area_in_disc(centred, 2.5), abs=1e-9)
    disc = shapely.Point(0, 0).buffer(2.5, quad_segs=512)
    assert area == pytest.approx((centred & disc).area, abs=1e-4)


def test_nothing_lies_under_a_radius_of_0_or_over_an_empty_level():
    no_faces = level((np.empty((0, 3, 3)), ICE))
    for geometry, radius in ((FOUR_TILES, 0), (level(), 1), (no_faces, 1)):
        overlap = measure(geometry, (0, 0, 1), radius)
        assert not overlap.areas.any() and not overlap.shares.any() and not overlap.drag.any()
        assert overlap.no_floor[0] == math.pi * radius**2


def test_needles_and_points_among_the_faces_change_nothing():
    ends = np.random.default_rng(0).uniform(-1, 1, (40, 2, 3)) * (1, 1, 0) + np.array([0, 0, 0.1])
    needles = np.stack([ends[:, 0], ends[:, 1], 0.3 * ends[:, 0] + 0.7 * ends[:, 1]], axis=1)
    floors = (plane((-3, -3), (3, 3)), ICE), (needles, MUD), (np.zeros((1, 3, 3)), MUD)
    assert measure(level(*floors), (0, 0, 1), 1).shares[0] == pytest.approx([1, 0, 0], abs=1e-9)


def test_a_disc_that_only_reaches_a_floors_bounds_has_no_drag():
    corner = np.array([[(1.5, 0, 0), (1.5, 1.5, 0), (0, 1.5, 0)]], dtype=float)
    assert measure(level((corner, MUD)), (0, 0, 1), 1).drag[0] == 0


@pytest.mark.parametrize(
    ("centre", "radius"),
    [((0, 0, math.nan), 1), ((0, 0, 0), -1), ((0, 0, 0), math.inf), ((0, 0, 0), [1, 2])],
)
def test_a_bad_ball_is_refused(centre, radius):
    with pytest.raises(EncounterError, match="ball"):
        measure(FOUR_TILES, centre, radius)


def test_monte_carlo_scatters_by_its_standard_error_and_never_exceeds_the_disc():
    runs = [measure(FOUR_TILES, (0, 0, 1), 1, sampling=Sampling(2000, seed)) for seed in range(80)]
    shares = np.array([run.shares[0] for run in runs])
    error = math.sqrt(0.25 / 2000)
    assert Sampling(2000).standard_errors(shares[:, ICE]) == pytest.approx(error, rel=0.01)
    assert shares[:, ICE].std() == pytest.approx(error, rel=0.25)
    assert shares[:, ICE].mean() == pytest.approx(0.5, abs=3 * error / math.sqrt(80))
    assert shares.sum(axis=1) == pytest.approx(1.0, abs=1e-12)


def test_monte_carlo_repeats_with_its_seed_for_every_ball():
    centres = [(0.3, 0, 0), (9, 9, 9), (0.3, 0, 0)]
    shares = measure(FOUR_TILES, centres, 0.5, sampling=Sampling(40_000, 7)).shares
    assert (shares[0] == shares[2]).all() and not shares[1].any()
    assert shares[0, ICE] == pytest.approx(segment(1, 0.4) / math.pi, abs=0.006)
