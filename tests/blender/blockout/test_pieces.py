"""What the operators make, and what Blender's own edits do to it."""

import math

import bpy
import numpy as np
import pytest
from support.blockouts import (
    EAST,
    NORTH,
    faces_of,
    grab_wall,
    is_clear,
    opening,
    place_of,
    polygons,
    room,
    stairs,
)
from support.scenes import animate, cube, data_counts, delete, duplicate, empty, reopen, select
from support.solids import doubled_area, is_closed, volume

import encounter_kit
from encounter_kit.blender_addon.blockout.building import building_of
from encounter_kit.blender_addon.reading.level import read_level
from encounter_kit.blender_addon.scene import changes

ops = bpy.ops.encounter
DOORWAY = 1 * 2.1 * 0.2


def shell(width, depth, height=3.2):
    """The volume of a lone room."""
    outside = (width + 0.2) * (depth + 0.2) * (height + 0.2)
    return outside - (width - 0.2) * (depth - 0.2) * (height - 0.2)


def pair(west, east, depth=4):
    return shell(west + east, depth) + 0.2 * (depth - 0.2) * 3


def two_rooms():
    return room("West", 0, 0, 6, 4), room("East", 6, 0, 4, 4), opening(5.9, 2)


def holds(expected):
    faces = polygons()
    return volume(faces) == pytest.approx(expected, abs=0.01) and doubled_area(faces) < 1e-3


def problem_of(obj):
    bpy.context.view_layer.update()
    return building_of(bpy.context.scene).piece_of(obj).problem


@pytest.mark.parametrize("scale", [1, 0.01])
def test_a_dragged_wall_takes_its_neighbours_and_its_doorway_along(scene, scale):
    scene.unit_settings.scale_length = scale
    west, east, door = two_rooms()
    assert holds(pair(6, 4) - DOORWAY) and is_clear((5, 2, 1), (7, 2, 1))

    grab_wall(west, EAST).move(1.5)

    assert holds(pair(7.5, 2.5) - DOORWAY) and is_clear((7, 2, 1), (8, 2, 1))
    np.testing.assert_allclose(place_of(door), (7.5, 2, 0), atol=1e-4)
    np.testing.assert_allclose(np.multiply(east.encounter.room.size, scale), (2.5, 4), atol=1e-4)


def test_a_corner_pushes_a_doorway_aside_and_lets_it_go_back():
    west = room("West", 0, 0, 6, 4)
    door = opening(5, 0)
    drag = grab_wall(west, EAST)

    drag.move(-3)
    pushed = place_of(door)
    drag.end(True)

    np.testing.assert_allclose([pushed, place_of(door)], [(2.4, 0, 0), (5, 0, 0)], atol=1e-4)


def test_the_level_is_read_with_an_edit_at_once_and_only_the_touched_meshes_are_written(scene):
    west, _, _ = two_rooms()
    room("Next", 10, 0, 4, 4), room("Far", 30, 0, 4, 4)
    read_level(bpy.context)
    building = building_of(scene)
    built, written = building.rooms_built, building.meshes_written

    grab_wall(west, EAST).move(-2)
    hits = read_level(bpy.context).first_hit(np.array([1, 0.5, 1.0]), np.array([[11, 0.5, 1.0]]))

    assert hits.fractions[0] == pytest.approx(0.29)
    assert building.meshes_written - written == 2 and building.rooms_built - built <= 3


def test_a_room_that_is_moved_and_turned_takes_its_doorway_and_leaves_its_neighbour_whole():
    west, east, door = two_rooms()

    west.location, west.rotation_euler.z = (-20, 0, 0), math.radians(30)

    way = np.array([math.cos(math.radians(30)), 0.5, 0])
    middle = (-20, 0, 1) + 6 * way + 2 * np.array([-way[1], way[0], 0])
    assert holds(shell(6, 4) + shell(4, 4) - DOORWAY) and is_clear(middle - way, middle + way)
    assert volume(polygons(east)) == pytest.approx(shell(4, 4), abs=0.01)
    np.testing.assert_allclose(place_of(door)[:2], middle[:2], atol=1e-4)


@pytest.mark.parametrize("is_applied", [False, True])
@pytest.mark.parametrize("mirror", [1, -1])
def test_scaling_a_room_moves_its_walls_and_keeps_their_thickness(is_applied, mirror):
    hall = room("Hall", 0, 0, 6, 4)
    door = opening(2, 4)

    hall.scale = (2, 1.5 * mirror, 1)
    select(hall)
    if is_applied:
        bpy.ops.object.transform_apply()
    assert holds(shell(12, 6) - DOORWAY)
    np.testing.assert_allclose(place_of(door), (4, 6 * mirror, 0), atol=1e-4)
    grab_wall(hall, EAST).move(1)

    assert holds(shell(13, 6) - DOORWAY)


def test_an_opening_that_is_moved_slides_along_its_wall_or_goes_to_another_or_says_it_is_lost():
    _, east, door = two_rooms()
    found = []

    for place in ((6.4, 3, 0.3), (8, 0.2, 0), (20, 20, 0)):
        door.matrix_world.translation = place
        found.append((*place_of(door).round(3), problem_of(door)))

    assert found[:2] == [(6, 3, 0, None), (8, 0, 0, None)] and door.parent == east
    assert found[2][3].startswith("In no wall") and holds(pair(6, 4))


@pytest.mark.parametrize("linked", [False, True])
def test_a_duplicate_is_a_room_of_its_own(linked):
    first = room("First", 0, 0, 6, 4)
    bpy.ops.object.duplicate(linked=linked)
    second = bpy.context.object
    assert holds(shell(6, 4))

    second.location.x = 6
    door = duplicate(opening(6, 1))
    door.location.y += 2

    assert holds(pair(6, 6) - 2 * DOORWAY) and first.data != second.data


def test_deleting_a_room_or_an_opening_mends_the_rest():
    west, east, door = two_rooms()
    west.location.y = east.location.y = 5
    bpy.context.view_layer.update()

    delete(west)
    assert holds(shell(4, 4) - DOORWAY) and door.parent == east
    np.testing.assert_allclose(place_of(door), (6, 7, 0), atol=1e-4)
    delete(door)
    assert holds(shell(4, 4))


def test_an_opening_outlives_its_room_in_its_place_also_after_an_undo():
    west, east, _ = two_rooms()
    west.location.y = east.location.y = 5
    bpy.context.view_layer.update()
    bpy.ops.ed.undo_push()
    # Blender makes the undo step of X before any add-on hears of it.
    bpy.data.objects.remove(west)
    with changes.unheard():
        bpy.context.view_layer.update()
        bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    bpy.ops.ed.redo()

    np.testing.assert_allclose(place_of(bpy.data.objects["Doorway"]), (6, 7, 0), atol=1e-4)
    assert holds(shell(4, 4) - DOORWAY)


def test_a_door_in_a_doorway_goes_with_the_wall_and_keeps_its_hinges_side():
    west, _, doorway = two_rooms()
    door = cube("Door", (0.3, 0, 1), (0.4, 0.1, 2))
    door.parent = doorway
    before = place_of(door)

    grab_wall(west, EAST).move(1)
    delete(west)

    np.testing.assert_allclose(place_of(door) - before, (1, 0, 0), atol=1e-4)


def test_the_first_player_and_guard_stand_in_rooms_of_their_own_wherever_the_cursor_is(scene):
    room("Near", 10, 0, 6, 6), room("Far", 16, 0, 6, 6)

    ops.add_player()
    ops.add_guard()

    places = [place_of(scene.objects[name]) for name in ("Player", "Guard")]
    np.testing.assert_allclose(places, [(13, 3, 0), (19, 3, 0)], atol=1e-3)


def test_undo_gives_the_meshes_back_and_they_still_follow():
    west, _, _ = two_rooms()
    bpy.ops.ed.undo_push()
    drag = grab_wall(west, EAST)
    drag.move(1)
    drag.end(False)
    assert not is_clear((6.5, 0.5, 1), (8, 0.5, 1))

    bpy.ops.ed.undo()
    assert is_clear((6.5, 0.5, 1), (8, 0.5, 1))
    bpy.ops.ed.redo()

    assert not is_clear((6.5, 0.5, 1), (8, 0.5, 1)) and holds(pair(7, 3) - DOORWAY)


def test_a_building_turns_with_its_parent_and_a_tilted_room_says_so():
    west, east, _ = two_rooms()
    west.parent = east.parent = root = empty("Building")

    root.location, root.rotation_euler.z = (100, 50, 7), 1.0
    assert holds(pair(6, 4) - DOORWAY)
    root.rotation_euler.x = 0.3

    assert problem_of(west).startswith("Tilted")
    assert volume(polygons()) == pytest.approx(pair(6, 4) - DOORWAY, abs=0.01)


def test_an_animated_room_is_whole_on_every_frame(scene):
    _, east, _ = two_rooms()
    animate(east, "location", {1: (6, 0, 0), 10: (20, 0, 0)})
    east.encounter.room.height = 3.2

    assert volume(polygons(east)) == pytest.approx(shell(4, 4), abs=0.01)


def test_merged_rooms_lose_the_wall_between_them_and_keep_their_other_openings():
    west, east = room("West", 0, 0, 6, 4), room("East", 6, 0, 4, 2)
    opening(6, 1), opening(8, 0)
    select(east, west)

    ops.merge_rooms()

    inside, outside = 5.8 * 3.8 + 4 * 1.8, 6.2 * 4.2 + 4 * 2.2
    assert holds(outside * 3.4 - inside * 3 - DOORWAY) and len(bpy.data.objects) == 2
    grab_wall(west, NORTH).move(1)
    assert is_closed(faces_of(west)) and is_clear((8, -1, 1), (8, 1, 1))


def raise_a_vertex(obj):
    obj.data.vertices[0].co.z += 0.5


def paint_a_face(obj):
    obj.data.materials.append(bpy.data.materials.new("Mine"))
    obj.data.polygons[3].material_index = 2


def shift_a_uv(obj):
    obj.data.uv_layers[0].uv[0].vector.x += 0.5


def mark_a_seam(obj):
    obj.data.edges[0].use_seam = True


def paint_a_weight(obj):
    obj.vertex_groups.new().add([0], 0.5, "REPLACE")


def add_colours(obj):
    obj.data.color_attributes.new("Dirt", "BYTE_COLOR", "CORNER")


@pytest.mark.parametrize(
    "edit", [raise_a_vertex, paint_a_face, shift_a_uv, mark_a_seam, paint_a_weight, add_colours]
)
def test_a_hand_edit_stays_and_rebuild_keeps_it_aside(edit):
    west, east, _ = two_rooms()
    edit(west)
    mesh, before = west.data, [vertex.co[:] for vertex in west.data.vertices]

    east.location.x += 10
    opening(3, 0)
    assert west.data == mesh
    select(west)
    ops.rebuild_piece()

    assert [vertex.co[:] for vertex in mesh.vertices] == before and mesh.use_fake_user
    assert holds(shell(6, 4) + shell(4, 4) - 2 * DOORWAY)


def test_a_look_in_edit_mode_and_a_new_material_are_no_hand_edits():
    west, east, _ = two_rooms()
    select(west)
    bpy.ops.object.mode_set(mode="EDIT")
    east.location.x += 10
    bpy.context.view_layer.update()
    bpy.ops.object.mode_set(mode="OBJECT")
    east.data.materials.clear()
    east.data.materials.append(brick := bpy.data.materials.new("Brick"))
    east.encounter.room.size = (5, 4)

    assert holds(shell(6, 4) + shell(5, 4) - DOORWAY) and east.data.materials[:] == [brick]


def test_a_converted_room_is_never_built_again_and_its_neighbour_still_fits_it():
    west, east, _ = two_rooms()
    select(west)

    ops.convert_to_mesh()
    before = volume(polygons(west))
    grab_wall(east, EAST).move(1)
    assert holds(pair(6, 5) - DOORWAY)
    delete(east)

    assert volume(polygons(west)) == before and not west.encounter.room.enabled


def test_the_meshes_stay_without_the_add_on_and_catch_up_with_it(tmp_path):
    two_rooms()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    encounter_kit.unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
        assert holds(pair(6, 4) - DOORWAY) and all(one.packed_file for one in bpy.data.images)
        bpy.data.objects["East"].location.x += 10
    finally:
        encounter_kit.register()

    reopen(tmp_path)

    assert holds(shell(6, 4) + shell(4, 4) - DOORWAY)


def test_linked_rooms_are_left_as_they_are_and_a_new_room_fits_them(tmp_path):
    two_rooms()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "wing.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "wing.blend"), link=True) as (saved, wanted):
        wanted.objects = saved.objects
    for obj in wanted.objects:
        bpy.context.scene.collection.objects.link(obj)
    before = volume(polygons())

    new = room("New", 10, 0, 4, 4)

    assert volume(polygons(*wanted.objects)) == before and is_closed(faces_of(new))
    assert volume(polygons(new)) < shell(4, 4) - 1


def test_a_room_on_the_users_ground_does_not_flicker():
    cube("Ground", (0, 0, -0.5), (40, 40, 1))
    two_rooms()

    assert doubled_area(polygons()) < 1e-3


def test_glass_stops_bodies_but_not_sight_and_rooms_take_surfaces():
    west, _, _ = two_rooms()
    window = opening(3, 0, kind="WINDOW")
    select(west)
    ops.tag_floor(surface="carpet")
    ray = np.array([3, -1, 1.5]), np.array([[3, 1, 1.5]])

    level = read_level(bpy.context)
    assert level.first_hit(*ray).found[0] and not level.sight_blocked(*ray)[0]
    carpeted = level.fixed.triangles[level.fixed.surfaces == 0]
    assert carpeted[..., 0].max() == pytest.approx(6)
    window.encounter.opening.use_glass = False
    assert not read_level(bpy.context).first_hit(*ray).found[0]


def test_a_flight_says_when_a_wall_crosses_it_and_is_content_with_a_tall_doorway():
    south = room("South", 0, 0, 4, 7)
    flight = stairs((2, 1, 0), (2, 6, 3.2))
    found = [problem_of(flight)]

    grab_wall(south, NORTH).move(-5)
    found.append(problem_of(flight))
    opening(2, 2).encounter.opening.height = 2.9

    assert found[0] is None and found[1].startswith("A wall crosses") and not problem_of(flight)


def test_cover_vents_and_steps_follow_the_players_body(scene):
    room("Hall", 0, 0, 8, 8)
    flight, vent = stairs((1, 1, 0), (1, 6, 3.2)), opening(4, 0, kind="VENT")
    crates = []
    for kind in ("LOW", "HIGH"):
        ops.add_cover(location=(4, 4, 0), kind=kind)
        crates.append(bpy.context.object)
    assert [one.dimensions.z for one in crates] == pytest.approx([1.1, 2.0])
    assert problem_of(vent) is None and problem_of(flight) is None

    stored = scene.encounter
    stored.crouch_height, stored.step_height, stored.max_slope = 1.3, 0.1, math.radians(30)

    assert problem_of(vent).startswith("Too low") and problem_of(flight).startswith(
        "Too steep: 32.6°"
    )
    assert crates[0].dimensions.z == pytest.approx(1.4)
    assert len({round(vertex.co.z, 3) for vertex in flight.data.vertices}) == 33


@pytest.mark.parametrize(
    ("operator", "arguments", "message"),
    [
        ("add_opening", {"location": (3, 2, 0)}, "No room has a wall within 1 m"),
        ("add_opening", {"location": (3, 0, 9)}, "No room has a wall within 1 m"),
        ("add_room", {"corner": (9, 9, 0), "size": (0, 3)}, "0 × 3 m has no inside"),
        ("add_room", {"corner": (math.nan, 9, 0)}, "corner must be numbers"),
        ("add_stairs", {"start": (1, 1, 0), "end": (4, 1, 0)}, "no rise"),
        ("add_stairs", {"start": (1, 1, 0), "end": (1, 1, 3)}, "straight up"),
        ("merge_rooms", {}, "'Far' does not touch 'Hall'"),
        ("draw_room", {}, "use add_room"),
    ],
)
def test_bad_input_gets_a_message_and_changes_nothing(operator, arguments, message):
    select(room("Far", 20, 0, 6, 4), room("Hall", 0, 0, 6, 4))
    counts = data_counts()

    with pytest.raises(RuntimeError, match=message):
        getattr(ops, operator)(**arguments)

    assert data_counts() == counts and holds(2 * shell(6, 4))


def test_the_storey_switch_goes_from_floor_to_floor_and_on_past_them(scene):
    room("Hall", 0, 0, 6, 4), room("Loft", 0, 0, 6, 4, z=4), room("Dais", 1, 1, 2, 2, z=0.5)
    stored, heights = scene.encounter, []
    assert not stored.use_cutaway

    for number in (0, 1, 2, 3, 4):
        stored.storey = number
        heights.append((stored.storey, round(stored.drawing_height, 3)))

    assert heights == [(0, -3.2), (1, 0), (2, 4), (3, 7.2), (4, 10.4)] and stored.use_cutaway


def test_plans_and_messages_name_the_rooms(tmp_path):
    room("Cell", 0, 0, 4, 4), room("Vault & Co", 4, 0, 4, 4)
    empty("Start", (2, 2, 0)), empty("Goal", (6, 2, 0))

    with pytest.raises(RuntimeError, match="in 'Cell'"):
        ops.find_route(start="Start", goal="Goal")
    ops.save_plan(filepath=str(tmp_path / "plan.svg"), storey=1)

    assert ">Vault &amp; Co<" in (tmp_path / "plan.svg").read_text("utf-8")
