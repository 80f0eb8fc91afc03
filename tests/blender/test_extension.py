"""The built zip, each time in a process and a profile of its own."""

import zipfile
from pathlib import Path

import bpy
from build import build
from checkout import ROOT
from support.scenes import cube, select
from support.scripts import run, run_script

from encounter_kit.blender_addon.viewport.overlays import drawings


def test_blenders_validator_accepts_the_zip_and_its_builder_ships_the_same(tmp_path):
    scripts = Path(bpy.utils.resource_path("LOCAL")) / "scripts"
    tool = scripts / "addons_core" / "bl_pkg" / "cli" / "blender_ext.py"
    ours, theirs = build(tmp_path), tmp_path / "theirs.zip"

    run(tool, "validate", ours)
    run(tool, "build", "--source-dir", ROOT, "--output-filepath", theirs)

    files = [
        {name for name in zipfile.ZipFile(archive).namelist() if not name.endswith("/")}
        for archive in (ours, theirs)
    ]
    assert files[0] == files[1]


def test_the_installed_zip_leaves_no_trace_when_disabled_and_enables_again(tmp_path):
    script = """
        import pathlib, sys
        from installed import MODULE, install_into
        install_into(pathlib.Path(sys.argv[1]))
        import bpy

        def traces():
            lists = [getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)]
            types = [getattr(bpy.types, name) for name in dir(bpy.types)]
            lists += [getattr(getattr(kind, "draw", None), "_draw_funcs", []) for kind in types]
            found = [*types, *(item for each in lists if isinstance(each, list) for item in each)]
            return [item for item in found if getattr(item, "__module__", "").startswith(MODULE)]

        count = len(traces())
        assert count > 20
        bpy.ops.preferences.addon_disable(module=MODULE)
        assert not traces(), traces()
        assert not hasattr(bpy.context.scene, "encounter")
        assert not dir(bpy.ops.encounter)
        bpy.ops.preferences.addon_enable(module=MODULE)
        assert len(traces()) == count
        print(bpy.ops.encounter.add_sector())
    """

    assert "FINISHED" in run_script(script, tmp_path)


def test_an_unused_scene_draws_nothing_until_a_guard_is_linked_into_it(scene):
    select(guard := cube("Guard"))
    bpy.ops.encounter.add_sector()
    other = bpy.context.window.scene = bpy.data.scenes.new("Other")
    bpy.context.view_layer.update()
    assert drawings(bpy.context) == []

    other.collection.objects.link(guard)
    bpy.context.view_layer.update()

    assert any(drawing.lines for drawing in drawings(bpy.context))
