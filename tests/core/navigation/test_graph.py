import math
from dataclasses import replace

import numpy as np
import pytest
from support.courses import bank, boards, completes, reach_of, route_of, scenario_of
from support.levels import connected, doorway, floor_of, sentry, slab, wall
from support.shapes import box, plane, turned

from encounter_kit.core import EncounterError
from encounter_kit.core.movement.links import Link
from encounter_kit.core.navigation import graph
from encounter_kit.core.navigation.links.off_mesh import DROP, JUMP, LINK
from encounter_kit.core.navigation.query.obstacles import Unreachable
from encounter_kit.core.numerics.equality import same
from encounter_kit.core.simulation.roles import Actor
from encounter_kit.core.simulation.scenario import Poses
from encounter_kit.core.stealth.analysis import Analysis
from encounter_kit.core.world.geometry import Surface

GROUND = slab((-5, -5), (5, 5))
WEST, EAST = (-3, 0, 0), (3, 0, 0)
PLACEMENTS = [np.array([n / 32, n / 32, 0]) for n in range(8)]
PIT = [slab((-5, -2), (-1, 2)), box((-1, -2, -2.2), (1, 2, -2)), box((-1.5, -2, -2), (-1, 2, -0.2))]
LADDER = Link("Ladder", np.array([-0.6, 0, -2]), np.array([-1.4, 0, 0]), duration=2.0)


def moved(meshes, ends, shift, angle=0.0, **settings):
    places = (turned(end, angle) + shift for end in ends)
    return scenario_of([turned(mesh, angle) + shift for mesh in meshes], *places, **settings)


def gap(width, rise=0.0):
    return [slab((-5, -2), (0, 2)), slab((width, -2), (9, 2), rise)]


@pytest.mark.parametrize("width", [0.8, 0.7])
@pytest.mark.parametrize("shift", PLACEMENTS)
def test_a_narrow_door_gives_a_straight_route_wherever_it_stands(width, shift):
    scenario = moved([GROUND, *doorway(width)], (WEST, EAST), shift)

    assert route_of(scenario).length == pytest.approx(6.0, abs=0.12)


@pytest.mark.parametrize("thickness", [0.001, 0.2, 2.0])
@pytest.mark.parametrize(
    ("width", "fits"), [(0.75, True), (0.66, True), (0.61, True), (0.59, False)]
)
@pytest.mark.once
def test_a_door_is_open_at_any_angle_just_if_the_body_fits(width, fits, thickness):
    random = np.random.default_rng(1)
    for angle in (0.0, np.pi / 4, *random.uniform(0, np.pi, 6)):
        shift = np.append(random.uniform(0, 0.25, 2), 0) * (angle > 0)
        meshes = [
            turned(mesh, angle) + shift for mesh in (GROUND, *doorway(width, 0, 0, thickness))
        ]
        ends = turned([WEST, EAST], angle)
        assert connected(floor_of(meshes), *ends) == fits, (angle, shift)


@pytest.mark.parametrize("half", [250, 5000])
def test_a_door_stays_open_on_a_huge_ground_plane(half):
    room = [*doorway(0.7, reach=3), wall((0, -3), (5, -2.8)), wall((0, 2.8), (5, 3))]
    meshes = [plane((-half, -half), (half, half)), *room, wall((5, -3), (5.2, 3))]

    assert route_of(scenario_of(meshes, WEST, EAST)).length == pytest.approx(6.0, abs=0.12)


@pytest.mark.parametrize("angle", [0.0, 0.6])
@pytest.mark.parametrize(("width", "between"), [(0.2, 0.08), (0.14, 0.01), (0.1, 0.15)])
@pytest.mark.once
def test_a_bridge_of_boards_is_crossed(width, between, angle):
    for shift in PLACEMENTS[::3]:
        meshes = [*gap(4), *boards(0, 4, width, between)]
        scenario = moved(meshes, (WEST, (6, 0, 0)), shift, angle)
        route = route_of(scenario)
        assert route.length < 9.3 and not len(route.off_mesh) and completes(scenario, route)


@pytest.mark.parametrize("angle", [0.0, 0.3, np.pi / 4])
def test_a_plank_narrower_than_a_cell_is_crossed(angle):
    scenario = moved([*gap(5), slab((0, -0.05), (5, 0.05))], (WEST, (7, 0, 0)), 0, angle)

    assert completes(scenario, route_of(scenario))


@pytest.mark.parametrize("shift", PLACEMENTS)
def test_a_bank_of_80_degrees_and_half_a_metre_has_no_route(shift):
    scenario = moved([GROUND, bank(0.5, 80, 5, 5)], (WEST, (3, 0, 0.5)), shift)

    with pytest.raises(Unreachable, match=r"rise of 0\.50 m is too high"):
        route_of(scenario)


def test_a_body_too_thin_to_step_over_a_crack_gets_no_route_over_it():
    meshes = [slab((-5, -2), (-0.1, 2)), slab((0.1, -2), (5, 2))]

    assert connected(floor_of(meshes, radius=0.21), WEST, EAST)
    assert not connected(floor_of(meshes, radius=0.19), WEST, EAST)


def test_a_step_has_no_route_where_a_beam_just_before_it_is_too_low():
    meshes = [GROUND, box((0, -5, 0), (5, 5, 0.3)), box((-0.4, -5, 2.0), (-0.2, 5, 2.2))]

    assert not connected(floor_of(meshes), WEST, (3, 0, 0.3))


@pytest.mark.parametrize("angle", [0.0, 0.4])
@pytest.mark.parametrize("width", [2.0, 2.8])
def test_a_jump_of_1_m_at_3_m_a_second_crosses_a_gap_on_an_arc(width, angle):
    scenario = moved(gap(width), (WEST, (7, 0, 0)), 0, angle, jump_height=1)

    route = route_of(scenario)

    assert route.off_mesh.kinds.tolist() == [JUMP] and completes(scenario, route)
    assert route.path[:, 2].max() == pytest.approx(1, abs=0.01)
    assert (route.positions[:, 2] > 0).sum() == pytest.approx(0.903 * 10, abs=1)
    assert len(route.positions) <= 10 / 3 * 10 + 4


@pytest.mark.parametrize(
    ("meshes", "goal", "reason"),
    [
        (gap(4), (7, 0, 0), "there is a gap of 4.0 m"),
        ([*gap(2), slab((-5, -2), (9, 2), 2.2)], (7, 0, 0), "there is a gap of 2.0 m"),
        ([GROUND, box((0, -5, 0), (5, 5, 1.2))], (3, 0, 1.2), "the rise of 1.20 m is too high"),
        ([*gap(0, -4)], (3, 0, -4), "the drop of 4.00 m is too high"),
        ([GROUND, *doorway(0.5, at=1)], EAST, "the way is too narrow, at 0.50 m"),
        ([GROUND, *doorway(1), box((0, -1, 1.5), (0.2, 1, 3))], EAST, "too low, at 1.50 m"),
        ([GROUND, *doorway(0)], EAST, "a wall is in the way"),
    ],
)
def test_a_goal_out_of_reach_is_refused_with_the_nearest_point_and_why(meshes, goal, reason):
    with pytest.raises(Unreachable, match=reason) as refusal:
        route_of(scenario_of(meshes, WEST, goal, jump_height=1, max_drop=3))

    assert -0.6 < refusal.value.place[0] < 0 and abs(refusal.value.place[1]) < 1.3


def test_mud_at_the_rim_shortens_the_jump():
    scenario = scenario_of(gap(2), WEST, (7, 0, 0), jump_height=1)
    fixed = scenario.level.fixed
    mud = replace(fixed, surfaces=fixed.surfaces * 0, surface_table=(Surface("Mud", 1.0),))

    with pytest.raises(Unreachable):
        route_of(replace(scenario, level=replace(scenario.level, fixed=mud)))


def test_a_crate_under_a_low_ceiling_is_jumped_on_though_the_head_bumps():
    meshes = [GROUND, box((0, -5, 0), (5, 5, 0.6)), slab((-5, -5), (5, 5), 2.7)]
    scenario = scenario_of(meshes, WEST, (3, 0, 0.6), jump_height=1)

    route = route_of(scenario)

    assert route.path[:, 2].max() <= 0.701 and completes(scenario, route)


def test_a_low_wall_is_vaulted_where_that_is_quicker_than_the_way_round():
    scenario = scenario_of([GROUND, wall((0, -4), (0.1, 4), 0.7)], WEST, EAST, jump_height=1)

    route = route_of(scenario)

    assert np.abs(route.path[:, 1]).max() < 0.6 and completes(scenario, route)


def guarded(scenario, gazes):
    guard = Actor(
        "Guard", gazes.eyes[:1], gazes.forwards[:1], gazes[np.arange(6 * len(gazes)) // 6]
    )
    return replace(scenario, actors=(guard,), poses=(Poses(np.eye(4)[None], gazes),))


@pytest.mark.parametrize("until", [60, 200])
def test_a_jump_waits_until_nobody_watches_its_arc(until):
    looks = np.where(np.arange(200) < until, -np.pi / 2, np.pi / 2)
    scenario = scenario_of(gap(2), WEST, (7, 0, 0), frames=200, jump_height=1)

    route = route_of(guarded(scenario, sentry((1, 6, 2), looks, angle=0.15)))

    if until < 200:
        assert not route.seen.any() and route.positions[: until - 1, 0].max() < 0.7
        assert until + 20 <= len(route.positions) <= until + 30
    else:
        assert 0 < route.seen.sum() <= 4 and route.off_mesh.kinds.tolist() == [JUMP]


@pytest.mark.parametrize(
    ("settings", "in_pit"),
    [
        ({}, 0),
        ({"max_drop": 3}, 1),
        ({"max_drop": 3, "links": [LADDER]}, 2),
        ({"links": [LADDER]}, 2),
    ],
)
def test_a_pit_2_m_deep_is_a_trap_until_it_has_a_ladder(settings, in_pit):
    found = reach_of(scenario_of(PIT, WEST, **settings))

    np.testing.assert_array_equal(found.reach, np.where(found.cells.centres[:, 2] < -1, in_pit, 2))
    assert sum(found.totals.values()) == 4 * 4 + 1.75 * 4


def test_a_route_drops_into_the_pit_and_climbs_out_by_the_ladder():
    down = scenario_of(PIT, WEST, (0.5, 1, -2), [LADDER], max_drop=3)
    up = replace(down, start=down.goal, goal=down.start)

    descent, ascent = route_of(down), route_of(up)

    assert (descent.off_mesh.kinds.tolist(), ascent.off_mesh.kinds.tolist()) == ([DROP], [LINK])
    assert completes(down, descent) and completes(up, ascent)
    assert len(ascent.positions) / 10 == pytest.approx(2 + (math.hypot(1.1, 1) + 1.6) / 3, abs=0.3)


def test_a_one_way_link_leads_only_one_way():
    teleporter = Link("Teleporter", np.array([-2.0, 0, 0]), np.array([6.0, 0, 0]), 0.0, True)

    found = reach_of(scenario_of(gap(4), WEST, links=[teleporter]))

    np.testing.assert_array_equal(found.reach, np.where(found.cells.centres[:, 0] > 2, 1, 2))


def test_a_link_that_ends_over_nothing_is_refused_by_name():
    with pytest.raises(EncounterError, match="link 'Ladder'"):
        reach_of(scenario_of(gap(4), WEST, links=[replace(LADDER, end=np.array([2.0, 0, 0]))]))


def test_the_reach_map_knows_that_the_player_can_crouch():
    found = reach_of(scenario_of([GROUND, box((0, -6, 1.2), (1, 6, 9))], WEST))

    assert (found.reach[found.cells.centres[:, 2] == 0] == 2).all()


def test_after_any_edits_the_links_are_those_of_a_cold_run_and_distant_ones_are_kept(monkeypatch):
    random, analysis, searched = np.random.default_rng(5), Analysis(), []
    search = graph.arcs_from
    monkeypatch.setattr(
        graph, "arcs_from", lambda *how: searched.append(how[0].centres[how[2]]) or search(*how)
    )
    still = [slab((-20, -3), (20, 3)), box((15, -1, 0), (17, 1, 0.8))]
    for edit in range(4):
        crate = turned(box((-1, -1, 0), (1, 1, random.uniform(0.4, 1))), random.uniform(0, 2))
        meshes = [*still, crate + np.array([random.uniform(-16, -14), 0, 0])]
        scenario = scenario_of(meshes, (-19, 0, 0), (16, 0, 0.8), jump_height=1, max_drop=3)
        searched.clear()
        warm = route_of(scenario, analysis)
        assert (np.concatenate(searched)[:, 0].max() > 0) == (edit == 0)
        assert same(warm, route_of(scenario))
