"""The trajectory of a ball on slopes: arcs, each under one acceleration and one drag."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..numerics.arrays import UP, Bools, Floats, Ints, Points, Vec3, length, ragged_ranges
from ..numerics.rotations import turn_about
from .trajectory import Ending, Trajectory, rolled_lengths

# An arc that bends is drawn, measured and spun in straight pieces of at most these.
PIECE_RADII, PIECE_SECONDS = 1 / 4, 1 / 100


class Arc(NamedTuple):
    """The ball at the start of a step."""

    time: float
    centre: Vec3
    velocity: Vec3
    acceleration: Vec3
    drag: float
    ground: Vec3 | None  # the normal of what it rolls on
    spin: Vec3


def drag_integrals(drag: Any, seconds: Any) -> tuple[Any, Any]:
    """How far a speed of 1, and an acceleration of 1 from rest, carry a body against `drag`."""
    # Under this, the series is exact and the closed form cancels.
    lost, small = drag * seconds, drag * seconds < 1e-4
    safe = lost + small
    pulled = small * (1 / 2 - lost / 6) + (1 - small) * (np.expm1(-safe) + safe) / safe**2
    return seconds * (1 - lost * pulled), seconds**2 * pulled


@dataclass(frozen=True, eq=False)
class SlopeTrajectory(Trajectory):
    """The columns of n arcs. The last one never ends."""

    times: Floats
    centres: Points
    velocities: Points
    accelerations: Points
    drags: Floats
    grounds: Points  # 0 in flight
    spins: Points

    @classmethod
    def of(cls, radius: float, ending: Ending, arcs: list[Arc]) -> "SlopeTrajectory":
        rows = (arc._replace(ground=np.zeros(3)) if arc.ground is None else arc for arc in arcs)
        return cls(radius, ending, *map(np.array, zip(*rows, strict=True)))

    @cached_property
    def path(self) -> Points:
        return self._centres(*self._pieces)

    @property
    def track(self) -> Points:
        # Right under the centre, since the point of contact jumps at every crease.
        tilts = np.maximum(np.where(self._flying, 1.0, self.grounds[:, 2]), 0.5)
        return np.asarray(self.path - UP * self.radius / tilts[self._pieces[0], None])

    @property
    def distance(self) -> float:
        return float(rolled_lengths(self.path, self._flying[self._pieces[0][:-1]]).sum())

    def at(self, times: Floats) -> tuple[Points, Floats]:
        arcs, starts = self._pieces
        times = np.maximum(times, self.times[0])
        pieces = np.searchsorted(starts, times, side="right") - 1
        centres = self._centres(arcs[pieces], times)
        rest = self._turn(arcs[pieces], centres - self.path[pieces], times - starts[pieces])
        return centres, rest @ self._turns[pieces]

    @cached_property
    def _flying(self) -> Bools:
        return np.asarray(~self.grounds.any(axis=1))

    @cached_property
    def _pieces(self) -> tuple[Ints, Floats]:
        """Each piece's arc, and the time at which it starts."""
        spans = np.append(np.diff(self.times), 0.0)
        needed = np.maximum(
            length(self.velocities) * spans / (PIECE_RADII * self.radius), spans / PIECE_SECONDS
        )
        counts = 1 + (needed * self.accelerations.any(axis=1)).astype(np.intp)
        arcs, places = ragged_ranges(np.zeros_like(counts), counts)
        return arcs, self.times[arcs] + spans[arcs] * places / counts[arcs]

    def _centres(self, arcs: Ints, times: Floats) -> Points:
        spent = times - self.times[arcs]
        return np.asarray(self._free(arcs, spent) + self._drifts[arcs] * spent[:, None])

    def _free(self, arcs: Ints, spent: Floats) -> Points:
        coasted, pulled = drag_integrals(self.drags[arcs, None], spent[:, None])
        moves = self.velocities[arcs] * coasted + self.accelerations[arcs] * pulled
        return np.asarray(self.centres[arcs] + moves)

    @cached_property
    def _drifts(self) -> Points:
        """Velocities that spread over each arc the little by which the ball was then put right."""
        spans = np.diff(self.times)
        misses = self.centres[1:] - self._free(np.arange(len(spans)), spans)
        # A ball that lies waiting must not creep towards where a door will push it.
        moves = (self.velocities.any(axis=1) | self.accelerations.any(axis=1))[:-1] & (spans > 0)
        return np.vstack([misses / np.where(moves, spans, np.inf)[:, None], np.zeros(3)])

    def _turn(self, arcs: Ints, moves: Points, spent: Floats) -> Floats:
        rolled = np.cross(self.grounds[arcs], moves) / self.radius
        return turn_about(rolled + self.spins[arcs] * (spent * self._flying[arcs])[:, None])

    @cached_property
    def _turns(self) -> Floats:
        """The rotation since the start, at the start of each piece."""
        arcs, starts = self._pieces
        steps = self._turn(arcs[:-1], np.diff(self.path, axis=0), np.diff(starts))
        turns, span = np.concatenate([np.eye(3)[None], steps]), 1
        while span < len(turns):  # a running product, in log n passes
            turns[span:] = turns[span:] @ turns[:-span]
            span *= 2
        return turns
