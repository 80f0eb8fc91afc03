import math

import bmesh
import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.scenes import data_counts, delete, duplicate, empty, select

from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.probes.gizmos import ENCOUNTER_GGT_probe
from encounter_kit.blender_addon.probes.mesh import PROBE_MESH
from encounter_kit.blender_addon.probes.overlay import probe_drawing
from encounter_kit.blender_addon.probes.reading import live_reading
from encounter_kit.blender_addon.reading.level import read_level
from encounter_kit.core import EncounterError


def probe_of(a=(3, 0, 0), b=(0, 1, 0), at=(10, 20, 1)):
    """Its mesh is a still one; test_animated_mesh.py has the other."""
    origin = empty("O", at)
    empty("A", np.add(at, a)), empty("B", np.add(at, b))
    bpy.ops.encounter.add_probe(origin="O", a="A", b="B")
    origin.encounter.probe.use_mesh_animation = origin.encounter.probe.use_mesh_labels = False
    return origin


def labels(origin):
    return "\n".join(label.text for label in probe_drawing(bpy.context, origin).labels)


def world_vertices(obj):
    bpy.context.view_layer.update()
    return np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices])


@pytest.mark.parametrize("unit_scale", [1, 0.01])
def test_one_click_makes_a_probe_of_the_same_size_at_any_unit_scale(scene, unit_scale):
    scene.unit_settings.scale_length = unit_scale
    scene.cursor.location = (5, 6, 7)
    bpy.ops.encounter.add_probe()
    origin = bpy.context.object
    assert origin.encounter.probe.enabled and tuple(origin.location) == (5, 6, 7)
    probe = live_reading(bpy.context, origin).probe
    assert_allclose(probe.a, (1.5, 0, 0), atol=1e-5)
    assert math.degrees(probe.angle) == pytest.approx(60, abs=1e-3)


def test_a_second_click_makes_a_second_probe(scene):
    bpy.ops.encounter.add_probe()
    bpy.ops.encounter.add_probe()
    assert len(scene.objects) == 6


def test_the_active_object_is_the_origin_and_missing_tips_are_made_beside_it():
    hero, enemy = empty("Hero", (9, 0, 0)), empty("Enemy", (0, 5, 0))
    select(hero)
    bpy.ops.encounter.add_probe(a="Enemy")
    assert hero.encounter.probe.a == enemy
    assert (hero.encounter.probe.b.location - hero.location).length == pytest.approx(1.5)


def test_bad_choices_get_a_message_and_make_nothing(scene):
    select(*(empty(name) for name in "WXYZ"))
    with pytest.raises(RuntimeError, match="takes three objects"):
        bpy.ops.encounter.add_probe()
    with pytest.raises(RuntimeError, match="no object 'Nobody'"):
        bpy.ops.encounter.add_probe(a="Nobody")
    assert len(scene.objects) == 4


def test_the_labels_give_the_numbers_and_follow_the_options():
    origin = probe_of(a=(3, 0, 4), b=(0, -2, 0))
    for expected in ("abeam, right", "90.0°, signed -90.0°", "a·b = 0.000 m²", "|a×b| = 10.000 m²"):
        assert expected in labels(origin)
    origin.encounter.probe.show_distance = True
    for expected in (f"distance {29**0.5:.3f} m", "Δx -3.000 m", "Δy -2.000 m", "Δz -4.000 m"):
        assert expected in labels(origin)
    origin.encounter.probe.normalize = True
    assert "|a×b| = 1.000\n" in labels(origin)


def test_only_a_left_handed_engine_gets_an_arrow_of_its_own(scene):
    origin = probe_of()
    origin.encounter.probe.show_engine_cross = True
    assert "a×b in" not in labels(origin)
    scene.encounter.engine = "UNITY"
    places = {label.text: label.position for label in probe_drawing(bpy.context, origin).labels}
    assert_allclose(places["a×b in Unity"], (10, 20, 1 - 3))


def test_parallel_zero_and_deleted_tips_say_so():
    origin = probe_of(a=(1, 2, 3), b=(2, 4, 6))
    assert "parallel" in labels(origin)
    bpy.data.objects["A"].location = origin.location
    assert "a is zero" in labels(origin)
    delete(bpy.data.objects["B"])
    with pytest.raises(EncounterError, match="'O' has no B"):
        labels(origin)


def test_an_idle_redraw_computes_nothing():
    origin = probe_of()
    assert probe_drawing(bpy.context, origin) is probe_drawing(bpy.context, origin)


def test_a_handle_puts_a_parented_tip_where_it_is_dragged(scene):
    scene.unit_settings.scale_length = 0.5
    origin, tip, rig = probe_of(), bpy.data.objects["A"], empty("Rig", (1, 2, 3))
    rig.rotation_euler, rig.scale, tip.parent = (0.3, 0.2, 1), (2, -1, 3), rig
    handle = ENCOUNTER_GGT_probe.handles(bpy.context, origin)[0]
    tip.location = handle.value_at(np.array([4.0, 5, 6]))
    bpy.context.view_layer.update()
    assert_allclose(tip.matrix_world.translation, (8, 10, 12), atol=1e-4)


@pytest.mark.parametrize("unit_scale", [1, 0.01])
def test_the_mesh_reaches_each_tip_and_its_arrows_are_closed_solids(scene, unit_scale):
    scene.unit_settings.scale_length = unit_scale
    probe_of(a=np.array([3, 0, 0]) / unit_scale, b=np.array([0, 1, 0]) / unit_scale, at=(0, 0, 0))
    bpy.ops.encounter.probe_to_mesh()
    made = bpy.data.objects["O Mesh"]
    assert not made.data.validate()
    for tip in ((3, 0, 0), (0, 1, 0), (0, 0, 3), (3, 1, 0)):
        assert np.linalg.norm(world_vertices(made) * unit_scale - tip, axis=1).min() < 1e-5
    solid = bmesh.new()
    solid.from_mesh(made.data)
    assert sum(not edge.is_contiguous for edge in solid.edges) == 4  # the parallelogram's rim
    assert solid.calc_volume(signed=True) > 0
    top = max(made.data.polygons, key=lambda face: face.center.z)
    red, green, blue, _ = made.data.materials[top.material_index].diffuse_color
    assert min(red, green) > 0.7 and blue < 0.1
    assert not len(read_level(bpy.context).fixed)


def test_the_mesh_goes_out_of_date_is_replaced_and_is_cleared():
    origin = probe_of()
    before = data_counts()
    bpy.ops.encounter.probe_to_mesh()
    once = data_counts()
    assert not is_out_of_date(bpy.context, origin, PROBE_MESH)
    bpy.data.objects["A"].location.x += 1
    assert is_out_of_date(bpy.context, origin, PROBE_MESH)
    bpy.ops.encounter.probe_to_mesh()
    assert data_counts() == once
    assert world_vertices(bpy.data.objects["O Mesh"])[:, 0].max() == pytest.approx(14, abs=0.02)
    bpy.ops.encounter.clear_bake()
    assert data_counts() == before


def test_a_duplicates_mesh_leaves_the_originals_alone():
    origin = probe_of()
    bpy.ops.encounter.probe_to_mesh()
    first = world_vertices(bpy.data.objects["O Mesh"])
    duplicate(origin).location.z += 2
    bpy.ops.encounter.probe_to_mesh()
    assert len(bpy.data.meshes) == 2
    assert_allclose(world_vertices(bpy.data.objects["O Mesh"]), first)


def test_a_probe_without_length_makes_no_mesh():
    probe_of(a=(0, 0, 0), b=(0, 0, 0))
    with pytest.raises(RuntimeError, match="on its origin"):
        bpy.ops.encounter.probe_to_mesh()
    assert not bpy.data.meshes


def test_tips_are_made_beside_an_origin_that_is_disabled_in_viewports():
    origin = empty("Origin")
    origin.hide_viewport = True
    bpy.context.view_layer.update()
    origin.location.x = 50
    bpy.ops.encounter.add_probe(origin="Origin")
    assert tuple(origin.encounter.probe.b.location) == (51.5, -3, 0)


def test_a_mesh_that_is_parented_to_its_probe_stays_on_it(scene):
    bpy.ops.encounter.add_probe()
    bpy.ops.encounter.probe_to_mesh()
    origin, mesh = scene.objects["Probe"], scene.objects["Probe Mesh"]
    mesh.parent, origin.location = origin, (3, 0, 0)
    bpy.ops.encounter.probe_to_mesh()
    bpy.context.view_layer.update()
    assert tuple(mesh.matrix_world.translation) == (3, 0, 0)
