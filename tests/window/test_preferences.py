import sys
import unittest

import bpy
import numpy as np
from support.window import count_color

from encounter_kit.blender_addon.scene.preferences import ADD_ON
from encounter_kit.blender_addon.viewport.drawing import ALERT

PINK = (1.0, 0.0, 1.0)


def test_a_chosen_colour_shows_in_the_overlay_its_handle_and_the_preferences(ui):
    with ui.in_viewport():
        bpy.ops.encounter.add_probe()
    yield from ui.look(distance=7)
    stored, area = bpy.context.preferences.addons[ADD_ON].preferences, ui.area
    # Blender would fill the page with warnings about the runner's second names for our modules.
    aliases = {
        name: sys.modules.pop(name)
        for name in list(sys.modules)
        if name.startswith("encounter_kit")
    }
    try:
        stored.color_alert = PINK
        shot = yield from ui.screenshot("chosen_color")
        assert count_color(shot, PINK) > 200 > 20 > count_color(shot, ALERT, 0.02)
        assert np.allclose(ui.color_at(shot, (1.5, 0, 0)), PINK, atol=0.05)

        area.type = "PREFERENCES"
        bpy.context.preferences.active_section = "ADDONS"
        bpy.context.window_manager.addon_search = "Encounter Kit"
        bpy.ops.preferences.addon_expand(module=ADD_ON)
        assert count_color((yield from ui.screenshot("preferences")), PINK) > 2000
    finally:
        sys.modules.update(aliases)
        area.type = "VIEW_3D"
        stored.property_unset("color_alert")


def test_in_french_our_labels_are_not_taken_for_blenders_own_words(ui):
    with ui.in_viewport():
        bpy.ops.encounter.add_probe()
    # These have an Angle, a Mesh and a Mirror: a label, a heading and a setting.
    yield from ui.open_panels("Encounter Kit", "Probe", "Show")
    english = yield from ui.screenshot()
    view = bpy.context.preferences.view
    try:
        view.language = "fr_FR"
        if bpy.app.translations.pgettext_iface("Mirror") == "Mirror":
            raise unittest.SkipTest("this Blender has no translations")
        french = yield from ui.screenshot("french")
    finally:
        view.language = "en_US"

    differs = np.abs(french - english).max(axis=-1) > 0.2
    bar = ui.sidebar
    # Less the tabs, of which Blender's own are translated.
    assert not differs[bar.y : bar.y + bar.height, bar.x : bar.x + bar.width - 30].any()
    assert differs.sum() > 1000


def test_the_gear_at_the_top_of_the_tab_opens_our_preferences(ui):
    yield from ui.show_sidebar()
    bar, manager = ui.sidebar, bpy.context.window_manager
    yield from ui.screenshot("gear")
    manager.addon_search = ""
    for x in range(bar.x + bar.width // 2, bar.x + bar.width - 30, 8):
        yield from ui.move((x, bar.y + bar.height - 18))
        yield
        with bpy.context.temp_override(window=ui.window, area=ui.area, region=bar):
            if bpy.ops.ui.copy_python_command_button.poll():
                bpy.ops.ui.copy_python_command_button()
                if "addon_show" in manager.clipboard:
                    break
    yield from ui.click(ui.mouse)
    yield from ui.settle()

    opened = [w for w in manager.windows if w.screen.areas[0].type == "PREFERENCES"]
    assert len(opened) == 1 and manager.addon_search == "Encounter Kit"
    with bpy.context.temp_override(window=opened[0]):
        bpy.ops.wm.window_close()
    yield from ui.settle()
