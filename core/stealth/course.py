"""The floor between a start and a goal, with the time that each step takes.

Route planning counts time in frames from the first, because sight is judged on frames.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..errors import EncounterError
from ..navigation.clearance import knee_heights, obstructed
from ..navigation.floor import NO_CELL, WalkableFloor
from ..navigation.hops import LINK, Edges
from ..navigation.wavefront import Wavefront
from ..numerics.arrays import UP, Bools, Floats, Ints, Points, length
from ..numerics.polylines import running_total
from ..perception.watch import Watch
from ..surfaces.overlap import Floors
from ..work import Work, part

# Cells within the player's reach, times frames. Each takes about three bytes.
MAX_CELL_FRAMES = 250_000_000


@dataclass(frozen=True, eq=False)
class Course:
    """Its m nodes are the n cells of its floor, and then one for each hop.

    A hop's node is at the hop's target. It is unsafe whenever that cell or the hop's path is.
    """

    floor: WalkableFloor
    points: Points  # (m, 3), the cells' centres, but the start's and the goal's own places
    pace: Floats  # (m,), frames to a metre
    neighbours: Ints  # (m, 8)
    durations: Floats  # (m, 8), of each step; inf where there is none
    edges: Edges  # to each hop's node, which takes all of its time, and then on from each
    hop_times: Floats  # (h, POINTS), from leaving the source cell to each point of the path
    start: int
    goal: int
    shut: Bools  # (poses, m), where a door or another moving part is in the way
    poses: Ints  # (frames,), each frame's row of `shut`
    quickest: Ints  # the nodes of the quickest walk, guards aside

    def times_along(self, nodes: Ints) -> Floats:
        """When a walk that never waits is at each of `nodes`."""
        ones, others = nodes[:-1], nodes[1:]
        durations = self.durations[ones, (self.neighbours[ones] == others[:, None]).argmax(axis=1)]
        edges = self.edges.between(ones, others)
        durations[edges >= 0] = self.edges.costs[edges[edges >= 0]]
        return running_total(durations)

    def moves_from(self, nodes: Ints, *, backwards: bool = False) -> tuple[Ints, Ints, Floats]:
        """Each step and edge out of `nodes`: the row of its node, where it leads, and its time."""
        rows, directions = np.nonzero(np.isfinite(self.durations[nodes]))
        steps = nodes[rows], directions
        others, durations = self.neighbours[steps], self.durations[steps]
        if not len(self.edges):
            return rows, others, durations
        edges = self.edges.backwards if backwards else self.edges
        more, chosen = edges.leaving(nodes)
        return (
            np.append(rows, more),
            np.append(others, edges.targets[chosen]),
            np.append(durations, edges.costs[chosen]),
        )


def course_between(
    floor: WalkableFloor, watch: Watch, ends: Points, names: tuple[str, str], speed: float
) -> Work[Course]:
    """The part of `floor` that a walk between `ends` (2, 3) could use in the time there is."""
    (start, first), (goal, last) = (
        floor.stand(point, name) for point, name in zip(ends, names, strict=True)
    )
    unreachable = EncounterError(
        f"{names[1]} cannot be reached from {names[0]}, guards or no guards: look for a wall, "
        "a narrow door or a high step between them"
    )
    if start == goal:
        raise EncounterError(f"{names[0]} and {names[1]} are at the same place: move them apart")
    between = floor.reached_from(start) & floor.reached_from(goal, backwards=True)
    if not between[goal]:
        raise unreachable
    yield 0.0
    start, goal = _renumbered(between, start, goal)
    floor = floor.only(between)
    points = floor.centres.copy()
    points[[start, goal]] = first, last
    metres = _step_lengths(floor, points, (start, goal))
    top_pace, hops = 1 / (speed * watch.frame_time), floor.hops

    edges = Edges(hops.sources, hops.targets, hops.metres(points) + hops.seconds * speed)
    out = yield from part(Wavefront(floor.neighbours, metres, start, edges).completed(), 0.0, 0.2)
    wave = Wavefront(floor.neighbours, metres, goal, edges.backwards)
    back = yield from part(wave.completed(), 0.2, 0.4)
    if np.isinf(out.totals[goal]):
        raise unreachable
    _check_time(out.totals[goal] * top_pace, watch, names)
    # No walk in the time there is gets to the other cells, even at full speed.
    useful = (out.totals + back.totals) * top_pace <= len(watch)
    _check_size(int(useful.sum()), watch, floor.grid.spacing * top_pace)
    knees = knee_heights(floor)[useful]
    start, goal = _renumbered(useful, start, goal)
    floor, points, metres = floor.only(useful), points[useful], metres[useful]

    pace = top_pace * (yield from part(slowness(floor, watch, points), 0.4, 0.7))
    durations = metres * (pace[:, None] + pace[floor.neighbours]) / 2
    shut, poses = yield from part(_shut_cells(floor, watch, knees), 0.7, 0.85)
    # No step leads on to a cell that is always shut. The extra True answers for NO_CELL.
    durations[np.append(shut.all(axis=0), True)[floor.neighbours]] = np.inf

    hops, count = floor.hops, len(floor)
    in_the_way = yield from part(_shut_hops(floor, watch), 0.85, 0.9)
    shut = np.hstack([shut, shut[:, hops.targets] | in_the_way])
    run_ups = length(hops.paths[:, 0] - points[hops.sources]) * pace[hops.sources]
    hop_times = run_ups[:, None] + hops.times / watch.frame_time
    totals = (
        hop_times[:, -1] + length(points[hops.targets] - hops.paths[:, -1]) * pace[hops.targets]
    )
    totals[shut[:, count:].all(axis=0)] = np.inf
    nodes, padding = count + np.arange(len(hops)), ((0, len(hops)), (0, 0))
    edges = Edges(
        np.append(hops.sources, nodes),
        np.append(nodes, hops.targets),
        np.append(totals, 0.0 * nodes),
    )
    neighbours = np.pad(floor.neighbours, padding, constant_values=NO_CELL)
    durations = np.pad(durations, padding, constant_values=np.inf)
    points, pace = (
        np.concatenate([points, points[hops.targets]]),
        np.append(pace, pace[hops.targets]),
    )

    wave = Wavefront(neighbours, durations, goal, edges.backwards)
    yield from part(wave.completed(), 0.9, 1.0)
    if np.isinf(wave.totals[start]) or shut[:, goal].all():
        raise blocked_by_movers(names)
    _check_time(wave.totals[start], watch, names)
    tables = points, pace, neighbours, durations, edges, hop_times
    return Course(floor, *tables, start, goal, shut, poses, wave.way_from(start))


def slowness(floor: WalkableFloor, watch: Watch, feet: Points) -> Work[Floats]:
    """How many times as long (n,) a metre takes at each of `feet` (n, 3) as without drag."""
    radius = max(floor.body.radius, floor.grid.spacing / 2)
    drag = Floors(watch.level).drag_work(feet + radius * UP, radius, float(watch.times[0]))
    return 1 + (yield from drag)


def blocked_by_movers(names: tuple[str, str]) -> EncounterError:
    return EncounterError(
        f"{names[1]} cannot be reached from {names[0]} in time, because a moving part is in the "
        "way: open it for longer, or lengthen the scene's range"
    )


def _renumbered(kept: Bools, start: int, goal: int) -> tuple[int, int]:
    return int(kept[:start].sum()), int(kept[:goal].sum())


def _step_lengths(floor: WalkableFloor, points: Points, moved: tuple[int, int]) -> Floats:
    """The floor's step lengths, but to and from the `moved` cells' own `points`."""
    metres = floor.step_lengths.copy()
    lift, blockers = floor.body.step_height * UP, floor.geometry.solid_blockers
    for cell in moved:
        directions = np.flatnonzero(floor.neighbours[cell] != NO_CELL)
        others = floor.neighbours[cell, directions]
        cut = blockers.blocked(points[cell] + lift, points[others] + lift)
        # A step of no length would let a search go round in circles.
        lengths = np.where(cut, np.inf, np.maximum(length(points[others] - points[cell]), 1e-6))
        metres[cell, directions] = metres[others, (directions + 4) % 8] = lengths
    return metres


def _check_time(frames: float, watch: Watch, names: tuple[str, str]) -> None:
    if frames > len(watch) - 1:
        raise EncounterError(
            f"The walk from {names[0]} to {names[1]} takes {math.ceil(frames) + 1:,} frames, and "
            f"the scene has {len(watch):,}: lengthen its range, or raise the walk speed"
        )


def _check_size(cells: int, watch: Watch, frames_a_cell: float) -> None:
    # The search for the least exposed route takes two steps of time to a cell.
    steps = math.ceil(len(watch) * max(1.0, 2 / frames_a_cell))
    if cells * steps > MAX_CELL_FRAMES:
        raise EncounterError(
            f"{cells:,} cells times {steps:,} steps of time make {cells * steps:,}, over the "
            f"limit of {MAX_CELL_FRAMES:,} for a route: shorten the scene's range, or lower the "
            "walk speed"
        )


def _shut_cells(floor: WalkableFloor, watch: Watch, knees: Floats) -> Work[tuple[Bools, Ints]]:
    used, poses = np.unique(watch.level.pose_at(watch.times), return_inverse=True)
    shut = np.zeros((len(used), len(floor)), dtype=bool)
    # However thin the body, a door must cover a cell, or it could be stepped through.
    wide = replace(floor.body, radius=max(floor.body.radius, 0.75 * floor.grid.spacing))
    floor = replace(floor, body=wide)
    for row, pose in enumerate(used):
        work = obstructed(floor, watch.level.moving(int(pose)), knees)
        shut[row] = yield from part(work, row / len(used), (row + 1) / len(used))
    return shut, poses


def _shut_hops(floor: WalkableFloor, watch: Watch) -> Work[Bools]:
    """(poses, h), where the bounds of a moving triangle touch those of the body on a hop."""
    used, hops, body = np.unique(watch.level.pose_at(watch.times)), floor.hops, floor.body
    shut = np.zeros((len(used), len(hops)), dtype=bool)
    lows = hops.paths.min(axis=1) + np.array([-body.radius, -body.radius, body.step_height])
    highs = hops.paths.max(axis=1) + np.array([body.radius, body.radius, body.height])
    for row, pose in enumerate(used if len(hops) and watch.level.has_movers else ()):
        shut[row, watch.level.moving(int(pose)).solid_blockers.near_each(lows, highs)[0]] = True
        yield row / len(used)
    shut[:, hops.kinds == LINK] = False
    return shut
