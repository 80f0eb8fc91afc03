"""The walk that joins waypoints, round the walls between them."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...movement.walking import Ground
from ...numerics.arrays import Ints, Points, Vec3, length
from ...numerics.polylines import segment_lengths
from ...work import Work, part
from ..building.cropping import WIDEST, box_around, cropped
from ..building.floor_search import candidates, stepping
from ..floor import WalkableFloor
from ..grid import grid_for, walking_cell_size
from .straightening import straightened
from .wavefront import Wavefront

FIRST_MARGIN = 6.0  # metres around the waypoints; it doubles until no shorter walk can lie outside


@dataclass(frozen=True, eq=False)
class WaypointWalk:
    points: Points  # (n, 3), on the floor. A closed walk ends on its first point again
    stops: Ints  # the row of each waypoint
    unjoined: list[int]  # the waypoints from which no walk leads on, so that the line is straight
    box: tuple[Vec3, Vec3]  # nothing of the level outside this bears on it


def walk_through(ground: Ground, waypoints: Points, *, closed: bool = False) -> Work[WaypointWalk]:
    """The shortest walk on foot through `waypoints` (k, 3), each put on the floor under it."""
    level, body = ground.level.fixed, stepping(ground.body.on_foot())
    places = waypoints.astype(float)
    for place in places:
        place[2] = place[2] if (height := _height_for(ground, place)) is None else height
        yield 0.0
    pairs = list(pairwise(np.concatenate([places, places[:closed]])))
    legs: list[Points | None] = [None] * len(pairs)
    margin, unsure = FIRST_MARGIN, list(range(len(pairs)))
    box = box_around(places, margin)
    while unsure:
        box = box_around(places, margin)
        near = cropped(level, *box)
        grid, _ = grid_for(near, walking_cell_size(near))
        floor = (yield from part(candidates(near, grid, body), 0.0, 0.5)).floor
        ends = [[floor.stand_at(place) for place in pairs[leg]] for leg in unsure]
        for leg, (start, goal) in zip(list(unsure), ends, strict=True):
            if start and goal:
                legs[leg] = yield from part(_walk(floor, start, goal), 0.5, 1.0)
            if not (start and goal) or _is_shortest(legs[leg], margin):
                unsure.remove(leg)
        lows, highs = level.boxes
        if margin >= WIDEST or ((lows >= box[0]) & (highs <= box[1])).all():
            break
        margin = min(2 * margin, WIDEST)
    if unsure:  # anything that is added elsewhere might open a way
        box = box_around(places, 2 * WIDEST)
    lines = [np.array(ends) if leg is None else leg for leg, ends in zip(legs, pairs, strict=True)]
    stops = np.cumsum([0, *(len(line) - 1 for line in lines)])[: len(places)]
    points = np.concatenate([places[:1], *(line[1:] for line in lines)])
    return WaypointWalk(points, stops, [n for n, leg in enumerate(legs) if leg is None], box)


def _height_for(ground: Ground, place: Vec3) -> float | None:
    height = ground.floor_for(place)
    if height is None:
        height = ground.lowest_with_headroom(ground.floors(place[None], 0.0, np.inf)[1].tolist())
    return height


def _is_shortest(walk: Points | None, margin: float) -> bool:
    """Whether it beats any walk that goes as far as `margin` from its ends' box."""
    if walk is None:
        return False
    return bool(segment_lengths(walk).sum() <= np.hypot(length(walk[-1] - walk[0]), 2 * margin))


def _walk(
    floor: WalkableFloor, start: tuple[int, Vec3], goal: tuple[int, Vec3]
) -> Work[Points | None]:
    if floor.islands[start[0]] != floor.islands[goal[0]]:
        return None
    wave = Wavefront(floor.neighbours, floor.step_lengths, goal[0])
    while not wave.has_settled(start[0]) and wave.spread():
        yield 0.0
    way = wave.way_from(start[0])
    cells = np.concatenate([way[:1], way, way[-1:]])
    return (
        yield from straightened(floor, np.vstack([start[1], floor.centres[way], goal[1]]), cells)
    )
