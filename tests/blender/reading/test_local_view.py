import itertools

import bpy
import numpy as np
from support.scenes import cube, select

from encounter_kit.blender_addon.reading.level import level_reader, read_level


def left_out():
    classification = level_reader(bpy.context).classification
    return {classification.names[uid] for uid in classification.hidden}


def test_a_wall_outside_local_view_blocks_and_is_not_listed_as_left_out():
    wall, hidden = cube("Wall", (2, 0, 0)), cube("Hidden", (0, 5, 0))
    hidden.hide_set(True)
    select(cube("Crate", (0, -5, 0)))
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
        bpy.ops.view3d.localview(frame_selected=False)
        assert not wall.visible_get()
        assert read_level(bpy.context).sight_blocked(np.zeros(3), np.array([[4.0, 0, 0]]))[0]
        assert left_out() == {"Hidden"}


def test_what_collections_hide_is_listed_as_left_out(scene):
    ways = ("shown", "eye", "monitor", "excluded")
    for pair in itertools.product(ways, ways):
        parent, layers = scene.collection, []
        for _ in pair:
            parent.children.link(parent := bpy.data.collections.new("Part"))
            layers.append(parent.name)
        cube("-".join(pair), collection=parent)
        layer = bpy.context.view_layer.layer_collection
        for name, way in zip(layers, pair, strict=True):
            layer = layer.children[name]
            layer.hide_viewport, layer.exclude = way == "eye", way == "excluded"
            layer.collection.hide_viewport = way == "monitor"
    bpy.context.view_layer.update()
    assert left_out() == {obj.name for obj in scene.objects if not obj.visible_get()}
    assert "shown-shown" not in left_out() and "eye-shown" in left_out()
