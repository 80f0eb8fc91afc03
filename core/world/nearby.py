"""The few triangles around each of many bodies, found without a pass over the level."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints, Points, unit
from ..numerics.triangles import area_normals
from .geometry import Geometry
from .level import AnimatedLevel

TILE_SIZE = 1.0  # metres; a walker stays on one tile for many steps
TILES_PER_BLOCK = 8  # along each axis; a tile picks its triangles from its block's
ANY_HEIGHT = 1e9
KEPT_TILES = 50_000
FIXED = -1


@dataclass(frozen=True, eq=False)
class Pairs:
    """p pairs of a body and a triangle near it."""

    rows: Ints  # (p,), the body
    corners: Floats  # (p, 3, 3)
    normals: Points  # (p, 3), unit, or 0 for a triangle without area
    movers: Ints  # (p,), the triangle's index among those that move, or FIXED

    def __getitem__(self, chosen: Bools | Ints) -> "Pairs":
        return Pairs(
            self.rows[chosen], self.corners[chosen], self.normals[chosen], self.movers[chosen]
        )


class Nearby:
    """Answers for upright boxes that reach at most `reach` to each side of a point."""

    def __init__(self, level: AnimatedLevel, reach: float) -> None:
        self.level = level
        self.reach = reach
        self._bounds = _packed_bounds(level.fixed)
        self._normals = _normals(level.fixed.triangles)
        self._tiles: dict[tuple[int, int], Ints] = {}
        self._blocks: dict[tuple[int, int], Ints] = {}

    def around(
        self, points: Points, reach: float, below: float, above: float, pose: int = 0
    ) -> Pairs:
        """The triangles whose bounds touch the box about each of `points` (n, 3), n > 0."""
        tiles = [self._tile(x, y) for x, y in (points[:, :2] // TILE_SIZE).astype(int).tolist()]
        rows = np.repeat(np.arange(len(tiles)), [len(tile) for tile in tiles])
        found = np.concatenate(tiles)
        boxes = np.concatenate([points, -points], axis=1)
        boxes += (reach, reach, above, reach, reach, below)
        touching = (self._bounds.take(found, axis=0) <= boxes.take(rows, axis=0)).all(axis=1)
        rows, found = rows[touching], found[touching]
        pairs = Pairs(
            rows,
            self.level.fixed.triangles.take(found, axis=0),
            self._normals.take(found, axis=0),
            np.full(len(rows), FIXED),
        )
        return self._with_movers(pairs, boxes, pose) if self.level.has_movers else pairs

    def _with_movers(self, pairs: Pairs, boxes: Floats, pose: int) -> Pairs:
        moving = self.level.moving(pose)
        bounds = _packed_bounds(moving)
        close = np.flatnonzero((bounds <= boxes.max(axis=0)).all(axis=1))
        rows, found = np.nonzero((bounds[close] <= boxes[:, None]).all(axis=2))
        if not len(rows):
            return pairs
        corners = moving.triangles[close[found]]
        return Pairs(
            np.concatenate([pairs.rows, rows]),
            np.concatenate([pairs.corners, corners]),
            np.concatenate([pairs.normals, _normals(corners)]),
            np.concatenate([pairs.movers, close[found]]),
        )

    def _tile(self, x: int, y: int) -> Ints:
        tile = self._tiles.get((x, y))
        if tile is None:
            if len(self._tiles) >= KEPT_TILES:
                self._tiles.clear()
                self._blocks.clear()
            block = (x // TILES_PER_BLOCK, y // TILES_PER_BLOCK)
            if block not in self._blocks:
                box = self._column(*block, TILE_SIZE * TILES_PER_BLOCK)
                self._blocks[block] = self.level.fixed.solid_blockers.near(-box[3:], box[:3])
            offered = self._blocks[block]
            touching = (self._bounds[offered] <= self._column(x, y, TILE_SIZE)).all(axis=1)
            tile = self._tiles[x, y] = offered[touching]
        return tile

    def _column(self, x: int, y: int, size: float) -> Floats:
        """High and negated low corner (6,) of all that a body on this square can touch."""
        box: Floats = np.array([x + 1, y + 1, ANY_HEIGHT, -x, -y, ANY_HEIGHT]) * size
        return box + self.reach


def _packed_bounds(geometry: Geometry) -> Floats:
    """Low and negated high corners (n, 6), so that one comparison tests for overlap."""
    lows, highs = geometry.boxes
    return np.concatenate([lows, -highs], axis=1)


def _normals(triangles: Floats) -> Points:
    return unit(area_normals(triangles))
