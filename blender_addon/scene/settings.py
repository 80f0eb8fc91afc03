"""Access to `obj.encounter` and `scene.encounter`, which the type stubs cannot know."""

from typing import Any

from bpy.types import ID


def settings(block: ID) -> Any:
    """The settings of an object or scene. Merely asking stores them there: scans use `peek`."""
    return block.encounter  # type: ignore[attr-defined]


def peek(block: ID, *names: str) -> Any:
    """`block.encounter.<names…>` if it was ever stored, else None."""
    if not block.is_property_set("encounter"):
        return None
    found = settings(block)
    for name in names:
        if not found.is_property_set(name):
            return None
        found = getattr(found, name)
    return found
