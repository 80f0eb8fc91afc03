"""The floor as each stance can use it, and where a body can change from one to the other."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, TypeAlias

import numpy as np

from ...errors import EncounterError
from ...movement.body import Body
from ...navigation.floor import NO_CELL, WalkableFloor
from ...navigation.graph import Graph
from ...navigation.query.obstacles import why_unreachable
from ...numerics.arrays import Bools, Ints, Points, Vec3
from ...work import Work

Stance: TypeAlias = Literal["STANDING", "CROUCHED", "MIXED"]
Place: TypeAlias = tuple[Vec3, str]  # where, and what a message calls it

# Whether each layer of a stance is crouched. The last one has the most floor.
CROUCHES: dict[Stance, tuple[bool, ...]] = {
    "STANDING": (False,),
    "CROUCHED": (True,),
    "MIXED": (False, True),
}


@dataclass(frozen=True, eq=False)
class Layer:
    floor: WalkableFloor
    speed: float  # m/s, without drag
    crouched: bool = False


def namesakes(floor: WalkableFloor, other: WalkableFloor) -> Ints:
    """For each cell of `floor`, that of `other` in the same square at the same height."""
    if not len(other):
        return np.full(len(floor), NO_CELL)
    cells = other.keys.searchsorted(floor.keys).clip(max=len(other) - 1)
    return np.where(other.keys[cells] == floor.keys, cells, NO_CELL)


def twins(floors: Sequence[WalkableFloor], points: Sequence[Points]) -> Ints:
    """The pairs (2, t) of an upright and a crouched cell whose `points` are the very same."""
    if len(floors) < 2:
        return np.zeros((2, 0), dtype=np.intp)
    crouched = namesakes(*floors)
    upright = np.flatnonzero(crouched != NO_CELL)
    upright = upright[(points[0][upright] == points[1][crouched[upright]]).all(axis=1)]
    return np.array([upright, crouched[upright]])


def stood_on(floors: Sequence[WalkableFloor], places: Sequence[Place]) -> tuple[Ints, Points]:
    """Each place's cell (p, layers), or NO_CELL under a low ceiling; and its feet (p, 3)."""
    found = [floors[-1].stand(*place) for place in places]
    cells = np.array([[cell] for cell, _ in found])
    if len(floors) > 1:
        cells = np.hstack([namesakes(floors[1], floors[0])[cells], cells])
    return cells, np.array([feet for _, feet in found])


def reachable(
    graphs: Sequence[Graph], body: Body, places: Sequence[Place], *, draft: bool
) -> Work[list[Bools]]:
    """The cells of each graph that can be got to on the way through `places`, or why not."""
    floors = [graph.floor for graph in graphs]
    cells, _ = stood_on(floors, places)
    pairs = twins(floors, [floor.centres for floor in floors])
    ever = [np.zeros(len(floor), dtype=bool) for floor in floors]
    for (sources, targets), ends in zip(pairwise(cells), pairwise(places), strict=True):
        names = ends[0][1], ends[1][1]
        reached = yield from _reach(graphs, pairs, sources, targets, may_trace=not draft)
        if not _holds(reached, targets):
            if draft:  # traced links, and the search for the reason, take too long
                raise EncounterError(f"The draft finds no way from {names[0]} to {names[1]}")
            graph = graphs[-1]
            why = why_unreachable(graph.directed, body, reached[-1], graph.real, targets[-1], names)
            raise (yield from why)
        ever = [before | now for before, now in zip(ever, reached, strict=True)]
    return ever


def _reach(
    graphs: Sequence[Graph], pairs: Ints, sources: Ints, targets: Ints, *, may_trace: bool
) -> Work[list[Bools]]:
    """Traced links are tried only while plainer moves, in either stance, do not reach a target."""
    reached = [
        np.arange(len(graph.floor)) == source for graph, source in zip(graphs, sources, strict=True)
    ]
    daring, count = False, 0
    while True:
        for layer, (graph, target) in enumerate(zip(graphs, targets.tolist(), strict=True)):
            if len(seeds := np.flatnonzero(reached[layer])):
                goal = None if target == NO_CELL else target
                reached[layer] = (
                    yield from graph.reach(seeds, goal) if daring else graph.plain_reach(seeds)
                )
            if len(graphs) > 1:
                reached[1 - layer][pairs[1 - layer]] |= reached[layer][pairs[layer]]
            daring &= not _holds(reached, targets)
        before, count = count, sum(int(cells.sum()) for cells in reached)
        if count > before and len(graphs) > 1:
            daring = False
        elif daring or not may_trace or _holds(reached, targets):
            return reached
        else:
            daring = True


def _holds(reached: Sequence[Bools], cells: Ints) -> bool:
    return any(cell != NO_CELL and some[cell] for some, cell in zip(reached, cells, strict=True))
