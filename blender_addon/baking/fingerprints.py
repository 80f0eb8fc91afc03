"""A digest of a bake's inputs, to tell later whether it is out of date."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any

from bpy.types import ID, Object, PropertyGroup

from ..context import Context
from ..reading.dependencies import closure, digest_of, values_of
from ..reading.level import level_reader, moving_blockers
from ..reading.roles import is_actor
from ..scene.objects import alive
from ..scene.units import Clock, metres_per_unit


class Input(Enum):
    LEVEL = "every blocker and floor, with its motion"
    UNDISTURBED = "actors count by their own animation, whatever a simulation has keyed"


LEVEL, UNDISTURBED = Input


@dataclass(frozen=True)
class Trace:
    digest: str
    played: list[Object]  # whose baked keys, if they have any, went into it


@dataclass(frozen=True)
class Fields:
    """As an input: the settings `names` of a group, or all but `skip`, and what they point at."""

    group: Any
    names: tuple[str, ...] | None = None
    skip: tuple[str, ...] = ("output",)


def fingerprint(context: Context, inputs: Iterable[object]) -> str:
    return trace(context, inputs).digest


def trace(context: Context, inputs: Iterable[object]) -> Trace:
    """Inputs are objects, collections, settings, `Fields`, each `Input`, arrays and plain values.

    The frame rate, Time Stretching and the unit scale always count.
    """
    scene = context.scene
    clock = Clock.of(scene)
    values: list[object] = [clock.fps, clock.stretch, metres_per_unit(scene)]
    blocks: list[ID] = []
    unbaked = None
    for value in _expanded(context, inputs):
        if value is UNDISTURBED:
            unbaked = is_actor
        elif isinstance(value, ID):
            blocks.append(value)
            values.append(not isinstance(value, Object) or alive(value, scene) is not None)
        else:
            values.append(value)
    found = closure(blocks, unbaked)
    objects = (block for block in found.blocks if isinstance(block, Object))
    played = [obj for obj in objects if not (unbaked and unbaked(obj))]
    return Trace(digest_of([*values, *found.values]), played)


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
    movers = {obj.session_uid: obj for obj in moving_blockers(context)}
    still = (entry for uid, entry in reader.placed.items() if uid not in movers)
    yield sum(int.from_bytes(entry.digest) for entry in still)
    yield reader.rules.table
    for uid, obj in movers.items():
        yield from (obj, reader.classification.parts[uid].name, reader.rules.surface_of(obj))
