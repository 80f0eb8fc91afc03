"""A script or another add-on deletes what a playtest or Draw Patrol works on."""

import bpy
from support.playing import add_at, start_playtest
from support.scenes import delete, plane, select

from encounter_kit.blender_addon.live.scheduler import running_jobs
from encounter_kit.blender_addon.viewport.overlays import running_tool


def unlink(obj):
    obj.hide_set(False)
    delete(obj)


def ended(ui):
    yield from ui.wait_until(lambda: not running_jobs and not len(ui.window.modal_operators), 10)
    assert running_tool.drawing is None
    assert not any(obj.constraints or "Playtest" in obj.name for obj in bpy.data.objects)


def test_a_playtest_ends_when_the_player_or_a_guard_is_deleted(ui):
    plane(size=(16, 16))
    bpy.context.scene.encounter.playtest_view = "FIRST_PERSON"
    for victim, remove in ((0, bpy.data.objects.remove), (0, unlink), (1, bpy.data.objects.remove)):
        cast = add_at(ui, "player", (0, -6, 0)), add_at(ui, "guard", (0, 4, 0))
        yield from start_playtest(ui)
        yield from ui.wait_until(cast[0].hide_get)

        with ui.in_viewport():
            remove(cast[victim])

        yield from ended(ui)
        assert cast[1 - victim].visible_get()
        bpy.data.objects.remove(cast[1 - victim])


def test_draw_patrol_ends_when_its_guard_is_deleted(ui):
    plane(size=(16, 16))
    select(guard := add_at(ui, "guard", (0, 4, 0)))
    with ui.in_viewport():
        bpy.ops.encounter.draw_patrol("INVOKE_DEFAULT")
    yield from ui.wait_until(lambda: running_tool.drawing)

    bpy.data.objects.remove(guard)

    yield from ended(ui)
