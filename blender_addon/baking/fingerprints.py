"""A digest of a bake's inputs, to tell later whether it is out of date."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from bpy.types import ID, Object, PropertyGroup

from ..context import Context
from ..reading.dependencies import closure, values_of
from ..reading.level import level_reader
from ..reading.level_reader import Placed
from ..reading.movers import moving_blockers
from ..scene import changes
from ..scene.objects import alive
from ..scene.units import Clock, metres_per_unit


class _Level:
    """As an input: every blocker and floor, with its motion."""


LEVEL = _Level()


@dataclass(frozen=True)
class Fields:
    """As an input: the settings `names` of a group, or all but `skip`, and what they point at."""

    group: Any
    names: tuple[str, ...] | None = None
    skip: tuple[str, ...] = ("output",)


@dataclass
class _LevelMemory:
    structure: int = -1
    movers: dict[int, Object] = field(default_factory=dict)
    placed: dict[int, Placed] | None = None
    still_digest: int = 0

    def forget(self) -> None:
        self.structure, self.movers, self.placed = -1, {}, None


_memory = _LevelMemory()
_digests: WeakKeyDictionary[Placed, int] = WeakKeyDictionary()
changes.forget_on_load(_memory.forget)


def fingerprint(context: Context, inputs: Iterable[object]) -> str:
    """Inputs are objects, collections, settings, `Fields`, LEVEL, arrays and plain values.

    The frame rate and the unit scale always count.
    """
    scene = context.scene
    values: list[object] = [Clock.of(scene).fps, metres_per_unit(scene)]
    blocks: list[ID] = []
    for value in _expanded(context, inputs):
        if isinstance(value, ID):
            blocks.append(value)
            values.append(not isinstance(value, Object) or alive(value, scene) is not None)
        else:
            values.append(value)
    digest = hashlib.sha1()
    for value in (*values, *closure(*blocks)):
        if isinstance(value, np.ndarray):
            value = value.tobytes()
        digest.update(value if isinstance(value, bytes) else repr(value).encode())
    return digest.hexdigest()


def _expanded(context: Context, inputs: Iterable[object]) -> Iterator[object]:
    for value in inputs:
        if isinstance(value, PropertyGroup):
            value = Fields(value)
        if isinstance(value, Fields):
            yield from values_of(value.group, value.names, value.skip)
        elif value is LEVEL:
            yield from _level(context)
        elif isinstance(value, list | tuple):
            yield from _expanded(context, value)
        else:
            yield value


def _level(context: Context) -> Iterator[object]:
    """What stands still counts by its triangles, and what moves by its animation."""
    reader = level_reader(context)
    parts = reader.classification.parts
    if _memory.structure != changes.revisions.structure:
        movers = {obj.session_uid: obj for obj in moving_blockers(context)}
        if movers.keys() != _memory.movers.keys():
            _memory.placed = None
        _memory.movers, _memory.structure = movers, changes.revisions.structure
    if _memory.placed is not reader.placed:
        _memory.placed = reader.placed
        still = (entry for uid, entry in reader.placed.items() if uid not in _memory.movers)
        _memory.still_digest = sum(map(_digest_of, still))
    yield _memory.still_digest
    yield reader.rules.table
    for uid, obj in _memory.movers.items():
        if not obj.hide_get():
            yield from (obj, parts[uid].name, reader.rules.surface_of(obj))


def _digest_of(placed: Placed) -> int:
    if placed not in _digests:
        digest = hashlib.sha1()
        for piece, mesh in zip(placed.pieces, placed.meshes, strict=True):
            # Adding 0 turns a negative zero, which an undone move can leave, into a plain one.
            digest.update(mesh.digest + (piece.matrix + 0.0).tobytes() + bytes([piece.opaque]))
            digest.update(np.asarray(piece.surfaces, dtype=np.int32).tobytes())
        _digests[placed] = int.from_bytes(digest.digest())
    return _digests[placed]
