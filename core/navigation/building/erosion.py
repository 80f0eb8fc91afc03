"""Narrow places: a cell whose centre is too near a wall moves to where the body fits."""

import numpy as np

from ...movement.trials import fitted
from ...numerics.arrays import Bools, Points
from ...work import PAUSE, Work
from ..floor import NO_CELL, WalkableFloor
from .clearance import (
    against_sheer_walls,
    around_bodies,
    free_radius,
    knee_heights,
    nearest,
    tight_on_treads,
)
from .proximity import LEAST_RADIUS

HALF_DIAGONAL = 0.71  # of a cell
LEGS = 0.5  # of the radius: between low things, a body needs no more room than this
WITHIN_SQUARE = 0.499  # of its side, from its centre
NEARLY = 0.9  # of the radius: from so far off a wall, the controller may yet find room


def squeezed(floor: WalkableFloor) -> Work[tuple[Points, Bools, Bools]]:
    """Each cell's place (n, 3), whether the body fits there, and whether its steps are in doubt."""
    radius, half = floor.body.radius, HALF_DIAGONAL * floor.grid.spacing
    around = around_bodies(floor, floor.geometry, knee_heights(floor))
    yield PAUSE
    one = yield from nearest(around, radius + half, np.arange(len(floor)))
    gaps = np.abs(one)
    blocked, beside = gaps < free_radius(floor), np.isfinite(gaps) & (gaps > LEAST_RADIUS)
    # If the middle of a door is in the square, its far side is within a diagonal of the near one.
    reach = free_radius(floor) + 2 * half
    other = yield from nearest(around, reach, np.flatnonzero(beside), one)
    hemmed_in = np.abs(other) < radius + half
    tight = yield from tight_on_treads(around, reach, ~blocked)

    # Between two walls it goes to the middle, and between a wall and a ledge clear of the wall.
    cells = np.flatnonzero(blocked & beside)
    one, gaps, between = one[cells], gaps[cells], np.isfinite(other[cells])
    other = np.where(between, other[cells], 0.0)
    across = (other - one) / np.abs(other - one)
    shifts = across * np.where(between, ((one + other) / 2 * across.conj()).real, radius - gaps)
    away = np.rint(np.angle(across) / (np.pi / 4)).astype(np.intp) % 8
    on_ledge = floor.neighbours[cells, away] == NO_CELL
    worth = np.where(between, np.abs(one - shifts) >= LEGS * radius, on_ledge)
    worth &= np.maximum(np.abs(shifts.real), np.abs(shifts.imag)) <= 0.6 * floor.grid.spacing
    # The controller is slow, so it is not asked about the inside of every wall.
    cells, planned = cells[worth], np.zeros(len(floor), complex)
    planned[cells] = shifts[worth]
    hopeless = yield from against_sheer_walls(around, cells, planned, NEARLY * radius)

    cells = np.append(cells[~hopeless[cells]], np.flatnonzero(tight))
    shifts = planned[cells]
    most = WITHIN_SQUARE * floor.grid.spacing
    moves = np.column_stack([shifts.real, shifts.imag, 0 * cells]).clip(-most, most)
    places = floor.centres[cells] + moves
    places, fits = yield from fitted(floor.ground, places)
    fits &= (floor.grid.squares(places) == floor.squares[cells]).all(axis=1)
    centres, kept = floor.centres.copy(), ~blocked
    moved = fits & (places != centres[cells])[:, :2].any(axis=1)
    centres[cells[moved]], kept[cells] = places[moved], fits
    return centres, kept, kept & (hemmed_in | blocked | tight)
