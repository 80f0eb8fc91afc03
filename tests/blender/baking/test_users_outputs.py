"""What the user adds to a result stays through the next bake, or is set aside with a message."""

import bpy
import numpy as np
import pytest
from support.missiles_scenes import add_spiral, bake, outputs
from support.scenes import (
    animate,
    cube,
    data_counts,
    delete,
    duplicate,
    empty,
    evaluated_at,
    matrix_at,
    plane,
    reopen,
    select,
)
from support.simulation_scenes import cast_as

from encounter_kit.blender_addon.baking.bakes import Bake, BakeKind, clear_bake

ops = bpy.ops.encounter
THINGS = BakeKind("THINGS", "Things", "", lambda context, owner: [])


def set_aside():
    return list(bpy.data.collections["Encounter Set Aside"].objects)


def clear(obj):
    select(obj)
    ops.clear_bake()


@pytest.mark.parametrize("ending", ["clear", "fewer"])
def test_a_child_of_a_missile_keeps_its_size_and_rotation(scene, ending):
    spiral, stored = add_spiral(count=2, launch_frame=5)
    missile = bake(spiral)[1]
    child = cube("Child", (1, 2, 3), (1, 2, 3))
    child.rotation_euler = (0.1, 0.2, 0.3)
    before = matrix_at(child, 20)
    select(child, missile)
    bpy.ops.object.parent_set()
    scene.frame_set(1)

    if ending == "clear":
        clear(spiral)
    else:
        stored.count = 1
        bake(spiral)

    np.testing.assert_allclose(matrix_at(child, 1), before, atol=1e-5)


def decorate(missile):
    missile["damage"] = 12
    missile.id_properties_ui("damage").update(description="Mine")
    animate(missile, '["glow"]', {1: 0.0, 11: 1.0})
    missile.driver_add("color", 0).driver.expression = "0.25"
    limit = missile.constraints.new("LIMIT_LOCATION")
    limit.name, limit.use_min_z, limit.min_z = "Floor", True, 50


def assert_decorated(missile):
    assert missile["damage"] == 12
    assert missile.id_properties_ui("damage").as_dict()["description"] == "Mine"
    assert [constraint.name for constraint in missile.constraints] == ["Floor"]
    shown = evaluated_at(missile, 6)
    found = shown["glow"], shown.color[0], shown.matrix_world[2][3]
    assert found == pytest.approx((0.5, 0.25, 50))


def test_what_a_missile_was_given_goes_to_the_one_that_replaces_it():
    spiral, stored = add_spiral(projectile=cube("Shell"))
    (missile,) = bake(spiral)
    decorate(missile)
    missile.data.materials.append(None)
    missile.material_slots[0].link = "OBJECT"
    missile.material_slots[0].material = bpy.data.materials.new("Mine")
    sentry = cast_as(empty("Sentry"), "sector", target=missile)
    bake(spiral)
    counts = data_counts()

    for color in ((1, 0, 0, 1), (0, 1, 0, 1)):
        stored.projectile.color = color
        (missile,) = bake(spiral)

    assert missile.color[1] == 1 and missile.name == "Spiral Missile 001"
    assert_decorated(missile)
    assert missile.material_slots[0].material.name == "Mine"
    assert sentry.encounter.sector.target == missile and data_counts() == counts


@pytest.mark.parametrize("ending", ["clear", "fewer"])
def test_a_missile_with_additions_is_set_aside_when_it_goes(ending, tmp_path, capfd):
    spiral, stored = add_spiral(count=3)
    decorate(bake(spiral)[2])
    bake(spiral)

    if ending == "clear":
        clear(spiral)
    else:
        stored.count = 1
        bake(spiral)

    assert "are in 'Spiral Missile 003 Edited'" in capfd.readouterr().out
    reopen(tmp_path)
    (kept,) = set_aside()
    assert_decorated(kept)
    assert not kept.visible_get() and not kept.encounter_baked


def test_a_missile_whose_modifier_cannot_go_along_is_set_aside():
    spiral, stored = add_spiral()
    bake(spiral)[0].modifiers.new("Mine", "BEVEL")

    stored.projectile = cube("Shell")
    (missile,) = bake(spiral)

    assert [modifier.name for modifier in set_aside()[0].modifiers] == ["Mine"]
    assert missile.name == "Spiral Missile 001"


def test_an_edited_rocket_stays_until_its_size_changes(capfd):
    spiral, stored = add_spiral()
    bake(spiral)[0].data.vertices[0].co = (7, 7, 7)

    stored.turns = 1
    assert bake(spiral)[0].data.vertices[0].co[:] == (7, 7, 7)
    assert "Your changes" not in capfd.readouterr().out
    stored.size = 2
    assert bake(spiral)[0].data.vertices[0].co[:] != (7, 7, 7)

    assert [obj.data.vertices[0].co[:] for obj in set_aside()] == [(7, 7, 7)]
    assert "Your changes" in capfd.readouterr().out


def test_a_mesh_that_the_user_gave_a_missile_is_set_aside():
    spiral, _ = add_spiral()
    (missile,) = bake(spiral)
    mine = missile.data = missile.data.copy()

    bake(spiral)

    assert [obj.data for obj in set_aside()] == [mine]


def test_a_trails_material_slot_stays_until_the_setting_is_changed(capfd):
    spiral, stored = add_spiral()
    bake(spiral)
    mine = bpy.data.materials.new("Mine")
    outputs(spiral, "Trails", "MESH")[0].material_slots[0].material = mine

    for name, value in (("seed", 1), ("turns", 12), ("trail_width", 1), ("seed", 2)):
        setattr(stored, name, value)
        bake(spiral)
        assert outputs(spiral, "Trails", "MESH")[0].material_slots[0].material == mine
    stored.trail_material = bpy.data.materials.new("Chosen")
    bake(spiral)

    assert outputs(spiral, "Trails", "MESH")[0].material_slots[0].material.name == "Chosen"
    assert mine.use_fake_user and "took your material 'Mine' off" in capfd.readouterr().out
    assert "Encounter Set Aside" not in bpy.data.collections


def test_a_trails_paint_is_set_aside_when_its_shape_changes():
    spiral, stored = add_spiral()
    bake(spiral)
    outputs(spiral, "Trails", "MESH")[0].data.color_attributes[0].data[0].color = (0, 1, 0, 1)

    stored.trail_width = 1
    bake(spiral)

    assert [obj.data.color_attributes[0].data[0].color[:] for obj in set_aside()] == [(0, 1, 0, 1)]


@pytest.mark.parametrize("ending", ["clear", "wider"])
def test_a_duplicate_of_the_spiral_does_not_count_as_keeping_an_edited_trail(ending):
    spiral, stored = add_spiral()
    bake(spiral)
    outputs(spiral, "Trails", "MESH")[0].data.vertices[0].co = (7, 7, 7)
    copy = duplicate(spiral)

    if ending == "clear":
        clear(spiral)
    else:
        stored.trail_width = 1
        bake(spiral)
    delete(copy)

    assert [obj.data.vertices[0].co[:] for obj in set_aside()] == [(7, 7, 7)]
    assert all(block.users for block in (*bpy.data.meshes, *bpy.data.materials))


def mapped_room():
    bpy.context.scene.frame_end = 2
    plane(size=(4, 4))
    cast_as(empty("Guard", (0, 1, 0)), "sector")
    select()
    ops.map_exposure()
    return bpy.context.scene.encounter.exposure_map


def test_a_cube_joined_into_the_map_survives_and_blocks_nothing(capfd):
    exposure_map = mapped_room()
    cells, unseen = len(exposure_map.data.polygons), exposure_map["area_never_seen"]
    select(cube("Mine", (0, 0, 1.5)), exposure_map)
    bpy.ops.object.join()

    select()
    ops.map_exposure()
    bpy.context.view_layer.layer_collection.children["Encounter Set Aside"].hide_viewport = False
    ops.map_exposure()

    (kept,) = set_aside()
    assert (0.5, 0.5, 2) in [vertex.co[:] for vertex in kept.data.vertices]
    assert (len(exposure_map.data.polygons), exposure_map["area_never_seen"]) == (cells, unseen)
    assert "are in 'Exposure Map Edited'" in capfd.readouterr().out


def test_looking_at_a_map_is_no_edit(scene, tmp_path):
    exposure_map = mapped_room()
    scene.encounter.exposure_stance = "CROUCHED"
    exposure_map.data.name = exposure_map.data.materials[0].name = "Renamed"
    select(exposure_map)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="INVERT")
    bpy.ops.object.mode_set(mode="OBJECT")
    reopen(tmp_path)

    ops.clear_bake()

    assert (len(bpy.data.objects), len(bpy.data.meshes), len(bpy.data.materials)) == (2, 1, 0)


def bake_things(owner):
    """It sets the lens and rebuilds the nodes each time, and makes the material once."""
    with Bake(bpy.context, THINGS, owner) as bake:
        camera = bake.outputs.data("camera", lambda: bpy.data.cameras.new("Lens"))
        tree = bake.outputs.data("tree", lambda: bpy.data.node_groups.new("Tree", "ShaderNodeTree"))
        material = bake.outputs.data("material", lambda: bpy.data.materials.new("Paint"))
        camera.lens = 20
        tree.nodes.clear()
        tree.nodes.new("ShaderNodeMath")
    return camera, tree, material


def test_any_kind_of_output_is_protected_and_only_what_was_overwritten_is_set_aside():
    owner = empty()
    camera, tree, material = bake_things(owner)
    camera.lens, material.roughness = 85, 0.125
    tree.nodes[0].inputs[0].default_value = 42

    bake_things(owner)
    bake_things(owner)

    assert (camera.lens, [obj.data.lens for obj in set_aside()]) == (20, [85])
    assert bpy.data.node_groups["Tree Edited"].nodes[0].inputs[0].default_value == 42
    assert [each.roughness for each in bpy.data.materials] == [0.125]
    clear_bake(bpy.context.scene, THINGS, owner)
    assert material.use_fake_user and (len(bpy.data.cameras), len(bpy.data.node_groups)) == (1, 1)
