"""A bake keys an object, and clearing it gives the object back as it was."""

import bpy
import numpy as np
import pytest
from support.bakes import FRAMES, MEASURE, MOVE, bake_measure, bake_move, clear, walker
from support.scenes import (
    animate,
    cube,
    data_counts,
    duplicate,
    empty,
    evaluated_at,
    key_dump,
    link,
    matrix_at,
    position_at,
    select,
)

from encounter_kit.blender_addon.animation.channels import original_motion
from encounter_kit.blender_addon.animation.keys import property_keys
from encounter_kit.blender_addon.baking.bakes import Bake
from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.core import EncounterError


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
