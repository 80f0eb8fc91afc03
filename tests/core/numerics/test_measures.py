import math

import numpy as np
import pytest
import shapely
from numpy.testing import assert_allclose

from encounter_kit.core.numerics.polylines import interpolated, total_along, without_repeats
from encounter_kit.core.numerics.triangles import area_normals, ground_areas, steeper_than

CORNER = np.array([(0.0, 0, 0), (3, 4, 0), (3, 4, 0), (3, 4, 2)])


def test_a_rate_that_grows_with_the_distance_totals_half_its_square():
    distances = np.array([0.0, 5, 5, 7])
    assert_allclose(total_along(CORNER, distances), distances**2 / 2)


def test_a_line_without_repeats_is_blended_between_its_points_and_held_at_its_ends():
    found = interpolated([-1, 0.5, 2, 9], np.array([0.0, 1, 3]), without_repeats(CORNER))
    assert_allclose(found, [(0, 0, 0), (1.5, 2, 0), (3, 4, 1), (3, 4, 2)])


def test_ground_areas_agree_with_shapely_and_with_the_normals():
    triangles = np.random.default_rng(0).normal(size=(50, 3, 3))
    rings = shapely.linearrings(triangles[..., :2])
    expected = shapely.area(shapely.polygons(rings)) * np.where(shapely.is_ccw(rings), 1, -1)
    assert_allclose(ground_areas(triangles), expected)
    assert_allclose(area_normals(triangles)[:, 2], 2 * expected)


@pytest.mark.parametrize("winding", [1, -1])
def test_a_slope_is_as_steep_from_below_as_from_above(winding):
    ramps = np.array([[(0, 0, 0), (1, 0, rise), (0, 1, 0)] for rise in (0, 0.99, 1.01)])
    assert steeper_than(ramps[:, ::winding], math.pi / 4).tolist() == [False, False, True]
