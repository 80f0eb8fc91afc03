import itertools
import math

import bpy
import numpy as np
import pytest
from support.levels import floor_of, shortest_way
from support.levels_scenes import Witness, blockout, corridor, guard, seeded_level, slab, walk
from support.scenes import animate, cube, data_counts, delete, empty, import_level, select
from support.shapes import read_obj

from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.stealth.bakes import EXPOSURE, ROUTE

pytestmark = pytest.mark.once

find_route = bpy.ops.encounter.find_route


def replayed(scene):
    """Checks the keyed route against a BVHTree, and returns the frames on which it is seen."""
    witness, walker, stored = Witness(blockout()), scene.encounter.route, scene.encounter
    seen, places = witness.replay(walker, stored.sight_height)
    assert len(seen) == walker["frames_seen"]
    spans = [(e.frame, e.end_frame) for e in stored.events if e.kind == "seen"]
    assert seen == [frame for a, b in spans for frame in range(int(a), int(b) + 1)]
    for lift in np.array([(0, 0, 0.45), (0, 0, 0.95)]):
        assert not any(witness.blocked(a + lift, b + lift) for a, b in itertools.pairwise(places))
    knee = np.array([0, 0, 0.36])
    assert all(witness.blocked(place + knee, place - knee) for place in places)
    strides = np.linalg.norm(np.diff(places, axis=0), axis=1)
    assert strides.max() <= stored.walk_speed / scene.render.fps + 1e-4
    assert np.allclose(
        places[[0, -1], :2],
        [stored.route_start.location.xy, stored.route_goal.location.xy],
        atol=1e-4,
    )
    return seen


def looks_across(frames_watching):
    """A guard north of the corridor, facing it or away from each of these frames on."""
    obj = guard((0, 3, 0), angle=math.radians(60))
    turns = {
        frame: (0, 0, -math.pi / 2 if at else math.pi / 2) for frame, at in frames_watching.items()
    }
    animate(obj, "rotation_euler", turns, "CONSTANT")
    return obj


@pytest.mark.parametrize("seed", range(22))
def test_a_route_called_unseen_is_never_seen_on_a_seeded_level(scene, seed):
    scene.frame_end, scene.encounter.time_limit = 400, 400 / 24
    seeded_level(seed)
    find_route(start="Start", goal="Goal")
    assert replayed(scene) == []


def test_a_route_called_unseen_is_never_seen_in_the_dungeon(scene, levels):
    scene.frame_end, scene.encounter.time_limit = 1300, 1300 / 24
    import_level(levels / "recast/dungeon.obj")
    floor = floor_of([read_obj(levels / "recast/dungeon.obj")])
    way = shortest_way(floor, *floor.nearest(np.array([(45, 0, 10.2), (20, 76, 17)])))
    empty("Start", way[0]), empty("Goal", way[-1])
    for first in range(60, len(way) - 60, 70):
        walk(guard(way[first], radius=7, angle=1.6), way[first : first + 33 : 8].tolist())
    find_route(start="Start", goal="Goal")
    assert replayed(scene) == []
    assert scene.encounter.route["arrival_frame"] > len(way) * 0.25 / 3 * 24


def test_a_corridor_under_constant_watch_gives_no_unseen_route(scene, capfd):
    corridor(), looks_across({1: True})
    assert find_route(start="Start", goal="Goal") == {"FINISHED"}
    seen = replayed(scene)
    assert 18 <= len(seen) <= 23 and "latest_start_frame" not in scene.encounter.route
    scene.frame_set(seen[0])
    assert scene.encounter.route["seen"] == 1
    assert len(bpy.data.objects["Route Path"].data.splines) == 2
    said = f"no unseen route within 30 s: the least exposed is seen for {len(seen) / 24:.2f} of"
    assert said in capfd.readouterr().out


def test_a_turning_guard_gives_a_route_that_waits_and_a_latest_start_that_holds(scene):
    corridor(), looks_across({1: True, 100: False, 160: True})
    find_route(start="Start", goal="Goal")
    assert replayed(scene) == []
    assert [event.kind for event in scene.encounter.events] == ["waits"]
    assert bpy.data.objects["Route Wait"]["seconds"] > 2
    latest = scene.encounter.route["latest_start_frame"]
    for first, unseen in ((latest, True), (latest + 8, False)):
        scene.frame_start = first
        find_route()
        assert (replayed(scene) == []) == unseen
    assert "Route Wait" not in bpy.data.objects


def test_an_unreachable_goal_is_a_different_message_and_changes_nothing(scene):
    corridor(), slab("Wall", (0, -2, 0), (0.02, 2, 3))
    before = data_counts()
    with pytest.raises(RuntimeError, match="'Goal' cannot be reached from 'Start'"):
        find_route(start="Start", goal="Goal")
    assert data_counts() == before and scene.encounter.route_start is None


def test_crouching_behind_a_low_wall_opens_a_way_at_half_the_speed(scene):
    corridor(), looks_across({1: True}), slab("Parapet", (-6, 1, 0), (6, 1.1, 1.35))
    scene.encounter.route_stance = "STANDING"
    find_route(start="Start", goal="Goal")
    assert replayed(scene)
    scene.encounter.route_stance = "CROUCHED"
    find_route()
    assert replayed(scene) == []
    assert scene.encounter.route["arrival_frame"] == pytest.approx(1 + 10 / 1.5 * 24, abs=1)


def test_a_route_keeps_out_of_a_chasers_detection_ring(scene):
    slab("Floor", (-6, -6, -0.2), (6, 6, 0)), empty("Start", (-5, 0, 0)), empty("Goal", (5, 0, 0))
    hound = empty("Hound")
    select(hound)
    bpy.ops.encounter.add_chaser()
    find_route(start="Start", goal="Goal")
    _, places = Witness(blockout()).replay(scene.encounter.route, 1.5)
    assert 2 < np.linalg.norm(places, axis=1).min() < 2.3
    hound.encounter.chaser.detect_radius = 3
    assert is_out_of_date(bpy.context, scene, ROUTE)


def test_a_route_waits_for_an_animated_door(scene):
    corridor()
    door = slab("Door", (0, -2, 0), (0.1, 2, 3))
    animate(door, "location", {100: (0.05, 0, 1.5), 110: (0.05, 0, 4)})
    find_route(start="Start", goal="Goal")
    scene.frame_set(107)
    assert scene.encounter.route.location.x < 0
    assert scene.encounter.route["arrival_frame"] == pytest.approx(108 + 5.3 * 8, abs=4)


def test_two_selected_cubes_are_the_start_and_the_goal_and_stay_selected(scene):
    slab("Floor", (-6, -6, -0.2), (6, 6, 0))
    start, goal = cube("Spawn", (-4, 0, 1), (2, 2, 2)), cube("Chest", (4, 1, 0.5))
    select(start, goal)
    scene.frame_set(33)
    find_route()
    assert (scene.frame_current, bpy.context.object) == (33, goal)
    assert set(bpy.context.selected_objects) == {start, goal}
    scene.frame_set(250)
    assert np.allclose(scene.encounter.route.location, (4, 1, 0), atol=1e-5)


def test_with_nothing_chosen_it_places_a_start_and_a_goal(scene):
    slab("Floor", (-30, -6, -0.2), (30, 6, 0)), guard((0, 0, 0))
    find_route()
    assert replayed(scene) == [] and scene.encounter.route["length"] > 12
    delete(scene.encounter.route_start)
    find_route()
    replayed(scene)
    assert scene.encounter.route_start.name in scene.objects


@pytest.mark.parametrize(("scale", "fps"), [(0.01, 24), (1.0, 60)])
def test_the_unit_scale_and_the_frame_rate_do_not_change_the_time_of_arrival(scene, scale, fps):
    scene.unit_settings.scale_length, scene.render.fps, scene.frame_start = scale, fps, 10
    for obj in (*corridor(), bpy.data.objects["Floor"]):
        obj.location, obj.scale = obj.location / scale, obj.scale / scale
    find_route(start="Start", goal="Goal")
    walker = scene.encounter.route
    assert walker["arrival_frame"] == pytest.approx(10 + 10 / 3 * fps, abs=1)
    scene.frame_set(10 + fps)
    assert np.allclose(np.array(walker.location) * scale, (-2, 0, 0), atol=1e-4)


def test_finding_again_leaves_no_orphans_and_clearing_leaves_nothing(scene):
    _, goal = corridor()
    watcher = looks_across({1: True, 100: False})
    before = data_counts()
    find_route(start="Start", goal="Goal")
    once = data_counts()
    for edit in (
        lambda: setattr(goal, "location", (4, 0, 0)),
        lambda: setattr(watcher.encounter.sector, "radius", 9),
        lambda: setattr(scene.encounter, "walk_speed", 4),
    ):
        assert not is_out_of_date(bpy.context, scene, ROUTE)
        edit()
        assert is_out_of_date(bpy.context, scene, ROUTE)
        find_route()
        assert data_counts() == once
    bpy.ops.encounter.clear_bake(kind="ROUTE")
    assert data_counts() == before and scene.encounter.route is None


@pytest.mark.parametrize("goal_moves", [False, True])
def test_the_cubes_that_mark_the_ends_are_no_place_to_hide(scene, goal_moves):
    slab("Floor", (-6, -6, -0.2), (6, 6, 0)), guard((0, 5, 0), radius=30, angle=math.tau)
    cube("Spawn", (-4, 0, 1), (2, 2, 2))
    goal = cube("Exit", (4, 0, 1), (2, 2, 2))
    if goal_moves:
        animate(goal, "location", {1: (4, 0, 1), 250: (4, 0.1, 1)})

    find_route(start="Spawn", goal="Exit")

    assert scene.encounter.route["frames_seen"] == scene.encounter.route["arrival_frame"]


def test_renaming_guards_and_chasers_outdates_neither_the_route_nor_the_map(scene):
    slab("Floor", (-6, -6, -0.2), (6, 6, 0)), empty("Start", (-4, 0, 0)), empty("Goal", (4, 0, 0))
    first, second = guard((0, 5, 0), name="A", radius=1), guard((0, -5, 0), name="B", radius=1)
    select(first, second)
    bpy.ops.encounter.add_chaser()
    find_route(start="Start", goal="Goal")
    bpy.ops.encounter.map_exposure()

    first.name = "Z"

    assert not any(is_out_of_date(bpy.context, scene, kind) for kind in (ROUTE, EXPOSURE))


def test_only_sightings_need_a_patrol_to_be_simulated(scene, capfd):
    slab("Floor", (-6, -6, -0.2), (6, 6, 0)), empty("Start", (-4, 5, 0)), empty("Goal", (4, 5, 0))
    select(guard((0, 0, 0), radius=1))
    bpy.ops.encounter.add_patrol()

    def warnings():
        find_route(start="Start", goal="Goal")
        bpy.ops.encounter.map_exposure()
        bpy.ops.encounter.bake_sightings()
        return capfd.readouterr().out.count("'Guard' does not walk its patrol yet")

    scene.encounter.player = bpy.data.objects["Start"]
    assert warnings() == 1
    bpy.ops.encounter.simulate()
    assert warnings() == 0


def test_one_small_selected_object_is_the_players_goal_but_the_floor_is_not(scene):
    floor, prize = slab("Floor", (-6, -6, -0.2), (6, 6, 0)), cube("Prize", (4, 3, 0.5))
    scene.encounter.player = empty("Player", (-4, 0, 0))

    select(floor)
    find_route()
    assert scene.encounter.route_goal.name == "Goal"

    scene.encounter.route_goal = None
    select(prize)
    find_route()
    assert (scene.encounter.route_start.name, scene.encounter.route_goal) == ("Player", prize)
