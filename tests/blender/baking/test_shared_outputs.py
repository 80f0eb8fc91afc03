"""Many spirals share their built-in materials, and cost in proportion."""

import bpy
import pytest
from support.every_bake import rescued
from support.missiles_scenes import add_spiral, bake, outputs
from support.scenes import data_counts, duplicate, reopen, select

from encounter_kit.blender_addon.missiles import live

ops = bpy.ops.encounter


def baked_spirals(count):
    spirals = [add_spiral(count=2, trail_style="SMOKE", impact="BLAST")[0] for _ in range(count)]
    select()
    ops.bake_flight()
    return spirals


def smoke_of(spiral):
    return outputs(spiral, "Trails")[0].data.materials[0]


def clear(*spirals):
    select(*spirals)
    ops.clear_bake()


def test_spirals_share_their_materials_until_the_last_is_cleared(tmp_path):
    first, _, last = (spiral.name for spiral in baked_spirals(3))
    objects, counts = reopen(tmp_path), data_counts()
    assert (len(bpy.data.materials), len(bpy.data.node_groups)) == (7, 1)

    clear(objects[first])
    assert smoke_of(objects[last]).name == "Missile Smoke"
    select()
    ops.bake_flight()
    assert data_counts() == counts
    duplicate(objects[last])
    clear(*(obj for obj in objects if obj.name in (first, "Spiral.001", last)))

    assert not bpy.data.materials and not bpy.data.node_groups


@pytest.mark.parametrize("edited_before_sharing", [False, True])
def test_an_edited_shared_material_is_set_aside_when_its_last_spiral_goes(edited_before_sharing):
    spirals = baked_spirals(1 if edited_before_sharing else 2)
    smoke_of(spirals[0]).node_tree.nodes[0].mute = True
    spirals += baked_spirals(1)

    for spiral in spirals:
        assert rescued() == [] and smoke_of(spiral).node_tree.nodes[0].mute
        clear(spiral)

    assert rescued() == bpy.data.materials.keys() == ["Missile Smoke Edited"]


def test_another_color_gives_one_spiral_a_material_of_its_own_with_the_users_changes():
    red, white = baked_spirals(2)
    smoke_of(red).roughness = 0.25

    red.encounter.spiral.trail_color = (1, 0, 0)
    bake(red)

    assert smoke_of(red).diffuse_color[:] == (1, 0, 0, 1) != smoke_of(white).diffuse_color[:]
    assert smoke_of(red).roughness == smoke_of(white).roughness == 0.25


def test_each_spiral_is_read_as_often_however_many_are_baked(monkeypatch):
    read, renew = [], live._renew
    monkeypatch.setattr(live, "_renew", lambda *given: read.append(given[1]) or renew(*given))
    spirals, readings = [], []
    for count in (2, 6):
        spirals += [add_spiral(use_trails=False)[0] for _ in range(count)]
        select()
        read.clear()
        ops.bake_flight()
        readings.append(read.count(spirals[0]))

    assert 0 < readings[1] <= readings[0]
