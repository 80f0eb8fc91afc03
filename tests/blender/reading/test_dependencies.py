"""What a bake's fingerprint notices among the things that move or shape an object."""

from dataclasses import dataclass, field

import bmesh
import bpy
import numpy as np
import pytest
from support.scenes import (
    animate,
    cube,
    empty,
    evaluated_at,
    link,
    plane,
    poly_curve,
    reopen,
    select,
)
from support.sight_scenes import add_guard, add_player
from support.simulation_scenes import arena, cast_as

from encounter_kit.blender_addon.baking.fingerprints import LEVEL, fingerprint
from encounter_kit.blender_addon.live.staleness import stale_bakes
from encounter_kit.blender_addon.reading.digests import digest_of

ops = bpy.ops.encounter
from_5_2 = pytest.mark.skipif(bpy.app.version < (5, 2), reason="new in Blender 5.2")


def level_print():
    return fingerprint(bpy.context, [LEVEL])


def assert_noticed(change, tmp_path):
    """Neither playing nor reopening changes the fingerprint, but `change(scene, objects)` does."""
    bpy.context.scene.frame_end = 5
    before = level_print()
    for frame in (2, 3):
        bpy.context.scene.frame_set(frame)
    assert level_print() == before
    objects = reopen(tmp_path)
    assert level_print() == before

    change(bpy.context.scene, objects)

    assert level_print() != before


def setting(path, value):
    """`path` starts with an object's name, or with `scene`."""

    def change(scene, objects):
        name, *inner, last = path.split(".")
        block = scene if name == "scene" else objects[name]
        setattr(block.path_resolve(".".join(inner)) if inner else block, last, value)

    return change


PHYSICS = {
    "the cache is baked": lambda *_: bpy.ops.ptcache.bake_all(),
    "the cache's range": setting("scene.rigidbody_world.point_cache.frame_start", 3),
    "gravity": setting("scene.gravity", (0, 0, -1)),
    "a body's mass": setting("Crate.rigid_body.mass", 9),
    "what it lands on": setting("Ramp.location", (0, 0, -3)),
    "the wind": setting("Wind.field.strength", 50),
    "a cloth's cache": setting('Flag.modifiers["Cloth"].point_cache.frame_start', 3),
    "a cloth's mass": setting('Flag.modifiers["Cloth"].settings.mass', 3),
}


@pytest.mark.parametrize("change", PHYSICS)
def test_physics_is_noticed(scene, tmp_path, change):
    for obj, kind in ((cube("Crate", (0, 0, 3)), "ACTIVE"), (cube("Ramp"), "PASSIVE")):
        select(obj)
        bpy.ops.rigidbody.object_add(type=kind)
    obj.encounter.blocking = "IGNORE"
    cloth = plane("Flag", (5, 0, 0)).modifiers.new("Cloth", "CLOTH")
    cloth.point_cache.frame_end = scene.rigidbody_world.point_cache.frame_end = 5
    bpy.ops.object.effector_add(type="WIND")
    bpy.context.object.name = "Wind"
    assert_noticed(PHYSICS[change], tmp_path)


def driven_door(block, path):
    variable = cube("Door").driver_add("location", 2).driver.variables.new()
    variable.id_data.animation_data.drivers[0].driver.type = "SUM"
    variable.targets[0].id_type = block.id_type
    variable.targets[0].id, variable.targets[0].data_path = block, path


DRIVERS = {
    "data.energy": setting("Lamp.data.energy", 3),
    "empty_display_size": setting("Lamp.empty_display_size", 3),
    "color[1]": setting("Lamp.color", (1, 0, 1, 1)),
    "location.x": setting("Lamp.location", (1, 0, 0)),
    'data["sizes"][1]': lambda _, objects: objects["Lamp"].data.__setitem__("sizes", [1.0, 5.0]),
    "data.shadow_soft_size": lambda _, objects: animate(
        objects["Lamp"].data, "shadow_soft_size", {9: 5}
    ),
}


@pytest.mark.parametrize("path", DRIVERS)
def test_a_property_that_feeds_a_driver_is_noticed(tmp_path, path):
    lamp = link("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    lamp.data["sizes"] = [1.0, 2.0]
    animate(lamp.data, "shadow_soft_size", {1: 0, 9: 1})
    driven_door(lamp, path)
    assert_noticed(DRIVERS[path], tmp_path)


@pytest.mark.parametrize("path", ["frame_current", "no.such[path"])
def test_a_driver_on_the_frame_or_on_nothing_is_no_change(scene, tmp_path, path):
    driven_door(scene, path)
    assert_noticed(setting("Door.scale", (2, 2, 2)), tmp_path)


def slide_by_nodes(obj):
    """Makes it a wall across +X. Returns the tree, and the socket that moves it along Y."""
    tree = bpy.data.node_groups.new("Wall", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    kinds = "GeometryNodeMeshCube GeometryNodeTransform ShaderNodeCombineXYZ NodeGroupOutput"
    box, move, shift, last = map(tree.nodes.new, kinds.split())
    box.inputs["Size"].default_value, shift.inputs["X"].default_value = (0.2, 7, 6), 2
    tree.links.new(box.outputs[0], move.inputs[0])
    tree.links.new(shift.outputs[0], move.inputs["Translation"])
    tree.links.new(move.outputs[0], last.inputs[0])
    obj.modifiers.new("Wall", "NODES").node_group = tree
    return tree, shift.inputs["Y"]


def test_a_value_node_and_a_shape_key_of_a_door_are_noticed(tmp_path):
    animate(door := cube("Door"), "location", {1: (0, 0, 0), 9: (0, 0, 3)})
    tree, along = slide_by_nodes(door)
    tree.links.new(tree.nodes.new("ShaderNodeValue").outputs[0], along)
    door.shape_key_add(), door.shape_key_add()

    def nodes(_, objects):
        objects["Door"].modifiers[0].node_group.nodes["Value"].outputs[0].default_value = 4

    def shape(_, objects):
        objects["Door"].data.shape_keys.key_blocks[1].data[0].co.x = 4

    assert_noticed(nodes, tmp_path)
    assert_noticed(shape, tmp_path)


def frames_seen():
    bpy.context.scene.frame_end, guard = 6, add_guard(heading=0)
    add_player((4, 0, 0))
    ops.bake_sightings()
    return [frame for frame in range(1, 7) if evaluated_at(guard, frame)["sees_target"]]


@from_5_2
@pytest.mark.parametrize("is_hidden", [False, True])
def test_a_wall_made_by_nodes_on_an_empty_blocks(is_hidden):
    slide_by_nodes(wall := empty("Wall"))
    bpy.context.view_layer.update()
    wall.hide_set(is_hidden)
    assert frames_seen() == []


@from_5_2
def test_a_door_whose_node_input_defaults_to_the_frame_moves():
    tree, along = slide_by_nodes(door := cube("Door"))
    time = tree.interface.new_socket("Time", socket_type="NodeSocketFloat")
    time.default_input = "SCENE_FRAME"
    tree.links.new(tree.nodes.new("NodeGroupInput").outputs["Time"], along)
    outer = door.modifiers[0].node_group = bpy.data.node_groups.new("Door", tree.bl_idname)
    outer.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    inner = outer.nodes.new("GeometryNodeGroup")
    inner.node_tree = tree
    outer.links.new(inner.outputs[0], outer.nodes.new("NodeGroupOutput").inputs[0])
    played = [evaluated_at(door, frame).bound_box[0][1] for frame in range(1, 7)]

    assert frames_seen() == [frame for frame, edge in enumerate(played, 1) if edge > 0]
    assert np.ptp(played) == pytest.approx(5)


@pytest.fixture
def baked(scene):
    arena((0, -4, 0), seconds=0.25)
    scene.objects["Floor"].scale = (10, 10, 1)
    path = poly_curve("Path", [(0, 0, 0), (2, 0, 0), (2, 2, 0), (0, 3, 0)])
    cast_as(add_guard(cube("Guard", (0, 0, 0.5))), "patrol", path=path)
    cast_as(add_guard(cube("Dog", (3, 3, 0.5))), "chaser")
    for name, x in (("Door", 4), ("Gate", -4)):
        animate(cube(name), "location", {1: (x, 0, 0), 9: (x, 0, 3)})
    scene.encounter.route_start, scene.encounter.route_goal = (
        empty("Start", (-3, 4, 0)),
        empty("Goal", (-3, 4.5, 0)),
    )
    for bake in (ops.simulate, ops.bake_sightings, ops.map_exposure, ops.find_route):
        bake()
    assert not stale_bakes(bpy.context)
    return scene.objects


def test_a_simulation_notices_a_path_turned_from_poly_to_nurbs(baked):
    select(baked["Path"])
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.curve.select_all(action="SELECT")
    bpy.ops.curve.spline_type_set(type="NURBS")
    bpy.ops.object.mode_set(mode="OBJECT")
    assert "SIMULATION" in {kind for kind, _, _ in stale_bakes(bpy.context)}


def test_another_collection_outdates_nothing(scene, baked):
    scene.collection.children.link(moved := bpy.data.collections.new("Moved"))
    for obj in (baked["Guard"], baked["Door"]):
        moved.objects.link(obj)
        scene.collection.objects.unlink(obj)
    assert not stale_bakes(bpy.context)


@pytest.mark.parametrize("name", ["Guard", "Door", "Floor"])
def test_edit_mode_outdates_nothing_until_a_vertex_moves(baked, name):
    select(obj := baked[name])
    bpy.ops.object.mode_set(mode="EDIT")
    assert not stale_bakes(bpy.context)

    next(iter(bmesh.from_edit_mesh(obj.data).verts)).co.x -= 1
    bmesh.update_edit_mesh(obj.data)
    assert len(stale_bakes(bpy.context)) == 4


def test_a_digest_is_of_the_declared_fields_however_they_are_printed_or_stored():
    @dataclass
    class Input:
        shown: object
        hidden: float = field(repr=False)
        cache: object = field(compare=False)

    long = np.arange(5000)
    digest = digest_of([Input(long, np.float64(1), "a")])

    assert digest == digest_of([Input(long.astype(np.int32), 1.0, "b")])
    assert digest != digest_of([Input(long, 2.0, "a")])
    assert digest != digest_of([Input(np.where(long == 2500, 0, long), 1.0, "a")])
