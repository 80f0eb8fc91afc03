"""The shared drawing, handles and jobs, through a feature made for the test."""

import contextlib

import bpy
import numpy as np
from support.scenes import animate, cube, empty, plane, select
from support.window import count_color

from encounter_kit.blender_addon.live.derived import Derived
from encounter_kit.blender_addon.live.scheduler import running_jobs
from encounter_kit.blender_addon.reading.motion import Track, record, world_position
from encounter_kit.blender_addon.scene.roles import give_role
from encounter_kit.blender_addon.ui.operators import JobOperator
from encounter_kit.blender_addon.viewport import drawing, overlays
from encounter_kit.blender_addon.viewport.handles import Handle, HandleGroup


@contextlib.contextmanager
def registered(cls):
    bpy.utils.register_class(cls)
    try:
        yield
    finally:
        bpy.utils.unregister_class(cls)


@contextlib.contextmanager
def only_overlay(overlay):
    others, overlays._state.overlays = overlays._state.overlays, [overlay]
    try:
        yield
    finally:
        overlays._state.overlays = others


def sampler(_):
    picture = drawing.Drawing()
    picture.fill([(-4, -4, 0), (4, -4, 0), (0, 4, 0)], drawing.CALM)
    picture.polyline(drawing.circle(np.zeros(3), 4.5), drawing.ALERT, 3)
    picture.arrow(np.zeros(3), np.array([3.0, 0, 3]), drawing.ACCENT, head=0.5)
    picture.label(np.array([3.0, 0, 3]), "a × b\n4.24 m²")
    picture.note("never to always", drawing.SAFE, drawing.CAUTION, drawing.PATH)
    return picture


def test_a_fill_wins_against_its_floor_but_not_against_a_wall(ui):
    plane(size=(12, 12))
    cube("Wall", (0, 1, 1), (1, 1, 2))
    live = Derived(lambda context, scene: 1, sampler)
    with only_overlay(overlays.Overlay(None, live)):
        yield from ui.open_panels("Level", "Player's Body")
        for ortho in (True, False):
            yield from ui.look(distance=16, turn=15, ortho=ortho)
            shot = yield from ui.screenshot("drawing")
            for point in ((-2, -3, 0), (2.2, -2.5, 0), (0.4, -1.5, 0)):
                assert np.allclose(ui.color_at(shot, point), drawing.CALM[:3], atol=0.03)
            assert not np.allclose(ui.color_at(shot, (0, 0.5, 0.7)), drawing.CALM[:3], atol=0.1)
            for color in (drawing.ALERT, drawing.ACCENT, drawing.PATH):
                assert count_color(shot, color) > 100
    assert live.computations == 1


class TEST_GGT_reach(HandleGroup):
    bl_label = "Reach"
    role = "floor"

    @staticmethod
    def handles(context, obj):
        position = np.array([obj.empty_display_size, 0.0, 0.0])
        return [Handle(position, obj, "empty_display_size", lambda p: p[0], axis=np.eye(3)[0])]


def test_a_handle_drags_undoes_and_cancels(ui):
    obj = empty("Thing")
    obj.empty_display_size = 2
    give_role(bpy.context.scene, [obj], "floor")
    select(obj)
    with registered(TEST_GGT_reach):
        yield from ui.look(distance=14, turn=25)
        ui.mark_undo()
        yield from ui.drag((2, 0, 0), (4, 0, 0))
        assert abs(obj.empty_display_size - 4) < 0.05
        yield from ui.screenshot("handle")

        yield from ui.drag((4, 0, 0), (1, 0, 0), release=False)
        assert abs(obj.empty_display_size - 1) < 0.1
        yield from ui.press("ESC")
        yield from ui.event("LEFTMOUSE", "RELEASE")
        assert abs(obj.empty_display_size - 4) < 0.05

        yield from ui.undo()
        assert bpy.data.objects["Thing"].empty_display_size == 2


class TEST_OT_long_job(JobOperator):
    bl_idname = "test.long_job"
    bl_label = "Long Job"

    def work(self, context):
        walker = Track(world_position, bpy.data.objects["Walker"])
        while "enough" not in context.scene:
            yield from record(context, np.arange(100.0, 200.0), [walker])
        context.scene["written"] = True
        return "Done"


def test_esc_stops_a_job_and_leaves_the_frame_as_it_was(ui):
    scene = bpy.context.scene
    animate(empty("Walker"), "location", {1: (0, 0, 0), 200: (9, 0, 0)})
    scene.frame_set(7)
    with registered(TEST_OT_long_job):
        with ui.in_viewport():
            assert bpy.ops.test.long_job("INVOKE_DEFAULT") == {"RUNNING_MODAL"}
        yield from ui.screenshot("job")
        yield from ui.press("ESC")
        assert (scene.frame_current, "written" in scene, running_jobs) == (7, False, [])

        with ui.in_viewport():
            bpy.ops.test.long_job("INVOKE_DEFAULT")
        scene["enough"] = True
        yield from ui.wait_until(lambda: not running_jobs)
        assert (scene.frame_current, "written" in scene) == (7, True)
