"""Doors, keys and switches, from the Add buttons to the scenario."""

import bpy
import numpy as np
import pytest
from support.blockouts import opening, room
from support.heist import build_heist, lock_heist
from support.scenes import animate, cube, delete, empty, reopen, select

from encounter_kit.blender_addon.baking.fingerprints import AnyOrder, fingerprint
from encounter_kit.blender_addon.reading.level import read_level
from encounter_kit.blender_addon.reading.missions import mission_inputs
from encounter_kit.blender_addon.reading.scenario import read_scenario
from encounter_kit.core.numerics.equality import same
from encounter_kit.core.work import finish

ops = bpy.ops.encounter


def scenario(until=2.0, **markers):
    return finish(read_scenario(bpy.context, markers, until))


def given(role, *objects):
    select(*objects)
    getattr(ops, f"add_{role}")()
    return bpy.context.object


def owners(geometry):
    return {geometry.owner_names[owner] for owner in geometry.owners}


def locked_door():
    cube("Floor", (0, 0, -0.5), (20, 20, 1))
    door = given("door", cube("Door", (0, 0, 1), (1, 0.1, 2)))
    key = cube("Card", (3, 0, 1), (0.2, 0.2, 0.2))
    given("key", key, door)
    return door, key


def test_a_door_and_its_children_are_apart_from_the_level_and_a_key_blocks_nothing():
    door, _ = locked_door()
    knob = cube("Knob", (0, 2, 0), (0.1, 1, 0.1))
    knob.parent = door
    given("switch", cube("Lever", (5, 0, 1))).encounter.switch.duration = 4.1
    bpy.context.scene.encounter.player_radius = 0.25
    read = scenario()

    (found,) = read.level.doors
    assert (found.name, found.needs, found.body_radius) == ("Door", "Card", 0.25)
    np.testing.assert_allclose(found.geometry.extent, [(-0.5, -0.05, 0), (0.5, 0.25, 2)], atol=1e-6)
    assert owners(read.level.whole()) == {"Floor", "Lever"}
    assert owners(read_level(bpy.context).whole()) == {"Floor", "Lever", "Door", "Knob"}
    items = [(item.name, item.is_switch, item.duration) for item in read.items]
    assert items == [("Card", False, 0), ("Lever", True, 4.1)]
    np.testing.assert_allclose(read.items[0].low, (2.9, -0.1, 0.9), atol=1e-6)
    assert same(read.level.contents, scenario().level.contents)


def test_a_keyed_door_is_read_as_on_the_first_frame_whatever_the_current_one():
    door, _ = locked_door()
    animate(door, "location", {1: (0, 0, 1), 20: (0, 0, 5)})
    bpy.context.scene.frame_set(15)
    level = scenario().level

    assert not level.has_movers and level.cycle.lead == 0
    np.testing.assert_allclose(level.doors.each[0].foot, (0, 0, 0), atol=1e-6)
    bpy.context.scene.frame_set(3)
    read_level(bpy.context)
    assert same(level.contents, scenario().level.contents)


@pytest.mark.parametrize("remove", [delete, lambda key: bpy.data.objects.remove(key)])
def test_a_door_whose_key_was_deleted_stays_locked_until_it_is_freed(remove, tmp_path):
    door, key = locked_door()
    before = fingerprint(bpy.context, [AnyOrder(mission_inputs(bpy.context.scene))])
    key.name = "Pass"
    bpy.context.view_layer.update()
    remove(key)
    door = reopen(tmp_path)["Door"]
    assert scenario().level.doors.each[0].needs == "Pass"
    assert fingerprint(bpy.context, [AnyOrder(mission_inputs(bpy.context.scene))]) != before

    given("key", empty()).name = "Pass"
    read = scenario()
    assert read.level.doors.each[0].needs not in ("", *(item.name for item in read.items))

    select(door)
    ops.unlock_door()
    assert scenario().level.doors.each[0].needs == ""


def test_what_a_door_needs_is_a_key_and_what_turns_a_guard_off_a_switch():
    door, _ = locked_door()
    door.encounter.door.needs = cube("Crowbar", (4, 4, 1))
    given("sector", empty("Camera")).encounter.sector.off_switch = cube("Fuse Box", (6, 6, 1))
    read = scenario()

    kinds = {item.name: item.is_switch for item in read.items}
    assert kinds == {"Card": False, "Crowbar": False, "Fuse Box": True}
    assert owners(read.level.fixed) == {"Floor", "Fuse Box"}
    assert read.actors[0].off_switch == "Fuse Box"


@pytest.mark.parametrize("scale", [1, 0.01])
def test_a_door_fits_its_doorway_and_follows_it(scale):
    bpy.context.scene.unit_settings.scale_length = scale
    hall = room("Hall", 0, 0, 6, 4)
    doorway = opening(6, 2)
    given("key", doorway)
    np.testing.assert_allclose(
        scenario().level.doors.each[0].geometry.extent[:, 1:], [(1.5, 0), (2.5, 2.1)], atol=1e-5
    )

    hall.location.x += 2 / scale
    doorway.encounter.opening.width = 2 / scale
    bpy.context.view_layer.update()
    (door,) = scenario().level.doors
    assert door.needs == "Key"
    np.testing.assert_allclose(door.foot, (8, 2, 0), atol=1e-5)
    np.testing.assert_allclose(door.geometry.extent[:, 1], (1, 3), atol=1e-5)

    hall.scale = (1, 2, 1.5)
    bpy.context.view_layer.update()
    extent = scenario().level.doors.each[0].geometry.extent
    np.testing.assert_allclose(extent[:, 1:], [(3, 0), (5, 2.1)], atol=1e-4)


def test_an_empty_is_no_door():
    with pytest.raises(RuntimeError, match="'Hinge' has no shape"):
        given("door", empty("Hinge"))


@pytest.mark.once
def test_the_heist_with_its_key_card(levels):
    build_heist()
    lock_heist()
    stored = bpy.context.scene.encounter
    stored.route_order = "ANY"
    read = scenario(goal=stored.route_goal)

    assert [(door.name, door.needs) for door in read.level.doors] == [("Vault Door", "Key Card")]
    assert [actor.name for actor in read.actors if actor.off_switch] == ["Vault Camera"]
    mission = read.mission
    assert ([stop.name for stop in mission.stops], mission.goal.name) == (["2 Loot"], "Goal")
    assert (mission.any_order, mission.lose_on) == (True, "CAUGHT")
