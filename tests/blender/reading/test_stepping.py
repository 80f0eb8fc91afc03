"""Stepping only what moves gives what Blender shows when it plays the whole scene."""

import bpy
import numpy as np
import pytest
from support.levels_scenes import guard
from support.scenes import (
    animate,
    another_add_on,
    cube,
    data_counts,
    empty,
    evaluated_at,
    link,
    poly_curve,
    position_at,
    select,
)

from encounter_kit.blender_addon.reading.level import LevelTrack
from encounter_kit.blender_addon.reading.motion import Track, record, world_matrix
from encounter_kit.core.work import finish

FRAMES = np.arange(1.0, 13.0)


def mover():
    obj = empty("Mover")
    animate(obj, "location", {1: (0, 0, 0), 12: (5, 1, 2)}, "BEZIER")
    return obj


def driven(wall, expression, kind="SINGLE_PROP", **target):
    driver = wall.driver_add("location", 0).driver
    driver.expression = expression
    variable = driver.variables.new()
    variable.type = kind
    for name, value in target.items():
        setattr(variable.targets[0], name, value)


def with_nodes(wall, *kinds):
    tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    wall.modifiers.new("Nodes", "NODES").node_group = tree
    kinds = "NodeGroupInput", "NodeGroupOutput", "GeometryNodeSetPosition", *kinds
    return tree.links.new, *map(tree.nodes.new, kinds)


def by_parent(wall):
    wall.parent = mover()


def by_constraint(wall):
    wall.constraints.new("TRACK_TO").target = mover()


def by_hidden_target(wall):
    target = wall.constraints.new("COPY_LOCATION").target = mover()
    target.hide_viewport = True


def by_driver(wall):
    driven(wall, "var * 2 + frame / 10", "TRANSFORMS", id=mover())


def by_driver_on_the_scene(wall):
    driven(wall, "var / 3", id_type="SCENE", id=bpy.context.scene, data_path="frame_current")


def by_driver_on_the_context(wall):
    animate(bpy.context.scene, '["wind"]', {1: 0.0, 12: 4.0})
    driven(wall, "var", "CONTEXT_PROP", context_property="ACTIVE_SCENE", data_path='["wind"]')


def posed_rig():
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    animate(rig, 'pose.bones["Bone"].location', {1: (0, 0, 0), 12: (2, 1, 0)})
    return rig


def by_bone_parent(wall):
    wall.parent, wall.parent_type, wall.parent_bone = posed_rig(), "BONE", "Bone"


def by_skin(wall):
    wall.vertex_groups.new(name="Bone").add([0, 1, 2], 1.0, "REPLACE")
    wall.modifiers.new("Skin", "ARMATURE").object = posed_rig()


def by_shape_key(wall):
    wall.shape_key_add()
    wall.shape_key_add(name="Bent").data[0].co.z = 4
    animate(wall.data.shape_keys, 'key_blocks["Bent"].value', {1: 0.0, 12: 1.0})


def by_physics(wall):
    select(wall)
    bpy.ops.rigidbody.object_add()


def by_physics_of_its_parent(wall):
    wall.parent = cube("Crate", (9, 9, 9))
    by_physics(wall.parent)


def by_scene_time(wall):
    join, first, last, move, time = with_nodes(wall, "GeometryNodeInputSceneTime")
    join(first.outputs[0], move.inputs[0])
    join(time.outputs["Seconds"], move.inputs["Offset"])
    join(move.outputs[0], last.inputs[0])


def by_simulation_zone(wall):
    zone = "GeometryNodeSimulationInput", "GeometryNodeSimulationOutput"
    join, first, last, move, enter, leave = with_nodes(wall, *zone)
    enter.pair_with_output(leave)
    move.inputs["Offset"].default_value = (0.1, 0, 0)
    join(first.outputs[0], enter.inputs["Geometry"])
    join(enter.outputs["Geometry"], move.inputs[0])
    join(move.outputs[0], leave.inputs["Geometry"])
    join(leave.outputs["Geometry"], last.inputs[0])


def by_keyed_visibility(wall):
    animate(wall, "hide_viewport", {1: True, 4: False, 9: True}, "CONSTANT")


def by_instances_on_its_vertices(wall):
    rivet = cube("Rivet")
    rivet.parent, wall.instance_type = wall, "VERTS"
    animate(rivet, "scale", {1: (0.1, 0.1, 0.1), 12: (0.3, 0.3, 0.3)})


def by_an_instanced_collection(wall):
    wall.hide_viewport = True
    kit = bpy.data.collections.new("Kit")
    animate(cube("Gate", collection=kit), "location", {1: (0, 0, 0), 12: (0, 0, 3)})
    holder = empty("Holder", (4, 0, 0))
    holder.instance_type, holder.instance_collection = "COLLECTION", kit


def by_a_bevel_object(wall):
    wall.hide_viewport = True
    profile = poly_curve("Profile", [(0, 0, 0), (0, 1, 0)])
    animate(profile, "scale", {1: (1, 1, 1), 12: (1, 3, 1)})
    fence = poly_curve("Fence", [(0, 0, 0), (5, 0, 0)]).data
    fence.bevel_mode, fence.bevel_object = "OBJECT", profile


WAYS = {name: way for name, way in globals().items() if name.startswith("by_")}
NEED_THE_SCENE = {name for name in WAYS if any(w in name for w in ("physics", "zone", "on_the"))}


def corners_shown(depsgraph):
    corners = []
    for each in depsgraph.object_instances:
        if each.object.type == "MESH" and each.show_self:
            mesh = each.object.data
            used = [index for face in mesh.loop_triangles for index in face.vertices]
            corners += [(each.matrix_world @ mesh.vertices[index].co)[:] for index in used]
    return np.sort(np.reshape(corners, (-1, 3)), axis=0)


@pytest.mark.parametrize("stretched", [False, True])
@pytest.mark.parametrize("way", WAYS)
def test_the_level_and_poses_are_read_as_blender_plays_them(scene, way, stretched):
    scene.render.frame_map_new = 200 if stretched and way not in NEED_THE_SCENE else 100
    cube("Still", (0, 8, 0))
    WAYS[way](wall := cube("Wall", (1, 2, 3)))
    scene.frame_set(1)
    walls, poses = LevelTrack(FRAMES), Track(world_matrix, wall)
    frames_of_scene = Track(lambda *_: scene.frame_current, mover())
    counts = data_counts()

    finish(record(bpy.context, FRAMES, [walls, poses, frames_of_scene]))

    assert (len(set(frames_of_scene.values)) > 1) == (way in NEED_THE_SCENE)
    assert (data_counts(), len(bpy.data.scenes)) == (counts, 1)
    level = walls.level()
    assert level.has_movers
    for frame, pose in zip(FRAMES, poses.values, strict=True):
        played = evaluated_at(wall, frame)
        if not played.hide_viewport:
            np.testing.assert_allclose(pose, played.matrix_world, atol=1e-6)
        read = level.fixed.joined(level.moving(int(level.pose_at(frame)))).triangles
        shown = corners_shown(bpy.context.evaluated_depsgraph_get())
        np.testing.assert_allclose(np.sort(read.reshape(-1, 3), axis=0), shown, atol=1e-5)


def test_a_disabled_door_blocks_nothing_on_any_frame(scene):
    by_parent(door := cube("Door"))
    door.hide_viewport = True
    walls = LevelTrack(FRAMES)

    finish(record(bpy.context, FRAMES, [walls]))

    assert not len(walls.level().whole())


def test_a_wall_that_another_add_on_moves_is_followed(scene):
    scene.frame_end, scene.encounter.player = 10, empty("Player", (5, 0, 0))
    watcher, wall = guard((0, 0, 0), eye_height=1.5), cube("Wall", (2, 0, 0), (1, 2, 6))

    def slide(scene):
        wall.location.y = 0 if scene.frame_current <= 4 else 9

    with another_add_on(slide, "frame_change_pre"):
        bpy.ops.encounter.bake_sightings()

    assert [evaluated_at(watcher, f)["sees_target"] for f in range(1, 11)] == [0] * 4 + [1] * 6


@pytest.mark.parametrize(
    "event", ["frame_change_pre", "frame_change_post", "depsgraph_update_post"]
)
def test_another_add_on_hears_nothing_of_the_scratch_scene(scene, event):
    launcher, target = empty("Launcher", (-9, 0, 0)), mover()
    bpy.ops.encounter.add_spiral(launcher=launcher.name, target=target.name)
    spiral, caption = bpy.context.object, link("Caption", bpy.data.curves.new("Caption", "FONT"))
    heard = set()

    def handler(scene):
        heard.add((scene.name, scene.frame_current, caption.name in scene.objects))

    with another_add_on(handler, event):
        scene.frame_set(7)
        launcher.location.x = -20
        bpy.context.view_layer.update()

    assert heard <= {(scene.name, 7, True)}
    start = spiral.matrix_world @ spiral.data.splines[0].bezier_points[0].co
    assert start[:] == pytest.approx((-20, 0, 0), abs=1e-4)


def test_sightings_play_right_under_time_stretching(scene):
    scene.frame_end, scene.render.frame_map_new = 200, 200
    player = scene.encounter.player = empty("Player")
    animate(player, "location", {1: (5, -20, 0), 100: (5, 20, 0)})
    watcher = guard((0, 0, 0), eye_height=1.5, angle=np.pi / 2)

    bpy.ops.encounter.bake_sightings()

    truth = [abs(position_at(player, frame)[1]) <= 5 for frame in range(1, 201)]
    assert [evaluated_at(watcher, frame)["sees_target"] for frame in range(1, 201)] == truth
    assert 45 < sum(truth) < 55


def test_a_missile_hits_on_its_frame_under_time_stretching(scene):
    scene.render.frame_map_new = 200
    target = empty("Target")
    animate(target, "location", {1: (20, 0, 0), 49: (20, 20, 5)})
    bpy.ops.encounter.add_spiral(launcher=empty("Launcher").name, target=target.name)
    spiral = bpy.context.object.encounter.spiral

    bpy.ops.encounter.bake_flight()

    missile = next(obj for obj in spiral.output.all_objects if "hit" in obj)
    hit = spiral.hit_frame
    np.testing.assert_allclose(position_at(missile, hit), position_at(target, hit), atol=1e-3)
    assert np.linalg.norm(position_at(missile, hit - 4) - position_at(target, hit)) > 0.5
