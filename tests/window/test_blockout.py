"""Drawing a building with the mouse."""

import bpy
import numpy as np
from support.blockouts import is_clear, place_of
from support.scenes import select
from support.window import count_color

from encounter_kit.blender_addon.viewport.clipping import cut_of
from encounter_kit.blender_addon.viewport.drawing import ALERT

ops = bpy.ops.encounter
HANDLE_HEIGHT = 1.8


def start(ui, tool, **arguments):
    with ui.in_viewport():
        getattr(ops, tool)("INVOKE_DEFAULT", **arguments)
    yield from ui.settle()


def extent(name):
    obj = bpy.data.objects[name]
    return np.round([*obj.location.xy + obj.encounter.room.corner, *obj.encounter.room.size], 3)


def test_rooms_a_doorway_and_a_flight_are_drawn_and_a_shared_wall_is_dragged_and_undone(ui):
    yield from ui.default_panels()
    yield from ui.show_sidebar()
    yield from ui.look(at=(8.5, 4, 0), distance=22, tilt=40, turn=20)
    ui.mark_undo()

    yield from ui.click_button("draw_room")
    ui.space.shading.show_cavity = False  # slow without a graphics card
    yield from ui.drag((0.1, -0.1, 0), (7.9, 8.1, 0))
    yield from start(ui, "draw_room")
    yield from ui.drag((8.1, 0.1, 0), (14.1, 5.9, 0), release=False)
    yield from ui.screenshot("blockout-draw")
    yield from ui.event("LEFTMOUSE", "RELEASE")
    yield from ui.settle()
    np.testing.assert_equal([extent("Room 1"), extent("Room 2")], [(0, 0, 8, 8), (8, 0, 6, 6)])

    yield from start(ui, "draw_opening", kind="DOORWAY")
    yield from ui.move(ui.pixel((8.1, 3, 1)))
    yield from ui.click(ui.mouse)
    assert is_clear((7, 3, 1), (9, 3, 1))

    yield from start(ui, "draw_stairs")
    yield from ui.click(ui.pixel((2, 2, 0)))
    yield from ui.move(ui.pixel((2, 4, 0)))
    too_steep = yield from ui.screenshot("blockout-steep")
    yield from ui.click(ui.pixel((2, 7, 0)))
    climbable = yield from ui.screenshot("blockout-stairs")
    assert count_color(too_steep, ALERT) > count_color(climbable, ALERT) + 300
    assert is_clear((2, 6, 3), (2, 6, 5)) and not is_clear((4, 6, 2), (4, 6, 5))

    yield from ui.click(ui.pixel((12, 4.5, 0)))
    assert bpy.context.view_layer.objects.active.name == "Room 2"
    yield from ui.drag((8, 3, HANDLE_HEIGHT), (10.1, 3, HANDLE_HEIGHT), release=False)
    yield from ui.screenshot("blockout-wall")
    yield from ui.event("LEFTMOUSE", "RELEASE")
    yield from ui.settle()
    np.testing.assert_equal([extent("Room 1"), extent("Room 2")], [(0, 0, 10, 8), (10, 0, 4, 6)])
    assert is_clear((7, 1, 1), (9, 1, 1)) and is_clear((9, 3, 1), (11, 3, 1))

    yield from ui.undo()
    np.testing.assert_equal([extent("Room 1"), extent("Room 2")], [(0, 0, 8, 8), (8, 0, 6, 6)])
    assert not is_clear((7, 1, 1), (9, 1, 1)) and is_clear((7, 3, 1), (9, 3, 1))

    select(bpy.data.objects["Doorway"])
    yield from ui.redraw()
    yield from ui.drag((8, 3.5, 1.05), (8, 3.2, 1.05), release=False)
    narrow = yield from ui.screenshot("blockout-narrow")
    yield from ui.press("ESC")
    yield from ui.event("LEFTMOUSE", "RELEASE")
    assert count_color(narrow, ALERT) > count_color(climbable, ALERT) + 200

    # G is Blender's own, and the doorway must stay in its wall all the while.
    yield from ui.move(ui.pixel((8, 3, 0)))
    yield from ui.press("G")
    for place in ((8.2, 3.5, 0), (8.4, 4.5, 0)):
        yield from ui.move(ui.pixel(place))
    yield from ui.press("RET")
    x, y, z = place_of(bpy.data.objects["Doorway"])
    assert (round(x, 3), round(z, 3)) == (8, 0) and y > 3.5 and is_clear((7, y, 1), (9, y, 1))

    yield from start(ui, "draw_cover", kind="LOW")
    yield from ui.click(ui.pixel((5.1, 5, 0)))
    np.testing.assert_allclose(place_of(bpy.data.objects["Low Cover"]), (5, 5, 0), atol=1e-3)
    yield from start(ui, "draw_room")
    yield from ui.press("PAGE_UP")
    yield from ui.drag((0, 0, 3.2), (8, 8, 3.2))
    yield from ui.screenshot("blockout-upstairs")
    np.testing.assert_allclose(place_of(bpy.data.objects["Room 3"]), (0, 0, 3.2), atol=1e-3)
    assert cut_of(ui.space.region_3d) > 5 and is_clear((2, 6, 3), (2, 6, 5))
    yield from ui.undo()
    assert "Room 3" not in bpy.data.objects and "Low Cover" in bpy.data.objects
    assert not is_clear((4, 6, 2), (4, 6, 5))
