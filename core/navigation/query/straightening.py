"""Straight lines over the cells, in place of the grid's zigzag."""

import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from ...numerics.arrays import Ints, Points, length
from ...work import PAUSE, Work
from ..floor import NO_CELL, WalkableFloor
from ..grid import DIRECTIONS

NO_WEIGHT = 1e-7

Shortcut = TypeVar("Shortcut")


def straight_line(floor: WalkableFloor, zigzag: Points, ends: Ints) -> tuple[Points, Ints] | None:
    """The line between the ends of `zigzag` (k, 3), whose cells are `ends` (2,), if there is room.

    It is given as points on the floor, about a cell apart, and their cells.
    """
    start, end = zigzag[[0, -1]]
    count = math.ceil(float(length((end - start)[:2])) / floor.grid.spacing * 1.05)
    if count < 2:
        return None
    shares = np.arange(1, count) / count
    points = start + shares[:, None] * (end - start)
    guesses = np.interp(shares, np.linspace(0, 1, len(zigzag)), zigzag[:, 2])
    cells = floor.under(floor.grid.squares(points), guesses + 2 * floor.body.step_height)

    # All four cells around each point must be there, so that it is as clear of walls as they are.
    # Their bilinear weights (count - 1, 8) also give its height.
    offsets = floor.grid.coordinates(points) - floor.squares[cells]
    weights = (np.abs(offsets)[:, None] * np.abs(DIRECTIONS)).clip(0.0, 1.0)
    weights = np.where(DIRECTIONS == 0, 1 - np.abs(offsets)[:, None], weights)
    weights = (weights * (offsets[:, None] * DIRECTIONS >= 0)).prod(axis=2)
    around = floor.neighbours[cells]
    chain = np.concatenate([ends[:1], cells, ends[1:]])
    unbroken = floor.joins(chain[:-1], chain[1:]).all()
    missing = (around == NO_CELL) | floor.cramped[around] | ~floor.on_grid[around]
    if (
        not unbroken
        or (floor.cramped[cells] | ~floor.on_grid[cells]).any()
        or (weights[missing] > NO_WEIGHT).any()
    ):
        return None
    heights = floor.centres[:, 2]
    rises = np.where(around == NO_CELL, 0.0, heights[around] - heights[cells, None])
    points[:, 2] = heights[cells] + (weights * rises).sum(axis=1)
    return np.vstack([start, points, end]), chain


def longest_shortcut(
    most: int, shortcut: Callable[[int], Work[Shortcut | None]]
) -> Work[tuple[Shortcut | None, int]]:
    """The `shortcut` of as many steps as can be found, up to `most`; None for a single step."""
    best, good, bad, steps = None, 1, most + 1, most
    # Bisection, after a first try at them all.
    while steps > good:
        if (found := (yield from shortcut(steps))) is None:
            bad = steps
        else:
            best, good = found, steps
        steps = (good + bad) // 2
    return best, good


def straightened(floor: WalkableFloor, points: Points, cells: Ints) -> Work[Points]:
    """The walk through `points` (k, 3) on `cells` (k,), straight wherever there is room."""
    parts, anchor = [points[:1]], 0

    def line(steps: int) -> Work[tuple[Points, Ints] | None]:
        yield PAUSE
        last = anchor + steps
        return straight_line(floor, points[anchor : last + 1], cells[[anchor, last]])

    while anchor < len(cells) - 1:
        found, steps = yield from longest_shortcut(len(cells) - 1 - anchor, line)
        parts.append(points[anchor + 1][None] if found is None else found[0][1:])
        anchor += steps
    return np.concatenate(parts)
