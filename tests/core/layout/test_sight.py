"""Every place's visible area and longest line, beside a ray between each pair or plain geometry."""

import os

import numpy as np
import pytest
from support.shapes import box, height_field, quad, turned

from encounter_kit.core.layout.sight import sight_of
from encounter_kit.core.work import finish
from encounter_kit.core.world.blockers import Blockers

SEEDS = range(int(os.environ.get("ENCOUNTER_SEEDS", 3)))
GRAZING = 2  # cells; a line within 0.1 mm of an edge may be judged either way


def hills(x, y):
    return 1.6 * np.sin(0.45 * x) * np.cos(0.35 * y) + 0.25 * np.sin(1.1 * x + 0.7 * y)


def patches(corners, ground=lambda x, y: 0 * x, side=12):
    """Eyes over squares of cells."""
    cells = np.array(list(np.ndindex(side, side))) * 0.25 + 0.125
    x, y = (np.reshape(corners, (-1, 1, 2)) + cells).reshape(-1, 2).T
    return np.column_stack([x, y, ground(x, y) + 1.5])


def sight(triangles, eyes):
    return finish(sight_of(Blockers(triangles), eyes, np.ones(len(eyes))))


def assert_as_by_rays(triangles, eyes):
    ones, others = np.triu_indices(len(eyes))
    seen = np.zeros((len(eyes), len(eyes)), dtype=bool)
    seen[ones, others] = seen[others, ones] = ~Blockers(triangles).blocked(eyes[ones], eyes[others])
    assert 0.1 < seen.mean() < 0.99

    found = sight(triangles, eyes)

    np.testing.assert_allclose(found.areas, seen.sum(axis=1), atol=GRAZING)
    lengths = np.linalg.norm(eyes[:, None] - eyes, axis=2)
    np.testing.assert_allclose(found.longest, (lengths * seen).max(axis=1), atol=0.01)


@pytest.mark.parametrize("squares", [48, 160])
def test_hills_of_many_small_triangles_hide_what_rays_say(squares):
    eyes = patches([(-14, -2), (-12, 7), (-1, -1), (9, -2), (2, -12)], hills)

    assert_as_by_rays(height_field(hills, 16, squares), eyes)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_hill_with_holes_and_flipped_faces_is_seen_through_only_at_the_holes(seed):
    random, ground = np.random.default_rng(seed), height_field(lambda x, y: 3 * hills(x, y), 16, 40)
    ground = ground[random.random(len(ground)) > 0.04]
    flipped = random.random(len(ground)) < 0.03
    ground[flipped] = ground[flipped, ::-1]

    assert_as_by_rays(ground, patches([(-12, -2), (-5, -1), (9, -2)], lambda x, y: 3 * hills(x, y)))


@pytest.mark.parametrize("seed", SEEDS)
def test_crates_and_loose_triangles_far_from_the_origin_hide_what_rays_say(seed):
    """Some eyes are inside crates, and some are level with their tops."""
    random = np.random.default_rng(seed)
    lows = random.uniform(-9, 7, (14, 3)) * (1, 1, 0)
    crates = [box(low, low + random.choice([0.2, 1.5, 3], 3)) for low in lows]
    loose = random.uniform(-9, 9, (12, 1, 3)) * (1, 1, 0.2) + random.normal(size=(12, 3, 3))
    shift = np.array([300, -200, 0])
    triangles = turned(np.concatenate([*crates, loose]), random.uniform(0, 6)) + shift

    assert_as_by_rays(triangles, patches([(-9, -2), (-2, -2), (1, -2), (4, 5)]) + shift)


def test_no_long_line_slips_through_the_joints_of_a_thin_wall():
    panels = [
        quad((0, y, 0), (0, y + 0.25, 0), (0, y + 0.25, 3), (0, y, 3))
        for y in np.arange(-5, 5, 0.25)
    ]
    eyes = patches([(-301.5, -401.5), (298.5, 398.5)])

    found = sight(np.concatenate(panels), eyes)

    assert (found.areas == len(eyes) / 2).all() and found.longest.max() < 4


@pytest.mark.parametrize("side", [1, 5, 150])
def test_on_an_open_plain_all_is_seen_and_the_longest_line_runs_to_a_corner(side):
    eyes = patches([(0, 0)], side=side)

    found = sight(np.zeros((0, 3, 3)), eyes)

    assert (found.areas == side**2).all()
    farthest = np.maximum(eyes - eyes.min(axis=0), eyes.max(axis=0) - eyes)
    np.testing.assert_allclose(found.longest, np.linalg.norm(farthest, axis=1), atol=0.01)
