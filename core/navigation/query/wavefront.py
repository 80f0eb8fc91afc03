"""Shortest walks over the floor, with no regard to who is watching."""

import numpy as np

from ...numerics.arrays import Floats, Ints
from ...numerics.groups import keep_least
from ...numerics.tolerances import TIE
from ...work import PAUSE, Work
from ..links.off_mesh import NO_EDGES, Edges


class Wavefront:
    """The cost of the cheapest walk from the nearest source, spread as far as asked."""

    def __init__(
        self, neighbours: Ints, costs: Floats, source: int | Ints, edges: Edges = NO_EDGES
    ) -> None:
        """`costs` (n, 8) of the steps to `neighbours` (n, 8) are inf where there is no step.

        It also spreads along `edges`. For the ways that lead to `source`, pass them backwards.
        """
        self._neighbours, self._costs, self._edges = neighbours, costs, edges
        self.source = source
        self.totals = np.full(len(neighbours), np.inf)
        self.totals[source] = 0.0
        self._front: Ints = np.atleast_1d(source)
        self._marks = np.empty(len(neighbours), dtype=np.intp)

    def spread(self) -> bool:
        """Goes one step further. False once there is nowhere left to go."""
        cells = self._neighbours[self._front].ravel()
        totals = (self.totals[self._front, None] + self._costs[self._front]).ravel()
        if len(self._edges):
            rows, edges = self._edges.leaving(self._front)
            cells = np.append(cells, self._edges.targets[edges])
            totals = np.append(totals, self.totals[self._front[rows]] + self._edges.costs[edges])
        better = np.flatnonzero(totals < self.totals[cells] - TIE)
        cells = cells[better]
        np.minimum.at(self.totals, cells, totals[better])
        # Only the last write to a cell stands, which drops the repeats without a sort.
        self._marks[cells] = better
        self._front = cells[self._marks[cells] == better]
        return len(cells) > 0

    @property
    def nearest_open(self) -> float:
        """No further spreading gives a total under this."""
        return float(self.totals[self._front].min(initial=np.inf))

    def has_settled(self, cell: int) -> bool:
        return bool(self.totals[cell] <= self.nearest_open)

    def completed(self) -> Work["Wavefront"]:
        """Spreads over all that can be reached."""
        while self.spread():
            yield PAUSE
        return self

    def towards_source(self, cells: Ints) -> Ints:
        """The next cell on the way back from each of `cells`, which must have been reached."""
        around = self._neighbours[cells]
        totals = self.totals[around] + self._costs[cells]
        onward = around[np.arange(len(cells)), totals.argmin(axis=1)]
        if len(self._edges):
            rows, edges = self._edges.backwards.leaving(cells)
            others = self._edges.sources[edges]
            options = self.totals[others] + self._edges.costs[edges]
            keep_least(totals.min(axis=1), onward, rows, options, others)
        return np.where(cells == self.source, cells, onward)

    def way_from(self, cell: int) -> Ints:
        """The cells from `cell` to the source; none if it has not been reached."""
        if np.isinf(self.totals[cell]):
            return np.zeros(0, dtype=np.intp)
        cells = [np.array([cell])]
        while cells[-1][0] != self.source:
            cells.append(self.towards_source(cells[-1]))
        return np.concatenate(cells)
