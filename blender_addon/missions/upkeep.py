"""Keeps each door up with its doorway's size and its key's name."""

from bpy.types import Scene

from ..context import Depsgraph
from ..scene import changes
from ..scene.formats import is_newer
from ..scene.objects import is_editable
from ..scene.roles import role_of, roster
from ..scene.settings import peek
from .leaves import refit


def after_edit(scene: Scene, depsgraph: Depsgraph) -> None:
    has_changed = False
    for door in roster(scene, "door"):
        if not (stored := role_of(door, "door")) or not is_editable(door) or is_newer(door):
            continue
        if (item := peek(door, "door", "needs")) and item.name != stored.needed_name:
            stored.needed_name = item.name
        has_changed |= refit(door)
    if has_changed:
        changes.evaluate_again(depsgraph)
