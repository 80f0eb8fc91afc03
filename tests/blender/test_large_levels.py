"""Sizes at which a product of two indices passes 32 bits, numpy's default integer on Windows."""

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree
from support.scenes import empty, evaluated_at, plane, select
from support.sight_levels import distance_to_edges
from support.sight_oracle import bvh_blocked

from encounter_kit.blender_addon.reading.level import read_level
from encounter_kit.blender_addon.scene.meshes import column


def grid(side, size):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=side, y_subdivisions=side, size=size)
    return bpy.context.object


def test_a_wall_of_156_800_triangles_hides_the_player(scene):
    grid(280, 20).rotation_euler.x = np.pi / 2
    scene.frame_end, scene.encounter.player = 60, empty("Player", (3, -3, 0))
    select(guard := empty("Guard", (3, 3, 0)))
    bpy.ops.encounter.add_sector()
    for wall, sightings in ((True, 0), (False, 1)):
        bpy.data.objects["Grid"].encounter.blocking = "SOLID" if wall else "IGNORE"
        bpy.ops.encounter.bake_sightings()
        seen = [evaluated_at(guard, frame)["sees_target"] for frame in range(1, 61)]
        assert seen == [sightings] * 60


def test_100000_sight_lines_over_a_million_triangles_agree_with_bvhtree():
    terrain = grid(708, 200)
    points = column(terrain.data.vertices, "co", 3)
    points[:, 2] = 2 * np.sin(points[:, 0] / 3) * np.cos(points[:, 1] / 4)
    terrain.data.vertices.foreach_set("co", points.ravel())
    terrain.data.update()
    level = read_level(bpy.context)
    assert len(level.fixed) > 1_000_000

    random = np.random.default_rng(0)
    origins = random.uniform((-100, -100, -2), (100, 100, 3), (100_000, 3))
    ends = origins + random.normal(0, (4, 4, 1), origins.shape)
    blocked = level.sight_blocked(origins, ends)
    peer = BVHTree.FromObject(terrain, bpy.context.evaluated_depsgraph_get())
    differing = np.flatnonzero(blocked != bvh_blocked(peer, origins, ends))
    assert 0.2 < blocked.mean() < 0.8 and len(differing) < 10
    for ray in differing:
        both = np.array([origins[ray], ends[ray]])
        near = level.fixed.within(both.min(axis=0) - 1, both.max(axis=0) + 1).triangles
        assert distance_to_edges(near, *both) < 1e-4


def test_a_map_of_nearly_a_million_cells_far_from_the_origin_has_the_sectors_area(scene):
    plane(location=(3000, -3000, 0), size=(249, 249))
    select(guard := empty("Guard", (3100, -2900, 0)))
    bpy.ops.encounter.add_sector()
    guard.encounter.sector.radius, guard.encounter.sector.angle = 20, np.pi
    scene.frame_end, scene.encounter.cell_size = 2, 0.25
    bpy.ops.encounter.map_exposure()
    mesh = scene.encounter.exposure_map.data
    assert len(mesh.polygons) == 996**2
    seen = column(mesh.attributes["exposure"].data, "value") > 0
    np.testing.assert_allclose(seen.sum() * 0.25**2, np.pi * 20**2 / 2, rtol=0.01)
