"""Whole buildings: the heist, and seeded ones under random edits."""

import os

import bpy
import numpy as np
import pytest
from support.blockouts import (
    draw_heist,
    faces_of,
    grab_wall,
    heist_module,
    opening,
    place_of,
    polygons,
    room,
    stairs,
    unit,
    units,
)
from support.scenes import delete, empty
from support.solids import doubled_area, is_closed, volume

from encounter_kit.blender_addon.blockout.building import building_of
from encounter_kit.blender_addon.scene import changes
from encounter_kit.blender_addon.stealth.reach import reach_areas

ops = bpy.ops.encounter
SEEDS = range(int(os.environ.get("ENCOUNTER_SEEDS", "3")))


def reachable_floor():
    ops.map_reach(start="Start")
    return sum(area for _, area in reach_areas(bpy.context.scene)[:2])


@pytest.mark.once
def test_the_heist_has_the_floor_of_its_box_version_and_a_clean_route(levels):
    heist = heist_module(levels)
    plan = heist.load()
    heist.structure(plan)
    empty("Start", (*plan["start"][1:], 0))
    of_boxes = reachable_floor()
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.frame_end = 3600

    draw_heist(plan)
    assert len(scene.objects) == 1 + 14 + 23 + 2 + 17 and doubled_area(polygons()) < 1e-3
    heist.cast(plan)
    ops.find_route()

    assert scene.encounter.route["frames_seen"] == 0
    assert reachable_floor() == pytest.approx(of_boxes, rel=0.03) and of_boxes > 900


def has_direct_route(start, goal):
    """No longer than it can be without going round by another way."""
    ends = [empty(name, units(at)) for name, at in (("From", start), ("To", goal))]
    ops.find_route(start=ends[0].name, goal=ends[1].name)
    return bpy.context.scene.encounter.route["length"] < np.linalg.norm(goal - start) * 1.2 + 0.8


@pytest.mark.parametrize("scale", [1, 0.01])
@pytest.mark.parametrize("seed", SEEDS)
def test_random_rooms_and_edits_leave_sound_meshes_and_every_way_open(scene, seed, scale):
    scene.unit_settings.scale_length = scale
    random = np.random.default_rng([seed, round(1 / scale)])
    xs, ys = np.cumsum([0, *random.uniform(5, 7, 2)]), np.cumsum([0, 10, random.uniform(5, 7)])
    rooms = [
        room("Room", xs[i], ys[j], xs[i + 1] - xs[i], ys[j + 1] - ys[j])
        for j in (0, 1)
        for i in (0, 1)
    ]
    loft = room("Loft", 0, 0, xs[1] + random.uniform(0, 3), 10, z=3.2)
    doors = [opening(xs[1], random.uniform(2, 8)), opening(xs[1] + random.uniform(2, 3), 10)]
    doors.append(opening(xs[1], 12.5))
    opening(random.uniform(2, 3), 0, 3.2, "WINDOW"), opening(0, 13, kind="VENT")
    head = (2.2, 2 + random.uniform(4.5, 5.5), 3.2)
    flight = stairs((2.2, 2, 0), head, use_ramp=bool(random.integers(2)))
    for index in random.integers(4, size=4):
        grab_wall(rooms[index], random.integers(4)).move(random.uniform(-0.3, 0.3))
    annex = room("Annex", xs[2] - 1, -1, 4, 3)
    annex.rotation_euler.z = random.uniform(-1, 0)
    loft.encounter.room.wall_thickness = random.uniform(0.1, 0.5) / unit()
    delete(room("Gone", 1, 8, 3, 4))
    site = empty("Site")
    for obj in (*rooms, loft, annex, flight):
        obj.parent = site
    site.location, site.rotation_euler.z = units(random.uniform(-30, 30, 3)), random.uniform(0, 7)

    faces = polygons()
    meshes = [obj for obj in scene.objects if obj.type == "MESH"]
    assert all(is_closed(faces_of(obj)) for obj in meshes) and doubled_area(faces) < 0.01
    changes.forget_everything()
    site.update_tag()
    assert volume(polygons()) == volume(faces) and not building_of(scene).meshes_written
    for door in doors:
        middle, across = place_of(door), np.array(door.matrix_world.col[1].xyz.normalized())
        assert has_direct_route(middle - 0.8 * across, middle + 0.8 * across)
    foot, ahead = place_of(flight), np.array(flight.matrix_world.col[0].xyz)
    assert has_direct_route(foot - 0.6 * ahead, foot + (head[1] - 1.4) * ahead + (0, 0, 3.2))
