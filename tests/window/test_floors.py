import bpy
import numpy as np
from support.floors_scenes import tag
from support.scenes import cube, plane, select
from support.window import count_color

from encounter_kit.blender_addon.floors.preview import live_trajectory
from encounter_kit.blender_addon.live import scheduler
from encounter_kit.blender_addon.viewport.drawing import ACCENT


def ice_and_mud():
    tag(cube("Ground", (2, 0, -0.1), (12, 7, 0.2)), "Ice", drag=0.1)
    tag(plane("Bog", (3.6, -0.5, 0.01), (7, 5)), "Mud", drag=0.6)
    cube("Wall", (2, 3.25, 0.6), (12, 0.5, 1.2))
    return [np.array(surface.color) for surface in bpy.context.scene.encounter.surfaces]


def add_ball():
    bpy.ops.mesh.primitive_uv_sphere_add(radius=1, location=(0, 0, 1))
    bpy.ops.object.shade_smooth()
    bpy.context.object.name = "Ball"
    bpy.ops.encounter.add_footprint()


def footprint():
    return bpy.data.objects["Ball"].encounter.footprint


def test_the_disc_shows_each_surface_and_both_handles_drag_and_undo(ui):
    with ui.in_viewport():
        ice, mud = ice_and_mud()
        add_ball()
    yield from ui.open_panels("Footprint", "Roll", "Method", "Floors")
    yield from ui.look((2.5, 0, 0), distance=15, turn=-15)
    shot = yield from ui.screenshot("floors_disc")
    for point, color in (((-0.4, -0.75, 0), ice), ((0.4, -0.75, 0), mud)):
        np.testing.assert_allclose(ui.color_at(shot, point), color, atol=0.16)
    red, _, blue = ui.color_at(shot, (-0.9, -0.9, 0))
    assert 0.04 < blue - red < 0.2  # beside the disc, the ice is only tinted

    ui.mark_undo()
    yield from ui.drag((-1, 0, 1), (-1.8, 0, 1))
    assert abs(footprint().radius - 1.8) < 0.05
    yield from ui.undo()
    assert abs(footprint().radius - 1) < 1e-5

    yield from ui.drag((0, 0, 1), (2, 1, 1))
    assert np.allclose(footprint().velocity, (4, 2, 0), atol=0.1)
    yield from ui.wait_until(lambda: not scheduler.is_busy())
    rolling = yield from ui.screenshot("floors_roll")
    assert count_color(rolling, ACCENT) > count_color(shot, ACCENT) + 300
    yield from ui.undo()
    assert not any(footprint().velocity)


def test_the_panels_show_bakes_and_problems_and_tag_floor_asks_for_a_name(ui):
    bpy.context.scene.frame_end = 12
    with ui.in_viewport():
        ice_and_mud()
        add_ball()
        footprint().method, footprint().velocity = "MONTE_CARLO", (3, 0, 0)
        for bake in ("bake_overlap", "bake_roll", "bake_floor_areas"):
            assert getattr(bpy.ops.encounter, bake)() == {"FINISHED"}
    yield from ui.open_panels("Footprint", "Roll", "Method", "Floors", "Floor Areas")
    footprint().radius = 0
    yield from ui.redraw()
    bpy.context.scene.encounter.floor_pair_index = 0
    bpy.context.view_layer.objects.active.encounter.floor.surface = "Gone"
    yield from ui.redraw()
    assert {obj.name for obj in bpy.context.view_layer.objects.selected} == {"Ground", "Bog"}

    with ui.in_viewport():
        bpy.ops.encounter.tag_floor("INVOKE_DEFAULT")
    yield from ui.screenshot("floors_tagging")
    yield from ui.press("RET")  # no name: the highlighted surface, as from a script
    yield from ui.press("RET")
    assert bpy.data.objects["Ground"].encounter.floor.surface == "Mud"


def test_a_putt_curves_into_a_hollow_as_it_is_aimed(ui):
    with ui.in_viewport():
        bpy.ops.mesh.primitive_grid_add(x_subdivisions=48, y_subdivisions=32, size=1)
        green = bpy.context.object
        for vertex in green.data.vertices:
            x, y = vertex.co.x * 12, vertex.co.y * 8
            vertex.co = x, y, 0.03 * y**2 - 0.7 * np.exp(-((x - 2.5) ** 2 + y**2) / 3)
        bpy.ops.object.shade_smooth()
        tag(green, "Grass", drag=0.45)
        bpy.ops.mesh.primitive_uv_sphere_add(radius=0.2, location=(-4.5, 0, 0.2))
        bpy.ops.object.shade_smooth()
        select(ball := bpy.context.object)
        bpy.ops.encounter.add_footprint()
    yield from ui.open_panels("Footprint", "Roll")
    yield from ui.look((0.6, 0, 0), distance=15, turn=-15)

    yield from ui.drag((-4.5, 0, 0.2), (-2.9, 1.2, 0.2))
    yield from ui.wait_until(lambda: not scheduler.is_busy())

    path = live_trajectory(bpy.context, ball).path
    assert path[:, 1].max() > 1.5 and np.allclose(path[-1, :2], (2.5, 0), atol=0.15)
    assert count_color((yield from ui.screenshot("floors_slopes")), ACCENT, 0.15) > 600
