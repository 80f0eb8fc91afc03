import bpy
from support.window import count_color

from encounter_kit.blender_addon.live.scheduler import running_jobs
from encounter_kit.blender_addon.viewport.drawing import ACCENT


def test_add_demo_can_be_stopped_and_otherwise_shows_its_level(ui):
    with ui.in_viewport():
        bpy.ops.encounter.add_demo("INVOKE_DEFAULT")
    yield from ui.press("ESC")
    assert (len(bpy.data.scenes), len(bpy.data.objects), len(bpy.data.materials)) == (1, 0, 0)

    with ui.in_viewport():
        bpy.ops.encounter.add_demo("INVOKE_DEFAULT")
    yield from ui.wait_until(lambda: not running_jobs)
    yield from ui.show_sidebar()
    shot = yield from ui.screenshot("demo")

    assert ui.window.scene.name == "Encounter Demo"
    assert count_color(shot, ACCENT) > 30
