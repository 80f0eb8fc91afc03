"""Several guards over many frames, asked about many points at once.

The answers are those of `Gazes.sees`, reached a tile of points at a time.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints, length
from ..numerics.groups import chunks
from ..numerics.runs import Runs, keys_of
from ..numerics.tolerances import CULL_SLACK
from ..work import PAUSE, Work
from ..world.blockers import Blockers
from ..world.geometry import Geometry, Piece
from ..world.level import AnimatedLevel
from .door_shadows import DoorShadows
from .gazes import Gazes
from .moving_blockers import MovingBlockers
from .shadows import shade
from .tiles import EVERY_PLACE, PLACES, Masks, Tiles, View, packed, unpacked
from .view_cache import Sweep, ViewCache

# Frames that share one culling of the triangles. A walking guard moves about a tile in that time.
BLOCK, LEAST_BLOCK = 32, 4
BLOCK_TRAVEL = 6.0  # metres
TILE_BATCH = 32  # a batch among walls takes up to 15 ms
ROW_BATCH = 128  # pairs of a frame and a tile whose points are tested against the sector at once


@dataclass(frozen=True, eq=False)
class Watch:
    level: AnimatedLevel
    guards: Sequence[Gazes]  # each with a gaze for the first so many of `times`
    times: Floats
    cache: ViewCache | None = None

    def runs(self, tiles: Tiles, wanted: Bools) -> Work[list[Runs]]:
        """When each guard sees each of the `rows` of the `wanted` tiles."""
        sweep = (self.cache or ViewCache()).begin(self.level.fixed, tiles, wanted)
        movers, doors, found = MovingBlockers(self.level), DoorShadows(self.level.doors, tiles), []
        for gazes in self.guards:
            found.append((yield from self._runs_of(gazes, sweep, movers, doors)))
        sweep.finished = True
        return found

    def _runs_of(
        self, whole: Gazes, sweep: Sweep, movers: MovingBlockers, doors: DoorShadows
    ) -> Work[Runs]:
        tiles, table, changes = sweep.tiles, whole.table(), []
        stretch = float(tiles.most_ranges.max(initial=1.0)) * (1 + CULL_SLACK)
        poses, before = self.level.pose_at(self.times[: len(whole)]), tiles.blank(len(tiles))
        near = sweep.in_reach(whole.eyes, whole.radius * stretch, size := _block_size(whole))
        for block, is_near in zip(chunks(len(whole), size), near.tolist(), strict=True):
            view = View(np.zeros(0, dtype=np.intp), tiles.blank(1, 0))
            if is_near:
                gazes, rows = whole[block], table[block]
                moving = movers.within_reach(gazes, poses[block], stretch)
                if (rows == rows[0]).all() and not any(moving):
                    gazes, rows, moving = gazes[:1], rows[:1], moving[:1]  # one view serves all
                near_doors = doors.within_reach(gazes, stretch)
                key: tuple[object, ...] = (
                    rows.tobytes(),
                    tuple(map(movers.keys, moving)) * any(moving),
                )
                key += (doors.keys(near_doors),)
                look = partial(self._look, gazes, moving, partial(doors.shade, near_doors), tiles)
                view = yield from sweep.view(key, gazes.eyes[gazes.occlusion], look)
            if is_near or before.any():
                changes.append(_changed_places(before, view, block.start))
                yield PAUSE
        nothing = View(np.zeros(0, dtype=np.intp), tiles.blank(1, 0))
        return Runs.between([*changes, _changed_places(before, nothing, len(whole))])

    def _look(
        self,
        gazes: Gazes,
        moving: list[tuple[Piece, ...]],
        behind_doors: Callable[[Gazes, View], None],
        tiles: Tiles,
        wanted: Bools,
    ) -> Work[View]:
        fresh = _changes(gazes)
        view = yield from _view(gazes[fresh], self.level.fixed.sight_blockers, tiles, wanted)
        behind_doors(gazes[fresh], view)
        if not len(view.tiles) or not (fresh[1:].any() or any(moving)):
            return View(view.tiles, view.seen[:1])
        seen = view.seen[np.cumsum(fresh) - 1]
        for pieces in filter(None, dict.fromkeys(moving)):
            frames = np.flatnonzero([near == pieces for near in moving])
            lit = seen[frames]
            shade(lit, Geometry.of(pieces).sight_blockers, gazes.eyes[frames], tiles, view.tiles)
            seen[frames] = lit
            yield PAUSE
        return View(view.tiles, seen)


def _block_size(gazes: Gazes) -> int:
    """A draft's eyes are far apart, and fewer of them can share a culling."""
    stride = float(length(np.diff(gazes.eyes, axis=0)).sum()) / len(gazes)
    return BLOCK if stride * BLOCK <= BLOCK_TRAVEL else max(int(BLOCK_TRAVEL / stride), LEAST_BLOCK)


def _changed_places(before: Masks, view: View, first: int) -> Ints:
    """The `keys_of` each row and sample on which it comes into `view`, or goes out of it.

    `before` (tiles, layers) was seen on the sample before the `first`, and is brought up to date.
    """
    touched = before.any(axis=1)
    touched[view.tiles] = True
    tiles, layers = np.flatnonzero(touched), before.shape[1]
    masks = np.zeros((len(view.seen) + 1, len(tiles), layers), dtype=np.uint64)
    masks[0], masks[1:, tiles.searchsorted(view.tiles)] = before[tiles], view.seen
    before[tiles] = masks[-1]
    flips = (masks[1:] ^ masks[:-1]).ravel()
    words = np.flatnonzero(flips != 0)
    samples, columns = np.divmod(words, max(len(tiles) * layers, 1))
    keys = keys_of((tiles[columns // layers] * layers + columns % layers) * PLACES, samples + first)
    bits = np.flatnonzero(unpacked(flips[words]))
    return keys[bits // PLACES] + keys_of(bits % PLACES, 0)


def _changes(gazes: Gazes) -> Bools:
    """Which gazes differ from the one before."""
    table = gazes.table()
    return np.concatenate([[True], (table[1:] != table[:-1]).any(axis=1)])


def _view(gazes: Gazes, blockers: Blockers, tiles: Tiles, wanted: Bools) -> Work[View]:
    """What one guard's `gazes` (b,) see of the `wanted` tiles, past the fixed `blockers`."""
    middle = gazes.eyes.mean(axis=0)
    reach = gazes.radius.max() * (1 + CULL_SLACK) * tiles.most_ranges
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

    yield PAUSE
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
            yield PAUSE
        _clip_to_sectors(seen[:, batch], covered[:, batch], gazes, tiles, near[batch])
        yield PAUSE
    return View(near, seen)


def _overlaps(gazes: Gazes, tiles: Tiles, chosen: Ints) -> tuple[Bools, Bools]:
    """Which tiles (b, k) each sector may touch, and which it surely holds whole.

    Both come from testing the tile's centre against a sector grown or shrunk by the tile's size.
    """
    # The limits become (k, b), and broadcast against the eyes and forwards, which stay (b, 3).
    centres = tiles.centres[chosen, None]
    shortest = gazes.radius * tiles.least_ranges[chosen, None]
    longest = gazes.radius * tiles.most_ranges[chosen, None]
    size = tiles.radii[chosen, None] + CULL_SLACK * (1 + longest)
    ground = length(centres[..., :2] - gazes.eyes[:, :2])
    # The angle that the tile spans as seen from above; all round if it may be over the eye.
    width = np.where(ground > size, 2 * np.arcsin(size / np.maximum(ground, size)), 2 * np.pi)
    width += CULL_SLACK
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
