"""Linked, overridden and appended objects."""

import bpy
import numpy as np
import pytest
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
