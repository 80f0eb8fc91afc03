"""Snapping leaves a camera on its wall, or by rounding a hair to either side."""

import math

import bpy
import pytest
from support.scenes import evaluated_at, link, mesh_object, plane
from support.sight_scenes import add_guard, add_player

from encounter_kit.blender_addon.sight.watching import verdict


@pytest.mark.parametrize("off_the_wall", [-1e-6, 0, 1e-6])
@pytest.mark.parametrize(("player_x", "is_seen"), [(3, True), (-3, False)])
def test_a_camera_on_a_wall_sees_only_its_own_side(scene, off_the_wall, player_x, is_seen):
    scene.frame_end = 2
    plane(size=(12, 4))
    mesh_object("Wall", [(0, -4, 0), (0, 4, 0), (0, 4, 4), (0, -4, 4)], [(0, 1, 2, 3)])
    add_player((player_x, 0, 0))
    camera = link("Camera", bpy.data.cameras.new("Camera"), (off_the_wall, 0, 2.5))
    camera.rotation_euler = math.radians(70), 0, -math.pi / 2
    add_guard(camera, angle=math.tau)

    bpy.ops.encounter.bake_sightings()
    bpy.ops.encounter.map_exposure()

    assert verdict(bpy.context, camera).seen == is_seen
    assert evaluated_at(camera, 1)["sees_target"] == is_seen
    exposed = scene.encounter.exposure_map
    assert exposed["area_always_seen"] == is_seen * exposed["area"]
