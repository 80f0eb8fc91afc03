"""Routes on foot, beside those on the navigation mesh that a real Godot bakes with Recast."""

import os

import numpy as np
import pytest
from support.courses import bank
from support.levels import doorway, slab
from support.recast import compared, walk_lengths
from support.shapes import read_obj
from support.sight_scenes import kenney_arena, triangles_by_blender

pytestmark = pytest.mark.skipif(not os.environ.get("GODOT"), reason="GODOT is not set")


def check(triangles, count, folder):
    ours, theirs = compared(triangles, count, folder)[1].T
    np.testing.assert_array_equal(np.isfinite(ours), np.isfinite(theirs))
    assert (ours <= 1.06 * theirs).all()
    return np.isfinite(ours)


@pytest.mark.parametrize(
    ("name", "count"), [("godot/level_mesh.obj", 8), ("recast/dungeon.obj", 4)]
)
@pytest.mark.once
def test_the_same_places_can_be_reached_by_ways_as_short(levels, tmp_path, name, count):
    assert check(read_obj(levels / name), count, tmp_path).any()


@pytest.mark.once
def test_the_top_of_the_dungeons_highest_rock_is_shut_to_both(levels, tmp_path):
    hall, top, halfway = (19.625, 50.125, 10), (16.375, 84.375, 23.96), (18.375, 80.625, 20.08)
    dungeon, pairs = read_obj(levels / "recast/dungeon.obj"), [(hall, top), (hall, halfway)]

    lengths = walk_lengths(dungeon, np.array(pairs), tmp_path)

    assert np.isfinite(lengths).tolist() == [[False, False], [True, True]]


@pytest.mark.once
def test_a_level_made_of_a_kit_agrees_too(levels, tmp_path):
    kenney_arena(levels)

    assert check(2 * triangles_by_blender(), 8, tmp_path).any()


@pytest.mark.once
def test_a_door_is_open_and_a_steep_bank_is_shut_to_both(tmp_path):
    meshes = [slab((-9, -3), (4, 3)), *doorway(0.9, x=-4, reach=3), bank(0.5, 80, 4, 3)]

    assert 0 < check(np.concatenate(meshes), 10, tmp_path).mean() < 1
