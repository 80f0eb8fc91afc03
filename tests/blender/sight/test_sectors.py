import math

import bmesh
import bpy
import numpy as np
import pytest
from support.scenes import animate, cube, data_counts, delete, empty, link, plane, select
from support.sight_scenes import add_guard, add_player, courtyard

from encounter_kit.blender_addon.reading.guards import read_gaze
from encounter_kit.blender_addon.sight import wording
from encounter_kit.blender_addon.sight.gizmos import OVERLAYS, ENCOUNTER_GGT_sector
from encounter_kit.blender_addon.sight.watching import verdict, watch
from encounter_kit.blender_addon.viewport.overlays import drawings


def gaze(guard):
    return read_gaze(guard, bpy.context.evaluated_depsgraph_get())


def reason(guard):
    return wording.reason(verdict(bpy.context, guard))


def rig():
    """An armature with an upright bone, whose Z axis is the model's front."""
    armature = link("Rig", bpy.data.armatures.new("Rig"))
    select(armature)
    bpy.ops.object.mode_set(mode="EDIT")
    bone = armature.data.edit_bones.new("Head")
    bone.head, bone.tail = (0, 0, 1.7), (0, 0, 1.9)
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


@pytest.mark.parametrize("unit", [1.0, 0.01])
def test_with_nothing_selected_one_click_makes_a_guard_with_the_usual_sector(scene, unit):
    scene.unit_settings.scale_length = unit
    bpy.ops.encounter.add_sector()
    guard = bpy.context.object
    sector = guard.encounter.sector
    assert (sector.radius, sector.eye_height) == pytest.approx((10 / unit, 1.6 / unit))
    assert (sector.shape, sector.angle) == ("FAN", pytest.approx(math.radians(120)))
    assert gaze(guard).forwards[0] == pytest.approx([0, -1, 0])
    reach = np.linalg.norm(watch(bpy.context, guard).view.quads, axis=-1).max()
    assert reach == pytest.approx(10, abs=0.01)


def test_each_selected_object_gets_an_eye_that_suits_it():
    model = cube("Model", (0, 0, 1), (1, 1, 2))
    camera = link("Camera", bpy.data.cameras.new("Camera"), (0, 0, 3))
    lamp = link("Lamp", bpy.data.lights.new("Lamp", "SPOT"), (0, 0, 4))
    character = rig()
    cube("Skin", (0, 0, 1.5), (1, 1, 3)).parent = character
    select(model, camera, lamp, character)
    bpy.ops.encounter.add_sector()
    eyes = [gaze(guard).eyes[0, 2] for guard in (model, camera, lamp, character)]
    assert eyes == pytest.approx([1.8, 3, 4, 2.7])
    assert {guard.encounter.sector.forward_axis for guard in (camera, lamp)} == {"TRACK_NEGATIVE_Z"}


def test_adding_a_sector_again_keeps_its_settings():
    guard = add_guard(eye_height=0.5)
    bpy.ops.encounter.add_sector()
    assert guard.encounter.sector.eye_height == 0.5


def test_choosing_a_bone_moves_the_eye_there_and_turns_with_it():
    guard = add_guard(rig(), bone="Head")
    assert gaze(guard).eyes[0] == pytest.approx([0, 0, 1.7])
    assert gaze(guard).forwards[0] == pytest.approx([0, -1, 0], abs=1e-6)
    guard.pose.bones["Head"].rotation_quaternion = (math.sqrt(0.5), 0, math.sqrt(0.5), 0)
    assert gaze(guard).forwards[0] == pytest.approx([1, 0, 0], abs=1e-6)
    guard.encounter.sector.bone = ""
    assert gaze(guard).eyes[0] == pytest.approx([0, 0, 1.6])


@pytest.mark.parametrize("scale", [(5, 0.2, 3), (-1, 1, 1), (1e-3, 1e-3, 1e-3)])
def test_the_guards_scale_does_not_distort_its_sector(scale):
    guard = add_guard(heading=30)
    before = watch(bpy.context, guard).view.quads
    guard.scale = scale
    assert watch(bpy.context, guard).view.quads == pytest.approx(before, abs=1e-5)


def test_a_fan_that_looks_straight_down_keeps_the_heading_of_its_top():
    camera = link("Camera", bpy.data.cameras.new("Camera"), (0, 0, 4))
    camera.rotation_euler.z = -math.pi / 2
    add_guard(camera)
    player = add_player((2, 0, 0))
    assert reason(camera) == "Seen"
    player.location.x = -2
    assert reason(camera) == "Outside the angle"


@pytest.mark.parametrize(
    ("place", "expected", "bearing"),
    [
        ((6, 0, 0), "Seen", "Straight ahead"),
        ((11, 0, 0), "Too far", "Straight ahead"),
        ((0, -3, 0), "Outside the angle", "90.0° right"),
        ((6, 4, 0), "Blocked by Pillar", "33.7° left"),
    ],
)
def test_the_verdict_is_put_in_words(place, expected, bearing):
    courtyard()
    add_player(place)
    guard = add_guard(heading=0)
    assert (reason(guard), wording.bearing(verdict(bpy.context, guard))) == (expected, bearing)


def test_a_crouching_or_a_short_target_hides_behind_the_crate():
    courtyard()
    player, guard = add_player((4.5, 0, 0)), add_guard(heading=0)
    assert reason(guard) == "Seen"
    animate(player, '["crouch"]', {1: 1.0})
    assert reason(guard) == "Blocked by Crate"
    guard.encounter.sector.target = cube("Dog", (4.5, 0, 0.25), (0.5, 0.5, 0.5))
    assert verdict(bpy.context, guard).point == pytest.approx([4.5, 0, 0.5])
    assert watch(bpy.context, guard).stances.sight_height == pytest.approx(0.5)


def test_neither_the_guards_body_nor_the_targets_blocks_the_view():
    guard = add_guard(cube("Body", (0, 0, 1), (1, 1, 2)), heading=0)
    guard.encounter.sector.target = cube("Hero", (5, 0, 1), (1, 1, 2))
    assert reason(guard) == "Seen"


def test_a_deleted_target_and_a_missing_bone_leave_the_other_sectors_drawn():
    lost = add_guard(target=empty("Gone"))
    delete(lost.encounter.sector.target)
    add_guard(bone="Tail")
    select()
    assert verdict(bpy.context, lost) is None
    assert OVERLAYS[0].drawing(bpy.context, lost) in drawings(bpy.context)


@pytest.mark.parametrize("shape", ["FAN", "CONE"])
@pytest.mark.parametrize(
    "values",
    [
        {"radius": 0},
        {"angle": 0},
        {"angle": math.tau},
        {"vertical_angle": 0},
        {"inner_radius": 20},
        {"radius": 1e9},
        {"eye_height": -1},
    ],
)
def test_extreme_settings_still_draw_finite_shapes_and_handles(shape, values):
    courtyard()
    add_player((0, 0, 0.1))
    guard = add_guard(shape=shape, **values)
    picture, line, _ = (overlay.drawing(bpy.context, guard) for overlay in OVERLAYS)
    arrays = [fill.triangles for fill in picture.fills] + [fill.colors for fill in picture.fills]
    arrays += [lines.segments for lines in (*picture.lines, *line.lines)]
    arrays += [handle.position for handle in ENCOUNTER_GGT_sector.handles(bpy.context, guard)]
    assert all(np.isfinite(array).all() for array in arrays)


def test_a_moving_door_redraws_only_the_sectors_that_it_can_touch():
    plane(size=(200, 200))
    door = cube("Door", (4, 0, 1), (0.2, 2, 2))
    near, far = add_guard(heading=0), add_guard(empty("Far", (50, 0, 0)))
    add_player((8, 0, 0))
    for height in (1.01, 1.02):
        assert reason(near) == "Blocked by Door"
        door.location.z = height
    before = watch(bpy.context, far)
    door.location.z = 4
    assert reason(near) == "Seen"
    assert watch(bpy.context, far) is before


@pytest.mark.parametrize("unit", [1.0, 0.01])
def test_a_sector_as_drawn_becomes_a_mesh_on_the_floor_that_blocks_nothing(scene, unit):
    scene.unit_settings.scale_length = unit
    plane(location=(0, 0, 2 / unit), size=(40 / unit, 40 / unit))
    cube("Wall", (4.5 / unit, 0, 3 / unit), np.array([1, 40, 4]) / unit)
    guard = add_guard(empty("Guard", (0, 0, 2 / unit)), heading=0, angle=math.pi / 2)
    level = watch(bpy.context, guard).level
    bpy.ops.encounter.sector_to_mesh(form="STILL")
    made = bpy.context.object
    fill = [face for face in made.data.polygons if face.material_index == 0]
    assert sum(face.area for face in fill) * unit**2 == pytest.approx(16, rel=1e-3)
    assert [face.center.z + made.location.z for face in fill] == pytest.approx(
        [2.01 / unit] * len(fill)
    )
    assert not made.data.validate()
    assert len(watch(bpy.context, guard).level.fixed) == len(level.fixed)


@pytest.mark.parametrize("on_bone", [False, True])
def test_a_trigger_volume_is_a_closed_solid_that_follows_its_guard(on_bone):
    guard = add_guard(rig(), heading=40, shape="CONE", bone="Head" * on_bone)
    guard.scale = (1, 2, 1)
    eye = gaze(guard).eyes[0]
    bpy.ops.encounter.sector_to_mesh(form="VOLUME")
    made, solid = bpy.context.object, bmesh.new()
    guard.location.x += 3
    bpy.context.view_layer.update()
    solid.from_mesh(made.data)
    solid.transform(made.matrix_world)
    assert all(edge.is_manifold for edge in solid.edges)
    assert solid.calc_volume(signed=True) == pytest.approx(1000 * math.pi / 3, rel=0.01)
    assert np.array(made.matrix_world.translation) - eye == pytest.approx([3, 0, 0], abs=1e-5)


def test_a_guard_that_is_hidden_gets_its_mesh_where_it_stands():
    guard = add_guard()
    select()
    guard.hide_set(True)
    guard.location = (7, 0, 0)
    bpy.ops.encounter.sector_to_mesh(form="STILL")
    assert bpy.context.object.location[:] == pytest.approx((7, 0, 0))


@pytest.mark.parametrize("form", ["FLOOR", "VOLUME", "STILL"])
def test_an_empty_sector_is_named_and_no_mesh_is_made(form):
    select(add_guard(), add_guard(empty("Blind"), radius=0))
    before = data_counts()
    with pytest.raises(RuntimeError, match="'Blind'"):
        bpy.ops.encounter.sector_to_mesh(form=form)
    assert data_counts() == before
