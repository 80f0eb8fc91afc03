"""Places halved again and again into clusters, down to tiles: one place to each bit of a word."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints, Points, length
from ..numerics.groups import chunks
from ..work import PAUSE, Work
from .boxes import box_round

TILE = 64  # places, at most
STOREY_SPREAD = np.array([[1.0], [1.0], [4.0]])  # so that a cluster keeps to one storey
MOST_RANKED = 1024  # places; a larger cluster is cut where an even sample of it would be
CLUSTERS_AT_ONCE = 64


@dataclass(frozen=True, eq=False)
class Clusters:
    """A tree of c clusters. The first holds every place, and each comes before its halves."""

    halves: Ints  # (c, 2); a tile has itself twice
    counts: Ints  # (c,), of places
    boxes: Floats  # (8, c)
    means: Points  # (c, 3)
    radii: Floats  # (c,), about the means
    members: Ints  # (c, TILE), of a tile, which repeats its first to fill the row
    offsets: Floats  # (c, 4, TILE), float32: each of those from the mean, and 1

    def are_tiles(self, clusters: Ints) -> Bools:
        return np.asarray(self.counts[clusters] <= TILE)

    def places_in(self, tiles: Ints) -> Points:
        """(k, TILE, 3)."""
        return np.asarray(self.offsets[tiles, :3].swapaxes(1, 2) + self.means[tiles, None])

    def split(self, ends: Ints) -> tuple[Ints, Ints]:
        """The pairs (2, k) that the pairs `ends` (2, s) are made of, and which each is from."""
        waits = ~self.are_tiles(ends[::-1]) & (2 * self.radii[ends] < self.radii[ends[::-1]])
        stays, parts = self.are_tiles(ends) | waits, self.halves[ends]
        parts[stays, 0], parts[stays, 1] = ends[stays], -1
        kept = (parts[0, :, :, None] >= 0) & (parts[1, :, None] >= 0)
        kept[ends[0] == ends[1], 1, 0] = False
        rows, first, second = kept.nonzero()
        return np.array([parts[0, rows, first], parts[1, rows, second]]), rows


def clusters_of(places: Points) -> Work[Clusters]:
    groups: list[Ints] = [np.arange(len(places))]
    rows = []
    for cluster, group in enumerate(groups):
        points, members = places.take(group, axis=0).T.copy(), np.full(TILE, group[0])
        if len(group) <= TILE:
            halves, members[: len(group)] = (cluster, cluster), group
        else:
            halves = len(groups), len(groups) + 1
            groups += [group[half] for half in _cut(points * STOREY_SPREAD)]
        radius = length(points.T - (mean := points.mean(axis=1))).max()
        rows.append((halves, len(group), box_round(points), mean, radius, members))
        if cluster % CLUSTERS_AT_ONCE == 0 or len(group) > MOST_RANKED:
            yield PAUSE
    tree, counts, boxes, means, radii, tiles = map(np.array, zip(*rows, strict=True))
    offsets = np.ones((len(tree), 4, TILE), dtype=np.float32)
    for batch in chunks(len(tree), CLUSTERS_AT_ONCE**2):
        offsets[batch, :3] = (places[tiles[batch]] - means[batch, None]).swapaxes(1, 2)
        yield PAUSE
    return Clusters(tree, counts, boxes.T.copy(), means, radii, tiles, offsets)


def _cut(points: Floats) -> list[Ints]:
    """Two halves of `points` (3, n) that are compact and fill their tiles: at a wall, if any."""
    count = points.shape[1]
    sample = points[:, :: -(-count // MOST_RANKED)]
    size = sample.shape[1]
    ranked = sample[:, sample.argsort(axis=1, kind="stable")]  # (coordinate, axis, rank)
    tiles = np.ceil(np.arange(1, size) * count / (size * TILE))
    costs = np.zeros((3, size - 1))  # each half's diagonal, times its tiles
    for way in (1, -1):
        run = ranked[..., ::way][..., :-1]
        spans = np.maximum.accumulate(run, axis=2) - np.minimum.accumulate(run, axis=2)
        costs += (np.sqrt((spans**2).sum(axis=0)) * tiles)[:, ::way]
    least = size // 5  # keeps the tree shallow
    axis, rank = divmod(int(costs[:, least:-least].argmin()), size - 1 - 2 * least)
    return np.split(points[axis].argsort(kind="stable"), [(least + rank + 1) * count // size])
