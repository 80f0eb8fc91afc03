"""What one line along a shaft, its probe, tells of all the lines in it.

As a line moves about, it gains and loses crossings in pairs, one through a front and one through a
back, unless it passes the rim of a surface or its end passes through a face.
"""

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints
from ..numerics.groups import chunks, run_starts
from ..work import PAUSE, Work
from .boxes import corners_of, probe_ends
from .clusters import TILE, Clusters
from .faces import Faces
from .shafts import SLICES, Bearings, Shafts, sifted

FROM_SLICE = np.array([(1 << SLICES) - (1 << k) for k in range(SLICES + 1)], dtype=np.uint64)
MAY_COVER = 1.7  # the least depth, as in `Bearings`, of a face that is tried as a shaft's lid
LIDS_TRIED = 2
FACES_AT_ONCE = 256  # each against a whole tile


class Probes:
    """One along each of s shafts."""

    def __init__(self, shafts: Shafts, bearings: Bearings, clusters: Clusters, faces: Faces):
        self._shafts, self._bearings, self._faces = shafts, bearings, faces
        self._boxes, self._owners = clusters.boxes.take(shafts.ends, axis=1), shafts.owners
        near = np.flatnonzero(bearings.depths >= 1)
        ends = probe_ends(self._boxes).take(self._owners[near], axis=2)
        entries, inside = faces.crossings(shafts.faces[near], ends)
        met = (entries != 0) & (inside > -faces.margin)
        self._hits, self._entries, self._inside = near[met], entries[met], inside[met]
        # Where the count cannot be trusted. A probe through a seam hits both of its faces.
        self._leaks = faces.on_rim.take(shafts.faces)
        self._leaks[self._hits[self._inside < faces.margin]] = True

    def shut(self) -> Bools:
        """The shafts (s,) that certainly no line gets through."""
        shut = self._covered()
        return shut | self._buried(~shut)

    def balanced(self, windings: Floats) -> Bools:
        """The shafts (s,) between tiles in which every line crosses as many fronts as backs."""
        count, (first, second) = len(self._shafts), windings[self._shafts.ends]
        balanced: Bools = (
            np.bincount(self._owners[self._hits], self._entries, count) == first - second
        )
        balanced[self._owners[self._leaks]] = False
        return balanced

    def _covered(self) -> Bools:
        """By one face. Those whose edges are farthest from the probe are tried."""
        large = self._bearings.depths[self._hits] >= MAY_COVER
        lids, covered = self._hits[large], np.zeros(len(self._shafts), dtype=bool)
        lids = lids[np.lexsort((-self._inside[large], self._owners[lids]))]
        for _ in range(LIDS_TRIED):
            best = run_starts(owners := self._owners[lids])
            planes = self._faces.planes.take(self._shafts.faces[lids[best]], axis=0)
            boxes = self._boxes.take(owners[best], axis=2)
            covered[owners[best]] = _covers(planes, boxes, self._faces.margin)
            lids = lids[~best & ~covered[owners]]
        return covered

    def _buried(self, wanted: Bools) -> Bools:
        """By many faces together, such as those of a hill.

        If the probe crosses an odd number between two slices that are empty, and nothing leaks
        between them, then so does every line.
        """
        count, hit = len(self._shafts), self._owners[self._hits]
        wanted = wanted & self._bearings.are_sliced & (np.bincount(hit, minlength=count) > 0)
        odd, buried = np.zeros(count, dtype=np.uint64), np.zeros(count, dtype=bool)
        if not len(rows := np.flatnonzero(wanted.take(self._owners))):
            return buried
        np.bitwise_xor.at(odd, hit, FROM_SLICE.take(self._bearings.slices[0, self._hits]))
        filled = np.bitwise_xor(*FROM_SLICE.take(self._bearings.slices.take(rows, axis=1)))
        runs = np.flatnonzero(run_starts(self._owners.take(rows)))
        empty = ~np.bitwise_or.reduceat(filled, runs)
        tight = ~np.bitwise_or.reduceat(filled * self._leaks.take(rows), runs)
        for parity in (odd[wanted], ~odd[wanted]):
            # A carry runs from each empty slice of this parity up to the next leak.
            buried[wanted] |= ((tight + (empty & parity)) ^ tight) & empty & ~parity != 0
        return buried


def _covers(planes: Floats, boxes: Floats, margin: float) -> Bools:
    """Whether each face (k, 5, 4) stops all lines between two boxes (8, 2, k).

    By the test of `pairs`, whose terms are least at a corner.
    """
    count = len(planes)
    corners = np.ones((count, 4, 16))
    corners[:, :3] = corners_of(boxes).reshape(3, 16, count).transpose(2, 0, 1)
    values = (planes @ corners).transpose(1, 2, 0).copy().reshape(5, 8, 2, count)
    heights = values[0] * (np.sign(values[0, 0, 0]) * [[1], [-1]])
    worst = (values[1:] / np.maximum(heights, margin)).min(axis=1).sum(axis=1)
    return np.asarray((heights.min(axis=(0, 1)) > margin) & (worst >= 0).all(axis=0))


def windings_of(clusters: Clusters, faces: Faces) -> Work[Floats]:
    """For each tile (c,), the fronts less the backs on the way from its probe's end to a place.

    It is NaN unless that is surely the same for all of its places.
    """
    windings, own = np.full(len(clusters.counts), np.nan), Shafts.whole(faces)
    while len(own):
        are_tiles = clusters.are_tiles(own.ends[0])
        tiles = own.only(np.flatnonzero(are_tiles))
        sums = yield from _entries_within(tiles, clusters, faces)
        windings[tiles.ends[0]] = np.where(np.ptp(sums, axis=1) == 0, sums[:, 0], np.nan)
        halves: Ints = np.tile(clusters.halves[own.ends[0, ~are_tiles]].ravel(), (2, 1))
        rows = np.flatnonzero(~are_tiles).repeat(2)
        own, _ = yield from sifted(own, halves, rows, clusters, faces)
    return windings


def _entries_within(tiles: Shafts, clusters: Clusters, faces: Faces) -> Work[Floats]:
    sums, owners = np.zeros((len(tiles), TILE)), tiles.owners
    for batch in chunks(len(owners), FACES_AT_ONCE):
        own = tiles.ends[0, owners[batch]]
        starts = probe_ends(clusters.boxes[:, own]).repeat(TILE, axis=1)
        places, planes = clusters.places_in(own), faces.planes[tiles.faces[batch]]
        ends = np.stack([starts, places.reshape(-1, 3).T], axis=1)
        entries, inside = faces.crossings(tiles.faces[batch].repeat(TILE), ends)
        entries[(entries != 0) & (np.abs(inside) < faces.margin)] = np.nan
        entries = (entries * (inside > 0)).reshape(-1, TILE)
        # A place on a face is on neither side of it.
        values = planes[..., :3] @ places.swapaxes(1, 2) + planes[..., 3:]
        distances = np.maximum(np.abs(values[:, 0]), -values[:, 1:].min(axis=1))
        entries[distances < faces.margin] = np.nan
        np.add.at(sums, owners[batch], entries)
        yield PAUSE
    return sums
