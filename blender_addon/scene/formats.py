"""The version of what the add-on stores. Objects carry it too: Append brings no scene along."""

from bpy.types import ID, Scene

from ...core.errors import EncounterError
from .settings import peek, settings
from .units import convert_defaults

FORMAT_VERSION = 3


def format_of(block: ID) -> int:
    """0 for a block that the add-on has not worked on."""
    return peek(block, "format_version") or 0


def is_newer(block: ID) -> bool:
    return format_of(block) > FORMAT_VERSION


def newer_format_warning(scene: Scene) -> str | None:
    newer = next(filter(is_newer, (scene, *scene.objects)), None)
    if newer is None:
        return None
    return f"'{newer.name}' was saved by a newer Encounter Kit: update the add-on to work on it"


def require_known_format(scene: Scene) -> None:
    if warning := newer_format_warning(scene):
        raise EncounterError(warning)


def stamp(block: ID) -> None:
    if not format_of(block):
        settings(block).format_version = FORMAT_VERSION
        if isinstance(block, Scene):
            convert_defaults(settings(block), block)
