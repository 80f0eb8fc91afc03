"""The walk that joins waypoints, round the walls between them."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...movement.walking import Ground
from ...numerics.arrays import Ints, Points, Vec3, length
from ...numerics.polylines import segment_lengths
from ...work import PAUSE, Work
from ..building.cropping import WIDEST, box_around, cropped, near_the_edge
from ..building.floor_search import Candidates, candidates, stepping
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


class Walks:
    """The shortest walks on foot near some places. The floor is found only as far out as needed."""

    def __init__(self, ground: Ground, places: Points) -> None:
        self._ground, self._places = ground, places
        self._found: dict[float, Candidates] = {}
        self._widest = FIRST_MARGIN

    @property
    def box(self) -> tuple[Vec3, Vec3]:
        """Nothing of the level outside this bears on the answers so far."""
        return box_around(self._places, self._widest)

    def between(self, start: Vec3, goal: Vec3) -> Work[Points | None]:
        margin = FIRST_MARGIN
        while True:
            floor = (yield from self._floor(margin)).floor
            first, last = floor.stand_at(start), floor.stand_at(goal)
            if not (first and last):
                return None
            walk = yield from _walk(floor, first, last)
            box, cells = box_around(self._places, margin), (first[0], last[0])
            is_shut_in = any(
                not near_the_edge(floor.centres[floor.reached_from(cell)], *box) for cell in cells
            )
            if is_shut_in or margin >= WIDEST or _is_shortest(walk, margin):
                return walk
            margin = min(2 * margin, WIDEST)

    def has_room(self, place: Vec3) -> Work[bool]:
        """Whether a body fits there, outside any solid."""
        found = yield from self._floor(FIRST_MARGIN)
        stood = found.floor.stand_at(place)
        return stood is not None and not found.signs[stood[0], 0]

    def _floor(self, margin: float) -> Work[Candidates]:
        if margin not in self._found:
            near = cropped(self._ground.level.fixed, *box_around(self._places, margin))
            grid, _ = grid_for(near, walking_cell_size(near))
            body = stepping(self._ground.body.on_foot())
            self._found[margin] = yield from candidates(near, grid, body)
            self._widest = max(self._widest, margin)
        return self._found[margin]


def walk_through(ground: Ground, waypoints: Points, *, closed: bool = False) -> Work[WaypointWalk]:
    """The shortest walk on foot through `waypoints` (k, 3), each put on the floor under it."""
    places = waypoints.astype(float)
    for place in places:
        place[2] = place[2] if (height := _height_for(ground, place)) is None else height
        yield PAUSE
    walks, pairs = Walks(ground, places), list(pairwise(np.concatenate([places, places[:closed]])))
    legs: list[Points | None] = []
    for pair in pairs:
        legs.append((yield from walks.between(*pair)))
    lines = [np.array(ends) if leg is None else leg for leg, ends in zip(legs, pairs, strict=True)]
    stops = np.cumsum([0, *(len(line) - 1 for line in lines)])[: len(places)]
    points = np.concatenate([places[:1], *(line[1:] for line in lines)])
    return WaypointWalk(points, stops, [n for n, leg in enumerate(legs) if leg is None], walks.box)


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
        yield PAUSE
    way = wave.way_from(start[0])
    cells = np.concatenate([way[:1], way, way[-1:]])
    return (
        yield from straightened(floor, np.vstack([start[1], floor.centres[way], goal[1]]), cells)
    )
