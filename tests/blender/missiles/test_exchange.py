"""A volley, written in other programs' formats and read back."""

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.missiles_look import slide_keys
from support.missiles_scenes import add_spiral, bake, outputs
from support.scenes import data_counts, evaluated_at, position_at

FRAMES = (12, 30)


def through_fbx(path):
    bpy.ops.export_scene.fbx(
        filepath=f"{path}.fbx",
        bake_anim_use_all_actions=False,
        bake_anim_use_nla_strips=False,
        bake_anim_simplify_factor=0,
    )
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=f"{path}.fbx", anim_offset=0)


def through_usd(path):
    bpy.ops.wm.usd_export(filepath=f"{path}.usdc", export_animation=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.usd_import(filepath=f"{path}.usdc")


def through_alembic(path):
    bpy.ops.wm.alembic_export(filepath=f"{path}.abc", as_background_job=False)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.alembic_import(filepath=f"{path}.abc", as_background_job=False)


def through_glb(path):
    bpy.ops.encounter.export(filepath=f"{path}.json", engine="GODOT", use_glb=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=f"{path}.glb")


def box_at(name, frame):
    obj = evaluated_at(bpy.data.objects[name], frame)
    points = np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices])
    return points.min(axis=0), points.max(axis=0)


def boxes_of(word):
    """The bounds over time of each object whose mesh has this word in its name."""
    names = [obj.name for obj in bpy.data.objects if obj.type == "MESH" and word in obj.data.name]
    return np.array([[box_at(name, frame) for frame in FRAMES] for name in names])


def assert_same_boxes(back, before):
    assert len(back) == len(before) == 2
    assert min(np.abs(order - before).max() for order in (back, back[::-1])) < 2e-3


def short_volley(scene, **settings):
    scene.frame_end = 36
    return add_spiral(count=2, hit_frame=33, turns=1, radius=3, **settings)[0]


@pytest.mark.parametrize("through", [through_fbx, through_usd, through_alembic])
def test_each_missile_and_its_own_ribbon_come_back_where_they_were(scene, tmp_path, through):
    bake(short_volley(scene))
    rockets, ribbons = boxes_of("Rocket"), boxes_of("Trail")
    scene.frame_set(1)

    through(tmp_path / "volley")

    assert_same_boxes(boxes_of("Rocket"), rockets)
    assert_same_boxes(boxes_of("Trail"), ribbons)
    if through is through_fbx:
        for name in ("Spiral Trail 001", "Spiral Trail 002"):
            assert bpy.data.objects[name].find_armature().name == f"{name} Rig"


@pytest.mark.parametrize("through", [through_fbx, through_usd, through_alembic])
def test_the_missiles_of_a_smoky_volley_come_back_too(scene, tmp_path, through):
    bake(short_volley(scene, trail_style="SMOKE", trail_width=2, trail_life=0.2))
    rockets = boxes_of("Rocket")
    scene.frame_set(1)
    through(tmp_path / "volley")
    assert_same_boxes(boxes_of("Rocket"), rockets)


def test_the_glb_of_a_smoky_volley_has_ribbons_behind_the_missiles_as_retimed(scene, tmp_path):
    obj = short_volley(scene, trail_color=(0, 1, 0))
    bake(obj)
    ribbons = [box_at(skin.name, 24) for skin in outputs(obj, "Trails", "MESH")]
    obj.encounter.spiral.trail_style, obj.encounter.spiral.impact = "SMOKE", "BLAST"
    slide_keys(bake(obj)[1], 6)
    bpy.ops.object.select_all(action="SELECT")
    before = data_counts()
    bpy.ops.encounter.export(filepath=str(tmp_path / "first.json"), use_glb=True)
    assert data_counts() == before

    through_glb(tmp_path / "volley")

    # The clip starts at time 0, which was frame 1.
    back = [box_at("Spiral Trail 001", 23), box_at("Spiral Trail 002", 29)]
    assert_allclose(back, ribbons, atol=0.1)
    paint = np.array(
        [each.color for each in bpy.data.objects["Spiral Trail 002"].data.color_attributes[0].data]
    )
    assert paint[:, 1].min() > 0.99 and np.median(paint[:, 0]) < 0.01
    assert paint[:, 3].min() == 0 and paint[:, 3].max() > 0.99
    assert position_at(bpy.data.objects["Spiral Missile 001"], 32) == pytest.approx(
        (0, 30, 0), abs=1e-3
    )
