import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.floors import ICE, MUD, STONE, SURFACES, level, measure, shapely_areas, with_untagged
from support.shapes import box, plane, read_obj, shifted

from encounter_kit.core import EncounterError
from encounter_kit.core.areas import columns, tiles
from encounter_kit.core.areas.overlap import Floors
from encounter_kit.core.numerics.arrays import UP
from encounter_kit.core.numerics.rotations import turn_about
from encounter_kit.core.work import finish
from encounter_kit.core.world.geometry import UNTAGGED, Geometry, Piece, Surface
from encounter_kit.core.world.level import AnimatedLevel

GROUND = box((-9, -9, -1), (9, 9, 0))
EAST = box((0, -5, -0.2), (5, 5, 0))


def shares(*floors, centre=(0, 0, 1), table=SURFACES, **options):
    """Of a unit ball: ice, mud, stone, untagged."""
    overlap = measure(level(*floors, table=table), centre, 1, **options)
    return pytest.approx(with_untagged(overlap)[0] / math.pi, abs=1e-12)


def sloped(triangles, east=0.0, north=0.0):
    return triangles + (triangles @ (east, north, 0))[..., None] * (0, 0, 1)


def test_doubled_slabs_count_once():
    assert shares((GROUND, STONE), (GROUND, STONE), (EAST, STONE)) == [0, 0, 1, 0]


def test_neither_the_storey_above_nor_the_basement_counts():
    storeys = (GROUND - (0, 0, 4), ICE), (GROUND, STONE), (GROUND + 3.01 * UP, MUD)
    assert shares(*storeys) == [0, 0, 1, 0]


def test_a_floor_level_with_the_top_counts():
    assert shares((GROUND, STONE), (plane((0, -5), (5, 5), 2.0), ICE)) == [0.5, 0, 0.5, 0]


def test_an_untagged_blocker_covers_the_floor_and_has_no_drag():
    floors = (GROUND, MUD), (box((0, -5, 0), (5, 5, 0.3)), UNTAGGED)
    assert shares(*floors) == [0, 0.5, 0, 0.5]
    assert measure(level(*floors), (0, 0, 1), 1).drag[0] == pytest.approx(1.0)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("slope", [0, 0.3])
def test_ties_go_to_a_tag_then_to_priority_then_to_the_smaller_floor(order, slope):
    ground = sloped(plane((-6, -6), (6, 5)), slope).astype(np.float32)
    east = sloped(box((0, -5, -0.2), (7, 5, 0)), slope).astype(np.float32)
    assert shares(*[(ground, MUD), (east, UNTAGGED)][::order]) == [0, 1, 0, 0]
    assert shares(*[(ground, ICE), (east, MUD)][::order]) == [0.5, 0.5, 0, 0]
    table = (Surface("ice", priority=1), *SURFACES[1:])
    assert shares(*[(ground, ICE), (east, MUD)][::order], table=table) == [1, 0, 0, 0]


def test_a_slope_counts_up_to_the_height_of_the_top():
    ramp = sloped(plane((-5, -5), (5, 5), 2.0), east=0.7, north=0.2)
    assert shares((GROUND, STONE), (ramp, ICE)) == [0.5, 0, 0.5, 0]


def test_three_slopes_that_cross_share_the_disc():
    sheet = plane((-5, -5), (4, 6))
    turns = 0.4 + np.arange(3) * 2 * math.pi / 3
    floors = [(sloped(sheet, math.cos(t), math.sin(t)), kind) for kind, t in enumerate(turns)]
    assert shares(*floors) == [1 / 3, 1 / 3, 1 / 3, 0]


def test_inside_out_and_mixed_windings_change_nothing():
    mixed = plane((0, -5), (5, 5), 0.1)
    mixed[0] = mixed[0, ::-1]
    assert shares((GROUND[:, ::-1], STONE), (mixed, ICE)) == [0.5, 0, 0.5, 0]


def test_touching_counts_only_floors_that_the_sphere_reaches():
    floors = (EAST, ICE), (GROUND - (0, 0, 0.5), MUD)
    assert shares(*floors) == [0.5, 0.5, 0, 0]
    assert shares(*floors, touching=True) == [0.5, 0, 0, 0]
    assert shares(*floors, touching=True, centre=(0, 0, 1.01)) == [0, 0, 0, 0]
    assert shares(*floors, touching=True, centre=(0, 0, 0.5)) == [0.5, 0.5, 0, 0]


def jumble(rng, count):
    """Instances of a slab and a plane: tilted, mirrored, overlapping, on two storeys."""
    meshes = box((-1, -1, -0.1), (1, 1, 0.1)), plane((-1, -1), (1, 1))
    pieces = []
    for owner in range(count):
        matrix = np.eye(4)
        turn = rng.normal(size=3) * (0.4, 0.4, 2) * (rng.random(3) < 0.7)
        matrix[:3, :3] = turn_about(turn) * rng.uniform(0.5, 2, 3) * rng.choice([-1, 1], 3)
        matrix[:3, 3] = rng.uniform(-1, 1, 3) + UP * rng.choice([0, 0, 3])
        pieces.append(Piece(meshes[rng.integers(2)], matrix, owner, int(rng.integers(-1, 3))))
    return Geometry.of(pieces, (), SURFACES)


@settings(max_examples=40)
@given(st.integers(0, 2**32), st.integers(1, 5), st.floats(0.1, 2))
@pytest.mark.once
def test_jumbled_floors_agree_with_shapely(seed, count, radius):
    rng = np.random.default_rng(seed)
    geometry, centre = jumble(rng, count), rng.uniform((-1, -1, -1), (1, 1, 3))
    overlap = measure(geometry, centre, radius)
    expected = shapely_areas(geometry, centre, radius)
    assert with_untagged(overlap)[0] == pytest.approx(expected, abs=1e-9 * math.pi * radius**2)


@settings(max_examples=40)
@given(st.integers(0, 2**32))
def test_triangles_that_share_corners_edges_and_planes_agree_with_shapely(seed):
    rng = np.random.default_rng(seed)
    triangles = rng.integers((-2, -2, 0), (3, 3, 3), (7, 3, 3)).astype(float)
    table = tuple(Surface(str(rank), priority=rank) for rank in range(7))
    geometry, centre = level((triangles, np.arange(7)), table=table), rng.integers(-1, 2, 3)
    expected = shapely_areas(geometry, centre, 1.0)
    assert with_untagged(measure(geometry, centre, 1))[0] == pytest.approx(expected, abs=1e-9)


@pytest.mark.once
def test_areas_never_exceed_the_disc_and_are_the_same_10_km_out():
    rng = np.random.default_rng(1)
    geometry, centres = jumble(rng, 12), rng.uniform(-2, 3, (1100, 3))
    radii = rng.uniform(0.2, 1.5, 1100)  # more balls than go in one step
    near = measure(geometry, centres, radii)
    assert (near.covered <= math.pi * radii**2 * (1 + 1e-15)).all() and (near.areas >= 0).all()
    out = np.array([10_000.3, -9_999.1, 500.7])
    far = measure(replace(geometry, triangles=geometry.triangles + out), centres + out, radii)
    assert far.areas == pytest.approx(near.areas, abs=1e-9)


@pytest.mark.parametrize("name", ["recast/dungeon.obj", "godot/level_mesh.obj"])
@pytest.mark.once
def test_real_levels_agree_with_shapely(levels, name):
    rng = np.random.default_rng(2)
    triangles = read_obj(levels / name)
    geometry = level((triangles, rng.integers(-1, 3, len(triangles))))
    centres = triangles[rng.integers(len(triangles), size=8)].mean(axis=1) + 0.4 * UP
    areas = with_untagged(measure(geometry, centres, 0.4))
    for centre, found in zip(centres, areas, strict=True):
        assert found == pytest.approx(shapely_areas(geometry, centre, 0.4), abs=1e-6)


def test_a_platform_counts_where_it_is_at_each_time():
    def pose(x, z):
        return (Piece(EAST, shifted(x, 0, z), 1, MUD),)

    poses = pose(3, 0), pose(0, 0), pose(-2, 0.5), pose(-2, 5), pose(-2, -3)
    floors = Floors(AnimatedLevel(level((GROUND, ICE)), poses, np.arange(5.0), np.arange(5)))
    centres, times = np.tile((0, 0, 1), (5, 1)), np.arange(5.0)
    overlap = finish(floors.overlap(centres, 1, times))
    assert overlap.shares[:, MUD] == pytest.approx([0, 0.5, 1, 0, 0])
    assert floors.drag(centres, 1, times) == pytest.approx([0.1, 1.05, 2, 0.1, 0.1])
    touched = finish(floors.overlap(centres + 0.5 * UP, 1, times, touching=True))
    assert touched.covered / math.pi == pytest.approx([0, 0, 1, 0, 0])


def test_drag_prepares_each_tile_once_and_none_far_from_any_drag(monkeypatch):
    built, layers_of = [], tiles.layers_of
    monkeypatch.setattr(tiles, "layers_of", lambda *given: built.append(1) or layers_of(*given))
    field = AnimatedLevel(level((GROUND, UNTAGGED), (EAST, MUD)))
    assert Floors(field).drag([(-5, 0, 0.3)], 0.3) == 0 and not built
    for x in np.linspace(2.35, 2.65, 5):
        assert Floors(field).drag([(x, 0.5, 0.3)], 0.3) == pytest.approx(2.0)
    assert len(built) == 1


def test_too_intricate_a_place_is_refused_by_its_limit(monkeypatch):
    monkeypatch.setattr(columns, "MAX_FRAGMENTS", 20)
    with pytest.raises(EncounterError, match="over 20 pieces"):
        measure(jumble(np.random.default_rng(0), 12), (0, 0, 1), 2)
    with pytest.raises(EncounterError, match="around the ball, over the limit of 3:"):
        finish(Floors(AnimatedLevel(level((GROUND, ICE))), limit=3).overlap((0, 0, 1), 1))


def test_a_crowded_tile_is_cut_in_steps_to_the_same_areas(monkeypatch):
    rng = np.random.default_rng(4)
    triangles = rng.uniform(-1, 1, (60, 1, 3)) + rng.normal(size=(60, 3, 3)) * 0.2
    geometry = level((triangles, rng.integers(-1, 3, 60)))
    monkeypatch.setattr(tiles, "TRIANGLES_A_STEP", 8)
    expected = shapely_areas(geometry, np.zeros(3), 0.9)
    assert with_untagged(measure(geometry, (0, 0, 0), 0.9))[0] == pytest.approx(expected, abs=1e-9)
