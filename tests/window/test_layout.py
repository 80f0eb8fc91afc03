"""The layout map, and pointing at it, in a real viewport."""

import bpy
from support.levels_scenes import slab
from support.scenes import empty
from support.window import count_color

from encounter_kit.blender_addon.live.scheduler import running_jobs
from encounter_kit.blender_addon.viewport.drawing import ACCENT
from encounter_kit.blender_addon.viewport.overlays import running_tool


def test_pointing_at_a_cell_dims_what_it_does_not_see_and_draws_its_longest_line(ui):
    stored = bpy.context.scene.encounter
    slab("Floor", (-6, -3, -0.2), (6, 3, 0)), slab("Wall", (-0.1, -3, 0), (0.1, 1.5, 2))
    stored.player = empty("Player", (-5, 0, 0))
    yield from ui.open_panels("Layout", "Encounter Kit")
    yield from ui.look(at=(2, 0, 0), distance=18, tilt=0, ortho=True)
    yield from ui.click_button("map_layout")
    yield from ui.wait_until(lambda: stored.layout_map)
    before = yield from ui.screenshot()

    yield from ui.click_button("look_from_cell")
    yield from ui.move(ui.pixel((-1.125, -2.375, 0)))
    yield from ui.wait_until(lambda: running_tool.drawing and running_tool.drawing.labels)
    shot = yield from ui.screenshot("layout")

    # To the room's far corner, whose cell is at (-5.875, 2.875).
    assert running_tool.drawing.labels[0].text.endswith("Longest 7.1 m")
    for place, is_seen in (((-4.6, -1.6, 0), True), ((3.4, -1.6, 0), False)):
        assert (ui.color_at(shot, place).sum() > ui.color_at(before, place).sum()) == is_seen
    assert count_color(shot, ACCENT) > count_color(before, ACCENT) + 200
    yield from ui.press("LEFTMOUSE")
    yield from ui.wait_until(lambda: not running_jobs)
    assert running_tool.drawing is None
