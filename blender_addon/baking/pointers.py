"""Which of a bake's outputs the user's own data points at."""

from typing import Any

import bpy
from bpy.types import ID, Collection, Object, Scene

from .set_aside import data_set_aside
from .traits import blocks_in, traits_of


class Users:
    """Of outputs that are about to be removed, found in one search of the file."""

    def __init__(self, doomed: set[Any]) -> None:
        self._doomed = doomed
        self._placed = {block for block in doomed if isinstance(block, Object | Collection)}
        found: Any = bpy.data.user_map(subset=self._placed) if self._placed else {}
        self._uses: dict[Any, set[Any]] = {}
        for block, users in found.items():
            # Filing an output in a collection is no use of it.
            for user in users:
                if not isinstance(user, Collection):
                    self._uses.setdefault(user, set()).add(block)

    def children(self) -> list[Object]:
        return [obj for obj in self._uses if isinstance(obj, Object) and obj.parent in self._placed]

    def needed(self, kept: set[Any]) -> dict[Any, ID]:
        """The outputs that the user's data or those `kept` point at, each with one that does."""
        waiting = [*self._uses.keys() - self._doomed - data_set_aside(), *kept]
        needed: dict[Any, ID] = {}
        while waiting:
            user = waiting.pop()
            for block in self._targets_of(user) - needed.keys():
                inside = (
                    self._placed.intersection((*block.all_objects, *block.children_recursive))
                    if isinstance(block, Collection)
                    else ()
                )
                needed |= dict.fromkeys((block, *inside), user)
                waiting += (block, *inside)
        return needed

    def _targets_of(self, user: Any) -> set[Any]:
        """Not a parent, which lets its children go, nor what the add-on itself has noted."""
        uses = self._uses.get(user, set())
        if not uses or not isinstance(user, Object | Scene):
            return uses
        values = (
            value
            for path, row in traits_of([user])[user].items()
            for name, value in zip(*row, strict=True)
            if (path, name) != ("", "parent")
        )
        return uses.intersection(blocks_in(values))
