"""Builds the zip and installs it into a throwaway Blender profile, as Install from Disk does."""

import os
from pathlib import Path

from build import build

MODULE = "bl_ext.user_default.encounter_kit"


def install_into(profile: Path) -> None:
    """Call this before anything imports bpy, which reads its profile's place once."""
    os.environ["BLENDER_USER_RESOURCES"] = str(profile)
    import bpy

    bpy.ops.extensions.package_install_files(
        filepath=str(build(profile)), repo="user_default", enable_on_install=True
    )
    if MODULE not in bpy.context.preferences.addons:
        raise RuntimeError("Blender did not enable the extension")
