"""Saving, undoing, loading and editing from a second window, while a job runs in the first."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

import bpy
from support.scenes import animate, cube, select
from support.simulation_scenes import arena, cast_as

from encounter_kit.blender_addon.live.scheduler import running_jobs


@contextmanager
def second_window(ui, editor):
    with ui.in_viewport():
        bpy.ops.wm.window_new()
    bpy.context.window_manager.windows[1].screen.areas[0].type = editor
    try:
        yield
    finally:
        with in_second_window():
            bpy.ops.wm.window_close()


@contextmanager
def scratch_folder():
    with tempfile.TemporaryDirectory() as folder:
        try:
            yield folder
        finally:
            # Blender remembers load_ui=False, and would hand later tests this one's layout.
            bpy.ops.wm.open_mainfile(filepath=str(Path(folder) / "level.blend"), load_ui=True)


def in_second_window():
    return bpy.context.temp_override(window=bpy.context.window_manager.windows[1])


def press_there(ui, key, **modifiers):
    window = bpy.context.window_manager.windows[1]
    for kind, value in (("MOUSEMOVE", "NOTHING"), (key, "PRESS"), (key, "RELEASE")):
        window.event_simulate(kind, value, x=200, y=200, **modifiers)
        yield
    yield from ui.settle()


def set_up():
    player = arena((0, -4, 0), seconds=600)
    animate(player, "location", {1: (0, -4, 0), 20: (3, -4, 0)})
    select(cast_as(cube("Chaser", (0, 0, 0.5)), "chaser"))
    bpy.context.scene.frame_set(7)


def state():
    objects = (
        {obj.name: (len(obj.constraints), "crouch" in obj) for obj in bpy.data.objects},
        bpy.data.objects["Player"].hide_get(),
    )
    return objects, bpy.context.scene.frame_current_final, len(bpy.data.actions)


def start(ui, name):
    with ui.in_viewport():
        assert getattr(bpy.ops.encounter, name)("INVOKE_DEFAULT") == {"RUNNING_MODAL"}
    if name == "playtest":
        yield from ui.wait_until(lambda: running_jobs[0].session is not None)
    yield from ui.settle()
    assert running_jobs


def wait_for_the_end(ui):
    assert not running_jobs
    windows = bpy.context.window_manager.windows
    yield from ui.wait_until(lambda: not any(len(each.modal_operators) for each in windows), 10)


def test_keys_in_a_second_window_end_a_playtest_first(ui):
    set_up()
    before = state()
    with scratch_folder() as folder:
        path = str(Path(folder) / "level.blend")
        with second_window(ui, "VIEW_3D"):
            yield from ui.settle()
            bpy.ops.wm.save_as_mainfile(filepath=path)
            Path(path).unlink()
            yield from start(ui, "playtest")
            yield from press_there(ui, "LEFT_CTRL")
            assert running_jobs
            yield from press_there(ui, "S", ctrl=True)
            yield from wait_for_the_end(ui)
            assert state() == before

            # An edit there makes an undo step, which must not hold the play either.
            ui.mark_undo()
            yield from start(ui, "playtest")
            yield from press_there(ui, "H")
            yield from wait_for_the_end(ui)
            assert bpy.data.objects["Chaser"].hide_get() and state() == before

            yield from start(ui, "playtest")
            yield from press_there(ui, "Z", ctrl=True)
            yield from wait_for_the_end(ui)
            assert not bpy.data.objects["Chaser"].hide_get() and state() == before
        yield from ui.settle()
        bpy.ops.wm.open_mainfile(filepath=path, load_ui=False)
        assert state() == before


def test_a_script_that_saves_undoes_or_loads_ends_a_job_first(ui):
    set_up()
    bpy.context.scene.encounter.playtest_view = "FIRST_PERSON"
    before = state()
    with scratch_folder() as folder, second_window(ui, "INFO"):
        path = str(Path(folder) / "level.blend")
        yield from ui.settle()
        ui.mark_undo()
        ui.mark_undo()
        for name, interruption in (
            ("playtest", bpy.ops.ed.undo),
            ("simulate", bpy.ops.ed.redo),
            ("simulate", lambda: bpy.ops.wm.save_as_mainfile(filepath=path)),
            ("playtest", lambda: bpy.ops.wm.open_mainfile(filepath=path, load_ui=False)),
        ):
            yield from start(ui, name)
            with in_second_window():
                interruption()
            yield from wait_for_the_end(ui)
            assert state() == before, (name, interruption)
