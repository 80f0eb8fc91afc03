"""Guards on floors that move: a chaser that takes a lift, and a round that lies on a deck."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ..movement.walking import Ground
from ..navigation.links.lifts import Lift
from ..numerics.arrays import UP, Floats, Ints, Points, Vec3, length, transformed
from ..numerics.groups import chunks
from ..world.level import AnimatedLevel
from ..world.nearby import FIXED

THERE = 0.08  # metres
LOOKS_AT_ONCE = 500
NO_DECK = -1


class _Phase(Enum):
    WAITING = auto()
    BOARDING = auto()
    RIDING = auto()
    LEAVING = auto()


@dataclass(eq=False)
class Ride:
    """From one landing of a lift to another."""

    lift: Lift
    on: int
    off: int
    speed: float
    phase: _Phase = _Phase.WAITING

    @classmethod
    def between(cls, lifts: list[Lift], start: Vec3, end: Vec3, speed: float) -> "Ride":
        gaps = [length(one.ashore - np.array([start, end])[:, None]) for one in lifts]
        nearest = int(np.argmin([own.min(axis=1).sum() for own in gaps]))
        on, off = gaps[nearest].argmin(axis=1).tolist()
        return cls(lifts[nearest], on, off, speed)

    @property
    def has_begun(self) -> bool:
        return self.phase is not _Phase.WAITING

    def aim(self, level: AnimatedLevel, feet: Vec3, time: float) -> Vec3 | None:
        """Where to head for now; None once it is ashore."""
        lift, pose = self.lift, int(level.pose_at(time))
        landing = self.on if self.phase in (_Phase.WAITING, _Phase.BOARDING) else self.off
        spot, ashore = lift.spots[pose, landing], lift.ashore[landing]
        to_spot, to_shore, across = length(
            np.array([spot - feet, ashore - feet, spot - ashore])[:, :2]
        )
        stays = lift.docked[level.pose_at([time, time + across / self.speed]), landing].all()
        if self.phase is _Phase.WAITING and stays:
            self.phase = _Phase.BOARDING
        elif self.phase is _Phase.BOARDING and to_spot < THERE:
            self.phase = _Phase.RIDING
        elif self.phase is _Phase.RIDING and stays and to_spot < THERE:
            self.phase = _Phase.LEAVING
        elif self.phase is _Phase.LEAVING and to_shore < THERE:
            return None
        elif not lift.docked[pose, landing]:  # it may have left too soon
            is_aboard = abs(spot[2] - feet[2]) < THERE
            if self.phase is _Phase.BOARDING and not is_aboard:
                self.phase = _Phase.WAITING
            elif self.phase is _Phase.LEAVING and is_aboard:
                self.phase = _Phase.RIDING
        return np.asarray(ashore if self.phase in (_Phase.WAITING, _Phase.LEAVING) else spot)


def decks_under(ground: Ground, points: Points) -> Ints:
    """The owner of the moving floor that each of `points` (n, 3) is on as the clock starts."""
    level, owners = ground.level, np.full(len(points), NO_DECK)
    step, pose = UP * ground.body.step, int(level.pose_at(0.0))
    for batch in chunks(len(points), LOOKS_AT_ONCE):
        if level.moves_within(points[batch].min(axis=0) - step, points[batch].max(axis=0) + step):
            faces = ground.footing(points[batch], pose).movers
            owners[batch][faces != FIXED] = level.moving(pose).owners[faces[faces != FIXED]]
    return owners


@dataclass(frozen=True, eq=False)
class Deck:
    """A moving floor that carries a whole round."""

    level: AnimatedLevel
    moves: Floats  # (poses, 4, 4)

    def carried(self, origins: Points, times: Floats) -> tuple[Points, Floats]:
        """Where `origins` (..., 3) are at `times` (...), and by how much they have turned."""
        moves = self.moves[self.level.pose_at(times.ravel())]
        turns = np.arctan2(moves[:, 1, 0], moves[:, 0, 0]).reshape(times.shape)
        return transformed(moves, origins.reshape(-1, 3)).reshape(origins.shape), turns
