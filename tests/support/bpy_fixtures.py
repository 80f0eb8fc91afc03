"""Fixtures for every test that runs on the bpy wheel."""

import bpy
import pytest

import encounter_kit


@pytest.fixture(autouse=True)
def scene(capfd):
    """An empty file. Blender only prints an error in a handler, so that fails the test here."""
    if not hasattr(bpy.types.Object, "encounter"):
        encounter_kit.register()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    yield bpy.context.scene
    console = "".join(capfd.readouterr())
    assert "Traceback" not in console, console
