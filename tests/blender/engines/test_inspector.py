import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.engines import unreal_axes
from support.scenes import empty, link, select

from encounter_kit.blender_addon.engines.overlay import tripod_drawing
from encounter_kit.blender_addon.engines.poses import live_values
from encounter_kit.blender_addon.scene.roles import give_role


def literals(obj):
    return {name: value.literal for name, value in live_values(bpy.context, obj).items()}


def world(obj):
    bpy.context.view_layer.update()
    return np.array(obj.matrix_world)


@pytest.mark.parametrize("unit_scale", [1, 0.01])
def test_the_panel_shows_what_each_inspector_would(scene, unit_scale):
    scene.unit_settings.scale_length = unit_scale
    obj = empty("Mech", np.array([1, 2, 3]) / unit_scale)
    obj.rotation_euler, obj.scale = np.radians([24.9, 0, 90]), (1, 2, 4)
    scene.encounter.engine = "UNREAL"
    assert literals(obj)["POSITION"] == "(X=100,Y=-200,Z=300)"
    assert literals(obj)["ROTATION"] == "(Pitch=0,Yaw=-90,Roll=24.9)"
    scene.encounter.engine, scene.encounter.unreal3_unit_cm = "UNREAL3", 2
    assert literals(obj)["POSITION"] == "vect(50,-100,150)"
    assert literals(obj)["ROTATION"] == "rot(0,-16384,4533)"
    scene.encounter.engine = "GODOT"
    assert literals(obj)["ROTATION"] == "Vector3(24.9, 90, 0)"
    assert literals(obj)["SCALE"] == "Vector3(1, 4, 2)"


def test_facing_is_a_models_front_a_cameras_view_or_a_guards_gaze(scene):
    guard = empty("Guard")
    assert literals(guard)["FACING"] == "Vector3(0, 0, 1)"
    assert literals(link("Eye", bpy.data.cameras.new("Eye")))["FACING"] == "Vector3(0, -1, 0)"
    give_role(scene, [guard], "sector")
    guard.encounter.sector.forward_axis = "TRACK_X"
    assert literals(guard)["FACING"] == "Vector3(1, 0, 0)"


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "QUATERNION", "AXIS_ANGLE"])
def test_paste_places_a_parented_object_in_the_world_in_its_own_mode(scene, mode):
    scene.unit_settings.scale_length, scene.encounter.engine = 0.01, "UNREAL"
    rig, obj = empty("Rig", (5, 6, 7)), empty("Gun")
    rig.rotation_euler, rig.scale = (0.4, 0.5, 0.6), (2, 2, 2)
    obj.parent, obj.rotation_mode, obj.scale = rig, mode, (1, 2, 3)
    obj.delta_location, obj.delta_rotation_euler = (1, 0, 0), (0.1, 0.2, 0.3)
    obj.delta_rotation_quaternion = (0.8, 0, 0.6, 0)
    select(obj)
    bpy.ops.encounter.paste_engine_value(value="POSITION", text="(X=100,Y=200,Z=300)")
    bpy.ops.encounter.paste_engine_value(value="ROTATION", text="(Pitch=10,Yaw=20,Roll=30)")
    flip = np.diag([1, -1, 1])
    assert_allclose(world(obj)[:3, 3], (100, -200, 300), atol=1e-3)
    expected = flip @ unreal_axes(10, 20, 30).T @ flip * (2, 4, 6)
    assert_allclose(world(obj)[:3, :3], expected, atol=1e-5)
    assert (obj.rotation_mode, tuple(obj.scale)) == (mode, (1, 2, 3))


@pytest.mark.parametrize("engine", ["UNITY", "GODOT", "UNREAL", "UNREAL3"])
def test_a_mirrored_object_gets_its_copied_rotation_back_and_keeps_its_scale(scene, engine):
    scene.encounter.engine = engine
    obj = empty("Mirrored")
    obj.rotation_euler, obj.scale = (0.3, 0.7, -2), (-1, 2, 1)
    select(obj)
    original, copied = world(obj), literals(obj)["ROTATION"]
    obj.rotation_euler = (1, 1, 1)
    bpy.ops.encounter.paste_engine_value(value="ROTATION", text=copied)
    assert_allclose(world(obj), original, atol=3e-4)
    assert tuple(obj.scale) == (-1, 2, 1)


def test_unreadable_text_changes_nothing():
    select(obj := empty("Crate", (1, 2, 3)))
    with pytest.raises(RuntimeError, match="5 numbers"):
        bpy.ops.encounter.paste_engine_value(text="Vector3(1,5, 2,5, 3)")
    assert tuple(obj.location) == (1, 2, 3)


def test_paste_warns_where_a_constraint_wins(capfd):
    select(obj := empty("Crate"))
    obj.constraints.new("COPY_LOCATION").target = empty("Anchor")
    bpy.ops.encounter.paste_engine_value(text="Vector3(1, 2, 3)")
    assert "holds 'Crate' elsewhere" in capfd.readouterr().out


def test_choosing_an_engine_brings_up_its_tripod(scene):
    select(obj := empty("Crate", (5, 0, 0)))
    obj.rotation_euler.z = np.pi / 2
    assert tripod_drawing(bpy.context, scene) is None
    scene.encounter.engine = "UNITY"
    tips = [label.position for label in tripod_drawing(bpy.context, scene).labels]
    assert_allclose(tips, [(4, 0, 0), (5, 0, 1), (5, -1, 0)], atol=1e-6)
    scene.encounter.engine_tripod = "LOCAL"
    tips = [label.position for label in tripod_drawing(bpy.context, scene).labels]
    assert_allclose(tips, [(5, -1, 0), (5, 0, 1), (6, 0, 0)], atol=1e-6)


def test_paste_places_an_object_that_is_disabled_in_viewports():
    rig, obj = empty("Rig"), empty("Gun")
    obj.parent = rig
    select(obj)
    rig.hide_viewport = obj.hide_viewport = True
    bpy.context.view_layer.update()
    rig.location.x = 5
    bpy.ops.encounter.paste_engine_value(text="Vector3(1, 0, 0)")
    assert tuple(obj.location) == (-4, 0, 0)


def test_copy_writes_what_unitys_inspector_pastes_and_paste_reads_it(scene, capfd):
    select(crate := empty("Crate", (1, 2, 3.5)))
    crate.rotation_euler.z = np.radians(90)
    scene.encounter.engine, scene.encounter.unity_notation = "UNITY", "INSPECTOR"
    for value in ("POSITION", "ROTATION"):
        bpy.ops.encounter.copy_engine_value(value=value)
    said = capfd.readouterr().out
    assert "Copied Vector3(-1,3.5,-2)" in said and "Copied Vector3(0,-90,0)" in said
    bpy.ops.encounter.paste_engine_value(value="ROTATION", text="Vector3(0,-30,0)")
    assert np.degrees(crate.rotation_euler.z) == pytest.approx(30)


def test_a_small_rotation_for_godot_is_in_doubt_unless_it_was_just_copied_here():
    select(crate := empty("Crate"))
    paste = {"value": "ROTATION", "text": "Vector3(0, 2.5, 0)"}
    with pytest.raises(RuntimeError, match="radians or degrees"):
        bpy.ops.encounter.paste_engine_value(**paste)
    crate.rotation_euler.z = np.radians(2.5)
    bpy.ops.encounter.copy_engine_value(value="ROTATION")
    select(other := empty("Other"))
    bpy.ops.encounter.paste_engine_value(**paste)
    assert np.degrees(other.rotation_euler.z) == pytest.approx(2.5)
