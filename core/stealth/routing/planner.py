"""Finds walks that are clean when they are replayed.

A walk is planned on cells. What its replay finds between the cells goes back into the plan.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ...navigation.floor import NO_CELL
from ...numerics.arrays import Bools, Ints, Points, length
from ...numerics.groups import run_starts
from ...perception.perception import Flags, Perception
from ...work import Work, part
from .course import Course
from .layers import Layer
from .replay import Faults, Replay
from .risks import OTHER, course_risks, risks_at
from .sipp import SafeIntervals
from .walks import Walk

MOST_REPLANS = 30
# Once replans have failed this often, the steps around each failure are looked at closely.
PLAIN_REPLANS = 2
CLOSE_LOOK = 2.0  # metres
DRAFT_SLACK = 0.5  # a draft's frames are far apart, so each stands for the time around it

Plan = Callable[[SafeIntervals, float], Work[Walk | None]]


def planner_for(
    layers: Sequence[Layer], course: Course, on_frames: Perception, on_steps: Perception | None
) -> Work["Planner"]:
    """For a `course` through `layers`. Without `on_steps` it is a draft, and replays nothing."""
    course, risks = yield from part(course_risks(layers, course, on_frames), 0.0, 0.95)
    slack = DRAFT_SLACK if on_steps is None else 0.0
    intervals = yield from part(SafeIntervals.of(course, risks, slack), 0.95, 1.0)
    uncached = replace(on_frames, caches=None)
    replay = Replay(course, uncached, uncached if on_steps is None else on_steps)
    return Planner(replay, risks, intervals, is_draft=on_steps is None)


class Planner:
    def __init__(
        self, replay: Replay, risks: Flags, intervals: SafeIntervals, *, is_draft: bool
    ) -> None:
        self.course, self.replay, self.is_draft = replay.course, replay, is_draft
        self.risks = risks  # (frames, nodes); grows with what replays find
        self.intervals_of_cells = intervals  # as they were before any replay
        self._intervals: SafeIntervals | None = intervals
        self._before: list[tuple[Ints, Flags]] = []
        self._looked_at = np.zeros(len(self.course.cells), dtype=bool)

    def forget(self) -> None:
        """What replays have found, so that the next answer does not depend on earlier ones."""
        while self._before:
            nodes, risks = self._before.pop()
            self.risks[:, nodes] = risks
        self._intervals, self._looked_at[:] = self.intervals_of_cells, False

    def intervals(self) -> Work[SafeIntervals]:
        if self._intervals is None:
            self._intervals = yield from SafeIntervals.of(self.course, self.risks)
        return self._intervals

    def clean(self, plan: Plan, margin: int) -> Work[Walk | None]:
        """The walk that `plan` gives, once it holds when it is replayed with `margin` frames."""
        for attempt in range(MOST_REPLANS):
            # Nobody knows how many attempts it takes, so each gets half of the progress left.
            begun, done = 1 - 0.5**attempt, 1 - 0.5 ** (attempt + 1)
            intervals = yield from part(self.intervals(), begun, begun)
            if (walk := (yield from part(plan(intervals, margin), begun, done))) is None:
                return None
            faults = yield from part(self.replay.faults(walk, walk.last_frame, margin), done, done)
            if not len(faults):
                return walk
            yield from part(self._learn(walk, faults, attempt), done, done)
        return None

    def see_hops(self, nodes: Ints) -> Work[None]:
        """Makes these hops unsafe whenever their paths are."""
        course, nodes = self.course, nodes[~self._looked_at[nodes]]
        self._looked_at[nodes] = True
        if len(nodes):
            points = course.hops.paths[nodes - course.cell_count, 2::4]
            risks = yield from self._risks_at(points.reshape(-1, 3), nodes.repeat(points.shape[1]))
            self._add(
                nodes, np.bitwise_or.reduce(risks.reshape(len(risks), len(nodes), -1), axis=2)
            )

    def _learn(self, walk: Walk, faults: Faults, attempt: int) -> Work[None]:
        """Makes nodes unsafe whenever the places where `walk` was noticed on them are."""
        course, player = self.course, self.replay.stances(walk, faults.times)
        nodes = walk.cells_at(faults.times)
        aloft = course.is_hop(nodes)
        if aloft.any():
            hops = course.cell_count + np.arange(len(course.hops))
            places = player.feet[aloft][run_starts(nodes[aloft])]
            near = _near(course.hops.paths[:, 0], places, CLOSE_LOOK * (attempt + 1))
            yield from self.see_hops(hops[near | np.isin(hops, nodes)])
        # Either end of a step will stop it, and every route needs the start, stops and goal.
        after = walk.times.searchsorted(faults.times).clip(1, len(walk.times) - 1)
        needed = course.is_place(nodes) & (player.feet != course.points[nodes]).any(axis=1)
        nodes = np.where(needed, walk.cells[after] + walk.cells[after - 1] - nodes, nodes)
        nodes = np.where(player.moving | aloft, nodes, course.rests.take(nodes, mode="clip"))
        for node, row in {node: row for row, node in enumerate(nodes.tolist())}.items():
            risks = self.replay.over_time(player[np.array([row])])
            risks[faults.frames[nodes == node]] |= OTHER
            self._add(np.array([node]), risks[:, None])
            if node >= course.cell_count + len(course.hops):  # what notices it still, does moving
                self._add(course.cells[[node]], risks[:, None])
            yield 1.0
        if attempt >= PLAIN_REPLANS and not aloft.all():
            places = course.points[np.unique(nodes[~aloft])]
            yield from self._look_closely(places, CLOSE_LOOK * (attempt - 1))

    def _look_closely(self, places: Points, radius: float) -> Work[None]:
        """Makes the cells near `places` unsafe whenever a third of a step from them is."""
        course = self.course
        cells = np.flatnonzero(_near(course.points[: course.cell_count], places, radius))
        cells = cells[~self._looked_at[cells] & ~course.is_place(cells)]
        self._looked_at[cells] = True
        if len(cells):
            others = course.neighbours[cells]
            ends = course.points[np.where(others == NO_CELL, cells[:, None], others)]
            points = (2 * course.points[cells, None] + ends) / 3
            risks = yield from self._risks_at(points.reshape(-1, 3), cells.repeat(others.shape[1]))
            self._add(
                cells, np.bitwise_or.reduce(risks.reshape(len(risks), len(cells), -1), axis=2)
            )

    def _risks_at(self, points: Points, nodes: Ints) -> Work[Flags]:
        course = self.course
        return risks_at(self.replay.on_frames, points, course.crouch[nodes], course.spacing)

    def _add(self, nodes: Ints, risks: Flags) -> None:
        """A hop shares the risks of the cell that it lands on."""
        course = self.course
        hops = np.flatnonzero(np.isin(course.hops.targets, nodes))
        changed = np.append(nodes, course.cell_count + hops)
        self._before.append((changed, self.risks[:, changed]))
        self.risks[:, nodes] |= risks
        self.risks[:, course.cell_count + hops] |= self.risks[:, course.hops.targets[hops]]
        self._intervals = None


def _near(points: Points, places: Points, radius: float) -> Bools:
    near = np.zeros(len(points), dtype=bool)
    for place in places:
        near |= length(points - place) <= radius
    return near
