"""The demo as the README's command writes it. It takes long to build, so tests share one."""

import bpy

from support.scripts import run


def demo_folder(tmp_path):
    """What the command wrote, beside each test's own folder."""
    folder = tmp_path.parent / "demo"
    if not (folder / "demo.png").exists():
        run("demo.py", "--out", folder, "--blender", "{}.{}".format(*bpy.app.version))
    return folder


def open_demo(tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(demo_folder(tmp_path) / "demo.blend"))
