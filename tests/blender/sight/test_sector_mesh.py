"""Sector to Mesh over the frame range, measured on what Blender evaluates."""

import math

import bpy
import numpy as np
import pytest
import shapely
from support.scenes import (
    animate,
    cube,
    data_counts,
    empty,
    evaluated_at,
    plane,
    poly_curve,
    select,
)
from support.sight_scenes import add_guard
from support.simulation_scenes import cast_as

import encounter_kit
from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.sight.sector_bake import SECTOR_MESH

ops = bpy.ops.encounter


def shown(name, frame):
    """Its triangles from above in metres, and the names of their materials."""
    obj = evaluated_at(bpy.data.objects[name], frame)
    places = np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices])
    corners = places[[face.vertices[:] for face in obj.data.polygons], :2]
    paints = {obj.data.materials[face.material_index].name for face in obj.data.polygons}
    paints = {paint.removesuffix(" Cover") for paint in paints}
    return shapely.polygons(corners * bpy.context.scene.unit_settings.scale_length), paints


@pytest.mark.parametrize(("unit", "stretch"), [(1, 1), (0.01, 2)])
def test_without_the_add_on_it_follows_a_patrol_and_a_door_at_its_true_size(
    scene, tmp_path, unit, stretch
):
    scene.unit_settings.scale_length, scene.frame_end = unit, 25
    scene.render.frame_map_old = 100 * stretch
    plane(size=(60 / unit, 60 / unit))
    door = cube("Door", size=np.array([1, 40, 4]) / unit)
    places = np.array([(6.5, 0, 2), (6.5, 0, 9)]) / unit
    animate(door, "location", {1: places[0], 20 * stretch: places[1]}, "CONSTANT")
    guard = add_guard(heading=0, angle=math.pi / 2)
    path = poly_curve("Path", [(0, 0, 0), (5 / unit, 0, 0)])
    cast_as(guard, "patrol", path=path, speed=2.4 / unit)
    ops.simulate()
    ops.sector_to_mesh()
    assert bpy.context.object.name == "Guard Sector"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "sector.blend"))

    encounter_kit.unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "sector.blend"))
        for frame, area, reach in ((1, 36, 6), (11, 25, 6), (25, 25 * math.pi, 12.4)):
            fill, lines = (shown(name, frame)[0] for name in ("Guard Sector", "Guard Sector Lines"))
            whole = shapely.union_all(fill)
            assert shapely.area(fill).sum() == pytest.approx(area, rel=1e-3)
            assert whole.bounds[::2] == pytest.approx(((frame - 1) / 10, reach), abs=2e-3)
            assert shapely.union_all(lines).difference(whole).area < 0.005
            assert shapely.union_all(lines).buffer(1e-3).contains(whole.exterior)
    finally:
        encounter_kit.register()


@pytest.mark.once
@pytest.mark.parametrize("notice_time", [0, 1])
def test_it_has_the_colour_of_the_guards_state(scene, notice_time):
    scene.frame_end = 40
    plane(size=(60, 60))
    scene.encounter.player = player = empty("Player")
    animate(player, "location", {1: (20, 0, 0), 6: (9, 0, 0)}, "CONSTANT")
    guard = add_guard(heading=0, notice_time=notice_time)
    ops.simulate()
    ops.sector_to_mesh()

    middle = "Sector Suspicious" if notice_time else "Sector Alert"
    paints = [shown("Guard Sector", frame)[1] for frame in (3, 21, 38)]
    assert paints == [{"Sector"}, {middle}, {"Sector Alert"}]
    assert not is_out_of_date(bpy.context, guard, SECTOR_MESH)
    guard.encounter.sector.notice_time = 0.2
    ops.update_all()
    assert shown("Guard Sector", 21)[1] == {"Sector Alert"}


def test_it_is_baked_again_in_place_and_cleared_whole(scene):
    scene.frame_end = 4
    plane(size=(60, 60))
    guards = add_guard(heading=0), add_guard(empty("Other"), heading=90)
    animate(guards[0], "location", {1: (0, 0, 0), 4: (3, 0, 0)})
    before = data_counts()
    select(*guards)
    ops.sector_to_mesh()
    once, made = data_counts(), scene.objects["Guard Sector"]
    assert made.data.materials[0] == scene.objects["Other Sector"].data.materials[0]
    assert made.modifiers and not scene.objects["Other Sector"].modifiers

    guards[0].encounter.sector.radius = 5
    assert [is_out_of_date(bpy.context, guard, SECTOR_MESH) for guard in guards] == [True, False]
    ops.sector_to_mesh()  # its result is selected
    assert data_counts() == once
    assert shapely.union_all(shown(made.name, 4)[0]).bounds[2] == pytest.approx(8, abs=1e-3)
    ops.clear_bake(kind="SECTOR_MESH")
    assert data_counts() == before
