"""The way that a patrol really takes: along its path, and round whatever that runs into."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..movement.walking import Ground
from ..navigation.query.waypoints import Walks, walk_through
from ..numerics.arrays import Bools, Floats, Ints, Points, Vec3, true_runs
from ..numerics.polylines import running_total, segment_lengths
from ..work import PAUSE, Work
from .patrol_corners import with_round_corners
from .patrol_lines import Line
from .roles import Patrol

TURNS_OFF = 2.0  # body radii before an obstacle, at which it leaves its path
WALL, GAP = "a wall", "a gap in the floor"


@dataclass(frozen=True, eq=False)
class Obstacle:
    place: Vec3
    kind: str  # such as "a wall"
    rise: float = 0.0  # metres, of a ledge; negative for a drop


@dataclass(frozen=True, eq=False)
class Way:
    line: Line
    avoided: list[Obstacle]  # each that takes it off its path
    box: tuple[Vec3, Vec3]  # nothing of the level outside this bears on it


def way_inputs(patrol: Patrol) -> object:
    """All that `way_of` reads of it."""
    corners = patrol.corner_radius, patrol.corner_radius and patrol.pause
    return patrol.path, patrol.stops, patrol.loop, patrol.follow_floor, patrol.navigates, corners


def way_of(patrol: Patrol, ground: Ground) -> Work[Way]:
    """Of a patrol with a path. Where there is no way round, it keeps to that, and has faults."""
    assert patrol.path is not None
    if patrol.corner_radius > 0:
        way = yield from way_of(replace(patrol, corner_radius=0.0), ground)
        return replace(way, line=with_round_corners(way.line, patrol, ground))
    path, stops = patrol.path, np.zeros(len(patrol.path), dtype=bool)
    stops[patrol.stops] = True
    stops[[0, -1]] |= (True, not patrol.loop)
    if patrol.navigates:
        return (yield from _between_waypoints(patrol, path, stops, ground))
    if patrol.loop:
        path, stops = np.concatenate([path, path[:1]]), np.append(stops, False)
    line = Line.laid(path, stops, ground, on_floor=patrol.follow_floor)
    blocked = line.blocked(ground.body.step if patrol.follow_floor else np.inf)
    if not blocked.any():
        margin = np.array([ground.body.radius, ground.body.radius, np.inf])
        return Way(line, [], (path.min(axis=0) - margin, path.max(axis=0) + margin))
    return (yield from _with_detours(patrol, line, blocked, ground))


def _between_waypoints(patrol: Patrol, path: Points, stops: Bools, ground: Ground) -> Work[Way]:
    walk = yield from walk_through(ground, path, closed=patrol.loop)
    ends, avoided = [*walk.stops.tolist(), *[len(walk.points) - 1] * patrol.loop], []
    for leg, (first, last) in enumerate(pairwise(ends)):
        straight = walk.points[[first, last]]
        walked = segment_lengths(walk.points[first : last + 1, :2]).sum()
        extra = walked - segment_lengths(straight[:, :2])[0]
        if leg not in walk.unjoined and extra > ground.body.radius:
            line = Line.laid(straight, np.zeros(2, dtype=bool), ground)
            if len(legs := np.flatnonzero(line.blocked(ground.body.step))):
                avoided.append(_obstacle(line, int(legs[0]), ground))
            yield PAUSE
    halts = np.zeros(len(walk.points), dtype=bool)
    halts[walk.stops[stops]] = True
    line = Line.laid(walk.points, halts, ground, on_floor=patrol.follow_floor)
    return Way(line, avoided, walk.box)


def _with_detours(patrol: Patrol, line: Line, blocked: Bools, ground: Ground) -> Work[Way]:
    """Keeps the free stretches that can be walked to, and joins them round what is between."""
    points, last = line.points, len(line.points) - 1
    walks, free = Walks(ground, points), true_runs(~blocked) + np.array([0, 1])
    free = yield from _worth_walking(line, free, walks, 2 * ground.body.radius)
    if not len(free):
        return Way(line, [], walks.box)
    # An end of the path that is in a wall is left out. One that is over no floor has a fault.
    begin = 0 if line.loose[: free[0, 0]].any() else int(free[0, 0])
    end = last if line.loose[free[-1, 1] :].any() else int(free[-1, 1])
    ins, outs = _turning_points(line, free, TURNS_OFF * ground.body.radius)
    begin, end = (ins[0] if begin else 0), (outs[-1] if end < last else last)

    parts: list[Floats] = []  # rows of x, y, z as drawn, and how far along `line` that is
    avoided, here, kept_from = list[Obstacle](), 0, begin

    def keep(first: int, final: int) -> None:
        parts.append(np.column_stack([line.drawn[first : final + 1], np.arange(first, final + 1)]))

    while here < len(free) - 1:
        # It passes by a stretch that it cannot get to, such as one in a sealed room.
        for there in range(here + 1, len(free)):
            if (
                walk := (yield from walks.between(points[outs[here]], points[ins[there]]))
            ) is not None:
                keep(kept_from, outs[here])
                parts.append(_detour(patrol, line, walk, outs[here], ins[there]))
                avoided.append(_obstacle(line, int(free[here, 1]), ground))
                here, kept_from = there, ins[there]
                break
        else:
            here += 1
    keep(kept_from, end)
    if begin > 0 or end < last:
        avoided.append(_obstacle(line, int(free[-1, 1] if end < last else free[0, 0] - 1), ground))
        if patrol.loop:
            walk = yield from walks.between(points[end], points[begin])
            parts.append(
                _detour(patrol, line, points[[end, begin]] if walk is None else walk, end, begin)
            )
            parts[-1][:, 3] = end
    if not avoided:
        return Way(line, [], walks.box)
    rows = np.concatenate(parts)
    stops = np.zeros(len(rows), dtype=bool)
    stops[np.abs(rows[:, 3] - np.flatnonzero(line.stops)[:, None]).argmin(axis=1)] = True
    return Way(
        Line.laid(rows[:, :3], stops, ground, on_floor=patrol.follow_floor), avoided, walks.box
    )


def _worth_walking(line: Line, free: Ints, walks: Walks, width: float) -> Work[Ints]:
    """Of the `free` stretches (k, 2), those in no solid and in no slot narrower than `width`."""
    along = running_total(segment_lengths(line.drawn))
    is_end = (free[:, 0] == 0) | (free[:, 1] == len(along) - 1)
    free, roomy = free[is_end | (np.ptp(along[free], axis=1) > width)], []
    for middle in (free.sum(axis=1) - 1) // 2:
        roomy.append((yield from walks.has_room(line.points[middle : middle + 2].mean(axis=0))))
    # A room that is one cube is the inside of a solid too.
    return np.asarray(free[roomy] if any(roomy) else free)


def _turning_points(line: Line, free: Ints, distance: float) -> tuple[list[int], list[int]]:
    """Of each `free` stretch (k, 2): the point at which it joins that, and the one it leaves at."""
    along, middles = running_total(segment_lengths(line.drawn)), free.sum(axis=1) // 2
    ins = np.minimum(along.searchsorted(along[free[:, 0]] + distance), middles)
    outs = np.maximum(along.searchsorted(along[free[:, 1]] - distance), middles)
    return ins.tolist(), outs.tolist()


def _detour(patrol: Patrol, line: Line, walk: Points, first: int, last: int) -> Floats:
    """The `walk` between two points of `line`, as far over the floor as the path is there."""
    shares, ends = np.linspace(0, 1, len(walk)), line.drawn[[first, last], 2]
    floors = walk[:, 2] if patrol.follow_floor else np.zeros(len(walk))
    heights = floors + np.interp(shares, (0, 1), ends - floors[[0, -1]])
    return np.column_stack([walk[:, :2], heights, first + shares * (last - first)])


def _obstacle(line: Line, leg: int, ground: Ground) -> Obstacle:
    (here, beyond), body = line.points[leg : leg + 2], ground.body
    ahead = np.append(beyond[:2], here[2])
    rises = ground.floors(ahead[None], np.inf, body.height / 2)[1] - here[2]
    if len(ledges := rises[rises > body.step]):
        return Obstacle(here, f"a rise of {ledges.min():.2f} m", float(ledges.min()))
    if np.isfinite(line.walls[leg]) or len(rises[rises >= -body.step]):
        return Obstacle(here, WALL)
    if len(rises):
        return Obstacle(here, f"a drop of {-rises.max():.2f} m", float(rises.max()))
    return Obstacle(here, GAP)
