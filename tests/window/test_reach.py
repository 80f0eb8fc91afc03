"""The reach map, a link, a route's arcs and the mark of an obstacle, in a real viewport."""

from contextlib import suppress

import bpy
from support.levels_scenes import slab
from support.scenes import empty
from support.window import count_color

from encounter_kit.blender_addon.stealth.reach import SHADES
from encounter_kit.blender_addon.viewport.drawing import ALERT, PATH


def test_reach_links_arcs_and_obstacles_all_show(ui):
    ops, stored = bpy.ops.encounter, bpy.context.scene.encounter
    slab("Yard", (-9, -5, -2.2), (-2, 5, 0)), slab("Trap", (-2, -5, -2.2), (0, -0.2, -2))
    slab("Cellar", (-2, 1.5, -4.2), (0, 5, -4)), slab("Keep", (0, -5, -4.2), (5, 5, 0))
    slab("Crate", (2, -3, 0), (4, -1, 0.8)), slab("Tower", (2.5, 2, 0), (5, 5, 3))
    slab("Island", (10, -3, -0.2), (13, 3, 0))
    empty("Start", (-8, -3, 0)), empty("Goal", (4, 4, 3)), empty("Prize", (11, 0, 0))
    empty("Ladder", (3.5, 1.5, 0)), empty("Top", (3.5, 2.6, 3))
    stored.jump_height, stored.max_drop = 1, 3
    with ui.in_viewport():
        ops.add_link(start="Ladder", end="Top")
        ops.map_reach(start="Start")
        ops.find_route(start="Start", goal="Goal")
        with suppress(RuntimeError):
            ops.find_route(start="Start", goal="Prize")
    yield from ui.open_panels("Link", "Reach")
    yield from ui.look(at=(4, 0, 0), distance=30, tilt=48, turn=-8)
    shot = yield from ui.screenshot("reach")

    assert all(count_color(shot, color) > 30 for color in (*dict(SHADES).values(), PATH, ALERT))
