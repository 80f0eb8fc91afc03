"""From Blender's default file, in its default layout, with the mouse."""

import bpy

from encounter_kit.blender_addon.live.scheduler import running_jobs


def test_five_actions_lead_from_the_default_file_to_a_running_playtest(ui):
    yield from ui.default_file()

    yield from ui.press("N")
    assert ui.space.show_region_ui
    yield from ui.show_sidebar()  # a click on the tab
    yield from ui.screenshot("first-0")
    yield from ui.click_button("add_player")
    yield from ui.click_button("add_guard", 0.65)
    yield from ui.screenshot("first-1")
    yield from ui.click_button("playtest")

    objects = bpy.context.scene.objects
    player, guard = objects["Player"], objects["Guard"]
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
    yield from ui.screenshot("first-2")
    assert running_jobs
    top = max((objects["Floor"].matrix_world @ v.co).z for v in objects["Floor"].data.vertices)
    assert all(abs(obj.matrix_world.translation.z - top) < 1e-3 for obj in (player, guard))
    yield from ui.press("ESC")
    yield from ui.wait_until(lambda: not running_jobs)
