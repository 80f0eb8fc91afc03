"""Stops, mixed stance, margins and ways through, as Find Route bakes them."""

import math
import os

import bpy
import numpy as np
import pytest
from support.levels_scenes import (
    Witness,
    blockout,
    corridor,
    face_centres,
    face_values,
    guard,
    seeded_level,
    slab,
    the_room,
    two_doors,
    with_stops,
)
from support.scenes import animate, cube, data_counts, delete, empty, position_at
from support.simulation_scenes import cast_as

from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.stealth.bakes import EXPOSURE, ROUTE
from encounter_kit.blender_addon.viewport.overlays import drawings

pytestmark = pytest.mark.once

ops = bpy.ops.encounter
FIRST_SEED = int(os.environ.get("ENCOUNTER_FIRST_SEED", 0))


def labels():
    return [label.text for drawing in drawings(bpy.context) for label in drawing.labels]


@pytest.mark.parametrize(
    "seed", range(FIRST_SEED, FIRST_SEED + int(os.environ.get("ENCOUNTER_SEEDS", 2)))
)
def test_a_route_with_a_margin_is_unseen_when_walked_that_much_early_or_late(scene, seed):
    """Every third asks for more than any level allows, and so gets the best margin."""
    scene.frame_end, stored, random = 960, scene.encounter, np.random.default_rng(seed)
    seeded_level(seed)
    stored.time_limit = 40
    stored.route_stance = "MIXED" if seed % 2 else "STANDING"
    stored.route_margin = 5 if seed % 3 == 0 else random.uniform(0.1, 0.6)
    has_stop = seed % 4 > 1
    with_stops(*[(random.uniform(-6, 2), 6.5, 0)] * has_stop)

    ops.find_route(start="Start", goal="Goal")

    walker = stored.route
    assert walker["frames_seen"] == 0
    least = min(stored.route_margin, walker["best_margin"]) - 1e-4
    assert least <= walker["margin"] <= walker["best_margin"]
    assert not Witness(blockout()).shifts_seen(walker, round(walker["margin"] * 24))


def test_the_rooms_route_says_how_tight_it_is(scene):
    walker = the_room()
    ops.find_route()
    route = scene.encounter.route
    kept = round(route["margin"] * 24)
    assert kept <= 3 and route["best_margin"] > 0.5
    assert scene.encounter.tightest_cause == walker
    assert f"Tightest: {route['best_margin']:.2f} s, Guard" in labels()

    scene.encounter.route_margin = best = route["best_margin"]
    ops.find_route()

    assert route["margin"] == route["best_margin"] == best


def test_a_margin_that_no_route_keeps_is_told(scene, capfd):
    the_room()
    scene.encounter.route_margin = 5
    ops.find_route()
    best = scene.encounter.route["best_margin"]
    assert (
        f"margin of 5.00 s: the best that the level allows is {best:.2f} s"
        in capfd.readouterr().out
    )


def test_a_door_can_set_the_margin(scene):
    corridor()
    door = slab("Door", (0, -2, 0), (0.1, 2, 3))
    shut, lifted = (0.05, 0, 1.5), (0.05, 0, 4)
    animate(door, "location", {1: shut, 100: lifted, 149: shut}, "CONSTANT")
    ops.find_route(start="Start", goal="Goal")
    # Open for 48 frames, of which passing takes about 8.
    assert scene.encounter.route["best_margin"] * 24 == pytest.approx(20, abs=1)
    assert scene.encounter.tightest_cause == door


def test_stops_are_visited_in_name_order_and_their_meshes_are_not_in_the_way(scene):
    slab("Floor", (-6, -6, -0.2), (6, 6, 0)), corridor()
    scene.frame_end = 300
    first, second = with_stops((4, 3, 0), (-4, -3, 0))
    scene.encounter.route_stops.objects.link(chest := cube("Stop 3", (0, 0, 1), (2, 2, 2)))

    def visits():
        ops.find_route(start="Start", goal="Goal")
        reached = [event for event in scene.encounter.events if event.kind == "reached"]
        for event in reached:
            place = position_at(scene.encounter.route, event.frame)
            assert np.allclose(place[:2], event.actor.location.xy, atol=3e-3)
        return [event.actor for event in reached]

    assert visits() == [first, second, chest]
    assert "Stop 2: Stop 2" in labels()
    first.name = "Stop 9"
    assert is_out_of_date(bpy.context, scene, ROUTE) and visits() == [second, chest, first]
    for edit in (
        lambda: setattr(first, "location", (3, 3, 0)),
        lambda: delete(second),
        lambda: setattr(scene.encounter, "route_margin", 0.5),
        lambda: setattr(scene.encounter, "route_stops", None),
    ):
        assert not is_out_of_date(bpy.context, scene, ROUTE)
        edit()
        assert is_out_of_date(bpy.context, scene, ROUTE)
        visits()


def test_a_mixed_route_keys_its_crouch_and_as_the_player_stirs_nobody(scene):
    corridor(), slab("Parapet", (-6, 1, 0), (0, 1.1, 1.35))
    guard((-2.5, 3, 0), -math.pi / 2, angle=0.8, notice_time=1)
    guard((3, 1.5, 0), math.pi / 2, hearing_radius=2.9)
    scene.encounter.route_stance = "MIXED"
    ops.find_route(start="Start", goal="Goal")
    walker = scene.encounter.route
    assert walker["frames_seen"] == 0 and len(bpy.data.objects["Route Path"].data.splines) == 3
    crouches = [(scene.frame_set(frame), walker["crouch"])[1] for frame in range(1, 200)]
    assert (crouches[0], max(crouches)) == (0, 1)
    assert np.abs(np.diff(crouches)).max() == pytest.approx(1 / 24 / 0.15, abs=1e-3)

    scene.encounter.player = walker
    ops.simulate()

    assert [one.kind for one in scene.encounter.events if one.bake == "SIMULATION"] == ["won"]


@pytest.mark.parametrize(("scale", "cell_size"), [(1.0, 0.25), (0.01, 50)])
def test_the_map_shows_the_ways_through_of_the_latest_route(scene, scale, cell_size):
    scene.unit_settings.scale_length = scale
    watcher, stored = two_doors(), scene.encounter
    stored.cell_size, stored.route_count = cell_size, 2
    for obj in scene.objects:
        obj.location, obj.scale = obj.location / scale, obj.scale / scale
    stored.exposure_shown = "WAYS_THROUGH"
    ops.map_exposure(start="Start")
    centres = face_centres(stored.exposure_map) * scale

    def open_passages():
        bands = face_values(stored.exposure_map, "material_index")
        nearest = (np.linalg.norm(centres - (0, y, 0), axis=1).argmin() for y in (3, -3))
        return [bands[cell] == 0 for cell in nearest]

    assert open_passages() == [False, False]
    assert "needs a route" in next(note.text for one in drawings(bpy.context) for note in one.notes)
    before = data_counts()
    ops.find_route()
    assert open_passages() == [True, True] and not is_out_of_date(bpy.context, scene, EXPOSURE)
    watcher.location.y = 4.5 / scale
    ops.find_route()
    assert open_passages() == [False, True]
    ops.clear_bake(kind="ROUTE")
    assert open_passages() == [False, False] and data_counts() == before


def test_the_ways_through_are_saved_with_the_file(scene, tmp_path):
    two_doors()
    ops.map_exposure(start="Start"), ops.find_route()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    stored = bpy.context.scene.encounter
    stored.exposure_shown = "WAYS_THROUGH"
    along = face_values(stored.exposure_map, "material_index") == 0
    assert along.sum() / 16 == stored.route["area_ways_through"] > 0
    stored.route_stance = "CROUCHED"
    ops.find_route()
    assert stored.route["crouch"] == 1


@pytest.mark.parametrize("edit", ["stop_distance", "body", "hearing_radius"])
def test_what_widens_a_guards_reach_outdates_the_route_and_bends_it(scene, edit):
    slab("Floor", (-6, -6, -0.2), (6, 6, 0))
    body = cast_as(cube("Hound", (0, 0, 0.9), (0.6, 0.6, 1.8)), "chaser", detect_radius=0.1)
    stored = cast_as(body, "sector", radius=0.1).encounter
    ops.find_route(start=empty("Start", (-5, 0, 0)).name, goal=empty("Goal", (5, 0, 0)).name)
    before = scene.encounter.route["length"]

    stored.chaser.memory = stored.chaser.speed = 9
    assert not is_out_of_date(bpy.context, scene, ROUTE)
    if edit == "body":
        body.scale.xy *= 6
    else:
        setattr(stored.chaser if edit == "stop_distance" else stored.sector, edit, 2)

    assert is_out_of_date(bpy.context, scene, ROUTE)
    ops.find_route(start="Start", goal="Goal")
    assert before < 10.2 and scene.encounter.route["length"] > 10.75  # 10.81 round a circle of 2 m
