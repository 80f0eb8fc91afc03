"""The closed surface of a solid that is given as layers of cells, in few faces."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints, Points, ragged_ranges
from .cells import SAME_X, SAME_Y, Cells, clusters
from .shapes import Shape

ON_LINE = 10 * SAME_Y


@dataclass(frozen=True, eq=False)
class _Quads:
    """Anticlockwise about the positive axis. Edges 0 and 2 are the ones that may slant."""

    corners: Points  # (n, 4, 3)
    slopes: Floats  # (n, 2), of those two edges
    signs: Ints  # (n,), which way along that axis each one faces


@dataclass(frozen=True, eq=False)
class Solid:
    cells: Cells
    zs: Floats  # (k + 1,), between the layers
    filled: Bools  # (strips, rows, k)

    def section(self, height: float) -> Points:
        """The quads (n, 4, 3) in which a level plane cuts it."""
        layer = int(self.zs.searchsorted(height)) - 1
        if not 0 <= layer < len(self.zs) - 1:
            return np.zeros((0, 4, 3))
        return self._level(
            self.filled[None, :, :, layer].astype(np.int8), np.array([height])
        ).corners

    def surface(self, floor: float) -> Shape:
        """Faces that look up at the height `floor` get paint 0, and the others paint 1."""
        padded = np.zeros(np.add(self.filled.shape, 2), dtype=np.int8)
        padded[1:-1, 1:-1, 1:-1] = self.filled
        upwards = (padded[1:-1, 1:-1, :-1] - padded[1:-1, 1:-1, 1:]).transpose(2, 0, 1)
        level = self._level(upwards, self.zs)
        parts = level, self._along_lines(padded), self._across_strips(padded)
        corners = np.concatenate([part.corners for part in parts])
        slopes = np.concatenate([part.slopes for part in parts])
        back = np.concatenate([part.signs for part in parts]) < 0
        if not len(corners):
            return Shape(np.zeros((0, 3)))
        corners[back], slopes[back] = corners[back, ::-1], slopes[back, ::-1]
        paints = np.ones(len(corners), dtype=np.intp)
        at_floor = level.corners[:, 0, 2] == self.zs[np.abs(self.zs - floor).argmin()]
        paints[np.flatnonzero(at_floor & (level.signs > 0))] = 0
        return _stitched(corners, slopes, paints)

    def _level(self, signs: Ints, zs: Floats) -> _Quads:
        cells = self.cells
        planes, strips, lines, facing = _merged(signs, cells.lines)
        xs = cells.xs[strips[:, [0, 1, 1, 0]]]
        ys = cells.y_of(lines[:, [0, 0, 1, 1]], xs)
        return _Quads(_points(xs, ys, zs[planes, None]), cells.slopes[lines], facing)

    def _along_lines(self, padded: Ints) -> _Quads:
        cells, count = self.cells, len(self.filled)
        signs = np.zeros((len(cells.slopes), count, len(self.zs) - 1), dtype=np.int8)
        southwards = padded[1:-1, 1:, 1:-1] - padded[1:-1, :-1, 1:-1]
        signs[cells.lines, np.arange(count)[:, None]] = southwards
        lines, strips, layers, facing = _merged(signs)
        xs = cells.xs[strips[:, [0, 1, 1, 0]]]
        corners = _points(xs, cells.y_of(lines[:, None], xs), self.zs[layers[:, [0, 0, 1, 1]]])
        return _Quads(corners, cells.slopes[lines, None].repeat(2, axis=1), facing)

    def _across_strips(self, padded: Ints) -> _Quads:
        cells = self.cells
        # Where the lines of the strips to the west and to the east meet each edge between strips.
        west, east = np.full((2, len(cells.xs), cells.lines.shape[1]), np.inf)
        west[1:] = np.where(cells.is_used, cells.y_of(cells.lines, cells.xs[1:, None]), np.inf)
        east[:-1] = np.where(cells.is_used, cells.y_of(cells.lines, cells.xs[:-1, None]), np.inf)
        ys = np.sort(np.hstack([west, east]))
        ys[:, 1:][ys[:, 1:] < ys[:, :-1] + SAME_Y] = np.inf
        ys = np.sort(ys)[:, : np.isfinite(ys).sum(axis=1).max()]
        middles = (ys[:, 1:, None] + ys[:, :-1, None]) / 2
        edges = np.arange(len(ys))[:, None]
        behind = padded[edges, (west[:, None] < middles).sum(axis=2), 1:-1]
        ahead = padded[edges + 1, (east[:, None] < middles).sum(axis=2), 1:-1]
        planes, spans, layers, facing = _merged(behind - ahead)
        corners = _points(
            cells.xs[planes, None],
            ys[planes[:, None], spans[:, [0, 1, 1, 0]]],
            self.zs[layers[:, [0, 0, 1, 1]]],
        )
        return _Quads(corners, np.zeros((len(planes), 2)), facing)


def _points(xs: Floats, ys: Floats, zs: Floats) -> Points:
    points = np.empty((len(ys), 4, 3))
    points[..., 0], points[..., 1], points[..., 2] = xs, ys, zs
    return points


def _merged(signs: Ints, names: Ints | None = None) -> tuple[Ints, Ints, Ints, Ints]:
    """Joins equal `signs` (planes, columns, rows) up each column, then columns that end alike.

    `names` (columns, rows + 1) tells the borders between rows apart, if their numbers do not.
    Gives each piece's plane, its columns' borders (n, 2), its rows' borders (n, 2) and its sign.
    """
    padded = np.zeros((*signs.shape[:2], signs.shape[2] + 2), dtype=np.int8)
    padded[..., 1:-1] = signs
    planes, columns, borders = np.nonzero(padded[..., 1:] != padded[..., :-1])
    following = padded[planes, columns, borders + 1]
    if names is not None:
        borders = names[columns, borders]
    starts = np.flatnonzero(following)
    runs = np.array(
        [columns[starts], planes[starts], borders[starts], borders[starts + 1], following[starts]]
    )
    runs = runs[:, np.lexsort(runs)]
    breaks = np.ones(len(starts) + 1, dtype=bool)
    breaks[1:-1] = (runs[1:, 1:] != runs[1:, :-1]).any(axis=0) | (runs[0, 1:] != runs[0, :-1] + 1)
    firsts, lasts = runs[:, breaks[:-1]], runs[0, breaks[1:]]
    return firsts[1], np.column_stack([firsts[0], lasts + 1]), firsts[2:4].T, firsts[4]


def _stitched(corners: Points, slopes: Floats, paints: Ints) -> Shape:
    """Welds the quads, and puts each vertex into every edge that passes through it."""
    values, ranks = zip(
        *(
            clusters(corners[..., axis].ravel(), gap)
            for axis, gap in enumerate((SAME_X / 2, SAME_Y, SAME_Y))
        ),
        strict=True,
    )
    sizes = [len(one) for one in values]
    keys, quads = np.unique(np.ravel_multi_index(ranks, sizes), return_inverse=True)
    x, y, z = (one[rank] for one, rank in zip(values, np.unravel_index(keys, sizes), strict=True))
    starts = quads.reshape(-1, 4)
    ends = starts[:, [1, 2, 3, 0]]
    has_area = (starts != ends).sum(axis=1) > 2
    starts, ends, slopes = starts[has_area], ends[has_area], slopes[has_area]

    # In the order for its direction, the vertices on an edge follow one another.
    distinct = np.unique(slopes)
    orders = np.array(
        [
            np.arange(len(x)),
            np.lexsort((y, z, x)),
            *(np.lexsort((x, clusters(y - slope * x, ON_LINE)[1], z)) for slope in distinct),
        ]
    )
    directions = (z[starts] == z[ends]).astype(np.intp)
    slanted = 2 + distinct.searchsorted(slopes[:, [0, 0, 1, 1]])
    directions = np.where(x[starts] == x[ends], directions, slanted).ravel()
    places = orders.argsort(axis=1)
    firsts = places[directions, starts.ravel()]
    spans = places[directions, ends.ravel()] - firsts
    edges, steps = ragged_ranges(0 * spans, np.abs(spans))
    return Shape(
        np.column_stack([x, y, z]),
        orders[directions[edges], firsts[edges] + np.sign(spans)[edges] * steps],
        np.abs(spans).reshape(-1, 4).sum(axis=1),
        paints[has_area],
    )
