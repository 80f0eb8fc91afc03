"""Finds walks that are clean when they are replayed.

A walk is planned on cells. What its replay finds between the cells goes back into the plan.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ...navigation.floor import NO_CELL
from ...numerics.arrays import Bools, Ints, Points, length
from ...numerics.groups import run_starts
from ...numerics.runs import Runs
from ...perception.perception import Perception
from ...work import PAUSE, Work
from ..search.sipp import SafeIntervals
from ..search.walks import Walk
from .course import COPY, REST, Course
from .layers import Layer
from .replay import Faults, Replay
from .risks import Risks, course_risks, risks_at

MOST_REPLANS = 30
# Once replans have failed this often, the steps around each failure are looked at closely.
PLAIN_REPLANS = 2
CLOSE_LOOK = 2.0  # metres
DRAFT_SLACK = 0.5  # a draft's frames are far apart, so each stands for the time around it

Plan = Callable[[SafeIntervals, float], Work[Walk | None]]


def planner_for(
    layers: Sequence[Layer],
    course: Course,
    on_frames: Perception,
    on_steps: Perception | None,
    horizon: int,
) -> Work["Planner"]:
    """For a `course` through `layers`, to arrive by the frame `horizon`.

    Without `on_steps` it is a draft, and replays nothing.
    """
    course, risks = yield from course_risks(layers, course, on_frames)
    slack, unsafe = DRAFT_SLACK if on_steps is None else 0.0, (yield from risks.runs())
    intervals = yield from SafeIntervals.of(course, unsafe, len(on_frames), horizon, slack)
    uncached = replace(on_frames, caches=None)
    replay = Replay(course, uncached, uncached if on_steps is None else on_steps)
    return Planner(replay, risks, intervals, is_draft=on_steps is None)


class Planner:
    def __init__(
        self, replay: Replay, risks: Risks, intervals: SafeIntervals, *, is_draft: bool
    ) -> None:
        self.course, self.replay, self.risks, self.is_draft = replay.course, replay, risks, is_draft
        self.intervals_of_cells = intervals  # as they were before any replay
        self._intervals, self._learnt = intervals, list[Runs]()
        self._looked_at = np.zeros(len(self.course.cells), dtype=bool)

    def forget(self) -> None:
        """What replays have found, so that the next answer does not depend on earlier ones."""
        self._intervals, self._learnt, self._looked_at[:] = self.intervals_of_cells, [], False

    def intervals(self) -> Work[SafeIntervals]:
        if self._learnt:
            self._intervals = yield from self._intervals.without(Runs.union(self._learnt))
            self._learnt = []
        return self._intervals

    def clean(self, plan: Plan, margin: int) -> Work[Walk | None]:
        """The walk that `plan` gives, once it holds when it is replayed with `margin` frames."""
        for attempt in range(MOST_REPLANS):
            if (walk := (yield from plan((yield from self.intervals()), margin))) is None:
                return None
            if not len(faults := (yield from self.replay.faults(walk, walk.last_frame, margin))):
                return walk
            yield from self._learn(walk, faults, attempt)
        return None

    def see_links(self, nodes: Ints, holds: int = 0) -> Work[None]:
        """Makes these links unsafe whenever their paths are."""
        nodes = nodes[~self._looked_at[nodes]]
        paths = self.course.off_mesh.paths[nodes - self.course.cell_count, 2::4]
        yield from self._look_at(nodes, paths, holds)

    def _learn(self, walk: Walk, faults: Faults, attempt: int) -> Work[None]:
        """Makes nodes unsafe whenever the places where `walk` was noticed on them are."""
        course, player = self.course, self.replay.stances(walk, faults.times)
        nodes, holds = walk.cells_at(faults.times), int(np.bitwise_or.reduce(player.holds))
        aloft, aboard = course.is_link(nodes), course.is_aboard(nodes)
        if aloft.any():
            off_mesh = course.cell_count + np.arange(len(course.off_mesh))
            places = player.feet[aloft][run_starts(nodes[aloft])]
            near = _near(course.off_mesh.paths[:, 0], places, CLOSE_LOOK * (attempt + 1))
            yield from self.see_links(off_mesh[near | np.isin(off_mesh, nodes)], holds)

        # Either end of a step will stop it, and every route needs the start, stops and goal.
        after = walk.times.searchsorted(faults.times).clip(1, len(walk.times) - 1)
        needed = course.is_place(nodes) & (player.feet != course.points[nodes]).any(axis=1)
        nodes = np.where(needed, walk.cells[after] + walk.cells[after - 1] - nodes, nodes)
        nodes = np.where(player.moving, nodes, course.rests[nodes])
        for node, row in {node: row for row, node in enumerate(nodes.tolist())}.items():
            unsafe = np.zeros(len(self.replay.on_frames), dtype=bool)
            if not aboard[row]:
                unsafe = (yield from self.replay.over_time(player[np.array([row])])) != 0
            unsafe[faults.frames[nodes == node]] = True
            # What notices it still, does moving.
            for own in (node, course.cells[node]) if course.kinds[node] == REST else (node,):
                self._add(Runs.where(unsafe[:, None], np.array([own])), int(player.holds[row]))
            yield PAUSE
        if attempt >= PLAIN_REPLANS and not (aloft | aboard).all():
            places = course.points[np.unique(nodes[~aloft & ~aboard])]
            radius, using = CLOSE_LOOK * (attempt - 1), bool(player.using.any())
            yield from self._look_closely(places, radius, holds, using=using)

    def _look_closely(
        self, places: Points, radius: float, holds: int, *, using: bool
    ) -> Work[None]:
        """Makes the cells near `places` unsafe whenever a third of a step from them is."""
        course = self.course
        cells = np.flatnonzero(_near(course.points[: course.cell_count], places, radius))
        cells = cells[~self._looked_at[cells] & ~course.is_place(cells)]
        others = course.neighbours[cells]
        ends = course.points[np.where(others == NO_CELL, cells[:, None], others)]
        yield from self._look_at(
            cells, (2 * course.points[cells, None] + ends) / 3, holds, using=using
        )

    def _look_at(
        self, nodes: Ints, points: Points, holds: int, *, using: bool = False
    ) -> Work[None]:
        """Makes `nodes` (k,) unsafe whenever any of their `points` (k, p, 3) is."""
        self._looked_at[nodes] = True
        if len(nodes):
            course, owners = self.course, nodes.repeat(points.shape[1])
            feet, crouch = points.reshape(-1, 3), course.crouch[owners]
            guards = self.replay.on_frames.unlocked if using else self.replay.on_frames
            found = yield from risks_at(course, guards, feet, crouch, holds)
            self._add(Runs.of(owners[found.rows], found.firsts, found.stops), holds)

    def _add(self, unsafe: Runs, holds: int) -> None:
        """For a player who `holds` no more. A link shares the risks of its target."""
        course, targets = self.course, self.course.off_mesh.targets
        unsafe = Runs.union(
            [unsafe, unsafe.taken(targets, course.cell_count + np.arange(len(targets)))]
        )
        copies = np.flatnonzero((course.kinds == COPY) & (course.needs & ~holds == 0))
        self._learnt += [unsafe, unsafe.taken(course.originals[copies], copies)]


def _near(points: Points, places: Points, radius: float) -> Bools:
    near = np.zeros(len(points), dtype=bool)
    for place in places:
        near |= length(points - place) <= radius
    return near
