"""The .glb, played by Blender's importer and compared with the scene that it came from."""

import errno
import json
import os
from pathlib import Path

import bpy
import pytest
from numpy.testing import assert_allclose
from support.engines_scene import add_volley, export
from support.scenes import animate, cube, empty, link, matrix_at, poly_curve, select


def moving(obj):
    animate(obj, "location", {1: (0, 0, 0), 20: (9, 0, 0)})
    return obj


def held_still_by_a_constraint(part):
    part.constraints.new("COPY_TRANSFORMS").target = empty("Anchor", (1, 2, 3))
    return moving(empty("Parent"))


def on_a_posed_bone(part):
    select(rig := link("Rig", bpy.data.armatures.new("Rig")))
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("Arm").tail = (1, 0, 0)
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.pose.bones["Arm"].rotation_quaternion = (0.6, 0.8, 0, 0)
    part.parent, part.parent_type, part.parent_bone = rig, "BONE", "Arm"
    return rig


def on_a_path(part):
    path = poly_curve("Path", [(0, 0, 0), (9, 0, 0)])
    path.data.use_path = True
    animate(path.data, "eval_time", {1: 0, 20: 100})
    return path


def on_a_camera(part):
    return moving(link("Camera", bpy.data.cameras.new("Camera")))


def on_a_parent_that_grows_from_nothing(part):
    animate(parent := empty("Parent"), "scale", {1: (0, 0, 0), 20: (1, 1, 1)})
    return parent


def imported(folder):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.gltf(filepath=str(folder / "level.glb"))
    return bpy.data.objects


@pytest.mark.parametrize(
    "parent_of",
    [
        held_still_by_a_constraint,
        on_a_posed_bone,
        on_a_path,
        on_a_camera,
        on_a_parent_that_grows_from_nothing,
    ],
)
def test_a_child_is_where_blender_has_it(scene, tmp_path, parent_of):
    scene.frame_end = 20
    part = cube("Part", (1, 1, 1))
    part.parent = parent_of(part)
    select(part.parent)
    expected = matrix_at(part, 11)
    scene.frame_set(1)
    export(tmp_path, use_glb=True)
    # The importer puts time 0 on frame 0.
    assert_allclose(matrix_at(imported(tmp_path)["Part"], 10), expected, atol=1e-4)


@pytest.mark.parametrize("how", ["disabled", "excluded"])
def test_a_hidden_player_has_its_modifiers_and_its_children_in_place(scene, tmp_path, how):
    scene.collection.children.link(cast := bpy.data.collections.new("Cast"))
    player, hat = cube("Player", collection=cast), cube("Hat", collection=cast)
    hat.parent = player
    scene.encounter.player = player
    layer = bpy.context.view_layer.layer_collection.children["Cast"]
    layer.exclude = how == "excluded"
    player.hide_viewport = hat.hide_viewport = how == "disabled"
    bpy.context.view_layer.update()
    player.location, hat.location = (5, 0, 0), (0, 0, 2)
    player.modifiers.new("Row", "ARRAY").count = 3
    export(tmp_path, use_glb=True)
    assert not player.visible_get()
    found = imported(tmp_path)
    assert_allclose(matrix_at(found["Hat"], 0)[:3, 3], (5, 0, 2), atol=1e-5)
    assert found["Player"].dimensions.x == pytest.approx(3)


def test_the_parts_of_excluded_missiles_keep_their_places(scene, tmp_path):
    body, fin = cube("Body"), cube("Fin", (0, 2, 0))
    fin.parent = body
    spiral = add_volley(projectile=body, count=1, use_trails=False)
    (copy,) = spiral.encounter.spiral.output.objects[0].children
    name, expected = copy.name, matrix_at(copy, 20)
    bpy.context.view_layer.layer_collection.children[0].exclude = True
    scene.frame_set(1)
    export(tmp_path, use_glb=True)
    assert_allclose(matrix_at(imported(tmp_path)[name], 19), expected, atol=1e-3)


@pytest.mark.parametrize("instancer_first", [True, False])
def test_keys_go_to_an_object_and_not_to_its_instance(scene, tmp_path, instancer_first):
    scene.frame_end = 20
    kit, instancer = bpy.data.collections.new("Kit"), empty("A" if instancer_first else "Z")
    scene.collection.children.link(kit)
    crate = moving(cube("Crate", collection=kit))
    instancer.instance_type, instancer.instance_collection = "COLLECTION", kit
    if not instancer_first:
        scene.collection.objects.unlink(instancer)
        scene.collection.children.link(later := bpy.data.collections.new("Later"))
        later.objects.link(instancer)
    select(crate, instancer)
    export(tmp_path, use_glb=True)
    crates = [obj for obj in imported(tmp_path) if obj.type == "MESH"]
    assert sorted((bool(obj.parent), bool(obj.animation_data)) for obj in crates) == [
        (False, True),
        (True, False),
    ]


def test_a_parent_chain_1200_deep_is_exported(scene, tmp_path):
    scene.frame_end, chain = 2, [empty("Link")]
    for _ in range(1200):
        chain.append(empty("Link", (0.5, 0, 0)))
        chain[-1].parent = chain[-2]
    select(chain[0])
    export(tmp_path, use_glb=True)
    data = (tmp_path / "level.glb").read_bytes()
    nodes = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])["nodes"]
    node, reach = next(node for node in nodes if node["name"] == "Link"), 0.0
    while "children" in node:
        node = nodes[node["children"][0]]
        reach += node["translation"][0]
    assert (node["name"], reach) == (chain[-1].name, 600)


def test_a_glb_that_cannot_be_replaced_leaves_the_earlier_files(tmp_path, monkeypatch):
    select(crate := cube("Crate"))
    export(tmp_path, use_glb=True, use_csv=True)
    before, replace = {path: path.read_bytes() for path in tmp_path.iterdir()}, os.replace

    def refusing(source, destination):
        if ".glb" in (Path(source).suffix, Path(destination).suffix):
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, destination)

    monkeypatch.setattr(os, "replace", refusing)
    crate.location.x = 5
    with pytest.raises(RuntimeError, match=r"level\.glb .*close it in other programs"):
        export(tmp_path, use_glb=True, use_csv=True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
