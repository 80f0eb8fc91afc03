"""The walk that is seen for the shortest time, for when every walk is seen."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ...navigation.query.wavefront import Wavefront
from ...numerics.arrays import Floats, Ints
from ...numerics.groups import run_starts
from ...numerics.runs import Runs
from ...numerics.tolerances import ROUNDING
from ...work import PAUSE, Work
from ..routing.course import DOCK, OFF_MESH, Course
from ..routing.risks import TOUCH_WEIGHT
from .walks import Walk

# A cost is one integer: ticks seen, then ticks walked, then the move that led here. Its minimum
# is so the least seen, does not wander, and remembers its way.
SEEN, WALKED = 1 << 28, 1 << 4
NEVER = 1 << 60
STAY, EDGE, ONWARD = 8, 9, 10  # the last goes from a stop to the same cell on the next leg
# A step slower than this many ticks is planned as if it took that long, and then walked in full.
LONGEST_STEP = 64
MOST_STATE_TICKS = 100_000_000  # a byte each; past that, the walk is given less time to wait


@dataclass(frozen=True, eq=False)
class _Legs:
    """The stages that a walk goes through in turn, and the nodes (legs + 1) between them."""

    stages: Ints
    places: list[Ints]
    ranks: Ints  # (legs, m + 1); a leg may only go up these, or anywhere if they are 0; -1 is shut

    @classmethod
    def of(cls, course: Course, direct: Walk, *, is_strict: bool) -> "_Legs":
        """If it `is_strict`, it keeps to `direct` while a timer runs, and does not wait."""
        firsts = np.flatnonzero(run_starts(direct.stages))
        stages, places = direct.stages[firsts], [course.places[0]]
        for node in direct.cells[firsts[1:]]:
            places.append(next((own for own in course.places[1:-1] if node in own), node[None]))
        is_shut = course.needs & ~course.stages.holds[stages, None] != 0
        held_open = course.holds_open[direct.cells[firsts], None]
        is_shut &= (held_open == 0) | (course.holds_open != held_open)
        ranks = -np.pad(
            is_shut | (course.kinds > DOCK), ((0, 0), (0, 1)), constant_values=True
        ).astype(np.intp)
        is_timed = course.stages.timers[0][stages].any(axis=1)
        for leg, nodes in enumerate(np.split(direct.cells, firsts[1:])):
            if is_strict and is_timed[leg] and not course.is_aboard(nodes).any():
                ranks[leg] = -1
                ranks[leg, nodes] = 1 + np.arange(len(nodes))
        return cls(stages, [*places, course.places[-1]], ranks)


@dataclass(frozen=True, eq=False)
class _Band:
    """The k states, each a node on a leg, that a walk can be on and still arrive in time.

    They are in the order in which they can be reached, so those of one tick are a slice.
    """

    legs: Ints  # (k,)
    cells: Ints  # (k,)
    numbers: Ints  # (legs, m + 1), of each state; k for one that is left out, as for NO_CELL
    firsts: Ints  # (ticks,), of each tick's slice
    stops: Ints


def _band(course: Course, plan: _Legs, tick: float, spare: float) -> Work[_Band]:
    """For a walk that has up to `spare` frames more than the quickest."""
    outs, backs, count, edges = [], [], len(course.cells), course.edges
    for (starts, goals), is_shut in zip(pairwise(plan.places), plan.ranks < 0, strict=True):
        durations = np.where(is_shut[course.neighbours], np.inf, course.durations)
        costs = np.where(is_shut[edges.sources] | is_shut[edges.targets], np.inf, edges.costs)
        tables, open_edges = (course.neighbours, durations), replace(edges, costs=costs)
        outs.append((yield from Wavefront(*tables, starts, open_edges).completed()).totals)
        wave = Wavefront(*tables, goals, open_edges.backwards)
        backs.append(
            np.where(course.kinds == OFF_MESH, np.inf, (yield from wave.completed()).totals)
        )
    lengths = np.array([out[goals].min() for out, goals in zip(outs, plan.places[1:], strict=True)])
    # Whole ticks make a step a little quicker or slower, and a place may be met in either stance.
    leeway = 2 * len(lengths) * course.bends.costs.max(initial=0.0)
    from_start = (np.array(outs) + (np.cumsum(lengths) - lengths)[:, None]) * 0.85 - leeway
    to_goal = (np.array(backs) + (lengths.sum() - np.cumsum(lengths))[:, None]) * 0.85
    while True:
        total = 1.1 * lengths.sum() + leeway + spare
        legs, cells = np.nonzero(from_start + to_goal <= total)
        order = from_start[legs, cells].argsort(kind="stable")
        legs, cells, times = legs[order], cells[order], np.arange(0, total + tick, tick)
        firsts = np.maximum.accumulate(total - to_goal[legs, cells]).searchsorted(times - tick)
        stops = from_start[legs, cells].searchsorted(times, side="right")
        if (stops - firsts).sum() <= MOST_STATE_TICKS or spare < 1:
            break
        spare *= 0.7
        yield PAUSE
    numbers = np.full((len(lengths), count + 1), len(cells))
    numbers[legs, cells] = np.arange(len(cells))
    return _Band(legs, cells, numbers, firsts, stops)


class _Weights:
    """How bad each node is, frame after frame."""

    def __init__(self, count: int, weighted: list[tuple[Runs, int]]) -> None:
        frames = np.concatenate([ends for one, _ in weighted for ends in (one.firsts, one.stops)])
        order, sizes = frames.argsort(kind="stable"), [2 * [len(one)] for one, _ in weighted]
        self._frames = frames[order]
        self._nodes = np.concatenate([np.tile(one.rows, 2) for one, _ in weighted])[order]
        self._changes = np.repeat([(by, -by) for _, by in weighted], np.ravel(sizes))[order]
        self._weights, self._done = np.zeros(count, dtype=np.int64), 0

    def on(self, frame: int) -> Ints:
        due = slice(self._done, int(self._frames.searchsorted(frame, side="right")))
        np.add.at(self._weights, self._nodes[due], self._changes[due])
        self._done = due.stop
        return self._weights


def least_exposed_walk(
    course: Course, direct: Walk, unsafe: Runs, touched: Runs, horizon: int, spare: float
) -> Work[Walk | None]:
    """The earliest of the least seen walks that take up to `spare` frames more than the quickest.

    It does the things that the `direct` one does, in the same order.
    """
    if course.is_link(direct.cells[run_starts(direct.stages)]).any():
        return None
    for is_strict in (False, True):
        plan = _Legs.of(course, direct, is_strict=is_strict)
        walk = yield from _least_exposed(course, plan, unsafe, touched, horizon, spare)
        if walk is None or all(
            walk.times[last] - walk.times[first] <= frames + ROUNDING
            for first, last, frames in course.stages.spans(walk.stages)
        ):
            return walk
    return None


def _least_exposed(
    course: Course, plan: _Legs, unsafe: Runs, touched: Runs, horizon: int, spare: float
) -> Work[Walk | None]:
    """Time goes by in ticks of half a straight step."""
    count, tick = course.cell_count, course.spacing * float(course.pace.min()) / 2
    band = yield from _band(course, plan, tick, min(spare, horizon - course.quickest_frames))
    cells, numbers, size = band.cells, band.numbers, len(band.cells)
    frames = np.rint(np.arange(0, horizon, tick)[: len(band.firsts)]).astype(np.intp)

    def in_ticks(durations: Floats) -> Ints:
        return np.rint(durations / tick).clip(1, LONGEST_STEP).astype(np.int64)

    # Tables of (moves, states): the 8 steps on to each cell, then staying on it.
    steps = np.vstack([course.durations[cells].T, np.full(size, tick)])
    sources = np.vstack([numbers[band.legs, course.neighbours[cells].T], np.arange(size)])
    ranks = np.append(plan.ranks[band.legs, cells], 0)
    steps[(ranks[sources] >= ranks[:-1]) & (ranks[:-1] > 0)] = np.inf
    sources[np.isinf(steps)], steps[np.isinf(steps)] = size, tick
    ticks, moves = in_ticks(steps), np.arange(STAY + 1)[:, None]
    efforts = ticks * WALKED * (moves != STAY) + moves
    exposed, holds = ticks[:STAY] * SEEN, course.stages.holds[plan.stages]
    moving, rests = (
        course.as_switched(one, holds[band.legs]) for one in (cells, course.rests[cells])
    )
    yield PAUSE

    # Off-mesh links, bends and the moves on a lift, each with the node that says if it is seen.
    off_mesh, others = course.off_mesh, np.arange(2 * len(course.off_mesh), len(course.edges))
    links, every = np.arange(len(off_mesh)), course.edges
    ends = (
        np.append(off_mesh.sources, every.sources[others]),
        np.append(off_mesh.targets, every.targets[others]),
    )
    by = np.append(count + links, every.targets[others])
    legs, edges = np.nonzero(
        (numbers[:, ends[0]] < size) & (numbers[:, ends[1]] < size) & (plan.ranks[:, by] >= 0)
    )
    order = numbers[legs, ends[1][edges]].argsort(kind="stable")
    legs, edges = legs[order], edges[order]
    edge_sources, edge_targets = (numbers[legs, end[edges]] for end in ends)
    edge_nodes, edge_ticks = by[edges], in_ticks(every.costs[np.append(links, others)][edges])
    edge_views = course.as_switched(edge_nodes, holds[legs])
    stops = [numbers[leg : leg + 2, some] for leg, some in enumerate(plan.places[1:-1])]
    goals = numbers[-1, course.places[-1]]

    # Each tick's costs are stored twice, so that the last few ticks are always one stretch.
    depth = int(edge_ticks.max(initial=ticks.max()))
    history = np.full((2 * depth, size + 1), NEVER)
    history[[0, depth], numbers[0, course.places[0][0]]] = 0
    # Where in that stretch each move finds the cost of its source when it set out.
    earlier = (depth - ticks) * (size + 1) + sources
    before_edges = (depth - edge_ticks) * (size + 1) + edge_sources
    weights = _Weights(len(course.cells), [(unsafe, 1), (touched, TOUCH_WEIGHT - 1)])
    chosen: list[NDArray[np.uint8]] = [np.zeros(0, np.uint8)]
    taken, at_goal = [np.zeros(0, np.int32)], np.full((len(frames), len(goals)), NEVER)
    for now, frame in enumerate(frames[1:].tolist(), start=1):
        row, seen, live = now % depth, weights.on(frame), slice(band.firsts[now], band.stops[now])
        past, costs = history[row : row + depth].ravel(), np.full(size + 1, NEVER)
        options = past.take(earlier[:, live], mode="clip")  # which spares a check of every index
        options += efforts[:, live]
        lit = np.flatnonzero(seen[moving[live]] != 0)
        options[:STAY, lit] += exposed[:, live][:, lit] * seen[moving[live][lit]]
        options[STAY, lit] += SEEN * seen[rests[live][lit]]
        costs[live] = np.minimum(options.min(axis=0), NEVER)
        due = slice(*edge_targets.searchsorted([live.start, live.stop]))
        targets, nodes = edge_targets[due], edge_nodes[due]
        leaps = (
            past.take(before_edges[due])
            + edge_ticks[due] * (WALKED + SEEN * seen[edge_views[due]])
            + EDGE
        )
        better = np.flatnonzero(leaps < costs[targets])
        for then in (np.array(frame), frames.take(now - edge_ticks[due], mode="clip")):
            better = better[~course.is_shut(nodes, then)[better]]
        np.minimum.at(costs, targets[better], leaps[better])
        taken.append((better[costs[targets[better]] == leaps[better]] + due.start).astype(np.int32))
        if course.is_ever_shut:
            costs[live][course.is_shut(cells[live], np.array(frame))] = NEVER
        for here, onward in stops:
            costs[onward] = np.minimum(costs[onward], costs[here] & -WALKED | ONWARD)
        costs[: live.start] = costs[live.stop :] = NEVER
        chosen.append((costs[live] & (WALKED - 1)).astype(np.uint8))
        history[row] = history[row + depth] = costs & -WALKED
        at_goal[now] = costs[goals]
        yield PAUSE

    now = int((at_goal // SEEN).min(axis=1).argmin())
    if at_goal[now].min() >= NEVER:
        return None
    # Back from the goal, along the moves that were chosen.
    state = goals[at_goal[now].argmin()]
    walked = [(cells[state], band.legs[state], now)]
    while now > 0 or band.legs[state] > 0:
        move = chosen[now][state - band.firsts[now]] if now else ONWARD
        if move == ONWARD:
            state = numbers[band.legs[state] - 1, cells[state]]
        elif move == EDGE:
            edge = taken[now][edge_targets[taken[now]] == state][0]
            if course.is_link(edge_nodes[edge]):
                walked.append((edge_nodes[edge], band.legs[state], now))
            now, state = now - edge_ticks[edge], edge_sources[edge]
        else:
            now, state = now - ticks[move, state], sources[move, state]
        walked.append((cells[state], band.legs[state], now))
    nodes, legs, moments = np.array(walked[::-1]).T
    return _timed(course, nodes, plan.stages[legs], moments * tick)


def _timed(course: Course, nodes: Ints, stages: Ints, frames: Floats) -> Walk:
    """The walk that is on `nodes` at these `frames`, or as soon after as its speed allows."""
    moved = (np.diff(nodes) != 0) | (np.diff(stages) != 0)
    kept, unhindered = np.append(True, moved) | np.append(moved, True), course.times_along(nodes)
    times = unhindered + np.maximum.accumulate(frames - unhindered)
    return Walk.over(course, nodes[kept], stages[kept], times[kept])
