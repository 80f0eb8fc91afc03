"""Which of a few places may see which of many, as one bit for each pair.

A segment goes through a triangle if its ends are on opposite sides, and if for each edge
a₁ / |h₁| + a₂ / |h₂| >= 0, where h is an end's height over the triangle and a is how far inside
that edge it lies. Each term is of one end alone. So with the places sorted by their term, those
that an edge hides from a target are a prefix, whose bits are looked up.
"""

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints, Points
from ..world.facets import Facets

WORD = 64


class Pairs:
    """Of `places` (p, 3) and `targets` (t, 3). At first every pair is open."""

    def __init__(self, places: Points, targets: Points) -> None:
        self._places, self._targets = _homogeneous(places), _homogeneous(targets)
        self.targets: Ints = np.arange(len(targets))  # that some place may yet see, one to a row
        flags = np.eye(len(places), -(-len(places) // WORD) * WORD, dtype=bool)
        self._bit_of = np.packbits(flags, axis=1, bitorder="little").view(np.uint64)
        self._bits = np.tile(np.bitwise_or.reduce(self._bit_of), (len(targets), 1))

    def are_open(self, places: Ints, rows: Ints) -> Bools:
        """For each of `places` and the target in its one of `rows`, with broadcasting."""
        octets = self._bits.view(np.uint8)
        found = octets.ravel().take(rows * octets.shape[1] + (places >> 3))
        return np.asarray(found >> (places & 7).astype(np.uint8) & 1).view(np.bool_)

    def open_from(self, places: Ints) -> Bools:
        """(places, rows)."""
        octets = np.ascontiguousarray(self._bits.view(np.uint8).T)[places >> 3]
        return np.asarray(octets & (1 << (places & 7)).astype(np.uint8)[:, None] > 0)

    def close(self, places: Ints, rows: Ints) -> None:
        words = places // WORD
        np.bitwise_and.at(self._bits, (rows, words), ~self._bit_of[places, words])

    def close_through(self, facets: Facets, triangle: int) -> None:
        """Closes every pair that the triangle comes between."""
        u, v = facets.edges[:, :, triangle]
        edges, plane = np.array([u, v, (0, 0, 0, 1) - u - v]), facets.planes[:, triangle]
        heights = plane @ self._places
        for side in (1, -1):
            if len(facing := np.flatnonzero(side * heights > 0)):
                terms = edges @ self._places[:, facing] / np.abs(heights[facing])
                self._close_behind(facing, terms, edges, -side * plane)

    def _close_behind(self, facing: Ints, terms: Floats, edges: Floats, depth: Floats) -> None:
        """`terms` (3, f) are those of the places `facing` it. `depth` is positive behind it."""
        penumbra = np.vstack([edges + terms.max(axis=1)[:, None] * depth, depth])
        if not len(rows := np.flatnonzero((penumbra @ self._targets).min(axis=0) > 0)):
            return
        behind = self._targets.take(rows, axis=1)
        allowances = edges @ behind / (depth @ behind)
        hidden = np.bitwise_or.reduce(self._bit_of[facing])
        for edge in np.flatnonzero(terms.min(axis=1) + allowances.min(axis=1) < 0):
            order = (-terms[edge]).argsort()
            prefixes = np.zeros((len(order) + 1, self._bits.shape[1]), dtype=np.uint64)
            np.bitwise_or.accumulate(self._bit_of.take(facing[order], axis=0), out=prefixes[1:])
            counts = (-terms[edge, order]).searchsorted(allowances[edge], side="right")
            hidden = hidden & prefixes.take(counts, axis=0)
        self._bits[rows] = self._bits.take(rows, axis=0) & ~hidden

    def drop_hidden_targets(self) -> None:
        """The rows are numbered anew."""
        left = self._bits[:, 0].copy()
        for word in self._bits.T[1:]:
            left |= word
        kept = np.flatnonzero(left)
        self.targets, self._bits = self.targets[kept], self._bits.take(kept, axis=0)
        self._targets = self._targets.take(kept, axis=1)


def _homogeneous(points: Points) -> Floats:
    return np.vstack([points.T, np.ones(len(points))]).copy(order="C")
