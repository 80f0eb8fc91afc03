"""From Blender's default file, in its default layout, with the mouse."""

import bpy
from support.scenes import select

from encounter_kit.blender_addon.live.scheduler import running_jobs

ops = bpy.ops.encounter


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


def test_each_jobs_main_button_is_in_view_in_the_demo(ui):
    yield from ui.default_file()
    with ui.in_viewport():
        ops.add_demo()
        ops.add_probe()
    yield from ui.show_sidebar()

    def having(role):
        return next(o for o in bpy.context.scene.objects if getattr(o.encounter, role).enabled)

    for role, job, operators in (
        ("patrol", "PLAY", ["simulate"]),
        ("patrol", "STEALTH", ["map_exposure", "find_route"]),
        ("patrol", "ENGINE", ["send_to_godot", "export"]),
        ("spiral", "MISSILES", ["bake_flight"]),
        ("footprint", "FLOORS", ["bake_roll"]),
        ("probe", "PROBE", ["probe_to_mesh"]),
    ):
        select(having(role))
        ui.turn_to(job)
        yield from ui.screenshot(f"job-{job.lower()}")
        for operator in operators:
            assert (yield from ui.find_button(operator)) is not None, operator
