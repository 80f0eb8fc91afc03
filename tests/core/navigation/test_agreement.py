"""The graph against the controller. ENCOUNTER_SEEDS sets how many courses are tried."""

import os
from dataclasses import replace

import numpy as np
import pytest
from support.courses import (
    completes,
    inside_solids,
    mission_of,
    obstacle_course,
    on_unreachable_floor,
    reach_of,
    rough_hillside,
    route_of,
    scenario_of,
    wander,
)
from support.shapes import read_obj

from encounter_kit.core.navigation.query.obstacles import Unreachable
from encounter_kit.core.simulation.scenario import Marker
from encounter_kit.core.stealth.analysis import Analysis
from encounter_kit.core.work import finish

SEEDS = int(os.environ.get("ENCOUNTER_SEEDS", "4"))


def check(scenario, seed, routes, crowd, steps):
    """Returns points along the axis of each body that wandered, on every step."""
    random, analysis = np.random.default_rng(seed), Analysis()
    found = reach_of(scenario, analysis)
    reached = found.cells.centres[found.reach > 0]
    ground = scenario.ground()
    upright = reached[ground.overlaps(reached, 1.8) <= 0]
    far = upright[np.linalg.norm(upright - scenario.start.feet, axis=1) > 2]
    for number, goal in enumerate(random.choice(far, routes)):
        asked, crouched = replace(scenario, goal=Marker("goal", goal)), number % 3 == 2
        try:
            route = route_of(asked, analysis, crouched)
        except Unreachable:
            # The reach map is for both stances: one may be too tall, or too slow for a jump.
            route = finish(mission_of(asked, "MIXED", analysis=analysis).route())
            assert (route.walk.crouch != crouched).any(), (goal, crouched)
        assert completes(asked, route), (goal, crouched)

    axes = []
    for crouched, places, height in ((False, upright, 1.8), (True, reached, 1.0)):
        trail, standing = wander(scenario, random.choice(places, crowd), seed, steps, crouched)
        assert not len(on_unreachable_floor(found, trail[standing])), crouched
        axes += [trail + np.array([0, 0, z]) for z in (0.4, height / 2, height - 0.02)]
    return np.concatenate(axes, axis=1)


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.once
def test_the_controller_and_the_graph_agree_on_an_obstacle_course(seed):
    meshes, start, body = obstacle_course(seed)

    axes = check(scenario_of(meshes, start, **body), seed, routes=3, crowd=30, steps=150)

    assert not len(inside_solids(meshes, axes.reshape(-1, 3)))


# On the first three, the way on is up a sliver of floor, past a sliver.
@pytest.mark.parametrize("seed", [1074, 1199, 1382, *range(SEEDS // 4)])
@pytest.mark.once
def test_the_controller_and_the_graph_agree_on_a_rough_hillside(seed):
    mesh, start = rough_hillside(seed)

    check(scenario_of([mesh], start), seed, routes=3, crowd=60, steps=150)


@pytest.mark.parametrize("body", [{"jump_height": 1, "max_drop": 3}, {}][: 1 + (SEEDS > 4)])
@pytest.mark.once
def test_the_controller_and_the_graph_agree_in_the_dungeon(levels, body):
    mesh = read_obj(levels / "recast/dungeon.obj")
    scenario = scenario_of([mesh], (13, 0.6, 10), frames=2000, **body)

    axes = check(scenario, 1, routes=max(SEEDS // 10, 1), crowd=10 + SEEDS, steps=100 + 2 * SEEDS)

    chests = axes[:, 10 + SEEDS : 2 * (10 + SEEDS)]
    short = np.linalg.norm(np.diff(chests, axis=0), axis=2) < 0.5  # a fall puts it back
    assert not scenario.level.fixed.solid_blockers.blocked(
        chests[:-1][short], chests[1:][short]
    ).any()
