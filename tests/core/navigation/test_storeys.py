import numpy as np
import pytest
import shapely
from support.shapes import box, geometry, turned

from encounter_kit.core import EncounterError
from encounter_kit.core.movement.body import Body
from encounter_kit.core.navigation.query.storeys import storeys_of
from encounter_kit.core.plans.plan import Plan
from encounter_kit.core.plans.sections import cuts


def test_crates_and_landings_belong_to_a_storey_and_make_none():
    heights = np.repeat([0.0, 1.0, 4.0, 6.5], [300, 100, 200, 5])
    lower, upper = storeys_of(heights, headroom=1.8)
    assert (lower.height, upper.height) == (0, 4)
    assert (lower.holds(heights).sum(), upper.holds(heights).sum()) == (400, 205)


def test_a_storey_that_is_not_there_is_refused_with_those_that_are():
    cells = np.array([(0, 0, -1e-7), (0, 0, 3.0)])
    with pytest.raises(EncounterError, match=r"from 1 to 2, at 0\.0 m, 3\.0 m"):
        Plan("", "", geometry(), Body(), 1.2, cells, 0.5).storey(3)


def test_a_cut_through_a_wall_is_its_outline_with_the_solid_on_the_left():
    wall = turned(box((1, 0, 0), (4, 0.5, 3)), 0.7)
    level = geometry(wall, box((-3, 0, 0), (-2, 1, 1)))
    (line,) = cuts(level, level.triangles[..., 2] - 1.2)
    footprint = shapely.MultiPoint(wall.reshape(-1, 3)[:, :2]).convex_hull
    assert (shapely.Polygon(line) ^ footprint).area < 1e-12
    assert (line[0] == line[-1]).all() and shapely.LinearRing(line).is_ccw
