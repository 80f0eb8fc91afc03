import subprocess
import sys

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.missiles import distances_to, spiral_along_y
from support.missiles_scenes import add_spiral, bake, control_points, outputs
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
    matrix_at,
    poly_curve,
    position_at,
    select,
)

from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.missiles.flight.bake import FLIGHT
from encounter_kit.blender_addon.missiles.operators import ENCOUNTER_OT_bake_flight


def moving_shot(**settings):
    mech, gun, tank = empty("Mech"), empty("Gun", (2, 0, 3)), cube("Tank")
    gun.parent = mech
    animate(mech, "location", {1: (0, 0, 0), 60: (12, 3, 0)}, "BEZIER")
    animate(mech, "rotation_euler", {1: (0, 0, 0), 60: (0, 0, 2.5)})
    animate(tank, "location", {1: (-20, 40, 0), 50: (0, 30, 6), 120: (30, 45, 0)}, "BEZIER")
    return add_spiral(gun, tank, count=12, **settings)


def worst_miss(missiles, spiral):
    return max(
        np.linalg.norm(position_at(missile, missile[when]) - position_at(end, missile[when]))
        for missile in missiles
        for when, end in (("launch_frame", spiral.launcher), ("hit_frame", spiral.target))
    )


def stale(obj):
    return is_out_of_date(bpy.context, obj, FLIGHT)


@pytest.mark.parametrize("timing", ["FRAME", "SPEED"])
@pytest.mark.parametrize("aim", ["LEAD", "HOMING"])
@pytest.mark.once
def test_12_missiles_from_a_turning_launcher_hit_a_moving_target_within_1_mm(aim, timing):
    obj, spiral = moving_shot(aim=aim, timing=timing, timing_variation=0.5, use_facing=True)
    missiles = bake(obj)
    assert len(missiles) == 12 and worst_miss(missiles, spiral) < 1e-3
    ends = [position_at(missiles[0], missiles[0][when]) for when in ("launch_frame", "hit_frame")]
    assert control_points(obj)[[0, -1]] == pytest.approx(np.array(ends), abs=0.01)


def test_a_retimed_target_outdates_the_bake_and_one_click_mends_it(scene):
    obj, spiral = moving_shot()
    missiles = bake(obj)
    scene.frame_set(33)
    spiral.target.name = "Renamed"
    cube("Scenery", (99, 0, 0))
    assert not stale(obj)
    for curve in fcurves(spiral.target):
        curve.keyframe_points[1].co.x -= 15
        curve.update()
    spiral.target.update_tag(refresh={"TIME"})
    assert stale(obj) and worst_miss(missiles, spiral) > 1
    assert worst_miss(bake(obj), spiral) < 1e-3 and not stale(obj)


def test_missiles_leave_from_a_bone_of_a_constrained_rig_and_along_it():
    bpy.ops.object.armature_add()
    rig, carrier = bpy.context.object, empty("Carrier")
    animate(carrier, "location", {1: (0, 0, 0), 21: (20, 0, 0)})
    rig.constraints.new("COPY_LOCATION").target = carrier
    animate(rig, 'pose.bones["Bone"].location', {1: (0, 0, 0), 21: (0, 4, 0)})
    options = {"launcher_bone": "Bone", "use_facing": True, "launcher_axis": "TRACK_Y"}
    obj, _ = add_spiral(rig, count=2, stagger=5, launch_frame=6, **options)
    assert control_points(obj)[0] == pytest.approx((5, 0, 1), abs=1e-5)
    at_launch = matrix_at(bake(obj)[1], 11)
    assert at_launch[:3, 3] == pytest.approx((10, 0, 2), abs=1e-5)
    assert -at_launch[:3, 1] == pytest.approx((0, 0, 1), abs=0.02)


def test_a_collection_of_targets_is_shared_out(scene):
    group = bpy.data.collections.new("Tanks")
    scene.collection.children.link(group)
    tanks = [cube(f"Tank {n}", (10 * n, 20, 0), collection=group) for n in range(3)]
    obj, _ = add_spiral(count=5, targets=group)
    for missile, tank in zip(bake(obj), tanks + tanks[:2], strict=True):
        assert missile["hit"] == tank.name
        assert position_at(missile, missile["hit_frame"]) == pytest.approx(tank.location[:])


def test_a_hand_edit_outdates_the_bake_and_a_visit_to_edit_mode_does_not():
    obj, _ = add_spiral()
    bake(obj)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.object.mode_set(mode="OBJECT")
    assert not stale(obj)
    obj.data.splines[0].bezier_points[3].co.z += 1
    assert stale(obj)


def test_a_target_that_cannot_be_caught_is_named_and_the_earlier_bake_stays():
    obj, spiral = moving_shot()
    before = key_dump(bake(obj)[0])
    spiral.timing, spiral.speed = "SPEED", 2
    with pytest.raises(RuntimeError, match="'Tank' cannot be caught"):
        bake(obj)
    assert key_dump(bpy.data.objects["Spiral Missile 001"]) == before


def test_the_same_shot_at_24_60_and_240_fps_is_at_the_same_places(scene):
    places = []
    for fps in (24, 60, 240):
        scene.render.fps, scene.frame_start = fps, 0
        obj, spiral = add_spiral(count=3, stagger=fps / 4, aim="HOMING", wander=1, use_trails=False)
        spiral.hit_frame = 2 * fps
        animate(spiral.target, "location", {0: (0, 30, 0), 3 * fps: (25, 30, 9)}, "BEZIER")
        missiles = bake(obj)
        places.append([position_at(m, fps * step / 12) for m in missiles for step in range(31)])
    assert np.ptp(places, axis=0).max() < 2e-3


def test_a_tight_spiral_is_right_between_frames():
    obj, _ = add_spiral(radius=1, turns=12, hit_frame=25)
    (missile,) = bake(obj)
    flown = [position_at(missile, frame) for frame in np.linspace(1, 25, 190)]
    assert distances_to(spiral_along_y(turns=12), flown).max() < 0.01


def test_a_loop_through_the_vertical_shows_no_roll_jump():
    angles = np.linspace(0, 2 * np.pi, 200)
    loop = np.column_stack([0 * angles, 10 * np.sin(angles) + angles, 10 - 10 * np.cos(angles)])
    obj, _ = add_spiral(target=loop[-1], radius=0, hit_frame=97, guide=poly_curve("Loop", loop))
    (missile,) = bake(obj)
    matrices = np.array([matrix_at(missile, frame) for frame in np.arange(1, 97, 0.5)])
    assert np.abs(matrices[:, 2, 1]).max() > 0.99
    assert np.degrees(np.linalg.norm(np.diff(matrices[:, :3, 0], axis=0), axis=1)).max() < 6


def test_a_missile_is_absent_before_launch_and_after_impact():
    obj, _ = add_spiral(launch_frame=10, hit_frame=30)
    (missile,) = bake(obj)
    sizes = [evaluated_at(missile, frame).scale.x for frame in (1, 9.9, 10, 20, 30, 30.1, 99)]
    assert sizes == [0, 0, 1, 1, 1, 0, 0]


def trail_at(trail, frame):
    mesh = evaluated_at(trail, frame).data
    return np.array([v.co for v in mesh.vertices]), sum(face.area for face in mesh.polygons)


def test_a_trail_stays_on_its_missile_and_path_and_has_no_area_outside_its_flight():
    obj, spiral = add_spiral(radius=1, trail_width=0.1, launch_frame=10, trail_length=0.9)
    bake(obj)
    spiral.trail_length = 0.4
    (missile,) = bake(obj)
    (trail,) = outputs(obj, "Trails", "MESH")
    for frame in (14, 30.3, 48):
        vertices, area = trail_at(trail, frame)
        assert np.linalg.norm(vertices - position_at(missile, frame), axis=1).min() < 1e-4
        assert distances_to(spiral_along_y(), vertices[::7]).max() < 0.15 and area > 0.3
    assert trail_at(trail, 9)[1] < 1e-4 and trail_at(trail, 66)[1] < 1e-4
    assert trail.material_slots[0].material.name == "Missile Trail"


def test_at_200_m_s_a_thin_wall_stops_a_missile_only_when_asked():
    wall = cube("Wall", (0, 103, 0), (40, 0.1, 40))
    obj, spiral = add_spiral(cube("Gun"), (0, 200, 0), radius=0, timing="SPEED", speed=200)
    assert bake(obj)[0]["hit_frame"] == pytest.approx(25)
    spiral.stop_at_walls = True
    (missile,) = bake(obj)
    assert (missile["hit"], missile["hit_frame"]) == ("Wall", pytest.approx(1 + 24 * 102.95 / 200))
    assert outputs(obj, "Impacts")[0].location[:] == pytest.approx((0, 102.95, 0), abs=1e-3)
    assert position_at(missile, 20) == pytest.approx((0, 102.95, 0), abs=1e-3)
    wall.location.y = 50
    assert stale(obj)


def test_a_closing_door_stops_only_the_later_missile():
    door = cube("Door", size=(9, 0.1, 9))
    animate(door, "location", {1: (0, 15, 20), 35: (0, 15, 0)}, "CONSTANT")
    obj, _ = add_spiral(count=2, stagger=20, stop_at_walls=True)
    assert [missile["hit"] for missile in bake(obj)] == ["Target", "Door"]


def test_baking_again_leaves_no_orphans_and_clearing_leaves_nothing():
    obj, spiral = add_spiral(count=4)
    unbaked = data_counts()
    bake(obj)
    baked = data_counts()
    obj.name = "Renamed"
    spiral.count, spiral.turns, spiral.size = 9, 11, 3
    delete(bake(obj)[2])
    spiral.count, spiral.trail_width = 4, 1
    assert len(bake(obj)) == 4 and data_counts() == baked
    assert bpy.data.orphans_purge() == 0
    bpy.ops.encounter.clear_bake()
    assert data_counts() == unbaked


def test_a_deleted_output_collection_comes_back_whole(scene):
    obj, spiral = add_spiral(count=2)
    bake(obj)
    names = set(scene.objects.keys())
    bpy.data.collections.remove(spiral.output)
    bake(obj)
    assert set(scene.objects.keys()) == names


def test_a_target_that_falls_under_physics_is_hit(scene):
    select(crate := cube("Crate", (0, 30, 50)))
    bpy.ops.rigidbody.object_add()
    obj, spiral = add_spiral(target=crate)
    assert worst_miss(bake(obj), spiral) < 1e-3 and position_at(crate, 49)[2] < 35


def test_baking_a_duplicate_leaves_the_originals_missiles_alone():
    obj, spiral = add_spiral(count=3)
    missiles = bake(obj)
    before = [key_dump(member) for member in spiral.output.all_objects]
    copy = duplicate(obj)
    copy.encounter.spiral.count, copy.encounter.spiral.turns = 2, -7
    assert set(bake(copy)).isdisjoint(missiles)
    bpy.ops.encounter.clear_bake()
    assert [key_dump(member) for member in spiral.output.all_objects] == before and not stale(obj)


@pytest.mark.parametrize("mode", ["EDIT", "POSE"])
def test_a_bake_leaves_frame_selection_and_mode_as_found(scene, mode):
    obj, _ = moving_shot()
    missile = bake(obj)[0]
    bpy.ops.object.armature_add()
    select(missile, rig := bpy.context.object)
    bpy.ops.object.mode_set(mode=mode)
    scene.frame_set(17)
    obj.encounter.spiral.trail_width = 1
    bpy.ops.encounter.bake_flight()
    assert (scene.frame_current, bpy.context.object, rig.mode) == (17, rig, mode)
    assert set(bpy.context.selected_objects) == {missile, rig}


def test_a_stopped_bake_changes_nothing(scene):
    obj, spiral = moving_shot()
    before = key_dump(bake(obj)[0]), data_counts()
    spiral.count = 30
    work = ENCOUNTER_OT_bake_flight.work(None, bpy.context)
    next(work), next(work)
    work.close()
    assert (key_dump(bpy.data.objects["Spiral Missile 001"]), data_counts()) == before
    assert scene.frame_current == 1 and not spiral.output.hide_viewport


def test_a_saved_bake_plays_without_the_add_on(tmp_path):
    obj, spiral = moving_shot()
    missile, trail = bake(obj)[5], outputs(obj, "Trails", "MESH")[5]
    expected = position_at(spiral.target, missile["hit_frame"])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"), copy=True)
    script = f"""
import bpy, os
bpy.ops.wm.open_mainfile(filepath={str(tmp_path / "shot.blend")!r})
assert not hasattr(bpy.types.Object, "encounter")
bpy.context.scene.frame_set({int(missile["hit_frame"])})
skin = bpy.data.objects[{trail.name!r}].evaluated_get(bpy.context.evaluated_depsgraph_get())
print("@", *bpy.data.objects[{missile.name!r}].location, *skin.data.vertices[1].co, flush=True)
os._exit(0)
"""
    played = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    numbers = played.stdout.partition("@")[2].split()[:6]
    assert list(map(float, numbers)) == pytest.approx([*expected, *expected], abs=1e-3)


def test_a_rebake_mends_a_trail_that_lost_its_material_slot_and_its_modifier():
    obj, _ = add_spiral()
    bake(obj)
    (skin,) = outputs(obj, "Trails", "MESH")
    skin.data.materials.clear()
    skin.modifiers.clear()
    bake(obj)
    assert skin.active_material and skin.modifiers[0].object == skin.parent


def test_a_rename_outdates_the_bake_only_where_it_deals_the_targets_differently(scene):
    scene.collection.children.link(group := bpy.data.collections.new("Targets"))
    first = cube("A", (0, 9, 0), collection=group)
    cube("M", (9, 0, 0), collection=group)
    obj, _ = add_spiral(target=first, targets=group, count=2)
    bake(obj)
    first.name = "B"
    assert not is_out_of_date(bpy.context, obj, FLIGHT)
    first.name = "Z"
    assert is_out_of_date(bpy.context, obj, FLIGHT)


def test_an_interceptor_that_is_baked_with_its_prey_says_that_it_is_out_of_date():
    attack, stored = add_spiral()
    (prey,) = bake(attack)
    defence, _ = add_spiral((9, 9, 0), prey, hit_frame=30)
    stored.arc_height = 6
    select(attack, defence)
    bpy.ops.encounter.bake_flight()
    assert [is_out_of_date(bpy.context, obj, FLIGHT) for obj in (attack, defence)] == [False, True]
    bpy.ops.encounter.bake_flight()
    assert not is_out_of_date(bpy.context, defence, FLIGHT)
    (interceptor,) = defence.encounter.spiral.output.objects
    assert_allclose(position_at(interceptor, 30), position_at(prey, 30), atol=1e-3)
