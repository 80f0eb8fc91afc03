"""Linked, overridden and appended objects."""

import json

import bpy
import numpy as np
import pytest
from checkout import ROOT
from support.levels_scenes import the_room
from support.scenes import animate, cube, empty, evaluated_at, key_dump, select


def guard_library(path):
    collection = bpy.data.collections.new("Character")
    bpy.context.scene.collection.children.link(collection)
    guard = cube("Guard", (0, 0, 1), (0.5, 0.5, 2), collection)
    animate(guard, "rotation_euler", {1: (0, 0, 0), 20: (0, 0, np.pi)})
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.frame_end = 20
    with bpy.data.libraries.load(str(path), link=True) as (_, wanted):
        wanted.collections = ["Character"]
    return wanted.collections[0]


def reopen(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.context.scene.objects["Guard"]


def test_a_linked_object_is_refused_by_name(tmp_path):
    collection = guard_library(tmp_path / "library.blend")
    bpy.context.scene.collection.children.link(collection)
    select(collection.objects[0])

    with pytest.raises(RuntimeError, match=r"'Guard' is linked.*override"):
        bpy.ops.encounter.add_sector()


def test_an_overrides_settings_and_bake_survive_reopening_and_clear_again(tmp_path):
    collection = guard_library(tmp_path / "library.blend")
    scene = bpy.context.scene
    override = collection.override_hierarchy_create(
        scene, bpy.context.view_layer, do_fully_editable=True
    )
    guard = override.objects[0]
    keys = key_dump(guard)
    select(guard)
    bpy.ops.encounter.add_sector()
    guard.encounter.sector.radius = 7
    guard.encounter.sector.target = empty("Thief", (0, -4, 0))
    bpy.ops.encounter.bake_sightings()

    reopen(tmp_path / "shot.blend")
    guard = reopen(tmp_path / "shot.blend")

    assert guard.encounter.sector.enabled and guard.encounter.sector.radius == 7
    assert [evaluated_at(guard, frame)["sees_target"] for frame in (1, 20)] == [1, 0]
    bpy.ops.encounter.clear_bake()
    assert key_dump(reopen(tmp_path / "shot.blend")) == keys


def answers_about_the_guards(folder):
    scene = bpy.context.scene
    scene.frame_end, scene.encounter.player = 48, scene.objects["Player"]
    bpy.ops.encounter.map_exposure(start="Player")
    bpy.ops.encounter.export(filepath=str(folder / "level.json"))
    rules = json.loads((folder / "level.json").read_text("utf-8"))["rules"]
    assert not rules["problem"]
    poses = [(actor["position"], actor["facing"], actor["keys"]) for actor in rules["actors"]]
    return scene.encounter.exposure_map["mean_exposure"], poses


@pytest.mark.parametrize("fixture", [None, "demo_format_1.blend"])
def test_simulated_guards_give_the_same_answers_when_they_are_linked(tmp_path, fixture):
    path = ROOT / "tests" / "fixtures" / fixture if fixture else tmp_path / "library.blend"
    if fixture:
        bpy.ops.wm.open_mainfile(filepath=str(path))
    else:
        the_room(48)
        bpy.ops.encounter.simulate()
        bpy.ops.wm.save_as_mainfile(filepath=str(path))
    names, local = bpy.context.scene.objects.keys(), answers_about_the_guards(tmp_path)
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(path), link=True) as (found, wanted):
        wanted.objects = [name for name in found.objects if name in names]
    for obj in wanted.objects:
        bpy.context.scene.collection.objects.link(obj)
    actions, keys = bpy.data.actions.keys(), [*map(key_dump, wanted.objects)]

    assert answers_about_the_guards(tmp_path) == local
    assert (bpy.data.actions.keys(), [*map(key_dump, wanted.objects)]) == (actions, keys)
