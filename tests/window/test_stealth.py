"""The exposure map, the route and their panel, in a real viewport."""

import bpy
from support.levels_scenes import seeded_level
from support.scenes import data_counts
from support.window import count_color

from encounter_kit.blender_addon.live.scheduler import running_jobs
from encounter_kit.core.plans.colormap import COLORMAP


def test_the_map_shows_at_once_with_its_legend_and_one_undo_takes_it_away(ui):
    scene = bpy.context.scene
    scene.frame_end = 400
    seeded_level(1)
    yield from ui.open_panels("Exposure", "Coverage", "Route")
    yield from ui.look(at=(2, 0, 0), distance=29, tilt=35, turn=-15)
    ui.mark_undo()
    with ui.in_viewport():
        bpy.ops.encounter.map_exposure("INVOKE_DEFAULT", True, start="Start")
    yield from ui.wait_until(lambda: not running_jobs)
    with ui.in_viewport():
        bpy.ops.encounter.find_route("INVOKE_DEFAULT", True, start="Start", goal="Goal")
    yield from ui.wait_until(lambda: not running_jobs)
    scene.frame_set(120)
    shot = yield from ui.screenshot("stealth")
    assert scene.encounter.route["frames_seen"] == 0

    assert all(count_color(shot, color) > 30 for color in COLORMAP)
    ui.space.overlay.show_overlays = False
    shot = yield from ui.screenshot("stealth_plain")
    red, _, blue = ui.color_at(shot, (-9.3, -1.2, 0.03))
    assert blue > red + 0.15
    assert (shot[..., 0] > shot[..., 2] + 0.2).sum() > 20_000

    yield from ui.undo()
    assert "Route" not in bpy.data.objects and "Exposure Map" in bpy.data.objects
    yield from ui.undo()
    assert "Exposure Map" not in bpy.data.objects


def test_esc_stops_mapping_and_routing_and_changes_nothing(ui):
    scene = bpy.context.scene
    scene.frame_end, scene.encounter.time_limit = 20_000, 800
    seeded_level(0)
    scene.frame_set(7)
    before = data_counts()
    for operator in (bpy.ops.encounter.map_exposure, bpy.ops.encounter.find_route):
        with ui.in_viewport():
            assert operator("INVOKE_DEFAULT") == {"RUNNING_MODAL"}
        yield from ui.settle()
        yield from ui.press("ESC")
        assert (running_jobs, scene.frame_current, data_counts()) == ([], 7, before)
