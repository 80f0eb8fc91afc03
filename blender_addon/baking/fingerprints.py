"""A digest of a bake's inputs, to tell later whether it is out of date."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

from bpy.types import ID, Object, PropertyGroup

from ..context import Context
from ..reading.closures import closure
from ..reading.digests import digest_of
from ..reading.level import level_reader, moving_blockers
from ..reading.roles import is_actor
from ..reading.signatures import Motion, physics_of, values_of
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
    instead: Mapping[str, object] | None = None  # values that count in place of those stored


@dataclass(frozen=True)
class AnyOrder:
    """As an input: inputs whose order means nothing, such as one for each guard."""

    inputs: Sequence[object]


def fingerprint(context: Context, inputs: Iterable[object]) -> str:
    return trace(context, inputs).digest


def trace(context: Context, inputs: Iterable[object]) -> Trace:
    """Inputs are objects, collections, settings, `Fields`, `AnyOrder`, each `Input` and values.

    The frame rate, Time Stretching and the unit scale always count.
    """
    scene, expanded = context.scene, list(_expanded(context, inputs))
    clock = Clock.of(scene)
    tracer = _Tracer(context, is_actor if any(one is UNDISTURBED for one in expanded) else None)
    digest = tracer.digest([clock.fps, clock.stretch, metres_per_unit(scene), *expanded])
    if tracer.motion is Motion.SCENE:
        values, bodies = physics_of(scene)
        digest = tracer.digest([digest, *values, AnyOrder(bodies)])
    return Trace(digest, tracer.played)


class _Tracer:
    """Digests values, with each data-block standing for all that it depends on."""

    def __init__(self, context: Context, unbaked: Callable[[Object], bool] | None) -> None:
        self._context, self._unbaked = context, unbaked
        self._signatures: dict[ID, list[object]] = {}
        self._digests: dict[ID, str] = {}
        self.motion = Motion.STILL

    @property
    def played(self) -> list[Object]:
        objects = (block for block in self._signatures if isinstance(block, Object))
        return [obj for obj in objects if not (self._unbaked and self._unbaked(obj))]

    def digest(self, values: Iterable[object]) -> str:
        return digest_of(map(self._plain, values))

    def _plain(self, value: object) -> object:
        if isinstance(value, AnyOrder):
            return sorted(self.digest(_expanded(self._context, [one])) for one in value.inputs)
        if not isinstance(value, ID):
            return value
        if value not in self._digests:
            found = closure([value], self._unbaked, self._signatures)
            is_there = not isinstance(value, Object) or bool(alive(value, self._context.scene))
            self._digests[value] = digest_of([is_there, *found.values])
            self.motion = max(self.motion, found.motion)
        return self._digests[value]


def _expanded(context: Context, inputs: Iterable[object]) -> Iterator[object]:
    for value in inputs:
        if isinstance(value, PropertyGroup):
            value = Fields(value)
        if isinstance(value, Fields):
            yield from values_of(value.group, value.names, value.skip, value.instead)
        elif value is LEVEL:
            yield from _level(context)
        elif isinstance(value, list | tuple):
            yield from _expanded(context, value)
        else:
            yield value


def _level(context: Context) -> Iterator[object]:
    """What stands still counts by its triangles. What moves, or is a door, by its animation."""
    reader = level_reader(context)
    movers = {obj.session_uid: obj for obj in moving_blockers(context)}
    if doors := reader.classification.door_of.keys() & reader.placed.keys():
        movers |= {
            obj.session_uid: obj for obj in context.scene.objects if obj.session_uid in doors
        }
    still = (entry for uid, entry in reader.placed.items() if uid not in movers)
    yield sum(int.from_bytes(entry.digest) for entry in still)
    yield reader.rules.table
    parts, surface_of = reader.classification.parts, reader.rules.surface_of
    yield AnyOrder([(obj, parts[uid].name, surface_of(obj)) for uid, obj in movers.items()])
