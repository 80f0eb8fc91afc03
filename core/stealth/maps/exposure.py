"""How much, and by whom, each place on the floor is seen over time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...numerics.arrays import Bools, Floats, Ints, Points
from ...perception.perception import floor_tiles
from ...perception.tiles import PLACES, Masks, View, packed, unpacked
from ...perception.watch import Watch, union
from ...work import Work, part


@dataclass(frozen=True, eq=False)
class Exposure:
    """For each of h heights over n cells, and g guards."""

    share_seen: Floats  # (h, n), of the frames, by any guard
    safe_frames: Ints  # (h, n), the longest run of frames unseen
    guard_counts: Ints  # (h, n), the guards that see it at some time
    covered: Ints  # (h, g), the cells that each guard sees at some time
    covered_alone: Ints  # (h, g), those of them that no other guard ever sees


def exposure(
    watch: Watch,
    feet: Points,
    heights: Sequence[float],
    spacing: float,
    chosen: Bools | None = None,
    low: Bools | None = None,
) -> Work[Exposure]:
    """The exposure of points at `heights` over `feet` (n, 3), which lie about `spacing` apart.

    The answer is for the `chosen` (n,) of them. Passing the others too lets a cache know the tiles.
    Under a `low` (n,) ceiling, the last height stands for all.
    """
    tiles = yield from part(floor_tiles(watch.level, feet, heights, spacing), 0.0, 0.0)
    chosen = np.ones(len(feet), dtype=bool) if chosen is None else chosen
    slots = tiles.slots[chosen]
    shape = len(tiles), len(heights), PLACES
    frames_seen, longest, unseen_since = np.zeros((3, *shape), dtype=np.int32)
    # (guards, tiles, heights): the places that each guard has seen so far.
    ever = tiles.blank(len(watch.guards), len(tiles))
    under_low = np.zeros((len(tiles), PLACES), dtype=bool)
    under_low.ravel()[tiles.slots] = False if low is None else low
    ducking = packed(under_low)

    def ducked(masks: Masks) -> Masks:
        return (masks & ~ducking) | (masks[..., -1:] & ducking) if ducking.any() else masks

    def take(block: slice, views: list[View]) -> None:
        for guard, view in enumerate(views):
            ever[guard, view.tiles] |= np.bitwise_or.reduce(view.seen, axis=0)
        masks = ducked(union(tiles, block, views))
        touched = np.flatnonzero(np.bitwise_or.reduce(masks, axis=0).any(axis=1))
        seen = unpacked(masks[:, touched])
        frames_seen[touched] += seen.sum(axis=0, dtype=np.uint8)
        # Within a block every count fits a byte, which is four times less to move.
        # Unseen frames in a row: from the block's start, up to now, and the most.
        lead, run, best = np.zeros((3, *seen.shape[1:]), dtype=np.uint8)
        for count, unseen in enumerate((~seen).view(np.uint8), start=1):
            run += 1
            run *= unseen
            lead += run == count
            np.maximum(best, run, out=best)
        since = unseen_since[touched]
        longest[touched] = np.maximum(
            longest[touched], np.maximum(block.start - since + lead, best)
        )
        unseen_since[touched] = np.where(run < len(seen), block.stop - run.astype(np.int32), since)

    yield from watch.sweep(tiles, tiles.holding(chosen), take)

    ever = ducked(ever)
    counts = np.zeros(shape, dtype=np.int32)
    for masks in ever:
        touched = np.flatnonzero(masks.any(axis=1))
        counts[touched] += unpacked(masks[touched])
        yield 1.0
    # The repeats that fill up a tile must not be counted.
    real = np.zeros((len(tiles), 1, PLACES), dtype=bool)
    real.ravel()[slots] = True
    covered, alone = np.zeros((2, len(heights), len(ever)), dtype=np.intp)
    for guard, masks in enumerate(ever):
        touched = np.flatnonzero(masks.any(axis=1))
        mine = unpacked(masks[touched]) & real[touched]
        covered[:, guard] = mine.sum(axis=(0, 2))
        alone[:, guard] = (mine & (counts[touched] == 1)).sum(axis=(0, 2))
        yield 1.0

    def by_cell(values: Ints) -> Ints:
        return values.transpose(1, 0, 2).reshape(len(heights), -1)[:, slots]

    longest = np.maximum(longest, len(watch) - unseen_since)
    share = by_cell(frames_seen) / len(watch)
    return Exposure(share, by_cell(longest), by_cell(counts), covered, alone)
