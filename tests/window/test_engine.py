"""The Engine panel, the clipboard and the export's file browser."""

import json
import tempfile
from pathlib import Path

import bpy
import numpy as np
from support.scenes import animate, cube, select
from support.window import count_color

from encounter_kit.blender_addon.engines.overlay import AXIS_COLORS
from encounter_kit.blender_addon.live.scheduler import running_jobs


def test_the_tripod_is_drawn_and_values_go_through_the_clipboard(ui):
    select(crate := cube("Crate", (1, 2, 0.5)))
    crate.rotation_euler = np.radians([24.9, 0, 90])
    bpy.context.scene.encounter.engine = "UNREAL"
    yield from ui.look(at=(1, 2, 0.5), distance=7, tilt=65, turn=30)
    yield from ui.open_panels("Engine")
    shot = yield from ui.screenshot("engine")
    assert all(count_color(shot, color, 0.03) > 100 for color in AXIS_COLORS)

    with ui.in_viewport():
        bpy.ops.encounter.copy_engine_value(value="ROTATION")
        assert bpy.context.window_manager.clipboard == "(Pitch=0,Yaw=-90,Roll=24.9)"
        bpy.context.window_manager.clipboard = "（X=300，Y=100，Z=50）"
        ui.mark_undo()
        bpy.ops.encounter.paste_engine_value("EXEC_DEFAULT", True, value="POSITION")
    assert tuple(crate.location) == (3, -1, 0.5)
    yield from ui.undo()
    assert tuple(bpy.data.objects["Crate"].location) == (1, 2, 0.5)


def test_send_to_godot_asks_for_the_project_once(ui):
    cube("Ground", (0, 0, -0.5), (10, 10, 1))
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "project.godot").write_text("config_version=5\n")
        for key in ("ESC", "RET"):
            assert len(list(Path(folder).iterdir())) == 1
            with ui.in_viewport():
                bpy.ops.encounter.send_to_godot("INVOKE_DEFAULT")
            yield from ui.settle(6)
            browser = next(a for a in bpy.context.screen.areas if a.type == "FILE_BROWSER")
            browser.spaces.active.params.directory = folder.encode()
            yield from ui.move((700, 400))
            yield from ui.screenshot("godot_browser")
            yield from ui.press(key)
            yield from ui.settle()
        yield from ui.wait_until(lambda: Path(folder, "encounter.tscn").exists(), 20)

        cube("Crate")
        yield from ui.open_panels("Godot")
        yield from ui.screenshot("godot_panel")
        yield from ui.click_button("send_to_godot")
        level = Path(folder, "encounter_from_blender", "level.tscn")
        yield from ui.wait_until(lambda: not running_jobs and "Crate" in level.read_text(), 20)


def browse(ui, path, key):
    """Opens the export's file browser, and leaves it by `key`."""
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    with ui.in_viewport():
        bpy.ops.encounter.export("INVOKE_DEFAULT", filepath=str(path), use_csv=True, use_glb=True)
    yield from ui.settle(6)
    yield from ui.move((700, 400))
    yield from ui.screenshot(f"export_{key}")
    yield from ui.press(key)
    yield from ui.settle()


def test_the_file_browser_exports_cancels_and_stops_on_esc(ui):
    select(crate := cube("Crate"))
    animate(crate, "location", {1: (0, 0, 0), 20: (5, 0, 0)})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "level.json"
        yield from browse(ui, path, "ESC")
        assert not list(path.parent.iterdir())

        path.write_text("confirmed in the browser")
        path.with_suffix(".glb").write_text("mine")
        yield from browse(ui, path, "RET")
        yield from ui.wait_until(lambda: path.with_suffix(".csv").exists() and not running_jobs, 20)
        written = {each.name: each.read_bytes() for each in path.parent.iterdir()}
        assert written["level.glb.1.bak"] == b"mine" and "level.json.1.bak" not in written
        assert written["level.glb"].startswith(b"glTF")
        assert json.loads(written["level.json"])["engine"] == "GODOT"

        yield from ui.press("ESC")  # closes the warning about level.glb
        bpy.context.scene.frame_end = 190_000
        yield from browse(ui, path, "RET")
        assert running_jobs
        yield from ui.press("ESC")
        assert not running_jobs and bpy.context.scene.frame_current == 1
        assert {each.name: each.read_bytes() for each in path.parent.iterdir()} == written
