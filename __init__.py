"""Encounter Kit. The add-on is imported late, so that `encounter_kit.core` loads without bpy."""

import tomllib
from pathlib import Path

_MANIFEST = Path(__file__).with_name("blender_manifest.toml")
__version__: str = tomllib.loads(_MANIFEST.read_text("utf-8"))["version"]


def register() -> None:
    from .blender_addon import registration

    registration.register()


def unregister() -> None:
    from .blender_addon import registration

    registration.unregister()
