"""A course without its guards or the time: its rooms, doorways and things, as a small graph."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...missions.rules import Mission, Objective
from ...navigation.query.wavefront import Wavefront
from ...numerics.arrays import UP, Bools, Ints
from ...numerics.groups import components
from ...work import PAUSE, Work
from ...world.level import AnimatedLevel
from ..routing.course import CELL, OFF_MESH, Course
from ..routing.stages import Locks


@dataclass(frozen=True, eq=False)
class Regions:
    """r stretches of floor that can be walked about in freely, with the same things in reach.

    Things are numbered as a state's bits: the items, the stops, and last the goal.
    """

    course: Course
    locks: Locks
    things: list[Objective]
    cells: list[Ints]  # from which each thing is touched
    of_node: Ints  # (m,)
    needs: list[int]  # (r,), bits
    gives: list[int]
    exits: list[dict[int, tuple[int, int]]]  # by the region beyond: a move's two nodes
    fleeting: set[int]  # those that can be entered only until the moving parts have settled

    @cached_property
    def start(self) -> int:
        return int(self.of_node[self.course.places[0][0]])

    def hops(self, region: int, limit: float) -> Work[dict[int, float]]:
        """The frames to each doorway or thing that is within `limit`, and behind no other."""
        course, own = self.course, self.of_node == region
        is_special = np.logical_or(np.array(self.needs) != 0, [bool(one) for one in self.gives])
        ends = is_special[self.of_node] & ~own
        durations = np.where(ends[:, None], np.inf, course.durations)
        edges = replace(
            course.edges, costs=np.where(ends[course.edges.sources], np.inf, course.edges.costs)
        )
        wave = Wavefront(course.neighbours, durations, np.flatnonzero(own), edges)
        while wave.nearest_open <= limit and wave.spread():
            yield PAUSE
        frames = np.full(len(self.needs), np.inf)
        np.minimum.at(frames, self.of_node[ends], wave.totals[ends])
        return {other: float(frames[other]) for other in np.flatnonzero(frames <= limit).tolist()}


def regions_of(
    course: Course,
    locks: Locks,
    mission: Mission,
    level: AnimatedLevel,
    fleeting: Bools | None = None,
) -> Work[Regions]:
    """The `fleeting` (m,) nodes get regions of their own."""
    fleeting = np.zeros(len(course.cells), dtype=bool) if fleeting is None else fleeting
    things = locks.things(mission)
    doors, cells = {door.name: door for door in level.doors}, list[Ints]()
    for thing in things:
        if door := doors.get(thing.name):  # such a stop is met in its doorway
            near = door.gaps(course.points + UP * course.body.step) < door.body_radius
            cells.append(np.flatnonzero(near & (course.kinds == CELL)))
        else:
            cells.append(
                np.flatnonzero(
                    thing.is_touched(course.points[: course.cell_count], course.body, level)
                )
            )
        yield PAUSE
    for number, own in enumerate(course.places[1:], start=len(locks.items)):
        cells[number] = np.union1d(cells[number], own)
    likeness = np.unique(course.needs, return_inverse=True)[1]
    for some in (*cells, np.flatnonzero(fleeting)):
        likeness[some] = likeness.max() + 1 + np.unique(likeness[some], return_inverse=True)[1]
    # A link belongs with its target, unless it has a door or a time of its own.
    links = np.flatnonzero(course.kinds == OFF_MESH)
    links = links[(course.needs[links] == course.needs[course.cells[links]]) & ~fleeting[links]]
    likeness[links], moves = likeness[course.cells[links]], course.moves
    ones, others = np.arange(len(likeness)).repeat(moves.counts), moves.others
    open_ = np.isfinite(moves.there)
    joined = (
        open_ & np.isfinite(moves.back) & (likeness[ones] == likeness[others]) & (ones < others)
    )
    yield PAUSE
    of_node = components(
        len(likeness),
        np.append(ones[joined], links),
        np.append(others[joined], course.cells[links]),
    )
    yield PAUSE
    needs = np.zeros(of_node.max() + 1, dtype=np.int64)
    needs[of_node], gives = course.needs, [0] * len(needs)
    for number, some in enumerate(cells):
        for region in np.unique(of_node[some]).tolist():
            gives[region] |= 1 << number
    exits: list[dict[int, tuple[int, int]]] = [{} for _ in gives]
    leaving = np.flatnonzero(open_ & (of_node[ones] != of_node[others]))
    for one, other in zip(ones[leaving].tolist(), others[leaving].tolist(), strict=True):
        exits[of_node[one]].setdefault(int(of_node[other]), (one, other))
    closing = set(of_node[fleeting].tolist())
    return Regions(course, locks, things, cells, of_node, needs.tolist(), gives, exits, closing)
