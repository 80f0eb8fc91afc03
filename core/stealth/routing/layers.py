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
from ...navigation.links.lifts import Lift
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
    lifts: Sequence[Lift] = ()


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
    cells = _in_each(floors, np.array([cell for cell, _ in found]))
    return cells, np.array([feet for _, feet in found])


def _in_each(floors: Sequence[WalkableFloor], cells: Ints) -> Ints:
    """`cells` (k,) of the last floor, as (k, layers)."""
    return np.column_stack([*(namesakes(floors[-1], one)[cells] for one in floors[:-1]), cells])


def reachable(
    graphs: Sequence[Graph],
    body: Body,
    places: Sequence[Place],
    errands: Ints,
    *,
    any_order: bool,
    draft: bool,
) -> Work[list[Bools]]:
    """The cells of each graph that can be got to on the way through `places`, or why not.

    `errands` are cells of the last graph that it may want to go by, such as one beside each key.
    """
    floors = [graph.floor for graph in graphs]
    cells, _ = stood_on(floors, places)
    pairs, last = twins(floors, [floor.centres for floor in floors]), len(places) - 1
    ever = [np.zeros(len(floor), dtype=bool) for floor in floors]
    legs = list(pairwise(range(len(places))))
    if any_order and last > 1:
        legs = [leg for stop in range(1, last) for leg in ((0, stop), (stop, last))]
    for one, other in legs:
        names, targets = (places[one][1], places[other][1]), cells[other]
        reached = yield from _reach(graphs, pairs, cells[one], targets, may_trace=not draft)
        if not _holds(reached, targets):
            if draft:  # traced links, and the search for the reason, take too long
                raise EncounterError(f"The draft finds no way from {names[0]} to {names[1]}")
            graph = graphs[-1]
            why = why_unreachable(graph.directed, body, reached[-1], graph.real, targets[-1], names)
            raise (yield from why)
        ever = [before | now for before, now in zip(ever, reached, strict=True)]
    for errand in _in_each(floors, errands) if not draft else ():
        reached = yield from _reach(graphs, pairs, cells[0], errand, may_trace=True)
        if _holds(reached, errand):
            onward = yield from _reach(graphs, pairs, errand, cells[-1], may_trace=True)
            ever = [np.logical_or.reduce(some) for some in zip(ever, reached, onward, strict=True)]
    return ever


def all_reachable(graphs: Sequence[Graph], start: Place, *, draft: bool) -> Work[list[Bools]]:
    """But for a draft, with every link traced that leads anywhere new, or back to the start."""
    floors = [graph.floor for graph in graphs]
    (cells,), _ = stood_on(floors, [start])
    pairs, nowhere = (
        twins(floors, [floor.centres for floor in floors]),
        np.full(len(cells), NO_CELL),
    )
    reached = yield from _reach(graphs, pairs, cells, nowhere, may_trace=not draft)
    for graph, cell, some in zip(graphs, cells.tolist(), reached, strict=True):
        if cell != NO_CELL and not draft:
            yield from graph.ways_back(cell, some)
    return reached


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
