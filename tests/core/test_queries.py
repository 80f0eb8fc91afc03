import math

import numpy as np
import pytest
import shapely
from numpy.testing import assert_allclose

from encounter_kit.core import EncounterError, disc_overlap, in_sector

L_SHAPE = [(0, 0), (3, 0), (3, 1), (1, 1), (1, 3), (0, 3)]


def test_the_classic_disc_lies_half_on_each_floor():
    assert disc_overlap([(-1, -1), (0, -1), (0, 1), (-1, 1)], (0, 0, 5), 1) == pytest.approx(
        math.pi / 2, abs=1e-12
    )


@pytest.mark.parametrize("outline", [L_SHAPE, L_SHAPE[::-1], [*L_SHAPE, L_SHAPE[0]]])
def test_a_concave_outline_either_way_round_agrees_with_shapely(outline):
    centres = np.random.default_rng(0).uniform(-1, 4, (5, 20, 2))
    discs = shapely.buffer(shapely.points(centres), 1.2, quad_segs=512)
    expected = shapely.area(shapely.intersection(discs, shapely.Polygon(L_SHAPE)))
    assert_allclose(disc_overlap(outline, centres, 1.2), expected, atol=1e-5)


def test_a_disc_of_radius_0_covers_nothing():
    assert disc_overlap(L_SHAPE, (0.5, 0.5), 0) == 0


def test_a_sector_has_the_classic_defaults_and_inclusive_limits():
    edge = (5, 5 * math.sqrt(3), 0)
    points = [(10, 0, 0), edge, (10.01, 0, 0), (1, 2, 0), (1, 0, 5)]
    assert in_sector(points, (0, 0, 0), (2, 0, 0)).tolist() == [True, True, False, False, True]
    assert not in_sector((1, 0, 5), (0, 0, 0), (1, 0, 0), cone=True)


@pytest.mark.parametrize(
    "call",
    [
        lambda: disc_overlap(L_SHAPE[:2], (0, 0), 1),
        lambda: disc_overlap(L_SHAPE, (0, np.nan), 1),
        lambda: disc_overlap(L_SHAPE, (0, 0), -1),
        lambda: in_sector((1, 0, 0), (0, 0, 0), (0, 0, 0)),
        lambda: in_sector((1, 0, 0), (0, 0, 0), (1, 0, 0), angle=120),
        lambda: in_sector((1, 0, 0), (0, 0, 0), (1, 0, 0), radius=np.nan),
    ],
)
def test_bad_input_gets_the_one_error(call):
    with pytest.raises(EncounterError):
        call()
