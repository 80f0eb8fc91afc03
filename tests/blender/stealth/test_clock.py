"""The level has its own clock: rounds repeat for ever, and the frame range means nothing to it."""

import math
import os

import bpy
import numpy as np
import pytest
from support.heist import build_heist
from support.levels_scenes import corridor, face_centres, face_values, guard, seeded_level, slab
from support.scenes import animate, cube, empty, poly_curve, select
from support.simulation_scenes import cast_as

from encounter_kit.blender_addon.animation.fcurves import curves_of
from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.reading import level, samples
from encounter_kit.blender_addon.reading.cast import read_to_play
from encounter_kit.blender_addon.reading.scenario import read_scenario
from encounter_kit.blender_addon.stealth.bakes import EXPOSURE, ROUTE
from encounter_kit.core.work import finish

ops = bpy.ops.encounter
SEEDS = range(int(os.environ.get("ENCOUNTER_SEEDS", 2)))


def answers(scene):
    ops.find_route(), ops.map_exposure()
    results = scene.encounter.route, scene.encounter.exposure_map
    return [{k: v for k, v in obj.items() if k not in ("seen", "crouch")} for obj in results]


def verdict(scene):
    ops.find_route()
    return scene.encounter.route["frames_seen"] == 0, scene.encounter.route.get("best_margin")


def long_corridor(scene):
    """38 m, with a guard beside it whose round takes 13.3 s."""
    slab("Floor", (-19, -1, -0.2), (19, 1, 0))
    walker = guard((-5, 3, 0), radius=4.5, angle=1.2)
    cast_as(walker, "patrol", path=poly_curve("Path", [(-5, 3, 0), (5, 3, 0)]))
    stored = scene.encounter
    stored.route_start, stored.route_goal = empty("Start", (-18, 0, 0)), empty("Goal", (18, 0, 0))


def test_a_corridor_has_one_answer_wherever_the_range_ends_and_at_any_frame_rate(scene):
    long_corridor(scene)
    scene.frame_end = 320
    first = answers(scene)
    assert first[0]["frames_seen"] == 0 and first[0]["time_limit"] == pytest.approx(6 * 40 / 3)
    for scene.frame_end in (400, 960):
        assert not any(is_out_of_date(bpy.context, scene, kind) for kind in (EXPOSURE, ROUTE))
        assert answers(scene) == first

    scene.render.fps = 50
    route, mapped = answers(scene)
    assert mapped == first[1] and route["best_margin"] == first[0]["best_margin"]
    assert route["arrival_frame"] / 50 == pytest.approx(first[0]["arrival_frame"] / 24, abs=0.07)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.once
def test_no_verdict_margin_or_total_changes_with_the_frame_range(scene, seed):
    stored, random = scene.encounter, np.random.default_rng(seed)
    stored.route_start, stored.route_goal = seeded_level(seed)
    animate(cube("Door", size=(0.1, 3, 2.4)), "location", {1: (-7, 3, 1.2), 90: (-7, 5, 1.2)})
    first = answers(scene)

    scene.frame_end, scene.frame_current = random.integers((2, 1), 3000).tolist()

    assert answers(scene) == first


@pytest.mark.once
def test_doubling_the_heists_automatic_limit_changes_no_verdict_or_margin(levels):
    build_heist()
    scene = bpy.context.scene
    is_unseen, margin = verdict(scene)

    scene.encounter.time_limit = 2 * scene.encounter.route["time_limit"]

    assert is_unseen and verdict(scene) == (is_unseen, margin)


@pytest.mark.once
def test_every_no_names_the_time_limit(scene, capfd):
    stored = scene.encounter
    stored.route_start, stored.route_goal = corridor()
    watcher = guard((0, 3, 0), angle=1)
    turns = {1: (0, 0, -math.pi / 2), 961: (0, 0, math.pi / 2)}
    animate(watcher, "rotation_euler", turns, "CONSTANT")
    assert verdict(scene)[0] and stored.route["time_limit"] == 40 + 30
    assert stored.route["arrival_frame"] > 961 > scene.frame_end

    stored.time_limit = 20
    assert is_out_of_date(bpy.context, scene, ROUTE) and not verdict(scene)[0]
    assert "no unseen route within 20 s" in capfd.readouterr().out
    stored.time_limit = 2
    with pytest.raises(RuntimeError, match=r"takes 3\.[34] s, and the time limit is 2\.0 s"):
        ops.find_route()


def test_a_long_walk_lengthens_the_limit_that_the_map_shares(scene):
    start, goal = corridor()
    ops.map_exposure()
    scene.encounter.walk_speed = 0.1
    ops.map_exposure(), ops.find_route(start=start.name, goal=goal.name)
    assert is_out_of_date(bpy.context, scene, EXPOSURE)

    route, mapped = answers(scene)

    assert route["time_limit"] == mapped["time_limit"] >= 1.5 * 100


@pytest.mark.parametrize("how", ["cycles", "offset", "extrapolated", "driver"])
@pytest.mark.once
def test_keyed_motion_goes_on_as_blender_evaluates_it(scene, how):
    """A quarter of the way round is in view, and a turn takes 5 s."""
    slab("Floor", (-3, -3, -0.2), (3, 3, 0))
    spinner, scene.frame_end = guard((0, 0, 0), angle=math.pi / 2), 10
    if how == "driver":
        spinner.driver_add("rotation_euler", 2).driver.expression = "frame * pi / 60"
    else:
        share = 0.25 if how == "extrapolated" else 1
        keys = {1: (0, 0, 0), 1 + 120 * share: (0, 0, math.tau * share)}
        animate(spinner, "rotation_euler", keys)
        curve = curves_of(spinner)[2]
        if how == "extrapolated":
            curve.extrapolation = "LINEAR"
        else:
            curve.modifiers.new("CYCLES").mode_after = "REPEAT" + "_OFFSET" * (how == "offset")

    ops.map_exposure()

    heat = scene.encounter.exposure_map
    assert face_values(heat, "exposure") == pytest.approx(0.25, abs=0.03)
    assert face_values(heat, "safe_window") == pytest.approx(3.75, abs=0.1)


def test_water_that_waves_for_ever_is_read_less_often_and_not_refused(scene, monkeypatch):
    monkeypatch.setattr(samples, "THINNED_TRIANGLES", 20_000)
    monkeypatch.setattr(level, "MAX_DEFORMED_TRIANGLES", 100_000)
    scene.encounter.player, _ = corridor()
    bpy.ops.mesh.primitive_grid_add(size=4, location=(0, 6, -1))
    bpy.context.object.modifiers.new("Wave", "WAVE")
    guard((0, 3, 0), angle=math.tau)

    ops.map_exposure()

    assert scene.encounter.exposure_map["area_always_seen"] == 24

    # A shutter is still read on every frame: it is away on the 30th alone.
    places = {1: (0, 2, 1), 30: (0, 2, 9), 31: (0, 2, 1)}
    animate(cube("Shutter", size=(30, 0.1, 4)), "location", places, "CONSTANT")
    found = finish(read_scenario(bpy.context, {}, 20.0)).level
    eye, times = np.array([0.0, 3, 1]), np.arange(480) / 24
    is_seen = ~found.sight_blocked(eye, np.tile([0.0, 0, 1], (480, 1)), times)
    assert np.flatnonzero(is_seen).tolist() == [29]
    assert len(found.poses) < 120 and all(len(pose) == 2 for pose in found.poses)


def test_a_playtest_goes_on_past_the_range_while_a_door_repeats(scene):
    scene.encounter.player, _ = corridor()
    animate(door := cube("Door"), "location", {1: (0, 0, 1), 25: (0, 0, 4), 49: (0, 0, 1)})
    curves_of(door)[2].modifiers.new("CYCLES")

    played = finish(read_to_play(bpy.context)).scenario.level

    assert [played.at(time).extent[:, 2].mean() for time in (500, 501)] == pytest.approx([1, 4])


def simulated(scene):
    """With the route as the player's animation."""
    route, player = scene.encounter.route, scene.encounter.player
    scene.encounter.player, scene.frame_end = route, route["arrival_frame"] - 1
    ops.simulate()
    scene.encounter.player = player
    return scene.encounter.tally


def test_a_short_player_under_a_hanging_screen_has_one_verdict(scene):
    stored = scene.encounter
    stored.route_start, stored.route_goal = corridor()
    slab("Screen", (-6, 1, 1.3), (6, 1.1, 4))
    select(guard((0, 3, 0), eye_height=1.5))
    ops.add_turret()
    bpy.context.object.rotation_euler.z = -math.pi / 2
    stored.route_stance = "STANDING"
    for height, is_seen in ((1.8, False), (1.0, True)):
        stored.player = cube("Player", (-5, 0, height / 2), (0.4, 0.4, height))
        assert verdict(scene)[0] != is_seen
        assert (simulated(scene).hits > 0) == is_seen
        stored.player.encounter.blocking = "IGNORE"


@pytest.mark.parametrize("seed", range(3 * len(SEEDS)))
@pytest.mark.once
def test_simulate_notices_a_route_if_and_only_if_it_is_called_seen(scene, seed):
    stored, between = scene.encounter, np.random.default_rng(seed).uniform
    slab("Floor", (-8, -2, -0.2), (8, 2, 0))
    stored.route_start, stored.route_goal = empty("Start", (-7, 0, 0)), empty("Goal", (7, 0, 0))
    stored.player_height, stored.player_radius = between(1.2, 2.1), between(0.15, 0.4)
    stored.crouch_height, stored.sight_height = between(0.6, 1.1), between(0.9, 1.7)
    height = between(0.8, 2)
    stored.player = cube("Player", (-7, 0, height / 2), (0.3, 0.3, height))
    for x in (-4, 0, 4):
        low = between(-0.5, 1.3)
        slab("Screen", (x - between(0, 3), 2.2, low), (x + between(0, 3), 2.3, low + between(1, 2)))
        one = guard(
            (x, 4, 0), radius=between(4, 8), angle=between(0.3, 1), eye_height=between(0.5, 2)
        )
        one.rotation_euler.z = -math.pi / 2
        one.encounter.sector.notice_time = between(0, 2) * (between() < 0.5)
        one.encounter.sector.hearing_radius = between(2, 5) * (between() < 0.5)
        cast_as(one, "patrol", sweep_angle=between(2, 5) * (seed % 2), sweep_period=between(4, 9))
        if between() < 0.5:
            cast_as(one, "turret")

    is_unseen, tally = verdict(scene)[0], simulated(scene)

    assert is_unseen == (not tally.time_seen and not tally.suspicions and not tally.shots)


@pytest.mark.once
def test_a_mission_in_one_street_of_a_town_maps_the_part_that_matters(scene, capfd):
    bpy.ops.mesh.primitive_plane_add(size=2048)
    houses = cube("Houses", (-1000, -1000, 4), (24, 24, 8))
    for axis in (0, 1):
        row = houses.modifiers.new("Row", "ARRAY")
        row.count, row.relative_offset_displace = 63, np.eye(3)[axis] * 32 / 24
    stored = scene.encounter
    stored.player, stored.route_goal = empty("Player", (0, 8, 0)), empty("Goal", (40, 8, 0))
    guard((20, 10, 0), radius=4), guard((900, 8, 0))

    ops.map_exposure(), ops.find_route()

    centres = face_centres(stored.exposure_map)
    assert "too large to map whole" in capfd.readouterr().out
    assert centres[:, 2].max() < 1 and np.abs(centres[:, :2] - (20, 8)).max() < 90
    assert centres[:, 0].min() < -10 and centres[:, 0].max() > 50
    assert stored.exposure_map["area_always_seen"] > 5 and stored.route["frames_seen"] == 0
