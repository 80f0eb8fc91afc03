import math
import os

import numpy as np
import pytest
from support.levels import doorway, slab, two_storeys, wall
from support.shapes import box, geometry, turned

from encounter_kit.core.layout import layout_map as mapping
from encounter_kit.core.layout.scales import scale_for
from encounter_kit.core.movement.links import Link
from encounter_kit.core.navigation.graph import Navigator
from encounter_kit.core.simulation.roles import Player
from encounter_kit.core.simulation.scenario import Marker, Scenario
from encounter_kit.core.work import finish
from encounter_kit.core.world.level import AnimatedLevel

SEEDS = range(int(os.environ.get("ENCOUNTER_SEEDS", 3)))
SPEED, RADIUS = 3.0, 0.3


def mapped(meshes, *teams, cell_size=0.25, links=(), draft=False):
    scenario = Scenario(AnimatedLevel(geometry(*meshes)), Player(), (), (), links=links)
    teams = [[Marker("Spawn", feet) for feet in np.reshape(one, (-1, 3)) * 1.0] for one in teams]
    return finish(mapping.layout_map(Navigator(), scenario, teams, cell_size, draft=draft))


def at(found, name, place):
    return found.attributes[name][np.linalg.norm(found.cells.centres - place, axis=1).argmin()]


def round_a_post(start, post, ends):
    """From the west, round a post's north side: a tangent, an arc and a tangent."""
    one, others = start - post, ends - post
    turn = (np.angle(one) - np.angle(others)) % (2 * np.pi)
    arc = turn - np.arccos(RADIUS / abs(one)) - np.arccos(RADIUS / abs(others))
    tangents = np.sqrt(abs(one) ** 2 - RADIUS**2) + np.sqrt(abs(others) ** 2 - RADIUS**2)
    return np.where(arc > 0, tangents + RADIUS * arc, abs(ends - start))


@pytest.mark.parametrize("seed", SEEDS)
def test_walk_times_are_those_of_a_string_pulled_round_the_end_of_a_wall(seed):
    random = np.random.default_rng(seed)
    angle, start = random.uniform(0, 2 * np.pi), complex(*random.uniform((-6, -6), (-4, -3)))
    shift = np.append(random.uniform(0, 0.25, 2), 0)
    meshes = [slab((-7, -7), (7, 4)), wall((-0.005, -7), (0.005, 0))]

    def placed(points):
        return turned(points, angle) + shift

    found = mapped([*map(placed, meshes)], placed([start.real, start.imag, 0]))

    x, y, _ = turned(found.cells.centres - shift, -angle).T
    ends = x + 1j * y
    is_in_view = (x < 0) & ((ends * start.conjugate()).imag > 0)
    metres = np.where(is_in_view, abs(ends - start), round_a_post(start, 0, ends))
    np.testing.assert_allclose(found.attributes["walk_time"], metres / SPEED, rtol=0.03)


def test_a_link_a_low_ceiling_and_the_stairs_each_take_their_time():
    floors = [slab((0, 0), (6, 2)), slab((20, 0), (30, 2)), box((24, -1, 1.2), (28, 3, 3))]
    link = Link("Lift", np.array([5.125, 1.125, 0]), np.array([21.125, 1.125, 0]), 4.0, True)

    found = mapped(floors, (1.125, 1.125, 0), links=(link,))

    assert at(found, "walk_time", (23.125, 1.125, 0)) == pytest.approx(6 / SPEED + 4, rel=0.01)
    assert at(found, "walk_time", (29.125, 1.125, 0)) == pytest.approx(16 / SPEED + 4, rel=0.01)
    assert at(found, "eye_height", (26, 1, 0)) == pytest.approx(1.5 / 1.8)
    upstairs = mapped(two_storeys(), (1.125, 0.625, 0))
    climb = (2.375 + math.hypot(4.5, 3) + 3.125) / SPEED
    assert at(upstairs, "walk_time", (11.125, 0.625, 3)) == pytest.approx(climb, rel=0.03)


@pytest.mark.parametrize("cell_size", [0.25, 1.0])
def test_two_sides_meet_halfway_and_a_team_does_not_meet_itself(cell_size):
    reds, blues = [(-5, -2, 0), (-5, 2, 0)], [(3.2, -2, 0), (3.2, 2, 0)]

    found = mapped([slab((-7, -4), (7, 4))], reds, blues, cell_size=cell_size)

    line = found.cells.centres[found.attributes["meeting"] > 0]
    assert np.abs(line[:, 0] + 0.9).max() <= cell_size and np.ptp(line[:, 1]) > 6
    assert found.totals["first_meeting"] == pytest.approx(4.1 / SPEED, abs=0.25 / SPEED)
    assert "first_meeting" not in mapped([slab((-7, -4), (7, 4))], reds + blues).totals


@pytest.mark.parametrize("seed", SEEDS)
def test_a_doorway_between_two_rooms_is_the_peak_of_traffic_and_carries_its_share(seed):
    x, y = np.random.default_rng(seed).uniform(-2.5, 2.5, 2)

    found = mapped([slab((-7, -4), (7, 4)), *doorway(1.0, y, x, reach=4)])

    centres, traffic = found.cells.centres, found.attributes["traffic"]
    assert np.linalg.norm(centres[traffic.argmax()] - (x + 0.1, y, 0)) < 0.6
    # A walk goes through it if one end is on each side.
    column = np.abs(centres[:, 0] - x - 0.1) <= 0.125
    west = (centres[:, 0] < x).mean()
    assert traffic[column].sum() == pytest.approx(2 * west * (1 - west), rel=0.12)


def test_a_line_through_a_slit_is_found_on_a_large_floor():
    """Four slits of 1 cm each look along one row of cells, at a ledge 100 m off."""
    rows = np.arange(4) * 0.25 + 0.125
    sides = np.concatenate([[-5], (rows[:, None] + (-0.005, 0.005)).ravel(), [5]]).reshape(-1, 2)
    meshes = [slab((-40, -5), (0, 5)), slab((99, -1), (100, 2)), slab((-40, 30), (-10, 60))]
    meshes += [wall((-2, south), (0, north)) for south, north in sides] + [wall((-41, 6), (0, 7))]

    found = mapped(meshes)

    x, y, _ = found.cells.centres.T
    in_line = np.isin(y, rows) & (x < -3)
    assert len(x) > 20_000 and x.max() == 99.875 and in_line.sum() == 4 * 37 * 4
    lines = found.attributes["longest_sight"][in_line]
    np.testing.assert_allclose(lines, 99.875 - x[in_line], atol=0.01)


def test_a_draft_is_near_the_answer():
    meshes = [slab((-9, -6), (9, 6)), *doorway(1.0), wall((3, 1), (5, 2)), wall((-6, -3), (-5, 0))]

    whole, draft = mapped(meshes), mapped(meshes, draft=True)

    for name in ("mean_visible_area", "longest_sight"):
        assert draft.totals[name] == pytest.approx(whole.totals[name], rel=0.05)


@pytest.mark.parametrize("top", [0.0, 3.3, 36.4, 5000.0])
def test_the_bands_of_a_legend_suit_the_level(top):
    totals = dict.fromkeys(("most_visible_area", "longest_sight", "longest_walk"), top)
    for name in ("visible_area", "longest_sight", "walk_time"):
        scale = scale_for(name, totals)

        assert len({label for label, _ in scale.legend}) == 6
        assert scale.bands(np.array([0, max(top, 1)]), np.zeros(2)).tolist() == [1, 6]
