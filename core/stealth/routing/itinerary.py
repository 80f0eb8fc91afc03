"""Chooses the stages that a route is sought through, and finds the quickest walk by them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np

from ...errors import EncounterError
from ...missions.rules import Item, Mission
from ...navigation.query.obstacles import Unreachable
from ...navigation.query.wavefront import Wavefront
from ...numerics.arrays import Floats, Ints
from ...work import PAUSE, Work
from ...world.level import AnimatedLevel
from ..search.labels import Search
from ..search.sipp import intervals_of
from ..states.locked_out import locked_door, locked_out, why_not_won
from ..states.reachable_states import Reachable
from ..states.regions import Regions, regions_of
from .course import Course
from .stages import Locks, Stages, Step, bits_of

SURELY = 0.08  # metres within reach; a player may turn back between two steps of the simulation
MOST_ITEMS = 16
MOST_STAGES = 48  # past this, only the quickest orders are tried against the guards
ORDERS_KEPT = 3000  # of each length, while the quickest are sought


def locks_of(items: Iterable[Item], level: AnimatedLevel, off_switches: Iterable[str]) -> Locks:
    used = {*(door.needs for door in level.doors), *off_switches}
    items = tuple(item for item in items if item.name in used)
    if len(items) > MOST_ITEMS:
        raise EncounterError(
            f"The level has {len(items)} keys and switches in use, over the limit of {MOST_ITEMS}:"
            " let some doors share one, or split the mission"
        )
    return Locks(items)


def with_stages(
    course: Course, locks: Locks, mission: Mission, level: AnimatedLevel
) -> Work[Course]:
    """With its `stages` and its `quickest` walk; or the reason why there is none."""
    stops, found = course.places[1:-1], None
    if locks.items or course.needs.any() or mission.any_order:
        regions = yield from regions_of(course, locks, mission, level)
        found = yield from Reachable(regions, mission.any_order, True).search()
        if not found.wins:
            raise why_not_won(found, level)
        stages = yield from _stages_of(found, level)
    else:
        states = [(1 << count) - 1 for count in range(len(stops) + 1)]
        stages = _joined(course, locks, states, [0], stops)
    if (quickest := (yield from _quickest(course, stages))) is not None:
        return quickest
    names = course.names[0], course.names[-1]
    if found is not None:
        if course.needs[start := int(course.places[0][0])]:
            door, _ = locked_door(found, (start, start), level)
            reason = f"is in the doorway of '{door.name}', which is locked: move it to one side"
            place = course.points[start]
            raise Unreachable(names, place, door.foot, reason, f"{names[0]} {reason}", door.name)
        # Its reckoning of a dash is a little kinder.
        for exits in found.regions.exits:
            for region, move in exits.items():
                if found.regions.needs[region] & locks.timed:
                    raise locked_out(found, move, names, level)
    raise EncounterError(
        f"{names[1]} cannot be reached from {names[0]}, guards or no guards: look for a wall, a"
        " narrow door or a high step between them"
    )


def _quickest(course: Course, stages: Stages) -> Work[Course | None]:
    nodes = np.arange(len(course.cells))
    always = np.zeros(len(nodes)), np.full(len(nodes), np.inf)
    yield PAUSE
    intervals = intervals_of(course, stages, course.moves, nodes, always, course.places[0][:1])
    yield PAUSE
    search = yield from Search(course, stages, intervals).run()
    if not search.arrives:
        return None
    way = search.way()
    return course.keeping_moves(stages=stages, quickest=(way.intervals, way.stages))


def _stages_of(found: Reachable, level: AnimatedLevel) -> Work[Stages]:
    regions, onward = found.regions, dict[int, set[int]]()
    pairs = {(one.state, there.state) for there in found.winnable for one in found.sources[there]}
    for before, after in {(0, found.first.state), *pairs}:
        for one, other in pairwise(_one_by_one([before, after])):
            onward.setdefault(one, set()).add(other)
    yield PAUSE
    states, timer_sets = {0}.union(*onward.values()), _timer_sets(found)
    if has_too_many := len(states) > (most := MOST_STAGES // len(timer_sets)):
        states = set(_one_by_one([0, *(one.state for one in found.way_to(found.wins[0]))]))
        orders = yield from _quickest_orders(regions, onward, {one.state for one in found.wins})
        states.update(*orders[:1])
        for order in orders[1:]:
            if len(states.union(order)) <= most:
                states.update(order)
    course, items = regions.course, []
    slim = replace(course.body, radius=course.body.radius - SURELY)
    for item, cells in zip(regions.locks.items, regions.cells, strict=False):
        is_sure = item.is_touched(course.points[cells], slim, level)
        items.append(cells[is_sure] if is_sure.any() else cells)
    stages = _joined(
        course, regions.locks, sorted(states), timer_sets, [*items, *course.places[1:-1]]
    )
    spares = []
    for timer, frames in zip(bits_of(regions.locks.timed), stages.timers[1].tolist(), strict=True):
        doors = [region for region, needs in enumerate(regions.needs) if needs >> timer & 1]
        spares.append(frames)
        if doors and len(items[timer]):
            wave = Wavefront(course.neighbours, course.durations, items[timer], course.edges)
            totals = (yield from wave.completed()).totals[np.isin(regions.of_node, doors)]
            spares[-1] -= float(totals[totals <= frames].max(initial=0.0))
    return replace(stages, spare_frames=spares, has_every_order=not has_too_many)


def _one_by_one(states: Sequence[int]) -> list[int]:
    """With a state between for each thing, where several are in reach at once."""
    found = list(states[:1])
    for state in states[1:]:
        for number in bits_of(state & ~found[-1]):
            found.append(found[-1] | 1 << number)
    return found


def _timer_sets(found: Reachable) -> list[int]:
    """Those that may run together: any of two, or else what one dash relies on."""
    timed = found.regions.locks.timed
    largest = {timed} if timed.bit_count() <= 2 else found.timer_sets
    sets = {0, *(1 << number for number in bits_of(timed))}
    for bits in map(bits_of, largest):
        for size in range(2, len(bits) + 1):
            sets |= {sum(1 << number for number in some) for some in combinations(bits, size)}
    return sorted(sets)


def _joined(
    course: Course, locks: Locks, lasting: list[int], timer_sets: list[int], cells: Sequence[Ints]
) -> Stages:
    """`cells` are those of each thing but the goal."""
    states = [state | timers for timers in timer_sets for state in lasting]
    numbers, steps = {state: stage for stage, state in enumerate(states)}, []
    for stage, state in enumerate(states):
        for thing, where in enumerate(cells):
            if not state >> thing & 1 and (after := numbers.get(state | 1 << thing)) is not None:
                steps.append(Step(stage, after, thing, where))
                if locks.timed >> thing & 1:
                    steps.append(Step(after, stage, thing, None))
    stops = (1 << len(cells)) - (1 << len(locks.items))
    finals = np.flatnonzero([state & stops == stops for state in states])
    return Stages(locks, states, steps, finals, course.frame_time)


def _quickest_orders(
    regions: Regions, onward: dict[int, set[int]], wins: set[int]
) -> Work[list[list[int]]]:
    """Chains of states to a win, as if every door stood open.

    The quickest comes first, then the one that takes most, and then the rest by their time.
    """
    frames = (yield from _between_things(regions)).tolist()
    orders: dict[tuple[int, int], tuple[float, list[int]]] = {(0, -1): (0.0, [0])}
    whole = []
    while orders:
        kept, orders = sorted(orders.items(), key=lambda one: one[1][0])[:ORDERS_KEPT], {}
        for (state, last), (time, chain) in kept:
            if state in wins:
                whole.append((time + frames[last][len(regions.things) - 1], chain))
            for after in onward.get(state, ()):
                thing = (after ^ state).bit_length() - 1
                if (then := time + frames[last][thing]) < orders.get((after, thing), (math.inf,))[
                    0
                ]:
                    orders[after, thing] = then, [*chain, after]
        yield PAUSE
    chains = [chain for _, chain in sorted(whole)]
    return [*chains[:1], *sorted(chains, key=len, reverse=True)[:1], *chains[1:]]


def _between_things(regions: Regions) -> Work[Floats]:
    """The frames (things + 1, things) from each thing, and last from the start."""
    course, rows = regions.course, []
    middles = [cells[[len(cells) // 4]] if len(cells) else cells for cells in regions.cells]
    for cells in (*middles, course.places[0]):
        wave = yield from Wavefront(
            course.neighbours, course.durations, cells, course.edges
        ).completed()
        rows.append([wave.totals[some].min(initial=np.inf) for some in middles])
    return np.array(rows)
