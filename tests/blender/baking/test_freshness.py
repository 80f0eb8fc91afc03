"""What puts a bake out of date, and what does not."""

import bpy
import pytest
from support.bakes import (
    MEASURE,
    bake_measure,
    bake_move,
    walker,
)
from support.scenes import (
    animate,
    cube,
    delete,
    empty,
    fcurves,
    select,
)

from encounter_kit.blender_addon.baking.freshness import is_out_of_date


def watched_room():
    guard = walker()
    guard.parent = empty("Platform")
    cube("Wall").modifiers.new("Array", "ARRAY")
    animate(cube("Door"), "location", {1: (0, 0, 0), 9: (0, 0, 3)})
    bake_measure(guard)
    return bpy.data.objects


def retime(obj):
    fcurves(obj)[2].keyframe_points[1].co.x += 3


CHANGES = {
    "a key is retimed": lambda objects: retime(objects["Walker"]),
    "the parent moves": lambda objects: setattr(objects["Platform"], "location", (0, 1, 0)),
    "a wall moves": lambda objects: setattr(objects["Wall"], "location", (0, 1, 0)),
    "a modifier changes": lambda objects: setattr(objects["Wall"].modifiers[0], "count", 5),
    "a wall is disabled": lambda objects: setattr(objects["Wall"], "hide_viewport", True),
    "a wall is added": lambda objects: cube(),
    "a wall is keyed": lambda objects: animate(
        objects["Wall"], "scale", {1: (1,) * 3, 9: (2,) * 3}
    ),
    "the door is retimed": lambda objects: retime(objects["Door"]),
    "the door is deleted": lambda objects: delete(objects["Door"]),
    "it is baked to move": lambda objects: bake_move(objects["Walker"]),
    "the rate changes": lambda objects: setattr(bpy.context.scene.render, "fps", 30),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_bake_is_out_of_date_after(change):
    objects = watched_room()
    assert not is_out_of_date(bpy.context, objects["Walker"], MEASURE)

    CHANGES[change](objects)

    assert is_out_of_date(bpy.context, objects["Walker"], MEASURE)


def test_playing_renaming_selecting_and_reopening_outdate_nothing(tmp_path):
    objects = watched_room()
    bpy.context.scene.frame_set(5)
    objects["Wall"].name, objects["Door"].name = "A Wall", "Zed"
    select(objects["Zed"], empty())
    assert not is_out_of_date(bpy.context, objects["Walker"], MEASURE)

    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "room.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "room.blend"))

    assert not is_out_of_date(bpy.context, bpy.data.objects["Walker"], MEASURE)
