"""An `Analysis` that has seen edits answers as a new one does, and redoes only what they touch."""

import os
from dataclasses import replace

import numpy as np
import pytest
from support.levels import doorway, slab, stairs, wall
from support.shapes import box, geometry, turned
from support.simulation import actor, play

from encounter_kit.core.errors import EncounterError
from encounter_kit.core.navigation.building import floor_cache
from encounter_kit.core.numerics.arrays import wrap_angle
from encounter_kit.core.numerics.equality import same
from encounter_kit.core.perception import watch
from encounter_kit.core.simulation import rounds
from encounter_kit.core.simulation.roles import Chaser, Patrol, Player
from encounter_kit.core.simulation.scenario import Marker, Poses, Scenario
from encounter_kit.core.stealth.analysis import Analysis
from encounter_kit.core.work import finish
from encounter_kit.core.world.level import AnimatedLevel


def walker(name, *corners, **patrol):
    path = np.array([(x, y, 0.0) for x, y in corners])
    return actor(path[0], sector={"radius": 6}, name=name, patrol=Patrol(path, **patrol))


def scenario_of(meshes, actors, frames=150):
    poses = [np.eye(4)[None].copy() for _ in actors]
    for pose, one in zip(poses, actors, strict=True):
        pose[0, :3, 3] = one.origins[0]
    return Scenario(
        AnimatedLevel(geometry(*meshes)),
        Player(speed=8.0),
        tuple(actors),
        tuple(Poses(pose, one.gazes) for pose, one in zip(poses, actors, strict=True)),
        start=Marker("Start", np.array([-9.0, -5, 0])),
        goal=Marker("Goal", np.array([9.0, 5, 0])),
        time_limit=frames / 24,
    )


def answers(analysis, scenario):
    walked = finish(analysis.rounds(scenario))
    found = finish(analysis.exposure_map(walked, 0.25, scenario.time_limit))
    try:
        mission = finish(analysis.router(walked, 0.25, scenario.time_limit, "MIXED"))
        route = finish(mission.route())
    except EncounterError as error:
        route = str(error)
    return walked.outcome(6).origins[:360], found.cells, found.exposure, route


def prop(random):
    """A crate, a turned wall, a platform or a low ceiling, anywhere."""
    size = random.choice([(1, 1, 1.2), (3, 0.2, 2.5), (2, 2, 0.3), (2, 2, 0.1)])
    lift = 1.5 * (size[2] == 0.1)
    return turned(box((0, 0, 0), size), random.uniform(0, 3)) + np.append(
        random.uniform((-7, -4), (7, 4)), lift
    )


@pytest.mark.parametrize("seed", range(int(os.environ.get("ENCOUNTER_SEEDS", 3))))
@pytest.mark.once
def test_after_random_edits_the_answers_are_those_of_a_cold_run(seed):
    random, analysis = np.random.default_rng(seed), Analysis()
    fixed = [slab((-10, -6), (10, 6)), *doorway(1.5), *stairs(4, -6, -4.5, 5)]
    props = [prop(random) for _ in range(5)]
    actors = [
        walker("A", (-6, -3), (-2, 3), pause=0.5),
        walker("B", (3, 3), (7, 3), (7, -3), loop=True),
        actor((5, 0, 0), sector={"radius": 5}, name="C", patrol=Patrol(sweep_angle=2)),
    ]
    for _ in range(5):
        choice, which = random.integers(6), random.integers(len(props))
        if choice < 2:
            props[which] = props[which] + np.append(random.uniform(-0.5, 0.5, 2), 0)
        elif choice == 2:
            props.append(prop(random))
        elif choice == 3:
            del props[which]
        elif choice == 4:
            actors[0] = walker("A", (-6, -3), random.uniform(-4, 0, 2))
        else:
            actors[2] = replace(actors[2], gazes=replace(actors[2].gazes, angle=random.random(1)))
        scenario = scenario_of([*fixed, *props], actors)
        for warm, cold in zip(
            answers(analysis, scenario), answers(Analysis(), scenario), strict=True
        ):
            assert same(warm, cold)


def test_an_edit_in_one_room_recomputes_nothing_in_a_distant_one(monkeypatch):
    rooms = [slab((-10, -6), (50, 6)), wall((10, -6), (10.3, 4)), wall((30, -4), (30.3, 6))]
    actors = [walker("Near", (-4, 0), (4, 0)), walker("Far", (36, 0), (44, 0))]
    crate, far_crate = box((0, 0.2, 0), (1, 1.2, 1.2)), box((40, 2, 0), (41, 3, 1.2))
    analysis, done = Analysis(), {"views": [], "floors": [], "rounds": []}

    def count(module, name, kind, places):
        real = getattr(module, name)

        def counted(*arguments):
            done[kind] += list(places(*arguments))
            return real(*arguments)

        monkeypatch.setattr(module, name, counted)

    def edit(shift):
        scenario = scenario_of([*rooms, far_crate, crate + np.array([shift, 0, 0])], actors)
        finish(analysis.exposure_map(finish(analysis.rounds(scenario)), 0.25, 6))

    edit(0)
    count(watch, "_view", "views", lambda _, __, tiles, wanted: tiles.centres[wanted, 0])
    count(floor_cache, "candidates", "floors", lambda _, grid, __, box: box[:, 0] * grid.spacing)
    count(rounds, "way_of", "rounds", lambda patrol, _: patrol.path[:, 0])
    edit(0.5)

    for kind, places in done.items():
        assert places and max(places) < 12, kind


def test_the_course_outlasts_a_guards_move_and_no_other_edit():
    guards = [walker("A", (-6, -3), (-2, 3))]
    scenario, analysis = scenario_of([slab((-10, -6), (10, 6))], guards), Analysis()
    walled = AnimatedLevel(geometry(slab((-10, -6), (10, 6)), wall((0, -6), (0.2, 0))))

    def course(**edits):
        rounds = finish(analysis.rounds(replace(scenario, **edits)))
        return finish(analysis.router(rounds, 0.25, 6)).course

    first = course()
    assert course(actors=(walker("A", (-5, -3), (0, 0)),)).layers is first.layers
    for edit in (
        {"player": Player(speed=7.0)},
        {"sample_rate": 25.0},
        {"level": walled},
        {"goal": Marker("Goal", np.array([9.05, 4, 0]))},
    ):
        assert not same(first.durations, course(**edit).durations)
        assert same(first.durations, course().durations)


def test_rounds_are_what_a_simulation_gives_when_no_player_is_about():
    actors = [
        walker("A", (-6, -3), (-2, 3), pause=0.7, sweep_angle=1.5, turn_rate=2),
        replace(walker("B", (3, 3), (7, 3), (7, -3), loop=True, start=0.3), chaser=Chaser()),
        actor((5, 0, 0), name="C", patrol=Patrol(sweep_angle=2, sweep_period=3)),
        actor((3, 3.5, 2), sector={}, name="Lamp", carrier=1),
    ]
    scenario = scenario_of([slab((-10, -6), (10, 6)), box((6, -1, 0), (8, 1, 0.2))], actors, 400)

    found = finish(Analysis().rounds(scenario))

    stepped, walked = play(scenario.level, actors, (100, 100, 0), 17), found.outcome(17)
    np.testing.assert_allclose(walked.origins, stepped.origins, atol=1e-9)
    np.testing.assert_allclose(wrap_angle(walked.turns - stepped.turns), 0, atol=1e-9)
    assert found.longest == pytest.approx((4 + 6 + np.hypot(4, 6)) / 1.5)
