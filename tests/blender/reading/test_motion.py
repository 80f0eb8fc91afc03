from contextlib import nullcontext

import bpy
import numpy as np
import pytest
from support.scenes import animate, another_add_on, data_counts, empty, link, position_at, select

from encounter_kit.blender_addon.reading.curves import read_polyline
from encounter_kit.blender_addon.reading.guards import read_gaze
from encounter_kit.blender_addon.reading.motion import Track, custom_value, record, world_position
from encounter_kit.blender_addon.scene.roles import give_role
from encounter_kit.core.work import finish


def exclude(obj):
    scene, collection = bpy.context.scene, bpy.data.collections.new("Away")
    scene.collection.children.link(collection)
    collection.objects.link(obj)
    scene.collection.objects.unlink(obj)
    bpy.context.view_layer.layer_collection.children["Away"].exclude = True


HIDINGS = {
    "shown": lambda obj: None,
    "hidden": lambda obj: obj.hide_set(True),
    "disabled": lambda obj: setattr(obj, "hide_viewport", True),
    "keyed off": lambda obj: animate(obj, "hide_viewport", {1: False, 2: True}, "CONSTANT"),
    "excluded": exclude,
}


@pytest.mark.parametrize("hiding", HIDINGS)
def test_an_object_is_sampled_however_it_is_hidden(scene, hiding):
    guard = empty()
    give_role(scene, [guard], "sector")
    animate(guard, "location", {1: (0, 0, 0), 11: (10, 0, 0)})
    animate(guard, '["crouch"]', {1: 0.0, 11: 1.0})
    animate(guard, "encounter.sector.radius", {1: 2.0, 11: 12.0})
    HIDINGS[hiding](guard)
    scene.frame_set(1)
    counts = data_counts()
    tracks = Track(world_position, guard), Track(custom_value, guard, "crouch")
    gazes = Track(read_gaze, guard)

    finish(record(bpy.context, np.array([1.0, 3.5, 11.0]), [*tracks, gazes]))

    np.testing.assert_allclose(tracks[0].array()[:, 0], [0, 2.5, 10])
    np.testing.assert_allclose(tracks[1].array(), [0, 0.25, 1])
    np.testing.assert_allclose([gaze.radius[0] for gaze in gazes.values], [2, 4.5, 12])
    assert (data_counts(), scene.frame_current) == (counts, 1)


@pytest.mark.parametrize(
    "kind", ["bezier_curve", "bezier_circle", "nurbs_curve", "nurbs_path", "nurbs_circle"]
)
def test_a_curve_is_read_as_blender_draws_it(kind):
    getattr(bpy.ops.curve, f"primitive_{kind}_add")(location=(1, 2, 3))
    obj = bpy.context.view_layer.objects.active
    obj.data.resolution_u = 64
    depsgraph = bpy.context.evaluated_depsgraph_get()
    drawn = np.array(
        [obj.matrix_world @ v.co for v in obj.evaluated_get(depsgraph).to_mesh().vertices]
    )

    line = read_polyline(obj, depsgraph)

    gaps = np.linalg.norm(line.points[:, None] - drawn, axis=-1)
    assert gaps.min(axis=1).max() < 0.02 and gaps.min(axis=0).max() < 0.07
    assert line.closed == ("circle" in kind)


def test_a_swarm_rests_while_frames_are_read_but_carries_its_passenger(scene):
    bpy.ops.encounter.add_spiral()
    spiral = bpy.context.view_layer.objects.active
    spiral.encounter.spiral.count = 20
    bpy.ops.encounter.bake_flight()
    volley = spiral.encounter.spiral.output
    passenger = empty("Passenger")
    passenger.parent = volley.objects[0]
    frames = np.arange(5.0, 25.0)
    expected = [position_at(passenger, frame) for frame in frames]
    select(volley.objects[3], spiral)
    path, rested = (
        Track(world_position, passenger),
        Track(lambda *_: volley.hide_viewport, passenger),
    )

    with another_add_on():
        finish(record(bpy.context, frames, [path, rested]))

    np.testing.assert_allclose(path.array(), expected)
    assert all(rested.values) and not volley.hide_viewport and not spiral.hide_viewport
    assert set(bpy.context.view_layer.objects.selected) == {volley.objects[3], spiral}


@pytest.mark.parametrize("whole_scene", [False, True])
def test_reading_frames_keeps_what_was_changed_but_not_keyed(scene, whole_scene):
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    bone = rig.pose.bones[0]
    bone.name = "arm.L"
    animate(rig, "location", {1: (0, 0, 0), 11: (10, 0, 0)})
    animate(rig, '["grip.L"]', {1: 0.0, 11: 1.0})
    bone["ik"] = 0.0
    bone.keyframe_insert("scale")
    bone.keyframe_insert('["ik"]')
    light = link("Lamp", bpy.data.lights.new("Lamp", "POINT")).data
    light.keyframe_insert("energy")
    scene.frame_set(6)
    rig.location.y, rig["grip.L"], bone.scale.z, bone["ik"], light.energy = 3, 0.25, 2, 1.0, 77
    path = Track(world_position, rig)

    with another_add_on() if whole_scene else nullcontext():
        finish(record(bpy.context, np.array([1.0, 11.0]), [path]))
    bpy.context.view_layer.update()

    np.testing.assert_allclose(path.array(), [(0, 0, 0), (10, 0, 0)])
    assert rig.matrix_world.translation[:] == (5, 3, 0)
    assert (rig["grip.L"], bone.scale.z, bone["ik"], light.energy) == (0.25, 2, 1, 77)
