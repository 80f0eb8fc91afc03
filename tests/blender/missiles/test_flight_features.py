"""Hits on surfaces, misses, detours and launchers, in a real scene."""

import bpy
import numpy as np
import pytest
from jsonschema import Draft202012Validator
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from support.engines import SCHEMA, closed, xyz
from support.engines_scene import export
from support.missiles import sharpest_turn
from support.missiles_scenes import add_spiral, apply_preset, bake, keyed_path, tower_shot
from support.scenes import animate, cube, empty, evaluated_at, fcurves, plane, position_at, select

from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.missiles.flight.bake import FLIGHT
from encounter_kit.blender_addon.missiles.flight.preview import preview_of
from encounter_kit.blender_addon.missiles.panel import describe_strikes


def tree_of(obj, frame=1):
    evaluated = evaluated_at(obj, frame)
    vertices = [evaluated.matrix_world @ vertex.co for vertex in evaluated.data.vertices]
    return BVHTree.FromPolygons(vertices, [face.vertices[:] for face in evaluated.data.polygons])


def touches(tree, points):
    steps = zip(map(Vector, points[1:-2]), map(Vector, np.diff(points, axis=0)[1:-1]), strict=True)
    return any(tree.ray_cast(start, step, step.length)[0] for start, step in steps)


def stale(obj):
    return is_out_of_date(bpy.context, obj, FLIGHT)


def rig_at(location, tail=(0, 0, 1)):
    bpy.ops.object.armature_add(location=location, enter_editmode=True)
    bpy.context.object.data.edit_bones[0].tail = tail
    bpy.ops.object.mode_set(mode="OBJECT")
    return bpy.context.object


def exported(folder):
    Draft202012Validator(closed(SCHEMA)).validate(document := export(folder))
    assert document["format_version"] == 1
    return document


@pytest.mark.once
def test_all_28_of_swarm_get_round_a_tower_untouched_and_without_a_kink():
    obj, spiral = tower_shot()
    trees = [tree_of(bpy.data.objects[name]) for name in ("Tower", "Ground")]
    preview = preview_of(bpy.context, obj)
    missiles = bake(obj)
    assert len(missiles) == 28 and preview.is_final and not preview.strikes
    for missile, previewed in zip(missiles, preview.flights.values(), strict=True):
        points = keyed_path(missile)
        assert np.linalg.norm(position_at(missile, missile["hit_frame"]) - (0, 20, 0)) < 1e-3
        assert not any(touches(tree, points) for tree in trees) and points[1:-1, 2].min() > 0
        assert min(trees[0].find_nearest(point)[3] for point in points) > 0.98 * spiral.clearance
        assert sharpest_turn(points) < 20 and points == pytest.approx(previewed.points, abs=1e-4)
    bpy.data.objects["Tower"].location.x = 1
    assert stale(obj)


def test_swarm_between_two_ends_on_the_ground_stays_above_it():
    cube("Ground", (0, 0, -0.5), (99, 99, 1))
    obj, spiral = add_spiral((-8, 0, 0), (8, 0, 0))
    apply_preset("Swarm")
    spiral.use_trails = False
    assert min(keyed_path(missile)[1:-1, 2].min() for missile in bake(obj)) > 0


def test_the_panel_names_the_missiles_that_find_no_way():
    cube("Bunker", (0, 30, 0), (5, 5, 5))
    obj, _ = add_spiral(count=2, avoid_level=True)
    strikes = preview_of(bpy.context, obj).strikes
    assert (
        describe_strikes(strikes, False, avoiding=True) == "Missiles 1, 2 find no way round Bunker"
    )


@pytest.mark.parametrize("scale", [1, 0.01])
def test_missiles_end_on_the_skin_of_a_moving_rig_as_it_is_on_their_frames(scene, scale):
    scene.unit_settings.scale_length = scale
    rig, skin = rig_at((0, 30, 0)), cube("Skin", (0, 30, 2), (3, 2, 4))
    skin.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
    skin.modifiers.new("Rig", "ARMATURE").object = rig
    animate(rig, 'pose.bones["Bone"].location', {1: (0, 0, 0), 80: (9, 3, 0)}, "BEZIER")
    animate(rig, 'pose.bones["Bone"].scale', {1: (1, 1, 1), 80: (2, 1, 1)})
    obj, spiral = add_spiral(target=rig, count=6, timing_variation=0.4, hit_surface=True)
    for bone in ("", "Bone"):
        spiral.target_bone = bone
        previewed = preview_of(bpy.context, obj).flights
        for missile in bake(obj):
            end = position_at(missile, missile["hit_frame"])
            assert tree_of(skin, missile["hit_frame"]).find_nearest(end)[3] < 1e-3
            assert end == pytest.approx(previewed[missile["missile"]].points[-1] / scale, abs=0.01)
    skin.data.vertices[0].co.x -= 1
    assert stale(obj)


def test_a_collection_instance_is_hit_on_its_surface():
    cube("Hull", size=(4, 4, 4), collection=(kit := bpy.data.collections.new("Kit")))
    tank = empty("Tank", (0, 30, 0))
    tank.instance_type, tank.instance_collection = "COLLECTION", kit
    obj, _ = add_spiral(target=tank, hit_surface=True)
    assert keyed_path(bake(obj)[0])[-1, 1] == pytest.approx(28)


def test_a_bone_is_hit_at_its_head_and_a_missing_one_is_named():
    rig = rig_at((0, 30, 0))
    animate(rig, 'pose.bones["Bone"].location', {1: (0, 0, 0), 49: (5, 2, 0)})
    obj, spiral = add_spiral(target=rig, target_bone="Bone")
    assert position_at(bake(obj)[0], 49) == pytest.approx((5, 30, 2), abs=1e-4)
    spiral.target_bone = "Tail"
    with pytest.raises(RuntimeError, match="has no bone 'Tail'"):
        bake(obj)


def test_a_launcher_bone_along_x_fires_along_x_unless_an_axis_is_chosen():
    rig = rig_at((0, 0, 0), tail=(1, 0, 0))
    obj, spiral = add_spiral(rig, radius=0, launcher_bone="Bone", use_facing=True)
    assert keyed_path(bake(obj)[0])[1, 0] > 0.1
    spiral.launcher_axis = "TRACK_NEGATIVE_Y"
    assert stale(obj) and keyed_path(bake(obj)[0])[1, 0] < -0.1


def test_two_pods_fire_two_salvos_in_turn(scene):
    scene.collection.children.link(pods := bpy.data.collections.new("Pods"))
    cube("Right", (3, 0, 0), collection=pods), cube("Left", (-3, 0, 0), collection=pods)
    obj, spiral = add_spiral(count=3, salvos=2, salvo_interval=30, muzzles=pods, stop_at_walls=True)
    spiral.launcher = None
    missiles = bake(obj)
    assert [keyed_path(missile)[0, 0] for missile in missiles] == [-3, 3] * 3
    assert [missile["launch_frame"] for missile in missiles] == [1, 3, 5, 31, 33, 35]
    assert {missile["hit"] for missile in missiles} == {"Target"}


def test_a_burst_that_avoids_the_level_skims_the_ground_and_ends_on_what_it_heads_into():
    plane("Ground", size=(30, 30)), cube("Wall", (0, -6, 2), (4, 2, 4))
    obj, spiral = add_spiral(count=4, pattern="RING", burst_distance=10, avoid_level=True)
    ahead, *others = bake(obj)
    assert {missile["hit"] for missile in others} == {""}
    assert min(keyed_path(missile)[1:-1, 2].min() for missile in (ahead, *others)) > 0
    assert ahead["hit"] == "Wall" and keyed_path(ahead)[-1] == pytest.approx((0, -5, 0), abs=0.05)

    spiral.pattern, spiral.launcher.location, spiral.gravity = "SPHERE", (0, 5, 3), 20
    for missile in bake(obj):
        assert missile["hit"] == "Ground" and keyed_path(missile)[:, 2].min() > -1e-4


def test_mortar_keeps_its_ground_speed():
    plane("Ground", size=(99, 99))
    obj, spiral = add_spiral()
    apply_preset("Mortar")
    shell = bake(obj)[0]
    for frame in (7, 25, 40):
        t = (frame - 1) / 24
        expected = (0, 15 * t, spiral.gravity * t * (2 - t) / 2)
        assert position_at(shell, frame) == pytest.approx(expected, abs=1e-3)


def test_a_preset_from_the_last_release_gives_what_it_gave(tmp_path):
    _, spiral = add_spiral()
    apply_preset("Mortar")
    (old := tmp_path / "Old.py").write_text(
        "import bpy\nbpy.context.object.encounter.spiral.turns = 3"
    )
    bpy.ops.script.execute_preset(filepath=str(old), menu_idname="ENCOUNTER_MT_spiral_presets")
    assert (spiral.turns, spiral.gravity, spiral.avoid_level, spiral.hit_surface) == (
        3,
        0,
        False,
        False,
    )


@pytest.mark.parametrize(("launches", "hit"), [([60], 108), ([21, 60], 88), (range(2, 50), 97)])
def test_a_launch_frame_past_the_hit_takes_it_along(launches, hit):
    _, spiral = add_spiral()
    for frame in launches:
        spiral.launch_frame = frame
    assert spiral.hit_frame == hit


def test_add_spiral_takes_count_radius_and_turns():
    bpy.ops.encounter.add_spiral(count=5, radius=2, turns=-3)
    spiral = bpy.context.object.encounter.spiral
    assert (spiral.count, spiral.radius, spiral.turns) == (5, 2, -3)


def test_a_scripts_spiral_goes_round_a_building_and_ends_on_its_targets_surface():
    cube("Building", (0, 0, 0), (8, 8, 20))
    empty("Gun", (0, -20, 0)), cube("Tank", (0, 20, 0), (2, 2, 2))
    bpy.ops.encounter.add_spiral(launcher="Gun", target="Tank")
    path = keyed_path(bake(bpy.context.object)[0])
    assert (np.abs(path) - (4, 4, 10)).max(axis=1).min() > 0.3
    assert np.abs(path[-1] - (0, 20, 0)).max() == pytest.approx(1, abs=1e-3)


def test_an_export_has_the_times_of_keys_that_were_moved(tmp_path):
    (missile,) = bake(add_spiral()[0])
    for curve in fcurves(missile):
        for key in curve.keyframe_points:
            key.co.x += 24
    (record,) = exported(tmp_path)["missiles"]
    assert (record["launch_time"], record["hit_time"]) == (1.0, 3.0)


def test_an_export_tells_hits_from_misses_and_a_burst_has_no_target(tmp_path):
    obj, spiral = add_spiral(count=2, salvos=2, misses=0.5, stagger=0)
    hit = [missile["hit"] for missile in bake(obj)]
    records = exported(tmp_path)["missiles"]
    assert [record["hit"] for record in records] == hit and sorted(hit) == [
        "",
        "",
        "Target",
        "Target",
    ]
    assert [r["hit_time"] - r["launch_time"] for r in records] == [2 if name else 3 for name in hit]

    spiral.pattern, spiral.target, spiral.timing, spiral.speed = "RING", None, "SPEED", 10
    select(obj)
    ends = [keyed_path(missile)[-1] for missile in bake(obj)]
    assert ends[:2] == pytest.approx(np.array([(0, -30, 0), (0, 30, 0)]), abs=1e-4)
    document = exported(tmp_path)
    assert (
        {record["hit"] for record in document["missiles"]}
        == {document["spirals"][0]["target"]}
        == {""}
    )
    assert document["missiles"][0]["hit_time"] == 3


@pytest.mark.once
def test_an_export_has_detours_from_two_pods_and_a_detached_missile(scene, tmp_path):
    obj, spiral = tower_shot(cube("Tank", (0, 20, 1), (3, 3, 2)))
    scene.collection.children.link(pods := bpy.data.collections.new("Pods"))
    cube("Right", (3, -20, 1), collection=pods), cube("Left", (-3, -20, 1), collection=pods)
    spiral.count, spiral.muzzles = 3, pods
    select(bake(obj)[1])
    bpy.ops.encounter.detach_missile()
    records = exported(tmp_path)["missiles"]
    assert sorted(record["source"] for record in records) == ["Spiral", "Spiral", "Spiral Solo 002"]
    for record in records:
        x, y, z = keyed_path(bpy.data.objects[record["name"]]).T
        keys = np.array([xyz(key["position"]) for key in record["keys"]])
        assert record["hit"] == "Tank"
        assert keys == pytest.approx(np.column_stack([x, z, -y]), abs=1e-3)
