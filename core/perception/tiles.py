"""Points that stand still, grouped into tiles so that sight can be settled a tile at a time."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..numerics.arrays import Bools, Floats, Ints, Points, length

# One bit for each place in a tile.
Masks: TypeAlias = NDArray[np.uint64]

SIDE = 8
PLACES = SIDE * SIDE
EVERY_PLACE = ~np.uint64(0)
# Tiles are also cut by height, into bands this many times their width, to keep storeys apart.
BAND = 1.2


class Tiles:
    """`points` (n, layers, 3), such as a standing and a crouched height over each of n cells.

    The points lie about `spacing` apart. A tile with fewer than PLACES repeats its first.
    `ranges` (n,) multiply the guards' radii at each place.
    """

    def __init__(self, points: Points, spacing: float, ranges: Floats | None = None) -> None:
        width = SIDE * spacing
        bins = np.floor(points[:, 0] / np.array([width, width, BAND * width]))
        order = np.lexsort(bins.T)
        new_bin = np.diff(bins[order], axis=0, prepend=np.nan).any(axis=1)
        # Each point's number within its bin. A bin of more than PLACES points fills several tiles.
        rank = np.arange(len(order)) - np.flatnonzero(new_bin)[np.cumsum(new_bin) - 1]
        place = rank % PLACES
        tile = np.cumsum(place == 0) - 1
        members = np.repeat(order[place == 0, None], PLACES, axis=1)
        members[tile, place] = order
        self.slots: Ints = np.empty_like(order)  # (n,), each point's tile * PLACES + its place
        self.slots[order] = tile * PLACES + place
        self.layers = points.shape[1]
        # (tiles, 3, layers * PLACES)
        self.points = np.ascontiguousarray(points[members].transpose(0, 3, 2, 1)).reshape(
            len(members), 3, self.layers * PLACES
        )
        lows, highs = self.points.min(axis=2), self.points.max(axis=2)
        self.centres, self.halves = (lows + highs) / 2, (highs - lows) / 2
        self.radii = length(self.halves)
        # (tiles, 4, layers * PLACES): each point from its tile's centre, and 1
        self.offsets = np.ones((len(members), 4, self.layers * PLACES), dtype=np.float32)
        self.offsets[:, :3] = self.points - self.centres[..., None]
        self.ranges: Floats | None = None  # (tiles, layers * PLACES), unless all are 1
        self.least_ranges: Floats = np.ones(len(members))
        self.most_ranges: Floats = self.least_ranges
        if ranges is not None and (ranges != 1).any():
            self.ranges = np.tile(ranges[members], self.layers)
            self.least_ranges, self.most_ranges = self.ranges.min(axis=1), self.ranges.max(axis=1)

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def keys(self) -> list[bytes]:
        """Equal for tiles of the very same points and ranges."""
        keys = [hashlib.sha1(points).digest() for points in self.points]
        if self.ranges is not None:
            for tile in np.flatnonzero((self.ranges != 1).any(axis=1)).tolist():
                keys[tile] += hashlib.sha1(self.ranges[tile]).digest()
        return keys

    def rows(self, layer: Ints | int) -> Ints:
        """A number (n,) for each point's place in that layer, in the order of the masks' bits."""
        tiles, places = np.divmod(self.slots, PLACES)
        return np.asarray((tiles * self.layers + layer) * PLACES + places)

    def holding(self, points: Bools) -> Bools:
        """Which tiles hold any of the chosen points."""
        return np.bincount(self.slots[points] // PLACES, minlength=len(self)) > 0

    def blank(self, *shape: int) -> Masks:
        """Masks (*shape, layers) with no bit set."""
        return np.zeros((*shape, self.layers), dtype=np.uint64)


@dataclass(frozen=True, eq=False)
class View:
    """What one guard sees over b frames."""

    tiles: Ints  # (k,)
    seen: Masks  # (b, k, layers), or one row that holds on every frame

    @classmethod
    def joined(cls, views: list["View"]) -> "View":
        views = [view for view in views if len(view.tiles)] or views[:1]
        frames = max(len(view.seen) for view in views)
        seen = [np.broadcast_to(view.seen, (frames, *view.seen.shape[1:])) for view in views]
        return cls(np.concatenate([view.tiles for view in views]), np.concatenate(seen, axis=1))


def packed(flags: Bools) -> Masks:
    """Flags (..., layers * PLACES) as masks (..., layers)."""
    return np.packbits(np.ascontiguousarray(flags), axis=-1).view(np.uint64)


def unpacked(masks: Masks) -> Bools:
    """Masks (...) as flags (..., PLACES)."""
    octets = np.ascontiguousarray(masks).view(np.uint8)
    return np.unpackbits(octets.ravel()).view(np.bool_).reshape(*masks.shape, PLACES)
