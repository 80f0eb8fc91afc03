"""The version of what the add-on stores. Objects carry it too: Append brings no scene along."""

from typing import Any

import bpy
from bpy.types import ID, Scene

from ...core.errors import EncounterError
from .settings import peek, settings
from .units import convert_defaults

FORMAT_VERSION = 1
STORED_NAMES = ("encounter", "encounter_baked", "encounter_owner")
HOLDERS = ("scenes", "collections", "objects", "meshes", "curves", "armatures", "materials")


def is_newer(block: ID) -> bool:
    return (peek(block, "format_version") or 0) > FORMAT_VERSION


def newer_format_warning(scene: Scene) -> str | None:
    newer = next(filter(is_newer, (scene, *scene.objects)), None)
    if newer is None:
        return None
    return f"'{newer.name}' was saved by a newer Encounter Kit: update the add-on to work on it"


def require_known_format(scene: Scene) -> None:
    if warning := newer_format_warning(scene):
        raise EncounterError(warning)


def stamp(block: ID) -> None:
    if peek(block, "format_version") is None:
        settings(block).format_version = FORMAT_VERSION
        if isinstance(block, Scene):
            convert_defaults(settings(block), block)


def _drop_leftover_copies() -> None:
    """Blender 5 leaves a 4.x file's settings behind as custom properties, which count as users."""
    saved_by: Any = bpy.data.version
    if not saved_by[0] < 5 <= bpy.app.version[0]:
        return
    for block in (block for kind in HOLDERS for block in getattr(bpy.data, kind)):
        for name in STORED_NAMES:
            if name in block and hasattr(block, name) and block.is_property_set(name):
                del block[name]


def _after_load(*_: object) -> None:
    _drop_leftover_copies()
    # The sidebar says so too, but a script or a render farm has only the console.
    for warning in filter(None, map(newer_format_warning, bpy.data.scenes)):
        print(f"Warning: {warning}")


HANDLERS = {"load_post": _after_load}
