"""The version of what the add-on stores. Objects carry it too: Append brings no scene along."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import ID, Scene

from ...core.errors import EncounterError
from .settings import peek, settings
from .units import convert_defaults

FORMAT_VERSION = 2
STORED_NAMES = (
    "encounter",
    "encounter_baked",
    "encounter_owner",
    "encounter_written",
    "encounter_id",
)
HOLDERS = (
    *("scenes", "collections", "objects", "meshes", "curves", "armatures", "materials"),
    *("actions", "node_groups", "cameras", "lights"),
)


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
    version = peek(block, "format_version")
    if (version or 0) < FORMAT_VERSION:
        settings(block).format_version = FORMAT_VERSION
        _drop_leftover_copies([block])
    if version is None and isinstance(block, Scene):
        convert_defaults(settings(block), block)


def _drop_leftover_copies(blocks: Iterable[Any]) -> None:
    """Blender 5 leaves a 4.x file's settings behind as custom properties, which count as users."""
    saved_by: Any = bpy.data.version
    for block in blocks if saved_by[0] < 5 <= bpy.app.version[0] else ():
        for name in STORED_NAMES:
            if name in block and hasattr(block, name) and block.is_property_set(name):
                del block[name]


def _after_load(*_: object) -> None:
    _drop_leftover_copies(block for kind in HOLDERS for block in getattr(bpy.data, kind))
    # The sidebar says so too, but a script or a render farm has only the console.
    for warning in filter(None, map(newer_format_warning, bpy.data.scenes)):
        print(f"Warning: {warning}")


HANDLERS = {"load_post": _after_load}
