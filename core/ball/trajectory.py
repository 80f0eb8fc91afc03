"""A ball's trajectory: arcs, each under one acceleration and one drag."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np

from ..numerics.arrays import UP, Bools, Floats, Ints, Points, Vec3, length, ragged_ranges
from ..numerics.equality import ByIdentity
from ..numerics.polylines import segment_lengths
from ..numerics.rotations import turn_about
from .ball import Ball, drag_integrals
from .contacts import AT_REST

# An arc that bends is drawn, measured and spun in straight pieces of at most these.
PIECE_RADII, PIECE_SECONDS = 1 / 4, 1 / 100


class Ending(Enum):
    STOPS = auto()
    ROLLS_ON = auto()  # it was left off before the ball came to rest
    FALLS = auto()  # off the level, for good


@dataclass(frozen=True, eq=False)
class Trajectory(ByIdentity):
    """The columns of n arcs, from where the ball is let go. The last one never ends."""

    radius: float
    ending: Ending
    times: Floats
    centres: Points
    velocities: Points
    carriers: Points
    accelerations: Points
    drags: Floats
    grounds: Points  # 0 in flight
    spins: Points

    @classmethod
    def of(cls, arcs: list[Ball], ending: Ending) -> "Trajectory":
        """From the ball at the start of each arc."""
        rows = (
            (
                *(ball.time, ball.centre, ball.velocity, ball.carrier, ball.acceleration),
                *(ball.slowing, AT_REST if ball.ground is None else ball.ground, ball.spin),
            )
            for ball in arcs
        )
        return cls(arcs[0].radius, ending, *map(np.array, zip(*rows, strict=True)))

    @property
    def moves(self) -> bool:
        return bool(np.ptp(self.path, axis=0).max() > self.radius / 100)

    @cached_property
    def path(self) -> Points:
        """A polyline (n, 3) of the ball's centre."""
        return self._centres(*self._pieces)

    @property
    def track(self) -> Points:
        """The `path` on the floor right under the centre. The point of contact would jump."""
        tilts = np.maximum(np.where(self._flying, 1.0, self.grounds[:, 2]), 0.5)
        return np.asarray(self.path - UP * self.radius / tilts[self._pieces[0], None])

    @property
    def distance(self) -> float:
        """Along the slope, but a fall adds nothing."""
        flying, path = self._flying[self._pieces[0][:-1]], self.path
        return float(np.where(flying, segment_lengths(path[:, :2]), segment_lengths(path)).sum())

    def at(self, times: Floats) -> tuple[Points, Floats]:
        """Centres (m, 3) at `times` (m,), and the turns (m, 3, 3) since the start."""
        arcs, starts = self._pieces
        times = np.maximum(times, self.times[0])
        pieces = np.searchsorted(starts, times, side="right") - 1
        centres = self._centres(arcs[pieces], times)
        rest = self._turn(arcs[pieces], centres - self.path[pieces], times - starts[pieces])
        return centres, rest @ self._turns[pieces]

    def carrying(self, matrix: Floats, centre: Vec3, times: Floats) -> Floats:
        """Transforms (m, 4, 4) at `times` for a ball that starts at `matrix`, about `centre`."""
        centres, turns = self.at(times)
        moves = np.tile(np.eye(4), (len(times), 1, 1))
        moves[:, :3, :3], moves[:, :3, 3] = turns, centres - turns @ centre
        return moves @ matrix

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
        return np.asarray(self.centres[arcs] + moves + self.carriers[arcs] * spent[:, None])

    @cached_property
    def _drifts(self) -> Points:
        """Velocities that spread over each arc the little by which the ball was then put right."""
        spans = np.diff(self.times)
        misses = self.centres[1:] - self._free(np.arange(len(spans)), spans)
        # A ball that lies waiting must not creep towards where a door will push it.
        rates = np.hstack([self.velocities, self.carriers, self.accelerations])
        moves = rates[:-1].any(axis=1) & (spans > 0)
        return np.vstack([misses / np.where(moves, spans, np.inf)[:, None], np.zeros(3)])

    def _turn(self, arcs: Ints, moves: Points, spent: Floats) -> Floats:
        moves = moves - self.carriers[arcs] * spent[:, None]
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
