"""Time Stretching maps the frame that plays to another frame of the keys."""

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.missiles_look import puffs_at
from support.missiles_scenes import add_spiral, bake, outputs
from support.scenes import animate, evaluated_at, matrix_at, position_at, select

STRETCHES = pytest.mark.parametrize("new", [50, 200])


@STRETCHES
def test_smoke_blasts_and_the_chase_camera_play_on_the_same_frames_as_without(scene, new):
    obj, _ = add_spiral(trail_style="SMOKE", impact="BLAST")
    select(bake(obj)[0])
    bpy.ops.encounter.add_chase_camera()
    camera = bpy.context.object

    def seen():
        shots = (("Spiral Smoke", 30), ("Spiral Smoke", 70), ("Spiral Blasts", 54))
        return [*(puffs_at(*shot).places for shot in shots), matrix_at(camera, 30)]

    plain = seen()
    scene.render.frame_map_new = new
    bake(obj)
    for now, was in zip(seen(), plain, strict=True):
        assert len(was) > 3
        assert_allclose(now, was, atol=0.01)
    assert [len(puffs_at("Spiral Blasts", frame).places) > 0 for frame in (48, 49)] == [False, True]


@STRETCHES
def test_the_users_effect_starts_on_the_hit_and_plays_as_fast_as_its_original(scene, new):
    scene.render.frame_map_new = new
    bpy.ops.object.light_add(location=(40, 0, 0))
    lamp = bpy.context.object
    animate(lamp, "location", {100: (40, 0, 0), 120: (40, 0, 4)})
    for frame, energy in ((100, 0), (120, 8)):
        lamp.data.energy = energy
        lamp.data.keyframe_insert("energy", frame=frame)
    obj, _ = add_spiral(radius=0, impact="OBJECT", impact_object=lamp)
    bake(obj)
    (copy,) = outputs(obj, "Effects", "LIGHT")

    assert [evaluated_at(copy, frame).hide_render for frame in (48, 49)] == [True, False]
    halfway = 49 + 10 * new // 100
    assert position_at(copy, halfway) == pytest.approx((0, 28, 0), abs=1e-3)
    assert evaluated_at(copy, halfway).data.energy == pytest.approx(4, abs=1e-3)


@STRETCHES
def test_the_ribbons_of_an_export_keep_up_with_their_missiles(scene, tmp_path, new):
    scene.render.frame_map_new, scene.frame_end = new, 50
    bake(add_spiral(radius=0, trail_style="SMOKE")[0])
    bpy.ops.encounter.export(filepath=str(tmp_path / "shot.json"), engine="GODOT", use_glb=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "shot.glb"))

    # The clip starts at time 0, which was frame 1.
    ribbon = evaluated_at(bpy.data.objects["Spiral Trail 001"], 24)
    head = np.max([(ribbon.matrix_world @ vertex.co).y for vertex in ribbon.data.vertices])
    assert head == pytest.approx(15, abs=0.01)
