from math import pi, sqrt

import numpy as np
import pytest
import shapely
from support.shapes import box, geometry, plane, quad, read_obj
from support.sight_levels import floor_points

from encounter_kit.core.perception.gazes import Gazes
from encounter_kit.core.sectors.profiles import Seen, Stances
from encounter_kit.core.sectors.view import DRAFT_EFFORT, floor_view
from encounter_kit.core.world.geometry import Geometry, Piece, Surface
from encounter_kit.core.world.level import AnimatedLevel

GROUND = plane((-30, -30), (30, 30))
EYE, CHEST, CROUCHED = 1.6, 1.2, 1.2 / 1.8
REACH = sqrt(10**2 - (EYE - CHEST) ** 2)
ROOM = (
    GROUND,
    box((3, -1, 0), (3.5, 1, 1)),
    box((4, 2, 0), (5, 3, 3)),
    box((7, -9, 0), (7.3, -2, 3)),
    box((2, -5, 0), (9, -4.7, 3)),
    quad((2, 4, -0.2), (6, 4, 1), (6, 6, 1), (2, 6, -0.2)),
    box((-5, -3, 1.1), (-4.8, 3, 3)),
)


def view(*meshes, eye=(0, 0, EYE), forward=(1, 0, 0), **settings):
    return floor_view(
        Gazes.of(eye, forward, **settings), AnimatedLevel(geometry(*meshes)), Stances(CHEST), 0.0
    )


def plan(drawn, seen=Seen.STANDING):
    quads = shapely.make_valid(shapely.polygons(drawn.quads[drawn.seen & seen > 0, :, :2]))
    return shapely.union_all(shapely.buffer(quads, 1e-7))


def areas(quads):
    return np.cross(quads[:, 2] - quads[:, 0], quads[:, 3] - quads[:, 1])[:, 2] / 2


def wrongly_drawn(drawn, gaze, level, random):
    """The share of the drawn area whose shade is not the verdict there."""
    weights = np.abs(areas(drawn.quads))
    chosen = random.choice(len(weights), 2000, p=weights / weights.sum())
    points = np.einsum("nc,nca->na", random.dirichlet(np.ones(4), 2000), drawn.quads[chosen])
    standing, crouching = (
        gaze.sees(points + np.array([0, 0, h]), level) for h in (CHEST, CROUCHED)
    )
    return np.mean(drawn.seen[chosen] != standing + 2 * crouching)


@pytest.mark.parametrize("angle", [0.1, 2 * pi / 3, 1.5 * pi, 2 * pi])
@pytest.mark.parametrize("meshes", [(), (GROUND,), (GROUND, GROUND)])
def test_in_the_open_it_is_a_sector_of_a_circle_with_one_outline(angle, meshes):
    drawn = view(*meshes, angle=angle)
    assert areas(drawn.quads).sum() == pytest.approx(angle / 2 * REACH**2, rel=2e-4)
    outline = np.linalg.norm(drawn.outline[:, 0] - drawn.outline[:, 1], axis=1).sum()
    assert outline == pytest.approx(REACH * (angle + 2 * (angle < 2 * pi)), rel=2e-4)
    assert drawn.quads[..., 2] == pytest.approx(0, abs=1e-9)


def test_a_pillars_shadow_matches_shapely_to_the_millimetre():
    drawn = view(GROUND, box((4, 1, 0), (5, 2, 3)), angle=2 * pi)
    shadow = shapely.Polygon([(4, 2), (4, 1), (5, 1), (50, 10), (40, 20)])
    expected = shapely.Point(0, 0).buffer(REACH, 256) - shadow
    assert plan(drawn).boundary.hausdorff_distance(expected.boundary) < 2e-3
    outline = shapely.multilinestrings(drawn.outline[..., :2])
    assert outline.hausdorff_distance(expected.boundary) < 2e-3


def test_it_is_shorter_over_grass_but_not_over_a_path_through_the_grass():
    floors = [GROUND, plane((3, -2.1), (12, 3.3)), plane((2, 0.5), (8, 1.5))]
    pieces = [Piece(one, np.eye(4), surfaces=index - 1) for index, one in enumerate(floors)]
    table = Surface("Grass", concealment=0.5), Surface("Path", priority=1)
    level = AnimatedLevel(Geometry.of(pieces, ("Floor",), table))

    drawn = floor_view(Gazes.of((0, 0, EYE), (1, 0, 0), angle=2 * pi), level, Stances(CHEST), 0.0)

    near, far = (shapely.Point(0, 0).buffer(sqrt(r**2 - (EYE - CHEST) ** 2), 256) for r in (5, 10))
    expected = far - (shapely.box(3, -2.1, 12, 3.3) - shapely.box(2, 0.5, 8, 1.5) - near)
    assert plan(drawn).boundary.hausdorff_distance(expected.boundary) < 0.03
    assert plan(drawn).symmetric_difference(expected).area < 0.1


def test_the_corner_of_two_walls_that_run_through_each_other_is_sharp():
    drawn = view(GROUND, box((6, -20, 0), (7, 20, 3)), box((-20, 4.1, 0), (20, 5, 3)))
    assert plan(drawn).distance(shapely.Point(6, 4.1)) < 5e-3


def test_a_pole_thinner_than_the_step_between_slices_casts_a_shadow():
    drawn = plan(view(GROUND, box((8, 0.1, 0), (8.02, 0.12, 3))))
    assert not drawn.contains(shapely.Point(9, 0.11 * 9 / 8))
    assert drawn.contains(shapely.Point(9, 0.15))


def test_behind_low_cover_only_a_standing_target_is_seen():
    drawn = view(GROUND, quad((3, -9, 0), (3, 9, 0), (3, 9, 1), (3, -9, 1)), angle=0.5)
    covered = drawn.quads[drawn.seen == Seen.STANDING, :, 0]
    covered = covered[covered < 9]
    assert (covered.min(), covered.max()) == pytest.approx(
        (3, 3 * (EYE - CROUCHED) / (EYE - 1)), abs=1e-3
    )
    assert len(drawn.hatching[drawn.hatching[:, 0, 0] < 9]) > 0


def test_it_lies_on_the_guards_own_storey():
    storeys = [plane((-30, -30), (30, 30), height) for height in (0, 3, 6)]
    drawn = view(*storeys, eye=(0, 0, 3 + EYE))
    assert drawn.floor_height == pytest.approx(3)
    assert drawn.quads[..., 2] == pytest.approx(3)


def test_it_follows_a_ramp_that_comes_up_through_the_floor():
    drawn = view(GROUND, quad((0, -30, -1), (20, -30, 5), (20, 30, 5), (0, 30, -1)))
    x, _, z = drawn.quads[areas(drawn.quads) > 1e-3].reshape(-1, 3).T
    assert z == pytest.approx(np.maximum(0.3 * x - 1, 0), abs=5e-3)


def test_it_climbs_stairs_above_the_eye_but_not_onto_a_wall():
    stairs = [box((2 + 0.3 * step, -1, 0), (9, 1, 0.2 * step + 0.2)) for step in range(15)]
    drawn = view(GROUND, *stairs, box((3, 2, 0), (4, 4, 1.9)))
    high = drawn.quads[drawn.quads[:, 0, 2] > EYE + 0.1]
    assert high[..., 2].max() == pytest.approx(3)
    assert np.abs(high[..., 1]).max() < 1.01


def test_seen_from_the_side_each_tread_is_shaded_flat_and_whole():
    stairs = [
        box((-6.1, -3, 0.2 * step), (-1.9 - 0.3 * step, -1, 0.2 * step + 0.2)) for step in range(12)
    ]
    quads = view(GROUND, *stairs, eye=(-1, 1, 1.62), forward=(-1, -0.4, 0)).quads
    assert np.ptp(quads[..., 2], axis=1).max() < 1e-6
    for height in np.arange(1, 11) * 0.2:
        assert areas(quads[np.isclose(quads[:, 0, 2], height)]).sum() == pytest.approx(
            0.6, rel=0.01
        )


@pytest.mark.parametrize("steps", [0, 15])
def test_a_balcony_is_shaded_as_far_as_its_edge_lets_it_be_seen_and_so_is_the_floor_under_it(steps):
    stairs = [box((2 + 0.3 * step, 4, 0), (7, 6, 0.2 * step + 0.2)) for step in range(steps)]
    wall, roof = box((2, -9, 0), (5, -8.7, 3)), box((-9, -9, 6), (12, 9, 6.2))
    drawn = view(GROUND, *stairs, box((4, -9, 2.8), (12, 4, 3)), wall, roof)
    ahead = drawn.quads[np.abs(drawn.quads[..., 1]).max(axis=1) < 1]
    under, on_it = (ahead[np.isclose(ahead[:, 0, 2], z, atol=1e-6)] for z in (0, 3))
    assert len(under) + len(on_it) == len(ahead)
    assert under[..., 0].max() == pytest.approx(REACH, abs=0.01)
    grazing = 4 * (3 + CHEST - EYE) / (3 - EYE)  # over the edge, by similar triangles
    assert (on_it[..., 0].min(), on_it[..., 0].max()) == pytest.approx((4, grazing), abs=1e-3)
    upstairs = drawn.quads[drawn.quads[:, 0, 2] > 2.9]
    once = shapely.union_all(shapely.make_valid(shapely.polygons(upstairs[..., :2])))
    assert areas(upstairs).sum() == pytest.approx(once.area, rel=1e-3)


def test_a_balcony_of_many_small_triangles_is_shaded_too():
    corners = [(4 + x / 20, y / 20) for x in range(40) for y in range(-40, 40)]
    tiles = np.concatenate([plane((x, y), (x + 0.05, y + 0.05), 3) for x, y in corners])
    quads = view(GROUND, tiles).quads
    assert areas(quads[quads[:, 0, 2] > 2.9]).sum() == pytest.approx(2 * 4, rel=0.02)


def test_it_runs_on_under_a_low_beam():
    drawn = view(GROUND, box((3, -9, 1.5), (4, 9, 3)))
    assert plan(drawn).contains(shapely.Point(3.5, 0))
    assert drawn.quads[..., 2] == pytest.approx(0, abs=1e-9)


def test_it_lies_on_floors_and_platforms_that_are_inside_out():
    drawn = view(box((-30, -30, 0), (30, 30, 4)), box((3, -1, 0), (5, 1, 0.8))[:, ::-1])
    assert np.unique(drawn.quads[..., 2].round(6)).tolist() == [0, 0.8]


def test_a_camera_on_the_ceiling_looking_down_covers_a_disc():
    ceiling = plane((-30, -30), (30, 30), 4)
    drawn = view(GROUND, ceiling, eye=(0, 0, 4), forward=(0, 0, -1), cone=True, angle=pi / 2)
    assert plan(drawn).area == pytest.approx(pi * (4 - CHEST) ** 2, rel=1e-3)


def test_glass_and_a_guard_that_ignores_walls_cast_no_shadow():
    wall = box((4, -9, 0), (5, 9, 3))
    glazed = AnimatedLevel(
        Geometry.of([Piece(GROUND, np.eye(4)), Piece(wall, np.eye(4), opaque=False)])
    )
    through_glass = floor_view(Gazes.of((0, 0, EYE), (1, 0, 0)), glazed, Stances(CHEST), 0.0)
    for drawn in (through_glass, view(GROUND, wall, occlusion=False)):
        assert areas(drawn.quads).sum() == pytest.approx(pi / 3 * REACH**2, rel=2e-4)


@pytest.mark.parametrize(
    "settings",
    [
        {"radius": 0},
        {"angle": 0},
        {"inner_radius": 11},
        {"radius": 0.1},
        {"forward": (0, 0, 1), "cone": True},
    ],
)
def test_a_sector_that_covers_nothing_draws_nothing(settings):
    drawn = view(*ROOM, **settings)
    assert (len(drawn.quads), len(drawn.outline), len(drawn.hatching)) == (0, 0, 0)


@pytest.mark.parametrize("shift", [0.0, 10_000.0])
@pytest.mark.parametrize(
    ("eye", "forward", "settings"),
    [
        ((0, 0, EYE), (1, 0, 0), {}),
        ((0, 0, CHEST), (-1, 0, 0), {"angle": 2 * pi, "inner_radius": 2}),
        ((0, 0, 0), (1, 1, 0), {"angle": 5}),
        ((0, 0, 4), (1, 0, -0.6), {"vertical_angle": 0.5}),
        ((0, 0, 4), (1, 0, -0.6), {"cone": True, "angle": 1}),
        ((0, 0, 4), (1, 0, 0.5), {"cone": True, "angle": 4.5}),
    ],
)
@pytest.mark.once
def test_what_is_drawn_is_what_is_seen_and_nothing_seen_is_left_out(eye, forward, settings, shift):
    random = np.random.default_rng(0)
    away = np.array([shift, shift, 0])
    level = AnimatedLevel(geometry(*(mesh + away for mesh in ROOM)))
    gaze = Gazes.of(eye + away, forward, **settings)
    drawn = floor_view(gaze, level, Stances(CHEST), 0.0)
    assert wrongly_drawn(drawn, gaze, level, random) < 0.004

    above = random.uniform(-10, 10, (4000, 3)) * (1, 1, 0) + (0, 0, max(eye[2], 1.05)) + away
    ground = above - level.first_hit(above, above - (0, 0, 5)).fractions[:, None] * (0, 0, 5)
    seen = gaze.sees(ground + np.array([0, 0, CHEST]), level)
    assert np.mean(shapely.contains_xy(plan(drawn), *ground.T[:2]) != seen) < 0.002


@pytest.mark.once
def test_in_the_dungeon_what_is_drawn_is_what_is_seen_even_in_a_draft(levels):
    random = np.random.default_rng(1)
    dungeon = read_obj(levels / "recast" / "dungeon.obj")
    level = AnimatedLevel(geometry(dungeon))
    for feet in floor_points(dungeon, 20, random):
        gaze = Gazes.of(feet + np.array([0, 0, EYE]), random.normal(size=3) * (1, 1, 0))
        drawn = floor_view(gaze, level, Stances(CHEST), feet[2])
        draft = floor_view(gaze, level, Stances(CHEST), feet[2], effort=DRAFT_EFFORT)
        assert not drawn.rough
        assert wrongly_drawn(drawn, gaze, level, random) < 0.004
        assert wrongly_drawn(draft, gaze, level, random) < 0.04
