import bpy
import numpy as np
import pytest
from support.scenes import animate, cube, delete, empty, link, mesh_object, plane, select

from encounter_kit.blender_addon.reading import level_reader as reader_module
from encounter_kit.blender_addon.reading.level import LevelTrack, level_reader, read_level
from encounter_kit.blender_addon.reading.motion import record
from encounter_kit.blender_addon.scene.roles import give_role
from encounter_kit.core import EncounterError
from encounter_kit.core.work import finish


def level():
    return read_level(bpy.context).whole()


def counted():
    geometry = level()
    return {geometry.owner_names[owner] for owner in geometry.owners}


def blocked(start=(-5, 0, 0), end=(5, 0, 0)):
    level = read_level(bpy.context)
    return bool(level.sight_blocked(np.array(start, float), np.array([end], float))[0])


def upward_area(geometry):
    first, second, third = geometry.triangles.transpose(1, 0, 2)
    return np.cross(second - first, third - first)[:, 2].clip(0).sum() / 2


def instance_of(collection, location):
    instancer = empty("Instancer", location)
    instancer.instance_type, instancer.instance_collection = "COLLECTION", collection
    return instancer


def scatter_cubes(obj):
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = "NodeGroupInput NodeGroupOutput GeometryNodeInstanceOnPoints GeometryNodeMeshCube"
    source, result, scatter, box = map(tree.nodes.new, kinds.split())
    tree.links.new(source.outputs[0], scatter.inputs["Points"])
    tree.links.new(box.outputs["Mesh"], scatter.inputs["Instance"])
    tree.links.new(scatter.outputs[0], result.inputs[0])
    obj.modifiers.new("Scatter", "NODES").node_group = tree
    return box


def test_modifiers_and_both_kinds_of_instance_count():
    cube().modifiers.new("Array", "ARRAY").count = 3
    kit = bpy.data.collections.new("Kit")
    cube("Piece", collection=kit)
    instance_of(kit, (0, 5, 0))
    instance_of(kit, (0, 9, 0))
    scatter_cubes(plane("Points", (0, -9, 0), (4, 4)))

    assert len(level()) == 12 * (3 + 2 + 4)
    assert blocked((-5, 9, 0), (5, 9, 0))


def test_editing_an_instanced_piece_or_a_node_changes_the_level():
    kit = bpy.data.collections.new("Kit")
    piece = cube("Piece", collection=kit)
    instance_of(kit, (0, 0, 0))
    box = scatter_cubes(mesh_object("Points", [(0, 9, 0)], []))
    assert blocked() and not blocked((-5, 11, 0), (5, 11, 0))

    piece.location.z = 3
    box.inputs["Size"].default_value = (1, 6, 1)

    assert not blocked() and blocked((-5, 11, 0), (5, 11, 0))


@pytest.mark.parametrize("as_wire", [True, False])
def test_a_boolean_cutter_leaves_its_doorway_open(as_wire):
    wall, cutter = cube("Wall", size=(0.2, 6, 4)), cube("Cutter")
    assert blocked()
    wall.modifiers.new("Door", "BOOLEAN").object = cutter
    if as_wire:
        cutter.display_type, cutter.hide_render = "WIRE", True

    assert not blocked()
    assert blocked((-5, 2, 0), (5, 2, 0))


def test_actors_their_children_and_their_targets_do_not_block(scene):
    guard, hat, target, player, _ = map(cube, ("Guard", "Hat", "Target", "Player", "Wall"))
    assert len(counted()) == 5
    give_role(scene, [guard], "sector")
    assert len(counted()) == 4
    hat.parent = guard
    assert len(counted()) == 3
    guard.encounter.sector.target, scene.encounter.player = target, player

    assert counted() == {"Wall"}


def test_mirrored_floors_keep_their_area():
    plane(size=(-20, 16))
    cube(location=(40, 0, 0), size=(20, 16, -1))

    assert upward_area(level()) == pytest.approx(640)
    assert level().triangles[:, :, 2].max() == 0.5


def test_the_level_is_in_metres(scene):
    plane(size=(200, 300))
    assert upward_area(level()) == pytest.approx(60_000)
    scene.unit_settings.scale_length = 0.01

    assert upward_area(level()) == pytest.approx(6)


def test_a_named_collection_and_marks_decide_what_blocks(scene):
    proxies = bpy.data.collections.new("Proxies")
    scene.collection.children.link(proxies)
    proxy, art = cube("Proxy", collection=proxies), cube("Art", (0, 4, 0))
    proxy.display_type, proxy.hide_render = "WIRE", True
    assert counted() == {"Art"}
    scene.encounter.blockers = proxies
    assert counted() == {"Proxy"}

    select(proxy)
    bpy.ops.encounter.mark_blocker(blocking="GLASS")
    art.encounter.blocking = "SOLID"
    assert counted() == {"Proxy", "Art"} and not blocked()
    proxy.encounter.blocking = "IGNORE"
    assert counted() == {"Art"}


def test_only_what_changed_is_read_again(scene):
    walls = [cube(f"Wall{index}", (0, 3 * index, 0)) for index in range(5)]
    guard = cube("Guard")
    give_role(scene, [guard], "sector")
    first, reader = read_level(bpy.context), level_reader(bpy.context)
    assert reader.meshes_read == 5

    guard.location.x = 4
    select(walls[2])
    scene.frame_set(9)
    empty()
    assert read_level(bpy.context) is first

    walls[0].location.z = 5
    assert not blocked() and reader.meshes_read == 5
    fixed = read_level(bpy.context).fixed
    walls[0].data.vertices[0].co.z = -9
    assert level().triangles[..., 2].min() == -4 and reader.meshes_read == 6
    assert read_level(bpy.context).fixed is fixed


def test_renamed_deleted_and_undone_walls_are_noticed():
    wall = cube("Wall")
    bpy.ops.ed.undo_push()
    assert counted() == {"Wall"}
    wall.name = "Gate"
    assert counted() == {"Gate"}
    delete(wall)
    bpy.ops.ed.undo_push()
    assert counted() == set()
    bpy.ops.ed.undo()
    assert counted() == {"Wall"}


def test_a_mesh_in_edit_mode_counts_as_it_is_being_edited():
    select(cube())
    bpy.ops.object.mode_set(mode="EDIT")
    assert blocked()
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.transform.translate(value=(0, 0, 3))

    assert not blocked() and blocked((-5, 0, 3), (5, 0, 3))


def test_linked_copies_share_one_read_and_reading_stores_nothing():
    mesh = cube().data
    copies = [link("Copy", mesh, (index, 5, 0)) for index in range(20)]

    assert len(level()) == 12 * 21
    assert level_reader(bpy.context).meshes_read == 1
    assert not any(obj.is_property_set("encounter") for obj in copies)


@pytest.mark.parametrize(
    "path, shut, opened", [("location", (0, 0, 0), (0, 0, 4)), ("hide_viewport", False, True)]
)
def test_an_animated_door_counts_where_it_is_on_each_frame(scene, path, shut, opened):
    cube("Wall", (0, 5, 0))
    animate(cube("Door"), path, {1: shut, 3: opened, 5: shut}, "CONSTANT")
    scene.frame_set(4)
    frames = np.arange(1.0, 7.0)
    track = LevelTrack(frames)

    finish(record(bpy.context, frames, [track]))
    level = track.level()

    ends = np.tile([5.0, 0, 0], (6, 1))
    assert level.sight_blocked(-ends, ends, frames).tolist() == [1, 1, 0, 0, 1, 1]
    assert (len(level.fixed), len(level.poses), scene.frame_current) == (12, 2, 4)


def test_a_level_past_the_limit_is_refused_with_the_limit(monkeypatch):
    monkeypatch.setattr(reader_module, "MAX_TRIANGLES", 20)
    cube(), cube()

    with pytest.raises(EncounterError, match="24 triangles, over the limit of 20"):
        level()


def test_playing_a_baked_collection_takes_no_new_census(scene):
    cube("Wall", (0, 9, 0))
    bpy.ops.encounter.add_spiral()
    bpy.ops.encounter.bake_flight()
    classification = level_reader(bpy.context).classification

    for frame in range(2, 6):
        scene.frame_set(frame)

    assert level_reader(bpy.context).classification is classification


def test_a_piece_added_to_an_instanced_collection_counts():
    kit = bpy.data.collections.new("Kit")
    instance_of(kit, (0, 0, 0))
    assert not blocked()
    cube(collection=kit)
    assert blocked()
    kit.instance_offset = (0, 0, 5)
    assert not blocked()


@pytest.mark.parametrize(
    "size, offset, is_body",
    [((1, 1, 2), 0, True), ((1, 1, 2), 0.6, False), ((9, 9, 3), 0, False), ((3, 0.2, 3), 0, False)],
)
def test_a_parent_is_the_body_of_a_camera_inside_it_but_not_its_post_room_or_wall(
    size, offset, is_body
):
    select(camera := link("Camera", bpy.data.cameras.new("Camera"), (offset, 0, 0.3)))
    bpy.ops.encounter.add_sector()
    camera.parent = cube("Parent", (4, 0, 1), size)
    assert counted() == (set() if is_body else {"Parent"})
