"""Rigs that idle, walk and run. Feet are measured on the rig as Blender evaluates it."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from support.scenes import data_counts, empty, evaluated_at, key_dump, plane, poly_curve, select
from support.simulation_scenes import cast_as
from support.walking_rigs import CYCLES, new_rig, slides, soles

import encounter_kit
from encounter_kit.blender_addon.actors.bakes import SIMULATION
from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.features import BAKE_KINDS

ops = bpy.ops.encounter
LINE, SHORT = [(0, 0, 0), (25, 0, 0)], [(0, 0, 0), (2, 0, 0)]
SQUARE = [(0, 0, 0), (3, 0, 0), (3, 2, 0), (0, 2, 0)]
IMPORTED = Matrix.Rotation(math.pi / 2, 4, "X") @ Matrix.Scale(0.01, 4)


def walker(path=LINE, rig=None, **patrol):
    bpy.context.scene.frame_end = 100
    plane(size=(60, 60))
    curve = poly_curve("Path", path)
    curve.data.splines[0].use_cyclic_u = len(path) > 2
    select(guard := cast_as(new_rig(**rig or {}), "patrol", path=curve, **patrol))
    ops.add_gait()
    return guard


def influences(rig, frame):
    tracks = rig.animation_data.nla_tracks
    strips = [strip for track in tracks if not track.mute for strip in track.strips]
    return {s.action.name: s.fcurves.find("influence").evaluate(frame) for s in strips}


@pytest.mark.once
@pytest.mark.parametrize(
    ("path", "rig", "patrol"),
    [
        (SQUARE, {}, {}),
        (SQUARE, {"root": IMPORTED, "mode": "XYZ", "travels": True}, {"speed": 2.4}),
        (SQUARE, {"loose_feet": True}, {"speed": 4}),
        (SHORT, {}, {}),
        (SHORT, {}, {"pause": 2, "sweep_angle": 1.5, "sweep_period": 2}),
        (LINE, {}, {"speed": 0.4}),
    ],
)
def test_a_planted_foot_slides_under_a_tenth_of_a_metre_a_second(path, rig, patrol):
    guard = walker(path, rig, **patrol)
    ops.simulate()

    speeds, places = slides(guard), soles(guard, range(1, 101, 3))
    assert np.nanmax(speeds) < 0.1 and np.isfinite(speeds).mean() > 0.2
    bodies = np.array([evaluated_at(guard, frame).location[:] for frame in range(1, 101, 3)])
    assert np.linalg.norm(places - bodies[:, None], axis=2).max() < 0.9
    assert places[..., 2].min() > -0.005


@pytest.mark.parametrize(("speed", "clip"), [(1.0, "Walk"), (1.5, "Walk"), (3.3, "Run")])
def test_by_the_nla_alone_each_cycle_covers_the_clips_stride(speed, clip):
    guard = walker(speed=speed)
    guard.encounter.gait.use_foot_lock = False
    ops.simulate()

    assert np.nanmedian(slides(guard)) < 0.1
    assert influences(guard, 50) == {"Idle": 1, "Walk": 1, "Run": clip == "Run"}
    frames, own_speed, *_ = CYCLES[clip]
    period = frames * own_speed / speed
    # Between the frames too, where motion blur looks.
    now, later = (soles(guard, np.arange(20, 45, 0.7) + delay) for delay in (0, period))
    assert later - now - (own_speed * frames / 24, 0, 0) == pytest.approx(0, abs=0.02 * speed)


@pytest.mark.parametrize(("fps", "unit", "stretch"), [(60, 1, 1), (24, 0.5, 2)])
def test_it_holds_at_any_rate_and_scale_and_without_the_add_on(scene, tmp_path, fps, unit, stretch):
    scene.render.fps, scene.unit_settings.scale_length = fps, unit
    scene.render.frame_map_old = 100 * stretch
    walker(np.divide(SQUARE, unit)).scale = (1 / unit,) * 3
    ops.simulate()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "walk.blend"))

    encounter_kit.unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "walk.blend"))
        speeds = slides(bpy.data.objects["Guard"])
        assert np.nanmax(speeds) < 0.1 and np.isfinite(speeds).mean() > 0.4
    finally:
        encounter_kit.register()


@pytest.mark.once
def test_a_chaser_idles_until_it_runs(scene):
    guard = walker(SHORT, speed=0)
    cast_as(guard, "chaser", speed=4, detect_radius=12, lose_radius=20)
    scene.encounter.player = empty("Player", (8, 0, 0))
    ops.simulate()

    assert influences(guard, 24)["Run"] == 1
    assert influences(guard, 90) == {"Idle": 1, "Walk": 0, "Run": 0}
    assert np.nanmax(slides(guard)) < 0.1


def test_baking_again_changes_nothing_and_clearing_gives_the_rig_back(scene):
    guard = walker(SQUARE, {"travels": True})
    ops.add_sector()
    scene.encounter.cell_size = 4
    ops.map_exposure(start=empty("Start").name)
    keys, counts = key_dump(guard), data_counts()
    ops.simulate()
    first, baked = soles(guard, [7, 60]), data_counts()
    assert not is_out_of_date(bpy.context, scene, SIMULATION)
    assert not is_out_of_date(bpy.context, scene, BAKE_KINDS["EXPOSURE"])
    ops.simulate()
    assert soles(guard, [7, 60]) == pytest.approx(first, abs=1e-5) and data_counts() == baked

    guard.pose.bones["Arm.L"].name = "Sword Arm"
    assert is_out_of_date(bpy.context, scene, SIMULATION)
    guard.pose.bones["Sword Arm"].name = "Arm.L"
    ops.clear_bake(kind="SIMULATION")
    assert guard.animation_data.action.name == "Walk" and key_dump(guard) == keys
    assert not guard.animation_data.nla_tracks and data_counts() == counts


def test_a_track_that_the_user_has_changed_is_set_aside():
    guard = walker()
    ops.simulate()
    strip = guard.animation_data.nla_tracks["Encounter Walk"].strips[0]
    strip.fcurves.find("influence").keyframe_points.insert(30, 0.25)
    ops.simulate()

    kept = guard.animation_data.nla_tracks["Walk Set Aside"]
    assert kept.mute and kept.strips[0].fcurves.find("influence").evaluate(30) == 0.25
    assert influences(guard, 30)["Walk"] == 1 and len(guard.animation_data.nla_tracks) == 4


def test_the_bone_that_carries_the_sector_looks_where_the_rules_have_it_look():
    guard = walker(speed=4)
    guard.animation_data.action = None
    for bone in guard.pose.bones:
        bone.matrix_basis = Matrix()
    cast_as(guard, "sector", bone="Head")
    ops.simulate()

    for frame in (5, 33):
        bones = evaluated_at(guard, frame).pose.bones
        assert bones["Head"].y_axis[:] == pytest.approx((0, 0, 1), abs=1e-4)
        assert bones["Chest"].y_axis.y < -0.15


def test_a_gait_that_cannot_walk_is_named_and_nothing_is_left_behind():
    guard = walker()
    stored, counts = guard.encounter.gait, data_counts()
    assert [stored.idle.name, stored.walk.name, stored.run.name] == ["Idle", "Walk", "Run"]
    unrelated = bpy.data.actions.new("Door")
    for walk, message in (
        (None, "'Guard' has no Walk"),
        (unrelated, "'Door' moves no bone of 'Guard'"),
        (stored.idle, "No foot of 'Guard' steps forwards in 'Idle'"),
    ):
        stored.walk = walk
        with pytest.raises(RuntimeError, match=message):
            ops.simulate()
    bpy.data.actions.remove(unrelated)
    assert data_counts() == counts

    stored.walk_speed, stored.run = 1.5, None
    ops.simulate()
    assert guard.animation_data.nla_tracks["Encounter Walk"]
