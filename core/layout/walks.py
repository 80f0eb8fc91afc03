"""The quickest walks over the floor, in 32 directions: at most 1.3% longer than straight ones."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..navigation.building.clearance import around_bodies, knee_heights, nearest
from ..navigation.floor import NO_CELL, WalkableFloor
from ..navigation.grid import DIRECTIONS
from ..navigation.links.off_mesh import Edges
from ..numerics.arrays import Floats, Ints, Points, flat, length
from ..numerics.groups import keep_least
from ..numerics.tolerances import TIE
from ..work import PAUSE, Work

# Each longer stride is the sum of two earlier ones. The first 8 of these are a knight's moves.
SUMS = [
    *((d, (d + 1) % 8) for d in range(8)),
    *((d, 8 + d) for d in range(8)),
    *(((d + 1) % 8, 8 + d) for d in range(8)),
]


@dataclass(frozen=True, eq=False)
class Walks:
    floor: WalkableFloor
    places: Points  # (n, 3), at which a walk turns in each cell
    paces: Floats  # (n,), seconds a metre
    neighbours: Ints  # (n, 32): in DIRECTIONS, then in SUMS
    seconds: Floats  # (n, 32); inf where there is no such stride
    links: Edges

    def times_from(self, cells: Ints, feet: Points) -> Work[Floats]:
        """To each cell (n,) from the nearest of `feet` (k, 3) on `cells` (k,); inf if no way."""
        around = self._around(cells)
        rows, columns = np.nonzero(around != NO_CELL)
        firsts, times = around[rows, columns], np.full((1, len(self.floor)), np.inf)
        paces = (self.paces[firsts] + self.paces[cells[rows]]) / 2
        np.minimum.at(times[0], firsts, length(self.places[firsts] - feet[rows]) * paces)
        yield from self.spread(times, np.zeros_like(times))
        arrivals: Floats = times[0]
        # The last stretch to a cell on the rim is to its centre, and from any cell that is near.
        rim = _rim(self.floor)
        around = self._around(rim)
        metres = length(self.places[around] - self.floor.centres[rim, None])
        options = arrivals[around] + metres * (self.paces[around] + self.paces[rim, None]) / 2
        arrivals[rim] = np.where(around == NO_CELL, np.inf, options).min(axis=1)
        return arrivals

    def _around(self, cells: Ints) -> Ints:
        """The cells (k, m) within a stride or two steps of each; some are NO_CELL."""
        steps = self.floor.neighbours[cells]
        second_steps = self.floor.neighbours[np.where(steps == NO_CELL, cells[:, None], steps)]
        return np.column_stack([cells, self.neighbours[cells], second_steps.reshape(-1, 64)])

    def spread(self, times: Floats, tolls: Floats) -> Work[Ints]:
        """Fills in s searches at once, whose `times` (s, n) are inf but where each begins.

        Leaving a cell costs its one of `tolls` (s, n). Gives the cell (s, n) from which each is
        reached. It goes in order of time, by delta-stepping: a `Wavefront` goes by the number of
        strides, and with strides of such different lengths would come back to each cell often.
        """
        count, totals, tolls = times.shape[1], times.ravel(), tolls.ravel()
        parents, is_waiting = np.full(times.size, NO_CELL), np.isfinite(totals)
        waiting, delta = np.flatnonzero(is_waiting), self.floor.grid.spacing * self.paces.min()
        while len(waiting):
            is_due = totals[waiting] <= totals[waiting].min() + delta
            front, waiting = waiting[is_due], waiting[~is_due]
            is_waiting[front] = False
            cells, starts = front % count, totals[front] + tolls[front]
            ends = (self.neighbours.take(cells, axis=0) + (front - cells)[:, None]).ravel()
            offers = (self.seconds.take(cells, axis=0) + starts[:, None]).ravel()
            better = np.flatnonzero(offers < totals.take(ends))
            rows, ends, offers = better // self.neighbours.shape[1], ends[better], offers[better]
            if len(self.links):
                takers, links = self.links.leaving(cells)
                rows = np.append(rows, takers)
                ends = np.append(ends, self.links.targets[links] + (front - cells)[takers])
                offers = np.append(offers, self.links.costs[links] + starts[takers])
            fresh = np.unique(ends[(offers < totals[ends]) & ~is_waiting[ends]])
            keep_least(totals, parents, ends, offers, cells[rows])
            waiting, is_waiting[fresh] = np.append(waiting, fresh), True
            yield PAUSE
        return parents.reshape(times.shape)


def walks_on(floor: WalkableFloor, paces: Floats, places: Points) -> Work[Walks]:
    """A long stride is taken where its two parts can be walked in either order."""
    count, spots = len(DIRECTIONS), flat(places)
    neighbours = np.full((count + len(SUMS), len(floor)), NO_CELL, dtype=np.int32)
    seconds = np.full(neighbours.shape, np.inf, dtype=np.float32)
    neighbours[:count] = floor.neighbours.T
    metres = replace(floor, centres=places).step_lengths.T
    seconds[:count] = metres * (paces + paces[floor.neighbours.T]) / 2
    for stride, (one, other) in enumerate(SUMS, count):
        left, right = neighbours[one], neighbours[other]
        ends = neighbours[other].take(left)
        is_clear = (left != NO_CELL) & (right != NO_CELL) & (ends != NO_CELL)
        cells = np.flatnonzero(is_clear & (ends == neighbours[one].take(right)))
        bends, ends = left[cells], ends[cells]
        out, on = spots[bends] - spots[cells], spots[ends] - spots[bends]
        taken = seconds[one, cells] + seconds[other, bends]
        neighbours[stride, cells] = ends
        seconds[stride, cells] = taken * abs(out + on) / (abs(out) + abs(on) + TIE)
        yield PAUSE
    off_mesh = floor.off_mesh
    run_ups = off_mesh.metres(places) * (paces[off_mesh.sources] + paces[off_mesh.targets]) / 2
    links = Edges(off_mesh.sources, off_mesh.targets, off_mesh.seconds + run_ups)
    return Walks(floor, places, paces, neighbours.T.copy(), seconds.T.copy(), links)


def hugging_walls(floor: WalkableFloor) -> Work[Points]:
    """The centres (n, 3), with those of the last cells moved until the body touches the wall.

    Otherwise a walk would go round each corner by up to a cell too wide.
    """
    rim, radius = _rim(floor), floor.body.radius
    around = around_bodies(floor, floor.geometry, knee_heights(floor))
    ways = yield from nearest(around, radius + math.sqrt(2) * floor.grid.spacing, rim)
    cells = np.flatnonzero(np.isfinite(ways) & (abs(ways) > radius))
    moves, places = ways[cells] * (1 - radius / abs(ways[cells])), floor.centres.copy()
    places[cells, :2] += np.column_stack([moves.real, moves.imag])
    return places


def _rim(floor: WalkableFloor) -> Ints:
    return np.flatnonzero((floor.neighbours == NO_CELL).any(axis=1))
