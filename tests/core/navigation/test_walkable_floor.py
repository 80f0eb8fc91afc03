import re

import numpy as np
import pytest
import shapely
from support.levels import (
    connected,
    doorway,
    floor_of,
    shortest_way,
    slab,
    stairs,
    two_storeys,
    wall,
)
from support.shapes import box, plane, quad, read_obj, turned

from encounter_kit.core import EncounterError

GROUND = slab((-5, -5), (5, 5))
WEST, EAST = (-3, 0, 0), (3, 0, 0)


def area(floor, z=None):
    chosen = np.ones(len(floor)) if z is None else np.isclose(floor.centres[:, 2], z)
    return chosen.sum() * floor.grid.spacing**2


@pytest.mark.parametrize(
    "meshes",
    [
        [GROUND],
        [GROUND[:, ::-1]],
        [plane((-5, -5), (5, 5))],
        [plane((-5, -5), (5, 5))[:, ::-1]],
        [slab((-5, -5), (2, 5)), slab((-2, -5), (5, 5))],
        [box((-5, -5, -4), (5, 5, 0))],
    ],
    ids=["slab", "inside out", "plane", "flipped plane", "overlapping", "thick"],
)
def test_a_floor_is_counted_once_however_it_is_built(meshes):
    floor = floor_of(meshes)
    assert area(floor) == area(floor, z=0) == 100


def test_cells_keep_exactly_one_radius_from_walls_at_any_angle():
    walls = [turned(wall((-2, 0.5), (3, 0.7)), angle) for angle in (0.3, 2.0, 4.1)]
    floor = floor_of([GROUND, *walls], radius=0.4)
    plan = shapely.union_all([shapely.MultiPoint(w.reshape(-1, 3)).convex_hull for w in walls])
    everywhere = floor_of([GROUND]).centres
    expected = everywhere[shapely.distance(plan, shapely.points(everywhere[:, :2])) >= 0.4]
    assert np.array_equal(floor.centres[floor.on_grid], expected)
    assert shapely.distance(plan, shapely.points(floor.centres[:, :2])).min() > 0.399


@pytest.mark.parametrize("angle", np.linspace(0, np.pi / 2, 7))
@pytest.mark.parametrize("cell_size", [0.25, 1.0])
@pytest.mark.once
def test_a_door_of_90_cm_stays_open_and_one_of_45_cm_does_not(angle, cell_size):
    for width, at in [(0.9, 0.0), (0.9, 0.06), (0.9, 0.13), (0.45, 0.125)]:
        meshes = [turned(mesh, angle) for mesh in [GROUND, *doorway(width, at, thickness=0.6)]]
        floor = floor_of(meshes, cell_size)
        assert connected(floor, turned(WEST, angle), turned(EAST, angle)) == (width == 0.9)


@pytest.mark.parametrize("radius", [0.0, 0.05, 0.3])
@pytest.mark.parametrize("height", [0.45, 3.0])
def test_no_step_passes_through_a_wall_with_no_thickness(radius, height):
    sheet = quad((0.3, -6, 0), (-0.4, 6, 0), (-0.4, 6, height), (0.3, -6, height))
    assert not connected(floor_of([GROUND, sheet], radius=radius), WEST, EAST)


@pytest.mark.parametrize(("rise", "run"), [(0.2, 0.3), (0.2, 0.2), (0.15, 0.17), (0.33, 0.4)])
@pytest.mark.parametrize("angle", [0.0, 0.5, np.pi / 4])
def test_stairs_join_two_storeys(rise, run, angle):
    top = rise * 12
    meshes = [GROUND, *stairs(-2, -0.6, 0.6, 12, rise, run), slab((run * 12 - 2, -2), (5, 2), top)]
    floor = floor_of([turned(mesh, angle) for mesh in meshes])
    assert connected(floor, turned(WEST, angle), turned((4, 0, top), angle))


@pytest.mark.parametrize(("ledge", "walkable"), [(0.35, True), (0.4, False), (0.55, False)])
def test_a_ledge_is_climbed_up_to_the_step_height(ledge, walkable):
    floor = floor_of([GROUND, box((0, -5, 0), (5, 5, ledge))])
    assert connected(floor, WEST, (3, 0, ledge)) == walkable


@pytest.mark.parametrize(("degrees", "walkable"), [(30, True), (45, True), (50, False)])
@pytest.mark.parametrize("step_height", [0.0, 0.35])
def test_a_ramp_is_climbed_up_to_the_slope_limit(degrees, walkable, step_height):
    top = 2 * np.tan(np.radians(degrees))
    ramp = quad((0, -2, 0), (2, -2, top), (2, 2, top), (0, 2, 0))
    floor = floor_of([GROUND, ramp, plane((2, -2), (5, 2), top)], step_height=step_height)
    assert connected(floor, WEST, (3, 0, top)) == walkable


@pytest.mark.parametrize("angle", [0.0, 0.4, np.pi / 2])
@pytest.mark.parametrize(("gap", "walkable"), [(1e-6, True), (0.08, True), (0.4, False)])
def test_a_crack_between_two_floors_is_walked_over_and_a_trench_is_not(gap, walkable, angle):
    halves = slab((-5, -5), (0.125 - gap / 2, 5)), slab((0.125 + gap / 2, -5), (5, 5))
    floor = floor_of([turned(half, angle) for half in halves])
    assert connected(floor, turned(WEST, angle), turned(EAST, angle)) == walkable
    assert len(np.unique(floor.squares, axis=0)) == len(floor)


@pytest.mark.parametrize(("apart", "walkable"), [(0.0, True), (0.23, False)])
def test_two_corners_are_joined_only_where_a_body_can_step_across(apart, walkable):
    near, far = 0.001 - apart / 2, apart / 2 - 0.001
    floor = floor_of([slab((-5, -5), (near, near)), slab((far, far), (5, 5))])
    assert connected(floor, (-2, -2, 0), (2, 2, 0)) == walkable


def test_the_steep_bevel_of_a_step_does_not_cut_the_floor():
    bevel = quad((0.1, -5, 0), (0.15, -5, 0.2), (0.15, 5, 0.2), (0.1, 5, 0))
    floor = floor_of([plane((-5, -5), (0.1, 5)), bevel, plane((0.15, -5), (5, 5), 0.2)])
    assert connected(floor, WEST, (3, 0, 0.2))


@pytest.mark.parametrize(("height", "walkable"), [(1.8, False), (1.0, True)])
def test_a_low_beam_stops_only_a_tall_body(height, walkable):
    floor = floor_of([GROUND, box((0, -6, 1.2), (0.05, 6, 1.3))], height=height)
    assert connected(floor, WEST, EAST) == walkable


PILLAR = wall((-1.5, -1.5), (1.5, 1.5))
BOTTOMLESS = PILLAR[PILLAR[..., 2].max(axis=1) > 0]


@pytest.mark.parametrize(
    "meshes",
    [
        [GROUND, PILLAR],
        [GROUND, PILLAR - (0, 0, 0.5)],
        [GROUND, PILLAR[:, ::-1]],
        [GROUND, BOTTOMLESS],
        [np.concatenate([GROUND, PILLAR])],
        [np.concatenate([plane((-5, -5), (5, 5)), PILLAR])],
    ],
    ids=["standing", "sunk", "inside out", "bottomless", "joined", "joined to a plane"],
)
def test_floor_inside_a_pillar_is_left_out(meshes):
    centres = floor_of(meshes).centres
    low = centres[centres[:, 2] < 1]
    assert len(low) > 1000 and (np.abs(low[:, :2]).max(axis=1) > 1.5).all()


def test_a_room_made_of_one_cube_is_floor_where_someone_stands_in_it():
    room = [box((-4, -4, 0), (4, 4, 3))]
    assert area(floor_of(room), z=0) == 0
    assert area(floor_of(room, occupied=np.array([[0, 0, 1.6]])), z=0) == 7.5**2


def test_an_inside_out_cube_is_a_room_without_a_floor_on_its_ceiling():
    floor = floor_of([box((-4, -4, 0), (4, 4, 3))[:, ::-1]])
    assert area(floor) == area(floor, z=0) == 7.5**2


def test_a_lone_plane_overhead_is_a_storey_and_buries_nothing():
    floor = floor_of([plane((0, 0), (6, 6)), plane((0, 0), (6, 6), 3.0)])
    assert area(floor, z=0) == area(floor, z=3) == 36


def test_the_tops_of_walls_are_not_floor():
    assert area(floor_of([GROUND, *doorway(1.0, thickness=0.4)]), z=3) == 0


def test_a_level_with_nothing_to_stand_on_has_no_cells():
    for meshes in (
        [],
        [quad((0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1))],
        [wall((0, 0), (0.3, 3))],
    ):
        floor = floor_of(meshes)
        assert len(floor) == 0
        assert floor.nearest(np.zeros((1, 3))) == [-1]


def test_too_many_cells_are_refused_with_a_size_that_fits():
    with pytest.raises(EncounterError, match="1,000,000 cells") as refusal:
        floor_of([slab((0, 0), (700, 900))])
    offered = float(re.search(r"size of ([\d.]+) m", str(refusal.value))[1])
    assert 900_000 < 700 * 900 / offered**2 <= 1_000_000


@pytest.mark.parametrize("cell_size", [0.0, -1.0, np.nan, np.inf])
def test_a_cell_size_that_is_no_length_is_refused(cell_size):
    with pytest.raises(EncounterError, match="cell size"):
        floor_of([GROUND], cell_size)


@pytest.mark.once
def test_the_dungeon_is_one_walk_from_its_lowest_floor_to_its_highest(levels):
    floor = floor_of([read_obj(levels / "recast/dungeon.obj")])
    main = floor.centres[floor.islands == np.bincount(floor.islands).argmax()]
    assert len(main) > 0.8 * len(floor)
    assert np.ptp(main[:, 2]) > 10


def way(meshes, start, goal):
    floor = floor_of(meshes)
    return shortest_way(floor, *floor.nearest(np.array([start, goal], dtype=float)))


def test_the_shortest_way_goes_through_the_door():
    line = shapely.LineString(way([GROUND, *doorway(0.9, at=3)], WEST, EAST)[:, :2])
    assert line.distance(shapely.box(0, -6, 0.2, 2.55)) > 0.24
    assert line.length < 1.09 * 2 * np.hypot(3, 2.85)


def test_the_shortest_way_to_a_place_straight_overhead_takes_the_stairs():
    points = way(two_storeys(), (10, 6, 0), (10, 6, 3))
    assert points[-1, 2] == 3 and np.abs(np.diff(points[:, 2])).max() < 0.41


def test_a_steep_bank_one_cell_wide_is_no_step():
    bank = quad((0, -5, 0), (0.25, -5, 0.6), (0.25, 5, 0.6), (0, 5, 0))
    floor = floor_of([plane((-5, -5), (0, 5)), bank, plane((0.25, -5), (5, 5), 0.6)])
    assert not connected(floor, WEST, (3, 0, 0.6))
