"""A rolling ball's trajectory, evaluated at any time."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ..numerics.arrays import UP, Bools, Floats, Ints, Points, Vec3, length, unit
from ..numerics.equality import ByIdentity
from ..numerics.polylines import segment_lengths
from ..numerics.rotations import turn_about
from .roll_segments import GRAVITY


class Ending(Enum):
    STOPS = auto()
    EDGE = auto()  # it is held where the floor ends
    ROLLS_ON = auto()  # it was left off before the ball came to rest
    FALLS = auto()  # off the level, for good


@dataclass(frozen=True, eq=False)
class Trajectory(ABC, ByIdentity):
    radius: float
    ending: Ending

    @property
    @abstractmethod
    def path(self) -> Points:
        """A polyline (n, 3) of the ball's centre."""

    @property
    def track(self) -> Points:
        """The `path` of the point that touches the floor."""
        return self.path - UP * self.radius

    @property
    @abstractmethod
    def distance(self) -> float: ...

    @abstractmethod
    def at(self, times: Floats) -> tuple[Points, Floats]:
        """Centres (m, 3) at `times` (m,), and the turns (m, 3, 3) since the start."""

    def carrying(self, matrix: Floats, centre: Vec3, times: Floats) -> Floats:
        """Transforms (m, 4, 4) at `times` for a ball that starts at `matrix`, about `centre`."""
        centres, turns = self.at(times)
        moves = np.tile(np.eye(4), (len(times), 1, 1))
        moves[:, :3, :3], moves[:, :3, 3] = turns, centres - turns @ centre
        return moves @ matrix


@dataclass(frozen=True, eq=False)
class StraightTrajectory(Trajectory):
    """The ball's centre at n places, and the n - 1 steps between them."""

    points: Points  # (n, 3)
    times: Floats  # (n,), ascending; the last is inf
    speeds: Floats  # (n - 1,), at the start of each step
    drags: Floats  # (n - 1,)
    sinks: Floats  # (n - 1,), the speed of its fall at the start of each step
    flying: Bools  # (n - 1,)

    @property
    def path(self) -> Points:
        return self.points

    @property
    def distance(self) -> float:
        return float(rolled_lengths(self.points, self.flying).sum())

    def at(self, times: Floats) -> tuple[Points, Floats]:
        moves, lengths = np.diff(self.points, axis=0), rolled_lengths(self.points, self.flying)
        steps = np.clip(np.searchsorted(self.times, times, side="right") - 1, 0, len(moves) - 1)
        spent, drags = np.maximum(times - self.times[steps], 0.0), self.drags[steps]
        # The distance covered at a starting speed of 1: the integral of exp(-drag · t).
        slowed = np.where(drags > 0, -np.expm1(-drags * spent) / np.maximum(drags, 1e-300), spent)
        rolled = np.minimum(self.speeds[steps] * slowed, lengths[steps])
        shares = rolled / np.maximum(lengths[steps], 1e-300)

        centres = self.points[steps] + shares[:, None] * moves[steps]
        free = self.points[steps, 2] - (self.sinks[steps] + GRAVITY / 2 * spent) * spent
        flying = self.flying[steps]
        centres[flying, 2] = np.maximum(free, self.points[steps + 1, 2])[flying]
        axes = unit(np.cross(UP, moves))
        return centres, _turns(axes, lengths / self.radius, steps, rolled / self.radius)


def rolled_lengths(points: Points, flying: Bools) -> Floats:
    """Of each step: along the slope, but a fall adds nothing."""
    return np.where(flying, segment_lengths(points[:, :2]), segment_lengths(points))


def _turns(axes: Points, angles: Floats, steps: Ints, extra: Floats) -> Floats:
    """The rotation after all steps before each of `steps`, and `extra` radians of that step."""
    # Between two bounces the axis stays the same, so that angles simply add up.
    fresh = np.append(True, length(np.diff(axes, axis=0)) > 1e-6)
    firsts, stretches = np.flatnonzero(fresh), np.cumsum(fresh) - 1
    before = [np.eye(3)]
    for turn in turn_about(axes[firsts] * np.add.reduceat(angles, firsts)[:, None]):
        before.append(turn @ before[-1])
    totals = np.cumsum(angles) - angles
    within = totals[steps] - totals[firsts[stretches[steps]]] + extra
    turns: Floats = turn_about(axes[steps] * within[:, None]) @ np.array(before)[stretches[steps]]
    return turns
