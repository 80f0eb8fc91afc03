"""Live in a real viewport: dragging, scrubbing, undo, and the map from far off."""

import bpy
import numpy as np
from support.levels_scenes import the_room
from support.scenes import animate, cube, data_counts, select
from support.window import count_color

from encounter_kit.blender_addon.live import scheduler
from encounter_kit.blender_addon.live.answers import answers
from encounter_kit.blender_addon.stealth.live import live_answers
from encounter_kit.core.plans.colormap import COLORMAP


def exact(ui):
    yield from ui.redraw()
    live = answers(bpy.context.scene.session_uid)
    yield from ui.wait_until(lambda: live_answers(bpy.context) and not scheduler.is_busy())
    assert not live.exposure.is_draft
    return live


def test_dragging_a_wall_redraws_the_map_and_the_route_and_leaves_no_undo_step(ui):
    scene = bpy.context.scene
    the_room()
    bpy.ops.encounter.map_exposure(), bpy.ops.encounter.find_route()
    select(bpy.data.objects["Wall.001"])
    yield from ui.open_panels("Encounter Kit", "Exposure", "Route")
    yield from ui.look(at=(2, 0, 0), distance=24, tilt=30)
    scene.encounter.use_live = True
    before, counts = (yield from exact(ui)).exposure.result, data_counts()
    ui.mark_undo()

    yield from ui.move(ui.pixel((4, 2.5, 1.2)))
    yield from ui.press("G")
    live, drafts = answers(scene.session_uid), set()
    for x in np.linspace(4, 2.9, 5):
        yield from ui.move(ui.pixel((x, 2.5, 1.2)))
        yield from ui.settle()
        drafts |= {live.exposure.result} if live.exposure.is_draft else set()
    yield from ui.press("LEFTMOUSE")
    yield from exact(ui)
    scene.frame_set(60)
    shot = yield from ui.screenshot("live")

    assert drafts and data_counts() == counts
    assert live.exposure.result.totals(0) != before.totals(0)
    assert live.route.result is not None and count_color(shot, COLORMAP[0], 0.02) > 20_000
    yield from ui.undo()
    assert bpy.data.objects["Wall.001"].location.x == 4
    assert (yield from exact(ui)).exposure.result.totals(0) == before.totals(0)


def test_scrubbing_moves_the_preview_and_reads_nothing_again(ui):
    scene = bpy.context.scene
    the_room()
    animate(cube("Door", size=(0.3, 3, 2)), "location", {1: (4, -3, 1), 80: (4, -3, 3.5)})
    scene.encounter.use_live = True
    yield from ui.look(distance=24, tilt=30)
    found = (yield from exact(ui)).exposure
    first = yield from ui.screenshot()

    for _ in range(6):
        yield from ui.press("RIGHT_ARROW")

    assert scene.frame_current == 7 and (yield from exact(ui)).exposure is found
    assert (np.abs((yield from ui.screenshot()) - first).max(axis=2) > 0.2).sum() > 2000


def test_the_baked_map_is_whole_from_far_off(ui):
    cube("Ground", (0, 0, -0.5), (60, 60, 1))
    bpy.context.scene.encounter.cell_size = 1
    bpy.ops.encounter.map_exposure()
    ui.space.clip_start, ui.space.lens = 0.01, 200
    ui.space.overlay.show_floor = ui.space.overlay.show_cursor = False
    ui.space.overlay.show_axis_x = ui.space.overlay.show_axis_y = False
    yield from ui.look(distance=800, tilt=40, turn=20)

    shot = yield from ui.screenshot("map_from_far")

    places = np.random.default_rng(0).uniform((-27, -27, 0), (27, 27, 0), (300, 3))
    colors = np.array([ui.color_at(shot, place) for place in places])
    assert np.abs(colors - COLORMAP[0]).max() < 0.03
