"""Keyed progress, notes on single missiles, and the launch phase."""

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from numpy.testing import assert_allclose
from support.missiles import distances_to
from support.missiles_look import puffs_at
from support.missiles_scenes import (
    add_spiral,
    bake,
    key_progress,
    keyed_path,
    outputs,
    tower_shot,
)
from support.scenes import (
    animate,
    cube,
    data_counts,
    delete,
    duplicate,
    empty,
    evaluated_at,
    fcurves,
    link,
    matrix_at,
    position_at,
    push_down,
    reopen,
    select,
)

import encounter_kit
from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.missiles.flight.bake import FLIGHT

SMOKY = {"trail_style": "SMOKE", "impact": "BLAST"}
HANG_AND_SNAP = {11: 0, 31: 0.4, 71: 0.4, 75: 1}


def is_stale(obj):
    return is_out_of_date(bpy.context, obj, FLIGHT)


@pytest.mark.parametrize("interpolation", ["BEZIER", "QUINT", "BACK"])
def test_a_missile_is_where_its_progress_says_and_the_keys_time_the_flight(interpolation):
    obj, _ = add_spiral(radius=0, use_trails=False)
    key_progress(obj, {5: 0, 10: 0, 30: 0.5, 40: 0.3, 80: 1, 90: 1}, interpolation)
    (missile,), (curve,) = bake(obj), fcurves(obj)
    for frame in np.arange(10, 80, 1.5):
        wanted = 30 * np.clip(curve.evaluate(frame), 0, 1)
        assert position_at(missile, frame)[1] == pytest.approx(wanted, abs=0.004)
    assert (missile["launch_frame"], missile["hit"]) == (10, "Target")
    assert missile["hit_frame"] == 80 or (interpolation == "BACK" and missile["hit_frame"] < 60)
    assert not is_stale(obj)
    curve.keyframe_points[2].handle_right.y += 0.1
    assert is_stale(obj)


def test_flame_smoke_blast_and_camera_keep_to_a_hang_and_a_snap(scene):
    obj, _ = add_spiral(size=1, radius=0.5, trail_life=0.5, **SMOKY)
    key_progress(obj, HANG_AND_SNAP)
    (missile,) = bake(obj)
    for frame in (20, 40, 69, 73):
        (flame,) = puffs_at("Spiral Smoke", frame).of("Missile Flame").places
        assert_allclose(flame, (matrix_at(missile, frame) @ (0, 0.42, 0, 1))[:3], atol=0.1)
    assert np.ptp(puffs_at("Spiral Smoke", 69).places[:, 1]) < 1.5  # the trail has gone meanwhile
    assert [len(puffs_at("Spiral Blasts", frame).places) > 0 for frame in (74, 75)] == [False, True]
    select(missile)
    bpy.ops.encounter.add_chase_camera()
    for frame in range(5, 85, 2):
        x, y, depth = world_to_camera_view(scene, scene.camera, Vector(position_at(missile, frame)))
        assert 0.1 < x < 0.9 and 0.1 < y < 0.9 and 3 < depth < 10


def test_progress_that_cannot_time_a_flight_gets_a_sentence():
    obj, spiral = add_spiral()
    spiral.progress = 0.5
    assert bake(obj)[0]["hit_frame"] == 49
    key_progress(obj, {1: 0})
    with pytest.raises(RuntimeError, match="Progress never changes"):
        bake(obj)
    key_progress(obj, {20: 1})
    push_down(obj)
    with pytest.raises(RuntimeError, match="NLA strip"):
        bake(obj)


def test_smoke_and_ribbons_begin_at_the_ignition():
    launch = {"use_eject": True, "eject_distance": 3, "eject_time": 0.25, "hang_time": 0.25}
    obj, spiral = add_spiral(radius=0, **launch, **SMOKY)
    (missile,) = bake(obj)
    assert missile["ignition_frame"] == 13
    assert [len(puffs_at("Spiral Smoke", frame).places) > 0 for frame in (12, 14)] == [False, True]
    spiral.trail_style = "RIBBON"
    bake(obj)
    ribbon = evaluated_at(outputs(obj, "Trails", "MESH")[0], 20).data
    assert min(vertex.co.z for vertex in ribbon.vertices) > 2


def test_every_note_is_kept_through_a_new_bake_and_a_reopening_and_plays_alone(tmp_path, capfd):
    hoop, camera = cube("Hoop", (7, 12, 5)), link("Eye", bpy.data.cameras.new("Eye"))
    obj, spiral = add_spiral(count=5, aim="HOMING", use_facing=True, use_eject=True, **SMOKY)
    spiral.avoid_level, spiral.flyer, spiral.look_at = True, camera, spiral.target
    animate(spiral.target, "location", {1: (0, 30, 0), 101: (10, 30, 0)})
    key_progress(obj, {21: 0, 41: 0.5, 51: 0.5, 71: 1}, "BEZIER")
    diverted, late, downed, _ = bake(obj)
    launch = late["launch_frame"]
    diverted.encounter.note.via, late.encounter.note.delay = hoop, 9
    downed.encounter.note.end_frame = 60
    assert is_stale(obj)
    spiral.target.delta_location = (0, 5, 3)
    # Missiles that go and come back, or are made anew, get their notes again.
    for changes in ({"count": 2}, {"count": 5, "projectile": cube("Dart", (-50, 0, 0))}):
        for name, value in changes.items():
            setattr(spiral, name, value)
        bake(obj)
    assert "Warning" not in capfd.readouterr().out and not any(
        "Edited" in o.name for o in bpy.data.objects
    )

    objects = reopen(tmp_path)
    assert not is_stale(objects["Spiral"])
    missiles = [objects["Eye"], *(objects[f"Spiral Missile 00{n}"] for n in range(2, 6))]
    notes = [
        (m.encounter.note.via, m.encounter.note.delay, m.encounter.note.end_frame) for m in missiles
    ]
    assert notes[1:4] == [(objects["Hoop"], 0, 0), (None, 9, 0), (None, 0, 60)]
    assert distances_to(keyed_path(missiles[1]), [(7, 12, 5)]) < 0.01
    assert missiles[2]["launch_frame"] == pytest.approx(launch + 9)
    assert (missiles[3]["hit_frame"], missiles[3]["hit"]) == (60, "")
    blast = puffs_at("Spiral Blasts", 60).places
    assert_allclose(blast.mean(axis=0), position_at(missiles[3], 60), atol=0.5)
    for missile in (missiles[n] for n in (0, 1, 2, 4)):
        frame = missile.get("hit_frame", 71)
        assert_allclose(position_at(missile, frame), ((frame - 1) / 10, 35, 3), atol=1e-3)

    def played():
        names = "Eye", *(f"Spiral Missile 00{n}" for n in range(2, 6))
        poses = [
            matrix_at(bpy.data.objects[name], frame) for name in names for frame in (15, 45, 62)
        ]
        return poses, puffs_at("Spiral Smoke", 62).places, puffs_at("Spiral Blasts", 62).places

    before = played()
    encounter_kit.unregister()
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    for alone, with_add_on in zip(played(), before, strict=True):
        assert_allclose(alone, with_add_on)


def test_notes_outlast_clear_bake_and_one_whose_via_is_deleted_can_be_removed():
    obj, _ = add_spiral(count=2, use_trails=False)
    hoop, before = empty("Hoop", (5, 9, 0)), data_counts()
    bake(obj)[1].encounter.note.via = hoop
    bpy.ops.encounter.clear_bake()
    assert data_counts() == before and bake(obj)[1].encounter.note.via == hoop
    hoop.location.z = 3
    assert is_stale(obj)
    delete(hoop)
    with pytest.raises(RuntimeError, match="Missile 2 of 'Spiral' has lost its via"):
        bake(obj)
    bpy.ops.encounter.remove_note(missile=1)
    assert bake(obj)[1].encounter.note.via is None


def test_a_duplicate_of_a_missile_is_not_taken_for_the_original():
    _, missile = bake(add_spiral(count=2)[0])
    select(missile)
    assert bpy.ops.encounter.detach_missile.poll()
    duplicate(missile)
    assert not bpy.ops.encounter.detach_missile.poll()


def test_a_missile_goes_round_a_tower_and_still_by_its_via():
    obj, spiral = tower_shot()
    spiral.count, spiral.use_trails = 2, False
    bake(obj)[1].encounter.note.via = empty("Hoop", (-1, 9, 3))
    path = keyed_path(bake(obj)[1])
    assert distances_to(path, [(-1, 9, 3)]) < 0.05
    assert (np.abs(path - (0, 0, 10)) - (4, 4, 10)).max(axis=1).min() > 0.3


def test_a_missile_that_has_hit_before_its_end_frame_says_so(capfd):
    obj, _ = add_spiral(use_trails=False)
    bake(obj)[0].encounter.note.end_frame = 60
    assert bake(obj)[0]["hit"] == "Target" and "before it is shot down" in capfd.readouterr().out


def test_a_detached_missile_keeps_its_launch_its_pace_and_its_end():
    obj, _ = add_spiral(count=2, use_eject=True, **SMOKY)
    key_progress(obj, {21: 0, 41: 0.4, 51: 0.4, 71: 1})
    missile = bake(obj)[1]
    missile.encounter.note.end_frame, frames = 66, range(10, 67, 4)
    bake(obj)
    before = [position_at(missile, frame) for frame in frames]
    select(missile)
    bpy.ops.encounter.detach_missile()
    solo = bpy.context.object
    assert_allclose([position_at(bake(solo)[0], f) for f in frames[::7]], before[::7], atol=0.03)
    assert len(puffs_at(f"{solo.name} Blasts", 66).places) > 0
