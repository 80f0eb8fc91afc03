"""Picking a rigged character's mesh picks the character."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from support.scenes import cube, empty, evaluated_at, link, plane, select

from encounter_kit.blender_addon.reading.guards import feet_and_height, read_gaze
from encounter_kit.blender_addon.scene.roles import roles_of, subject
from encounter_kit.blender_addon.scene.spirals import ends_in

ops = bpy.ops.encounter
Y_UP = Matrix.Rotation(math.pi / 2, 4, "X")


def box_on_its_feet(name, root):
    """2 m tall in the world, under a root with this matrix."""
    body = cube(name)
    body.data.transform(
        root.inverted() @ Matrix.Translation((0, 0, 1)) @ Matrix.Diagonal((0.6, 0.4, 2, 1))
    )
    return body


def character(root=None):
    """A rig whose top bone is turned, so that its mesh would stretch if moved alone."""
    root = root or Matrix()
    select(rig := link("Rig", bpy.data.armatures.new("Rig")))
    bpy.ops.object.mode_set(mode="EDIT")
    bone = rig.data.edit_bones.new("Chest")
    bone.head, bone.tail = (0, 0, 1), (0, 0, 2)
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.matrix_world = root
    body = box_on_its_feet("Body", root)
    body.parent = body.modifiers.new("Rig", "ARMATURE").object = rig
    body.vertex_groups.new(name="Chest").add([1, 3, 5, 7], 1.0, "REPLACE")
    if root == Matrix():
        rig.pose.bones["Chest"].rotation_quaternion = (1, 0.1, 0, 0)
    select(body)
    return rig, body


def corners(obj, frame):
    shown = evaluated_at(obj, frame)
    return np.array([shown.matrix_world @ vertex.co for vertex in shown.data.vertices])


@pytest.mark.parametrize("role", ["sector", "patrol", "chaser", "turret", "footprint", "probe"])
@pytest.mark.parametrize("with_rig", [False, True])
def test_the_rig_gets_the_role_and_the_mesh_shows_its_panel(role, with_rig):
    rig, body = character()
    select(*[rig] * with_rig, body)

    getattr(ops, f"add_{role}")()

    assert role in roles_of(rig) and not roles_of(body)
    select(body)
    assert subject(bpy.context, role) == rig
    ops.remove_role(role=role.upper())
    assert role not in roles_of(rig)


@pytest.mark.parametrize("root", [None, Y_UP])
def test_the_rig_walks_forwards_and_the_body_keeps_its_height(scene, root):
    scene.frame_end = 30
    plane(size=(20, 20))
    _, body = character(root)
    before = corners(body, 1)

    ops.add_patrol()
    ops.simulate()

    np.testing.assert_allclose(corners(body, 25), np.add(before, (0, -1.5, 0)), atol=1e-4)


def test_the_player_and_a_target_are_the_rig_and_as_tall_as_its_mesh(scene):
    rig, body = character()
    guard = empty("Guard")
    scene.encounter.player = guard.encounter.sector.target = body

    assert scene.encounter.player == guard.encounter.sector.target == rig
    assert feet_and_height(rig, bpy.context.evaluated_depsgraph_get())[1] == pytest.approx(2)
    body.scale.z = 0.25
    assert feet_and_height(rig, bpy.context.evaluated_depsgraph_get())[1] == pytest.approx(0.5)


def test_a_spiral_takes_the_rig_as_its_launcher_target_or_projectile(scene):
    rig, body = character()
    select(rig, body, far := empty("Far", (20, 0, 0)))
    ops.add_spiral(count=1)
    spiral = bpy.context.object.encounter.spiral
    assert (spiral.launcher, spiral.target) == (rig, far)

    spiral.launcher, spiral.target = far, body
    assert spiral.target == rig
    assert ends_in(scene.collection, scene, [far, bpy.context.object]) == [rig]

    spiral.target, spiral.projectile = empty("Other", (-20, 0, 0)), body
    ops.bake_flight()
    (missile,) = (obj for obj in scene.objects if obj.type == "ARMATURE" and "hit_frame" in obj)
    flown, standing = corners(missile.children[0], 12), corners(body, 12)
    spans = [np.linalg.norm(points - points[0], axis=1) for points in (flown, standing)]
    np.testing.assert_allclose(*spans, atol=1e-3)


def test_a_gun_on_a_bone_is_a_turret_of_its_own():
    rig, _ = character()
    select(gun := cube("Gun", size=(0.2, 0.2, 0.2)))
    gun.parent, gun.parent_type, gun.parent_bone = rig, "BONE", "Chest"
    ops.add_turret()
    assert "turret" in roles_of(gun) and not roles_of(rig)


def camera_gaze(guard):
    select(guard)
    ops.add_sector()
    ops.guard_preset(preset="CAMERA")
    return read_gaze(subject(bpy.context, "sector"), bpy.context.evaluated_depsgraph_get())


def test_a_rig_turned_about_x_sees_its_whole_cone(scene):
    scene.frame_end, scene.render.fps, scene.encounter.cell_size = 33, 4, 0.5
    plane(size=(26, 26))
    gaze = camera_gaze(character(Y_UP)[1])
    np.testing.assert_allclose(gaze.forwards[0], (0, -1, 0), atol=1e-6)

    ops.map_exposure()

    mesh = scene.encounter.exposure_map.data
    times = (value.value for value in mesh.attributes["exposure"].data)
    seen = sum(face.area for face, time in zip(mesh.polygons, times, strict=True) if time > 0)
    # A cone of 60° that pans over 90°.
    assert seen == pytest.approx(math.pi * 12**2 * 150 / 360, rel=0.05)


def test_an_imported_mesh_looks_ahead_and_one_hung_from_the_ceiling_looks_down():
    statue, lens = box_on_its_feet("Statue", Y_UP), cube("Lens", (5, 0, 3), (0.2, 0.4, 0.2))
    statue.rotation_euler.x = lens.rotation_euler.x = math.pi / 2

    np.testing.assert_allclose(camera_gaze(statue).forwards[0], (0, -1, 0), atol=1e-6)
    np.testing.assert_allclose(camera_gaze(lens).forwards[0], (0, 0, -1), atol=1e-6)
