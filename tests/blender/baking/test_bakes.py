from dataclasses import replace

import bpy
import numpy as np
import pytest
from support.scenes import (
    animate,
    cube,
    data_counts,
    delete,
    duplicate,
    empty,
    evaluated_at,
    fcurves,
    key_dump,
    link,
    matrix_at,
    position_at,
    select,
)

from encounter_kit.blender_addon.animation.channels import original_motion
from encounter_kit.blender_addon.animation.keys import Keys, motion_keys, property_keys
from encounter_kit.blender_addon.baking.bakes import Bake, BakeKind, clear_bake
from encounter_kit.blender_addon.baking.events import Event
from encounter_kit.blender_addon.baking.fingerprints import LEVEL
from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.baking.outputs import outputs_of
from encounter_kit.blender_addon.reading.motion import parent_space
from encounter_kit.core import EncounterError

FRAMES = np.array([1.0, 11.0])
MOVE = BakeKind("MOVE", "Move", "", lambda context, owner: [owner])
MEASURE = BakeKind("MEASURE", "Measure", "", lambda context, owner: [owner, LEVEL])
WATCH = BakeKind("WATCH", "Watch", "", lambda context, owner: [], scene_wide=True)


def bake_move(obj, world=None):
    if world is None:
        world = np.stack([np.eye(4), np.eye(4)])
        world[:, :3, 3] = (5, 0, 0), (5, 10, 0)
    parents = parent_space(obj, bpy.context.evaluated_depsgraph_get())
    with Bake(bpy.context, MOVE, obj) as bake:
        bake.key(obj, motion_keys(obj, FRAMES, world, parents))


def bake_measure(obj, values=(0, 1), name="drag"):
    with Bake(bpy.context, MEASURE, obj) as bake:
        bake.key(obj, [property_keys(name, FRAMES, values)])


def bake_things(owner, count):
    with Bake(bpy.context, MOVE, owner) as bake:
        folder = bake.outputs.collection("folder", "Things")
        mesh = bake.outputs.data("mesh", lambda: bpy.data.meshes.new("Thing"))
        for index in range(count):
            thing = bake.outputs.object(f"thing {index}", "Thing", mesh, folder)
            bake.key(thing, [Keys("location", FRAMES, np.full((2, 3), float(index)))])
    return folder


def clear(obj, kind):
    clear_bake(bpy.context.scene, kind, obj)


def walker():
    obj = empty("Walker")
    obj.rotation_mode = "ZXY"
    animate(obj, "location", {1: (0, 0, 0), 6: (1, 3, 0), 20: (2, 0, 1)}, "BEZIER")
    animate(obj, "rotation_euler", {1: (0, 0, 0), 20: (0.2, 0, 7)}, "BOUNCE")
    animate(obj, "scale", {1: (1, 1, 1), 20: (2, 2, 2)})
    curve = fcurves(obj)[0]
    curve.extrapolation = "LINEAR"
    curve.modifiers.new("NOISE").strength = 0.3
    fcurves(obj)[1].modifiers.new("CYCLES")
    key = curve.keyframe_points[1]
    key.handle_left_type = key.handle_right_type = "FREE"
    key.handle_right = (9, 4)
    return obj


def test_clearing_gives_back_the_users_animation_key_for_key():
    obj = walker()
    keys, counts, pose = key_dump(obj), data_counts(), matrix_at(obj, 7.5)
    action = obj.animation_data.action

    bake_move(obj)
    bake_move(obj)
    np.testing.assert_allclose(position_at(obj, 6), (5, 5, 0))
    clear(obj, MOVE)

    assert (key_dump(obj), data_counts(), obj.rotation_mode) == (keys, counts, "ZXY")
    assert obj.animation_data.action == action
    np.testing.assert_array_equal(matrix_at(obj, 7.5), pose)


def test_an_unanimated_object_comes_back_unanimated_where_it_stood():
    obj = empty(location=(1, 2, 3))
    obj.rotation_euler = (0, 0, 9)
    bake_move(obj)
    bake_measure(obj)
    evaluated_at(obj, 8)

    clear(obj, MOVE)
    clear(obj, MEASURE)

    assert obj.animation_data is None and "drag" not in obj and not bpy.data.actions
    assert (*obj.location, *obj.rotation_euler) == (1, 2, 3, 0, 0, 9)


def test_the_original_motion_can_be_borrowed():
    obj = walker()
    pose = matrix_at(obj, 6)
    bake_move(obj)
    baked, counts = key_dump(obj), data_counts()

    with original_motion([obj]):
        np.testing.assert_array_equal(matrix_at(obj, 6), pose)

    np.testing.assert_allclose(position_at(obj, 6), (5, 5, 0))
    assert (key_dump(obj), data_counts()) == (baked, counts)
    assert not is_out_of_date(bpy.context, obj, MOVE)


def test_a_shared_action_is_left_alone_and_shared_again():
    obj = walker()
    twin = obj.copy()
    bpy.context.scene.collection.objects.link(twin)
    keys, counts = key_dump(twin), data_counts()

    bake_measure(obj)
    bake_move(obj)
    assert key_dump(twin) == keys
    clear(obj, MEASURE)
    clear(obj, MOVE)

    assert obj.animation_data.action == twin.animation_data.action
    assert (key_dump(obj), data_counts()) == (keys, counts)


def test_clearing_a_duplicate_leaves_its_original_baked():
    obj = walker()
    keys = key_dump(obj)
    bake_move(obj)
    copy = duplicate(obj)

    clear(copy, MOVE)
    np.testing.assert_allclose(position_at(obj, 6), (5, 5, 0))
    clear(obj, MOVE)

    assert key_dump(obj) == key_dump(copy) == keys


def test_constraints_and_drivers_are_paused_and_resumed():
    obj = empty()
    obj.constraints.new("COPY_LOCATION").target = empty(location=(0, 0, 7))
    obj.driver_add("location", 0).driver.expression = "3"
    bake_move(obj)
    np.testing.assert_allclose(position_at(obj, 6), (5, 5, 0))

    clear(obj, MOVE)

    np.testing.assert_allclose(position_at(obj, 6), (0, 0, 7))
    assert evaluated_at(obj, 2).location.x == 3


@pytest.mark.parametrize("name", ["drag", 'a "quoted" \\ 冰'])
def test_a_property_of_the_same_name_comes_back(name):
    obj = empty()
    obj[name] = 4
    obj.id_properties_ui(name).update(max=9, description="Mine")
    bake_measure(obj, (0, 100), name)
    assert evaluated_at(obj, 1.25)[name] == pytest.approx(2.5)

    clear(obj, MEASURE)

    assert obj[name] == 4 and isinstance(obj[name], int)
    assert obj.id_properties_ui(name).as_dict()["description"] == "Mine"


def test_keys_made_in_place_of_a_bake_survive_its_clearing():
    obj = walker()
    bake_move(obj)
    obj.animation_data.action = None
    animate(obj, "location", {1: (8, 8, 8)})

    clear(obj, MOVE)

    np.testing.assert_allclose(position_at(obj, 6), (8, 8, 8))
    assert bpy.data.actions["WalkerAction"].use_fake_user


def test_motion_is_keyed_in_the_world_whatever_the_parent_and_mirror():
    rig = link("Rig", bpy.data.armatures.new("Rig"), (1, 2, 3))
    select(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    bone = rig.data.edit_bones.new("Arm")
    bone.head, bone.tail = (0, 1, 0), (2, 1, 1)
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.rotation_euler, rig.scale = (0.3, 0.2, 1), (2, 2, 2)
    obj = cube(size=(-1, 2, 3))
    obj.parent, obj.parent_type, obj.parent_bone = rig, "BONE", "Arm"
    obj.delta_location = (0, 0, 1)
    turn = np.array([[0, -1, 0, 4], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    wanted = np.stack([matrix_at(obj, 1), turn @ matrix_at(obj, 1)])

    bake_move(obj, wanted)

    np.testing.assert_allclose([matrix_at(obj, 1), matrix_at(obj, 11)], wanted, atol=1e-5)


def test_a_failed_bake_changes_nothing():
    obj = walker()
    bake_measure(obj)
    keys, counts = key_dump(obj), data_counts()

    with pytest.raises(EncounterError, match="Walker"), Bake(bpy.context, MEASURE, obj) as bake:
        bake.outputs.collection("folder", "Things")
        bake.key(obj, [property_keys("drag", FRAMES, (0, np.nan))])

    assert (key_dump(obj), data_counts()) == (keys, counts)


def test_outputs_are_reused_and_what_the_user_put_there_survives(scene):
    owner = empty("Owner")
    counts = data_counts()
    folder = bake_things(owner, 3)
    first, second, third = (outputs_of(owner, "MOVE")[f"thing {index}"] for index in range(3))
    kept, rescued = empty("Kept"), link("Rescued", None, (1, 0, 0), folder)
    kept.parent, rescued.parent = first, third
    delete(second)

    assert bake_things(owner, 2) == folder
    assert kept.parent == first and len(folder.objects) == 3
    np.testing.assert_allclose(position_at(rescued, 1), (3, 2, 2))
    clear(owner, MOVE)

    assert set(scene.objects) == {owner, kept, rescued}
    assert data_counts() == {**counts, "objects": 3}


def test_a_duplicate_of_an_owner_or_an_output_is_left_alone(scene):
    owner = empty("Owner")
    thing = bake_things(owner, 1).objects[0]
    own_thing, copy = duplicate(thing), duplicate(owner)

    bake_things(copy, 2)
    clear(copy, MOVE)
    assert set(scene.objects) == {owner, copy, thing, own_thing}
    clear(owner, MOVE)
    assert set(scene.objects) == {owner, copy, own_thing}
    assert own_thing.data is not None and fcurves(own_thing)


def test_events_replace_their_own_markers_alone(scene):
    guard = empty("Guard")
    scene.timeline_markers.new("Mine", frame=4)
    for frame in (4, 9):
        with Bake(bpy.context, WATCH, scene) as bake:
            bake.events.append(Event("spotted", frame, guard))

    assert {(m.name, m.frame) for m in scene.timeline_markers} == {
        ("Mine", 4),
        ("Guard spotted", 9),
    }
    scene.encounter.event_index = 0
    assert scene.frame_current == 9
    clear(scene, WATCH)
    assert [marker.name for marker in scene.timeline_markers] == ["Mine"]


def test_clearing_a_bake_leaves_the_events_of_another(scene):
    guard, thief = empty("Guard"), empty("Thief")
    with Bake(bpy.context, replace(WATCH, name="OTHER"), scene) as bake:
        bake.events.append(Event("caught", 7.25, guard, 9, thief))
    with Bake(bpy.context, WATCH, scene) as bake:
        bake.events.append(Event("spotted", 4, guard))

    clear(scene, WATCH)

    left = [(e.kind, e.frame, e.actor, e.end_frame, e.other) for e in scene.encounter.events]
    assert left == [("caught", 7.25, guard, 9, thief)]
    assert scene.timeline_markers.keys() == ["Guard caught"]


def watched_room():
    guard = walker()
    guard.parent = empty("Platform")
    cube("Wall").modifiers.new("Array", "ARRAY")
    animate(cube("Door"), "location", {1: (0, 0, 0), 9: (0, 0, 3)})
    bake_measure(guard)
    return bpy.data.objects


def retime(obj):
    fcurves(obj)[2].keyframe_points[1].co.x += 3


CHANGES = {
    "a key is retimed": lambda objects: retime(objects["Walker"]),
    "the parent moves": lambda objects: setattr(objects["Platform"], "location", (0, 1, 0)),
    "a wall moves": lambda objects: setattr(objects["Wall"], "location", (0, 1, 0)),
    "a modifier changes": lambda objects: setattr(objects["Wall"].modifiers[0], "count", 5),
    "a wall is hidden": lambda objects: objects["Wall"].hide_set(True),
    "a wall is added": lambda objects: cube(),
    "a wall is keyed": lambda objects: animate(
        objects["Wall"], "scale", {1: (1,) * 3, 9: (2,) * 3}
    ),
    "the door is retimed": lambda objects: retime(objects["Door"]),
    "the door is deleted": lambda objects: delete(objects["Door"]),
    "it is baked to move": lambda objects: bake_move(objects["Walker"]),
    "the rate changes": lambda objects: setattr(bpy.context.scene.render, "fps", 30),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_bake_is_out_of_date_after(change):
    objects = watched_room()
    assert not is_out_of_date(bpy.context, objects["Walker"], MEASURE)

    CHANGES[change](objects)

    assert is_out_of_date(bpy.context, objects["Walker"], MEASURE)


def test_playing_renaming_selecting_and_reopening_outdate_nothing(tmp_path):
    objects = watched_room()
    bpy.context.scene.frame_set(5)
    objects["Wall"].name, objects["Door"].name = "A Wall", "Zed"
    select(objects["Zed"], empty())
    assert not is_out_of_date(bpy.context, objects["Walker"], MEASURE)

    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "room.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "room.blend"))

    assert not is_out_of_date(bpy.context, bpy.data.objects["Walker"], MEASURE)


@pytest.mark.parametrize("copy_kind", ["LINK_COPY", "FULL_COPY", "EMPTY"])
def test_a_copied_scene_bakes_and_clears_without_touching_the_originals_outputs(scene, copy_kind):
    def bake_marker(owner):
        with Bake(bpy.context, WATCH, owner) as bake:
            return bake.outputs.object("marker", "Marker", None, owner.collection)

    users = scene.users
    marker = bake_marker(scene)
    assert scene.users == users
    bpy.ops.scene.new(type=copy_kind)
    copy = bpy.context.scene

    assert [bake_marker(copy)] == list(copy.objects) != [marker]
    clear(copy, WATCH)

    assert (list(copy.objects), list(scene.objects)) == ([], [marker])


def test_outputs_duplicated_with_their_owner_move_into_the_copys_collection():
    owner = empty("Owner")
    folder = bake_things(owner, 2)
    originals = set(folder.objects)
    select(*originals, owner)
    bpy.ops.object.duplicate()

    other = bake_things(bpy.context.view_layer.objects.active, 2)

    assert set(folder.objects) == originals
    assert len(other.objects) == 2 and not originals & set(other.objects)
    assert len(bpy.data.objects) == 6
