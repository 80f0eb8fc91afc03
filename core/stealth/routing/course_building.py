"""Builds a course from the floor in each stance, or says why there can be none."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from ...areas.overlap import Floors
from ...errors import EncounterError
from ...navigation.building.clearance import knee_heights
from ...navigation.floor import NO_CELL, WalkableFloor
from ...navigation.links.off_mesh import Edges, Hops
from ...navigation.query.wavefront import Wavefront
from ...numerics.arrays import UP, Bools, Floats, Ints, Points, length
from ...perception.perception import Perception
from ...simulation.player import CROUCH_TIME
from ...work import Work, part
from .course import Course, both_ways, check_size, joined_edges, padded_steps
from .doors import shut_cells, shut_hops
from .layers import Layer, Place, stood_on, twins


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
    def hops(self) -> Hops:
        pairs = zip(self.layers, self.spans, strict=True)
        return Hops.joined(
            [layer.floor.hops.renumbered(np.arange(span.start, span.stop)) for layer, span in pairs]
        )

    def top_pace(self, frame_time: float) -> Floats:
        paces = [1 / (layer.speed * frame_time) for layer in self.layers]
        return np.repeat(paces, [len(layer.floor) for layer in self.layers])

    def bends(self, frame_time: float) -> Edges:
        floors = [layer.floor for layer in self.layers]
        upright, crouched = twins(floors, [self.points[span] for span in self.spans])
        return both_ways(upright, crouched + self.spans[-1].start, CROUCH_TIME / frame_time)

    def only(self, kept: Bools) -> "_Cells":
        pairs = zip(self.layers, self.spans, strict=True)
        layers = [replace(layer, floor=layer.floor.only(kept[span])) for layer, span in pairs]
        cells = _Cells(layers, self.points[kept], self.metres[kept])
        cells.metres[cells.neighbours == NO_CELL] = np.inf
        return cells


def course_through(
    layers: Sequence[Layer], perception: Perception, places: Sequence[Place]
) -> Work[Course]:
    """The part of `layers` that a walk through `places` could use in the time there is."""
    if not all(0 < layer.speed < math.inf for layer in layers):
        raise EncounterError("The walk speed must be more than 0")
    if len(perception) < 2:
        raise EncounterError("A route needs time to walk in: lengthen the scene's range")
    names, frame_time = [name for _, name in places], perception.frame_time
    cells, marked = _with_places(layers, places)
    yield 0.0
    useful = yield from part(_useful(cells, marked, perception, names), 0.0, 0.4)
    # The search for the least exposed route takes two steps of time to a cell.
    frames_a_cell = layers[0].floor.grid.spacing / (layers[0].speed * frame_time)
    check_size(int(useful.sum()), math.ceil(len(perception) * max(1.0, 2 / frames_a_cell)))
    knees = np.concatenate([knee_heights(layer.floor) for layer in layers])[useful]
    marked = [np.cumsum(useful)[some[useful[some]]] - 1 for some in marked]
    yield 0.4
    cells = cells.only(useful)
    yield 0.4
    points, hops, count, bends = (
        cells.points,
        cells.hops,
        int(useful.sum()),
        cells.bends(frame_time),
    )

    drags = yield from part(_slowness_of(cells, bends, perception), 0.4, 0.7)
    pace = cells.top_pace(frame_time) * drags
    steps = cells.metres * (pace[:, None] + pace[cells.neighbours]) / 2
    used, poses = np.unique(perception.level.pose_at(perception.times), return_inverse=True)
    shut = yield from part(_shut_nodes(cells, perception, used, knees), 0.7, 0.9)
    # No step leads on to a cell that is always shut. The extra True answers for NO_CELL.
    always = shut.all(axis=0)
    steps[np.append(always[:count], True)[cells.neighbours]] = np.inf
    bends = replace(bends, costs=np.where(always[bends.targets], np.inf, bends.costs))

    run_ups = length(hops.paths[:, 0] - points[hops.sources]) * pace[hops.sources]
    hop_times = run_ups[:, None] + hops.times / frame_time
    run_outs = length(points[hops.targets] - hops.paths[:, -1]) * pace[hops.targets]
    totals = np.where(always[count:], np.inf, hop_times[:, -1] + run_outs)
    nodes = count + np.arange(len(hops))
    edges = joined_edges(
        Edges(hops.sources, nodes, totals), Edges(nodes, hops.targets, 0.0 * nodes), bends
    )
    neighbours, durations = padded_steps(cells.neighbours, steps, len(hops))
    yield 0.9

    ways, frames = list[Ints](), 0.0
    ends = [some[always[some].argmin()] for some in marked]
    for leg, (start, goal) in enumerate(pairwise(ends)):
        wave = Wavefront(neighbours, durations, goal, edges.backwards)
        yield from part(wave.completed(), 0.9, 1.0)
        if np.isinf(wave.totals[start]) or always[goal]:
            raise blocked_by_movers(names[leg : leg + 2])
        ways.append(wave.way_from(start)[bool(ways) :])
        frames += wave.totals[start]
    _check_time(frames, perception, names)
    on = np.append(np.arange(count), hops.targets)
    tables = on, points[on], pace[on], neighbours, durations, bends, edges, hop_times
    quickest = np.concatenate(ways)
    return Course(cells.layers, hops, *tables, marked, names, shut, poses, quickest, frame_time)


def _with_places(layers: Sequence[Layer], places: Sequence[Place]) -> tuple[_Cells, list[Ints]]:
    """Each place's cells are moved to it. Of places that share a cell, the first has it."""
    marked, feet = stood_on([layer.floor for layer in layers], places)
    if (marked[:, -1] == marked[0, -1]).all():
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
    numbers = marked + np.array([span.start for span in cells.spans])
    return cells, [row[own != NO_CELL] for row, own in zip(numbers, marked, strict=True)]


def _useful(
    cells: _Cells, marked: list[Ints], perception: Perception, names: list[str]
) -> Work[Bools]:
    """No walk in the time there is gets to the other cells, even at full speed."""
    pace, hops, bends = (
        cells.top_pace(perception.frame_time),
        cells.hops,
        cells.bends(perception.frame_time),
    )
    leaps = hops.metres(cells.points) * pace[hops.sources] + hops.seconds / perception.frame_time
    # Bending is free here, so that one wave serves a place in both stances.
    edges = joined_edges(
        Edges(hops.sources, hops.targets, leaps), replace(bends, costs=0 * bends.costs)
    )
    costs = cells.metres * pace[:, None]
    detours, frames = np.full(len(pace), np.inf), 0.0
    for leg, (starts, goals) in enumerate(pairwise(marked)):
        shares = np.array([leg, leg + 0.5, leg + 1]) / (len(marked) - 1)
        out = Wavefront(cells.neighbours, costs, starts[0], edges)
        back = Wavefront(cells.neighbours, costs, goals[0], edges.backwards)
        yield from part(out.completed(), *shares[:2])
        if np.isinf(least := out.totals[goals[0]]):
            raise EncounterError(
                f"{names[leg + 1]} cannot be reached from {names[leg]}, guards or no guards: look "
                "for a wall, a narrow door or a high step between them"
            )
        yield from part(back.completed(), *shares[1:])
        detours, frames = np.minimum(detours, out.totals + back.totals - least), frames + least
    _check_time(frames, perception, names)
    return np.asarray(frames + detours <= len(perception))


def _slowness_of(cells: _Cells, bends: Edges, perception: Perception) -> Work[Floats]:
    """Measured once for both cells of a bend."""
    spots = np.arange(len(cells.points))
    spots[np.maximum(bends.sources, bends.targets)] = np.minimum(bends.sources, bends.targets)
    spots, rows = np.unique(spots, return_inverse=True)
    return (yield from slowness(cells.layers[0].floor, perception, cells.points[spots]))[rows]


def _shut_nodes(cells: _Cells, perception: Perception, poses: Ints, knees: Floats) -> Work[Bools]:
    on_cells, on_hops = [], []
    for layer, span in zip(cells.layers, cells.spans, strict=True):
        shut = yield from shut_cells(layer.floor, perception.level, poses, knees[span])
        in_the_way = yield from part(shut_hops(layer.floor, perception.level, poses), 1.0, 1.0)
        on_cells.append(shut)
        on_hops.append(shut[:, layer.floor.hops.targets] | in_the_way)
    return np.hstack([*on_cells, *on_hops])


def slowness(floor: WalkableFloor, perception: Perception, feet: Points) -> Work[Floats]:
    """How many times as long (n,) a metre takes at each of `feet` (n, 3) as without drag."""
    radius = max(floor.body.radius, floor.grid.spacing / 2)
    drag = Floors(perception.level).drag_work(
        feet + radius * UP, radius, float(perception.times[0])
    )
    return 1 + (yield from drag)


def blocked_by_movers(names: Sequence[str]) -> EncounterError:
    return EncounterError(
        f"{names[-1]} cannot be reached from {names[0]} in time, because a moving part is in the "
        "way: open it for longer, or lengthen the scene's range"
    )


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


def _check_time(frames: float, perception: Perception, names: Sequence[str]) -> None:
    if frames > len(perception) - 1:
        stops = " by its stops" * (len(names) > 2)
        raise EncounterError(
            f"The walk from {names[0]} to {names[-1]}{stops} takes {math.ceil(frames) + 1:,} "
            f"frames, and the scene has {len(perception):,}: lengthen its range, or raise the "
            "walk speed"
        )
