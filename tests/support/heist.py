"""The two-storey heist that comes with the real levels."""

import os
import runpy
from pathlib import Path

import bpy

from .lockup import add_at


def build_heist():
    """From plain boxes, with operators that version 0.2 has too."""
    runpy.run_path(str(Path(os.environ["ENCOUNTER_LEVELS"]) / "heist" / "build.py"))["build"]()


def lock_heist():
    """Gives the heist a key card in Security in place of its first stop, a locked door on the
    Vault, and a switch in the Servers that turns the Vault Camera off for 20 s.
    """
    objects = bpy.data.objects
    security = objects["1 Key"].location.copy()
    objects.remove(objects["1 Key"])
    door = add_at("door", "Vault Door", (20, 7, 3.2))
    add_at("key", "Key Card", security, door)
    switch = add_at("switch", "Camera Switch", (18.5, 10, 3.2), objects["Vault Camera"])
    switch.encounter.switch.duration = 20
    bpy.context.view_layer.update()
