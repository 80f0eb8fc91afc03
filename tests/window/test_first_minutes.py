"""From Blender's default file, in its default layout, with the mouse and the keys alone."""

import bpy
import numpy as np

from encounter_kit.blender_addon.live import scheduler
from encounter_kit.blender_addon.live.answers import answers
from encounter_kit.blender_addon.sight.gizmos import ENCOUNTER_GGT_sector

TAB_PIXELS = 40  # less than the height of a tab


def find_the_tab(ui):
    """By trying each, in a file that is then thrown away."""
    yield from ui.default_file()
    yield from ui.press("N")
    yield from ui.redraw()
    bar = ui.sidebar
    for y in range(bar.y + bar.height - TAB_PIXELS, bar.y, -TAB_PIXELS):
        yield from ui.click((bar.x + bar.width - 10, y))
        if bar.active_panel_category == "Encounter":
            return ui.mouse
    raise AssertionError("there is no Encounter tab")


def place_of(name):
    return np.array(bpy.data.objects[name].matrix_world.translation)


def live_route(ui):
    for _ in range(2):
        yield from ui.redraw()
        yield from ui.wait_until(lambda: not scheduler.is_busy())
    found = answers(bpy.context.scene.session_uid).route
    assert found.problem is None and not found.is_draft
    return found.result


def gap_to(route, name):
    return np.linalg.norm(route.positions - place_of(name), axis=1).min()


def test_twelve_actions_lead_to_a_live_route_through_a_door_and_three_more_to_a_game(ui):
    tab = yield from find_the_tab(ui)
    yield from ui.default_file()
    assert not ui.space.show_region_ui
    ui.actions = 0

    yield from ui.press("N")
    yield from ui.redraw()
    yield from ui.click(tab)
    for corners in (((-4, -5, 0), (3, 2, 0)), ((-4, 2, 0), (3, 6, 0))):
        yield from ui.click_button("draw_room")
        yield from ui.drag(*corners)
    yield from ui.click_button("draw_opening(use_door")
    yield from ui.click(ui.pixel((-2.5, 1.9, 1.8)))
    yield from ui.click_button("add_player")
    yield from ui.click_button("add_guard", 0.65)
    yield from ui.click_button("add_goal")
    yield from ui.click_button("use_live", 0.65)

    assert ui.actions <= 12
    route = yield from live_route(ui)
    yield from ui.screenshot("first-route")
    door, guard = (bpy.data.objects[name].encounter for name in ("Door", "Guard"))
    assert door.door.enabled and guard.sector.enabled and guard.patrol.path
    np.testing.assert_allclose(place_of("Door"), (-2.5, 2, 0), atol=0.01)
    assert place_of("Player")[1] > 2 > max(place_of("Goal")[1], place_of("Guard")[1])
    np.testing.assert_allclose(route.positions[0], place_of("Player"), atol=0.2)
    np.testing.assert_allclose(route.positions[-1], place_of("Goal"), atol=0.5)
    assert gap_to(route, "Door") < 0.5

    yield from ui.click(ui.pixel((-2.5, 1.97, 1.5)))
    yield from ui.click_button("add_key")
    assert gap_to((yield from live_route(ui)), "Key") < 1
    yield from ui.screenshot("first-key")
    yield from ui.click_button("playtest")
    yield from ui.wait_until(lambda: any(job.is_steered for job in scheduler.running_jobs))
    mission = scheduler.running_jobs[0].session.run.encounter.progress.mission
    assert (mission.goal.name, mission.lose_on) == ("Goal", "CAUGHT") and guard.chaser.enabled
    yield from ui.press("ESC")
    yield from ui.wait_until(lambda: not scheduler.running_jobs)


def test_five_actions_lead_to_a_running_playtest(ui):
    yield from ui.default_file()

    yield from ui.press("N")
    assert ui.space.show_region_ui
    yield from ui.show_sidebar()  # a click on the tab
    yield from ui.click_button("add_player")
    yield from ui.click_button("add_guard", 0.65)
    assert ENCOUNTER_GGT_sector.poll(bpy.context)
    yield from ui.click_button("playtest")
    yield from ui.wait_until(lambda: any(job.is_steered for job in scheduler.running_jobs))

    objects = bpy.context.scene.objects
    player, guard = objects["Player"], objects["Guard"]
    assert not guard.select_get() and not ENCOUNTER_GGT_sector.poll(bpy.context)
    places = [obj.matrix_world.translation.copy() for obj in (player, guard)]
    yield from ui.move((ui.region.x + 300, ui.region.y + 300))
    yield from ui.event("W", "PRESS")
    yield from ui.wait_until(
        lambda: all(
            (obj.matrix_world.translation - place).length > 0.5
            for obj, place in zip((player, guard), places, strict=True)
        )
    )
    yield from ui.event("W", "RELEASE")
    assert scheduler.running_jobs
    top = max((objects["Floor"].matrix_world @ v.co).z for v in objects["Floor"].data.vertices)
    assert all(abs(obj.matrix_world.translation.z - top) < 1e-3 for obj in (player, guard))
    yield from ui.press("ESC")
    yield from ui.wait_until(lambda: not scheduler.running_jobs)
    assert guard.select_get() and ENCOUNTER_GGT_sector.poll(bpy.context)
