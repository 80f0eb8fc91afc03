"""What is only hidden takes part. What is disabled or excluded does not."""

import itertools
import json

import bpy
import numpy as np
import pytest
from support.scenes import (
    animate,
    another_add_on,
    cube,
    empty,
    evaluated_at,
    link,
    reopen,
    select,
)
from support.sight_scenes import add_guard, add_player
from support.simulation_scenes import arena, cast_as, events

from encounter_kit.blender_addon.baking.set_aside import set_object_aside
from encounter_kit.blender_addon.live.staleness import stale_bakes
from encounter_kit.blender_addon.reading.level import level_reader, read_level
from encounter_kit.blender_addon.reading.links import links_of
from encounter_kit.blender_addon.shell.panels import level_tally

ops = bpy.ops.encounter


def layer_of(obj):
    """Moves the object to a collection of its own."""
    scene, collection = bpy.context.scene, bpy.data.collections.new("Part")
    scene.collection.children.link(collection)
    scene.collection.objects.unlink(obj)
    collection.objects.link(obj)
    return bpy.context.view_layer.layer_collection.children[collection.name]


HIDING = {
    "H": lambda obj: obj.hide_set(True),
    "eye": lambda obj: setattr(layer_of(obj), "hide_viewport", True),
}
DISABLING = {
    "disabled": lambda obj: setattr(obj, "hide_viewport", True),
    "monitor": lambda obj: setattr(layer_of(obj).collection, "hide_viewport", True),
    "excluded": lambda obj: setattr(layer_of(obj), "exclude", True),
}
WAYS = HIDING | DISABLING


def mesh_wall():
    return cube("Wall", (2, 0, 0), (0.2, 2, 6))


def instanced_wall():
    kit, wall = bpy.data.collections.new("Kit"), empty("Wall", (2, 0, 0))
    cube("Panel", size=(0.2, 2, 6), collection=kit)
    wall.instance_type, wall.instance_collection = "COLLECTION", kit
    return wall


def curve_wall():
    curve = bpy.data.curves.new("Wall", "CURVE")
    curve.extrude, points = 3, curve.splines.new("POLY").points
    points.add(1)
    points[0].co, points[1].co = (0, -1, 0, 1), (0, 1, 0, 1)
    return link("Wall", curve, (2, 0, 0))


def is_blocked():
    return read_level(bpy.context).sight_blocked(np.zeros(3), np.array([[4.0, 0, 0]]))[0]


@pytest.mark.parametrize("make", [mesh_wall, instanced_wall, curve_wall])
@pytest.mark.parametrize("way", WAYS)
def test_a_hidden_wall_blocks_and_a_disabled_one_does_not(scene, tmp_path, way, make):
    wall, counts = make(), way in HIDING
    assert is_blocked()
    WAYS[way](wall)
    assert is_blocked() == counts
    assert ("Wall" in level_tally(bpy.context, scene)[1]) != counts

    wall = reopen(tmp_path)["Wall"]
    assert is_blocked() == counts
    wall.location.y = 5
    assert not is_blocked() and not wall.visible_get()


@pytest.mark.parametrize("make", [mesh_wall, instanced_wall])
@pytest.mark.parametrize("in_own_scene", [False, True])
def test_a_hidden_door_opens_on_its_frame(scene, make, in_own_scene):
    scene.frame_end, guard = 6, add_guard(heading=0)
    add_player((4, 0, 0))
    animate(door := make(), "location", {1: (2, 0, 0), 4: (2, 5, 0)}, "CONSTANT")
    door.hide_set(True)

    with another_add_on(event="frame_change_post" if in_own_scene else "save_post"):
        ops.bake_sightings()

    assert [evaluated_at(guard, f)["sees_target"] for f in range(1, 7)] == [0, 0, 0, 1, 1, 1]
    assert door.hide_get()


def test_reading_a_hidden_instance_keeps_an_unkeyed_move():
    animate(crate := cube("Crate"), "location", {1: (0, 9, 0), 9: (0, 19, 0)})
    instanced_wall().hide_set(True)
    bpy.context.view_layer.update()
    crate.location.x = 7

    assert is_blocked() and crate.location.x == 7


@pytest.mark.parametrize("way", WAYS)
def test_a_hidden_guard_takes_part_and_a_disabled_one_does_not(scene, tmp_path, way):
    arena(seconds=0.2)
    add_guard(empty("Other", (0, 9, 0)))
    turret = cast_as(empty("Turret"), "turret")
    ops.add_link(start=empty("Ladder").name, end=empty("Top", (0, 0, 3)).name)
    ops.bake_sightings()
    counts = way in HIDING

    for obj in (turret, scene.objects["Ladder"]):
        WAYS[way](obj)

    assert bool(stale_bakes(bpy.context)) != counts
    assert len(links_of(scene)) == counts
    ops.bake_sightings()
    ops.simulate()
    assert bool(events("sees")) == bool(events("fired")) == counts
    ops.export(filepath=str(tmp_path / "level.json"))
    actors = json.loads((tmp_path / "level.json").read_text())["rules"]["actors"]
    assert ("Turret" in [actor["name"] for actor in actors]) == counts


def test_a_guard_with_keyed_visibility_counts_whatever_the_current_frame(scene):
    arena(seconds=0.2)
    animate(add_guard(), "hide_viewport", {1: False, 3: True}, "CONSTANT")
    scene.frame_set(4)
    ops.bake_sightings()
    assert events("sees") == [("sees", "Guard", 1)]


@pytest.mark.parametrize(
    "role, bake", [("sector", "bake_sightings"), ("patrol", "simulate"), ("footprint", "bake_roll")]
)
def test_a_bake_with_nothing_enabled_says_so(role, bake):
    cast_as(empty("Only"), role).hide_viewport = True
    select()
    with pytest.raises(RuntimeError, match="'Only' is disabled in viewports or excluded"):
        getattr(ops, bake)()


def test_what_is_set_aside_blocks_nothing(scene):
    scene.collection.objects.unlink(wall := mesh_wall())
    set_object_aside(scene, wall, "Wall")
    assert wall.name in scene.objects and not is_blocked()


def left_out():
    classification = level_reader(bpy.context).classification
    return {classification.names[uid] for uid in classification.disabled}


def test_a_wall_outside_local_view_blocks():
    wall = mesh_wall()
    select(cube("Crate", (0, -5, 0)))
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
        bpy.ops.view3d.localview(frame_selected=False)
        assert not wall.visible_get()
        assert is_blocked() and not left_out()


def test_nested_collections_leave_out_what_blender_would_not_show_with_every_eye_open(scene):
    ways, eyes = ("shown", "eye", "monitor", "excluded"), []
    for pair in itertools.product(ways, ways):
        parent, layers = scene.collection, []
        for _ in pair:
            parent.children.link(parent := bpy.data.collections.new("Part"))
            layers.append(parent.name)
        cube("-".join(pair), collection=parent)
        layer = bpy.context.view_layer.layer_collection
        for name, way in zip(layers, pair, strict=True):
            eyes.append(layer := layer.children[name])
            layer.hide_viewport, layer.exclude = way == "eye", way == "excluded"
            layer.collection.hide_viewport = way == "monitor"
    found = left_out()

    for layer in eyes:
        layer.hide_viewport = False
    bpy.context.view_layer.update()

    assert found == {obj.name for obj in scene.objects if not obj.visible_get()}
    assert "eye-shown" not in found and "monitor-shown" in found
