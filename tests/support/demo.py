"""The demo as the README's command writes it. It takes long to build, so tests share one."""

import bpy

from support.scripts import run


def open_demo(tmp_path):
    """Returns the folder that the command wrote to, which is beside each test's own."""
    folder = tmp_path.parent / "demo"
    if not (folder / "demo.png").exists():
        run("demo.py", "--out", folder, "--blender", "{}.{}".format(*bpy.app.version))
    bpy.ops.wm.open_mainfile(filepath=str(folder / "demo.blend"))
    return folder
