import numpy as np
import shapely

from encounter_kit.core.numerics.polylines import simplified_lines


def test_lines_are_simplified_as_shapely_does():
    random = np.random.default_rng(0)
    lines = [random.normal(size=(count, 2)).cumsum(axis=0) for count in (2, 50, 3, 200, 2)]

    for line, simple in zip(lines, simplified_lines(lines, 1.5), strict=True):
        expected = shapely.LineString(line).simplify(1.5, preserve_topology=False)
        np.testing.assert_array_equal(simple, expected.coords)
