"""The manual's jobs, step by step, from Blender's default file."""

import bpy
from support.scenes import select

from encounter_kit.blender_addon.live import scheduler


def open_job(ui, job):
    yield from ui.default_file()
    yield from ui.show_sidebar()
    ui.turn_to(job)
    bpy.context.scene.frame_end = 100


def click_and_wait(ui, operator, share=0.3):
    yield from ui.click_button(operator, share)
    yield from ui.wait_until(lambda: not scheduler.is_busy() and not scheduler.running_jobs)


def test_a_ball_rolls_over_ice_and_stops_in_mud(ui):
    yield from open_job(ui, "Floors")
    with ui.in_viewport():
        bpy.ops.object.delete()
    for size, place, name, drag in (
        (12, (0, 0, 0), "ice", "0.1"),
        (4, (3, 0, 0.001), "mud", "1.5"),
    ):
        with ui.in_viewport():
            bpy.ops.mesh.primitive_plane_add(size=size, location=place)
        yield from ui.click_button("tag_floor")
        yield from ui.type(name)
        yield from ui.press("TAB")
        yield from ui.type(drag)
        yield from ui.press("RET")
        yield from ui.press("RET")
    with ui.in_viewport():
        bpy.ops.mesh.primitive_uv_sphere_add(radius=0.5, location=(-4, 0, 0.5))
    yield from click_and_wait(ui, "add_footprint", 0.65)
    yield from ui.drag((-4, 0, 0.5), (-2.25, 0, 0.5))
    yield from click_and_wait(ui, "bake_roll")
    yield from click_and_wait(ui, "bake_overlap")

    bpy.context.scene.frame_set(100)
    yield from ui.screenshot("job-ball")
    ball = bpy.data.objects["Sphere"]
    assert (round(ball["share_mud"], 3), round(ball["drag"], 3)) == (1, 1.5)
    assert abs(ball.location.x - 3) < 0.2  # 5 m of ice take 0.5 of 3.5 m/s, and then 3 / 1.5 m


def test_a_volley_is_added_again_after_an_undo_and_is_chased(ui):
    yield from open_job(ui, "Missiles")
    with ui.in_viewport():
        bpy.ops.mesh.primitive_monkey_add(location=(0, 8, 2))
        select(bpy.data.objects["Cube"], bpy.context.object)
    ui.mark_undo()
    yield from click_and_wait(ui, "add_spiral")
    yield from ui.undo()
    assert "Spiral" not in bpy.data.objects
    assert bpy.context.window_manager.encounter_page == "MISSILES"

    for operator in ("add_spiral", "bake_flight", "add_chase_camera"):
        yield from click_and_wait(ui, operator)

    (missile,) = bpy.data.objects["Spiral"].encounter.spiral.output.objects
    assert missile["hit"] == "Suzanne" and bpy.context.object.name == "Chase Camera"
