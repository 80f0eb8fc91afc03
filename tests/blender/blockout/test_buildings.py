"""Whole buildings: the heist, and seeded ones under random edits."""

import os
import random

import bpy
import numpy as np
import pytest
from mathutils import Vector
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
from support.scenes import delete, duplicate, empty, select
from support.solids import doubled_area, is_closed, volume

from encounter_kit.blender_addon.blockout.building import building_of, settled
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
@pytest.mark.once
def test_random_rooms_and_edits_leave_sound_meshes_and_every_way_open(scene, seed, scale):
    scene.unit_settings.scale_length = scale
    rng = np.random.default_rng([seed, round(1 / scale)])
    xs, ys = np.cumsum([0, *rng.uniform(5, 7, 2)]), np.cumsum([0, 10, rng.uniform(5, 7)])
    rooms = [
        room("Room", xs[i], ys[j], xs[i + 1] - xs[i], ys[j + 1] - ys[j])
        for j in (0, 1)
        for i in (0, 1)
    ]
    loft = room("Loft", 0, 0, xs[1] + rng.uniform(0, 3), 10, z=3.2)
    doors = [opening(xs[1], rng.uniform(2, 8)), opening(xs[1] + rng.uniform(2, 3), 10)]
    doors.append(opening(xs[1], 12.5))
    opening(rng.uniform(2, 3), 0, 3.2, "WINDOW"), opening(0, 13, kind="VENT")
    head = (2.2, 2 + rng.uniform(4.5, 5.5), 3.2)
    flight = stairs((2.2, 2, 0), head, use_ramp=bool(rng.integers(2)))
    for index in rng.integers(4, size=4):
        grab_wall(rooms[index], rng.integers(4)).move(rng.uniform(-0.3, 0.3))
    annex = room("Annex", xs[2] - 1, -1, 4, 3)
    annex.rotation_euler.z = rng.uniform(-1, 0)
    loft.encounter.room.wall_thickness = rng.uniform(0.1, 0.5) / unit()
    delete(room("Gone", 1, 8, 3, 4))
    site = empty("Site")
    for obj in (*rooms, loft, annex, flight):
        obj.parent = site
    site.location, site.rotation_euler.z = units(rng.uniform(-30, 30, 3)), rng.uniform(0, 7)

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


class Designer:
    """Edits at random, with no care for where things are."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def place(self):
        x, y = (self.random.randint(0, 20) / 2 for _ in "xy")
        return x, y, self.random.choice([0, 0, 3.2])

    def having(self, role):
        found = [o for o in bpy.context.scene.objects if getattr(o.encounter, role).enabled]
        return self.random.sample(sorted(found, key=lambda obj: obj.name), len(found))

    def add(self):
        x, y, z = self.place()
        room("Room", x, y, self.random.randint(2, 8), self.random.randint(2, 8), z)

    def cut(self):
        for obj in self.having("room")[:2]:
            at = obj.matrix_world @ Vector((*obj.encounter.room.corner, 0)) * unit()
            opening(at.x + 1, at.y, at.z, self.random.choice(["DOORWAY", "WINDOW", "VENT"]))

    def climb(self):
        x, y, _ = self.place()
        stairs((x, y, 0), (x, y + 5, 3.2))

    def drag(self):
        for obj in self.having("room")[:1]:
            grab_wall(obj, self.random.randrange(4)).move(self.random.randint(-6, 6) / 2)

    def move(self):
        for obj in self.having(self.random.choice(["room", "opening"]))[:1]:
            obj.location.xy += Vector(units([self.random.randint(-4, 4) / 2 for _ in "xy"]))

    def turn(self):
        for obj in self.having("room")[:1]:
            obj.rotation_euler.z += self.random.choice([np.pi / 2, 0.5])

    def tweak(self):
        for obj in self.having("room")[:1]:
            name, value = self.random.choice([
                ("height", 6.4 / unit()), ("height", 2.5 / unit()), ("use_ceiling", False),
                ("wall_thickness", 0.5 / unit()), ("slab_thickness", 0.4 / unit()),
            ])  # fmt: skip
            setattr(obj.encounter.room, name, value)

    def copy(self):
        for obj in self.having("room")[:1]:
            duplicate(obj).location.x += self.random.choice([0, 3]) / unit()

    def merge(self):
        select(*self.having("room")[:2])
        ops.merge_rooms()

    def remove(self):
        for obj in self.having(self.random.choice(["room", "opening"]))[:1]:
            delete(obj)

    def step(self):
        edits = self.add, self.cut, self.climb, self.drag, self.move, self.turn, self.tweak
        try:
            self.random.choice([*edits, self.drag, self.copy, self.merge, self.remove])()
        except RuntimeError as refusal:
            assert "Traceback" not in str(refusal)
        bpy.context.view_layer.update()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.once
def test_careless_edits_leave_the_sound_meshes_that_a_cold_build_gives(scene, seed):
    scene.unit_settings.scale_length = (1, 0.01)[seed % 2]
    designer = Designer(seed)
    for _ in range(4):
        designer.add()

    for _ in range(25):
        designer.step()

    rooms = designer.having("room")
    assert all(is_closed(faces_of(obj)) for obj in rooms)
    # A flight that is run through a wall has its underside in it, out of sight.
    assert not rooms or doubled_area(polygons(*rooms)) < 0.01
    changes.forget_everything()
    building = settled(bpy.context)
    assert not building.meshes_written
    assert not [piece.obj.name for piece in building.pieces.values() if piece.is_edited]
