"""Several guards over many frames, asked about many points at once.

The answers are those of `Gazes.sees`, reached a tile of points at a time.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from ..numerics.arrays import Bools, Floats, Ints, length
from ..numerics.groups import chunks
from ..work import Work, part
from ..world.blockers import Blockers
from ..world.geometry import Geometry, Piece
from ..world.level import AnimatedLevel
from .gazes import Gazes
from .movers import Movers
from .shadows import shade
from .tiles import EVERY_PLACE, Masks, Tiles, View, packed, unpacked
from .view_cache import ViewCache

# Frames that share one culling of the triangles. A walking guard moves about a tile in that time.
BLOCK = 32
TILE_BATCH = 64
ROW_BATCH = 128  # pairs of a frame and a tile whose points are tested against the sector at once
# Tiles are judged whole only when they clear a limit by more than the slack of `Gazes`.
CLEARANCE = 1e-4


@dataclass(frozen=True, eq=False)
class Watch:
    level: AnimatedLevel
    guards: Sequence[Gazes]  # each with one gaze a frame
    times: Floats  # (frames,), evenly spaced
    cache: ViewCache | None = None

    def __len__(self) -> int:
        return len(self.times)

    @cached_property
    def frame_time(self) -> float:
        return float(self.times[1] - self.times[0]) if len(self) > 1 else 0.0

    def sweep(
        self, tiles: Tiles, wanted: Bools, take: Callable[[slice, list[View]], None]
    ) -> Work[None]:
        """Hands `take` each block of frames in turn, with each guard's view of `wanted` tiles."""
        sweep = (self.cache or ViewCache()).begin(self.level.fixed, tiles, wanted)
        yield 0.0
        movers, poses = Movers(self.level), self.level.pose_at(self.times)
        stretch = float(tiles.most_ranges.max(initial=1.0)) * (1 + CLEARANCE)
        for block in chunks(len(self), BLOCK):
            shares = np.linspace(block.start, block.stop, len(self.guards) + 1) / len(self)
            views = []
            for guard, whole in enumerate(self.guards):
                gazes = whole[block]
                doors = movers.within_reach(gazes, poses[block], stretch)
                if not (_changes(gazes)[1:].any() or any(doors)):
                    gazes, doors = gazes[:1], doors[:1]  # one view then serves every block
                key = gazes.table().tobytes(), tuple(movers.keys(near) for near in doors)
                look = partial(self._look, gazes, doors, tiles)
                work = sweep.view(key, gazes.eyes[gazes.occlusion], look)
                views.append((yield from part(work, shares[guard], shares[guard + 1])))
                yield float(shares[guard + 1])
            take(block, views)
            yield block.stop / len(self)
        sweep.finished = True

    def mark(
        self, tiles: Tiles, chosen: Bools, flags: NDArray[np.uint8], bits: Sequence[int]
    ) -> Work[None]:
        """Sets one of `bits` for each layer in `flags` (frames, k), where `chosen` are seen."""
        slots = tiles.slots[chosen]

        def take(block: slice, views: list[View]) -> None:
            masks = union(tiles, block, views)
            for layer, bit in enumerate(bits):
                seen = unpacked(masks[..., layer]).reshape(len(masks), -1).take(slots, axis=1)
                flags[block] |= seen.view(np.uint8) * np.uint8(bit)

        return self.sweep(tiles, tiles.holding(chosen), take)

    def _look(
        self, gazes: Gazes, doors: list[tuple[Piece, ...]], tiles: Tiles, wanted: Bools
    ) -> Work[View]:
        fresh = _changes(gazes)
        view = yield from _view(gazes[fresh], self.level.fixed.sight_blockers, tiles, wanted)
        if not len(view.tiles) or not (fresh[1:].any() or any(doors)):
            return View(view.tiles, view.seen[:1])
        seen = view.seen[np.cumsum(fresh) - 1]
        for pieces in filter(None, dict.fromkeys(doors)):
            frames = np.flatnonzero([near == pieces for near in doors])
            lit = seen[frames]
            shade(lit, Geometry.of(pieces).sight_blockers, gazes.eyes[frames], tiles, view.tiles)
            seen[frames] = lit
            yield 1.0
        return View(view.tiles, seen)


def union(tiles: Tiles, block: slice, views: list[View]) -> Masks:
    """What any of `views` sees, as (frames, tiles, layers)."""
    masks = tiles.blank(block.stop - block.start, len(tiles))
    for view in views:
        masks[:, view.tiles] |= view.seen
    return masks


def _changes(gazes: Gazes) -> Bools:
    """Which gazes differ from the one before."""
    table = gazes.table()
    return np.concatenate([[True], (table[1:] != table[:-1]).any(axis=1)])


def _view(gazes: Gazes, blockers: Blockers, tiles: Tiles, wanted: Bools) -> Work[View]:
    """What one guard's `gazes` (b,) see of the `wanted` tiles, past the fixed `blockers`."""
    middle = gazes.eyes.mean(axis=0)
    reach = gazes.radius.max() * (1 + CLEARANCE) * tiles.most_ranges
    reach += length(gazes.eyes - middle).max()
    wanted = wanted & (tiles.most_ranges > 0)
    offsets = tiles.centres - middle
    near = np.flatnonzero((length(offsets) <= reach + tiles.radii) & wanted)
    if not len(near):
        return View(near, tiles.blank(1, 0))
    # Tiles in one direction have the same triangles before them.
    near = near[np.arctan2(offsets[near, 1], offsets[near, 0]).argsort()]
    touched, covered = _overlaps(gazes, tiles, near)
    ever = touched.any(axis=0)
    near, touched, covered = near[ever], touched[:, ever], covered[:, ever]

    yield 0.0
    seen = tiles.blank(len(gazes), len(near))
    seen[touched] = EVERY_PLACE
    walled = np.flatnonzero(gazes.occlusion)
    eyes = gazes.eyes[walled]
    for batch in chunks(len(near), TILE_BATCH):
        if len(walled):
            lit = seen[walled, batch]
            if (eyes == eyes[0]).all():  # a guard that only turns has one set of shadows
                any_frame = np.bitwise_or.reduce(lit, axis=0, keepdims=True)
                shade(any_frame, blockers, eyes[:1], tiles, near[batch])
                lit &= any_frame
            else:
                shade(lit, blockers, eyes, tiles, near[batch])
            seen[walled, batch] = lit
            yield batch.start / len(near)
        _clip_to_sectors(seen[:, batch], covered[:, batch], gazes, tiles, near[batch])
        yield batch.start / len(near)
    return View(near, seen)


def _overlaps(gazes: Gazes, tiles: Tiles, chosen: Ints) -> tuple[Bools, Bools]:
    """Which tiles (b, k) each sector may touch, and which it surely holds whole.

    Both come from testing the tile's centre against a sector grown or shrunk by the tile's size.
    """
    # The limits become (k, b), and broadcast against the eyes and forwards, which stay (b, 3).
    centres = tiles.centres[chosen, None]
    shortest = gazes.radius * tiles.least_ranges[chosen, None]
    longest = gazes.radius * tiles.most_ranges[chosen, None]
    size = tiles.radii[chosen, None] + CLEARANCE * (1 + longest)
    ground = length(centres[..., :2] - gazes.eyes[:, :2])
    # The angle that the tile spans as seen from above; all round if it may be over the eye.
    width = np.where(ground > size, 2 * np.arcsin(size / np.maximum(ground, size)), 2 * np.pi)
    width += CLEARANCE
    grown = replace(
        gazes,
        radius=longest + size,
        inner_radius=np.maximum(gazes.inner_radius - size, 0.0),
        angle=np.minimum(gazes.angle + width, 2 * np.pi),
        vertical_angle=np.minimum(gazes.vertical_angle + width, np.pi),
    )
    shrunk = replace(
        gazes,
        radius=shortest - size,
        inner_radius=gazes.inner_radius + size,
        angle=np.where(gazes.angle >= 2 * np.pi, gazes.angle, gazes.angle - width),
        vertical_angle=np.where(gazes.vertical_angle >= np.pi, np.pi, gazes.vertical_angle - width),
    )
    left = (shrunk.radius > 0) & (shrunk.angle > 0) & (shrunk.vertical_angle > 0)
    return grown.contains(centres).T, (left & shrunk.contains(centres)).T


def _clip_to_sectors(seen: Masks, covered: Bools, gazes: Gazes, tiles: Tiles, chosen: Ints) -> None:
    """Clears the points of `seen` that are outside the sector, in the tiles not `covered` whole."""
    frames, columns = np.nonzero(seen.any(axis=2) & ~covered)
    for batch in chunks(len(frames), ROW_BATCH):
        frame, column = frames[batch], columns[batch]
        points = tiles.points[chosen[column]].transpose(2, 0, 1)
        ranges = 1.0 if tiles.ranges is None else tiles.ranges[chosen[column]].T
        seen[frame, column] &= packed(gazes[frame].contains(points, ranges).T)
