import bpy
import pytest
from support.floors_scenes import baked, ball, overlap, tag
from support.scenes import cube, data_counts, empty, mesh_object, plane, reopen, select

from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.floors.bakes import FLOOR_AREAS
from encounter_kit.blender_addon.floors.readouts import live_rows
from encounter_kit.blender_addon.viewport.overlays import drawings


@pytest.fixture(autouse=True)
def short_range(scene):
    scene.frame_end = 2


def under(obj):
    return {row.name: round(row.share, 6) for row in live_rows(bpy.context, obj)}


def test_tagging_again_keeps_the_drag_unless_one_is_given(scene):
    tag(plane(), "ice", drag=0.25)
    tag(plane(), "mud", drag=2)
    tag(plane(), "ice")
    ice, mud = scene.encounter.surfaces
    assert (ice.drag, mud.drag) == (0.25, 2) and ice.color != mud.color
    tag(plane(), "ice", drag=0)
    assert ice.drag == 0


def test_without_a_name_the_highlighted_surface_is_used(scene):
    assert tag(plane(), "").encounter.floor.surface == "Floor"
    bpy.ops.encounter.add_surface()
    assert tag(plane(), "").encounter.floor.surface == "Surface"


def test_only_what_has_a_shape_and_is_no_ball_can_be_tagged():
    select(ball(), empty())
    with pytest.raises(RuntimeError, match="Select the meshes"):
        bpy.ops.encounter.tag_floor(surface="ice")


def test_a_renamed_surface_keeps_its_floors_and_names_stay_unique(scene):
    tag(plane("West", (-2, 0, 0), (4, 4)), "ice")
    tag(plane("East", (2, 0, 0), (4, 4)), "mud")
    obj, (ice, mud) = ball(), scene.encounter.surfaces
    overlap(obj)
    ice.name = '冰 "thin"'
    assert under(obj) == {'冰 "thin"': 0.5, "mud": 0.5}
    assert overlap(obj)['share_冰 "thin"'] == 0.5 and "share_ice" not in obj
    ice.name = "mud"
    mud.name = ""
    assert under(obj) == {"mud.001": 0.5, "mud": 0.5}


def test_renaming_leaves_the_floors_of_another_scene_alone(scene):
    stranger = tag(plane(), "ice")
    bpy.data.scenes.new("Other").collection.objects.link(stranger)
    scene.collection.objects.unlink(stranger)
    scene.encounter.surfaces["ice"].name = "glass"
    assert stranger.encounter.floor.surface == "ice"


@pytest.mark.parametrize("is_instanced", [False, True])
def test_linked_floors_keep_their_surfaces_when_those_swap_names(scene, tmp_path, is_instanced):
    kit = bpy.data.collections.new("Kit")
    for name, x in (("ice", -2), ("mud", 3)):
        kit.objects.link(tag(plane(name, (x, 0, 0), (4, 4)), name))
    bpy.data.libraries.write(library := str(tmp_path / "kit.blend"), {kit})
    bpy.data.batch_remove([*kit.objects, kit])
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.collections = ["Kit"]
    if is_instanced:
        holder = empty("Holder")
        holder.instance_type, holder.instance_collection = "COLLECTION", wanted.collections[0]
    else:
        scene.collection.children.link(wanted.collections[0])
    obj, (ice, mud) = ball(), scene.encounter.surfaces
    assert under(obj) == {"ice": 0.5, "No floor": 0.5}

    ice.name = "glass"
    assert under(obj) == {"glass": 0.5, "No floor": 0.5}
    mud.name = "ice"
    mud.name = "bog"
    mud.name = "ice"
    ice.name = "mud"

    obj = reopen(tmp_path)["Ball"]
    assert under(obj) == {"mud": 0.5, "No floor": 0.5}
    obj.location.x = 3
    assert under(obj) == {"ice": 1}


def test_a_shared_floor_keeps_its_surface_in_the_other_scene(scene):
    tag(plane(size=(4, 4)), "ice")
    obj, other = ball(), scene.copy()
    scene.encounter.surfaces["ice"].name = "glass"
    assert under(obj) == {"glass": 1}
    bpy.ops.encounter.remove_surface()
    assert under(obj) == {"Untagged": 1}
    bpy.context.window.scene = other
    assert under(obj) == {"ice": 1}


def test_the_floors_of_a_removed_surface_are_untagged():
    tag(plane("East", (2, 0, 0), (4, 4)), "mud")
    west = tag(plane("West", (-2, 0, 0), (4, 4)), "ice")
    obj = ball()
    assert under(obj) == {"ice": 0.5, "mud": 0.5}
    bpy.ops.encounter.remove_surface()
    assert under(obj) == {"mud": 0.5, "Untagged": 0.5} and not west.encounter.floor.enabled


def test_a_material_goes_before_a_tag_and_a_tag_before_a_collection(scene):
    corners = [(x, y, 0) for x in (-2, 0, 2) for y in (-2, 2)]
    rooms = bpy.data.collections.new("Rooms")
    scene.collection.children.link(rooms)
    floor = mesh_object("Floor", corners, [(0, 2, 3, 1), (2, 4, 5, 3)], collection=rooms)
    for name in ("Plain", "Frost"):
        floor.data.materials.append(bpy.data.materials.new(name))
    floor.data.polygons[0].material_index = 1
    obj, surfaces = ball(), scene.encounter.surfaces
    for name in ("ice", "stone"):
        surfaces.add().name = name
    surfaces["stone"].collection = rooms
    assert under(obj) == {"stone": 1}
    surfaces["ice"].material = bpy.data.materials["Frost"]
    assert under(obj) == {"ice": 0.5, "stone": 0.5}
    tag(floor, "mud")
    assert under(obj) == {"ice": 0.5, "mud": 0.5}
    floor.data.polygons[1].material_index = 1
    floor.data.update()
    assert under(obj) == {"ice": 1}


def test_priority_decides_between_coplanar_floors(scene):
    tag(cube("Ground", (0, 0, -0.5), (9, 9, 1)), "stone")
    tag(plane("Patch", size=(3, 3)), "ice")
    obj = ball()
    assert under(obj) == {"ice": 1}
    scene.encounter.surfaces["stone"].priority = 1
    assert under(obj) == {"stone": 1}


def test_floor_areas_find_a_doubled_slab_and_clear_without_a_trace(scene):
    hall = tag(cube("Hall", (0, 0, -0.5), (4, 4, 1)), "stone")
    porch = tag(cube("Porch", (2, 0, -0.1), (2, 3, 0.2)), "stone")
    loft = tag(plane("Loft", (-1, 0, 3), (1, 2)), "wood")
    counts = data_counts()
    bpy.ops.encounter.bake_floor_areas()
    assert baked(hall) == pytest.approx(
        {
            "floor_area": 16,
            "floor_overlap": 5,
            "floor_doubled": 3,
            "total_stone": 19,
            "overlap_Porch": 3,
            "overlap_Loft": 2,
        }
    )
    assert (loft["floor_doubled"], loft["total_wood"]) == (0, 2)
    assert not bpy.data.actions
    scene.encounter.floor_pair_index = 0
    assert set(bpy.context.selected_objects) == {hall, porch}
    assert not is_out_of_date(bpy.context, scene, FLOOR_AREAS)
    porch.location.x = 3
    assert is_out_of_date(bpy.context, scene, FLOOR_AREAS)
    bpy.ops.encounter.bake_floor_areas()
    assert "overlap_Porch" not in hall and len(scene.encounter.floor_pairs) == 1
    bpy.ops.encounter.clear_bake(kind="FLOOR_AREAS")
    assert (baked(hall), data_counts(), len(scene.encounter.floor_pairs)) == ({}, counts, 0)


def test_floor_areas_without_a_face_are_refused():
    tag(mesh_object("Hollow", [], []), "ice")
    with pytest.raises(RuntimeError, match="No visible floor"):
        bpy.ops.encounter.bake_floor_areas()


def test_floors_are_outlined_in_their_colour_while_one_is_selected(scene):
    floor = tag(plane(size=(2, 2)), "ice")
    for x in (0, 5):
        floor.location.x = x
        (lines,) = (lines for drawing in drawings(bpy.context) for lines in drawing.lines)
        assert lines.segments[..., 0].max() == x + 1
        assert lines.color[:3] == tuple(scene.encounter.surfaces["ice"].color)
    select()
    assert not any(drawing.lines for drawing in drawings(bpy.context))
