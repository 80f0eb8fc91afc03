"""A first way round the obstacles for each missile: a cheapest path through a lattice."""

import itertools

import numpy as np

from ...numerics.arrays import Bools, Floats, Ints, Points, length
from ...numerics.groups import keep_least
from ...numerics.polylines import interpolated, running_total, segment_lengths
from ...work import Work
from ...world.blockers import NO_HIT
from .obstacles import Obstacles

# An edge that leaves no room for the clearance costs this many others.
SQUEEZE_COST = 12.0
# Straying from a missile's own path by this share of its length doubles the cost of an edge. It
# keeps the missiles of a swarm apart, each to its own side of a tower.
STRAY = 0.15
MARKS = 9  # points of its own path from which straying is measured
# Keeps the nodes off the round coordinates at which walls and floors tend to be.
OFF_GRID = np.array([0.3183, 0.4142, 0.2718])
AROUND = np.array(list(itertools.product(range(-1, 3), repeat=3)))  # nodes, from a cell's corner
START = -1


class Lattice:
    """About `size` nodes round `paths` (n, m, 3), and `margin` metres beyond them."""

    def __init__(self, obstacles: Obstacles, paths: Points, margin: float, size: int) -> None:
        self._obstacles = obstacles
        low, high = paths.min(axis=(0, 1)), paths.max(axis=(0, 1))
        # Far outside the level there is nothing to get round.
        rim = 2.0 * obstacles.clearance + 0.1 * margin
        low = np.minimum(np.maximum(low - margin, obstacles.bounds[0] - rim), low - 0.1 * margin)
        high = np.maximum(np.minimum(high + margin, obstacles.bounds[1] + rim), high + 0.1 * margin)
        self._step = float((high - low).prod() / size) ** (1 / 3)
        self._origin = low - OFF_GRID * self._step
        self._shape = np.ceil((high - self._origin) / self._step).astype(np.intp) + 1
        self._cells = np.indices(tuple(self._shape)).reshape(3, -1).T
        self._nodes = self._origin + self._step * self._cells
        strides = np.array([self._shape[1] * self._shape[2], self._shape[2], 1])
        self._moves = np.concatenate([strides, -strides])
        self._costs = np.full((len(self._nodes), 6), np.inf)

    def find_edge_costs(self) -> Work[None]:
        room = self._obstacles.clearance * np.eye(3)
        for axis in range(3):
            nodes = np.flatnonzero(self._cells[:, axis] < self._shape[axis] - 1)
            ahead = self._nodes[nodes + self._moves[axis]]
            costs = np.where(self._open(self._nodes[nodes], ahead), self._step, np.inf)
            roomy = np.isfinite(costs)
            for aside in (room[axis - 1], -room[axis - 1], room[axis - 2], -room[axis - 2]):
                roomy[roomy] = self._open(self._nodes[nodes[roomy]] + aside, ahead[roomy] + aside)
                yield axis / 3
            costs[~roomy] *= SQUEEZE_COST
            self._costs[nodes, axis] = self._costs[nodes + self._moves[axis], axis + 3] = costs

    def joined(self, paths: Points) -> Bools:
        """Whether each path's ends might be joined. One flood spares a search for each."""
        starts = np.concatenate([self._seen_from(path[0]) for path in paths])
        totals, _ = self._flood(starts, np.zeros(len(starts)), np.ones(len(self._nodes)))
        return np.array([np.isfinite(totals[self._seen_from(path[-1])]).any() for path in paths])

    def route(self, path: Points) -> Points | None:
        """A way between the ends of `path` (m, 3) that crosses nothing, in as many points."""
        marks = path[np.linspace(0, len(path) - 1, MARKS).astype(np.intp)] - path[0]
        nodes = self._nodes - path[0]
        squares = ((marks**2).sum(axis=1)[:, None] - 2.0 * marks @ nodes.T).min(axis=0)
        strays = np.sqrt(np.abs(squares + (nodes**2).sum(axis=1)))
        weights = 1.0 + strays / (STRAY * segment_lengths(marks).sum())
        starts, stops = self._seen_from(path[0]), self._seen_from(path[-1])
        entries = length(nodes[starts]) * weights[starts]
        totals, parents = self._flood(starts, entries, weights)
        exits = totals[stops] + length(self._nodes[stops] - path[-1]) * weights[stops]
        if not np.isfinite(exits).any():
            return None
        chain = [stops[exits.argmin()]]
        while parents[chain[-1]] != START:
            chain.append(parents[chain[-1]])
        return _resampled(np.vstack([path[0], self._nodes[chain[::-1]], path[-1]]), len(path))

    def _open(self, starts: Points, stops: Points) -> Bools:
        return np.asarray(self._obstacles.crossed(starts, stops) == NO_HIT)

    def _seen_from(self, point: Points) -> Ints:
        cells = np.floor((point - self._origin) / self._step).astype(np.intp) + AROUND
        nodes = cells[((cells >= 0) & (cells < self._shape)).all(axis=1)] @ self._moves[:3]
        places = self._nodes[nodes]
        return np.asarray(nodes[self._open(np.broadcast_to(point, places.shape), places)])

    def _flood(self, starts: Ints, entries: Floats, weights: Floats) -> tuple[Floats, Ints]:
        """The least cost to each node, and the node before it, by Bellman-Ford on a frontier."""
        totals, parents = np.full(len(weights), np.inf), np.full(len(weights), START)
        totals[starts], frontier = entries, starts
        while len(frontier):
            offers = totals[frontier, None] + self._costs[frontier] * weights[frontier, None]
            ahead = (frontier[:, None] + self._moves) % len(totals)
            rows, moves = np.nonzero(offers < totals[ahead])
            keep_least(totals, parents, ahead[rows, moves], offers[rows, moves], frontier[rows])
            frontier = np.unique(ahead[rows, moves])
        return totals, parents


def _resampled(corners: Points, count: int) -> Points | None:
    """About evenly spaced points that include every corner, or None if there are too many."""
    spare = count - len(corners)
    if spare < 0:
        return None
    distances = running_total(segment_lengths(corners))
    places = np.arange(len(corners)) + np.round(spare * distances / distances[-1])
    return interpolated(np.arange(count), places, corners)
