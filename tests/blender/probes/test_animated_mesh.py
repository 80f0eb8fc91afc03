import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from support.scenes import animate, data_counts, empty, select

import encounter_kit
from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.probes.mesh import PROBE_MESH
from encounter_kit.blender_addon.reading.level import read_level


@pytest.fixture
def hero(scene):
    scene.frame_end = 11
    hero, enemy = empty("Héro"), empty("Enemy")
    animate(hero, "location", {1: (0, 0, 0), 11: (0, 5, 0)})
    animate(enemy, "location", {1: (3, -4, 0), 11: (-7, -4, 0)})
    select(enemy, hero)
    bpy.ops.encounter.add_probe()
    return hero


def shown(name, frame):
    """The world corners of the faces of each material."""
    bpy.context.scene.frame_set(frame)
    obj = bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get())
    places = np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices])
    corners = {}
    for face in obj.data.polygons:
        material = obj.data.materials[face.material_index]
        corners.setdefault(material.name, []).extend(places[list(face.vertices)])
    return {name: np.array(found) for name, found in corners.items()}


def distance(points, point):
    return np.linalg.norm(points - point, axis=1).min()


@pytest.mark.parametrize(("stretch", "scale"), [(1, 1), (2, 0.01)])
def test_without_the_add_on_it_follows_the_animation(scene, hero, tmp_path, stretch, scale):
    scene.render.frame_map_old, scene.unit_settings.scale_length = 100 * stretch, scale
    bpy.ops.encounter.probe_to_mesh()
    assert not len(read_level(bpy.context).whole())
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "probe.blend"))

    encounter_kit.unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "probe.blend"))
        for frame in (1, 3, 5, 11, 40):
            parts, labels = shown("Héro Mesh", frame), shown("Héro Labels", frame)
            start, tip = (bpy.data.objects[name].location for name in ("Héro", "Enemy"))
            ahead = np.array(start) + np.array([0, -1 / scale, 0])
            assert distance(parts["Probe B"], tip) < 1e-4 > distance(parts["Probe A"], ahead)
            assert distance(parts["Probe B"], start) < max(1 / scale, (tip - start).length) / 100
            assert distance(parts["Probe Area"], ahead + tip - start) < 1e-4
            assert set(labels) == {
                f"Probe {name}" for name in ("Plate", "Angle", "A", "B", "Cross")
            }
            assert distance(labels["Probe B"], tip) < 2 / scale
    finally:
        encounter_kit.register()


def test_the_labels_are_blenders_own_text_of_that_frame_and_face_the_camera(scene, hero):
    bpy.ops.encounter.probe_to_mesh()
    bpy.ops.object.camera_add(location=(0, -90, 0), rotation=(np.pi / 2, 0, 0))
    scene.camera = bpy.context.object
    bpy.ops.object.text_add()
    text = bpy.context.object

    for frame, side in ((1, "left"), (11, "right")):
        answer = shown("Héro Labels", frame)["Probe Angle"]
        text.data.body = f"Enemy is in front of Héro, to the {side}"
        bpy.context.view_layer.update()
        size = 0.09 * np.hypot(7, 9)
        assert np.ptp(answer[:, 0]) == pytest.approx(text.dimensions.x * size, rel=0.005)
        assert np.ptp(answer[:, 1]) < 1e-4


def test_it_is_up_to_date_on_every_frame_until_the_animation_changes(scene, hero):
    bpy.ops.encounter.probe_to_mesh()
    scene.frame_set(7)
    assert not is_out_of_date(bpy.context, hero, PROBE_MESH)

    hero.encounter.probe.b.keyframe_insert("location", frame=4)
    assert is_out_of_date(bpy.context, hero, PROBE_MESH)
    bpy.ops.encounter.update_all()
    assert not is_out_of_date(bpy.context, hero, PROBE_MESH)
    hero.name = "Knight"
    bpy.context.view_layer.update()
    assert is_out_of_date(bpy.context, hero, PROBE_MESH)


def test_switching_options_keeps_the_users_modifier_and_leaves_nothing_behind(scene, hero):
    before, stored = data_counts(), hero.encounter.probe
    bpy.ops.encounter.probe_to_mesh()
    once, made = data_counts(), scene.objects["Héro Mesh"]
    mine = made.modifiers.new("Mine", "WELD")

    stored.use_mesh_animation = stored.use_mesh_labels = False
    bpy.ops.encounter.probe_to_mesh()
    assert list(made.modifiers) == [mine] and not bpy.data.node_groups
    assert "Héro Labels" not in scene.objects
    assert distance(shown("Héro Mesh", 11)["Probe B"], (3, -4, 0)) < 1e-4

    stored.use_mesh_animation = stored.use_mesh_labels = True
    bpy.ops.encounter.probe_to_mesh()
    assert [each.name for each in made.modifiers] == ["Probe", "Mine"] and data_counts() == once
    made.modifiers.remove(mine)
    bpy.ops.encounter.clear_bake()
    assert data_counts() == before


@pytest.mark.parametrize(
    ("size", "lens"),
    [
        ((1920, 1080), {}),
        ((600, 1000), {"lens": 90, "shift_x": 0.2}),
        ((1000, 1000), {"sensor_fit": "VERTICAL", "shift_y": -0.1}),
        ((1920, 1080), {"type": "ORTHO", "ortho_scale": 8}),
    ],
)
def test_the_text_stays_in_the_picture_of_a_camera_that_comes_later(scene, hero, size, lens):
    bpy.ops.encounter.probe_to_mesh()
    bpy.ops.object.camera_add(location=(0, -14, 7), rotation=(1.1, 0, 0))
    scene.camera = camera = bpy.context.object
    scene.render.resolution_x, scene.render.resolution_y = size
    for name, value in lens.items():
        setattr(camera.data, name, value)
    animate(camera.data, "lens", {1: camera.data.lens, 11: 1.5 * camera.data.lens})

    for frame in (1, 11):
        parts = shown("Héro Labels", frame)
        seen = {
            name: np.array([world_to_camera_view(scene, camera, Vector(p)) for p in points[::7]])
            for name, points in parts.items()
        }
        assert 0 < seen["Probe Plate"][:, :2].min() < seen["Probe Plate"][:, :2].max() < 1
        assert np.ptp(seen["Probe Angle"][:, 0]) > 0.6


def test_an_older_files_label_nodes_give_way_in_the_same_modifier(scene, hero):
    bpy.ops.encounter.probe_to_mesh()
    outputs, counts = hero.encounter.bakes["PROBE_MESH"].outputs, data_counts()
    outputs["framed label nodes"].name = "label nodes"
    (modifier,) = scene.objects["Héro Labels"].modifiers
    older = modifier.node_group.session_uid
    bpy.ops.encounter.probe_to_mesh()

    assert list(scene.objects["Héro Labels"].modifiers) == [modifier] and data_counts() == counts
    assert modifier.node_group.session_uid != older
