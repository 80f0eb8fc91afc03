"""Follows signatures to all that a data-block depends on, and tells whether that can move."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import or_

from bpy.types import (
    ID,
    Object,
)

from ...core.world.cycles import STILL, Cycle
from ..animation.channels import own_state
from ..scene.records import records_of
from .signatures import Motion, signature


@dataclass(frozen=True)
class Closure:
    """Some data-blocks, and all that they depend on."""

    blocks: list[ID]
    values: list[object]  # what describes them, as plain values

    @property
    def motion(self) -> Motion:
        return max((one for one in self.values if isinstance(one, Motion)), default=Motion.STILL)

    @property
    def cycle(self) -> Cycle:
        """In the frames of their keys."""
        cycles = dict.fromkeys(one for one in self.values if isinstance(one, Cycle))
        return reduce(or_, cycles, STILL)


def closure(
    blocks: list[ID],
    unbaked: Callable[[Object], bool] | None = None,
    signatures: dict[ID, list[object]] | None = None,
) -> Closure:
    """The objects that `unbaked` picks count as they would be without their bakes.

    Calls that are given the same `signatures` describe each block only once.
    """
    signatures = {} if signatures is None else signatures
    order = {block: index for index, block in enumerate(dict.fromkeys(blocks))}
    waiting, values = list(order), list[object]()
    while waiting:
        block = waiting.pop()
        if block not in signatures:
            own = None
            if unbaked and isinstance(block, Object) and unbaked(block) and records_of(block):
                own = own_state(block)
            signatures[block] = list(signature(block, own))
        for value in signatures[block]:
            if isinstance(value, ID) and value not in order:
                order[value] = len(order)
                waiting.append(value)
            values.append(order[value] if isinstance(value, ID) else value)
    return Closure(list(order), values)


def motion_of(obj: Object) -> Motion:
    """STILL only where the object is the same on every frame."""
    is_bare = obj.parent is None and obj.animation_data is None and obj.instance_type == "NONE"
    is_bare = is_bare and not (obj.modifiers or obj.constraints or obj.rigid_body)
    if is_bare and obj.type == "MESH" and getattr(obj.data, "shape_keys", None) is None:
        return Motion.STILL
    return closure([obj]).motion


def may_move(obj: Object) -> bool:
    return motion_of(obj) is not Motion.STILL
