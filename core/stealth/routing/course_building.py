"""Builds a course from the floor in each stance, or says why there can be none."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ...areas.overlap import Floors
from ...errors import EncounterError
from ...missions.rules import Objective
from ...movement.body import Body
from ...navigation.floor import NO_CELL, WalkableFloor
from ...navigation.links.off_mesh import Edges, OffMeshLinks
from ...numerics.arrays import UP, Floats, Ints, Points, length
from ...simulation.player import CROUCH_TIME
from ...work import PAUSE, Work
from ...world.level import AnimatedLevel
from .course import CELL, OFF_MESH, Course, both_ways, joined_edges, padded_steps
from .layers import Layer, Place, stood_on, twins
from .reaching import closest_stand


@dataclass(frozen=True, eq=False)
class _Cells:
    """The n cells of all layers, numbered through."""

    layers: list[Layer]
    points: Points  # (n, 3)
    metres: Floats  # (n, 8), of each step

    @cached_property
    def spans(self) -> list[slice]:
        bounds = np.cumsum([0, *(len(layer.floor) for layer in self.layers)]).tolist()
        return [slice(first, stop) for first, stop in pairwise(bounds)]

    @cached_property
    def neighbours(self) -> Ints:
        tables = (layer.floor.neighbours for layer in self.layers)
        pairs = zip(tables, self.spans, strict=True)
        return np.vstack([np.where(one == NO_CELL, one, one + span.start) for one, span in pairs])

    @cached_property
    def off_mesh(self) -> OffMeshLinks:
        pairs = zip(self.layers, self.spans, strict=True)
        return OffMeshLinks.joined(
            [
                layer.floor.off_mesh.renumbered(np.arange(span.start, span.stop))
                for layer, span in pairs
            ]
        )

    def top_pace(self, frame_time: float) -> Floats:
        paces = [1 / (layer.speed * frame_time) for layer in self.layers]
        return np.repeat(paces, [len(layer.floor) for layer in self.layers])

    def bends(self, frame_time: float) -> Edges:
        floors = [layer.floor for layer in self.layers]
        upright, crouched = twins(floors, [self.points[span] for span in self.spans])
        return both_ways(upright, crouched + self.spans[-1].start, CROUCH_TIME / frame_time)


def course_through(
    layers: Sequence[Layer],
    body: Body,
    level: AnimatedLevel,
    places: Sequence[Place],
    frame_time: float,
    things: Sequence[Objective] = (),
) -> Work[Course]:
    """Over `layers` and through `places`, with every door open and `things` in reach."""
    if not all(0 < layer.speed < math.inf for layer in layers):
        raise EncounterError("The walk speed must be more than 0")
    stands = list[Place]()
    yield PAUSE
    for thing in things:
        if not thing.is_touched(layers[-1].floor.centres, body, level).any():
            feet = yield from closest_stand(layers[0].floor, thing, body, level)
            stands += [] if feet is None else [(feet, f"'{thing.name}'")]
        yield PAUSE
    names, (cells, marked) = [name for _, name in places], _with_places(layers, places, stands)
    yield PAUSE
    points, off_mesh, count, bends = (
        cells.points,
        cells.off_mesh,
        len(cells.points),
        cells.bends(frame_time),
    )
    pace = cells.top_pace(frame_time) * (yield from _slowness_of(cells, bends, level))
    steps = cells.metres * (pace[:, None] + pace[cells.neighbours]) / 2
    run_ups = length(off_mesh.paths[:, 0] - points[off_mesh.sources]) * pace[off_mesh.sources]
    link_times = run_ups[:, None] + off_mesh.times / frame_time
    run_outs = length(points[off_mesh.targets] - off_mesh.paths[:, -1]) * pace[off_mesh.targets]
    nodes = count + np.arange(len(off_mesh))
    edges = joined_edges(
        Edges(off_mesh.sources, nodes, link_times[:, -1] + run_outs),
        Edges(nodes, off_mesh.targets, 0.0 * nodes),
        bends,
    )
    neighbours, durations = padded_steps(cells.neighbours, steps, len(off_mesh))
    yield PAUSE

    on = np.append(np.arange(count), off_mesh.targets)
    kinds = np.repeat([CELL, OFF_MESH], [count, len(off_mesh)])
    no_locks = np.zeros(len(on), np.int64), np.zeros(len(on), np.intp), np.zeros(len(on), bool)
    columns = kinds, np.arange(len(on)), on, points[on], pace[on], *no_locks, neighbours, durations
    never_shut = np.zeros((1, len(on)), dtype=bool), np.zeros(1, dtype=np.intp)
    return Course(
        layers,
        body,
        off_mesh,
        *columns,
        bends,
        edges,
        link_times,
        marked,
        names,
        frame_time,
        *never_shut,
    )


def _with_places(
    layers: Sequence[Layer], places: Sequence[Place], stands: Sequence[Place]
) -> tuple[_Cells, list[Ints]]:
    """The cells of each place and stand are moved to it. The first to want a cell has it."""
    marked, feet = stood_on([layer.floor for layer in layers], [*places, *stands])
    if len(places) > 1 and (marked[: len(places), -1] == marked[0, -1]).all():
        first, last = places[0][1], places[-1][1]
        raise EncounterError(f"{first} and {last} are at the same place: move them apart")
    points, metres = [], []
    for layer, own in zip(layers, marked.T, strict=True):
        moved, firsts = np.unique(own, return_index=True)
        moved, firsts = moved[moved != NO_CELL], firsts[moved != NO_CELL]
        points.append(layer.floor.centres.copy())
        points[-1][moved] = feet[firsts]
        metres.append(_step_lengths(layer.floor, points[-1], moved))
    cells = _Cells(list(layers), np.vstack(points), np.vstack(metres))
    marked = marked[: len(places)]
    numbers = marked + np.array([span.start for span in cells.spans])
    return cells, [row[own != NO_CELL] for row, own in zip(numbers, marked, strict=True)]


def _slowness_of(cells: _Cells, bends: Edges, level: AnimatedLevel) -> Work[Floats]:
    """Measured once for both cells of a bend."""
    spots = np.arange(len(cells.points))
    spots[np.maximum(bends.sources, bends.targets)] = np.minimum(bends.sources, bends.targets)
    spots, rows = np.unique(spots, return_inverse=True)
    return (yield from slowness(cells.layers[0].floor, level, cells.points[spots]))[rows]


def slowness(floor: WalkableFloor, level: AnimatedLevel, feet: Points) -> Work[Floats]:
    """How many times as long (n,) a metre takes at each of `feet` (n, 3) as without drag."""
    radius = max(floor.body.radius, floor.grid.spacing / 2)
    return 1 + (yield from Floors(level).drag_work(feet + radius * UP, radius, 0.0))


def _step_lengths(floor: WalkableFloor, points: Points, moved: Ints) -> Floats:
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
