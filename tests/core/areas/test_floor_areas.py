import math

import numpy as np
import pytest
import shapely
from support.floors import ICE, MUD, STONE, SURFACES, level
from support.shapes import box, plane, read_obj

from encounter_kit.core.areas import floor_areas as surveying
from encounter_kit.core.areas.floor_areas import Pair, measure_floors
from encounter_kit.core.areas.overlap import Balls, Floors
from encounter_kit.core.plans.floor_fills import borders_of, disc_fills, rim_of
from encounter_kit.core.work import finish
from encounter_kit.core.world.geometry import UNTAGGED, Geometry, Piece
from encounter_kit.core.world.level import AnimatedLevel


def outline(triangles):
    plans = shapely.polygons(triangles[..., :2])
    return shapely.union_all(plans[shapely.area(plans) > 0])


def test_doubled_slabs_are_told_from_storeys_and_from_neighbours():
    geometry = level(
        (box((0, 0, -1), (4, 4, 0)), STONE),
        (box((3, 0, -0.2), (6, 2, 0)), STONE),
        (box((0, 0, 0), (2, 2, 3)), ICE),
        (plane((0, 4), (4, 5)), MUD),
        (plane((-9, -9), (9, 9)), UNTAGGED),
    )
    measured = finish(measure_floors(geometry))
    assert measured.areas == pytest.approx([16, 6, 4, 4, 0])
    assert measured.surface_areas == pytest.approx([4, 4, 20])
    assert measured.overlaps == pytest.approx([6, 2, 4, 0, 0])
    assert measured.doubled == pytest.approx([2, 2, 0, 0, 0])
    two, four = pytest.approx(2), pytest.approx(4)
    assert measured.pairs == [Pair(0, 1, two, two), Pair(0, 2, four, 0)]


def test_instances_of_one_object_can_double_each_other():
    pieces = [Piece(plane((0, 0), (2, 3)), np.eye(4), 0, ICE)] * 3
    measured = finish(measure_floors(Geometry.of(pieces, ("Tiles",), SURFACES)))
    assert measured.pairs == [Pair(0, 0, pytest.approx(6), pytest.approx(6))]


def test_a_level_without_floors_has_no_area():
    measured = finish(measure_floors(level((np.empty((0, 3, 3)), ICE))))
    assert not measured.surface_areas.any() and not measured.pairs


def test_a_real_level_and_its_turned_copy_agree_with_shapely(levels, monkeypatch):
    monkeypatch.setattr(surveying, "TRIANGLES_A_STEP", 60)
    first = read_obj(levels / "godot/level_mesh.obj")
    second = first @ np.array([[0.6, 0.8, 0], [0.8, -0.6, 0], [0, 0, 1]])
    measured = finish(measure_floors(level((first, ICE), (second, ICE))))
    assert measured.areas == pytest.approx(outline(first).area, abs=1e-8)
    assert measured.surface_areas[ICE] == pytest.approx((outline(first) | outline(second)).area)
    assert measured.pairs[0].overlap == pytest.approx((outline(first) & outline(second)).area)


def test_the_drawn_disc_lies_on_each_floor_with_its_area():
    geometry = level((plane((-9, -9), (9, 9)), STONE), (box((5, 0, 0), (9, 9, 0.2)), ICE))
    balls = Balls.of((5, 3.3, 1), 0.8)
    (patches,) = filter(None, Floors(AnimatedLevel(geometry)).patches(balls, np.arange(1)))
    triangles, surfaces = disc_fills(patches, balls.centres[0], 0.8)
    assert np.hypot(triangles[..., 0] - 5, triangles[..., 1] - 3.3).max() <= 0.8 + 1e-12
    rim = np.diff(rim_of(triangles, balls.centres[0], 0.8), axis=1)
    assert np.linalg.norm(rim, axis=-1).sum() == pytest.approx(2 * math.pi * 0.8, rel=0.002)
    for surface, height in ((STONE, 0), (ICE, 0.2)):
        drawn = triangles[surfaces == surface]
        assert drawn[..., 2] == pytest.approx(height)
        areas = shapely.area(shapely.polygons(drawn[..., :2]))
        assert areas.sum() == pytest.approx(math.pi * 0.8**2 / 2, rel=0.002)


def test_the_border_of_joined_tiles_leaves_out_their_seams():
    border = borders_of(np.concatenate([plane((0, 0), (1, 1)), plane((1, 0), (3, 1))]))
    assert np.linalg.norm(np.diff(border, axis=1), axis=-1).sum() == 8


def test_a_slab_that_is_doubled_in_place_keeps_its_border():
    slab = plane((0, 0), (3, 1))

    border = borders_of(np.concatenate([slab, slab[:, ::-1]]))

    assert sorted(np.linalg.norm(border[:, 1] - border[:, 0], axis=1)) == [1, 1, 3, 3]
