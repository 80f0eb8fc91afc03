"""Keeps the floor's cells, so that after an edit only those around it are found again."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from ...movement.body import Body
from ...numerics.arrays import Bools, Ints
from ...work import PAUSE, Work
from ...world.edits import changed_triangles
from ...world.geometry import Geometry
from ..floor import NO_CELL, WalkableFloor
from ..grid import MAX_INDEX, Grid, grid_for
from .floor_search import Candidates, candidates, stepping

KEPT_FLOORS = 3  # the map's, a standing route's and a crouched one's
# A cell depends on the level within twice the body's radius, and this many cells more: one for
# each of rims, gaps, steps, ledges, knees, narrows and the controller's trials.
REACH = 7
MOST_PATCHES = 16
MOST_PATCHED = 0.5  # share of the cells, beyond which finding them all is quicker

Window = Ints  # (2, 2), the first and the last square (i, j)


class FloorCache:
    def __init__(self) -> None:
        self._kept: deque[Candidates] = deque(maxlen=KEPT_FLOORS)

    def candidates(self, geometry: Geometry, body: Body, cell_size: float) -> Work[Candidates]:
        """The same as `floor_search.candidates`, on the grid for `cell_size`."""
        (grid, _), body = grid_for(geometry, cell_size), stepping(body)
        reach = _reach(grid, body)
        earlier, windows, least = None, [], MOST_PATCHED
        for kept in list(self._kept)[::-1]:
            if (kept.floor.grid, kept.floor.body) == (grid, body) and len(kept.floor) and least:
                edited = _windows(changed_triangles(kept.floor.geometry, geometry), grid, reach)
                share = sum(_inside(kept.floor.squares, window).mean() for window in edited)
                if share < least:
                    earlier, windows, least = kept, edited, share
                yield PAUSE
        if earlier is None:
            found = yield from candidates(geometry, grid, body)
        else:
            found = yield from _patched(earlier, geometry, windows, reach)
            if not windows and earlier in self._kept:
                self._kept.remove(earlier)
        self._kept.append(found)
        return found


def edited_cells(floor: WalkableFloor, geometry: Geometry, margin: int) -> Bools:
    """The cells (n,) within `margin` squares of any that may differ in another `geometry`."""
    changed, edited = changed_triangles(floor.geometry, geometry), np.zeros(len(floor), dtype=bool)
    for window in _windows(changed, floor.grid, _reach(floor.grid, floor.body) + margin):
        edited |= _inside(floor.squares, window)
    return edited


def _reach(grid: Grid, body: Body) -> int:
    return REACH + 2 * math.ceil(body.radius / grid.spacing)


def _windows(changed: tuple[Geometry, Geometry], grid: Grid, reach: int) -> list[Window]:
    """Boxes, apart from each other, that hold every cell which `changed` triangles bear on."""
    owned = [(side, owner) for side in changed for owner in np.unique(side.owners)]
    groups = [np.concatenate([side.triangles for side in changed])]
    if len(owned) <= MOST_PATCHES:
        groups = [side.triangles[side.owners == owner] for side, owner in owned]
    windows: list[Window] = []
    for triangles in groups:
        window = grid.squares(np.array([triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))]))
        window = _grown(window, reach)
        while near := [n for n, other in enumerate(windows) if _meet(_grown(window, 1), other)]:
            both = np.concatenate([window, windows.pop(near[0])])
            window = np.array([both.min(axis=0), both.max(axis=0)])
        windows.append(window)
    return windows


def _patched(
    earlier: Candidates, geometry: Geometry, windows: list[Window], reach: int
) -> Work[Candidates]:
    grid, body = earlier.floor.grid, earlier.floor.body
    if not windows:
        known = earlier.floor.geometry is geometry
        return (
            earlier if known else replace(earlier, floor=replace(earlier.floor, geometry=geometry))
        )
    outside = ~np.any([_inside(earlier.floor.squares, window) for window in windows], axis=0)
    parts = [(earlier, outside)]
    for window in windows:
        # Cells near the rim of a window come out wrong, so it is searched with a border.
        searched = _grown(window, reach)
        low, high = grid.centres(_grown(searched, reach), np.array([-np.inf, np.inf]))
        patch = yield from candidates(geometry.within(low, high), grid, body, searched)
        parts.append((patch, _inside(patch.floor.squares, window)))
    return _spliced(parts, geometry)


def _spliced(parts: list[tuple[Candidates, Bools]], geometry: Geometry) -> Candidates:
    keys = np.concatenate([found.floor.keys[used] for found, used in parts])
    order = keys.argsort(kind="stable")
    keys, rows = keys[order], []
    for found, used in parts:
        floor = found.floor
        numbers = np.append(keys.searchsorted(floor.keys), NO_CELL).astype(np.int32)
        steps = numbers[floor.neighbours[used]]
        rows.append(
            (floor.centres[used], floor.slopes[used], steps, floor.cramped[used], found.signs[used])
        )
    centres, slopes, neighbours, cramped, signs = (
        np.concatenate(column)[order] for column in zip(*rows, strict=True)
    )
    floor = WalkableFloor(geometry, floor.grid, floor.body, centres, slopes, neighbours, cramped)
    return Candidates(floor, signs)


def _grown(window: Window, cells: int) -> Window:
    return np.asarray((window + np.array([[-cells], [cells]])).clip(-MAX_INDEX, MAX_INDEX))


def _meet(one: Window, other: Window) -> bool:
    return bool((one[0] <= other[1]).all() and (other[0] <= one[1]).all())


def _inside(squares: Ints, window: Window) -> Bools:
    (i, j), ((west, south), (east, north)) = squares.T, window
    inside: Bools = (i >= west) & (i <= east) & (j >= south) & (j <= north)
    return inside
