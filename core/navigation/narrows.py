"""Narrow places: a cell whose centre is too near a wall moves to where the body fits."""

import numpy as np

from ..movement.trials import fitted
from ..numerics.arrays import Bools, Flat, Ints, Points
from ..numerics.groups import greatest_of_each
from ..work import Work
from .clearance import HALF_DIAGONAL, LEAST_RADIUS, Clearance
from .floor import NO_CELL, WalkableFloor

OPPOSED = -0.2  # the cosine beyond which two things are on opposite sides of a cell
LEGS = 0.5  # of the radius: between low things, a body needs no more room than this
WITHIN_SQUARE = 0.499  # of its side, from its centre
NEARLY = 0.9  # of the radius: from so far off a wall, the mover may yet find room


def squeezed(floor: WalkableFloor, room: Clearance) -> Work[tuple[Points, Bools, Bools]]:
    """Each cell's place (n, 3), whether the body fits there, and whether its steps are in doubt."""
    radius = floor.body.radius
    one = _nearest(len(floor), room.cells, room.offsets)
    yield 0.0
    products = (one[room.cells].conj() * room.offsets).real
    opposed = products < OPPOSED * np.abs(one[room.cells] * room.offsets)
    other = _nearest(len(floor), room.cells[opposed], room.offsets[opposed])
    pinched, gaps = other != 0, np.abs(one)
    hemmed_in = pinched & (np.abs(other) < radius + HALF_DIAGONAL * floor.grid.spacing)
    yield 0.0

    # Between two walls it goes to the middle, and between a wall and a ledge clear of the wall.
    cells = np.flatnonzero(room.blocked & (gaps > LEAST_RADIUS))
    one, other, gaps, between = one[cells], other[cells], gaps[cells], pinched[cells]
    across = (other - one) / np.abs(other - one)
    shifts = across * np.where(between, ((one + other) / 2 * across.conj()).real, radius - gaps)
    away = np.rint(np.angle(across) / (np.pi / 4)).astype(np.intp) % 8
    on_ledge = floor.neighbours[cells, away] == NO_CELL
    worth = np.where(between, np.abs(one - shifts) >= LEGS * radius, on_ledge)
    worth &= np.maximum(np.abs(shifts.real), np.abs(shifts.imag)) <= 0.6 * floor.grid.spacing
    # The mover is slow, so it is not asked about the inside of every wall.
    planned, hopeless = np.zeros(len(floor), complex), np.zeros(len(floor), bool)
    planned[cells] = shifts
    left = np.abs(room.offsets - planned[room.cells])
    hopeless[room.cells[room.sheer & (left < NEARLY * radius)]] = True
    worth &= ~hopeless[cells]

    tight = np.flatnonzero(room.tight)
    cells, shifts = np.append(cells[worth], tight), np.append(shifts[worth], 0 * tight)
    most = WITHIN_SQUARE * floor.grid.spacing
    moves = np.column_stack([shifts.real, shifts.imag, 0 * cells]).clip(-most, most)
    places = floor.centres[cells] + moves
    places, fits = yield from fitted(floor.ground, places)
    fits &= (floor.grid.squares(places) == floor.squares[cells]).all(axis=1)
    centres, kept = floor.centres.copy(), ~room.blocked
    moved = fits & (places != centres[cells])[:, :2].any(axis=1)
    centres[cells[moved]], kept[cells] = places[moved], fits
    return centres, kept, kept & (hemmed_in | room.blocked | room.tight)


def _nearest(count: int, cells: Ints, offsets: Flat) -> Flat:
    """The shortest (count,) of each cell's `offsets`; 0 where it has none."""
    nearest = np.zeros(count, dtype=complex)
    # The slight lean decides ties, which must not hang on the order of the triangles.
    best = greatest_of_each(cells, 1e-9 * (offsets.real + offsets.imag / 3) - np.abs(offsets))
    nearest[cells[best]] = offsets[best]
    return nearest
