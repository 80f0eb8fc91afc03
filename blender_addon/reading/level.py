"""The level as core sees it: a `AnimatedLevel` in metres, on this frame or over many."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.errors import EncounterError
from ...core.numerics.arrays import Floats
from ...core.world.geometry import Geometry, Piece
from ...core.world.level import AnimatedLevel
from ..context import Context, Depsgraph
from ..scene import changes
from ..scene.objects import original
from .level_reader import LevelReader, Placed

# What was edited lately stays apart from the fixed level, so that dragging a wall or playing a
# door rebuilds only that. Beyond this many triangles, earlier edits settle back in.
RESTLESS_TRIANGLES = 20_000
MAX_DEFORMED_TRIANGLES = 50_000_000  # over all frames; 40 bytes each


class _Cache:
    def __init__(self) -> None:
        self.reader = LevelReader()
        self._placed: dict[int, Placed] = {}
        self._restless: set[int] = set()
        self._fixed_from: Any = None
        self._fixed = Geometry.of(())
        self._level = AnimatedLevel(self._fixed)

    def fixed_without(self, placed: dict[int, Placed], movers: set[int]) -> Geometry:
        still = [entry for uid, entry in placed.items() if uid not in movers]
        legend = self.reader.owner_names, self.reader.rules.table
        if (still, legend) != self._fixed_from:
            self.reader.require_within_limit()
            self._fixed, self._fixed_from = Geometry.of(_pieces(still), *legend), (still, legend)
        return self._fixed

    def level(self) -> AnimatedLevel:
        placed, fixed = self.reader.placed, self._level.fixed
        legend = self.reader.owner_names, self.reader.rules.table
        if placed is self._placed and legend == (fixed.owner_names, fixed.surface_table):
            return self._level
        edited = {uid for uid, entry in placed.items() if self._placed.get(uid, entry) is not entry}
        restless = (self._restless & placed.keys()) | edited
        if sum(placed[uid].triangle_count for uid in restless - edited) > RESTLESS_TRIANGLES:
            restless = edited
        moving = _pieces(placed[uid] for uid in sorted(restless))
        self._level = AnimatedLevel(self.fixed_without(placed, restless), (moving,))
        self._placed, self._restless = placed, restless
        return self._level


_caches: dict[tuple[int, str], _Cache] = {}
changes.forget_on_load(_caches.clear)


def _refreshed(depsgraph: Depsgraph, *, everything: bool = False) -> _Cache:
    key = original(depsgraph.scene).session_uid, depsgraph.view_layer.name
    if key not in _caches:
        _caches.clear()
        _caches[key] = _Cache()
    _caches[key].reader.refresh(depsgraph, everything=everything)
    return _caches[key]


def _pieces(entries: Iterable[Placed]) -> tuple[Piece, ...]:
    return tuple(piece for entry in entries for piece in entry.pieces)


def level_reader(context: Context) -> LevelReader:
    return _refreshed(context.evaluated_depsgraph_get()).reader


def read_level(context: Context) -> AnimatedLevel:
    """The level on this frame: the very same `AnimatedLevel` until something in it changes."""
    return _refreshed(context.evaluated_depsgraph_get()).level()


class LevelTrack:
    """Records the level for `motion.record`. `times` (f,) are the seconds of its frames."""

    objects: tuple[Object, ...] = ()

    def __init__(self, times: Floats) -> None:
        self._times = times
        self._first: dict[int, Placed] = {}
        self._last: dict[int, Placed] = {}
        self._changes: list[dict[int, Placed | None]] = []
        self._deformed_triangles = 0

    def read(self, depsgraph: Depsgraph) -> None:
        self._cache = _refreshed(depsgraph, everything=not self._changes)
        placed, last = self._cache.reader.placed, self._last
        changed = {}
        if not self._changes:
            self._cache.reader.require_within_limit()
            self._first = placed
        elif placed is not last:
            uids = placed.keys() | last.keys()
            changed = {uid: placed.get(uid) for uid in uids if placed.get(uid) is not last.get(uid)}
            self._count_deformed(changed)
        self._changes.append(changed)
        self._last = placed

    def level(self) -> AnimatedLevel:
        movers = {uid for changed in self._changes for uid in changed}
        current = {uid: self._first.get(uid) for uid in sorted(movers)}
        poses: list[tuple[Piece, ...]] = []
        pose_of_sample = []
        for changed in self._changes:
            if changed or not poses:
                current.update(changed)
                poses.append(_pieces(filter(None, current.values())))
            pose_of_sample.append(len(poses) - 1)
        fixed = self._cache.fixed_without(self._first, movers)
        return AnimatedLevel(fixed, tuple(poses), self._times, np.array(pose_of_sample))

    def _count_deformed(self, changed: dict[int, Placed | None]) -> None:
        for uid, entry in changed.items():
            before = self._last[uid].meshes if uid in self._last else ()
            fresh = set(entry.meshes if entry else ()).difference(before)
            self._deformed_triangles += sum(len(mesh.triangles) for mesh in fresh)
            if self._deformed_triangles > MAX_DEFORMED_TRIANGLES:
                name = self._cache.reader.classification.names.get(uid)
                raise EncounterError(
                    f"'{name}' changes shape on every frame,"
                    f" past the limit of {MAX_DEFORMED_TRIANGLES:,} triangles over the range:"
                    " mark it Ignored in the Level panel, or shorten the range"
                )
