"""A patrol keeps to its path, and goes round what that runs into. Shapely measures the way."""

import numpy as np
import pytest
import shapely
from support.levels import slab
from support.shapes import box, geometry
from support.simulation import room

from encounter_kit.core.movement.body import Body
from encounter_kit.core.movement.walking import Ground
from encounter_kit.core.simulation.patrol_ways import way_of
from encounter_kit.core.simulation.patrols import Round
from encounter_kit.core.simulation.roles import Patrol
from encounter_kit.core.work import finish
from encounter_kit.core.world.level import AnimatedLevel

ANGLES = np.linspace(0, 2 * np.pi, 48, endpoint=False)
CIRCLE = 5 * np.column_stack([np.cos(ANGLES), np.sin(ANGLES), 0 * ANGLES])
LINE = np.array([(-6.0, 0, 0), (6, 0, 0)])


def way(level, path, **settings):
    return finish(way_of(Patrol(path, **settings), Ground(level, Body())))


def seen_from_above(points):
    return shapely.LineString(points[:, :2])


@pytest.mark.parametrize("lift", [0, 4])
@pytest.mark.parametrize(
    ("low", "high", "kind"),
    [
        ((-0.1, 3, 0), (0.1, 7, 3), "a wall"),
        ((-2, 3, 0), (2, 7, 3), "a wall"),
        ((-0.1, 3, 1.2), (0.1, 7, 3), "a wall"),  # with a vent under it
        ((-0.6, 4.4, 0), (0.6, 5.6, 0.6), "a rise of 0.60 m"),
        ((4, -1, 0), (6, 1, 3), "a wall"),  # on the loop's first point
    ],
)
def test_a_loop_goes_round_a_block_and_otherwise_follows_its_curve(low, high, kind, lift):
    high = (*high[:2], high[2] + 5 * (high[2] > 1))
    found = way(room(box(low, high)), CIRCLE + np.array([0, 0, lift]), loop=True)

    block, curve = shapely.box(*low[:2], *high[:2]), shapely.LinearRing(CIRCLE[:, :2])
    walked, near = seen_from_above(found.line.points), block.buffer(1.0)
    assert walked.distance(block) > 0.15 and walked.is_closed
    assert curve.buffer(1e-3).contains(walked - near)
    assert walked.buffer(1e-3).contains(curve - near)
    assert [one.kind for one in found.avoided] == [kind]
    assert not found.line.faults.told("Guard") and np.allclose(found.line.points[:, 2], 0)


def test_it_passes_by_a_sealed_room_and_pauses_beside_a_point_that_is_in_there():
    walls = [box((x, -2, 0), (x + 0.2, 2, 3)) for x in (-2, 1.8)]
    walls += [box((-2, y, 0), (2, y + 0.2, 3)) for y in (-2, 1.8)]
    patrol = Patrol(np.insert(LINE, 1, 0, axis=0), pause=1, stops=np.arange(3))

    found = Round.of(patrol, Ground(room(*walls), Body()))

    assert seen_from_above(found.points).distance(shapely.box(-2, -2, 2, 2)) > 0.25
    np.testing.assert_allclose(found.points[:-1][found.standing, 0], [0, 6, 0, -6], atol=0.7)


def test_it_goes_round_a_pit():
    rims = [slab((-8, -4), (-1, 4)), slab((1, -4), (8, 4)), slab((-1, 1), (1, 4))]

    found = way(AnimatedLevel(geometry(*rims)), LINE)

    assert not seen_from_above(found.line.points).intersects(shapely.box(-0.9, -4, 0.9, 0.9))
    assert [one.kind for one in found.avoided] == ["a gap in the floor"]
    assert not found.line.faults.told("Guard")


def test_a_path_that_ends_in_a_block_turns_back_before_it():
    found = way(room(box((3, -2, 0), (8, 2, 3))), LINE)

    assert found.line.points[0, 0] == -6 and 2 < found.line.points[:, 0].max() < 2.7
    assert found.line.stops[[0, -1]].all()


def test_one_that_flies_keeps_its_height_round_a_wall_and_goes_over_a_crate():
    level = room(box((-3, -2, 0), (-2.8, 2, 5)), box((2, -1, 0), (3, 1, 1)))

    points = way(level, LINE + np.array([0, 0, 2]), follow_floor=False).line.points

    assert seen_from_above(points).distance(shapely.box(-3, -2, -2.8, 2)) > 0.25
    assert np.allclose(points[:, 2], 2) and not points[points[:, 0] > 0, 1].any()


SQUARE = np.array([(-3.0, -3, 0), (3, -3, 0), (3, 3, 0), (-3, 3, 0)])


def sharpest_turn(points):
    legs = np.diff(points[:, 0] + 1j * points[:, 1])
    return np.degrees(np.abs(np.angle(legs[1:] / legs[:-1])).max())


def test_all_corners_of_a_loop_are_rounded_within_their_radius():
    points = way(room(), SQUARE, loop=True, corner_radius=1).line.points

    assert sharpest_turn(np.vstack([points, points[1]])) < 10
    assert points[0] == pytest.approx(points[-1])
    # A parabola from 1 m before a right angle to 1 m after it passes it at √2 / 4.
    gaps = [seen_from_above(points).distance(shapely.Point(corner)) for corner in SQUARE[:, :2]]
    assert gaps == pytest.approx([2**0.5 / 4] * 4, abs=0.005)
    assert np.abs(points[np.abs(points[:, 0]) < 1.99, 1]) == pytest.approx(3)


def test_a_corner_is_not_rounded_into_a_wall_nor_where_it_pauses():
    block = box((-2.6, -2.6, 0), (2.6, 0, 3))
    line = way(room(block), SQUARE, loop=True, corner_radius=1.5, pause=1, stops=np.array([2])).line

    walked = seen_from_above(line.points)
    assert walked.distance(shapely.box(-2.6, -2.6, 2.6, 0)) > 0.75 * Body().radius
    gaps = [walked.distance(shapely.Point(corner)) for corner in SQUARE[:, :2]]
    assert gaps[0] == gaps[2] == pytest.approx(0) and 0.1 < gaps[1] < 0.35 < gaps[3]
    assert line.points[line.stops] == pytest.approx(SQUARE[[0, 2]])
