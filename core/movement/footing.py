"""What a body stands on: the floor under its axis, both sides of a gap, or a rim."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints, Points, dot, length
from ..numerics.groups import greatest_of_each
from ..numerics.tolerances import ON_EDGE
from ..world.nearby import FIXED, Pairs
from .contacts import floor_weights, nearest_rim_points

FOOT = 1 / 3  # of the radius: how far it stands past a floor's rim
WIDEST_GAP = 1.0  # of the radius: what it walks across, as between the boards of a bridge
UPPER = 1e-3  # metres of distance that one of height makes up for
DIP = 0.1  # metres; a floor that is suddenly lower than this may be the bottom of a gap

# From the worst to the best.
NO_FLOOR, HELD_BACK, ON_RIM, OVER_GAP, ON_FLOOR = range(5)


@dataclass(frozen=True, eq=False)
class Footing:
    """Of n bodies."""

    places: Points  # (n, 3); one that is HELD_BACK is moved to a foot's length from the rim
    kinds: Ints  # (n,)
    movers: Ints  # (n,), the moving triangle under each, or FIXED

    @property
    def firm(self) -> Bools:
        """Who stands where it was put."""
        return self.kinds >= ON_RIM


def footing(
    floors: Pairs,
    feet: Points,
    radius: float,
    below: Floats | float,
    above: float,
    origins: Points | None = None,
) -> Footing:
    """Where `feet` (n, 3) find one of their `floors`, from `below` under them to `above` over.

    Bodies that have just come from `origins` (n, 3) reach no rim across too wide a gap.
    """
    count = len(feet)
    found = Footing(feet.copy(), np.full(count, NO_FLOOR), np.full(count, FIXED))
    lowest = -np.broadcast_to(below, count)
    corners = relative(floors, feet)
    rises, inside = rises_to(corners)
    under = np.flatnonzero(inside & (rises >= lowest[floors.rows]) & (rises <= above))
    best = under[greatest_of_each(floors.rows[under], rises[under])]
    rows = floors.rows[best]
    found.places[rows, 2] += rises[best]
    found.kinds[rows], found.movers[rows] = ON_FLOOR, floors.movers[best]

    unsure = (found.kinds == NO_FLOOR) | (found.places[:, 2] < feet[:, 2] - DIP)
    if not unsure.any():
        return found
    lowest = lowest.copy()
    lowest[rows] = rises[best] + DIP
    pairs = np.flatnonzero(unsure[floors.rows])
    rims, rows = nearest_rim_points(corners[pairs]), floors.rows[pairs]
    usable = (rims[:, 2] >= lowest[rows]) & (rims[:, 2] <= above)
    floors, rims = floors[pairs[usable]], rims[usable]
    spanned = _spanned(count, floors.rows, rims, WIDEST_GAP * radius)
    usable = spanned[floors.rows] | (found.kinds[floors.rows] == NO_FLOOR)
    if origins is not None:
        strides = length((rims + (feet - origins)[floors.rows])[:, :2])
        usable &= spanned[floors.rows] | (strides <= (WIDEST_GAP - FOOT) * radius + ON_EDGE)
    best = np.flatnonzero(usable)[_nearest(floors.rows[usable], rims[usable])]
    rows, shifts, foot = floors.rows[best], rims[best], FOOT * radius
    distances = length(shifts[:, :2])
    near = np.where(distances <= foot + ON_EDGE, ON_RIM, HELD_BACK)
    found.kinds[rows] = np.where(spanned[rows], OVER_GAP, near)
    shifts[:, :2] *= ((1 - foot / np.maximum(distances, foot)) * ~spanned[rows])[:, None]
    found.places[rows], found.movers[rows] = feet[rows] + shifts, floors.movers[best]
    return found


def _nearest(rows: Ints, rims: Points) -> Ints:
    """Each body's nearest of `rims` (p, 3). Of a board's two faces, that is the upper."""
    return greatest_of_each(rows, UPPER * rims[:, 2] - length(rims[:, :2]))


def _spanned(count: int, rows: Ints, rims: Points, widest: float) -> Bools:
    """Which of `count` bodies are over a gap, with rims on both sides and near enough together."""
    best, nearest = _nearest(rows, rims), np.zeros((count, 2))
    nearest[rows[best]] = rims[best, :2]
    one, other = nearest[rows], rims[:, :2]
    # The far side of a gap lies within 60° of straight across.
    across = dot(one, other) < -0.5 * length(one) * length(other)
    return (
        np.bincount(rows[across & (length(one - other) <= widest + ON_EDGE)], minlength=count) > 0
    )


def relative(pairs: Pairs, feet: Points) -> Floats:
    """Each pair's corners (p, 3, 3), from its body's feet."""
    corners: Floats = pairs.corners - feet.take(pairs.rows, axis=0)[:, None]
    return corners


def rises_to(corners: Floats) -> tuple[Floats, Bools]:
    """How far (p,) each floor's plane is above the feet, and whether they are over the floor."""
    weights = floor_weights(corners)
    one, other, third = weights.T
    return dot(weights, corners[..., 2]), np.minimum(np.minimum(one, other), third) >= -ON_EDGE
