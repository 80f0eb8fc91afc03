"""Find Route and Check Level on levels with doors, keys, switches and lifts."""

import math

import bpy
import pytest
from support.heist import build_heist, lock_heist
from support.scenes import animate, cube, empty, fcurves, poly_curve, select
from support.simulation_scenes import cast_as

from encounter_kit.blender_addon.baking.bakes import registered_kinds
from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.checks.checking import bake_check
from encounter_kit.core.work import finish

pytestmark = pytest.mark.once

ops = bpy.ops.encounter


def is_stale(kind):
    return is_out_of_date(bpy.context, bpy.context.scene, registered_kinds[kind])


def findings():
    ops.check_level()
    return [
        (one.kind, one.object and one.object.name) for one in bpy.context.scene.encounter.findings
    ]


def ends(start=(-4, 0, 0), goal=(4, 0, 0)):
    stored = bpy.context.scene.encounter
    stored.route_start, stored.route_goal = empty("Start", start), empty("Goal", goal)
    select()
    return stored


def corridor():
    """With a slab across it."""
    cube("Floor", (0, 0, -0.1), (16, 1, 0.2))
    return cube("Gate", (0, 0, 1), (0.1, 2, 2))


def locked_corridor():
    select(gate := corridor())
    ops.add_door()
    select(card := empty("Card", (-7, 0, 1)))
    ops.add_key()
    gate.encounter.door.needs = card
    return ends()


def test_the_route_fetches_the_key():
    stored = locked_corridor()
    ops.find_route()
    assert [leg.words for leg in stored.route_legs] == ["Take Card", "Reach Goal, by Gate"]
    assert (stored.route["verdict"], stored.route["peak_suspicion"]) == ("UNSEEN", 0)
    assert stored.route["length"] == pytest.approx(8 + 2 * (3 - 0.7), abs=0.3) and not findings()


def test_a_door_that_is_the_goal_is_reached_but_not_gone_through():
    stored = locked_corridor()
    stored.route_goal = bpy.data.objects["Gate"]
    ops.find_route()
    assert [leg.words for leg in stored.route_legs] == ["Take Card", "Reach Gate"]


def test_the_route_and_the_check_go_out_of_date_with_the_mission():
    stored = locked_corridor()
    for edit in (
        lambda: setattr(bpy.data.objects["Card"].location, "x", -6),
        lambda: setattr(stored, "route_order", "ANY"),
        lambda: setattr(bpy.data.objects["Gate"].encounter.door, "needs", None),
    ):
        ops.find_route(), ops.check_level()
        assert not is_stale("ROUTE") and not is_stale("CHECK")
        edit()
        assert is_stale("ROUTE") and is_stale("CHECK")


def test_a_deleted_key_and_a_switch_that_opens_nothing_are_findings():
    locked_corridor()
    select(empty("Lever", (-5, 0, 1)))
    ops.add_switch()
    bpy.data.objects.remove(bpy.data.objects["Card"])
    assert findings() == [("UNREACHABLE", "Gate"), ("UNUSED", "Lever")]
    with pytest.raises(RuntimeError, match="the door 'Gate' needs 'Card', which is gone"):
        ops.find_route()
    ops.clear_bake(kind="CHECK")
    assert not bpy.context.scene.encounter.findings


@pytest.mark.parametrize("is_keyed", [False, True])
def test_a_shut_door_that_is_the_only_way_is_named(is_keyed):
    gate = corridor()
    if is_keyed:
        animate(gate, "location", {1: (0, 0, 1), 20: (0, 0, 1.1)})
    ends()
    with pytest.raises(RuntimeError, match="'Gate'"):
        ops.find_route()
    assert findings()[0] == ("UNREACHABLE", "Gate")


def test_a_keyed_lift_that_is_the_only_way_up_is_ridden():
    cube("Floor", (-4, 0, -0.1), (6, 4, 0.2)), cube("Upstairs", (4, 0, 3.9), (6, 4, 0.2))
    lift = cube("Lift", (0, 0, -0.1), (2, 2, 0.2))
    animate(lift, "location", {49: (0, 0, -0.1), 121: (0, 0, 3.9)})
    stored = ends(goal=(4, 0, 4))
    ops.find_route()
    assert stored.route_legs[0].words == "Reach Goal, by Lift"
    assert 5 < stored.route["arrival_frame"] / 24 < 6.3
    for frame in (60, 85, 100):
        bpy.context.scene.frame_set(frame)
        assert stored.route.location.z == pytest.approx(lift.location.z + 0.1, abs=0.01)
    ops.map_reach()
    assert stored.reach_map["area_unreachable"] == 0 < stored.reach_map["area_one_way"]
    assert stored.reach_map["falls"] == 0  # beside the shaft, at the top as at the bottom


def ways_to_get_stuck():
    ops.check_level()
    found = bpy.context.scene.encounter.findings
    return [(one.kind, one.object.name) for one in found if one.kind != "FALL"]


def test_a_lift_that_leaves_for_good_is_a_soft_lock_until_it_repeats():
    cube("Floor", (-4, 0, -0.1), (6, 4, 0.2)), cube("Upstairs", (4, 0, 3.9), (6, 4, 0.2))
    lift, down, up = cube("Lift", (0, 0, -0.1), (2, 2, 0.2)), (0, 0, -0.1), (0, 0, 3.9)
    animate(lift, "location", {1: down, 73: down, 121: up})
    stored = ends(goal=(4, 0, 4))
    assert ways_to_get_stuck() == [("SOFT_LOCK", "Lift")]
    assert any("Wait until 'Lift' has stopped for good" in one.message for one in stored.findings)

    animate(lift, "location", {169: up, 217: down})
    assert ways_to_get_stuck() == [("SOFT_LOCK", "Lift")]
    for curve in fcurves(lift):
        curve.modifiers.new("CYCLES")
    assert ways_to_get_stuck() == []


@pytest.mark.parametrize(
    ("heights", "goal", "expected"),
    [
        ((4, 1.5), 4, [("SOFT_LOCK", "Gate")]),
        ((4, 1.5), -2, [("TRAP", "Gate")]),
        ((1.5, 4), 4, []),
    ],
    ids=["shuts before the goal", "shuts a side room", "opens"],
)
def test_a_gate_that_shuts_for_good_can_leave_the_player_stuck(heights, goal, expected):
    cube("Floor", (0, 0, -0.1), (12, 4, 0.2))
    before, after = ((0, 0, height) for height in heights)
    animate(cube("Gate", size=(0.2, 4, 3)), "location", {200: before, 224: after})
    ends(goal=(goal, 0, 0))
    assert ways_to_get_stuck() == expected


def test_a_patrol_on_a_deck_rises_with_it():
    deck = cube("Deck", (0, 0, -0.1), (8, 8, 0.2))
    animate(deck, "location", {1: (0, 0, -0.1), 49: (0, 0, 3.9)})
    guard = cast_as(empty("Guard"), "patrol", path=poly_curve("Path", [(-3, 0, 0), (3, 0, 0)]))
    bpy.context.scene.frame_end = 60
    ops.simulate()
    for frame in (25, 60):
        bpy.context.scene.frame_set(frame)
        assert guard.matrix_world.translation.z == pytest.approx(deck.location.z + 0.1, abs=0.02)


def test_a_glimpse_through_a_window_is_not_a_failure():
    cube("Floor", (0, 0, -0.1), (12, 1, 0.2))
    for x in (-3.15, 3.15):
        cube("Wall", (x, 0.65, 1.5), (5.7, 0.1, 3))
    guard = cast_as(empty("Guard", (0, 9, 0)), "sector", radius=12, notice_time=2)
    stored = ends()
    ops.find_route()
    assert stored.route["verdict"] == "GLIMPSED" and 0 < stored.route["peak_suspicion"] < 0.5
    assert stored.route_legs[0].cause == "Guard" and not findings()

    guard.encounter.sector.notice_time = 0
    assert is_stale("ROUTE") and findings() == [("MARGIN", "Guard")]
    ops.find_route()
    assert (stored.route["verdict"], stored.route["peak_suspicion"]) == ("SPOTTED", 1)


def test_a_pit_past_max_drop_is_reported_as_a_fall():
    for x, y, size in ((0, -1.5, (12, 5)), (0, 3.5, (12, 1)), (-3.5, 2, (5, 2)), (3.5, 2, (5, 2))):
        cube("Floor", (x, y, -2), (*size, 4))
    cube("Pit", (0, 2, -4.1), (2, 2, 0.2))
    stored = ends()
    stored.max_drop = 2
    ops.map_reach()
    assert stored.reach_map["falls"] == 1 and findings() == [("FALL", None)]
    assert "fall 4.0 m" in stored.findings[0].message


def test_a_check_needs_somewhere_to_start():
    corridor()
    with pytest.raises(RuntimeError, match="nowhere to start"):
        ops.check_level()


def test_the_heist_has_a_few_distinct_ways_through(levels):
    build_heist(), select()
    stored, objects = bpy.context.scene.encounter, bpy.data.objects
    stored.route_count, stored.route_stance, stored.time_limit = 3, "STANDING", 100
    ops.find_route()
    assert stored.route["arrival"] <= objects["Route 2"]["arrival"] <= objects["Route 3"]["arrival"]
    assert 100 < stored.route["area_ways_through"] < 1087 / 2
    needed = [obj.location for obj in objects if obj.name.startswith("Route Needed")]
    for doorway in ((10, 9, 0.2), (20, 7, 3.4)):  # the only ones of Security and the Vault
        assert any(math.dist(place, doorway) < 0.5 for place in needed)


def test_the_heist_with_its_key_card_can_be_won(levels):
    build_heist(), lock_heist()
    stored = bpy.context.scene.encounter
    select()
    ops.find_route()
    assert stored.route["verdict"] == "UNSEEN" and stored.route_legs[0].words == "Take Key Card"
    assert any("by Vault Door" in leg.words for leg in stored.route_legs)


@pytest.mark.parametrize(("lose_on", "words"), [("CAUGHT", "can be"), ("SPOTTED", "cannot be")])
def test_a_mission_whose_every_route_is_spotted_cannot_be_won_if_that_loses_it(lose_on, words):
    cube("Floor", (0, 0, -0.1), (12, 2, 0.2))
    cast_as(empty("Guard", (0, 3, 0)), "sector")
    ends().lose_on = lose_on
    assert f"The mission {words} won" in finish(bake_check(bpy.context, bpy.context.scene))
