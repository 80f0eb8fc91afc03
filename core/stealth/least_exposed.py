"""The walk that is seen for the shortest time, for when every walk is seen."""

import numpy as np

from ..numerics.arrays import Bools, Ints
from ..work import Work
from .course import Course
from .walks import Walk

# A cost is one integer: ticks seen, then ticks walked, then the move that led here. Its minimum
# is so the least seen, does not wander, and remembers its way.
SEEN, WALKED = 1 << 28, 1 << 4
NEVER = 1 << 60
STAY, HOP = 8, 9
# A step slower than this many ticks is planned as if it took that long, and then walked in full.
LONGEST_STEP = 64


def least_exposed_walk(course: Course, unsafe: Bools) -> Work[Walk | None]:
    """The earliest of the least seen walks, by ticks of half a straight step."""
    count, hops = len(course.floor), course.floor.hops
    steps = course.durations[:count].T
    tick = course.floor.grid.spacing * float(course.pace.min()) / 2
    frames = np.rint(np.arange(0, len(unsafe) - 1, tick)).astype(np.intp)
    # Tables of (moves, n): the 8 steps on to each cell, then staying on it.
    usable = np.vstack([np.isfinite(steps), np.full(count, True)])
    sources = np.vstack([course.floor.neighbours.T, np.arange(count)])
    ticks = np.vstack([np.rint(steps / tick), np.ones(count)])
    ticks = np.where(usable, ticks.clip(1, LONGEST_STEP), 1).astype(np.int64)
    moves = np.arange(STAY + 1)[:, None]
    efforts = np.where(usable, ticks * WALKED * (moves != STAY) + moves, NEVER)
    exposed = efforts + ticks * SEEN
    hop_ticks = (
        np.rint(course.edges.costs[: len(hops)] / tick).clip(1, LONGEST_STEP).astype(np.int64)
    )

    # Each tick's costs are stored twice, so that the last few ticks are always one stretch.
    depth = int(hop_ticks.max(initial=ticks.max()))
    history = np.full((2 * depth, count), NEVER)
    history[[0, depth], course.start] = 0
    # Where in that stretch each move finds the cost of its source when it set out.
    earlier = (depth - ticks) * count + np.where(usable, sources, 0)
    before_hops, hopped = (depth - hop_ticks) * count + hops.sources, [np.zeros(0, np.intp)]
    chosen = np.zeros((len(frames), count), dtype=np.uint8)
    at_goal = np.full(len(frames), NEVER)
    for now, frame in enumerate(frames[1:], start=1):
        row = now % depth
        past, shut = history[row : row + depth].ravel(), course.shut[course.poses[frame]]
        options = past.take(earlier)
        options += np.where(unsafe[frame, :count], exposed, efforts)
        costs = np.minimum(options.min(axis=0), NEVER)
        if len(hops):
            leaps = (
                past.take(before_hops) + hop_ticks * (WALKED + SEEN * unsafe[frame, count:]) + HOP
            )
            better = np.flatnonzero((leaps < costs[hops.targets]) & ~shut[count:])
            np.minimum.at(costs, hops.targets[better], leaps[better])
            hopped.append(better[costs[hops.targets[better]] == leaps[better]])
        costs[shut[:count]] = NEVER
        chosen[now] = costs & (WALKED - 1)
        history[row] = history[row + depth] = costs - chosen[now]
        at_goal[now] = costs[course.goal]
        yield now / len(frames)

    now = int((at_goal // SEEN).argmin())
    if at_goal[now] >= NEVER:
        return None
    # Back from the goal, along the moves that were chosen.
    cells, stops = [course.goal], [now]
    while now > 0:
        move, cell = chosen[now, cells[-1]], cells[-1]
        if move == HOP:
            hop = hopped[now][hops.targets[hopped[now]] == cell][0]
            cells += [count + hop, hops.sources[hop]]
            stops.append(now)
            now -= hop_ticks[hop]
        else:
            now -= ticks[move, cell]
            cells.append(sources[move, cell])
        stops.append(now)
    return _timed(course, np.array(cells[::-1]), np.array(stops[::-1]), tick)


def _timed(course: Course, cells: Ints, stops: Ints, tick: float) -> Walk:
    """The walk that is on `cells` at the ticks `stops`, or as soon after as its speed allows."""
    moved = np.diff(cells) != 0
    kept = np.append(True, moved) | np.append(moved, True)
    unhindered = course.times_along(cells[np.append(True, moved)])[np.append(0, np.cumsum(moved))]
    times = unhindered + np.maximum.accumulate(stops * tick - unhindered)
    return Walk.over(course, cells[kept], times[kept])
