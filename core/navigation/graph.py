"""The navigation graph of a level: its floor, with the links that a body can make on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..areas.overlap import Floors
from ..errors import EncounterError
from ..movement.body import Body
from ..movement.links import Link
from ..movement.timestep import STEP
from ..movement.walking import Ground
from ..numerics.arrays import Bools, Ints, Points, length
from ..numerics.equality import same
from ..numerics.polylines import interpolated, running_total, segment_lengths
from ..work import PAUSE, Work
from ..world.level import AnimatedLevel
from .building.floor_cache import FloorCache, edited_cells
from .building.floor_search import real_cells
from .floor import WalkableFloor
from .grid import Grid
from .links.arcs import Gait, arc_cells, arcs_from
from .links.lifts import Lift, lifts_of
from .links.off_mesh import LINK, NO_OFF_MESH, POINTS, OffMeshLinks
from .links.traced import speeds_at, traced_links

KEPT_GAITS = 4  # each stance, on the map's floor and on the route's


@dataclass(frozen=True, eq=False)
class _Arcs:
    """Those that have been found on a floor so far."""

    floor: WalkableFloor
    searched: Bools  # (n,)
    off_mesh: OffMeshLinks
    owners: Ints  # (h,), the cell that each was found from


class Navigator:
    """Its graphs are those of a new one, but after an edit it looks only at what is around that."""

    def __init__(self) -> None:
        self._floors = FloorCache()
        self._arcs_found: dict[tuple[Gait, Grid, Body], _Arcs] = {}
        self._lifts: list[tuple[WalkableFloor, object, list[Lift]]] = []  # the latest first

    def graph(
        self,
        level: AnimatedLevel,
        gaits: Sequence[Gait],
        links: Sequence[Link],
        cell_size: float,
        occupied: Points,
    ) -> Work["Graph"]:
        """Of the floor that the last of `gaits` fits on. See `walkable_floor` for `occupied`."""
        body = gaits[-1].body
        found = yield from self._floors.candidates(level.fixed, body, cell_size)
        ways = [way for link in Ground(level, body, links).links for way in link.directions()]
        occupied = np.vstack([occupied, *(end for way in ways for end in (way.start, way.end))])
        real = yield from real_cells(found, occupied)
        lifts = yield from self._lifts_beside(found.floor, level)
        return Graph(self, level, gaits, ways, found.floor, real, lifts)

    def _lifts_beside(self, floor: WalkableFloor, level: AnimatedLevel) -> Work[list[Lift]]:
        motion = level.poses, level.pose_of_sample
        for known, its_motion, lifts in self._lifts:
            if known is floor and same(motion, its_motion):
                return lifts
        lifts = yield from lifts_of(level, floor)
        self._lifts = (
            [(floor, motion, lifts), *self._lifts[: KEPT_GAITS - 1]] if level.has_movers else []
        )
        return lifts

    def arcs(self, floor: WalkableFloor, gait: Gait, wanted: Bools) -> Work[OffMeshLinks]:
        """Those from the `wanted` (n,) cells of `floor`, which holds every candidate."""
        key = gait, floor.grid, floor.body
        if (known := self._arcs_found.pop(key, None)) is None:
            known = _Arcs(floor, np.zeros(len(floor), dtype=bool), NO_OFF_MESH, NO_OFF_MESH.sources)
        elif known.floor is not floor:
            known = _carried_over(known, floor, gait)
        self._arcs_found = dict(list(self._arcs_found.items())[1 - KEPT_GAITS :]) | {key: known}
        yield PAUSE
        if len(cells := np.flatnonzero(wanted & ~known.searched)):
            off_mesh, owners = yield from arcs_from(floor, gait, cells)
            off_mesh, owners = (
                OffMeshLinks.joined([known.off_mesh, off_mesh]),
                np.append(known.owners, owners),
            )
            known = self._arcs_found[key] = _Arcs(floor, known.searched | wanted, off_mesh, owners)
        rows = np.flatnonzero(wanted[known.owners])
        return known.off_mesh[rows[known.owners[rows].argsort(kind="stable")]]


class Graph:
    """Finds links as they are asked for, and so only on floor that a body can get to."""

    def __init__(
        self,
        navigator: Navigator,
        level: AnimatedLevel,
        gaits: Sequence[Gait],
        links: list[Link],
        floor: WalkableFloor,
        real: Bools,
        lifts: list[Lift],
    ) -> None:
        """`floor` has every cell that a body fits on, such as those on top of walls."""
        self._navigator, self._level, self._gaits, self._links = navigator, level, gaits, links
        self.floor, self.real, self.lifts = floor, real, lifts
        self._searched = np.zeros(len(floor), dtype=bool)
        self._off_mesh: OffMeshLinks | None = None
        self._tried: dict[Gait, set[int]] = {gait: set() for gait in gaits}

    @property
    def directed(self) -> WalkableFloor:
        """`floor` with the links that have been found."""
        return self.floor.with_off_mesh(self._off_mesh or NO_OFF_MESH)

    def whole(self) -> Work[WalkableFloor]:
        """The real floor, with its jumps, drops, rides and marked links."""
        yield from self._search(self.real)
        return self.directed.only(self.real)

    def plain_reach(self, start: Ints | int) -> Work[Bools]:
        """The cells (n,) that can be got to from `start` with no further traced link."""
        while True:
            reached = self.directed.reached_from(start)
            if self._off_mesh is not None and not (reached & ~self._searched).any():
                return reached
            yield from self._search(reached)

    def reach(self, start: Ints | int, goal: int | None = None) -> Work[Bools]:
        """The cells (n,) that can be got to from `start`. No link is traced once `goal` is one."""
        while True:
            reached = yield from self.plain_reach(start)
            if goal is not None and reached[goal]:
                return reached
            if not (yield from self._trace(reached, ~reached)):
                return reached

    def ways_back(self, start: int, reached: Bools) -> Work[Bools]:
        """Which (n,) of the cells that are `reached` from `start` lead back to it."""
        while True:
            back = self.directed.reached_from(start, backwards=True) & reached
            if not (yield from self._trace(reached & ~back, back)):
                return back

    @cached_property
    def _drags(self) -> Floors:
        return Floors(self._level)

    def _search(self, wanted: Bools) -> Work[None]:
        if self._off_mesh is None:
            speed = max(gait.speed for gait in self._gaits)
            rides = (lift.rides(self._level, speed) for lift in self.lifts if speed > 0)
            self._off_mesh = OffMeshLinks.joined([_marked_links(self.floor, self._links), *rides])
        parts = [self._off_mesh]
        for gait in self._gaits:
            if gait.body.leaves_floor and gait.speed > 0:
                off_mesh = yield from self._navigator.arcs(
                    self.floor, gait, wanted & ~self._searched
                )
                speeds = yield from speeds_at(off_mesh.paths[:, 0], gait, self._drags)
                parts.append(off_mesh[length(off_mesh.velocities) <= speeds])
        self._off_mesh = OffMeshLinks.joined(parts).distinct()
        self._searched |= wanted

    def _trace(self, here: Bools, there: Bools) -> Work[bool]:
        gaits = [gait for gait in self._gaits if gait.body.leaves_floor] or self._gaits[-1:]
        for gait in gaits if here.any() and there.any() and gaits[0].speed > 0 else ():
            if len(
                off_mesh := (
                    yield from traced_links(
                        self.floor, gait, self._drags, here, there, self._tried[gait]
                    )
                )
            ):
                self._off_mesh = OffMeshLinks.joined(
                    [self._off_mesh or NO_OFF_MESH, off_mesh]
                ).distinct()
                return True
        return False


def _carried_over(known: _Arcs, floor: WalkableFloor, gait: Gait) -> _Arcs:
    """What still holds of `known` on the `floor` of an edited level."""
    kept = known.searched & ~edited_cells(known.floor, floor.geometry, arc_cells(floor, gait) + 5)
    numbers = floor.keys.searchsorted(known.floor.keys)
    searched, rows = np.zeros(len(floor), dtype=bool), kept[known.owners]
    searched[numbers[kept]] = True
    return _Arcs(
        floor, searched, known.off_mesh[rows].renumbered(numbers), numbers[known.owners[rows]]
    )


def _marked_links(floor: WalkableFloor, links: list[Link]) -> OffMeshLinks:
    parts = []
    for link in links:
        first, last = floor.stand_at(link.start), floor.stand_at(link.end)
        if first is None or last is None:
            raise EncounterError(
                f"An end of the link '{link.name}' is not over walkable floor: move it to where "
                "the player fits"
            )
        corners = link.path_from(link.start)
        marks = running_total(segment_lengths(corners))
        halves = np.interp(np.linspace(0, 2, POINTS), np.arange(3), marks)
        times = halves / max(marks[-1], 1e-9) * max(link.duration, STEP)
        cells, path = np.array([[first[0]], [last[0]]]), interpolated(halves, marks, corners)
        parts.append(
            OffMeshLinks(
                cells[0], cells[1], np.array([LINK]), path[None], times[None], np.zeros((1, 2))
            )
        )
    return OffMeshLinks.joined(parts)
