"""Draw Patrol with simulated clicks, and the buttons that cast the selection."""

import bpy
import numpy as np
from support.playing import add_at
from support.scenes import cube, data_counts, plane, poly_curve, position_at, select
from support.window import count_color

from encounter_kit.blender_addon.actors.patrol_marks import why_off_its_path
from encounter_kit.blender_addon.live.scheduler import is_busy, running_jobs
from encounter_kit.blender_addon.viewport import drawing


def start_drawing(ui):
    with ui.in_viewport():
        assert bpy.ops.encounter.draw_patrol("INVOKE_DEFAULT") == {"RUNNING_MODAL"}
    yield from ui.settle()
    return running_jobs[0].sketch


def corners_of(guard):
    path = guard.encounter.patrol.path
    return [(path.matrix_world @ point.co.xyz)[:] for point in path.data.splines[0].points]


def test_clicks_under_a_roof_make_a_guard_who_walks_round_the_wall(ui):
    scene = bpy.context.scene
    plane(size=(16, 12))
    cube("Wall", (0, -1, 1.5), (0.4, 6, 3))
    cube("Roof", (0, 0, 3.1), (16, 12, 0.2))
    select(bpy.data.objects["Floor"])
    scene.encounter.use_cutaway = True
    yield from ui.look(distance=20, tilt=35)
    yield from ui.wait_until(lambda: ui.space.region_3d.use_clip_planes)
    ui.mark_undo()

    sketch = yield from start_drawing(ui)
    yield from ui.click(ui.pixel((-4, 0, 0)))
    yield from ui.press("RET")
    yield from ui.click(ui.pixel((-10, 0, 0)))
    yield from ui.click(ui.pixel((-6, 4, 0)))
    yield from ui.press("BACK_SPACE")
    yield from ui.click(ui.pixel((4, 0, 0)))
    yield from ui.move(ui.pixel((-3, -4, 0)))
    yield from ui.wait_until(
        lambda: [line.color for line in sketch.drawing("").lines].count(drawing.PATH) == 2
    )
    shot = yield from ui.screenshot("draw_patrol")
    x, y = ui.pixel((0, 2.4, 0)).astype(int)
    assert count_color(shot[y - 25 : y + 25, x - 40 : x + 40], drawing.PATH) > 30
    yield from ui.press("RET")
    yield from ui.wait_until(lambda: not running_jobs)

    guard = bpy.data.objects["Guard"]
    np.testing.assert_allclose(corners_of(guard), [(-4, 0, 0), (4, 0, 0)], atol=0.05)
    assert not bpy.data.objects["Floor"].encounter.patrol.enabled
    yield from ui.undo()
    assert "Guard" not in bpy.data.objects
    yield from ui.press("Z", ctrl=True, shift=True)
    bpy.context.scene.frame_end = 150
    bpy.ops.encounter.simulate()
    walk = np.array([position_at(bpy.data.objects["Guard"], frame) for frame in range(1, 150, 4)])
    assert walk[:, 0].max() > 3 and walk[np.abs(walk[:, 0]) < 0.3, 1].min() > 2.2


def test_a_selected_guard_gets_the_loop_and_esc_changes_nothing(ui):
    plane(size=(16, 12))
    guard = add_at(ui, "guard", (0, 0, 0))
    yield from ui.look(distance=20, tilt=0, ortho=True)
    before, square = data_counts(), corners_of(guard)
    loop = [(-5, -3, 0), (5, -3, 0), (5, 3, 0)]

    yield from start_drawing(ui)
    for point in loop:
        yield from ui.click(ui.pixel(point))
    yield from ui.press("ESC")
    assert not running_jobs and corners_of(guard) == square

    yield from start_drawing(ui)
    for point in (*loop, (-4.95, -3, 0)):
        yield from ui.click(ui.pixel(point))
    yield from ui.wait_until(lambda: not running_jobs)
    np.testing.assert_allclose([*corners_of(guard), guard.location], [*loop, loop[0]], atol=0.05)
    assert guard.encounter.patrol.path.data.splines[0].use_cyclic_u and data_counts() == before

    guard.encounter.patrol.use_navigation = False
    guard.encounter.patrol.path.data.splines[0].use_cyclic_u = False
    cube("Wall", (0, 0, 1), (0.4, 14, 2))  # with no way round
    yield from ui.look(distance=20)
    yield from ui.wait_until(lambda: not is_busy())
    assert count_color((yield from ui.screenshot("patrol_marks")), drawing.ALERT) > 200


def test_a_button_asks_before_it_makes_a_guard_of_the_floor(ui):
    select(floor := plane(size=(16, 12)))
    for role in ("sector", "patrol", "chaser", "turret"):
        with ui.in_viewport():
            getattr(bpy.ops.encounter, f"add_{role}")("INVOKE_DEFAULT")
        yield from ui.settle()
        if role == "turret":
            yield from ui.screenshot("floor_as_guard")
        yield from ui.press("RET" if role == "turret" else "ESC")
        assert getattr(floor.encounter, role).enabled == (role == "turret")

    select(model := cube("Model", size=(0.6, 0.4, 1.8)))
    with ui.in_viewport():
        assert bpy.ops.encounter.add_sector("INVOKE_DEFAULT") == {"FINISHED"}
    assert model.encounter.sector.enabled


def test_the_line_of_a_patrol_goes_round_a_wall_and_round_risers_that_are_too_high(ui):
    plane(size=(20, 12))
    cube("Wall", (-4, -1, 1.2), (0.3, 5, 2.4))
    for step, rise in enumerate((0.4, 0.8, 0.4)):
        cube("Step", (3 + step, 1, rise / 2), (1, 5, rise))
    path = poly_curve("Path", [(-8, 0, 0), (8, 0, 0)])
    guard = add_at(ui, "guard", (-8, 0, 0))
    guard.encounter.patrol.path, guard.encounter.patrol.use_navigation = path, False
    yield from ui.look(distance=19, tilt=25)
    yield from ui.show_sidebar()
    yield from ui.wait_until(lambda: len(why_off_its_path(bpy.context, guard)) == 2)

    shot = yield from ui.screenshot("patrol_way")
    for x, y in (ui.pixel(place).astype(int) for place in ((-4, 1.9, 0), (4, -1.9, 0))):
        assert count_color(shot[y - 20 : y + 20, x - 20 : x + 20], drawing.PATH) > 15
