"""The walk that is seen for the shortest time, for when every walk is seen."""

import numpy as np

from ...numerics.arrays import Ints
from ...perception.perception import Flags
from ...work import Work
from .course import Course, check_size
from .risks import weights
from .walks import Walk

# A cost is one integer: ticks seen, then ticks walked, then the move that led here. Its minimum
# is so the least seen, does not wander, and remembers its way.
SEEN, WALKED = 1 << 28, 1 << 4
NEVER = 1 << 60
STAY, EDGE, ONWARD = 8, 9, 10  # the last goes from a stop to the same cell on the next leg
# A step slower than this many ticks is planned as if it took that long, and then walked in full.
LONGEST_STEP = 64


def least_exposed_walk(course: Course, risks: Flags) -> Work[Walk | None]:
    """The earliest of the least seen walks, by ticks of half a straight step.

    Its states are the cells, once for each leg of the way.
    """
    count, legs = course.cell_count, len(course.places) - 1
    steps = course.durations[:count].T
    tick = course.spacing * float(course.pace.min()) / 2
    frames = np.rint(np.arange(0, len(risks) - 1, tick)).astype(np.intp)
    check_size(size := count * legs, len(frames))
    bases = np.arange(legs) * count

    def on_each_leg(cells: Ints) -> Ints:
        return np.concatenate([cells + base for base in bases], axis=-1)

    # Tables of (moves, states): the 8 steps on to each cell, then staying on it.
    usable = np.tile(np.vstack([np.isfinite(steps), np.full(count, True)]), legs)
    sources = on_each_leg(np.vstack([course.neighbours[:count].T, np.arange(count)]))
    ticks = np.tile(np.vstack([np.rint(steps / tick), np.ones(count)]), legs)
    ticks = np.where(usable, ticks.clip(1, LONGEST_STEP), 1).astype(np.int64)
    yield 0.0
    moves = np.arange(STAY + 1)[:, None]
    efforts = np.where(usable, ticks * WALKED * (moves != STAY) + moves, NEVER)
    exposed = ticks[:STAY] * SEEN
    cells, rests = np.tile(np.arange(count), legs), np.tile(course.rests, legs)
    yield 0.0

    # Hops and bends, each with the node that says whether it is seen.
    hops, bends = course.hops, course.bends
    durations = np.append(course.edges.costs[: len(hops)], bends.costs)
    open_ever = np.isfinite(durations)
    edge_sources = on_each_leg(np.append(hops.sources, bends.sources)[open_ever])
    edge_targets = on_each_leg(np.append(hops.targets, bends.targets)[open_ever])
    edge_nodes = np.tile(np.append(count + np.arange(len(hops)), bends.targets)[open_ever], legs)
    edge_ticks = np.tile(np.rint(durations[open_ever] / tick).clip(1, LONGEST_STEP), legs)
    edge_ticks = edge_ticks.astype(np.int64)
    stops = [base + some for base, some in zip(bases, course.places[1:-1], strict=False)]
    goals = bases[-1] + course.places[-1]

    # Each tick's costs are stored twice, so that the last few ticks are always one stretch.
    depth = int(edge_ticks.max(initial=ticks.max()))
    history = np.full((2 * depth, size), NEVER)
    history[[0, depth], course.places[0][0]] = 0
    # Where in that stretch each move finds the cost of its source when it set out.
    earlier = (depth - ticks) * size + np.where(usable, sources, 0)
    before_edges, taken = (depth - edge_ticks) * size + edge_sources, [np.zeros(0, np.int32)]
    chosen = np.zeros((len(frames), size), dtype=np.uint8)
    options = np.empty_like(efforts)
    yield 0.0
    at_goal = np.full((len(frames), len(goals)), NEVER)
    for now, frame in enumerate(frames[1:], start=1):
        row, seen = now % depth, weights(risks[frame]).astype(np.int64)
        past, shut = history[row : row + depth].ravel(), course.shut[course.poses[frame]]
        past.take(earlier, out=options, mode="clip")  # which spares it a check of every index
        options += efforts
        lit = np.flatnonzero(seen[cells] != 0)
        options[:STAY, lit] += exposed[:, lit] * seen[cells[lit]]
        options[STAY, lit] += SEEN * seen[rests[lit]]
        costs = np.minimum(options.min(axis=0), NEVER)
        if len(edge_nodes):
            leaps = past.take(before_edges) + edge_ticks * (WALKED + SEEN * seen[edge_nodes]) + EDGE
            better = np.flatnonzero((leaps < costs[edge_targets]) & ~shut[edge_nodes])
            np.minimum.at(costs, edge_targets[better], leaps[better])
            taken.append(better[costs[edge_targets[better]] == leaps[better]].astype(np.int32))
        costs[shut[cells]] = NEVER
        for stop in stops:
            costs[stop + count] = np.minimum(costs[stop + count], costs[stop] & -WALKED | ONWARD)
        chosen[now] = costs & (WALKED - 1)
        history[row] = history[row + depth] = costs - chosen[now]
        at_goal[now] = costs[goals]
        yield now / len(frames)

    now = int((at_goal // SEEN).min(axis=1).argmin())
    if at_goal[now].min() >= NEVER:
        return None
    # Back from the goal, along the moves that were chosen.
    state = goals[at_goal[now].argmin()]
    nodes, moments = [state % count], [now]
    while now > 0:
        move = chosen[now, state]
        if move == ONWARD:
            state -= count
            continue
        if move == EDGE:
            edge = taken[now][edge_targets[taken[now]] == state][0]
            if edge_nodes[edge] >= count:
                nodes.append(edge_nodes[edge])
                moments.append(now)
            now, state = now - edge_ticks[edge], edge_sources[edge]
        else:
            now, state = now - ticks[move, state], sources[move, state]
        nodes.append(state % count)
        moments.append(now)
    return _timed(course, np.array(nodes[::-1]), np.array(moments[::-1]), tick)


def _timed(course: Course, cells: Ints, stops: Ints, tick: float) -> Walk:
    """The walk that is on `cells` at the ticks `stops`, or as soon after as its speed allows."""
    moved = np.diff(cells) != 0
    kept = np.append(True, moved) | np.append(moved, True)
    unhindered = course.times_along(cells[np.append(True, moved)])[np.append(0, np.cumsum(moved))]
    times = unhindered + np.maximum.accumulate(stops * tick - unhindered)
    return Walk.over(course, cells[kept], times[kept])
