"""Bake Flight with the user's own projectile."""

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.missiles_look import lights_at, slide_keys
from support.missiles_scenes import add_spiral, bake, outputs
from support.scenes import (
    animate,
    cube,
    data_counts,
    empty,
    evaluated_at,
    key_dump,
    link,
    matrix_at,
    position_at,
    select,
)

from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.missiles.flight.bake import FLIGHT


@pytest.mark.parametrize("axis", ["X", "Y", "Z", "NEGATIVE_X", "NEGATIVE_Y", "NEGATIVE_Z"])
def test_the_users_projectile_flies_nose_first_as_linked_copies(axis):
    dart = cube("Dart", (50, 0, 0), (2, 2, 2))
    obj, _ = add_spiral(target=(0, 40, 30), radius=0, projectile=dart, forward_axis=f"TRACK_{axis}")
    (missile,) = bake(obj)
    nose = matrix_at(missile, 20)[:3, "XYZ".index(axis[-1])] * (-1 if len(axis) > 1 else 1)
    assert missile.data == dart.data and nose == pytest.approx((0, 1.6, 1.2), abs=1e-5)


def test_a_hidden_projectile_brings_its_modifiers_and_children_and_is_left_alone():
    dart, fin = cube("Dart"), cube("Fin", (0, 1, 0))
    fin.parent, dart.hide_render, dart.hide_viewport = dart, True, True
    dart.modifiers.new("Bevel", "BEVEL")
    animate(dart, "location", {1: (5, 0, 0), 9: (7, 0, 0)})
    keys = key_dump(dart)
    obj, spiral = add_spiral(radius=0, count=2, projectile=dart)
    missile, _ = bake(obj)
    assert [m.type for m in missile.modifiers] == ["BEVEL"] and not missile.hide_render
    assert position_at(missile.children[0], 25) == pytest.approx((0, 14, 0), abs=1e-5)
    counts = data_counts()
    assert bake(obj)[0] == missile and data_counts() == counts
    select(obj)
    bpy.ops.encounter.clear_bake()
    assert key_dump(dart) == keys and dart.children == (fin,) and spiral.output is None


def test_what_hangs_on_impacts_and_missiles_survives_a_rebake_with_another_projectile():
    obj, spiral = add_spiral(count=3)
    blast, glow, camera = cube("Blast", (0, 0, 1)), empty("Glow"), empty("Camera")
    glow.parent = camera.constraints.new("TRACK_TO").target = bake(obj)[1]
    blast.parent = impact = outputs(obj, "Impacts")[2]
    impact["power"] = 9
    animate(impact, "scale", {1: (1, 1, 1), 9: (2, 2, 2)})
    spiral.target.location, spiral.projectile = (9, 9, 0), cube("Dart")
    missile = bake(obj)[1]
    assert missile.name == "Spiral Missile 002"
    assert glow.parent == camera.constraints[0].target == missile
    assert position_at(blast, 9) == pytest.approx((9, 9, 2)) and impact["power"] == 9
    spiral.count = 1
    bake(obj)
    assert position_at(blast, 9) == pytest.approx((9, 9, 2))


@pytest.mark.parametrize("held_as", ["itself", "child", "instance"])
def test_a_projectiles_light_shines_only_in_flight_also_when_that_is_retimed(held_as, capfd):
    projectile = lamp = link("Flare", bpy.data.lights.new("Flare", "POINT"))
    if held_as == "child":
        lamp.parent = projectile = cube("Shell")
    elif held_as == "instance":
        projectile = empty("Shell")
        projectile.instance_type = "COLLECTION"
        projectile.instance_collection = bpy.data.collections.new("Flare")
        projectile.instance_collection.objects.link(lamp)
        bpy.context.scene.collection.objects.unlink(lamp)
    obj, _ = add_spiral(projectile=projectile, launch_frame=10, hit_frame=30, use_trails=False)
    bake(obj)
    (missile,) = bake(obj)
    copy = missile.children[0] if held_as == "child" else missile

    def shining(*frames):
        found = []
        for frame in frames:
            lights = lights_at(frame) - 1
            assert copy.hide_render == (not lights)
            found.append(lights)
        return found

    assert shining(1, 9, 10, 30, 31, 20) == [0, 0, 1, 1, 0, 1]
    slide_keys(missile, 20)
    assert shining(29, 30, 50, 51) == [0, 1, 1, 0]
    assert not is_out_of_date(bpy.context, obj, FLIGHT)
    select(obj)
    bpy.ops.encounter.clear_bake()
    assert not bpy.data.collections.get("Encounter Set Aside")
    assert bpy.data.actions.keys() == ["Spiral Missile 001 Set Aside"]  # the retimed keys
    assert "cycle" not in capfd.readouterr().out


@pytest.mark.parametrize("parent_scale", [(0.01, 0.01, 0.01), (-0.01, 0.01, 0.01)])
def test_a_missile_is_as_large_as_its_projectile_looks(parent_scale):
    holder, shell = empty("Imported"), cube("Shell", size=(20, 100, 20))
    holder.scale, shell.parent, shell.delta_scale = parent_scale, holder, (2, 2, 2)
    obj, _ = add_spiral(projectile=shell)
    assert_allclose(
        evaluated_at(bake(obj)[0], 10).scale, np.multiply(parent_scale, (40, 200, 40)), 1e-5
    )


def test_a_mirrored_projectile_flies_nose_first_and_upright():
    obj, _ = add_spiral(projectile=cube("Shell", size=(1, -1, -1)), radius=0)
    axes = matrix_at(bake(obj)[0], 10)[:3, :3]
    assert_allclose([axes @ (0, -1, 0), axes @ (0, 0, 1)], [(0, 1, 0), (0, 0, 1)], atol=1e-5)


def test_a_part_that_is_turned_by_its_quaternion_is_baked_anew():
    shell, fin = cube("Shell"), cube("Fin")
    fin.parent, fin.rotation_mode = shell, "QUATERNION"
    obj, _ = add_spiral(projectile=shell)
    bake(obj)
    fin.rotation_quaternion = (0, 1, 0, 0)
    assert tuple(bake(obj)[0].children[0].rotation_quaternion) == (0, 1, 0, 0)


def test_a_projectile_that_is_a_rigid_body_flies_and_does_not_fall():
    select(shell := cube("Shell", (9, 9, 9)))
    bpy.ops.rigidbody.object_add()
    obj, _ = add_spiral(projectile=shell)
    (missile,) = bake(obj)
    played = [position_at(missile, frame) for frame in range(1, 50)]
    assert_allclose(played[-1], (0, 30, 0), atol=1e-3)
    assert position_at(shell, 49)[2] < 0
