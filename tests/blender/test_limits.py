"""Limits are checked before the work starts, and large scenes cost in proportion to their size."""

import cProfile
import pstats
import re

import bpy
import pytest
from support.missiles_scenes import add_spiral, bake
from support.scenes import animate, cube, empty, plane, select
from support.simulation_scenes import arena, cast_as

from encounter_kit.blender_addon.reading import level_reader
from encounter_kit.blender_addon.sight.sightings import bake_sightings
from encounter_kit.core.missiles.paths import flights


def numbers_in(refusal):
    return [int(text.replace(",", "")) for text in re.findall(r"\d[\d,]*", str(refusal.value))]


@pytest.mark.parametrize(
    "settings",
    [
        {"turns": 100},
        {"turns": 100, "timing": "SPEED", "speed": 200, "stagger": 0, "turns_variation": 0.3},
        {"turns": 12, "use_trails": True, "trail_length": 0.6},
    ],
)
def test_a_volley_of_too_many_keys_is_refused_after_a_few_missiles(settings, monkeypatch):
    flown, flight = [], flights.Flight
    monkeypatch.setattr(flights, "Flight", lambda *fields: flown.append(1) or flight(*fields))
    obj, _ = add_spiral(count=2000, **settings)
    with pytest.raises(RuntimeError, match="over the limit") as refusal:
        bake(obj)
    count, each, total, limit = numbers_in(refusal)
    assert count == 2000 and count * each == total > limit
    assert 0 < len(flown) <= 20


def test_the_numbers_in_a_refused_route_pass_the_limit_that_it_names(scene):
    plane(size=(20, 20))
    scene.encounter.time_limit = 7200
    empty("Start", (0, 9, 0)), empty("Goal", (0, -9, 0))
    select(guard := empty("Guard", (0, 5, 0)))
    bpy.ops.encounter.add_sector()
    cast_as(guard, "patrol", sweep_angle=3, sweep_period=1)
    with pytest.raises(RuntimeError, match="for a route") as refusal:
        bpy.ops.encounter.find_route(start="Start", goal="Goal")
    count, limit = numbers_in(refusal)
    assert count > limit == 4_000_000


@pytest.mark.parametrize("role", ["patrol", "sector", "turret", "chaser", "footprint"])
def test_giving_a_role_evaluates_the_scene_no_more_often_for_more_objects(role):
    def evaluations(count):
        select(*(cube("Guard", (x, 0, 1)) for x in range(count)))
        bpy.context.view_layer.update()
        seen = []
        bpy.app.handlers.depsgraph_update_post.append(lambda *_: seen.append(1))
        try:
            getattr(bpy.ops.encounter, f"add_{role}")()
        finally:
            bpy.app.handlers.depsgraph_update_post.pop()
        return len(seen)

    assert evaluations(10) >= evaluations(40)


def calls_made_by(job):
    profile = cProfile.Profile()
    profile.runcall(job)
    return pstats.Stats(profile).total_calls


def test_add_patrol_makes_four_times_the_calls_for_four_times_the_guards():
    def calls(count):
        bpy.ops.wm.read_homefile(use_empty=True)
        select(*(empty("Guard", (x, 0, 1)) for x in range(count)))
        return calls_made_by(bpy.ops.encounter.add_patrol)

    assert 3 < calls(100) / calls(25) < 4.4


def test_clear_bake_makes_four_times_the_calls_for_four_times_the_bullets():
    def calls(seconds):
        bpy.ops.wm.read_homefile(use_empty=True)
        arena(seconds=seconds)
        cast_as(empty("Turret", (0, -1, 1)), "turret", cooldown=1 / 12)
        select()
        bpy.ops.encounter.simulate()
        assert len(bpy.data.objects) > 10 * seconds
        return calls_made_by(bpy.ops.encounter.clear_bake)

    assert 2 < calls(16) / calls(4) < 4.4


def waving_grid(scene):
    """20,000 triangles, under a guard and a player, over 2,600 frames."""
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=100, y_subdivisions=100, size=20)
    wave = bpy.context.object.modifiers.new("Wave", "WAVE")
    scene.frame_end, scene.encounter.player = 2600, empty("Player", (0, -5, 1))
    cast_as(empty("Guard", (0, 0, 1)), "sector")
    return wave


def test_a_waving_grid_is_refused_after_a_few_frames(scene, monkeypatch):
    waving_grid(scene)
    read, read_mesh = [], level_reader.read_mesh
    monkeypatch.setattr(level_reader, "read_mesh", lambda obj: read.append(1) or read_mesh(obj))
    with pytest.raises(RuntimeError, match="'Grid' changes shape on every frame"):
        bpy.ops.encounter.bake_sightings()
    assert len(read) < 40


def test_a_grid_that_waves_only_at_first_is_not_refused(scene):
    animate(waving_grid(scene).id_data, 'modifiers["Wave"].height', {1: 0.5, 300: 0})
    work = bake_sightings(bpy.context, scene)
    assert next(work) < next(work)
    work.close()


def test_a_simulation_of_too_many_frames_is_refused_before_its_first_step(scene):
    arena()
    cast_as(empty("Dog"), "chaser")
    scene.frame_end = 200_001
    with pytest.raises(RuntimeError, match="200,001 frames to read, over the limit of 200,000"):
        bpy.ops.encounter.simulate()
