"""A floor's doorways, stairs and links, and the sides on which a large obstacle can be passed."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, TypeAlias

import numpy as np

from ...numerics.arrays import Bools, Floats, Ints, Vec3, dot, length
from ...numerics.groups import components
from ...work import PAUSE, Work
from ..floor import NO_CELL, WalkableFloor
from ..grid import DIRECTIONS, keys_of
from ..links.off_mesh import LINK, RIDE, Edges
from .storeys import storeys_of
from .wavefront import Wavefront

# Lengths are in metres, of the cells: a body's radius in from every wall.
ROOM_SIZED = 3.0  # a smaller obstacle is a crate, and does not part two ways
ONE_OBSTACLE = 0.6  # up or down, between two points of its outline
CLEARANCES = 0.24, 0.49, 0.74  # that the floor has on both sides of a doorway, but not in it
DEEPEST_DOORWAY = 0.6  # from its middle, but for the narrowest kind, which may be a passage
SAME_DOORWAY = 1.5
WIDEST_STAIRS = 4.0
SMALLEST_LANDING = 6.0  # m²
BAND = 1.0

OpeningKind: TypeAlias = Literal["doorway", "stairs", "passage", "link"]


@dataclass(frozen=True, eq=False)
class Opening:
    kind: OpeningKind
    place: Vec3
    sides: Ints  # (2, k), the cells at the two ends of each step or link that goes through it


def openings_of(floor: WalkableFloor, start: int) -> Work[list[Opening]]:
    """Two walks that pass no large obstacle on different sides go through the same ones."""
    cells, directions = np.nonzero(floor.neighbours[:, :4] != NO_CELL)
    steps = np.array([cells, floor.neighbours[cells, directions]])
    at_walls, round_crates = _outlines(floor)
    clearances = (yield from _wave(floor, at_walls)).totals
    found, is_cut = list[Opening](), np.zeros(steps.shape[1], dtype=bool)

    def add(kind: OpeningKind, cuts: Iterator[Ints]) -> None:
        for rows, sides in ((np.abs(cut) - 1, _sides(steps, cut)) for cut in cuts):
            middles = floor.centres[sides].mean(axis=0)
            place = middles[length(middles - middles.mean(axis=0)).argmin()]
            if kind == "passage" or all(length(one.place - place) > SAME_DOORWAY for one in found):
                found.append(Opening(kind, place, sides))
                is_cut[rows] = True

    def is_between_walls(sides: Ints) -> bool:
        """A slanting step round a corner is not, nor is the gap beside a crate."""
        is_straight = (floor.squares[sides[0]] == floor.squares[sides[1]]).any()
        return bool(is_straight and not np.isin(sides, round_crates).any())

    add("stairs", _between_storeys(floor, steps))
    for clearance in CLEARANCES:
        deepest = np.inf if clearance == CLEARANCES[0] else clearance + DEEPEST_DOORWAY
        wave = yield from _wave(floor, np.flatnonzero(clearances >= clearance))
        cuts = _narrows(floor, steps, wave.totals, deepest)
        add("doorway", (cut for cut in cuts if is_between_walls(steps[:, np.abs(cut) - 1])))
    links = floor.off_mesh
    edges = Edges(links.sources, links.targets, length(links.paths[:, -1] - links.paths[:, 0]))
    wave = yield from Wavefront(floor.neighbours, floor.step_lengths, start, edges).completed()
    add("passage", _round_obstacles(steps, ~is_cut, round_crates, wave.totals))
    yield PAUSE
    return [*found, *_links(floor)]


def _wave(floor: WalkableFloor, sources: Ints) -> Work[Wavefront]:
    return Wavefront(floor.neighbours, floor.step_lengths, sources).completed()


def _sides(steps: Ints, cut: Ints) -> Ints:
    """A cut is its steps' numbers from 1, negative for those that cross it backwards."""
    ends = steps[:, np.abs(cut) - 1]
    return np.where(cut > 0, ends, ends[::-1])


def _joined(count: int, steps: Ints, rows: Ints) -> Iterator[Ints]:
    """The `rows` of `steps`, in groups that share cells."""
    groups = components(count, *steps[:, rows])[steps[0, rows]]
    return (rows[groups == group] for group in np.unique(groups))


def _outlines(floor: WalkableFloor) -> tuple[Ints, Ints]:
    """The cells beside a large obstacle or an edge; and pairs (2, p) that are beside one crate."""
    cells, directions = np.nonzero(floor.neighbours == NO_CELL)
    squares, heights = floor.squares[cells] + DIRECTIONS[directions], floor.centres[cells, 2]
    is_hole = floor.level_with(squares, heights) == NO_CELL
    cells, squares, heights = cells[is_hole], squares[is_hole], heights[is_hole]
    order = keys_of(squares, heights).argsort()
    cells, squares, heights = cells[order], squares[order], heights[order]
    keys, pairs = keys_of(squares, heights), []
    for offset in (*DIRECTIONS[:4], (0, 0)):
        low, high = (keys_of(squares + offset, heights + way * ONE_OBSTACLE) for way in (-1, 1))
        firsts, stops = keys.searchsorted(low), keys.searchsorted(high)
        pairs.append(np.array([np.arange(len(keys)), firsts])[:, stops > firsts])
    obstacles = components(len(keys), *np.hstack(pairs))
    lows, highs = np.full((2, len(keys), 2), np.array([np.inf, -np.inf])[:, None, None])
    np.minimum.at(lows, obstacles, squares)
    np.maximum.at(highs, obstacles, squares)
    is_crate = ((highs - lows)[obstacles].max(axis=1) + 1) * floor.grid.spacing < ROOM_SIZED
    one_cell = np.zeros(len(keys), dtype=np.intp)
    one_cell[obstacles] = cells
    return np.unique(cells[~is_crate]), np.array([cells, one_cell[obstacles]])[:, is_crate]


def _between_storeys(floor: WalkableFloor, steps: Ints) -> Iterator[Ints]:
    heights = floor.centres[:, 2]
    for lower, upper in pairwise(storeys_of(heights, floor.body.height)):
        is_above = heights[steps] > (lower.height + upper.height) / 2
        for rows in _joined(len(floor), steps, np.flatnonzero(is_above[0] != is_above[1])):
            if np.ptp(floor.centres[steps[0, rows]], axis=0).max() <= WIDEST_STAIRS:
                yield np.where(is_above[1, rows], 1, -1) * (rows + 1)


def _narrows(
    floor: WalkableFloor, steps: Ints, from_room: Floats, deepest: float
) -> Iterator[Ints]:
    """Where the nearest roomy floor, which is `from_room` (n,) away, changes to the other side."""
    cells, totals = np.arange(len(floor)), from_room[floor.neighbours] + floor.step_lengths
    is_narrow = np.isfinite(from_room) & (from_room > 0)
    nearest = np.where(is_narrow, floor.neighbours[cells, totals.argmin(axis=1)], cells)
    while ((further := nearest[nearest]) != nearest).any():
        nearest = further
    ends = floor.centres[nearest[steps], :2]
    ways = ends - floor.centres[steps, :2].mean(axis=0)
    parted = dot(ways[0], ways[1]) < -0.3 * length(ways[0]) * length(ways[1])
    parted &= is_narrow[steps].any(axis=0) & (length(ends[0] - ends[1]) > 2.5 * floor.grid.spacing)
    for rows in _joined(len(floor), steps, np.flatnonzero(parted)):
        if from_room[steps[:, rows]].min() <= deepest and not np.isinf(
            from_room[steps[0, rows[0]]]
        ):
            across = ends[1, rows] - ends[0, rows]
            yield np.where(dot(across, across[0]) > 0, 1, -1) * (rows + 1)


def _round_obstacles(
    steps: Ints, is_open: Bools, round_crates: Ints, from_start: Floats
) -> Iterator[Ints]:
    """The narrowest front on each side of an obstacle: the loops of the distance's Reeb graph."""
    bands = np.where(np.isfinite(from_start), from_start, -1) // BAND
    is_level = bands[steps[0]] == bands[steps[1]]
    fronts = components(len(bands), *np.hstack([steps[:, is_open & is_level], round_crates]))
    band_of = np.zeros(len(bands))
    band_of[fronts] = bands
    beside: defaultdict[int, dict[int, list[int]]] = defaultdict(dict)
    rows = np.flatnonzero(is_open & (fronts[steps[0]] != fronts[steps[1]]))
    for row, one, other in zip((rows + 1).tolist(), *fronts[steps[:, rows]].tolist(), strict=True):
        beside[one].setdefault(other, []).append(row)
        beside[other].setdefault(one, []).append(-row)
    for front in (ends := [front for front, others in beside.items() if len(others) == 1]):
        for other in beside.pop(front):
            del beside[other][front]
            ends += [other] * (len(beside[other]) == 1)

    def is_turn(front: int) -> bool:
        """Where a loop's two sides part or meet."""
        rises = [band_of[other] > band_of[front] for other in beside[front]]
        return sorted(rises) != [False, True]

    done = set[tuple[int, int]]()
    for turn in filter(is_turn, beside):
        for first in beside[turn]:
            side = [turn, first]
            while not is_turn(side[-1]):
                side.append(next(one for one in beside[side[-1]] if one != side[-2]))
            if (turn, first) not in done:
                done.add((side[-1], side[-2]))
                yield np.array(min((beside[one][other] for one, other in pairwise(side)), key=len))


def _links(floor: WalkableFloor) -> Iterator[Opening]:
    """Jumps and drops count where they lead from one large floor to another, edge by edge."""
    links = floor.off_mesh
    ends, is_large = (
        np.array([links.sources, links.targets]),
        np.bincount(floor.islands) * floor.grid.spacing**2 >= SMALLEST_LANDING,
    )
    islands = floor.islands[ends]
    counts = np.isin(links.kinds, (LINK, RIDE)) | (
        is_large[islands].all(axis=0) & (islands[0] != islands[1])
    )
    for pair in np.unique(np.sort(islands[:, counts], axis=0), axis=1).T:
        rows = np.flatnonzero(counts & (pair == np.sort(islands, axis=0).T).all(axis=1))
        sides = np.where(
            ends[0, rows] < ends[1, rows] if pair[0] == pair[1] else islands[0, rows] == pair[0],
            ends[:, rows],
            ends[::-1, rows],
        )
        places = floor.centres[sides[0]]
        squares, numbers = np.unique(places // SAME_DOORWAY, axis=0, return_inverse=True)
        near = np.nonzero(np.abs(squares - squares[:, None]).max(axis=2) <= 1)
        groups = components(len(squares), *near)[numbers.ravel()]
        for own in (groups == group for group in np.unique(groups)):
            middle = length(places[own] - places[own].mean(axis=0)).argmin()
            yield Opening("link", places[own][middle], sides[:, own])
