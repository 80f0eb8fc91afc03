"""A bounding volume hierarchy on an integer grid, which a batch of queries descends together.

A box's corner is packed into one integer, 20 bits and a borrow bit to an axis. One subtraction then
compares all three axes: a borrow bit survives where its axis does not go negative.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Floats, Ints

LAST_CELL = (1 << 20) - 1
BORROW_BITS = 1 << 20 | 1 << 41 | 1 << 62
BRANCH_BITS = 3  # 8 children to a node
ROOT_BITS = 4  # at most 16 nodes at the top
LEAF = 8  # boxes, at most
LARGEST_LONE_LEAF = 48  # boxes; for so few, a hierarchy only adds overhead
BATCH = 1 << 13  # pairs of segment and node in hand at once: bounds memory, and fits the cache


@dataclass(frozen=True, eq=False)
class _Tier:
    """The boxes at one depth. Those under one parent are a column of `lows` and `highs`."""

    lows: Ints  # (children, parents), packed
    highs: Ints  # the same, with the borrow bits set
    spans: Floats | None  # (6, boxes): centre and half size; None for the items themselves
    typical_size: float


class BVH:
    """The boxes from `lows` to `highs` (3, n), known to the caller as `items` (n,)."""

    def __init__(self, lows: Floats, highs: Floats, items: Ints) -> None:
        self.low, self.high = lows.min(axis=1)[:, None], highs.max(axis=1)[:, None]
        self._scale = (LAST_CELL - 3) / (self.high - self.low)
        halvings = 0 if len(items) <= LARGEST_LONE_LEAF else math.ceil(math.log2(len(items) / LEAF))
        order = median_order(((lows + highs) / 2 - self.low).astype(np.float32), halvings)
        self._items = items[order]
        lows, highs = lows.take(order, axis=1), highs.take(order, axis=1)

        # The children to a node on each tier, from the leaves up.
        widths = [len(order) >> halvings]
        while halvings:
            bits = halvings if halvings <= ROOT_BITS else BRANCH_BITS
            widths.append(1 << bits)
            halvings -= bits
        self._tiers: list[_Tier] = []
        for width in widths:
            spans = np.concatenate([lows + highs, highs - lows]) / 2 if self._tiers else None
            packed = (self._pack(lows), self._pack(highs) | BORROW_BITS)
            low, high = (np.ascontiguousarray(side.reshape(-1, width).T) for side in packed)
            size = float(np.median((highs - lows).max(axis=0)[:: 1 + len(order) // 4096]))
            self._tiers.insert(0, _Tier(low, high, spans, size))
            lows = np.minimum.reduceat(lows, np.arange(0, lows.shape[1], width), axis=1)
            highs = np.maximum.reduceat(highs, np.arange(0, highs.shape[1], width), axis=1)

    @property
    def typical_size(self) -> float:
        return self._tiers[-1].typical_size

    def _pack(self, corners: Floats) -> Ints:
        # The outermost cells hold no box, so whatever is clamped into them meets nothing.
        cells = (corners - self.low) * self._scale + 1.5
        x, y, z = np.minimum(np.maximum(cells, 0, out=cells), LAST_CELL, out=cells).astype(np.int64)
        packed: Ints = x | y << 21 | z << 42
        return packed

    def near_segments(self, origins: Floats, ends: Floats) -> Iterator[tuple[Ints, Ints]]:
        """Batches of (segments, items) that may touch, for segments given as columns (3, m)."""
        steps = ends - origins
        slant = float(slants(steps).max())
        return self._descend(
            np.minimum(origins, ends), np.maximum(origins, ends), slant, origins, steps
        )

    def near_boxes(self, lows: Floats, highs: Floats) -> Iterator[tuple[Ints, Ints]]:
        """Batches of (boxes, items) that may touch, for corners as columns (3, m). Some repeat."""
        return self._descend(lows, highs, 0.0, lows, lows)

    def in_box(self, low: Floats, high: Floats) -> Ints:
        """The items that may touch one box, some of them twice."""
        low, high = low[:, None], high[:, None]
        if (low <= self.low).all() and (high >= self.high).all():
            return self._items
        found = [items for _, items in self.near_boxes(low, high)]
        return np.concatenate(found) if found else self._items[:0]

    def _descend(
        self, lows: Floats, highs: Floats, slant: float, origins: Floats, steps: Floats
    ) -> Iterator[tuple[Ints, Ints]]:
        low, high = self._pack(lows), self._pack(highs) | BORROW_BITS
        everyone = np.arange(len(low))
        pending: list[tuple[int, Ints, Ints]] = [(0, everyone, everyone)]
        while pending:
            depth, rays, nodes = pending.pop()
            if len(rays) > BATCH:
                half = len(rays) // 2
                pending += (depth, rays[half:], nodes[half:]), (depth, rays[:half], nodes[:half])
                continue
            if depth == len(self._tiers):
                yield rays, self._items[nodes]
                continue
            tier = self._tiers[depth]
            margins = high[rays] - (tier.lows.take(nodes, axis=1) if depth else tier.lows)
            margins &= (tier.highs.take(nodes, axis=1) if depth else tier.highs) - low[rays]
            margins &= BORROW_BITS
            touching = (margins == BORROW_BITS).ravel().nonzero()[0]
            if not len(touching):
                continue
            children = touching // len(rays)
            pairs = touching - children * len(rays)
            rays, nodes = rays[pairs], nodes[pairs] * len(margins) + children if depth else children
            # A long slanting segment's box touches many boxes that the segment misses.
            if tier.spans is not None and slant > tier.typical_size:
                met = _lines_meet(
                    origins.take(rays, axis=1), steps.take(rays, axis=1), tier.spans.take(nodes, 1)
                )
                rays, nodes = rays[met], nodes[met]
            pending.append((depth + 1, rays, nodes))


def slants(steps: Floats) -> Floats:
    """How loosely its own box fits each segment (3, m): its second greatest extent."""
    x, y, z = np.abs(steps)
    middle: Floats = np.maximum(np.minimum(x, y), np.minimum(np.maximum(x, y), z))
    return middle


def _lines_meet(origins: Floats, steps: Floats, spans: Floats) -> Ints:
    """Which lines (3, k) pass through their box (6, k): no plane along the line parts them."""
    offsets, halves, sizes = spans[:3] - origins, spans[3:], np.abs(steps)
    apart = np.zeros(origins.shape[1], dtype=bool)
    for i, j in ((0, 1), (1, 2), (2, 0)):
        gap = np.abs(offsets[i] * steps[j] - offsets[j] * steps[i])
        apart |= gap > halves[i] * sizes[j] + halves[j] * sizes[i]
    return (~apart).nonzero()[0]


def median_order(centres: Floats, halvings: int) -> Ints:
    """An order of `centres` (3, n) in which each half, quarter and so on is compact.

    A few are repeated, so that the count can be halved `halvings` times.
    """
    count = centres.shape[1]
    # `count`, rounded up to a multiple of 2 ** halvings.
    slots = -(-count >> halvings) << halvings
    order: Ints = np.arange(slots, dtype=np.int64) * count // slots
    centres = centres.take(order, axis=1)
    for depth in range(halvings):
        size = slots >> depth
        groups = centres.reshape(3, -1, size)
        sample = np.ascontiguousarray(groups[:, :, :: 1 + size // 64].transpose(2, 0, 1))
        axes = sample.var(axis=0).argmax(axis=0)
        rows = np.arange(len(axes))
        moves = (groups[axes, rows].argpartition(size // 2, axis=1) + rows[:, None] * size).ravel()
        order, centres = order[moves], centres.take(moves, axis=1)
    return order
