"""The spiral itself: how far to the side of its axis a missile is, and in which direction."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...errors import EncounterError
from ...numerics.arrays import Floats, Points, as_points, smoothstep, unit
from .frames import level_sides

MAX_TURNS = 100.0
# A radius that opened at once would start the path beside its launcher.
SHORTEST_RAMP = 0.01


@dataclass(frozen=True)
class Spiral:
    """A helix about the way from launch to target, pinched to a point at both ends."""

    radius: float = 1.0  # metres, 0 or more
    turns: float = 4.0  # positive winds right-handed
    phase: float = 0.0  # radians from the level right-hand side
    ramp: float = 0.1  # share of the way over which the radius opens
    taper: float = 0.4  # share of the way over which it closes

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, vars(self).values())) or self.radius < 0:
            raise EncounterError("A spiral needs finite settings and a radius of 0 or more")
        if abs(self.turns) > MAX_TURNS:
            raise EncounterError(f"A spiral has at most {MAX_TURNS:g} turns: lower Turns")

    def points(self, start: ArrayLike, end: ArrayLike, progress: ArrayLike) -> Points:
        """Positions (n, 3) at `progress` (n,) about a straight axis, from 0 at `start` to 1."""
        first, last = as_points(start, "The start"), as_points(end, "The end")
        if np.array_equal(first, last):
            raise EncounterError("A spiral's start and end are in one place: move them apart")
        shares = np.asarray(progress, dtype=float)[..., None]
        heading = unit(last - first)
        side = level_sides(heading)
        right, below = offsets(self, shares)
        axis = (1.0 - shares) * first + shares * last
        points: Points = axis + right * side + below * np.cross(heading, side)
        return points


def pinches(spiral: Spiral) -> tuple[float, float]:
    """`ramp` and `taper`, within what can be flown."""
    ramp, taper = np.clip([spiral.ramp, spiral.taper], SHORTEST_RAMP, 1.0)
    return float(ramp), float(taper)


def envelope(spiral: Spiral, progress: Floats) -> Floats:
    """The share of the radius in use at each `progress`."""
    ramp, taper = pinches(spiral)
    return smoothstep(progress / ramp) * smoothstep((1.0 - progress) / taper)


def offsets(
    spiral: Spiral,
    progress: Floats,
    *,
    widen: ArrayLike = 1.0,
    wind: ArrayLike = 1.0,
    turn: ArrayLike = 0,
) -> tuple[Floats, Floats]:
    """Metres to the right of the axis and below it, at each `progress`.

    `widen` and `wind` multiply the radius and the turns, and `turn` adds to the phase.
    """
    angles = spiral.phase + np.asarray(turn) + math.tau * spiral.turns * np.asarray(wind) * progress
    radii = spiral.radius * np.asarray(widen) * envelope(spiral, progress)
    return radii * np.cos(angles), radii * np.sin(angles)
