"""A timed walk, and making one that was planned on the grid straight and brisk."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise

import numpy as np

from ...navigation.query.straightening import longest_shortcut, straight_line
from ...numerics.arrays import Bools, Floats, Ints, Points, length, true_runs
from ...numerics.polylines import interpolated, running_total, segment_lengths, total_along
from ...numerics.tolerances import ROUNDING
from ...work import PAUSE, Work
from ..routing.course import DOCK, Course


@dataclass(frozen=True, eq=False)
class Walk:
    """Straight from point to point. One that is given twice is a wait, a bend or a new stage."""

    points: Points  # (k, 3)
    times: Floats  # (k,), in frames, ascending
    cells: Ints  # (k,), the node of each point: its cell, or the link or the lift that it is on
    crouch: Floats  # (k,), 0 or 1
    stages: Ints  # (k,)
    using: Bools  # (k,), whether it opens any locked door that it is at, or has just done so

    @classmethod
    def through(cls, course: Course, nodes: Ints, stages: Ints, delays: Floats) -> "Walk":
        """From frame 0 along `nodes` (k,), each step later by its one of `delays` (k - 1,)."""
        unhindered = course.times_along(nodes)
        arrivals = unhindered + np.append(0.0, delays)
        departures = unhindered + np.append(delays, delays[-1])
        wanted = np.column_stack([np.full(len(nodes), True), departures > arrivals + ROUNDING])
        nodes, stages = (column.repeat(wanted.sum(axis=1)) for column in (nodes, stages))
        return cls.over(course, nodes, stages, np.column_stack([arrivals, departures])[wanted])

    @classmethod
    def over(cls, course: Course, nodes: Ints, stages: Ints, times: Floats) -> "Walk":
        """At each of `nodes` (k,) at its time, along the path of each link, and with each lift."""
        count, off_mesh, nodes = course.cell_count, course.off_mesh, course.originals[nodes]
        cells = np.where(course.is_aboard(nodes), nodes, course.cells[nodes])
        points, leaving_floor = course.points[cells], course.is_link(nodes)
        # A link's node is at its target, so one point stands for both unless the walk waits there.
        kept = np.append(True, ~leaving_floor[:-1] | (np.diff(times) > ROUNDING))
        kept[1:] |= np.diff(stages) != 0
        rows = np.flatnonzero(leaving_floor & (np.roll(nodes, 1) != nodes))
        taken = nodes[rows] - count
        paths = off_mesh.paths[taken]
        moments = times[rows, None] - course.edges.costs[taken, None] + course.link_times[taken]
        earlier = np.concatenate([points[rows - 1, None], paths[:, :-1]], axis=1)
        fresh = (length(paths - earlier) > ROUNDING) & (
            length(paths - points[rows, None]) > ROUNDING
        )
        link = np.nonzero(fresh)[0]
        places = np.cumsum(kept)[rows - 1][link]
        cells = np.insert(cells[kept], places, count + taken[link])
        stages = np.insert(stages[kept], places, stages[rows][link])
        presses = np.diff(course.stages.holds[stages] & course.stages.locks.switches, prepend=0) > 0
        walk = cls(
            np.insert(points[kept], places, paths[fresh], axis=0),
            np.insert(times[kept], places, moments[fresh]),
            cells,
            course.crouch[cells],
            stages,
            _using(course, cells, presses | np.append(presses[1:], False)),
        )
        for first, last in true_runs(course.is_aboard(cells))[::-1].tolist():
            ride = _ridden(course, walk[first - 1 : last + 2])
            walk = walk[:first].then(ride).then(walk[last + 1 :])
        return walk

    def __getitem__(self, chosen: slice | Ints) -> "Walk":
        return Walk(*(column[chosen] for column in vars(self).values()))

    def then(self, other: "Walk") -> "Walk":
        return Walk(
            *map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True))
        )

    @property
    def last_frame(self) -> int:
        """The first whole frame on which the walk is over."""
        return math.ceil(float(self.times[-1]) - ROUNDING)

    @property
    def waits(self) -> Ints:
        """The points that are repeated by the next, in the same stance."""
        stays = (segment_lengths(self.points) == 0) & (np.diff(self.crouch) == 0)
        return np.flatnonzero(
            stays & ((np.diff(self.stages) == 0) | (np.diff(self.times) > ROUNDING))
        )

    @property
    def standstills(self) -> Ints:
        """The first and last point (w, 2) of each stay on one spot that is more than a bend."""
        runs = true_runs(segment_lengths(self.points) == 0) + np.array([0, 1])
        waits = self.waits.searchsorted(runs)
        standstills: Ints = runs[waits[:, 1] > waits[:, 0]]
        return standstills

    @property
    def departure(self) -> int:
        """The last whole frame on which it has not left its first point."""
        last = int((self.points != self.points[0]).any(axis=1).argmax()) - 1
        return math.floor(float(self.times[last]) + ROUNDING)

    def at(self, frames: Floats | Ints) -> Points:
        return interpolated(frames, self.times, self.points)

    def crouch_at(self, frames: Floats | Ints) -> Floats:
        return np.interp(frames, self.times, self.crouch)

    def using_at(self, frames: Floats | Ints) -> Bools:
        """It is so for the whole of a move that begins or ends so."""
        return np.asarray(np.interp(frames, self.times, self.using) > 0)

    def cells_at(self, frames: Floats | Ints) -> Ints:
        nearest = np.rint(np.interp(frames, self.times, np.arange(len(self.times))))
        return self.cells[nearest.astype(np.intp)]

    def stages_at(self, frames: Floats | Ints) -> Ints:
        return self.stages.take(
            self.times.searchsorted(frames + ROUNDING, "right") - 1, mode="clip"
        )


def _using(course: Course, nodes: Ints, begun: Bools) -> Bools:
    """From a locked doorway, or where it has `begun` (k,), for as long as that door stays open."""
    begun, rows = begun | (course.needs[nodes] != 0), np.arange(len(nodes))
    latest, away = (
        np.maximum.accumulate(np.where(when, rows, -1)) for when in (begun, ~course.at_lock[nodes])
    )
    return np.asarray(latest >= np.maximum(away, 0))


def _ridden(course: Course, trip: Walk) -> Walk:
    """From a landing to a landing, with a point on each frame between."""
    parts = [trip[:1]]
    for row, ((one, other), (start, end)) in enumerate(
        zip(pairwise(trip.cells.tolist()), pairwise(trip.times.tolist()), strict=True), start=1
    ):
        between = np.arange(math.floor(start + ROUNDING) + 1, math.ceil(end - ROUNDING))
        frames = np.append(between, end)
        here, there = course.place_of(one, frames), course.place_of(other, frames)
        shares = (frames - start) / (end - start) if end > start else np.ones(1)
        part = replace(trip[np.full(len(frames), row)], times=frames)
        part.cells[:-1] = one if course.kinds[one] == DOCK else other
        part.points[:] = there - (1 - shares[:, None]) * (there - here)
        parts.append(part)
    return reduce(Walk.then, parts)


# How bad a walk is up to a frame: how often it may be noticed, or inf through a door.
Harm = Callable[[Walk, float], Work[float]]


def polished(walk: Walk, course: Course, harm: Harm) -> Work[Walk]:
    """`walk` without the grid's zigzag and at full speed, wherever that does no more harm."""
    done, cuts = walk[:0], set((walk.waits + 1).tolist())
    # To get to a timed switch sooner, and then wait, would only let its time run out.
    spans = course.stages.spans(walk.stages)
    cuts |= {first for first, last, _ in spans if any(first < cut <= last for cut in cuts)}
    for first, stop in pairwise([0, *sorted(cuts), len(walk.times)]):
        leg = walk[first:stop]
        if course.is_aboard(leg.cells).any():
            done = done.then(leg)
            continue
        straight, anchor = leg[:1], 0
        # No shortcut passes a link, a bend or a new stage, or begins on one.
        fixed = _timed_moves(leg, course)
        ends = np.flatnonzero(np.append(fixed, True))
        while anchor < len(leg.times) - 1:
            end = anchor + 1 if fixed[anchor] else ends[ends.searchsorted(anchor, side="right")]
            piece, steps = yield from _longest_shortcut(leg[anchor : end + 1], course, harm)
            straight, anchor = straight.then(piece[1:]), anchor + steps
        walked = np.diff(total_along(straight.points, course.pace[straight.cells]))
        taken = np.where(_timed_moves(straight, course), np.diff(straight.times), walked)
        brisk = replace(
            straight, times=np.minimum(leg.times[0] + running_total(taken), straight.times)
        )
        is_last = stop == len(walk.times)
        works = (
            harm(one, one.last_frame if is_last else leg.times[-1]) for one in (brisk, straight)
        )
        better = yield from _is_no_worse(*works)
        done = done.then(brisk if better else straight)
    return done


def _is_no_worse(harm: Work[float], other: Work[float]) -> Work[bool]:
    cost = yield from harm
    return not cost or cost <= (yield from other)


def _timed_moves(walk: Walk, course: Course) -> Bools:
    """Which of its moves (k - 1,) take a time of their own: bends, new stages, and a link's."""
    aloft = course.is_link(walk.cells)
    return np.asarray(
        aloft[:-1] | aloft[1:] | (np.diff(walk.crouch) != 0) | (np.diff(walk.stages) != 0)
    )


def _longest_shortcut(leg: Walk, course: Course, harm: Harm) -> Work[tuple[Walk, int]]:
    """A straight walk in place of the first steps of `leg`, and how many steps that is."""

    def shortcut(steps: int) -> Work[Walk | None]:
        yield PAUSE
        zigzag, until = leg[: steps + 1], leg.times[steps]
        line = _line(zigzag, course)
        if line is not None and (yield from _is_no_worse(harm(line, until), harm(zigzag, until))):
            return line
        return None

    best, steps = yield from longest_shortcut(len(leg.times) - 1, shortcut)
    return best or leg[:2], steps


def _line(zigzag: Walk, course: Course) -> Walk | None:
    """The straight walk with the same ends and times, if there is room and time for it."""
    ends = zigzag.cells[[0, -1]]
    layer = course.layer_of(ends)[0]
    floor, first = course.layers[layer].floor, course.firsts[layer]
    if (line := straight_line(floor, zigzag.points, ends - first)) is None:
        return None
    points, chain = line[0], line[1] + first
    needed, allowed = total_along(points, course.pace[chain]), zigzag.times[-1] - zigzag.times[0]
    if needed[-1] > allowed + ROUNDING:
        return None
    times = zigzag.times[0] + needed * allowed / needed[-1]
    begun = np.zeros(len(chain), dtype=bool)
    begun[[0, -1]] = zigzag.using[[0, -1]]
    using, stages = _using(course, chain, begun), np.full(len(chain), zigzag.stages[0])
    if using[-1] != begun[-1]:  # what follows it counts on a door being shut
        return None
    return Walk(points, times, chain, course.crouch[chain], stages, using)
