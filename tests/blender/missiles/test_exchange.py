"""A volley, written in other programs' formats and read back."""

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.missiles_look import slide_keys
from support.missiles_scenes import add_spiral, bake, flapping_rig, outputs
from support.scenes import (
    cube,
    data_counts,
    empty,
    evaluated_at,
    key_dump,
    link,
    matrix_at,
    position_at,
)

FRAMES = (12, 30)


IMPORTERS = {
    "fbx": lambda path: bpy.ops.import_scene.fbx(filepath=path, anim_offset=0),
    "usdc": lambda path: bpy.ops.wm.usd_import(filepath=path),
    "abc": lambda path: bpy.ops.wm.alembic_import(filepath=path, as_background_job=False),
}


def through(path):
    def state():
        objects = [(obj.data, len(obj.constraints), key_dump(obj)) for obj in bpy.data.objects]
        return objects, data_counts()

    before = state()
    assert bpy.ops.encounter.export_shot(filepath=str(path)) == {"FINISHED"}
    assert state() == before
    bpy.ops.wm.read_homefile(use_empty=True)
    IMPORTERS[path.suffix[1:]](str(path))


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


def assert_same_boxes(back, before, within=2e-3):
    assert len(back) == len(before) == 2
    assert min(np.abs(order - before).max() for order in (back, back[::-1])) < within


def short_volley(scene, **settings):
    scene.frame_end = 36
    return add_spiral(count=2, hit_frame=33, turns=1, radius=3, **settings)[0]


@pytest.mark.parametrize("style", ["RIBBON", "SMOKE"])
@pytest.mark.parametrize("suffix", IMPORTERS)
def test_each_missile_and_its_own_ribbon_come_back_where_they_were(scene, tmp_path, suffix, style):
    obj = short_volley(scene)
    bake(obj)
    rockets, ribbons = boxes_of("Rocket"), boxes_of("Trail")
    obj.encounter.spiral.trail_style, obj.encounter.spiral.impact = style, "BLAST"
    bake(obj)[0].hide_set(True)
    cube("Scenery", (50, 0, 0))
    scene.frame_end = 5

    through(tmp_path / f"volley.{suffix}")

    assert_same_boxes(boxes_of("Rocket"), rockets)
    assert_same_boxes(boxes_of("Trail"), ribbons, 2e-3 if style == "RIBBON" else 0.1)
    assert sum(obj.type == "MESH" for obj in bpy.data.objects) == 4
    for rocket in (obj for obj in bpy.data.objects if obj.data and "Rocket" in obj.data.name):
        assert np.ptp(box_at(rocket.name, 38), axis=0).max() < 1e-3
    for name in ("Spiral Trail 001", "Spiral Trail 002") if suffix == "fbx" else ():
        assert bpy.data.objects[name].find_armature().name == f"{name} Rig"


@pytest.mark.parametrize("suffix", IMPORTERS)
def test_a_flying_camera_and_copies_of_a_rig_come_back(scene, tmp_path, suffix):
    eye, bird = link("Eye", bpy.data.cameras.new("Eye")), flapping_rig()
    eye.parent = empty("Crane", (1, 2, 3))
    obj = short_volley(scene, flyer=eye, projectile=bird, use_trails=False)
    obj.encounter.spiral.count, obj.encounter.spiral.stagger = 3, 5
    bake(obj)
    skins = [part.name for part in outputs(obj, "Parts")]
    birds = np.array([[box_at(name, frame) for frame in FRAMES] for name in skins])
    poses = [matrix_at(eye, frame) for frame in FRAMES]

    through(tmp_path / f"volley.{suffix}")

    (eye,) = (obj for obj in bpy.data.objects if obj.type == "CAMERA")
    assert_allclose([matrix_at(eye, frame) for frame in FRAMES], poses, atol=1e-3)
    assert_same_boxes(boxes_of(""), birds)


def test_export_shot_leaves_the_scene_as_found_and_keeps_a_file_that_it_did_not_write(
    scene, tmp_path
):
    (missile, _), path = bake(short_volley(scene)), tmp_path / "shot.fbx"
    place = position_at(missile, 7)
    path.write_text("mine")
    bpy.ops.encounter.export_shot(filepath=str(tmp_path / "shot"))
    assert (tmp_path / "shot.fbx.1.bak").read_text() == "mine" and path.stat().st_size > 9999
    assert (scene.frame_current, len(bpy.data.scenes)) == (7, 1)
    assert_allclose(missile.matrix_world.translation, place)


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
