"""The area that each place sees and its longest line, summed from pairs of clusters."""

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints, length
from ..numerics.groups import chunks
from ..perception.tiles import Masks
from ..work import PAUSE, Work
from .clusters import TILE, Clusters
from .pairs import flags_of

TILES_AT_ONCE = 64  # pairs of them


class Tally:
    """Each place stands for its one of `areas` (n,). A pair is given once, for both of its ends."""

    def __init__(self, clusters: Clusters, areas: Floats) -> None:
        self._clusters, count = clusters, len(clusters.counts)
        self._branches = np.flatnonzero(clusters.counts > TILE)
        self._is_member = np.arange(TILE) < clusters.counts[:, None]
        self._is_member[self._branches] = False
        self._areas = (areas[clusters.members] * self._is_member).astype(np.float32)
        self._whole_areas = self._areas.sum(axis=1, dtype=float)
        for cluster in self._branches[::-1]:
            self._whole_areas[cluster] = self._whole_areas[clusters.halves[cluster]].sum()
        # What all the places of a cluster see, and a length that the longest line of each reaches.
        self._shared_areas, self._shared_lines = np.zeros((2, count))
        self._own_areas, self._own_lines = np.zeros((2, count, TILE))

    def add_all(self, ends: Ints) -> Work[None]:
        """For each pair of clusters (2, s), every place of one sees every place of the other."""
        clusters, apart = self._clusters, ends[0] != ends[1]
        np.add.at(self._shared_areas, ends[0], self._whole_areas[ends[1]])
        np.add.at(self._shared_areas, ends[1, apart], self._whole_areas[ends[0, apart]])
        while ends.size:
            # Some place of a cluster is at least as far off as its mean is.
            np.maximum.at(self._shared_lines, ends, self._between(ends) - clusters.radii[ends])
            np.maximum.at(self._shared_lines, clusters.halves[ends], self._shared_lines[ends, None])
            ends = ends[:, self._may_be_longest(ends)]
            are_tiles = clusters.are_tiles(ends).all(axis=0)
            tiles, ends = ends[:, are_tiles], clusters.split(ends[:, ~are_tiles])[0]
            for batch in chunks(tiles.shape[1], TILES_AT_ONCE):
                self._lengthen(tiles[:, batch], 1.0)
                yield PAUSE

    def add_some(self, ends: Ints, bits: Masks) -> Work[None]:
        """For each pair of tiles (2, s), `bits` (s, TILE) say which places see each other."""
        rows = np.flatnonzero(bits.any(axis=1))
        for batch in chunks(len(rows), TILES_AT_ONCE):
            ones, others = tiles = ends[:, rows[batch]]
            flags = flags_of(bits[rows[batch]]).view(np.uint8).astype(np.float32)
            backwards = (self._areas[ones, None] @ flags)[:, 0] * (ones != others)[:, None]
            _fold(np.add, self._own_areas, ones, flags @ self._areas[others, :, None])
            _fold(np.add, self._own_areas, others, backwards)
            if (far := self._may_be_longest(tiles)).any():
                self._lengthen(tiles[:, far], flags[far])
            yield PAUSE

    def totals(self) -> tuple[Floats, Floats]:
        """The areas (n,) and the longest lines (n,)."""
        areas, lines = self._shared_areas.copy(), self._shared_lines.copy()
        for cluster in self._branches:
            halves = self._clusters.halves[cluster]
            areas[halves] += areas[cluster]
            lines[halves] = np.maximum(lines[halves], lines[cluster])
        places = self._clusters.members[self._is_member]
        found = np.empty((2, len(places)))
        found[0, places] = (self._own_areas + areas[:, None])[self._is_member]
        found[1, places] = np.maximum(self._own_lines, lines[:, None])[self._is_member]
        return found[0], found[1]

    def _between(self, ends: Ints) -> Floats:
        return length(self._clusters.means[ends[1]] - self._clusters.means[ends[0]])

    def _may_be_longest(self, ends: Ints) -> Bools:
        most = self._between(ends) + self._clusters.radii[ends].sum(axis=0)
        return np.asarray(most > self._shared_lines[ends].min(axis=0))

    def _lengthen(self, ends: Ints, flags: Floats | float) -> None:
        """By the lines between tiles (2, s) whose `flags` (s, TILE, TILE) are 1."""
        here, there = self._clusters.offsets[ends, :3]
        there += np.diff(self._clusters.means[ends], axis=0)[0, :, :, None]
        ones = np.ones((len(here), 1, TILE), dtype=np.float32)
        # Their product is the square of the distance.
        left = np.concatenate([-2 * here, (here**2).sum(axis=1, keepdims=True), ones], axis=1)
        right = np.concatenate([there, ones, (there**2).sum(axis=1, keepdims=True)], axis=1)
        squares = left.swapaxes(1, 2) @ right
        squares *= flags
        for tiles, axis in zip(ends, (2, 1), strict=True):
            _fold(np.maximum, self._own_lines, tiles, np.sqrt(squares.max(axis=axis, initial=0)))
            least = self._own_lines[tiles].min(1, initial=np.inf, where=self._is_member[tiles])
            self._shared_lines[tiles] = np.maximum(self._shared_lines[tiles], least)


def _fold(operation: np.ufunc, totals: Floats, rows: Ints, values: Floats) -> None:
    """`operation.at`, in the flat form in which it is fast."""
    slots = rows[:, None] * TILE + np.arange(TILE)
    operation.at(totals.ravel(), slots.ravel(), values.ravel().astype(float))
