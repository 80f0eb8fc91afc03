"""Margins, and the floor that some route can use, beside closed forms and a brute force."""

import os
from dataclasses import replace

import numpy as np
import pytest
from support.courses import mission_of
from support.levels import floor_of, slab, wall
from support.missions import brute_force, brute_margin, guard, looking, scenario_with
from support.shapes import box

from encounter_kit.core.navigation.links.off_mesh import Edges
from encounter_kit.core.numerics.runs import Runs
from encounter_kit.core.simulation.roles import Patrol
from encounter_kit.core.stealth.analysis import Analysis
from encounter_kit.core.stealth.routing.distinct import nodes_on_a_way
from encounter_kit.core.stealth.routing.margins import widest_margin
from encounter_kit.core.stealth.search.sipp import SafeIntervals
from encounter_kit.core.work import finish

CORRIDOR, ENDS, SOUTH = slab((-6, -0.5), (6, 0.5)), ((-5, 0), (5, 0)), (0, -1, 0)
FIRST_SEED = int(os.environ.get("ENCOUNTER_FIRST_SEED", 0))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("ENCOUNTER_SEEDS", 3)))


def answers(scenario, stance="STANDING", margin=0.0):
    mission = mission_of(scenario, stance, margin)
    route = finish(mission.route())
    return route, finish(mission.difficulty(route)), mission


def gate(x, name, first, last, frames=480):
    """Watches 2 m of the corridor's far side, but for the frames from `first` to `last`."""
    degrees = 2 * np.degrees(np.arctan(1 / 2.625))
    watching = (np.arange(frames) < first) | (np.arange(frames) > last)
    return looking(guard((x, 3, 0), SOUTH, name, degrees=degrees), watching)


def two_gates(frames=480):
    gates = [gate(-2.5, "Slack", 50, 250, frames), gate(2.5, "Keen", 200, 260, frames)]
    return scenario_with([CORRIDOR], gates, ENDS, frames)


def test_the_best_margin_is_half_of_the_time_to_spare_at_the_tightest_gate():
    route, found, _ = answers(two_gates())
    # A point in the middle of the view is left one step after it was entered.
    assert 60 / 2 - 16 / 2 - 3 <= found.best_margin * 24 <= 60 / 2 - 16 / 2
    assert found.margin <= 2 / 24 and route.margin == 0
    tightest = found.tightest
    assert (tightest.cause, round(tightest.time * 24), tightest.lacks_time) == ("Keen", 261, False)
    assert abs(tightest.place[0] - 2.5) <= 1.25


@pytest.mark.parametrize("asked", [0.5, "best", 3.0])
def test_a_route_keeps_the_margin_asked_for_or_else_the_best(asked):
    best = answers(two_gates())[1].best_margin
    asked = float(np.float32(best)) if asked == "best" else asked

    route, found, _ = answers(two_gates(), margin=asked)

    kept = round(min(asked, best) * 24)
    x, y, _ = route.positions.T
    in_view = np.flatnonzero(np.abs(x - 2.5) < (3 - y) / 2.625)
    assert in_view[0] - kept >= 200 and in_view[-1] + kept <= 260
    assert route.margin == kept <= round(found.margin * 24) and found.best_margin == best


def test_a_level_without_guards_allows_the_longest_margin_and_has_no_tightest_place():
    _, found, _ = answers(scenario_with([CORRIDOR], [], ENDS))
    assert (found.margin, found.best_margin, found.tightest) == (5, 5, None)


def test_a_margin_that_the_time_limit_cuts_short_says_so():
    scenario = scenario_with([CORRIDOR], [gate(0, "Late", 100, 999, 170)], ENDS, 170)
    _, found, _ = answers(scenario)
    assert found.best_margin * 24 == pytest.approx(169 - 100 - 6.25 * 8, abs=3)
    tightest = found.tightest
    assert (tightest.cause, round(tightest.time * 24), tightest.lacks_time) == ("Late", 99, True)


def test_a_level_with_no_clean_route_has_no_margin():
    route, found, _ = answers(
        scenario_with([CORRIDOR], [gate(0, "Ever", 0, -1)], ENDS, 480), margin=1
    )
    assert route.seen.any() and found is None


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.once
def test_on_random_intervals_the_search_is_exactly_the_brute_force(seed):
    """With moves of whole frames, in both stances, and with up to two stops."""
    random = np.random.default_rng(seed)
    meshes = [slab((0, 0), (3, 2)), box((1, 0.7, 1.2), (2, 2, 1.3))]
    places = [(0.3, 0.3), *random.uniform((0.2, 0.2), (2.8, 1.8), (seed % 3, 2)), (2.7, 1.7)]
    course = mission_of(scenario_with(meshes, [], places, 200), "MIXED").course
    edges = Edges(course.edges.sources, course.edges.targets, np.ceil(course.edges.costs))
    starts = [course.places[0][:1], *course.places[1:]]
    course = replace(
        course, durations=np.rint(course.durations).clip(1), edges=edges, places=starts
    )
    unsafe = np.zeros((200, len(course.cells)), dtype=np.uint8)
    for first in random.integers(12, 200, 14):
        near = np.linalg.norm(course.points[:, :2] - random.uniform(0, (3, 2)), axis=1) < 0.9
        near &= course.crouch <= random.integers(2)
        unsafe[first : first + random.integers(1, 40), near] = 1
    nodes, table = np.arange(len(course.cells)), course.moves
    rows, usable = nodes.repeat(table.counts), np.isfinite(table.there)
    moves = rows[usable], table.others[usable], table.there[usable].astype(int)
    # Half is known from the start, and half is learnt.
    some, rest = (Runs.where(unsafe[:, nodes[n::2]] > 0, nodes[n::2]) for n in (0, 1))
    intervals = finish(finish(SafeIntervals.of(course, some, 200, 199)).without(rest))

    best = brute_margin(moves, unsafe, starts, 60)

    assert finish(widest_margin(intervals, 60)) == (None if best < 0 else best)
    for margin in {0, best // 2, best, best + 1} - {-1}:
        expected = brute_force(moves, unsafe, starts, margin)
        assert np.array_equal(finish(nodes_on_a_way(intervals, margin)), np.flatnonzero(expected))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.once
def test_on_a_small_level_the_answers_agree_with_a_search_over_cells_and_frames(seed):
    """A diagonal step is 2.83 frames, so the brute force takes it as 2.75, and again as 3."""
    random = np.random.default_rng(seed)
    x, y = random.uniform((-1, -1), (0.5, 0.5))
    meshes = [slab((-3, -1.5), (3, 1.5)), wall((x, y), (x + 0.6, y + 0.6))]
    guards = [
        guard(
            (random.uniform(-0.5, 1.5), side * 2.2, 0),
            (0, -side, 0),
            radius=random.uniform(2, 3.6),
            degrees=random.uniform(25, 50),
            patrol=Patrol(
                sweep_angle=random.uniform(2, 4), sweep_period=random.integers(72, 168) / 24
            ),
        )
        for side in (1, -1)
    ]
    places = np.array([(-2.875, 0.125), (1.875, 1.125), (2.875, -0.625)])[
        [0, 2] if seed % 2 else ...
    ]
    scenario, floor = scenario_with(meshes, guards, places, 96), floor_of(meshes)
    perception = finish(
        finish(Analysis().rounds(scenario)).perception(scenario.level, np.arange(216) / 24)
    )
    frames = np.full((216, len(floor)), np.arange(216)[:, None])
    unsafe = np.array([perception.notices(floor.centres, 0, True, row) for row in frames]) > 0
    sources, directions = np.nonzero(floor.neighbours >= 0)
    targets, quarters = (
        floor.neighbours[sources, directions],
        floor.step_lengths[sources, directions] * 32,
    )
    cells = [[cell] for cell in floor.nearest(np.pad(places, ((0, 0), (0, 1))))]
    quick, slow = (
        (sources, targets, way(quarters.round(6)).astype(int)) for way in (np.floor, np.ceil)
    )

    _, found, router = answers(scenario)

    most, least = (brute_margin(moves, unsafe, cells, 40, 4, 96) for moves in (quick, slow))
    assert least <= (-1 if found is None else round(found.best_margin * 24)) <= most
    for margin in {0, max(least, 0)}:
        most, least = (brute_force(moves, unsafe, cells, margin, 4, 96) for moves in (quick, slow))
        used = router.course.cells[finish(nodes_on_a_way(router.intervals, margin))]
        on_a_way = np.isin(floor.keys, router.course.layers[0].floor.keys[used])
        assert (least <= on_a_way).all() and (on_a_way <= most).all()
