"""`blender --command encounter`, from the installed zip in the Blender that BLENDER names."""

import os
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from build import build
from checkout import ROOT
from support.manual_examples import commands

MAKE_LEVELS = """
import sys, bpy
sys.dont_write_bytecode = True
sys.path.insert(0, {folder!r})
MODULE = "bl_ext.user_default.encounter_kit"
for name in [name for name in sys.modules if name.startswith(MODULE)]:
    sys.modules[name.replace(MODULE, "encounter_kit")] = sys.modules[name]
from pathlib import Path
from support.review_levels import save, walled_corridor, watched_corridor
for name, make in (("passes", watched_corridor), ("fails", walled_corridor)):
    bpy.ops.wm.read_homefile(use_empty=True)
    make()
    bpy.context.window_manager.windows[0].scene = bpy.data.scenes.new("Menu")
    save(Path({folder!r}) / (name + ".blend"))
"""


@pytest.mark.skipif(not os.environ.get("BLENDER"), reason="BLENDER is not set")
def test_the_installed_command_passes_one_level_and_fails_another(tmp_path):
    def blender(*arguments, status=0):
        done = subprocess.run(
            [os.environ["BLENDER"], *map(str, arguments)],
            cwd=tmp_path,
            env={**os.environ, "BLENDER_USER_RESOURCES": str(tmp_path / "profile")},
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        console = done.stdout + done.stderr
        assert done.returncode == status and "Traceback" not in console, console
        return console

    (tmp_path / "profile").mkdir()
    install, check = commands("scripting.md")
    build(tmp_path)
    blender(*install)
    # A sandboxed Blender sees only the folder that it runs in.
    shutil.copytree(ROOT / "tests" / "support", tmp_path / "support")
    script = MAKE_LEVELS.format(folder=str(tmp_path))
    blender("--background", "--python-expr", script)
    files = check.index("levels/*.blend")
    before, options = check[:files], check[files + 1 :]

    console = blender(*before, "passes.blend", *options)
    assert "can be won unseen. The best margin is 1." in console and "1 passed, 0 failed" in console
    assert "Walkthrough" in (tmp_path / "reviews" / "passes-Scene.html").read_text("utf-8")

    console = blender(*before, "fails.blend", "passes.blend", *options, status=1)
    assert "The mission cannot be won" in console and "UNREACHABLE: " in console
    junit = ElementTree.parse(tmp_path / "levels.xml")
    outcomes = [case[0].tag for case in junit.iter("testcase")]
    assert outcomes == ["failure", "system-out"]
