"""Which bakes are out of date: by their own inputs, or because one that they read is."""

from collections.abc import Iterator
from typing import TypeAlias

from bpy.types import ID, Object, Scene

from ...core.errors import EncounterError
from ..animation.channels import motion_bakes
from ..context import Context
from ..scene.objects import is_output, owner_of
from ..scene.records import baker_of, record_of, records_of
from ..scene.roles import roster
from .bakes import BakeKind, has_bake, registered_kinds
from .fingerprints import trace
from .outputs import outputs_of

Baked: TypeAlias = tuple[BakeKind, ID]  # a bake, by its kind and its owner


def is_out_of_date(context: Context, owner: ID, kind: BakeKind) -> bool:
    return Freshness(context).is_out_of_date((kind, owner))


def all_bakes(scene: Scene) -> list[Baked]:
    return [
        (kind, owner)
        for owner in (*roster(scene), scene)
        for record in records_of(owner)
        if (kind := registered_kinds.get(record.name))
        and kind.scene_wide == (owner == scene)
        and has_bake(owner, kind)
    ]


class Freshness:
    """Checks each bake once, so it is good until the scene changes."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._checked: dict[Baked, tuple[bool, list[Baked]]] = {}

    def is_out_of_date(self, bake: Baked) -> bool:
        return any(map(self.has_changed, self.in_order([bake])))

    def has_changed(self, bake: Baked) -> bool:
        """Whether its own inputs differ from those that it was baked from."""
        return self._check(bake)[0]

    def in_order(self, bakes: list[Baked]) -> list[Baked]:
        """`bakes` and all that they read, each after what it reads unless the two form a circle."""
        ordered: list[Baked] = []
        begun = set()

        def visit(bake: Baked) -> None:
            if bake not in begun:
                begun.add(bake)
                for source in self._check(bake)[1]:
                    visit(source)
                ordered.append(bake)

        for bake in bakes:
            visit(bake)
        return ordered

    def _check(self, bake: Baked) -> tuple[bool, list[Baked]]:
        if bake not in self._checked:
            try:
                self._checked[bake] = self._traced(*bake)
            except EncounterError:
                self._checked[bake] = True, []
        return self._checked[bake]

    def _traced(self, kind: BakeKind, owner: ID) -> tuple[bool, list[Baked]]:
        if kind.by_hand or not has_bake(owner, kind):
            return False, []
        context, stored = self._context, record_of(owner, kind.name).fingerprint
        context.evaluated_depsgraph_get()
        found = trace(context, kind.inputs(context, owner))
        sources = (bake for obj in found.played for bake in _movers_of(obj, context.scene))
        return found.digest != stored, list(dict.fromkeys(sources))


def _movers_of(obj: Object, scene: Scene) -> Iterator[Baked]:
    """The bakes that made the object, or that key its motion."""
    for kind in filter(None, map(registered_kinds.get, motion_bakes(obj))):
        yield kind, scene if kind.scene_wide else baker_of(obj, kind.name)
    if is_output(obj):
        owner = owner_of(obj) or scene
        for record in records_of(owner):
            maker = registered_kinds.get(record.name)
            if maker and obj in outputs_of(owner, maker.name).values():
                yield maker, owner
