import bpy
from support.scenes import data_counts, select
from support.window import count_color

from encounter_kit.blender_addon.live.scheduler import running_jobs
from encounter_kit.blender_addon.viewport.drawing import ACCENT


def test_add_demo_can_be_stopped_and_otherwise_shows_its_level_and_each_jobs_main_button(ui):
    yield from ui.default_file()
    before = data_counts()
    with ui.in_viewport():
        bpy.ops.encounter.add_demo("INVOKE_DEFAULT")
    yield from ui.press("ESC")
    assert len(bpy.data.scenes) == 1 and data_counts() == before

    with ui.in_viewport():
        bpy.ops.encounter.add_demo("INVOKE_DEFAULT")
    yield from ui.wait_until(lambda: not running_jobs)
    yield from ui.show_sidebar()
    shot = yield from ui.screenshot("demo")

    assert ui.window.scene.name == "Encounter Demo"
    assert count_color(shot, ACCENT) > 30

    with ui.in_viewport():
        bpy.ops.encounter.add_probe()

    def having(role):
        return next(o for o in bpy.context.scene.objects if getattr(o.encounter, role).enabled)

    for role, job, operators in (
        ("spiral", "MISSILES", ["bake_flight"]),
        ("footprint", "FLOORS", ["bake_roll"]),
        ("probe", "PROBE", ["probe_to_mesh"]),
    ):
        select(having(role))
        ui.turn_to(job)
        yield from ui.screenshot(f"job-{job.lower()}")
        for operator in operators:
            assert (yield from ui.find_button(operator)) is not None, operator
