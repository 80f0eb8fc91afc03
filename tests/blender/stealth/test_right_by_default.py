"""Maps and routes with no setting touched. Areas are those of the floors, as they were built."""

import math

import bpy
import numpy as np
import pytest
from support.levels_scenes import corridor, face_centres, face_values, guard, slab, two_doors
from support.scenes import cube, empty, poly_curve
from support.simulation_scenes import cast_as

from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.live import scheduler
from encounter_kit.blender_addon.stealth.bakes import EXPOSURE, ROUTE
from encounter_kit.blender_addon.stealth.live import live_answers
from encounter_kit.blender_addon.viewport.clipping import under_cut
from encounter_kit.blender_addon.viewport.overlays import drawings

ops = bpy.ops.encounter


def roofed_room(side=10, x=0):
    """The player's centre has a square of `side` - 0.5 to itself."""
    half = side / 2
    for z in (-0.2, 3):
        slab("Slab", (x - half - 0.2, -half - 0.2, z), (x + half + 0.2, half + 0.2, z + 0.2))
    for at in (-half - 0.2, half):
        slab("Wall", (x + at, -half, 0), (x + at + 0.2, half, 3))
        slab("Wall", (x - half, at, 0), (x + half, at + 0.2, 3))


def mapped(scene):
    ops.map_exposure()
    return scene.encounter.exposure_map["area"]


def live_drawings():
    while live_answers(bpy.context) and scheduler.is_busy():
        scheduler.run_slice()
    return drawings(bpy.context)


def test_the_map_is_from_the_player_else_the_start_else_the_guards_and_has_no_roof(scene, capfd):
    stored = scene.encounter
    for side, x in ((4, 0), (6, 10), (8, 20)):
        roofed_room(side, x)
    guard((0, 0, 0))
    guard((1, 1, 2.95), eye_height=0)  # a camera under the ceiling
    assert mapped(scene) == 3.5**2
    stored.route_start = empty("Start", (10, 0, 1))
    assert is_out_of_date(bpy.context, scene, EXPOSURE) and mapped(scene) == 5.5**2
    player = stored.player = cube("Player", (20, 0, 0), (0.5, 0.5, 1.8))  # half in the floor
    assert is_out_of_date(bpy.context, scene, EXPOSURE) and mapped(scene) == 7.5**2

    player.location.y = 30
    assert is_out_of_date(bpy.context, scene, EXPOSURE) and mapped(scene) == 5.5**2
    said = "'Player' is not over walkable floor, so the map is of what 'Start' can reach"
    assert said in capfd.readouterr().out
    stored.route_start.location.y, stored.use_live = 30, True
    live_drawings()
    assert live_answers(bpy.context).exposure.result.area == mapped(scene) == 3.5**2


def test_a_lone_guard_on_a_pillar_does_not_shrink_the_map_to_its_top(scene):
    slab("Floor", (-8, -8, -0.2), (8, 8, 0)), slab("Pillar", (-1, -1, 0), (1, 1, 2.4))
    guard((0, 0, 2.4))
    assert mapped(scene) == pytest.approx(16**2 - 2.5**2, abs=0.3)


def test_a_duct_is_crouched_through_and_mapped_as_a_crouched_player_is_seen(scene):
    scene.encounter.player, _ = corridor()
    slab("Duct", (-1, -1, 1.2), (1, 1, 3))
    ops.find_route(start="Start", goal="Goal")
    route = scene.encounter.route
    for frame in range(1, route["arrival_frame"]):
        scene.frame_set(frame)
        assert route["crouch"] == 1 or abs(route.location.x) > 1
    # 10 m at 3 m/s, of which 2.6 at half that, and 0.15 s each to crouch and to stand up.
    assert route["arrival_frame"] / 24 == pytest.approx(12.6 / 3 + 0.3, abs=0.15)

    guard((-5, 0, 0), eye_height=0.5, radius=20)
    assert mapped(scene) == 24
    x = face_centres(scene.encounter.exposure_map)[:, 0]
    assert face_values(scene.encounter.exposure_map, "exposure")[abs(x) < 1].min() == 1
    assert face_values(scene.encounter.exposure_map, "guards")[abs(x) < 1].min() == 1


@pytest.mark.parametrize("backdrop", ["sky sphere", "bare ground"])
def test_a_room_is_mapped_whatever_lies_far_round_it(scene, backdrop, tmp_path):
    roofed_room(20)
    if backdrop == "sky sphere":
        bpy.ops.mesh.primitive_uv_sphere_add(radius=200)
    else:
        bpy.ops.mesh.primitive_plane_add(size=2000, location=(0, 0, -0.2))
    scene.encounter.player = empty("Player", (-8, 0, 0))
    guard((8, 8, 0))

    assert mapped(scene) == 19.5**2
    ops.find_route(goal=empty("Goal", (-8, -6, 0)).name)
    assert scene.encounter.route["length"] == pytest.approx(6, abs=0.01)


def test_the_route_can_be_the_player_while_the_old_one_stands_on_the_start(scene):
    corridor()
    old = scene.encounter.player = cube("Hero", (-5, 0, 0.9), (0.5, 0.5, 1.8))
    ops.find_route(start="Start", goal="Goal")

    scene.encounter.player = scene.encounter.route
    assert not is_out_of_date(bpy.context, scene, ROUTE)
    ops.find_route(start="Start", goal="Goal")
    assert scene.encounter.route["length"] == pytest.approx(10) and mapped(scene) == 24

    scene.encounter.player, old.location.x = empty("Other", (-5, 0, 0)), 0
    assert mapped(scene) == 24 - 1  # it is an obstacle again


def test_the_map_and_simulate_have_a_patrol_go_round_a_wall_that_its_curve_crosses(scene):
    slab("Floor", (-6, -2, -0.2), (6, 6, 0)), slab("Wall", (-0.1, -2, 0), (0.1, 3, 3))
    walker = guard((-3, 0, 0), radius=1, angle=math.tau, eye_height=1.5)
    cast_as(walker, "patrol", path=poly_curve("Path", [(-3, 0, 0), (3, 0, 0)]))

    ops.map_exposure(), ops.simulate()

    seen = face_values(scene.encounter.exposure_map, "exposure") > 0
    assert face_centres(scene.encounter.exposure_map)[seen, 1].max() == pytest.approx(4.3, abs=0.2)
    places = np.array([(scene.frame_set(n), walker.location[:])[1] for n in range(1, 201)])
    assert places[abs(places[:, 0]) < 0.2, 1].min() > 3.2 and places[:, 0].max() > 2.9


@pytest.mark.parametrize("is_live", [False, True])
@pytest.mark.parametrize("how", ["eye", "screen", "exclude"])
def test_hiding_the_route_or_the_map_hides_its_overlay(scene, how, is_live):
    two_doors().hide_set(True)
    ops.map_exposure(), ops.find_route()
    scene.encounter.route_goal.hide_set(True)  # it has a sign of its own
    scene.encounter.use_live = is_live
    assert any(one.labels for one in live_drawings())

    layer = bpy.context.view_layer.layer_collection.children["Route"]
    switch = "exclude" if how == "exclude" else "hide_viewport"
    setattr(layer.collection if how == "screen" else layer, switch, True)
    assert not any(one.labels or one.lines for one in live_drawings())
    assert any(one.notes for one in live_drawings())
    scene.encounter.exposure_map.hide_set(True)
    assert not any(one.fills or one.notes for one in live_drawings())


def test_a_cutaway_shows_nothing_from_upstairs(scene):
    slab("Floor", (-5, -5, -0.2), (5, 5, 0)), slab("Roof", (-5, -5, 3), (5, 5, 3.2))
    stored = scene.encounter
    ops.add_link(start=empty("Foot", (4, 4, 0)).name, end=empty("Top", (3, 4, 3.2)).name)
    stored.route_start, stored.route_goal = empty("Start", (-4, 4, 0)), empty("Goal", (-4, -4, 3.2))
    stored.route_stops = bpy.data.collections.new("Stops")
    for name, z in (("Down", 0), ("Up", 3.2)):
        stored.route_stops.objects.link(empty(name, (0, 4, z)))
    guard((0, -4, 0), angle=math.tau, radius=2)
    stored.use_live = True

    def top(shown):
        slanting = [s for one in shown for lines in one.lines for s in lines.segments]
        shapes = [s for s in slanting if (s[0, :2] != s[1, :2]).any()]
        shapes += [fill.triangles for one in shown for fill in one.fills]
        return max(shape[..., 2].max() for shape in shapes)

    def labels(shown):
        return {label.text for one in shown for label in one.labels}

    whole = live_drawings()
    cut = under_cut(whole, 1.5)
    assert top(whole) > 3.2 and top(cut) <= 1.5 + 1e-9
    assert "Stop 2: Up" in labels(whole) - labels(cut) and "Stop 1: Down" in labels(cut)
