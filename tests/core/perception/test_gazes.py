from math import cos, degrees, pi, radians, sin

import numpy as np
import pytest
from support.shapes import box, geometry, shifted

from encounter_kit.core.numerics.rotations import turn_about
from encounter_kit.core.perception.gazes import Gazes, with_heading
from encounter_kit.core.perception.sightings import sightings
from encounter_kit.core.perception.verdict import Outcome, judge
from encounter_kit.core.sectors.guide import Guide
from encounter_kit.core.sectors.volume import sector_solid
from encounter_kit.core.work import finish
from encounter_kit.core.world.geometry import Geometry, Piece
from encounter_kit.core.world.level import AnimatedLevel

POINTS = np.random.default_rng(0).uniform(-12, 12, (20_000, 3))
WALL = box((3, -1, -1), (4, 1, 1))


def at(bearing, distance=5.0, elevation=0.0):
    bearing, elevation = radians(bearing), radians(elevation)
    level = cos(elevation)
    return distance * np.array([level * cos(bearing), level * sin(bearing), sin(elevation)])


def test_on_level_ground_a_fan_agrees_with_the_test_against_its_left_edge():
    points, left_edge = POINTS * (1, 1, 0), at(25 + 60, 1)
    distances = np.linalg.norm(points, axis=1)
    expected = (points @ left_edge >= distances * cos(radians(120))) & (distances <= 10)
    expected &= np.cross(left_edge, points)[:, 2] <= 0
    assert np.array_equal(Gazes.of((0, 0, 0), at(25)).contains(points), expected)


@pytest.mark.parametrize("angle", [10, 120, 180, 270, 360])
def test_a_cone_is_the_dot_product_test_in_3d(angle):
    forward, distances = at(40, 1, -35), np.linalg.norm(POINTS, axis=1)
    expected = (POINTS @ forward >= distances * cos(radians(angle / 2))) & (distances <= 10)
    cone = Gazes.of((0, 0, 0), forward, angle=radians(angle), cone=True)
    assert np.array_equal(cone.contains(POINTS), expected)


def test_fans_and_cones_in_one_batch_each_keep_their_shape():
    both = Gazes.of(np.zeros((2, 3)), (1, 0, 0), cone=[False, True])
    assert both.contains(np.tile(at(50, 5, 50), (2, 1))).tolist() == [True, False]


@pytest.mark.parametrize("angle", [0, 120, 270])
def test_limits_are_inclusive_even_in_float32(angle):
    fan = Gazes.of((0, 0, 0), (1, 0, 0), angle=np.float32(radians(angle)), inner_radius=2)
    edge = [at(angle / 2), at(-angle / 2), at(0, 10), at(0, 2), at(0, 5, 90)]
    beyond = [at(angle / 2 + 0.01), at(0, 10.001), at(0, 1.999), at(180), np.full(3, np.nan)]
    assert fan.contains(np.array(edge)).all()
    assert not fan.contains(np.array(beyond)).any()


def test_the_vertical_limit_is_a_full_angle_about_the_pitch():
    fan = Gazes.of((0, 0, 0), at(0, 1, -20), vertical_angle=radians(30))
    points = np.array([at(50, 5, elevation) for elevation in (-36, -34, -6, -4)])
    assert fan.contains(points).tolist() == [False, True, True, False]


@pytest.mark.parametrize("pitch", [-90, 90])
def test_a_fan_tipped_to_the_vertical_keeps_its_heading(pitch):
    turn = turn_about(np.array([0, 0, radians(70)])) @ turn_about(np.array([0, -radians(pitch), 0]))
    turn = turn.astype(np.float32).astype(float)
    fan = Gazes.of((0, 0, 0), with_heading(turn[None, :, 0], turn[None, :, 2]))
    assert degrees(fan.headings[0]) == pytest.approx(70, abs=1e-3)
    assert degrees(fan.pitches[0]) == pytest.approx(pitch, abs=0.01)


@pytest.mark.parametrize(
    ("point", "outcome"),
    [
        (at(40), Outcome.SEEN),
        (at(40, 11), Outcome.TOO_FAR),
        (at(40, 0.5), Outcome.TOO_NEAR),
        (at(-70), Outcome.TOO_WIDE),
        (at(40, 5, 50), Outcome.TOO_HIGH),
        (at(40, 5, -50), Outcome.TOO_LOW),
        (at(0), Outcome.BLOCKED),
    ],
)
def test_the_verdict_gives_its_reason(point, outcome):
    fan = Gazes.of((0, 0, 0), (1, 0, 0), inner_radius=1, vertical_angle=pi / 2)
    assert judge(fan, point, point, AnimatedLevel(geometry(WALL))).outcome is outcome


def test_the_verdict_has_the_numbers_and_names_the_nearest_opaque_blocker():
    pieces = [
        Piece(WALL + np.array([shift, 0, 0]), np.eye(4), owner, opaque=shift >= 0)
        for owner, shift in enumerate((2, -2, 0))
    ]
    level = AnimatedLevel(Geometry.of(pieces, ("Far", "Glass", "Near")))
    verdict = judge(Gazes.of((0, 0, 0), at(-30)), at(0, 8), at(0, 8), level)
    assert (verdict.blocker, verdict.distance) == ("Near", pytest.approx(8))
    assert degrees(verdict.bearing) == pytest.approx(30)
    assert verdict.sight_end == pytest.approx([3, 0, 0])


def test_a_handle_dragged_past_its_end_stays_shut_or_full():
    guide = Guide.across(Gazes.of((0, 0, 1.6), (1, 0, 0)), 0.0)
    openings = [degrees(guide.opening_at(at(bearing), 1)) for bearing in (-10, 130, 200)]
    assert openings == pytest.approx([0, 260, 360])
    assert (guide.reach_at(at(0, 7)), guide.reach_at(at(180))) == (7, 0)


def test_sightings_follow_a_door_that_opens():
    times = np.arange(100.0)
    poses = ((Piece(WALL, np.eye(4)),), (Piece(WALL, shifted(z=5)),))
    level = AnimatedLevel(geometry(), poses, times, (times >= 70).astype(int))
    gazes = Gazes.of(np.zeros((100, 3)), (1, 0, 0))
    points = np.tile(at(0), (100, 1))
    seen = finish(sightings(gazes, points, points, level, times))
    assert np.array_equal(seen, times >= 70)


@pytest.mark.parametrize("inner", [0, 4])
@pytest.mark.parametrize(
    ("settings", "solid_angle"),
    [
        ({}, 4 * pi / 3),
        ({"angle": 2 * pi}, 4 * pi),
        ({"angle": 2 * pi, "vertical_angle": pi / 3}, 2 * pi),
        ({"angle": 1.5 * pi, "vertical_angle": pi / 3}, 1.5 * pi),
        ({"cone": True}, pi),
        ({"cone": True, "angle": 2 * pi}, 4 * pi),
    ],
)
@pytest.mark.once
def test_a_sectors_solid_is_closed_and_has_the_volume_of_its_closed_form(
    settings, solid_angle, inner
):
    solid = sector_solid(Gazes.of((1, 2, 3), at(33), inner_radius=inner, **settings))
    assert np.linalg.det(solid).sum() / 6 == pytest.approx(
        solid_angle * (1000 - inner**3) / 3, rel=0.01
    )
    edges = np.stack([solid, np.roll(solid, 1, axis=1)], axis=2).reshape(-1, 2, 3).round(6).tolist()
    assert sorted(edges) == sorted(edge[::-1] for edge in edges)
